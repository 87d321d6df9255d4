import runpy
from pathlib import Path

from firesight import scene

EXAMPLE = Path(__file__).parents[3] / "examples/python/finetune_scene.py"
TEMPLATE = (
    "{% for m in messages %}{{ m.role }}: {% for c in m.content %}"
    "{{ '<image>' if c.type == 'image' else c.text }} {% endfor %}</s> {% endfor %}"
    "{% if add_generation_prompt %}assistant: {% endif %}"
)


def save_tiny_llava(folder):
    import tokenizers
    import torch
    import transformers as tf

    words = ["<unk>", "<pad>", "</s>", "<image>", *"ABCD"]
    core = tokenizers.Tokenizer(
        tokenizers.models.WordLevel({w: i for i, w in enumerate(words)}, "<unk>")
    )
    core.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    tokenizer = tf.PreTrainedTokenizerFast(
        tokenizer_object=core,
        pad_token="<pad>",
        eos_token="</s>",
        extra_special_tokens={"image_token": "<image>"},
    )
    tf.LlavaProcessor(
        tf.CLIPImageProcessor(size=16, crop_size=16),
        tokenizer,
        patch_size=8,
        chat_template=TEMPLATE,
        vision_feature_select_strategy="default",
        num_additional_image_tokens=1,
    ).save_pretrained(folder)
    tiny = {
        "hidden_size": 16,
        "intermediate_size": 16,
        "num_hidden_layers": 2,
        "num_attention_heads": 2,
    }
    vision = tf.CLIPVisionConfig(**tiny, image_size=16, patch_size=8)
    text = tf.LlamaConfig(**tiny, vocab_size=len(words), initializer_range=0.2)
    torch.manual_seed(0)
    config = tf.LlavaConfig(vision_config=vision, text_config=text, image_token_index=3)
    tf.LlavaForConditionalGeneration(config).save_pretrained(folder)


def test_the_example_learns_from_an_export(questions, tmp_path):
    from safetensors.numpy import load_file

    save_tiny_llava(tmp_path / "tiny")
    scene.export_conversations(questions(10, 5), tmp_path / "talks")
    arguments = [tmp_path / "talks", "--model", tmp_path / "tiny", "--out", tmp_path / "tuned"]
    arguments += ["--steps", 8, "--batch", 8, "--rate", 0.01]
    losses = runpy.run_path(str(EXAMPLE))["main"](list(map(str, arguments)))
    assert len(losses) == 8
    assert losses[-1] < 0.7 * losses[0]
    before, after = (load_file(tmp_path / name / "model.safetensors") for name in ("tiny", "tuned"))
    assert before.keys() == after.keys()
    assert any((before[name] != after[name]).any() for name in before)
