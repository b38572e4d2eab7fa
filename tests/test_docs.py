"""The manual's links resolve, and it names every command, setting and API route."""

import re
from urllib.parse import urlsplit

from markdown_it import MarkdownIt

from reviewhub.cli.main import COMMANDS
from reviewhub.system.api.urls import api
from tests.installation import ROOT

README = ROOT / "README.md"
DOCS = sorted((ROOT / "docs").rglob("*.md"))


def anchors(page):
    """As GitHub makes them from headings."""
    tokens = MarkdownIt().parse(page.read_text())
    headings = [tokens[at + 1].content for at, it in enumerate(tokens) if it.type == "heading_open"]
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


def relative_links(page):
    for address in re.findall(r'(?:href|src)="(.*?)"', MarkdownIt().render(page.read_text())):
        if not (url := urlsplit(address)).scheme:
            yield (page.parent / url.path).resolve() if url.path else page, url.fragment


def test_every_relative_link_and_anchor_resolves():
    others = [*ROOT.glob("*.md"), *ROOT.glob("benchmarks/*.md"), *ROOT.glob("examples/*/*.md")]
    broken = [
        f"{page.name}: {target.name}#{anchor}"
        for page in [*DOCS, *others]
        for target, anchor in relative_links(page)
        if not target.exists() or (anchor and anchor not in anchors(target))
    ]
    assert broken == []


def test_the_readme_links_to_every_page():
    assert set(DOCS) - {target for target, _ in relative_links(README)} == set()


def test_every_command_is_documented():
    page = (ROOT / "docs/reference/commands.md").read_text()
    rows = re.findall(r"^\| (.+?) \|", page, re.MULTILINE)
    assert set(COMMANDS) - set(re.findall(r"`(\w+)", " ".join(rows))) == set()


def test_every_setting_is_documented():
    source = "".join(path.read_text() for path in (ROOT / "reviewhub").rglob("*.py"))
    settings = set(re.findall(r"REVIEWHUB_[A-Z_]+", source))
    page = (ROOT / "docs/operate/deploying.md").read_text()
    assert {name for name in settings if f"`{name}`" not in page} == set()


def test_the_api_routes_are_those_documented():
    served = {
        f"{method.upper()} {re.sub(r'{.*?}', 'ID', path)}"
        for path, methods in api.get_openapi_schema(path_prefix="/api/v1/")["paths"].items()
        for method in methods
    }
    page = (ROOT / "docs/reference/api.md").read_text()
    assert set(re.findall(r"`([A-Z]+ /api/v1/.*?)`", page)) == served
