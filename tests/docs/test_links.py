"""Every link within the manual leads somewhere, and every page and example is linked to."""

import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

ROOT = Path(__file__).parents[2]
DOCS = sorted(ROOT.glob("docs/*.md"))


def parsed(page):
    return MarkdownIt().parse(page.read_text(encoding="utf-8"))


def links_in(page):
    """Each local link or image, as a file and an anchor that may be empty."""
    for token in parsed(page):
        for child in token.children or []:
            target = child.attrs.get("href") or child.attrs.get("src")
            if target and "://" not in target:
                path, _, anchor = target.partition("#")
                yield (page.parent / path if path else page).resolve(), anchor


def anchors_in(page):
    """As GitHub makes them from the headings."""
    tokens = parsed(page)
    titles = (tokens[n + 1].content for n, each in enumerate(tokens) if each.type == "heading_open")
    return {re.sub(r"[^\w\- ]", "", title.lower()).replace(" ", "-") for title in titles}


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", ROOT / "CHANGELOG.md", *DOCS], ids=lambda page: page.name
)
def test_a_page_has_no_broken_link(page):
    broken = [
        f"{file}#{anchor}"
        for file, anchor in links_in(page)
        if not file.exists() or (anchor and anchor not in anchors_in(file))
    ]
    assert broken == []


@pytest.mark.parametrize(
    ("page", "pattern"), [("README.md", "docs/*.md"), ("docs/agents.md", "examples/*.py")]
)
def test_nothing_is_left_unlinked(page, pattern):
    linked = {file for file, _ in links_in(ROOT / page)}
    assert {each.resolve() for each in ROOT.glob(pattern)} - linked == set()
