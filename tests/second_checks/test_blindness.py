"""Plants markers in a first check, and reads every page as the second checker."""

from collections import defaultdict

import pytest
from django.urls import get_resolver

from reviewhub.escapes.actions.escapes import record
from reviewhub.escapes.domain.escapes import EscapeSource
from reviewhub.escapes.queries.escapes import today
from reviewhub.models import Notice, Role, Screenshot, User
from reviewhub.notifications.queries import messages
from reviewhub.reports.domain.figures import Figure
from reviewhub.reports.web import tables
from tests.access.test_every_route import paths_in
from tests.reviews.images import upload
from tests.second_checks.stories import act, ask, person, switch

MARKERS = ("MARK-title", "MARK-steps", "MARK-note", "MARK-reason")
FIRST = "mark-first"


@pytest.mark.slow
@pytest.mark.parametrize("is_merged", [False, True])
def test_no_page_or_digest_shows_the_first_check_until_the_second_is_in(hub, lead, is_merged):
    # An admin, who can open the most.
    first, second = person(hub, FIRST), person(hub, "second", Role.ADMIN)
    User.objects.filter(pk=second.user.pk).update(participation="always")
    switch(lead, 100)
    files = {"src/cart.py": "TOTAL = 1\n" * 40}
    number = hub.ready_pull(files=files)
    first.visit(number, stay=30)
    fixed = first.report(number, "MARK-title one", steps="MARK-steps", screenshots=upload())
    first.resolve(fixed, reason="MARK-reason")
    first.report(number, "MARK-title two", severity="bug")
    notes = {key.replace("answer", "note"): "MARK-note" for key in first.answers(number)}
    first.sign_off(number, **notes, **first.answers(number, "na"))
    hub.work()
    pull = hub.pull(number)
    ids = defaultdict(lambda: 1, pull_id=pull.pk, finding_id=fixed.pk, number=number)
    ids |= {"repository_id": pull.repository_id, "screenshot_id": Screenshot.objects.get().pk}
    if is_merged:
        assert hub.forge.merge(number)
        hub.sync()
        record(
            pull=hub.pull(number),
            title="MARK-title escaped",
            found_on=today(),
            severity="bug",
            link="",
            source=EscapeSource.BROWSER,
            actor=lead.user,
        )
        ids["escape_id"] = pull.escapes.get().pk
    # Its things to try draw on what was found in the same file.
    later = hub.pull(hub.ready_pull(files={"src/cart.py": "TOTAL = 2\n" * 40}))
    assert ask(hub, number) == second.user

    pages = [path.format_map(ids) for path in paths_in(get_resolver()) if "/api/" not in path]
    pages += [later.get_absolute_url(), "/?state=merged", "/?section=done", "/?order=nonsense"]
    pages += [f"/reports/rows{end}?figure={each}" for each in Figure for end in ("/", ".csv")]
    pages += [f"/reports/download/{name}.csv" for name in tables.NAMES]
    pages += [f"/contracts/repositories/{pull.repository_id}/new/?finding={fixed.pk}"]

    def leaks():
        found = set()
        for page in pages:
            reply = second.client.get(page)
            text = reply.getvalue().decode(errors="replace")
            found |= {(page, marker) for marker in MARKERS if marker in text}
            # Their account is listed here and there, but never beside the pull.
            if FIRST in text and (f"/pulls/{pull.pk}/" in text or f"/{pull.pk}/second" in page):
                found.add((page, FIRST))
            if reply.get("Content-Type", "").startswith("image/"):
                found.add((page, "picture"))
        notice = Notice(user=User.objects.get(pk=second.user.pk), medium="email")
        digest = " ".join(messages.digest_for(notice, today(), "").lines)
        return found | {("digest", marker) for marker in MARKERS if marker in digest}

    assert leaks() == set()
    assert "cannot hide its comment" in second.get(f"/pulls/{pull.pk}/second-check/").text
    for action in ("try-link", "findings", "sign-off", "start"):
        assert second.post(number, action).status_code == 404

    act(second, number, "submit", account="Ran it")
    seen = leaks()
    # Only an escape's page shows the note on an answer that raised no problem.
    unshown = set() if is_merged else {"MARK-note"}
    assert {marker for _, marker in seen} == {*MARKERS, FIRST, "picture"} - unshown
    assert {"digest", "/reports/", "/settings/audit/", later.get_absolute_url()} <= dict(
        seen
    ).keys()
