"""The client against llama.cpp's own server, with a tiny vision model of random weights."""

import json
import re
import shutil
import subprocess
import time

import numpy as np
import pytest
from chat_mock import read_rows, write_picture

import firesight as fs
from firesight import scene

pytestmark = pytest.mark.skipif(
    not shutil.which("llama-server"), reason="llama-server is not on PATH"
)

KEY, WIDTH = "sk-test-0123456789", 32
SQUARE = (WIDTH, WIDTH)
IMAGE_TOKENS = ["<fake_token_around_image>", "<global-img>", "\n\n"]
TOKENS = ["<unk>", "<s>", "</s>", *(f"<0x{byte:02X}>" for byte in range(256)), *IMAGE_TOKENS]


def write_gguf(path, architecture, describe, shapes):
    from gguf import GGUFWriter

    file, draw = GGUFWriter(path, architecture), np.random.default_rng(0)
    describe(file)
    for name, shape in shapes.items():
        file.add_tensor(f"{name}.weight", draw.normal(0, 0.1, shape).astype("f4"))
    file.write_header_to_file()
    file.write_kv_data_to_file()
    file.write_tensors_to_file()
    file.close()
    return path


def describe_language(file):
    file.add_context_length(8192)
    file.add_embedding_length(WIDTH)
    file.add_feed_forward_length(WIDTH)
    file.add_block_count(1)
    file.add_head_count(1)
    file.add_layer_norm_rms_eps(1e-5)
    file.add_tokenizer_model("llama")
    file.add_add_space_prefix(False)
    file.add_token_list(TOKENS)
    file.add_token_types([2, 3, 3] + [6] * 256 + [3] * len(IMAGE_TOKENS))
    file.add_token_scores([0.0] * len(TOKENS))


def describe_vision(file):
    file.add_clip_has_vision_encoder(True)
    file.add_clip_projector_type("idefics3")
    sizes = {"image_size": 32, "preproc_image_size": 32, "patch_size": 8, "block_count": 1}
    sizes |= dict.fromkeys(["projection_dim", "embedding_length", "feed_forward_length"], WIDTH)
    for name, size in (sizes | {"attention.head_count": 1, "projector.scale_factor": 2}).items():
        file.add_uint32(f"clip.vision.{name}", size)
    file.add_vision_attention_layernorm_eps(1e-6)
    file.add_vision_image_mean([0.5] * 3)
    file.add_vision_image_std([0.5] * 3)


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("llama")
    shared = ["attn_q", "attn_k", "attn_v", "ffn_up", "ffn_down"]
    shapes = {f"blk.0.{name}": SQUARE for name in [*shared, "attn_output", "ffn_gate"]}
    shapes |= dict.fromkeys(["output_norm", "blk.0.attn_norm", "blk.0.ffn_norm"], WIDTH)
    model = write_gguf(
        folder / "model.gguf",
        "llama",
        describe_language,
        shapes | {"token_embd": (len(TOKENS), WIDTH)},
    )
    shapes = {f"v.blk.0.{name}": SQUARE for name in [*shared, "attn_out"]}
    shapes |= {"v.patch_embd": (WIDTH, 3, 8, 8), "v.position_embd": (16, WIDTH)}
    vision = write_gguf(
        folder / "vision.gguf",
        "clip",
        describe_vision,
        shapes | {"mm.model.fc": (WIDTH, 4 * WIDTH)},
    )

    command = [
        "llama-server",
        "-m",
        model,
        "--mmproj",
        vision,
        "--chat-template",
        "chatml",
        "-t",
        "1",
    ]
    command += ["--host", "127.0.0.1", "--port", "0", "--api-key", KEY, "--alias", "tiny"]
    log = folder / "log"
    with log.open("w") as output, subprocess.Popen(command, stdout=output, stderr=output) as server:
        try:
            deadline = time.monotonic() + 60
            while not (
                found := re.search(r"listening on (http://\S+)\n", log.read_text(errors="replace"))
            ):
                assert server.poll() is None, log.read_text(errors="replace")
                assert time.monotonic() < deadline
                time.sleep(0.05)
            yield found[1]
        finally:
            server.kill()


def test_questions_are_answered(url, questions, tmp_path):
    path, settings = questions(), {"api_key": KEY, "max_tokens": 4, "concurrency": 4}
    model = scene.connect(url, "tiny", extra={"grammar": 'root ::= "(" [A-D] ")"'}, **settings)
    scores = scene.evaluate(path, model, tmp_path / "run", inputs=["image", "question"])
    for each in scores.inputs.values():
        assert each.overall.correct + each.overall.wrong == 12
    assert scores.served_by == ["tiny"]
    endless = scene.connect(url, "tiny", extra={"grammar": 'root ::= "A"{99}'}, **settings)
    assert scene.evaluate(path, endless, tmp_path / "cut").inputs["image"].overall.truncated == 12
    with pytest.raises(fs.Error, match="key was refused"):
        scene.evaluate(path, scene.connect(url, "tiny", api_key="sk-0000"), tmp_path / "refused")


def test_the_schema_binds_even_a_random_model(url, tmp_path):
    write_picture(tmp_path / "photos/Forest/a.png", 0)
    quote = 3 + ord('"')
    extra = {
        "seed": 0,
        "logit_bias": [[quote, 3], *([3 + byte, False] for byte in range(127, len(TOKENS) - 3))],
    }
    model = scene.connect(url, "tiny", api_key=KEY, extra=extra)
    scene.generate(tmp_path / "photos", model, tmp_path / "made", questions=2, filter=False)
    written = json.loads(read_rows(tmp_path / "made/replies.jsonl")[-1]["text"])
    assert list(written) == ["caption", "key_indicators", "questions"]
    assert [
        (q["dimension"] in scene.DIMENSIONS, len(q["options"])) for q in written["questions"]
    ] == [(True, 3)] * 2
