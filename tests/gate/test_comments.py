"""People's text in a comment stays text."""

import pytest
from markdown_it import MarkdownIt

from reviewhub.core.domain.text import JOINER, inert
from reviewhub.gate.domain.comments import Summary, comment_text
from reviewhub.gate.domain.gate import Decision, Verdict
from reviewhub.reviews.domain.findings import Severity
from reviewhub.reviews.domain.quoting import OpenFinding


def comment(*findings, reason="Open blocker"):
    decision = Decision(Verdict.BLOCKED, reason)
    return comment_text(Summary(decision, "a" * 40, "https://reviewhub.example/", findings))


@pytest.mark.parametrize(
    ("text", "trigger"),
    [
        ("Ask (@claude) to", "@claude"),
        ("cc @shop/team", "@shop"),
        ("then say/bns:deploy", "/bns:"),
        ("Done\n  /merge", "/merge"),
        ("/q", "/q"),
        ("This Fixes: #12", "Fixes"),
        ("closes shop/web#3", "closes"),
        ("resolved https://git.example/shop/web/issues/3", "resolved"),
    ],
)
def test_a_trigger_is_broken_and_reads_the_same(text, trigger):
    assert trigger not in inert(text)
    assert inert(text).replace(JOINER, "") == text


def test_what_someone_would_copy_is_left_whole():
    text = "Sign in as a@shop.example at https://shop.example/cart, open /cart/items, fix 2 rows"
    assert inert(text) == text


@pytest.mark.parametrize(
    "text",
    ["<img src=x>", "![x](https://x.example/x)", "a\n# Passed", "```\n# Passed", "a\r````\r<b>"],
)
def test_text_makes_no_markup(text):
    written = comment(OpenFinding(text, Severity.BUG, text), reason=text)
    html = MarkdownIt("commonmark").render(written)

    assert not any(tag in html for tag in ("<img", "<h1", "<b>"))
    assert html.count("<a ") == html.count("<pre>") == 1


def test_too_many_findings_are_counted_and_blockers_come_first():
    notes = [OpenFinding("🛒" * 300, Severity.NOTE, "🛒" * 20_000)] * 200
    written = comment(*notes, OpenFinding("Cannot pay", Severity.BLOCKER))

    assert len(written.encode()) < 65_536
    assert "Cannot pay" in written
    assert "more in ReviewHub" in written
