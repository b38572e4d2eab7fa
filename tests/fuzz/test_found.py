"""Inputs that once crashed a reader, or cost it the square of their length."""

from io import BytesIO

import pytest

from reviewhub.core.domain import prose
from reviewhub.core.web import markdown
from reviewhub.environments.adapters.markup import Markup
from reviewhub.environments.domain.bunnyshell import is_same_repository
from reviewhub.escapes.adapters.escape_files import read_escapes
from reviewhub.escapes.adapters.tables import UnreadableFile
from reviewhub.evidence.adapters.documents import UnreadableReport
from reviewhub.evidence.adapters.reports import read_report
from reviewhub.intent.adapters import jira_wiki
from reviewhub.intent.domain import references
from reviewhub.policy.adapters.policy_file import PolicyError, read_policy
from reviewhub.rollout.adapters import git_log
from tests.fuzz.parsers import NOW


def test_quotations_that_never_close_do_not_nest():
    assert jira_wiki.to_markdown("{quote:a}" * 5000 + "Said").startswith("> ")


@pytest.mark.parametrize(
    "text",
    [
        "a." * 3000 + "a = 1",
        '"a".' * 60 + "a = 1",
        "a = " + ("{" + "a." * 40 + "a = ") * 90 + "1" + "}" * 90,
    ],
    ids=["dotted", "quoted", "dotted within tables"],
)
def test_a_policy_of_very_deep_keys_is_refused(text):
    with pytest.raises(PolicyError, match="nested too deeply"):
        read_policy(text.encode())


@pytest.mark.parametrize("read", [markdown.to_html, references.own_words])
def test_a_long_link_is_not_copied_to_thousands_of_uses(read):
    address = "https://example.com/" + "a" * 3000

    assert address in read(f"[a]: {address}\n\n[a]")
    assert len(read(f"[a]: {address}\n\n" + "[a] " * 1000)) < 100_000


def test_a_long_heading_is_not_read_again_for_each_row():
    first, second = Markup("<table><tr><td>Preview URL<tr><td>1<tr><td>2").records()
    assert next(iter(first)) is next(iter(second))

    heading, item = prose.passages("# " + "word " * 300 + "\n- One")
    assert len(item.headings[0]) <= prose.LONGEST_HEADING < len(heading.text)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_a_huge_xml_namespace_is_refused(encoding):
    with pytest.raises(UnreadableReport, match="namespace"):
        read_report(f'<testsuite xmlns="{"a" * 5000}"><testcase/></testsuite>'.encode(encoding))


def test_a_report_with_one_huge_tag_is_read_whole():
    content = b'<testsuite a="' + b"a" * 3_000_000 + b'">' + b"<testcase/>" * 3 + b"</testsuite>"

    assert read_report(content).figures()["passed"] == 3


def test_a_heading_repeated_hundreds_of_times_is_refused():
    with pytest.raises(UnreadableFile, match="columns are headed title"):
        read_escapes(b"pull,found on" + b",title" * 500 + b"\na/b#1,2026-01-31,Bug", now=NOW)


def test_a_huge_commit_message_takes_few_reads():
    sizes = []

    class Output(BytesIO):
        def read(self, size):
            sizes.append(size)
            return super().read(size)

    assert [*map(len, git_log._fields(Output(b"a" * 2**22 + b"\0b\0")))] == [2**22, 1]
    assert len(sizes) < 22


def test_an_endless_clone_address_is_not_matched():
    assert not is_same_repository("https://a.example/b" + "/" * 5000, "https://a.example/b")


@pytest.mark.parametrize(
    "opened",
    ["".join(f"<b id={n}>" for n in range(200)), f'<a href="https://example.com/{"a" * 5000}">'],
    ids=["styles", "link"],
)
def test_tags_left_open_are_not_copied_wholesale_into_each_paragraph(opened):
    html = markdown.to_html(f"<p>{opened}" + "<p>Word" * 200)

    assert html.count("Word") == 200
    assert len(html) < 50_000
