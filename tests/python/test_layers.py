"""The folders, modules and targets depend on each other in one direction only."""

import ast
import graphlib
import itertools
import re
from collections import defaultdict
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]
CORE = {"base", "detect", "data", "metrics", "flame", "events"}
#: They include every component.
UMBRELLAS = {"firesight.hpp", "load_watcher.hpp"}


def folder_of(path):
    """A public header on top belongs where the source or test of its name lies."""
    if path.is_relative_to(ROOT / "src"):
        parts = path.relative_to(ROOT / "src").parent.parts
        return "/".join(parts[:2]) if parts[0] == "nn" else parts[0]
    parts = path.relative_to(ROOT / "include/firesight").parts
    if len(parts) > 1:
        return parts[0]
    own = {"export": "base", "pipeline": "pipeline"}
    sources = list(ROOT.glob(f"src/**/{path.stem}.cpp"))
    return own.get(path.stem) or sources[0].relative_to(ROOT / "src").parts[0]


def includes():
    """For each folder, the folders that it includes, each with one file that does."""
    graph = defaultdict(dict)
    for path in [*ROOT.glob("src/**/*.[ch]pp"), *ROOT.glob("include/**/*.hpp")]:
        if path.name in UMBRELLAS or path.parent.name == "adapters":
            continue
        for name in re.findall(r'#include "(.+)"', path.read_text()):
            target = ROOT / ("include" if name.startswith("firesight/") else "src") / name
            assert target.exists(), f"{path} includes {name}"
            if folder_of(target) != folder_of(path):
                graph[folder_of(path)][folder_of(target)] = f"{path.name} -> {name}"
    return graph


def assert_no_cycle(graph):
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        cycle = error.args[1][::-1]
        pytest.fail("\n".join(f"{a}: {graph[a][b]}" for a, b in itertools.pairwise(cycle)))


def test_no_cycle_among_folders():
    assert_no_cycle(includes())


def test_only_pipeline_includes_a_sibling():
    for folder, used in includes().items():
        component = folder.partition("/")[0]
        for other, example in used.items():
            allowed = other in CORE or other.partition("/")[0] == component
            assert allowed or (component == "pipeline" and not other.startswith("nn")), example


def test_the_library_needs_no_adapter():
    """Each needs another library's headers, which only its own users have."""
    for path in [*ROOT.glob("src/**/*.[ch]pp"), *ROOT.glob("include/**/*.hpp")]:
        assert '#include "firesight/adapters/' not in path.read_text(), path


def test_only_pipeline_links_a_sibling():
    text = (ROOT / "src/CMakeLists.txt").read_text()
    components = dict(re.findall(r"^ *add_component\((\w+)([^)]*)\)", text, re.MULTILINE))
    assert set(components) == {"core", "scene", "nn", "media", "net", "watch", "pipeline"}
    for name, arguments in components.items():
        assert name == "pipeline" or set(re.findall(r"firesight_(\w+)", arguments)) <= {"core"}


def test_no_cycle_among_python_modules():
    """Imports inside functions and those for type checkers count too."""
    modules = {
        ".".join(path.relative_to(ROOT / "python").with_suffix("").parts): path
        for path in ROOT.glob("python/firesight/**/*.py")
    }
    modules = {name.removesuffix(".__init__"): path for name, path in modules.items()}
    graph = defaultdict(dict)
    for name, path in modules.items():
        for node in ast.walk(ast.parse(path.read_text())):
            if isinstance(node, ast.Import):
                targets = [alias.name for alias in node.names]
            elif isinstance(node, ast.ImportFrom):
                full = [f"{node.module}.{alias.name}" for alias in node.names]
                native = [each for each in full if re.fullmatch(r"firesight\._\w+", each)]
                targets = [x if x in modules or x in native else node.module for x in full]
            else:
                continue
            graph[name] |= {x: f"line {node.lineno} imports {x}" for x in targets if x in modules}
    assert len(graph) > 40
    assert_no_cycle(graph)
