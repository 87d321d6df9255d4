"""Forks, exits, and a torch or a GPU that is not as expected."""

import contextlib
import platform
import subprocess
import sys

import pytest

from firesight.base import _tensors


def run(code, folder):
    start = "import firesight as fs, os, sys, threading\npicture = fs.render_scene()[0]\n"
    command = [sys.executable, "-c", start + code]
    return subprocess.run(command, cwd=folder, capture_output=True, text=True, timeout=120)


def test_a_forked_child_detects_as_its_parent_does(tmp_path):
    code = """
import multiprocessing
detector = fs.load_detector(threads=2, device="cpu")
def scores(_):
    return detector.detect(picture).scores.tolist()
before = scores(0)
with multiprocessing.get_context("fork").Pool(1) as pool:
    print(len(before), pool.apply_async(scores, [0]).get(90) == before == scores(0))
"""
    assert run(code, tmp_path).stdout == "1 True\n"


WORK = {
    "in a network": """
detector = fs.load_detector(threads=1)
def work():
    while True:
        detector.detect(picture)
        busy.set()
""",
    "in short calls": """
def work():
    while True:
        fs.Svdd.fit([[0], [1]])
        busy.set()
""",
    "in Python code on a thread of C++": """
class Spinning(fs.Detector):
    def predict(self, *_):
        busy.set()
        while True:
            pass
def work():
    Spinning(threads=2).detect([picture] * 4)
""",
    "in a callback": """
fs.write_image("a.png", picture)
def spin(_):
    busy.set()
    while True:
        pass
def work():
    fs.load_detector(threads=1).scan("a.png", on_result=spin)
""",
}


@pytest.mark.parametrize("where", WORK)
def test_python_exits_with_its_own_status_while_a_daemon_thread_works(where, tmp_path):
    end = """
import time
class SlowExit:  # gives the thread its turn once the exit has begun
    def __del__(self, sleep=time.sleep):
        sleep(0.3)
sys.modules["slow_exit"] = SlowExit()
busy = threading.Event()
threading.Thread(target=work, daemon=True).start()
busy.wait()
print("the end")
sys.exit(7)
"""
    done = run(WORK[where] + end, tmp_path)
    assert (done.returncode, done.stdout, done.stderr) == (7, "the end\n", "")


@pytest.mark.skipif(platform.machine() != "x86_64", reason="int8 needs x86-64")
def test_a_changed_private_operator_is_named(tmp_path):
    code = """
import torch, warnings
def changed(*_):
    raise RuntimeError("it takes another argument now")
libraries = [torch.library.Library(name, "IMPL") for name in ("onednn", "mkldnn")]
libraries[0].impl("qconv_prepack", changed, "CPU")
libraries[1].impl("_reorder_convolution_weight", changed, "CPU")
with warnings.catch_warnings(record=True) as caught:
    detector = fs.load_detector(device="cpu", threads=1)
print(detector.precision, len(detector.detect(picture)), *(w.message for w in caught), sep="\\n")
fs.load_detector(device="cpu", precision="int8")
"""
    done = run(code, tmp_path)
    precision, boxes, int8, fused = done.stdout.splitlines()
    assert (precision, boxes) == ("fp32", "1")
    assert "runs in fp32" in int8
    for message in (int8, fused, done.stderr.splitlines()[-1]):
        assert "it takes another argument now" in message


def test_a_tensor_is_exported_with_its_own_gpu_current(monkeypatch):
    current = [0]

    @contextlib.contextmanager
    def device(index):
        current.append(index)
        yield
        current.pop()

    class OnSecondGpu:
        """Refuses as torch's `Tensor.__dlpack__` does."""

        def __dlpack_device__(self):
            return 2, 1

        def __dlpack__(self, stream):
            if current[-1] != 1:
                raise BufferError("Can't export tensors on a different CUDA device index.")
            return "capsule", stream

    monkeypatch.setattr("torch.cuda.device", device)
    assert (_tensors.to_capsule(OnSecondGpu()), current) == (("capsule", 1), [0])
