import re

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from playwright.sync_api import expect

from reviewhub.config import clock
from reviewhub.gate.domain.stages import Stage
from reviewhub.models import Pull, Repository, Role
from tests.browsing import signed_in
from tests.stories.hub import NEW_FLOW

pytestmark = pytest.mark.postgres


def titles(person, **params):
    return re.findall(r'<a id="pull-\d+" [^>]*>(.*?)</a>', person.get("/", **params).text)


def copy_pull(pull, times):
    """Far quicker than opening as many on the forge."""
    columns = Pull.objects.values().get(pk=pull.pk) | {"id": None}
    Pull.objects.bulk_create(
        Pull(**columns | {"number": 100 + n, "title": f"Copy {n}"}) for n in range(times)
    )


def tabs(person, **params):
    found = re.findall(
        r'id="tab-\d".*?>([\w ]+) <span class="count">(\d+)', person.get("/", **params).text
    )
    return {label: int(count) for label, count in found if count != "0"}


@pytest.mark.usefixtures("never_named")
def test_sections_say_whose_turn_it_is_and_the_riskiest_comes_first(hub, forge, reviewer, lead):
    reviewer.check(hub.ready_pull(title="Checked", files=NEW_FLOW))
    hub.deploy(forge.open_agent_pull(title="Building"), state="building")
    lead.report(hub.ready_pull(title="Blocked", files=NEW_FLOW))
    hub.ready_pull(title="Medium")
    hub.ready_pull(title="High", files=NEW_FLOW)

    assert titles(reviewer) == ["High", "Medium", "Blocked", "Building", "Checked"]
    assert titles(reviewer, section="waiting") == ["Blocked", "Building"]
    page = reviewer.get("/").text
    assert "<title>(2) Queue" in page
    assert re.findall(r'<h2>(\w+).*?"count">(\d+)', page) == [
        ("Ready", "2"),
        ("Waiting", "2"),
        ("Done", "1"),
    ]


def test_the_counts_follow_each_pull_from_opening_to_its_end(hub, forge, reviewer, lead):
    first, second = hub.ready_pull(files=NEW_FLOW), hub.ready_pull(files=NEW_FLOW)
    forge.open_pull(title="By hand")
    hub.sync()
    assert tabs(lead) == {"All": 2, "Ready": 2}
    assert tabs(lead, everyone="1") == {"All": 3, "Ready": 2, "Done": 1}

    reviewer.check(first)
    assert tabs(lead) == {"All": 2, "Ready": 1, "Done": 1}
    assert tabs(lead, verdict="waiting") == {"All": 1, "Ready": 1}

    forge.merge(first)
    hub.sync()
    assert tabs(lead) == tabs(lead, tier="high", agent="Claude") == {"All": 1, "Ready": 1}
    assert tabs(lead, tier="low") == {}

    forge.close(second)
    hub.sync()
    assert tabs(lead) == {}


def test_a_row_says_what_is_needed_to_choose_it(hub, forge, reviewer):
    number = hub.ready_pull(title="Allow <b> in names")

    row = reviewer.get("/").text.partition("<li>")[2]

    assert f'href="{hub.pull(number).get_absolute_url()}">Allow &lt;b&gt; in names' in row
    for words in (f"{forge.path}#{number}", f"claude for {forge.author}", "Medium", "Suite green"):
        assert words in row
    assert re.search(r'class="why">[^<]*(auth|sign-in)', row, re.IGNORECASE)
    for words in (">Ready<", ">Waiting<", ">now<"):
        assert words in row


