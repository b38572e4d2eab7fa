"""Quoted lines through the real routes: who sees them, and what a new pattern does."""

from html import unescape

import pytest

from reviewhub.policy.queries import preview as preview_queries
from tests.gate.test_commenting import ours, settle
from tests.policy.test_policy_preview import draft
from tests.policy.test_policy_rules import ADD, save

CODE = 'const a = 1;\nuser.password = "<b>hunter22</b>";\nledger.post(entry);\n'
LEDGER = {"reason": "Posts to the ledger", "lowest_tier": "high"}


def test_the_page_quotes_the_line_masked_and_the_forge_gets_none_of_it(hub, forge, reviewer):
    number = hub.ready_pull(files={"src/a.js": CODE + 'box.innerHTML = "<i>" + name;\n'})
    settle(hub)

    page = reviewer.page(number)

    assert hub.pull(number).tier == "medium"
    assert "src/a.js:2" in page
    assert 'user.password = "[hidden]";' in unescape(page)
    assert "hunter22" not in page
    assert "&lt;i&gt;" in page
    posted = [forge.gate(forge.head(number)).description, *ours(forge, number)]
    assert not any("password" in text or "innerHTML" in text for text in posted)


@pytest.mark.slow
def test_a_new_pattern_is_previewed_on_open_and_merged_pulls_and_then_applied(
    hub, forge, admin, reviewer
):
    merged = hub.ready_pull(files={"src/b.js": "ledger.post(old);\n"})
    forge.merge(merged)
    hub.sync()
    matching, other = hub.ready_pull(files={"src/a.js": CODE}), hub.ready_pull()
    pattern = r"ledger\.post\("

    preview = preview_queries.of(
        draft(rules=[{"name": "ledger", **LEDGER, "when": {"changed_lines": [pattern]}}])
    )
    save(admin, ADD, **LEDGER, **{"when-changed_lines": pattern})
    hub.work()

    assert [(x.pull.number, x.after.tier) for x in preview.open.moves] == [(matching, "high")]
    assert [(row.now, row.draft) for row in preview.weekly if row.tier == "high"] == [(0, 1)]
    assert (hub.pull(matching).tier, hub.pull(other).tier) == ("high", "medium")
    assert "ledger.post(entry);" in reviewer.page(matching)


def test_the_form_names_what_is_wrong_with_a_pattern_and_keeps_it(hub, admin):
    page = save(admin, ADD, **LEDGER, **{"when-changed_lines": "post("}).text

    assert "The pattern post( cannot be read (missing )" in page
    assert "post(</textarea>" in page
