"""The committed stubs are those that the bindings give."""

import ast
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
STUBS = sorted(ROOT.glob("python/firesight/*.pyi"))


def test_the_stubs_are_not_stale(tmp_path):
    subprocess.run([sys.executable, ROOT / "cmake/stubs.py", tmp_path], check=True)
    assert sorted(path.name for path in tmp_path.iterdir()) == [path.name for path in STUBS]
    for path in STUBS:
        committed, fresh = (
            ast.unparse(ast.parse(each.read_text())) for each in (path, tmp_path / path.name)
        )
        assert committed == fresh, f"{path.name} is stale: run .venv/bin/python cmake/stubs.py"


def test_every_argument_has_a_name():
    unnamed = [
        f"{path.name}: {node.name}"
        for path in STUBS
        for node in ast.walk(ast.parse(path.read_text()))
        if isinstance(node, ast.FunctionDef)
        and node.name != "__setstate__"
        and not any(ast.unparse(each).endswith(".setter") for each in node.decorator_list)
        and any(re.fullmatch(r"arg\d+", each.arg) for each in node.args.args)
    ]
    assert unnamed == []
