import pytest
from playwright.sync_api import expect

from reviewhub.models import AuditEntry, CheckItem, Finding, HumanCheck, Repository, Visit
from tests.browsing import signed_in
from tests.reviews.images import image_bytes
from tests.stories.hub import NEW_FLOW

HAND_OVER = """([how, name, type, bytes, size]) => {
  const content = new Uint8Array(size ?? bytes.length);
  content.set(bytes);
  const data = new DataTransfer();
  data.items.add(new File([content], name, { type }));
  const options = { bubbles: true, cancelable: true, clipboardData: data, dataTransfer: data };
  const event = how === "paste" ? new ClipboardEvent(how, options) : new DragEvent(how, options);
  document.activeElement.dispatchEvent(event);
}"""


@pytest.fixture
def show(live_server, hub, reviewer, page):
    """Opens a pull as the reviewer, and fails on any script or CSP error."""
    with signed_in(page, live_server, reviewer):
        yield lambda number: page.goto(live_server.url + hub.pull(number).get_absolute_url())


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def answer_all(page):
    for radio in page.get_by_role("radio", name="OK").all():
        radio.check()


def leave_and_return(page, away_ms=0):
    page.evaluate("dispatchEvent(new Event('blur'))")
    if away_ms:
        page.clock.fast_forward(away_ms)
    page.evaluate("dispatchEvent(new Event('focus'))")


def hand_over(page, how, name, colour="red", media_type="image/png", size=None):
    """Pastes or drops a file."""
    page.evaluate(HAND_OVER, [how, name, media_type, list(image_bytes(colour=colour)), size])


def test_time_in_the_environment_earns_a_sign_off_that_counts(show, hub, page, live_server):
    number = hub.ready_pull(files=NEW_FLOW)
    hub.deploy(number, url=f"{live_server.url}/healthz?a=1&b=2")
    page.clock.install()
    show(number)

    with page.context.expect_page() as opened:
        button(page, "Open preview").click()
    opened.value.wait_for_url("**/healthz?a=1&b=2")
    assert opened.value.evaluate("[document.referrer, window.opener]") == ["", None]
    expect(button(page, "Sign off")).to_be_visible()
    # The server believes no more time than its own clock has seen.
    visit = Visit.objects.get()
    Visit.objects.update(opened_at=visit.opened_at.replace(year=2020, day=1))
    leave_and_return(page, away_ms=21_000)
    answer_all(page)
    button(page, "Sign off").dblclick()

    expect(page.get_by_role("link", name="Back to the queue")).to_be_visible()
    assert [check.grade for check in HumanCheck.objects.all()] == ["stayed"]
    assert hub.status(number) == "success"


def test_findings_come_and_go_without_disturbing_other_forms(show, hub, page):
    number = hub.forge.open_agent_pull()
    hub.sync()
    show(number)
    page.get_by_label("What you ran and saw").fill("Ran half of")
    page.get_by_role("radio", name="N/A").nth(1).check()
    page.keyboard.type("No edges")
    page.keyboard.press("Enter")
    button(page, "Request changes").click()
    expect(page.get_by_text("Report a blocker first")).to_be_visible()

    page.get_by_role("radio", name="Problem").first.check()
    page.keyboard.type("Ends at once")
    button(page, "Report finding").click()
    expect(page.get_by_text("Open blocker: Ends at once").first).to_be_visible()
    expect(page.get_by_label("What went wrong")).to_be_empty()
    page.get_by_label("Why is it fixed?").fill("The setting was changed")
    button(page, "Mark fixed").click()
    expect(button(page, "Reopen")).to_be_visible()

    expect(page.get_by_label("What you ran and saw")).to_have_value("Ran half of")
    expect(page.get_by_role("radio", name="Problem").first).to_be_checked()
    saved = CheckItem.objects.exclude(answer="").values_list("answer", "note")
    assert list(saved) == [("problem", ""), ("na", "No edges")]
    button(page, "I ran it").click()
    expect(button(page, "Sign off")).to_be_visible()


