"""What an installed copy offers."""

import re
import subprocess
import sys
import venv
from pathlib import Path

import pytest
import torch

import firesight as fs

ROOT = Path(__file__).parents[2]
PACKAGE = Path(fs._core.__file__).parent / "lib/cmake/firesight"


def build_project(source, folder, *options):
    options = options or [f"-Dfiresight_DIR={PACKAGE}"]
    subprocess.run(["cmake", "-G", "Ninja", "-S", source, "-B", folder, *options], check=True)
    subprocess.run(["cmake", "--build", folder], check=True)


def check_the_core_example(folder, *options):
    build_project(ROOT / "examples/cpp/core_only", folder, *options)
    program = folder / "confirm_boxes"
    # One frame with a box at 30 s, and then a steady one from 300 s on.
    boxes = {30: " 500 20 520 40 0.55"} | dict.fromkeys(range(300, 900, 30), " 10 20 50 60 0.5")
    frames = "".join(f"{time} 640 480{boxes.get(time, '')}\n" for time in range(0, 900, 30))
    alerts = subprocess.check_output([program], input=frames, text=True)
    assert re.fullmatch(r"alert after (90|120) s at 10 20\n", alerts)
    assert subprocess.run([program], input=b"0 640 480 1 2\n").returncode == 1
    libraries = re.findall(r"(\S+) =>", subprocess.check_output(["ldd", program], text=True))
    assert "libfiresight_core.so" in libraries
    assert not re.search("torch|c10|opencv|libav|curl", " ".join(libraries))


def test_a_separate_cmake_project_detects_smoke(photo, tmp_path):
    build_project(ROOT / "examples/cpp", tmp_path / "app")
    printed = subprocess.check_output([tmp_path / "app/find_smoke", photo], text=True)
    assert "smoke.jpg: smoke 0." in printed


def test_the_core_needs_neither_libtorch_nor_opencv(tmp_path):
    check_the_core_example(tmp_path)


@pytest.mark.slow
def test_the_core_builds_alone(tmp_path):
    build_project(ROOT, tmp_path / "build", "-DFIRESIGHT_NN=OFF", "-DFIRESIGHT_MEDIA=OFF")
    prefix = tmp_path / "prefix"
    subprocess.run(["cmake", "--install", tmp_path / "build", "--prefix", prefix], check=True)
    check_the_core_example(tmp_path / "app", f"-DCMAKE_PREFIX_PATH={prefix}")


@pytest.mark.slow
def test_the_wheel_holds_its_libraries(tmp_path, photo):
    subprocess.run([ROOT / "dev", "wheel", tmp_path], check=True)
    venv.create(tmp_path / "env")
    python = tmp_path / "env/bin/python"
    pip = [sys.executable, "-m", "pip", "--python", python, "install", "--no-deps"]
    subprocess.run([*pip, *tmp_path.glob("*.whl")], check=True)
    (packages,) = tmp_path.glob("env/lib/*/site-packages")
    for other in Path(torch.__file__).parents[1].iterdir():
        if "firesight" not in other.name and not (packages / other.name).exists():
            (packages / other.name).symlink_to(other)
    command = [python, "-m", "firesight", "detect", photo]
    assert "smoke 0." in subprocess.check_output(command, text=True)

    linked = subprocess.check_output(["ldd", *packages.glob("firesight/*.so")], text=True)
    assert "not found" not in linked
    found = re.findall(r"lib([\w+-]+)\.so\S* => (\S+)", linked)
    system = {name for name, path in found if not path.startswith(str(tmp_path))}
    assert system <= {"c", "dl", "gcc_s", "m", "pthread", "resolv", "rt", "stdc++", "util", "z"}
    assert list(packages.glob("firesight-*/licenses/bundled/libavcodec*"))
    package = packages / "firesight/lib/cmake/firesight"
    check_the_core_example(tmp_path / "app", f"-Dfiresight_DIR={package}")


OURS = """
import firesight as fs
assert len(fs.load_detector().detect(path)) == 1
"""
THEIRS = """
import cv2, torch, torchvision
assert cv2.resize(cv2.imread(path), (8, 6)).shape == (6, 8, 3)
assert torchvision.ops.nms(torch.tensor([[0.0, 0, 1, 1]] * 2), torch.ones(2), 0.5).numel() == 1
"""


@pytest.mark.parametrize("steps", [OURS + THEIRS, THEIRS + OURS], ids=["first", "last"])
def test_it_works_beside_opencv_and_torchvision(python, photo, steps):
    maps = python(f"path = {str(photo)!r}{steps * 2}print(open('/proc/self/maps').read())")
    assert len(set(re.findall(r"\S+/libgomp\S+", maps))) == 1


def test_the_readmes_program_is_the_example():
    example = (ROOT / "examples/cpp/find_smoke.cpp").read_text()
    assert f"```cpp\n{example}```" in (ROOT / "README.md").read_text()


def test_the_example_cameras_are_the_manuals_and_are_valid(cli, monkeypatch):
    example = ROOT / "examples/cameras.toml"
    assert example.read_text() in (ROOT / "docs/watch.md").read_text()
    for name in re.findall(r"\$\{(\w+)}", example.read_text()):
        monkeypatch.setenv(name, "x")
    assert cli("watch", example, "--check").status == 0
