from datetime import UTC, date, datetime, timedelta

import pytest
from django.test import Client

from reviewhub.accounts.actions import tokens
from reviewhub.config import clock
from reviewhub.escapes.queries.escapes import today
from reviewhub.models import Escape, Pull, ReportEntry, Scope, Site
from reviewhub.policy.queries import bugs, policies, preview
from reviewhub.reports.domain.figures import Figure

TITLE = "Sessions end <b>early</b>"
FILE = "src/auth/session.py"


@pytest.fixture
def merged(hub):
    number = hub.ready_pull(files={FILE: "minutes = 5\n"})
    return merge(hub, number)


def merge(hub, number):
    assert hub.forge.merge(number)
    hub.sync()
    return hub.pull(number)


def record(person, on, **fields):
    fields = {"pull": on.web_url, "title": TITLE, "found_on": today(), "severity": "bug"} | fields
    return person.client.post("/escapes/new/", fields)


def api(scope):
    secret = tokens.add_token(name="Sample", scope=scope, repository=None)
    return Client(headers={"Authorization": f"Bearer {secret}"})


def where_it_counts(hub):
    query = {"repository": hub.forge.path, "path": "src/auth"}
    told = api(Scope.AGENT).get("/api/v1/catches", query).json()["items"]
    return {
        "file record": hub.repository().file_records.get(path=FILE).bugs,
        "report": ReportEntry.objects.filter(figure=Figure.ESCAPED_MERGES).count(),
        "preview": preview.of(policies.in_force()).past.escaped,
        "rule record": max(each.had_bug.count for each in bugs.by_rule().values()),
        "agents": sum(item["source"] == "escape" for item in told),
    }


def test_a_reviewers_escape_counts_only_while_a_lead_stands_by_it(hub, merged, reviewer, lead):
    address = record(reviewer, merged).url
    assert "Sessions end &lt;b&gt;early" in reviewer.page(merged.number)
    assert "suggested by reviewer" in lead.get("/escapes/").text
    assert set(where_it_counts(hub).values()) == {0}

    lead.client.post(f"{address}confirm/")
    assert set(where_it_counts(hub).values()) == {1}
    draft = f"/contracts/repositories/{merged.repository_id}/new/"
    assert FILE in lead.get(draft, escape=Escape.objects.get().pk).text

    corrected = {"title": "Sessions end at once", "found_on": today(), "severity": "blocker"}
    lead.client.post(f"{address}edit/", corrected)
    lead.client.post(f"{address}dismiss/")
    assert record(lead, merged, title=f"  {TITLE.upper()}").url == address

    assert set(where_it_counts(hub).values()) == {0}
    assert Escape.objects.values_list("title", "state").get() == (corrected["title"], "dismissed")
    events = merged.audit_entries.filter(event__startswith="escape.").order_by("pk")
    assert [each.event for each in events] == [
        f"escape.{did}" for did in ("suggested", "confirmed", "corrected", "dismissed")
    ]


def test_what_cannot_be_an_escape_is_refused_with_its_cause(hub, merged, lead):
    # Already the 11th in Auckland.
    evening = datetime(2026, 3, 10, 20, tzinfo=UTC)
    Site.objects.create(time_zone="Pacific/Auckland")
    Pull.objects.update(ended_at=evening)
    still_open = hub.pull(hub.ready_pull())
    refusals = {
        "was merged, on 2026-03-11": {"found_on": date(2026, 3, 10)},
        "in the future": {"found_on": date(2026, 3, 12)},
        "http or https": {"link": "javascript:alert(1)"},
        "not merged yet": {"pull": still_open.page_url},
        "has not read a pull 999": {"pull": f"{hub.forge.path}#999"},
        "names no pull": {"pull": "12"},
    }
    with clock.fixed_at(evening + timedelta(hours=1)):
        for cause, fields in refusals.items():
            reply = record(lead, merged, **fields)
            assert (reply.status_code, cause in reply.text) == (422, True), cause
            assert "Sessions end &lt;b&gt;early" in reply.text
        assert not Escape.objects.exists()
        record(lead, merged, found_on=date(2026, 3, 11))
    assert Escape.objects.get().is_confirmed


