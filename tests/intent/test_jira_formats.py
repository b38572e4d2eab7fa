import pytest
from markdown_it import MarkdownIt

from reviewhub.intent.adapters import jira_documents, jira_wiki
from reviewhub.intent.domain.intent import Intent, IntentSource, IntentText
from reviewhub.reviews.domain.intent_items import drawn_from
from tests.intent.fake_trackers import node

html = MarkdownIt("commonmark").enable(["table", "strikethrough"]).render
CRITERIA = ["The <b> tag shows in user_name", "An empty cart shows a hint"]


def items(markdown):
    intent = Intent(IntentSource.TICKET, (IntentText("SHOP-1", "", markdown),))
    return "\n".join(item.text for item in drawn_from(intent))


@pytest.mark.parametrize(
    "wiki",
    [
        "h3. Acceptance Criteria\r\n# {}\r\n#* {}",
        "*Acceptance criteria:*\n - {}\n - {}",
        "{{panel:bgColor=#fff|title=Acceptance criteria}}\n* {}\n* {}\n{{panel}}",
        "* [ ] {}\n* [x] {}",
    ],
)
def test_criteria_in_wiki_markup_give_checklist_items(wiki):
    drawn = items(jira_wiki.to_markdown(wiki.format(*CRITERIA)))
    assert all(criterion in drawn for criterion in CRITERIA)


def test_criteria_in_a_document_give_checklist_items():
    bullets = [node("listItem", node("paragraph", each)) for each in CRITERIA]
    headed = [node("heading", "Acceptance criteria", level=3), node("bulletList", *bullets)]
    first, second = (node("taskItem", each, state="TODO") for each in CRITERIA)
    for blocks in (headed, [node("taskList", first, node("taskList", second))]):
        drawn = items(jira_documents.to_markdown(node("doc", node("panel", *blocks))))
        assert all(criterion in drawn for criterion in CRITERIA)


@pytest.mark.parametrize(
    ("wiki", "shown"),
    [
        ("*bold* _slant_ -gone-", "<strong>bold</strong> <em>slant</em> <s>gone</s>"),
        ("a well-known-name, 2 * 3 * 4, 1 - 2", "a well-known-name, 2 * 3 * 4, 1 - 2"),
        ("{{a_b}} [Shop|https://example.com]", '<code>a_b</code> <a href="https://example.com">'),
        ("{code:java}\n# x *y*\n{code}", '<code class="language-java"># x *y*'),
        ("||Plan||Price||\n|Pro|{color:red}9{color}|", "<td>Pro</td>\n<td>9</td>"),
        ("<script>x</script>", "&lt;script&gt;"),
    ],
)
def test_wiki_markup_keeps_its_meaning(wiki, shown):
    assert shown in html(jira_wiki.to_markdown(wiki))


def test_a_document_keeps_marks_and_the_text_of_unknown_nodes():
    bold = {"type": "text", "text": "Note ", "marks": [{"type": "strong"}]}
    line = node("paragraph", bold, node("status", text="DONE"), " ", node("date", timestamp="0"))
    written = jira_documents.to_markdown(node("doc", node("futureBox", line)))
    assert written == "**Note** DONE 1970-01-01"
