"""Runs every fenced block of the manual, each in a fresh copy of what manual_files.py makes."""

import json
import os
import re
import shutil
import subprocess
import sys
import textwrap
from pathlib import Path
from typing import NamedTuple

import pytest
import torch
from camera_mocks import PASSWORD, TOKEN
from chat_mock import ChatMock
from huggingface_hub.constants import HF_HUB_CACHE
from manual_files import flame_frame, furnish
from test_install import build_project
from test_scene_authoring import annotation, entry, is_filter

import firesight as fs

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "models/README.md"]

# Shell lines that hold one of these are left out. The rest of their block runs.
NOT_RUN = {
    "sudo apt-get install": "it changes the machine",
    "pip install": "it changes the environment under test",
    "./dev test": "it is what runs this test",
    "./dev lint": "CI runs it after the tests",
    "./dev cpp": "`./dev test` has run the same tests",
    "tests/sanitize": "it compiles everything again, and fuzzes for an hour",
    "./dev wheel": "test_install.py has it, as a slow test",
    "build/cpp": "it compiles everything again; test_install.py has the core's, as a slow test",
    "--ray-address": "it needs a cluster",
}

# Patterns and their replacements, in order. {chat} and {site} are the mocks.
SUBSTITUTIONS = {
    r"\./dev run\b": "firesight",
    r" /archive\b": " archive",
    r" && (?=cmake)": "\n",  # bash -e overlooks a failure before &&
    # Addresses
    r"http://localhost:8080/v1|\bURL\d?\b(?= )": "{chat}",
    r"\w+://(admin:\S+@)192\.0\.2\.\d+": r"http://\g<1>{site}",
    r"https://dispatch\.example/hooks/fire": f"http://{{site}}/hook/{TOKEN}",
    r"--nproc-per-node \d+": "--nproc-per-node 2 --rdzv-backend c10d "
    "--rdzv-endpoint 127.0.0.1:0 --local-addr 127.0.0.1",
    # Less work. Of a repeated option, the last counts.
    r"firesight train .*": r"\g<0> --epochs 0.5 --crop-sizes 64 --validations 1 --threads 1",
    r"--form detr\S*": r"\g<0> --backbone resnet18 --weights none --encoder-layers 1 "
    "--decoder-layers 1 --short-side 96 --long-side 128",
    r"\bepochs=\d+": "epochs=0.5, crop_sizes=[64], validations=1, threads=1",
    r"firesight benchmark .*": r"\g<0> --models light --weights none --side 96 --batch-size 2 "
    "--validations 1 --threads 1",
    r"--epochs \d{2,}": "--epochs 0.01",
    r"--minutes \d+": "--minutes 0.002",
}

# What a block makes anew is taken out of its folder first.
OUTPUTS = [r"--out (\S+)", r"data frames \S+ (\S+)", r'fs\.train\(.*?"(runs/\w+)"']

PROJECT = """cmake_minimum_required(VERSION 3.25)
project(find_smoke LANGUAGES CXX)
find_package(firesight REQUIRED)
add_executable(find_smoke find_smoke.cpp)
target_link_libraries(find_smoke firesight::firesight)
"""

# What a C++ block that includes an adapter adds to that project.
TORCH = Path(torch.__file__).parent
ADAPTERS = {
    "fmt": "find_package(fmt REQUIRED)\ntarget_link_libraries(find_smoke fmt::fmt)",
    "opencv": "find_package(OpenCV REQUIRED COMPONENTS core imgproc imgcodecs)\n"
    "target_link_libraries(find_smoke ${OpenCV_LIBS})",
    "torch": f'target_include_directories(find_smoke SYSTEM PRIVATE "{TORCH}/include")\n'
    f'target_link_libraries(find_smoke "{TORCH}/lib/libtorch_cpu.so" "{TORCH}/lib/libc10.so")',
}


class Block(NamedTuple):
    place: str
    language: str
    code: str


def blocks():
    fence = re.compile(r"^ *```(\w*)\n(.*?)^ *```$", re.DOTALL | re.MULTILINE)
    for page in PAGES:
        text = page.read_text()
        for match in fence.finditer(text):
            line = text.count("\n", 0, match.start()) + 1
            code = textwrap.dedent(match[2])
            if match[1] == "sh":  # one command a line, without comments
                code = re.sub(r"(^|\s)#.*", "", code.replace("\\\n", ""), flags=re.MULTILINE)
            yield Block(f"{page.relative_to(ROOT)}:{line}", match[1], code)


def to_run():
    for place, language, code in blocks():
        if language == "sh":
            lines = [line for line in code.splitlines() if not any(x in line for x in NOT_RUN)]
            code = "\n".join(lines)
        if language != "text" and code.strip():
            yield pytest.param(Block(place, language, code), id=place)


def test_every_fence_is_found_and_nothing_is_excused_in_vain():
    assert 2 * len(list(blocks())) == sum(page.read_text().count("```") for page in PAGES)
    shell = "".join(block.code for block in blocks() if block.language == "sh")
    assert [text for text in NOT_RUN if text not in shell] == []


