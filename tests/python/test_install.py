"""What an installed copy offers, and the examples in the docs."""

import ast
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]


def test_a_separate_cmake_project_detects_smoke(cli, photo, tmp_path):
    package = cli("--cmake-dir").out.strip()
    configure = ["-S", ROOT / "examples/cpp", "-B", "app", f"-Dfiresight_DIR={package}"]
    subprocess.run(["cmake", "-G", "Ninja", *configure], check=True)
    subprocess.run(["cmake", "--build", "app"], check=True)
    assert "smoke.jpg: smoke 0." in subprocess.check_output(["app/find_smoke", photo], text=True)


def test_the_readmes_examples_are_real(photo, tmp_path):
    readme = (ROOT / "README.md").read_text()
    blocks = dict(re.findall(r"```(python|cpp)\n(.*?)```", readme, re.DOTALL))
    assert blocks["cpp"] == (ROOT / "examples/cpp/find_smoke.cpp").read_text()
    photo.rename(tmp_path / "tower.jpg")
    printed = subprocess.check_output([sys.executable, "-c", blocks["python"]], cwd=tmp_path)
    assert b"smoke" in printed


def test_the_stubs_match_the_modules():
    for name in ("_core", "_pipeline", "_nn", "_scene", "_chat", "_watch"):
        __import__("firesight.nn")
        module = __import__(f"firesight.{name}", fromlist=[name])
        tree = ast.parse((ROOT / "python/firesight" / f"{name}.pyi").read_text())
        assert declared(tree) == public(module)
        for node in tree.body:
            if isinstance(node, ast.ClassDef):
                assert declared(node) == public(getattr(module, node.name))


def declared(node):
    members = [
        m for m in node.body if isinstance(m, ast.ClassDef | ast.FunctionDef | ast.AnnAssign)
    ]
    names = {m.target.id if isinstance(m, ast.AnnAssign) else m.name for m in members}
    return {name for name in names if not name.startswith("_")}


def public(owner):
    return {name for name in vars(owner) if not name.startswith("_")}


def test_the_example_cameras_are_the_manuals_and_are_valid(cli, monkeypatch):
    example = ROOT / "examples/cameras.toml"
    assert example.read_text() in (ROOT / "docs/watch.md").read_text()
    for name in re.findall(r"\$\{(\w+)}", example.read_text()):
        monkeypatch.setenv(name, "x")
    assert cli("watch", example, "--check").status == 0
