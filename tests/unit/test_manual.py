"""The manual names only tests that exist, and its links lead somewhere."""

import ast
import re
from collections import Counter
from itertools import pairwise
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").rglob("*.md"))]
MARKDOWN = MarkdownIt("commonmark").enable("table")
TEST_NAME = re.compile(
    r"(?<![\w/.])(?:(?P<path>tests/[\w/]*(?:\.\w+)?|test_\w+\.py)(?:::(?P<function>\w+))?"
    r"|(?P<module>tests(?:\.[a-z]\w*)+))"
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def read(path):
    return path.read_text(encoding="utf-8")


def anchors(page):
    """As GitHub makes them, with a number after a repeated heading."""
    tokens, seen = MARKDOWN.parse(read(page)), Counter()
    for opening, heading in pairwise(tokens):
        if opening.type == "heading_open":
            text = "".join(part.content for part in heading.children)
            slug = re.sub(r"[^\w -]", "", text.lower()).replace(" ", "-")
            yield f"{slug}-{seen[slug]}" if seen[slug] else slug
            seen[slug] += 1


def broken_links(page):
    for token in MARKDOWN.parse(read(page)):
        for part in token.children or ():
            link = part.attrGet("href") or part.attrGet("src")
            if not link or (address := urlsplit(link)).scheme:
                continue
            target = page.parent / unquote(address.path) if address.path else page
            anchor = unquote(address.fragment)
            if not target.exists() or (anchor and anchor not in anchors(target)):
                yield link


def functions(file):
    return {node.name for node in ast.parse(read(file)).body if isinstance(node, ast.FunctionDef)}


def missing_tests(page, root):
    """A page may name a folder, a file with or without its folder, a function or a module."""
    for name in TEST_NAME.finditer(read(page)):
        if name["module"]:
            path = root / name["module"].replace(".", "/")
            found = [each for each in (path, path.with_suffix(".py")) if each.exists()]
        elif "/" in name["path"]:
            found = [path] if (path := root / name["path"]).exists() else []
        else:
            found = list((root / "tests").rglob(name["path"]))
        if not any(not name["function"] or name["function"] in functions(file) for file in found):
            yield name[0]


@each_page
def test_links_and_anchors_resolve(page):
    assert list(broken_links(page)) == []


@each_page
def test_the_tests_that_a_page_names_exist(page):
    assert list(missing_tests(page, ROOT)) == []


def test_a_broken_link_is_found(tmp_path):
    (tmp_path / "other.md").write_text("# The `day_4` model, again\n```\n# Comment\n```\n")
    page = tmp_path / "page.md"
    page.write_text(
        "# Twice\n# Twice\n"
        "[a](other.md#the-day_4-model-again) [b](#twice-1) [c](https://example.org) `[d](code)`\n"
        "[wrapped\ntext](gone.md) ![e](gone.png) [f](#twice-2)\n\n"
        "| Table |\n|---|\n| [g](other.md#comment) |\n"
    )
    assert list(broken_links(page)) == ["gone.md", "gone.png", "#twice-2", "other.md#comment"]


def test_a_missing_test_is_found(tmp_path):
    (tmp_path / "tests").mkdir()
    (tmp_path / "tests/test_a.py").write_text("def test_here(): ...\n# def test_gone(): ...\n")
    present = ["tests/", "tests/test_a.py::test_here", "test_a.py", "tests.test_a"]
    absent = [
        *("tests/gone", "tests/test_a.py::test_gone", "tests/test_a.py::test_her"),
        *("tests/test_b.py::test_here", "test_b.py", "tests.test_b"),
    ]
    page = tmp_path / "page.md"
    page.write_text(" ".join(f"`{name}`." for name in present + absent))
    assert list(missing_tests(page, tmp_path)) == absent