@pytest.fixture(scope="module")
def chat():
    def reply(request):
        if "response_format" in request.body:
            return annotation(*map(entry, range(20)))
        return "Yes" if is_filter(request) else "A"

    with ChatMock(reply) as server:
        yield server
        server.shutdown()


@pytest.fixture(scope="module")
def furnished(tmp_path_factory, chat):
    folder = tmp_path_factory.mktemp("manual")
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("no_proxy", "127.0.0.1")
        patch.delenv("FIRESIGHT_API_KEY", raising=False)
        furnish(folder, chat)
    (folder / "examples").symlink_to(ROOT / "examples")
    yield folder
    shutil.rmtree(folder)


@pytest.fixture
def scratch(furnished, tmp_path, monkeypatch):
    folder = shutil.copytree(furnished, tmp_path / "work", symlinks=True)
    monkeypatch.chdir(folder)
    monkeypatch.delenv("FIRESIGHT_API_KEY", raising=False)
    environment = {
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
        "XDG_CACHE_HOME": tmp_path / "cache",
        "HF_HUB_CACHE": HF_HUB_CACHE,
        "CMAKE_GENERATOR": "Ninja",
        "GLOO_SOCKET_IFNAME": "lo",
        "no_proxy": "127.0.0.1",
    }
    for name, value in environment.items():
        monkeypatch.setenv(name, str(value))
    yield folder
    shutil.rmtree(folder)  # checkpoints are large


@pytest.mark.parametrize("block", list(to_run()))
def test_a_snippet_runs(block, scratch, chat, site, monkeypatch):
    code = block.code
    for pattern, replacement in SUBSTITUTIONS.items():
        code = re.sub(pattern, replacement.format(chat=chat.url, site=site.host), code)
    if block.language != "json":
        hosts = set(re.findall(r"\w+://(?:[^@/\s]*@)?([^/\s\"']+)", code))
        assert hosts <= {site.host, f"127.0.0.1:{chat.server_port}"}, "add to SUBSTITUTIONS"
    for name in (name for pattern in OUTPUTS for name in re.findall(pattern, code)):
        if (path := (scratch / name).resolve()).is_relative_to(scratch):
            shutil.rmtree(path) if path.is_dir() else path.unlink(missing_ok=True)
    for name in re.findall(r"\$\{(\w+_(?:PASSWORD|TOKEN))}", code):
        monkeypatch.setenv(name, TOKEN if name.endswith("TOKEN") else PASSWORD)
    if "--test-webhooks" in code:
        with (scratch / "cameras.toml").open("a") as config:
            print(f'[[webhook]]\nurl = "http://{site.host}/hook"', file=config)
    assert block.language in RUNNERS, f"mark it as text, or as one of {', '.join(RUNNERS)}"
    try:
        RUNNERS[block.language](code)
    except (fs.Error, AssertionError) as error:
        if "the hub did not give it" not in str(error):
            raise
        pytest.skip("the hub is out of reach")


def run_shell(code):
    command = ["bash", "-euxo", "pipefail", "-c", code]
    result = subprocess.run(command, input="", capture_output=True, text=True, timeout=900)
    if result.returncode:
        raise AssertionError(f"status {result.returncode}\n{result.stdout}\n{result.stderr}")


def run_python(code):
    """A block that does not import firesight may use the names that the prose gives it."""
    frame, mask = flame_frame()
    given = {
        "fs": fs,
        "detector": fs.load_detector(),
        "picture": "tower.jpg",
        "frame": frame,
        "mask": mask,
        "frames": torch.from_numpy(frame[None]),
        "my_model": lambda image: [(10, 10, 40, 40, 0.9)],
    }
    exec(code, {"__name__": "__main__"} | ({} if "import firesight" in code else given))


def run_cpp(code):
    """Statements alone are put into a main."""
    if "int main(" not in code:
        code = f"#include <firesight/firesight.hpp>\nint main() {{\n{code}}}\n"
    Path("snippet").mkdir()
    Path("snippet/find_smoke.cpp").write_text(code)
    needed = [lines for name, lines in ADAPTERS.items() if f"adapters/{name}.hpp" in code]
    Path("snippet/CMakeLists.txt").write_text(PROJECT + "\n".join(needed))
    build_project("snippet", "app")
    run_shell("app/find_smoke tower.jpg")


def run_toml(code):
    """A watcher's file is watched until each camera has had a frame searched."""
    Path("snippet.toml").write_text(code)
    run_shell("firesight watch snippet.toml --check")
    Path("snippet.toml").write_text('listen = ""\n' + re.sub(r"(?m)^listen\b.*", "", code))
    with fs.Watcher("snippet.toml") as watcher:

        def searched():
            return all(camera.searched for camera in watcher.status().cameras.values())

        watcher.run(seconds=120, on_status=lambda _: searched() and watcher.stop())
        assert searched()


RUNNERS = {
    "sh": run_shell,
    "python": run_python,
    "cpp": run_cpp,
    "toml": run_toml,
    "json": json.loads,
}
