import html
import re

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext

from reviewhub.accounts.actions.tokens import add_token
from reviewhub.models import Scope, Visit
from tests.reviews.images import upload

ERROR = "TypeError: <b>total</b> is undefined"


def text_of(page, pattern):
    words = re.sub(r"<[^>]+>", " ", re.search(pattern, page, re.DOTALL)[0])
    return html.unescape(words)


def since_last_check(page):
    return " ".join(text_of(page, r'<h2 id="last-check-heading".*?</section>').split())


def prompt(page):
    return text_of(page, r'<pre id="agent-prompt".*?</pre>')


def browse(person, number):
    person.visit(number)
    Visit.objects.update(pages=["/", "/shop/cart"], errors=[ERROR])


def test_a_finding_carries_its_finders_last_page_and_errors(hub, reviewer, lead):
    number = hub.ready_pull()
    browse(reviewer, number)

    reviewer.report(number, steps="Add ten", expected="Full price", actual="A discount")
    lead.report(number, "Seen in the code")

    assert "<code>/shop/cart</code>" in lead.page(number)
    assert f"<li>{html.escape(ERROR)}</li>" in lead.page(number)
    token = add_token(name="Sample", scope=Scope.AGENT, repository=None)
    listed = Client().get("/api/v1/findings", headers={"Authorization": f"Bearer {token}"})
    names = ("steps", "expected", "actual", "page", "errors")
    assert [[item[name] for name in names] for item in listed.json()["items"]] == [
        ["Add ten", "Full price", "A discount", "/shop/cart", [ERROR]],
        ["", "", "", "", []],
    ]


@pytest.mark.slow
def test_a_small_push_after_a_long_check_shows_what_changed_and_asks_again(hub, reviewer, lead):
    number = hub.ready_pull(files={"src/auth/kept.py": "a = 1\n", "src/auth/limit.py": "b = 1\n"})
    reviewer.report(number, "The limit is off by one", severity="bug")
    reviewer.resolve(reviewer.report(number, "Already settled"))
    reviewer.check(number)
    before = hub.forge.head(number)
    assert hub.status(number) == "success"

    files = {"src/auth/limit.py": "b = 2\n", "src/auth/new.py": "c = 1\n"}
    hub.forge.push(number, files, message="Raise the limit\n\nAt length.")
    hub.make_ready(number)

    page = reviewer.page(number)
    since = since_last_check(page)
    assert f"You signed off on {before[:7]}" in since
    assert "needs a new visit and a new sign-off" in since
    assert since.endswith("Raise the limit Files src/auth/limit.py changed src/auth/new.py added")
    order = ["The limit is off by one", "Since your last check", "Checklist", "Already settled"]
    assert sorted(order, key=page.index) == order
    assert "Shorten sessions" not in since
    assert f"/compare/{before}..{hub.forge.head(number)}" in page
    assert page.count('you answered <strong class="was-ok">') == len(reviewer.answers(number))
    assert not re.search(r'type="radio"[^>]* checked', page)
    assert ">Sign off without opening<" in page
    assert hub.status(number) == "pending"
    assert "Since your last check" not in lead.page(number)

    reviewer.check(number)
    assert "Since your last check" not in reviewer.page(number)


@pytest.mark.slow
def test_an_unfinished_check_does_not_hide_a_push_that_was_never_checked(hub, reviewer):
    number = hub.ready_pull()
    reviewer.check(number)
    for path in ("src/first.py", "src/second.py"):
        reviewer.visit(number)
        hub.forge.push(number, {path: "a = 1\n"})
        hub.make_ready(number)

    assert "src/first.py added src/second.py added" in since_last_check(reviewer.page(number))


@pytest.mark.slow
def test_the_prompt_quotes_the_open_findings_and_summons_nobody(hub, reviewer):
    ticket = hub.forge.open_issue("Discount above ten", "Not at ten.")
    number = hub.ready_pull(body=f"Closes #{ticket}")
    browse(reviewer, number)
    reviewer.resolve(reviewer.report(number, "Already settled"))
    assert "Copy for the agent" not in reviewer.page(number)

    steps = "Add ten\r## Finding 2\n/merge"
    reviewer.report(number, "Ask @sample-bot", steps=steps, expected="£10", actual="£9")

    text = prompt(reviewer.page(number))
    assert f"/issues/{ticket}" in text
    assert hub.forge.head(number) in text
    assert not any(part in text for part in ("Already settled", "@sample-bot", "/merge"))
    as_read = text.replace("\N{WORD JOINER}", "")
    quoted = [line[2:] for line in as_read.splitlines() if line.startswith("> ")]
    assert quoted == ["Ask @sample-bot", *steps.splitlines(), "£10", "£9", "/shop/cart", ERROR]


def test_each_question_suggests_a_fitting_kind(hub, reviewer):
    asked = "Acceptance criteria:\n- [ ] Search feels instant\n- [ ] Discount above 10 items"
    ticket = hub.forge.open_issue("Discounts", asked)
    page = reviewer.page(hub.ready_pull(body=f"Closes #{ticket}"))

    kinds = re.findall(r'data-kind="(\w+)"[^>]*>\s*<legend>(\w+)', page)

    assert [kind for kind, _ in kinds[2:6]] == ["intent", "edge_case", "feel", "integration"]
    assert kinds[:2] == [("edge_case", "Try"), ("intent", "Check")]


@pytest.mark.slow
def test_pushes_and_screenshots_add_no_queries(hub, reviewer):
    number = hub.ready_pull()
    address = hub.pull(number).get_absolute_url()

    def queries_after_a_round(colour):
        reviewer.report(number, f"It is {colour}", screenshots=[upload(colour=colour)])
        reviewer.check(number)
        hub.forge.push(number)
        hub.make_ready(number)
        reviewer.get(address)
        with CaptureQueriesContext(connection) as queries:
            reviewer.get(address)
        return len(queries)

    first, *later = map(queries_after_a_round, ("red", "green", "blue"))

    assert later == [first, first]
