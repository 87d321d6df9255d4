import json

import numpy as np
import pytest
from chat_mock import write_picture
from sklearn.metrics import precision_recall_fscore_support
from sklearn.metrics.pairwise import cosine_similarity
from sklearn.preprocessing import normalize
from sklearn.svm import SVC

import firesight as fs
from firesight import scene

TINY = {
    "hidden_size": 16,
    "intermediate_size": 16,
    "num_hidden_layers": 1,
    "num_attention_heads": 2,
}
TINY_VISION = TINY | {"image_size": 16, "patch_size": 8}


def clusters(sizes, dimensions, seed):
    draw = np.random.default_rng(seed)
    labels = draw.permutation(np.repeat(np.arange(len(sizes)), sizes))
    centres = draw.normal(size=(len(sizes), dimensions))
    return (
        (centres[labels] + 1.5 * draw.normal(size=(len(labels), dimensions))).astype("f4"),
        labels,
        centres,
    )


def assert_as_scikit_learn(report, embeddings, labels, c=1):
    x = normalize(embeddings.astype(float))
    usable = np.bincount(labels)[labels] >= 10
    for draw in (draw for step in report.steps for draw in step.draws):
        test = draw.predictions >= 0
        predicted = (
            SVC(kernel="linear", C=c)
            .fit(x[usable & ~test], labels[usable & ~test])
            .predict(x[test])
        )
        np.testing.assert_array_equal(draw.predictions[test], predicted)
        theirs = precision_recall_fscore_support(labels[test], predicted, zero_division=0)
        ours = [(s.precision, s.recall, s.f1, s.support) for s in draw.classes if s.support]
        np.testing.assert_allclose(np.transpose(ours), theirs)
        assert (draw.accuracy, draw.macro.f1) == pytest.approx(
            ((predicted == labels[test]).mean(), theirs[2].mean())
        )


@pytest.mark.parametrize(
    ("sizes", "c"), [([40, 9, 300, 10, 120], 1), ([50, 80], 10), ([700, 400, 30], 0.5)]
)
def test_the_probe_predicts_as_svc(sizes, c):
    x, labels, _ = clusters(sizes, 24, len(sizes))
    report = scene.probe_embeddings(x, labels, c=c, seeds=2, fractions=[0.01, 0.07, 0.3])
    assert_as_scikit_learn(report, x, labels, c)
    assert report.left_out == [str(k) for k, size in enumerate(sizes) if size < 10]
    for step in report.steps:
        assert step.train_images == sum(max(5, int(n * step.fraction)) for n in sizes if n >= 10)
        accuracies = [draw.accuracy for draw in step.draws]
        assert (step.mean.accuracy, step.deviation.accuracy) == pytest.approx(
            (np.mean(accuracies), np.std(accuracies, ddof=1))
        )
    small, large = (step.draws[0].predictions < 0 for step in report.steps[1:])
    assert (small <= large).all()
    assert (large != (report.steps[2].draws[1].predictions < 0)).any()
    alone = scene.probe_embeddings(x, labels, c=c, seeds=2, fractions=[0.01, 0.07, 0.3], threads=1)
    assert alone.to_json() == report.to_json()


def test_classes_too_large_for_a_table_of_products():
    x, labels, centres = clusters([2400, 2400], 8, 0)
    x += 2 * centres[labels].astype("f4")
    assert_as_scikit_learn(scene.probe_embeddings(x, labels, seeds=1, fractions=[0.9]), x, labels)


def test_zero_shot_takes_the_nearest_by_cosine():
    x, labels, centres = clusters([30, 30, 30], 8, 0)
    texts = centres * [[1], [50], [0.1]]
    result = scene.probe_embeddings(x, labels, texts, seeds=1).zero_shot
    np.testing.assert_array_equal(result.predictions, cosine_similarity(x, texts).argmax(1))
    assert result.accuracy == (result.predictions == labels).mean()
    assert fs._scene.class_prompt("1.Agricultural Fire") == "A photo of a Agricultural Fire"


def test_wrong_embeddings_are_refused():
    x, labels, centres = clusters([30, 30], 8, 0)
    for arguments in [
        (x[:-1], labels),
        (x * np.nan, labels),
        (x * 0, labels),
        (x, labels * 0),
        (x[0], labels),
        (x, labels, centres[:, 1:]),
        (x, labels, centres[:1]),
    ]:
        with pytest.raises(fs.UsageError):
            scene.probe_embeddings(*arguments)


