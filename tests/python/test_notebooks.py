"""The notebooks run as they are, on the inputs that they make."""

from pathlib import Path

import nbclient
import nbformat
import pytest
from chat_mock import ChatMock

FOLDER = Path(__file__).parents[2] / "examples/notebooks"
# What each must show, as text or HTML.
SHOWN = {
    "detect": ["Boxes in 4 of 6 frames", "What person "],
    "flame": ["Flame: ", "<th>IoU</th>"],
    "multimodal": ["With the options rotated", "<td>50.0 ("],
    "train": ["30 images (0 without boxes)", "The best of", "Second model less the first"],
}


@pytest.mark.parametrize("name", sorted(path.stem for path in FOLDER.glob("*.ipynb")))
def test_a_notebook_runs(name, tmp_path, monkeypatch, hub):
    notebook = nbformat.read(FOLDER / f"{name}.ipynb", as_version=4)
    assert not any(cell.get("outputs") for cell in notebook.cells), "commit it without outputs"
    if name == "detect":
        hub("facebook/detr-resnet-50")
    with ChatMock(lambda request: request.letter_of("Smoke")) as server:
        monkeypatch.setenv("FIRESIGHT_ENDPOINT", server.url)
        monkeypatch.delenv("FIRESIGHT_API_KEY", raising=False)
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        monkeypatch.chdir(tmp_path)
        try:
            nbclient.execute(notebook, timeout=600)
        finally:
            server.shutdown()
    nbformat.write(notebook, tmp_path / "executed.ipynb")

    outputs = [output for cell in notebook.cells for output in cell.get("outputs", [])]
    shown = "".join(output.get("data", {}).get("text/html", "") for output in outputs)
    assert [text for text in SHOWN[name] if text not in shown] == []
