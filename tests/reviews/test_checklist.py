import pytest

from reviewhub.reviews.queries import checks

TRY_TEN = "Try 9, 10 and 11: “Discount when quantity exceeds ten”"


@pytest.fixture
def ticket(forge):
    return forge.open_issue("Bulk discount", "Discount when quantity exceeds ten.")


@pytest.fixture
def number(hub, ticket):
    return hub.ready_pull(body=f"Fixes #{ticket}")


def test_an_intent_with_nothing_to_draw_leaves_the_four_questions(hub, reviewer):
    number = hub.ready_pull(body="Tidies the guide.\n\n- [x] Tests pass", files={"guide.md": "Hi"})

    assert len(reviewer.answers(number)) == 4


def test_a_tickets_limit_is_shown_with_its_source_and_must_be_answered(reviewer, ticket, number):
    page = reviewer.page(number)
    assert TRY_TEN in page
    assert "From ticket " in page
    reviewer.visit(number, stay=30)
    first_four = dict(list(reviewer.answers(number).items())[:4])

    reply = reviewer.post(number, "sign-off", **first_four)

    assert f"Still to answer: {TRY_TEN}" in reply.text


@pytest.mark.parametrize("edited", ["", "Discount when quantity exceeds twenty."])
@pytest.mark.slow
def test_a_check_keeps_its_copy_when_the_ticket_changes(
    hub, forge, reviewer, lead, ticket, number, edited
):
    reviewer.visit(number, stay=30)
    forge.edit_issue(ticket, body=edited)
    hub.sync()

    assert TRY_TEN not in lead.page(number)
    assert TRY_TEN in reviewer.page(number)
    reviewer.post(number, "sign-off")
    assert hub.status(number) == "pending"

    reviewer.sign_off(number)

    check = checks.last_submitted(reviewer.user, hub.pull(number))
    assert check.items.get(text=TRY_TEN).answer == "ok"
    assert hub.status(number) == "success"


def test_a_check_whose_checklist_is_gone_never_passes(hub, reviewer, number):
    reviewer.visit(number, stay=30)
    answers = reviewer.answers(number)
    checks.started(reviewer.user, hub.pull(number)).items.all().delete()

    reply = reviewer.post(number, "sign-off", **answers)

    assert "Answer the checklist" in reply.text
    assert hub.status(number) == "pending"


def test_markup_in_a_criterion_stays_text(hub, forge, reviewer):
    ticket = forge.open_issue("Notes", "- [ ] A note shows &lt;script&gt;x as typed")

    page = reviewer.page(hub.ready_pull(body=f"Fixes #{ticket}"))

    assert "Check: “A note shows &lt;script&gt;x as typed”" in page