def test_filters_and_search_narrow_the_rows(hub, forge, reviewer, lead):
    other = hub.connect(forge.add_repository())
    gifts = hub.ready_pull(title="Sell gift cards", files=NEW_FLOW)
    lead.report(hub.ready_pull(title="Cut 100% of waits"))
    forge.open_pull(title="By hand")
    forge.merge(hub.ready_pull(title="Merged"))
    forge.close(hub.ready_pull(title="Closed"))
    hub.sync()
    both = ["Sell gift cards", "Cut 100% of waits"]

    for params, expected in [
        ({}, both),
        ({"everyone": "1"}, [*both, "By hand"]),
        ({"state": "merged"}, ["Merged"]),
        ({"state": "closed"}, ["Closed"]),
        ({"tier": "high"}, both[:1]),
        ({"verdict": "blocked"}, both[1:]),
        ({"agent": "claude", "repository": forge.path}, both),
        ({"agent": "copilot"}, []),
        ({"repository": other.path}, []),
        ({"q": "CARDS sell"}, both[:1]),
        ({"q": f"#{gifts}"}, both[:1]),
        ({"q": f"{forge.path}#{gifts}"}, both[:1]),
        ({"q": "%"}, both[1:]),
        ({"q": forge.author}, both),
        ({"q": "#" + "9" * 30}, []),
    ]:
        assert titles(reviewer, **params) == expected, params


def test_a_bad_filter_is_named_and_the_queue_still_shows(hub, reviewer):
    hub.ready_pull(title="Listed")

    for name, value in {"state": "x", "verdict": "x", "repository": "no/such", "q": "\0"}.items():
        page = reviewer.get("/", **{name: value}).text
        assert "The whole queue is shown instead" in page
        assert "Listed" in page


@pytest.mark.usefixtures("never_named")
def test_later_pages_go_on_where_the_first_left_each_section(hub, reviewer):
    copy_pull(hub.pull(hub.ready_pull(title="Original")), 119)
    Pull.objects.filter(number__gte=169).update(stage=Stage.WAITING_ON_AGENT)
    Pull.objects.filter(number__gte=199).update(stage=Stage.DONE)
    copies = [f"Copy {n}" for n in range(119)]
    ready, waiting, done = ["Original", *copies[:69]], copies[69:99], copies[99:]

    assert titles(reviewer) == ready[:39] + waiting[:8] + done[:3]
    assert titles(reviewer, page="2") == ready[39:] + waiting[8:27]
    assert titles(reviewer, page="3") == waiting[27:] + done[3:]
    assert titles(reviewer, section="ready", page="2") == ready[50:]


def test_filters_offer_the_tiers_and_agents_of_the_pulls_that_can_be_listed(hub, reviewer):
    copy_pull(hub.pull(hub.ready_pull()), 5)
    hidden = Repository.objects.values().get() | {"id": None, "path": "a/b", "external_id": "0"}
    hidden = Repository.objects.create(**hidden | {"is_restricted": True})
    Pull.objects.filter(number=100).update(agent="devin")
    Pull.objects.filter(number=101).update(agent="", tier="high", tier_rank=2)
    Pull.objects.filter(number=102).update(agent="codex", state="merged")
    Pull.objects.filter(number=103).update(agent="aider", tier="low", repository=hidden)

    def offered(name, **params):
        box = reviewer.get("/", **params).text.partition(f'<select name="{name}"')[2]
        return re.findall(r'value="(\w+)"', box.partition("</select>")[0])

    assert offered("agent") == ["claude", "devin"]
    assert offered("tier") == ["high", "medium"]
    assert offered("agent", state="merged") == ["codex"]


@pytest.mark.usefixtures("never_named")
def test_pages_hold_fifty_rows_and_cost_no_more_queries_than_one_row(hub, reviewer):
    pull = hub.pull(hub.ready_pull())
    with CaptureQueriesContext(connection) as for_one:
        reviewer.get("/")
    queries_for_one = len(for_one)
    copy_pull(pull, 59)

    with CaptureQueriesContext(connection) as for_fifty:
        first = titles(reviewer)

    assert len(for_fifty) == queries_for_one <= 13
    second = titles(reviewer, page="2")
    assert (len(first), len(second), len({*first, *second})) == (50, 10, 60)
    assert 'href="/?tier=medium&amp;page=2"' in reviewer.get("/", tier="medium").text
    assert titles(reviewer, page="9" * 5000) == second
    assert titles(reviewer, page="-1") == titles(reviewer, page="x") == first


