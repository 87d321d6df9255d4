"""Fine-tunes a vision-language model with LoRA on what `firesight scene export` wrote.

pip install trl peft
firesight scene export questions.jsonl --out conversations
python finetune_scene.py conversations --model HuggingFaceTB/SmolVLM-256M-Instruct --out tuned
"""

import argparse
import json
from pathlib import Path

import torch
from datasets import Dataset, Image, List
from peft import LoraConfig
from transformers import AutoModelForImageTextToText, AutoProcessor
from trl import SFTConfig, SFTTrainer


def load_conversations(path):
    """As prompts and completions, so that the loss counts the answer alone."""
    with path.open(encoding="utf-8") as lines:
        rows = [
            {
                "images": [str(path.parent / name) for name in row["images"]],
                "prompt": row["messages"][:-1],
                "completion": row["messages"][-1:],
            }
            for row in map(json.loads, lines)
        ]
    return Dataset.from_list(rows).cast_column("images", List(Image(mode="RGB")))


def main(arguments=None):
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("conversations", type=Path)
    parser.add_argument("--model", default="Qwen/Qwen3-VL-8B-Instruct", help="default: the paper's")
    parser.add_argument("--out", default="tuned", help="gets the model, with LoRA merged in")
    parser.add_argument("--steps", type=int, default=-1, help="default: one epoch")
    parser.add_argument("--batch", type=int, default=4)
    parser.add_argument("--rate", type=float, default=1e-4)
    options = parser.parse_args(arguments)

    gpu = torch.cuda.is_available()
    processor = AutoProcessor.from_pretrained(options.model, trust_remote_code=False)
    model = AutoModelForImageTextToText.from_pretrained(
        options.model,
        dtype=torch.bfloat16 if gpu else torch.float32,
        use_safetensors=True,
        trust_remote_code=False,
    )
    trainer = SFTTrainer(
        model,
        SFTConfig(
            options.out,
            num_train_epochs=1,
            max_steps=options.steps,
            per_device_train_batch_size=options.batch,
            learning_rate=options.rate,
            max_length=None,  # cutting a conversation could cut into its picture's tokens
            bf16=gpu,
            use_cpu=not gpu,
            logging_steps=1,
            save_strategy="no",
            report_to="none",
        ),
        train_dataset=load_conversations(options.conversations / "train.jsonl"),
        processing_class=processor,
        peft_config=LoraConfig(r=16, lora_alpha=32, target_modules="all-linear"),
    )
    trainer.train()
    trainer.model.merge_and_unload().save_pretrained(options.out)
    processor.save_pretrained(options.out)
    return [step["loss"] for step in trainer.state.log_history if "loss" in step]


if __name__ == "__main__":
    main()
