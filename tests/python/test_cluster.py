"""Detectors that pickle, detectors of one's own, and Ray."""

import gc
import os
import pickle
import weakref
from pathlib import Path

import numpy as np
import pytest
from camera_mocks import FIRE, RedSquares, view

import firesight as fs


def test_detectors_pickle(detector, scene):
    again = pickle.loads(pickle.dumps(detector))
    assert repr(again) == repr(detector)
    assert np.array_equal(again.detect(scene[0]).xyxy, detector.detect(scene[0]).xyxy)
    own = RedSquares(["ember"], threshold=0.3)
    assert own.detect(view(0, fire=True)).xyxy.tolist() == [list(FIRE)]
    assert str(pickle.loads(pickle.dumps(own)).detect(view(0, fire=True))).startswith("ember 0.90")
    gone = weakref.ref(own)
    del own
    gc.collect()
    assert gone() is None


@pytest.mark.parametrize(
    "rows",
    [
        None,
        [(1, 2, 3, 4)],
        [((0, 0, 1, 1), 90, 0)],
        [((0, 0, 1, 1), 0.9, 1)],
        [((5, 5, 1, 1), 0.9, 0)],
    ],
)
def test_wrong_boxes_from_a_subclass_are_refused(rows):
    class Wrong(fs.Detector):
        def predict(self, image, reference, threshold):
            return rows

    with pytest.raises(fs.UsageError, match="predict must give"):
        Wrong().detect(view(0))


class Mortal(fs.Detector):
    """The bundled model. It notes each process that loads it, and the first to see it dies."""

    def __init__(self, inner, folder):
        super().__init__(inner.class_names, threshold=inner.threshold)
        self.inner, self.folder, self.calls = inner, folder, 0

    def __setstate__(self, state):
        vars(self).update(state)
        with (self.folder / "loads").open("a") as file:
            print(os.getpid(), file=file)

    def predict(self, image, reference, threshold):
        self.calls += 1
        if self.calls == 3:
            try:
                (self.folder / "killed").mkdir()
                os.kill(os.getpid(), 9)
            except FileExistsError:
                pass
        return self.inner.detect(image, threshold=threshold)


def test_two_ray_workers_give_what_detect_does_though_one_is_killed(detect, tmp_path, monkeypatch):
    for seed in range(12):
        fs.write_image(f"in/{seed}.png", fs.render_scene(seed=seed, smoke=seed % 3 > 0)[0])
    Path("in/5.png").write_bytes(b"\x89PNG")
    alone = detect("in", "--threads", "1")
    assert any(row["boxes"] for row in alone.rows)
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parent))
    detector = Mortal(fs.load_detector(threads=1), tmp_path)
    hosts = set()

    def note_listeners(_):
        import psutil

        ours = {os.getpid(), *(child.pid for child in psutil.Process().children(recursive=True))}
        sockets = psutil.net_connections()
        hosts.update(s.laddr.ip for s in sockets if s.status == "LISTEN" and s.pid in ours)

    cluster = fs.Cluster(workers=2)
    summary = detector.scan("in", jsonl="ray.jsonl", cluster=cluster, on_result=note_listeners)
    assert {host.removeprefix("::ffff:") for host in hosts} == {"127.0.0.1"}
    assert (summary.frames, summary.errors) == (11, 1)
    assert Path("ray.jsonl").read_text() == alone.text
    assert Path("killed").exists()
    loads = Path("loads").read_text().split()
    assert len(loads) == len(set(loads))