def test_real_dinov2_embeddings(data, tmp_path):
    """Every fifth picture; `./dev bench scene` checks all of them."""
    paths = sorted(data.glob("scenes/*/*.jpg"))[::5]
    labels = np.unique([path.parent.name for path in paths], return_inverse=True)[1]
    try:
        x = scene.Encoder("facebook/dinov2-small", cache=tmp_path / "cache").images(paths)
    except fs.Error as error:
        if "the hub did not give it" not in str(error):
            raise
        pytest.skip(str(error))
    report = scene.probe_embeddings(x, labels, fractions=[0.3, 0.6])
    assert_as_scikit_learn(report, x, labels)
    assert report.steps[0].mean.accuracy > 0.7


@pytest.fixture
def photos(tmp_path):
    for number in range(24):
        write_picture(
            tmp_path / "photos" / ["<b>no_fire", "1.Forest"][number % 2] / f"{number}.png", number
        )
    return tmp_path / "photos"


def test_a_clip_model_from_the_command_line(photos, cli, tmp_path, monkeypatch):
    import torch
    import transformers as tf

    words = [
        "<|startoftext|>",
        "<|endoftext|>",
        *(c + end for c in "abcdefghijklmnopqrstuvwxyz<>" for end in ("", "</w>")),
    ]
    tokenizer = tf.CLIPTokenizer(vocab={word: i for i, word in enumerate(words)}, merges=[])
    processor = tf.CLIPProcessor(tf.CLIPImageProcessor(size=16, crop_size=16), tokenizer)
    text = TINY | {"vocab_size": len(words), "bos_token_id": 0, "eos_token_id": 1}
    torch.manual_seed(0)
    model = tf.CLIPModel(
        tf.CLIPConfig(text_config=text, vision_config=TINY_VISION, projection_dim=8)
    )
    for part in (model, processor):
        part.save_pretrained(tmp_path / "clip")
    command = ["scene", "probe", photos, "--encoder", "clip", "--cache", "cache", "--out", "out"]
    first = cli(*command)
    assert first.status == 0, first.err
    assert "<b>" not in (tmp_path / "out/probe.html").read_text()
    assert len(json.loads((tmp_path / "out/probe.json").read_text())["probe"]) == 7

    paths, prompts = sorted(photos.glob("*/*")), ["A photo of a Forest", "A photo of a <b>no fire"]
    inputs = processor(
        [fs.read_image(path) for path in paths], prompts, return_tensors="pt", padding=True
    )
    with torch.no_grad():
        cosines = model.eval()(**inputs).logits_per_image / model.logit_scale.exp()
    monkeypatch.setattr(scene.Encoder, "_load", None)  # all is in the cache now
    encoder = scene.Encoder("clip", cache="cache")
    np.testing.assert_allclose(
        cosine_similarity(encoder.images(paths), encoder.texts(prompts)), cosines, atol=1e-5
    )
    assert cli(*command).out == first.out


def test_the_cache_follows_content_and_model(photos, tmp_path):
    import torch
    import transformers as tf

    folder, paths = tmp_path / "vit", sorted(photos.glob("*/*"))[:3]

    def embed(seed=None):
        if seed is not None:
            torch.manual_seed(seed)
            tf.ViTForImageClassification(tf.ViTConfig(**TINY_VISION)).save_pretrained(folder)
            tf.ViTImageProcessor(size=16).save_pretrained(folder)
        return scene.Encoder(folder, cache=tmp_path / "cache").images(paths)

    first = embed(seed=0)
    paths[1].write_bytes(paths[0].read_bytes())
    write_picture(paths[2], 99)
    second = embed()
    np.testing.assert_array_equal(second[:2], first[[0, 0]])
    assert not np.allclose(second[2], first[2])
    # This checkpoint has no pooler, so one drawn at random would differ on each load.
    np.testing.assert_allclose(
        scene.Encoder(folder, cache=tmp_path / "other").images(paths), second, atol=1e-5
    )
    assert not np.allclose(embed(seed=1), second)

    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / "config.json").write_text(
        json.dumps({"model_type": "own", "auto_map": {"AutoConfig": "own.C", "AutoModel": "own.M"}})
    )
    with pytest.raises(fs.Error, match="cannot load"):
        embed()
    assert not (tmp_path / "ran").exists()
