"""Scene results in pandas."""

import numpy as np
from chat_mock import right

from firesight import scene


def test_scores_give_a_row_for_each_tally(serve, questions, tmp_path):
    model = serve(lambda request: right(request) if request.image_url else "A").model()
    scores = scene.evaluate(questions(), model, tmp_path / "run", inputs=["question", "image"])
    table = scores.to_pandas().set_index(["input", "kind", "name"]).sort_index()
    assert table.accuracy["image", "overall", "all"] == 1
    assert table.accuracy["question", "overall", "all"] == 0.25
    forest = scores.inputs["question"].scenarios["Forest"]
    row = table.loc["question", "scenario", "Forest"]
    np.testing.assert_array_equal(row, [*forest.accuracy, *forest[1:]])


def test_a_probe_gives_a_row_for_each_fraction():
    labels = [0, 1] * 20
    report = scene.probe_embeddings(np.eye(2)[labels], labels, np.eye(2)[::-1], fractions=[0.3])
    assert report.to_pandas().iloc[:, :3].to_numpy().tolist() == [[0, 0, 0], [0.3, 12, 1]]