def test_a_push_in_mid_check_is_announced_and_keeps_what_was_typed(show, hub, page):
    number = hub.ready_pull()
    show(number)
    answer_all(page)
    expect(page.get_by_text("Saved", exact=True)).to_be_visible()
    page.get_by_label("What went wrong").fill("Half a thou")
    hand_over(page, "paste", "pasted.png")
    place = page.get_by_label("What went wrong").bounding_box()["y"]
    hub.forge.push(number, {"src/cart/limit.py": "limit = 10\n"})
    hub.make_ready(number)

    leave_and_return(page)

    expect(page.get_by_role("link", name="Check the new commit")).to_be_visible()
    expect(page.get_by_label("What went wrong")).to_be_focused()
    assert page.get_by_label("What went wrong").bounding_box()["y"] == pytest.approx(place, abs=2)
    expect(page.get_by_role("region", name="Since your last check")).to_contain_text("limit.py")
    expect(page.get_by_role("img", name="pasted.png")).to_be_visible()
    button(page, "Sign off without opening").click()
    expect(page.get_by_text("Look again before you send")).to_be_visible()
    assert hub.status(number) == "pending"

    answer_all(page)
    button(page, "Sign off without opening").click()
    expect(page.get_by_text("You signed off")).to_be_visible()
    expect(page.get_by_label("What went wrong")).to_have_value("Half a thou")
    assert hub.status(number) == "success"


def test_a_double_click_makes_one_sign_off(show, hub, reviewer, page):
    number = hub.ready_pull()
    reviewer.visit(number)
    show(number)
    answer_all(page)

    button(page, "Sign off").dblclick()

    expect(page.get_by_text("You signed off")).to_be_visible()
    assert [check.state for check in HumanCheck.objects.all()] == ["signed_off"]
    assert AuditEntry.objects.filter(summary__startswith="signed off").count() == 1


def test_a_finding_with_screenshots_goes_from_a_problem_to_the_clipboard(show, hub, page):
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])
    show(hub.ready_pull())
    page.get_by_role("group", name="Does it feel right").get_by_label("Problem").check()
    page.keyboard.type("The total jumps")
    hand_over(page, "paste", "pasted.png")
    hand_over(page, "drop", "dropped.png", colour="green")
    hand_over(page, "drop", "drawing.svg", media_type="image/svg+xml")
    expect(page.get_by_text("“drawing.svg” was not added")).to_be_visible()
    hand_over(page, "paste", "heavy.png", size=10 * 1024 * 1024 + 1)
    expect(page.get_by_text("larger than 10 MB")).to_be_visible()
    damaged = {"name": "damaged.png", "mimeType": "image/png", "buffer": b"Not an image"}
    page.get_by_label("Add a screenshot").set_input_files(damaged)

    button(page, "Report finding").click()
    expect(page.get_by_text("“damaged.png” is not a PNG")).to_be_visible()
    button(page, "Remove damaged.png").click()
    button(page, "Report finding").click()

    shown = page.get_by_role("img", name="of “The total jumps”")
    expect(shown).to_have_count(2)
    expect(shown.first).to_have_js_property("naturalWidth", 40)
    expect(page.get_by_role("button", name="Remove")).to_have_count(0)
    assert Finding.objects.get().kind == "feel"
    button(page, "Copy for the agent").click()
    expect(button(page, "Copied")).to_be_visible()
    assert "> The total jumps" in page.evaluate("navigator.clipboard.readText()")


def test_a_press_made_while_another_is_on_its_way_is_not_lost(show, hub, page):
    show(hub.ready_pull())
    held = []
    page.route("**/findings/", lambda route: held.append(route))
    page.get_by_label("What went wrong").fill("The total is wrong")

    with page.expect_request("**/findings/"):
        button(page, "Report finding").click()
    button(page, "Request changes").click()
    held[0].continue_()

    expect(page.get_by_text("You requested changes")).to_be_visible()


def test_a_form_that_is_refused_says_so_and_keeps_its_text(show, hub, page):
    show(hub.ready_pull())
    page.get_by_label("What went wrong").fill("The total is wrong")
    Repository.objects.update(is_restricted=True)

    button(page, "Report finding").click()

    expect(page.get_by_text("you no longer have access to it")).to_be_in_viewport()
    expect(page.get_by_label("What went wrong")).to_have_value("The total is wrong")


def test_a_fix_that_arrives_after_a_submitted_check_starts_with_no_answers(show, hub, page):
    number = hub.ready_pull()
    show(number)
    answer_all(page)
    page.get_by_label("What went wrong").fill("The total is wrong")
    button(page, "Report finding").click()
    button(page, "Request changes").click()
    expect(page.get_by_text("You requested changes")).to_be_visible()
    hub.forge.push(number)
    hub.make_ready(number)

    leave_and_return(page)

    expect(page.get_by_role("heading", name="Since your last check")).to_be_visible()
    expect(page.locator(".question :checked")).to_have_count(0)