def test_restricted_and_removed_repositories_are_left_out(hub, forge, reviewer, admin):
    hub.ready_pull(title="Secret")

    Repository.objects.update(is_restricted=True)
    assert (titles(reviewer), titles(admin)) == ([], ["Secret"])
    assert forge.path not in reviewer.get("/").text

    Repository.objects.update(removed_at=clock.now())
    assert titles(admin) == []


def test_an_empty_queue_names_the_next_step(new_hub):
    admin = new_hub.client(new_hub.add_user("admin", Role.ADMIN))
    reviewer = new_hub.client(new_hub.add_user("reviewer"))
    assert "Connect a repository" in admin.get("/").text
    assert "Ask an admin to connect one" in reviewer.get("/").text

    new_hub.connect()

    assert "Nothing to check" in reviewer.get("/").text
    assert "Clear the filters" in reviewer.get("/?q=gift").text


@pytest.fixture
def page(page, live_server, reviewer):
    with signed_in(page, live_server, reviewer):
        yield page


def test_choosing_a_state_brings_the_filters_that_go_with_it(live_server, hub, reviewer, page):
    copy_pull(hub.pull(hub.ready_pull()), 1)
    Pull.objects.filter(number=100).update(agent="codex", state="merged")
    page.goto(f"{live_server.url}/?section=ready&order=age")
    state, order = page.get_by_label("State"), page.get_by_label("Order")
    agents = page.get_by_label("Agent").locator("option")

    state.focus()
    state.select_option("merged")

    expect(page).to_have_url(f"{live_server.url}/?state=merged")
    expect(agents).to_have_text(["Any agent", "codex"])
    expect(order).to_have_count(0)
    expect(state).to_be_focused()

    state.select_option("")
    expect(agents).to_have_text(["Any agent", "claude"])
    order.select_option("priority")

    expect(page).to_have_url(f"{live_server.url}/?order=priority")


def test_a_refresh_keeps_focus_scroll_and_typed_text(live_server, hub, forge, reviewer, page):
    copy_pull(hub.pull(hub.ready_pull()), 30)
    page.clock.install()
    page.goto(live_server.url)
    page.get_by_label("Search").fill("Cop")
    expect(page).to_have_url(f"{live_server.url}/?q=Cop")
    link = page.get_by_role("link", name="Copy 20")
    link.focus()
    scrolled = page.evaluate("scrollY")

    forge.open_agent_pull(title="Copy the basket")
    hub.deliver()
    hub.work()
    page.clock.fast_forward(5000)

    expect(page).to_have_title("(31) Queue · ReviewHub")
    expect(page.get_by_role("link", name="Copy the basket")).to_be_attached()
    expect(link).to_be_focused()
    expect(page.get_by_label("Search")).to_have_value("Cop")
    assert page.evaluate("scrollY") == scrolled > 0


def test_the_queue_says_when_the_forge_cannot_be_reached(hub, forge, reviewer):
    forge.down = True
    hub.poll()
    hub.poll()
    assert "ReviewHub keeps trying" in reviewer.get("/").text

    forge.down = False
    hub.poll()
    assert "ReviewHub keeps trying" not in reviewer.get("/").text


def test_search_ignores_the_case_of_any_letter(hub, reviewer):
    hub.ready_pull(title="Überweisung (SEPA)")

    assert titles(reviewer, q="überweisung") == ["Überweisung (SEPA)"]


def test_a_phone_shows_the_filters_that_are_on_and_offers_the_rest(live_server, hub, page):
    hub.ready_pull()
    page.set_viewport_size({"width": 375, "height": 700})
    page.goto(f"{live_server.url}/?verdict=waiting")

    expect(page.get_by_label("Verdict")).to_be_in_viewport(ratio=1)
    expect(page.get_by_label("Tier")).to_be_hidden()
    expect(page.get_by_role("button", name="Start check")).to_be_hidden()
    page.get_by_text("More filters").click()
    expect(page.get_by_label("Tier")).to_be_in_viewport(ratio=1)
