"""The manual's links lead somewhere, and it names every page, command, flag and key."""

import re
from pathlib import Path

import click
import msgspec
import pytest
from markdown_it import MarkdownIt

from sealane.cli.main import cli
from sealane.compare.table import COMPARATORS
from sealane.model.schema import LaneFile

CHECKOUT = Path(__file__).parents[1]
README = CHECKOUT / "README.md"
PAGES = sorted((CHECKOUT / "docs").rglob("*.md"))


def tokens(page):
    return MarkdownIt().enable("table").parse(page.read_text("utf-8"))


def links(page):
    """Each relative link or image, as its file and its anchor."""
    parts = (child for token in tokens(page) for child in token.children or ())
    for address in filter(None, (part.attrGet("href") or part.attrGet("src") for part in parts)):
        if ":" not in address:
            path, _, anchor = address.partition("#")
            yield (page.parent / path).resolve() if path else page, anchor


def anchors(page):
    """Those that GitHub gives to the headings."""
    found = tokens(page)
    titles = (found[at + 1].content for at, token in enumerate(found) if token.type == "heading_open")
    return {re.sub(r"[^\w -]", "", title.lower()).replace(" ", "-") for title in titles}


def broken_links(page):
    return [
        f"{path.name}#{anchor}"
        for path, anchor in links(page)
        if not path.exists() or (anchor and anchor not in anchors(path))
    ]


def commands_and_flags(command):
    for parameter in command.params:
        if isinstance(parameter, click.Option):
            yield [*parameter.opts, *parameter.secondary_opts]
    if isinstance(command, click.Group):
        context = click.Context(command)
        for name in command.list_commands(context):
            yield [name]
            yield from commands_and_flags(command.get_command(context, name))


def keys(*tables):
    _, schemas = msgspec.json.schema_components(tables)
    return [[key] for schema in schemas.values() for key in schema.get("properties", ())]


@pytest.mark.parametrize("page", [README, *PAGES], ids=lambda page: page.name)
def test_links_resolve(page):
    assert broken_links(page) == []


def test_a_lost_page_and_a_lost_heading_are_caught(tmp_path):
    page = tmp_path / "page.md"
    page.write_text("# `A` title\n\n[a](#a-title) [b](page.md#other) ![c](gone.png) `[d](code.md)`\n")
    assert broken_links(page) == ["page.md#other", "gone.png#"]


def test_the_readme_lists_every_page():
    assert set(PAGES) - {path for path, _ in links(README)} == set()


def test_every_command_flag_and_key_stands_in_the_manual_as_code():
    blocks = [token for page in PAGES for token in tokens(page)]
    parts = [*blocks, *(child for token in blocks for child in token.children or ())]
    code = " ".join(part.content for part in parts if part.type in ("fence", "code_inline"))
    words = set(re.findall(r"[\w-]+", code))
    spellings = [*commands_and_flags(cli), *keys(LaneFile, *COMPARATORS.values())]
    assert [names for names in spellings if words.isdisjoint(names)] == []
