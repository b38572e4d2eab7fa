"""What the page calls saved is stored, and nothing is stored that the reviewer did not give."""

import pytest
from playwright.sync_api import expect

from reviewhub.models import CheckItem, Finding, HumanCheck
from reviewhub.policy.actions import policies
from reviewhub.policy.domain.policy import default_policy
from tests.browsing import signed_in
from tests.reviews.test_browser import answer_all, button, leave_and_return

FEEL = "Does it feel right"


@pytest.fixture
def number(hub):
    return hub.ready_pull()


@pytest.fixture
def open_tab(live_server, hub, reviewer, number, page):
    """Opens the pull with its timers stopped, so that a test says when the page hears of news."""

    def open_it(tab):
        tab.goto(live_server.url + hub.pull(number).get_absolute_url())
        return tab

    page.clock.install(time=0)
    page.clock.pause_at(1)
    with signed_in(page, live_server, reviewer):
        yield open_it


@pytest.fixture
def tab(open_tab, page):
    return open_tab(page)


def push(hub, number):
    old = hub.pull(number).revision
    hub.forge.push(number)
    hub.make_ready(number)
    return old


def radio(page, answer, question=FEEL):
    return page.get_by_role("group", name=question).get_by_role("radio", name=answer)


def saved(page):
    return page.get_by_text("Saved", exact=True)


def ticks(page):
    return page.locator(".question :checked")


def stored(**where):
    return list(CheckItem.objects.filter(**where).exclude(answer="").values_list("answer", "note"))


def test_signing_off_twice_after_a_push_passes_nothing(hub, number, tab):
    answer_all(tab)
    expect(saved(tab)).to_be_visible()
    asked = ticks(tab).count()
    old = push(hub, number)

    button(tab, "Sign off without opening").click()
    expect(tab.get_by_text("Look again before you send")).to_be_visible()
    button(tab, "Sign off without opening").click()

    expect(tab.get_by_text("Answer the checklist before you sign off")).to_be_visible()
    expect(ticks(tab)).to_have_count(0)
    expect(tab.get_by_text(f"On {old.sha[:7]}")).to_have_count(asked + 1)
    assert stored() == stored(human_check__revision=old) == [("ok", "")] * asked
    assert hub.status(number) == "pending"


def test_checking_the_new_commit_starts_with_hints_and_claims_nothing_saved(hub, number, tab):
    radio(tab, "OK").check()
    expect(saved(tab)).to_be_visible()
    push(hub, number)
    leave_and_return(tab)

    tab.get_by_role("link", name="Check the new commit").click()

    expect(ticks(tab)).to_have_count(0)
    expect(saved(tab)).to_be_hidden()
    expect(tab.get_by_role("group", name=FEEL)).to_contain_text("you answered OK")
    radio(tab, "Problem").check()
    expect(saved(tab)).to_be_visible()
    tab.reload()
    expect(ticks(tab)).to_have_count(1)
    expect(radio(tab, "Problem")).to_be_checked()


def test_a_first_answer_given_after_an_unseen_push_stays_with_the_old_commit(hub, number, tab):
    old = push(hub, number)

    radio(tab, "OK").check()

    expect(tab.get_by_role("link", name="Check the new commit")).to_be_visible()
    expect(tab.get_by_text("Kept with the earlier commit only")).to_be_visible()
    expect(radio(tab, "OK")).to_be_checked()
    assert stored() == stored(human_check__revision=old) == [("ok", "")]


def test_an_answer_to_a_question_that_has_gone_is_not_called_saved(hub, tab):
    policy = default_policy()
    kept = tuple(each for each in policy.checklist if FEEL not in each.text)
    policies.save_policy(policy=policy.model_copy(update={"checklist": kept}), author=None)
    hub.work()

    radio(tab, "OK").click()

    expect(tab.get_by_text("no longer on the checklist")).to_be_visible()
    expect(tab.get_by_role("group", name=FEEL)).to_have_count(0)


@pytest.fixture
def stale_tab(open_tab, tab):
    """It shows OK throughout, and another tab has since saved a Problem."""
    answer_all(tab)
    expect(saved(tab)).to_be_visible()
    other = open_tab(tab.context.new_page())
    radio(other, "Problem").check()
    expect(saved(other)).to_be_visible()
    other.close()
    return tab


def test_a_second_tab_saves_its_own_answer_and_leaves_a_problem_alone(stale_tab):
    radio(stale_tab, "N/A", "edge cases").check()

    expect(radio(stale_tab, "Problem")).to_be_checked()
    expect(radio(stale_tab, "N/A", "edge cases")).to_be_checked()
    assert stored(text__contains=FEEL) == [("problem", "")]
    assert stored(text__contains="edge cases") == [("na", "")]

    radio(stale_tab, "OK").check()
    expect(saved(stale_tab)).to_be_visible()
    assert stored(text__contains=FEEL) == [("ok", "")]


