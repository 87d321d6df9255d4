"""transformers' DETR as an oracle, and its weights under the original DETR's names."""

import re

import torch
import transformers

import firesight as fs

MEAN, DEVIATION = torch.tensor([0.485, 0.456, 0.406]), torch.tensor([0.229, 0.224, 0.225])


def small(folder, classes=("low", "mid", "high"), **settings):
    """A narrow DETR with seeded weights, saved in `folder`."""
    torch.manual_seed(0)
    sizes = {"backbone": "resnet18", "d_model": 64, "num_queries": 6}
    for side in ("encoder", "decoder"):
        sizes |= {f"{side}_layers": 2, f"{side}_attention_heads": 2, f"{side}_ffn_dim": 96}
    config = transformers.DetrConfig(
        id2label=dict(enumerate(classes)), attn_implementation="eager", **sizes | settings
    )
    net = transformers.DetrForObjectDetection(config).eval()
    for name, tensor in net.state_dict().items():  # fresh weights are too tame to show mistakes
        if tensor.dim() > 1:
            tensor.normal_(std=1 if "query_position" in name else tensor[0].numel() ** -0.5)
        else:
            tensor.uniform_(*((0.7, 1.1) if name.endswith(("weight", "_var")) else (-0.2, 0.2)))
    net.save_pretrained(folder)
    size = {"shortest_edge": 128, "longest_edge": 200}
    transformers.DetrImageProcessor(size=size).save_pretrained(folder)
    return net, fs.load_model(folder)


def inputs(*pictures):
    """Normalised and padded, with the mask."""
    height, width = (max(picture.shape[axis] for picture in pictures) for axis in (0, 1))
    values = torch.zeros(len(pictures), height, width, 3)
    mask = torch.zeros(len(pictures), height, width, dtype=torch.int64)
    for i, picture in enumerate(pictures):
        rows, columns = picture.shape[:2]
        values[i, :rows, :columns] = (torch.tensor(picture) / 255 - MEAN) / DEVIATION
        mask[i, :rows, :columns] = 1
    return {"pixel_values": values.permute(0, 3, 1, 2), "pixel_mask": mask}


def original_names(ours):
    """From the tensors of a firesight model file, following transformers' conversion script."""
    words = {
        "^backbone": "backbone.0",
        "^input_projection": "input_proj",
        "^query_position_embeddings": "query_embed",
        "^class_labels_classifier": "class_embed",
        "^bbox_predictor": "bbox_embed",
        "self_attn_layer_norm": "norm1",
        "encoder_attn_layer_norm": "norm2",
        r"^(encoder.*)final_layer_norm": r"\1norm2",
        "final_layer_norm": "norm3",
        "layernorm": "norm",
        "encoder_attn": "multihead_attn",
        r"\.fc": ".linear",
        "^(..coder)": r"transformer.\1",
        r"q_proj\.": "in_proj_",
    }
    state = {}
    for name, tensor in ours.items():
        if "q_proj" in name:
            tensor = torch.cat([ours[name.replace("q_proj", f"{part}_proj")] for part in "qkv"])
        for pattern, word in words.items():
            name = re.sub(pattern, word, name)
        if not re.search("[kv]_proj", name):
            state[name] = tensor
    return state