def test_nobody_records_or_finds_an_escape_in_a_repository_hidden_from_them(
    hub, merged, lead, admin
):
    record(admin, merged)
    type(merged.repository).objects.update(is_restricted=True)

    assert "No connected repository" in record(lead, merged, title="Another").text
    assert "There is no pull" in record(lead, merged, title="Another", pull=merged.page_url).text
    assert "Sessions end" not in lead.get("/escapes/").text
    assert Escape.objects.count() == 1


def test_the_page_shows_what_was_checked_but_no_ticket_that_the_viewer_may_not_read(
    hub, reviewer, lead, admin
):
    vault = hub.forge.add_repository("vault")
    home = hub.connect(vault)
    ticket = vault.open_issue("Sessions", "A session ends after 15 minutes or more.")
    number = hub.ready_pull(body=f"Closes {vault.path}#{ticket}")
    reviewer.visit(number, stay=90)
    reviewer.sign_off(number)
    with clock.fixed_at(clock.now() + timedelta(days=1)):
        pull = merge(hub, number)
        address = record(lead, pull).url
    type(home).objects.filter(pk=home.pk).update(is_restricted=True)

    page = lead.get(address).text
    for told in ("reviewer signed off", "Opened preview for 90 s", "1.5 min", "cannot read here"):
        assert told in page
    assert policies.for_pull(pull).checklist[0].text in page
    assert "15 minutes" not in page
    assert "15 minutes" in admin.get(address).text


def test_ci_records_an_escape_once(hub, merged):
    ci = api(Scope.CI)

    def send(**fields):
        body = {"pull": f"{hub.forge.path}#{merged.number}", "title": TITLE} | fields
        return ci.post("/api/v1/escapes", body, content_type="application/json")

    first, again = send(), send()

    assert (first.status_code, again.status_code) == (201, 200)
    assert ci.get("/api/v1/escapes").json()["items"] == [first.json()] == [again.json()]
    expected = {"state": "confirmed", "outcome": "bypassed", "found_on": today().isoformat()}
    assert first.json().items() >= expected.items()
    for wrong in (
        {"found": "2026-01-01"},
        {"found_on": "03/04/2026"},
        {"title": " "},
        {"pull": "1"},
    ):
        assert send(**wrong).status_code == 422
    assert send(pull=f"{hub.forge.path}#999").status_code == 404


@pytest.mark.slow
def test_reverts_and_fixes_are_suggested_once_they_merge(hub, merged, lead):
    forge = hub.forge
    revert = forge.open_pull("Back it out", message=f"This reverts commit {merged.merge_sha}.")
    fix = forge.open_pull("Fix the session length", f"Follows up #{merged.number}")
    hub.sync()
    assert not Escape.objects.exists()

    merge(hub, revert)
    lead.client.post(f"{Escape.objects.get().get_absolute_url()}dismiss/")
    merge(hub, fix)
    merge(hub, forge.open_pull('Revert "Back it out"', f"Reverts {forge.path}#{fix}"))

    found = Escape.objects.order_by("pk").values_list("pull__number", "source", "state", "title")
    assert list(found) == [
        (merged.number, "revert", "dismissed", "Reverted: Shorten sessions"),
        (merged.number, "fix", "suggested", "Fix the session length"),
        (fix, "revert", "suggested", "Reverted: Fix the session length"),
    ]
    assert set(where_it_counts(hub).values()) == {0}


def test_a_revert_read_before_the_merge_that_it_undoes_is_still_suggested(hub):
    forge = hub.forge
    number = forge.open_agent_pull()
    first_commit = forge.head(number)
    forge.push(number)
    revert = forge.open_pull("Back it out", message=f"This reverts commit {first_commit[:9]}.")
    hub.sync()
    forge.merge(number)
    hub.webhooks()
    forge.merge(revert)
    hub.deliver()
    hub.work()
    assert (hub.pull(number).state, hub.pull(revert).state) == ("open", "merged")

    hub.sync()

    assert Escape.objects.values_list("pull__number", "named_by__number").get() == (number, revert)
