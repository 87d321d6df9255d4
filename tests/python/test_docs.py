"""The manual's links lead somewhere, and its table of methods names what exists."""

import functools
import re
from pathlib import Path

import pytest

import firesight as fs

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "models/README.md", *sorted(ROOT.glob("docs/*.md"))]


def anchors(page):
    headings = re.findall(r"^#+ (.*)", page.read_text(), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", each.lower()).replace(" ", "-") for each in headings}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```", "", page.read_text(), flags=re.DOTALL)
    for name, anchor in re.findall(r"]\((?!http)([^)#]*)#?([^)]*)\)", prose):
        target = page.parent / name if name else page
        assert target.exists(), name
        assert not anchor or anchor in anchors(target), f"{name}#{anchor}"


def test_the_readme_lists_every_page():
    readme = (ROOT / "README.md").read_text()
    assert [page.name for page in PAGES[2:] if f"(docs/{page.name})" not in readme] == []


def test_the_methods_of_the_papers_exist(cli):
    lines = (ROOT / "docs/papers.md").read_text().splitlines()
    rows = [line.split("|")[2:5] for line in lines if line.startswith("| ") and "](" in line]
    assert len(rows) > 20
    usage = functools.cache(lambda *words: cli(*words, "--help").out)
    for commands, python, headers in ([re.findall("`(.*?)`", c) for c in row] for row in rows):
        for command in commands:
            name, *flags = command.split(" --")
            text = usage(*name.split())
            assert f"usage: firesight {name}" in text
            assert all(f"--{flag.split()[0]}" in text for flag in flags), command
        for name in python:
            functools.reduce(getattr, name.partition("(")[0].split("."), fs)
        assert all((ROOT / "include/firesight" / header).exists() for header in headers)
