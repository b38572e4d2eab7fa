"""After a fix: the findings lead, and one press confirms one's own earlier OKs."""

import re

import pytest

from reviewhub.models import AuditEntry, CheckItem


@pytest.fixture
def number(hub, reviewer):
    """Sent back for its first question, with the second N/A and the rest OK, and then fixed."""
    number = hub.ready_pull()
    first, second, *_ = answers = reviewer.answers(number)
    reviewer.report(number, "Ten mugs get the discount")
    answers |= {first: "problem", second: "na", second.replace("answer", "note"): "No edges"}
    reviewer.request_changes(number, **answers)
    hub.forge.push(number)
    hub.make_ready(number)
    return number


def answers_now(hub, number):
    items = CheckItem.objects.filter(human_check__revision=hub.pull(number).revision)
    return [item.answer for item in items]


@pytest.mark.slow
def test_after_a_visit_one_press_confirms_only_the_oks_and_is_shown_as_that(hub, reviewer, number):
    assert "still hold" not in reviewer.page(number)
    assert reviewer.post(number, "confirm-earlier").status_code == 422
    assert answers_now(hub, number) == []

    reviewer.visit(number)
    count = len(reviewer.answers(number)) - 2
    assert f"My {count} earlier OKs still hold" in reviewer.page(number)
    for _ in range(2):
        reviewer.post(number, "confirm-earlier")

    assert answers_now(hub, number) == ["", "", *["ok"] * count]
    assert AuditEntry.objects.filter(event="check.confirmed").count() == 1
    reviewer.sign_off(number)
    assert f"{count} earlier OKs confirmed" in reviewer.page(number)
    assert "confirmed from an earlier revision" in reviewer.get("/you/record/").text


@pytest.mark.slow
def test_an_answer_given_before_or_after_the_press_is_not_called_confirmed(hub, reviewer, number):
    reviewer.visit(number)
    _, _, third, fourth, *rest = reviewer.answers(number)

    reviewer.post(number, "confirm-earlier", **{third: "problem"})
    assert answers_now(hub, number)[2:4] == ["problem", "ok"]
    reviewer.post(number, "answers", **{fourth: "problem"})
    reviewer.sign_off(number)

    confirmed = hub.pull(number).human_checks.latest("pk").confirmed_keys
    assert {f"answer-{key}" for key in confirmed} == set(rest)


def test_nobody_confirms_anothers_answers_or_a_commit_they_have_not_seen(
    hub, reviewer, lead, number
):
    lead.visit(number)
    lead.post(number, "confirm-earlier")
    assert not any(answers_now(hub, number))

    reviewer.visit(number)
    seen = hub.pull(number).revision_id
    hub.forge.push(number, {"src/auth/more.py": "a = 1\n"})
    hub.make_ready(number)

    assert reviewer.post(number, "confirm-earlier", revision=seen).status_code == 409
    assert reviewer.post(number, "confirm-earlier").status_code == 422
    assert answers_now(hub, number) == []


@pytest.mark.slow
def test_the_findings_lead_for_everyone_and_stay_put_once_fixed(hub, reviewer, lead, number):
    def leads(person):
        page = person.page(number)
        return page.index("Ten mugs get the discount") < page.index("What was asked for")

    assert leads(lead)
    reviewer.resolve(hub.pull(number).findings.get())
    assert leads(reviewer)

    hub.wait(seconds=60)
    hub.forge.push(number, {"src/auth/more.py": "a = 1\n"})
    hub.make_ready(number)
    assert not leads(reviewer)


@pytest.mark.parametrize(
    ("before", "seen", "now", "opens"),
    [
        ("https://a.example", "/cart", "https://b.example", "https://b.example/cart"),
        ("https://a.example/1/", "/1/cart", "https://a.example/2/", "https://a.example/2/cart"),
        ("https://a.example", "//other.example/", "https://a.example", None),
    ],
)
@pytest.mark.slow
def test_a_finding_opens_its_page_in_the_new_build(hub, reviewer, before, seen, now, opens):
    number = hub.ready_pull()
    hub.deploy(number, url=before)
    reviewer.visit(number)
    reviewer.report(number, steps="Add ten mugs")
    hub.pull(number).findings.update(page=seen)
    hub.forge.push(number)
    hub.make_ready(number)
    environment = hub.deploy(number, url=now)

    lead, _, _ = reviewer.page(number).partition("Since your last check")

    assert "Add ten mugs" in lead
    offered = re.findall(r'name="page" value="(.*?)"', lead)
    replies = [reviewer.post(number, "open", environment=environment.pk, page=p) for p in offered]
    assert [reply.context["address"] for reply in replies] == ([opens] if opens else [])