def test_a_second_tab_cannot_sign_off_over_a_problem(hub, number, stale_tab):
    button(stale_tab, "Sign off without opening").click()

    expect(stale_tab.get_by_role("alert").filter(has_text="in another tab")).to_be_visible()
    expect(radio(stale_tab, "Problem")).to_be_checked()
    assert stored(text__contains=FEEL) == [("problem", "")]
    assert hub.status(number) == "pending"


def test_an_answer_given_offline_is_sent_on_reconnecting(tab):
    tab.context.set_offline(True)
    radio(tab, "Problem").check()
    expect(tab.get_by_text("Not saved yet")).to_be_visible()

    tab.context.set_offline(False)

    expect(saved(tab)).to_be_visible()
    assert stored() == [("problem", "")]


def test_an_answer_whose_reply_was_lost_can_still_be_changed(tab):
    tab.route("**/answers/", lambda route: (route.fetch(), route.abort()), times=1)
    radio(tab, "OK").check()
    expect(tab.get_by_text("Not saved yet")).to_be_visible()

    radio(tab, "Problem").check()

    expect(saved(tab)).to_be_visible()
    assert stored() == [("problem", "")]


def test_a_reason_is_not_called_saved_until_it_is(tab):
    radio(tab, "N/A").check()
    expect(saved(tab)).to_be_visible()

    tab.keyboard.type("Nothing ")
    expect(saved(tab)).to_be_hidden()
    tab.clock.run_for(1000)
    expect(saved(tab)).to_be_visible()
    with tab.expect_response("**/?revision=*"):
        leave_and_return(tab)
    tab.keyboard.type("to see: no page")
    tab.clock.run_for(1000)

    expect(saved(tab)).to_be_visible()
    assert stored() == [("na", "Nothing to see: no page")]


def test_a_reason_typed_just_before_leaving_is_stored(tab):
    radio(tab, "N/A").check()
    tab.keyboard.type("No page")

    tab.reload()

    # The save and the reload race, and the next refresh settles it.
    tab.clock.resume()
    reason = tab.get_by_role("group", name=FEEL).get_by_label("Why it does not apply")
    expect(reason).to_have_value("No page", timeout=15_000)


@pytest.mark.parametrize("status", [400, 404, 405, 502])
def test_a_form_that_fails_says_so_until_it_is_sent(tab, status):
    tab.route("**/findings/", lambda route: route.fulfill(status=status, body="No"), times=1)
    tab.get_by_label("What went wrong").fill("The total is wrong")

    button(tab, "Report finding").click()
    expect(tab.locator("#refused")).to_be_in_viewport()
    with tab.expect_response("**/?revision=*"):
        leave_and_return(tab)

    expect(tab.locator("#refused")).to_contain_text("What you typed here stays")
    expect(tab.locator("#refused")).to_be_in_viewport()
    button(tab, "Report finding").click()
    expect(tab.locator("#refused")).to_be_hidden()
    assert Finding.objects.get().title == "The total is wrong"


@pytest.mark.parametrize("status", [400, 404])
def test_a_save_that_fails_says_so_and_is_tried_again(tab, status):
    tab.route("**/answers/", lambda route: route.fulfill(status=status, body="No"), times=1)

    radio(tab, "OK").check()
    expect(tab.locator("#refused")).to_be_in_viewport()
    expect(tab.get_by_text("Not saved yet")).to_be_visible()
    tab.clock.run_for(5000)

    expect(saved(tab)).to_be_visible()
    expect(tab.locator("#refused")).to_be_hidden()
    assert stored() == [("ok", "")]


@pytest.mark.parametrize("hears", [lambda tab: None, leave_and_return, lambda tab: tab.reload()])
def test_a_finding_sent_after_a_push_is_filed_where_it_was_seen(hub, reviewer, number, tab, hears):
    reviewer.visit(number)
    old = push(hub, number)
    hears(tab)
    tab.get_by_label("What went wrong").fill("The total is wrong")

    button(tab, "Report finding").click()

    expect(tab.get_by_text("(an earlier revision) · seen in the environment")).to_be_visible()
    assert Finding.objects.get().revision == HumanCheck.objects.get().revision == old
    assert hub.status(number) == "failure"


def test_a_finding_can_be_filed_on_the_new_commit_instead(hub, reviewer, number, tab):
    reviewer.visit(number)
    push(hub, number)
    leave_and_return(tab)
    tab.get_by_label("Seen on").select_option(str(hub.pull(number).revision_id))
    tab.get_by_label("What went wrong").fill("The new query has no limit")

    button(tab, "Report finding").click()

    expect(tab.get_by_text("seen in the code")).to_be_visible()
    assert Finding.objects.get().revision == hub.pull(number).revision


def test_mark_fixed_asks_why_until_there_is_a_push(hub, reviewer, number, tab):
    reviewer.report(number)
    tab.reload()

    button(tab, "Mark fixed").click()
    expect(tab.get_by_label("Why is it fixed?")).to_be_focused()
    assert Finding.objects.get().is_open

    push(hub, number)
    leave_and_return(tab)
    expect(tab.get_by_label("Why is it fixed?")).to_be_hidden()
    button(tab, "Mark fixed").click()
    expect(button(tab, "Reopen")).to_be_visible()
