import contextlib
import io
import json
import os
import subprocess
import sys
from pathlib import Path
from types import SimpleNamespace

import pytest

import firesight as fs
from firesight.cli import main
from firesight.hub import locate


@pytest.fixture(scope="session")
def data():
    """The folder of real pictures."""
    if "FIRESIGHT_DATA" not in os.environ:
        pytest.skip("set FIRESIGHT_DATA to the folder of real pictures")
    return Path(os.environ["FIRESIGHT_DATA"]).resolve()


@pytest.fixture(scope="session")
def detector():
    return fs.load_detector()


@pytest.fixture(scope="session")
def scene():
    """A rendered picture with smoke, and its box."""
    return fs.render_scene()


@pytest.fixture
def photo(tmp_path, scene):
    path = tmp_path / "photos" / "smoke.jpg"
    fs.write_image(path, scene[0])
    return path


@pytest.fixture
def cli(tmp_path, monkeypatch):
    """Runs the command line in this process, in a scratch folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr("signal.signal", lambda *_: None)

    def run(*arguments):
        out, err = io.StringIO(), io.StringIO()
        with contextlib.redirect_stdout(out), contextlib.redirect_stderr(err):
            try:
                status = main([str(argument) for argument in arguments])
            except SystemExit as stop:
                status = stop.code
        return SimpleNamespace(status=status, out=out.getvalue(), err=err.getvalue())

    return run


@pytest.fixture
def detect(cli, tmp_path):
    """`firesight detect`, with its JSON Lines as `rows`."""

    def run(*arguments):
        path = tmp_path / "rows.jsonl"
        result = cli("detect", *arguments, "--jsonl", path)
        result.text = path.read_text()
        result.rows = [json.loads(line) for line in result.text.splitlines()]
        return result

    return run


@pytest.fixture
def python():
    """Runs code in a new interpreter and gives what it printed."""

    def run(code, **environment):
        command = [sys.executable, "-c", code]
        return subprocess.check_output(command, text=True, env=os.environ | environment).strip()

    return run


@pytest.fixture
def spawn():
    """Starts the command line as a process of its own."""
    processes = []

    def start(*arguments):
        command = [sys.executable, "-m", "firesight", *map(str, arguments)]
        pipe = subprocess.PIPE
        processes.append(subprocess.Popen(command, stdout=pipe, stderr=pipe, text=True))
        return processes[-1]

    yield start
    for process in processes:
        process.kill()
        process.communicate()


@pytest.fixture(scope="session")
def hub():
    """Gives a hub name's weights, or skips the test where the hub is out of reach."""

    def fetch(name):
        try:
            return locate(name)
        except fs.Error as error:
            if "the hub did not give it" not in str(error):
                raise
            pytest.skip(str(error))

    return fetch


@pytest.fixture(scope="session")
def coco(data, hub):
    """The COCO DETR from the hub, and two street scenes."""
    model = fs.load_model(hub("facebook/detr-resnet-50"))
    photos = ["no_fire/no_fire_007.jpg", "building_fire/building_fire_002.jpg"]
    return model, [fs.read_image(data / "scenes" / name) for name in photos]


@pytest.fixture
def site():
    from camera_mocks import Site

    with Site() as server:
        yield server
