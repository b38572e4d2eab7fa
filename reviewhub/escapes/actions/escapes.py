"""Recording a bug found after the merge, and deciding whether it counts."""

from datetime import date, tzinfo

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, hooks, locks
from reviewhub.core.actions.errors import NotAllowed, Refused, cleaned
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.domain.text import is_web_link
from reviewhub.core.queries import access, site
from reviewhub.escapes.domain.escapes import LONGEST_LINK, LONGEST_TITLE, EscapeSource, EscapeState
from reviewhub.models import Escape, Pull, User
from reviewhub.policy.actions import file_records
from reviewhub.reviews.domain.findings import Severity


@transaction.atomic
def record(
    *,
    pull: Pull,
    title: str,
    found_on: date,
    severity: str = Severity.BUG,
    link: str = "",
    source: EscapeSource,
    actor: User | None,
    token_name: str = "",
) -> tuple[Escape, bool]:
    """Also says whether it is new. With no actor, as from CI or a command, it counts at once.

    A pull's escapes are told apart by title. A repeat confirms a suggestion, if the actor may,
    but never brings back one that was dismissed.
    """
    pull = locks.pull(pull)
    escape = Escape(pull=pull, source=source, recorded_by=actor, state=EscapeState.SUGGESTED)
    describe(escape, site.time_zone(), title=title, found_on=found_on, severity=severity, link=link)
    counts = actor is None or access.may_decide_escapes(actor)
    by = f" (token {token_name})" if token_name else ""
    if known := _twin_of(escape):
        if counts and known.state == EscapeState.SUGGESTED:
            _settle(known, EscapeState.CONFIRMED, actor)
            audit.record(
                "escape.confirmed",
                f"Confirmed an escape{by}: {known.title}",
                actor=actor,
                pull=pull,
            )
        return known, False
    escape.first_title = escape.title
    if counts:
        _settle(escape, EscapeState.CONFIRMED, actor)
    else:
        escape.save()
    did = "recorded" if counts else "suggested"
    summary = f"{did.capitalize()} an escape{by}: {escape.title}"
    audit.record(f"escape.{did}", summary, actor=actor, pull=pull)
    return escape, True


@transaction.atomic
def decide(*, escape: Escape, state: EscapeState, actor: User) -> None:
    """Either decision can be changed later."""
    escape = _locked(escape, actor)
    if state is EscapeState.SUGGESTED:
        raise Refused("An escape can be confirmed or dismissed.")
    if escape.state != state:
        _settle(escape, state, actor)
        summary = f"{state.capitalize()} an escape: {escape.title}"
        audit.record(f"escape.{state}", summary, actor=actor, pull=escape.pull)


@transaction.atomic
def correct(
    *, escape: Escape, title: str, found_on: date, severity: str, link: str, actor: User
) -> None:
    escape = _locked(escape, actor)
    before = _details(escape)
    describe(escape, site.time_zone(), title=title, found_on=found_on, severity=severity, link=link)
    changes = [
        f"{name} from “{before[name]}” to “{value}”"
        for name, value in _details(escape).items()
        if value != before[name]
    ]
    if not changes:
        return
    if _twin_of(escape):
        raise Refused("Another escape of this pull has that title.")
    escape.save()
    hooks.pulls_changed([escape.pull])
    summary = f"Corrected an escape: {'; '.join(changes)}"
    audit.record("escape.corrected", summary, actor=actor, pull=escape.pull)


def recount(pull: Pull) -> None:
    """Updates everything derived from confirmed escapes. The caller holds the repository's lock."""
    file_records.recount_bug(pull)
    hooks.pulls_changed([pull])


def describe(
    escape: Escape, zone: tzinfo, *, title: str, found_on: date, severity: str, link: str
) -> None:
    """Fills in the details or refuses them, without touching the database."""
    _check_day(escape.pull, found_on, zone)
    title = cleaned(title, name="The title", limit=LONGEST_TITLE, if_empty="Say what went wrong.")
    link = cleaned(link, name="The link", limit=LONGEST_LINK)
    if link and not is_web_link(link):
        raise Refused("The link must be an http or https address.")
    if severity not in list(Severity):
        raise Refused(f"The severity must be one of {', '.join(Severity)}.")
    escape.title, escape.link = " ".join(title.split()), link
    escape.found_on, escape.severity = found_on, severity


def _locked(stale: Escape, actor: User) -> Escape:
    if not access.may_decide_escapes(actor):
        raise NotAllowed("Only a lead can confirm, dismiss or correct an escape.")
    return locks.pull(stale.pull).escapes.get(pk=stale.pk)


def _settle(escape: Escape, state: EscapeState, actor: User | None) -> None:
    escape.state, escape.decided_by, escape.decided_at = state, actor, clock.now()
    escape.save()
    recount(escape.pull)


def _twin_of(escape: Escape) -> Escape | None:
    others = escape.pull.escapes.exclude(pk=escape.pk or 0).order_by("pk")
    return next((other for other in others if other.goes_by(escape.title)), None)


def _details(escape: Escape) -> dict[str, str]:
    return {
        "title": escape.title,
        "day": escape.found_on.isoformat(),
        "severity": escape.severity,
        "link": escape.link,
    }


def _check_day(pull: Pull, found_on: date, zone: tzinfo) -> None:
    name = f"{pull.repository.path}#{pull.number}"
    if pull.is_open:
        raise Refused(f"{name} is not merged yet. Report the bug as a finding on its page.")
    if pull.state != PullState.MERGED:
        raise Refused(f"{name} was closed without being merged, so no bug escaped through it.")
    assert pull.ended_at is not None
    if found_on < (merged_on := pull.ended_at.astimezone(zone).date()):
        raise Refused(f"{found_on} is before {name} was merged, on {merged_on} ({zone}).")
    if found_on > (today := clock.now().astimezone(zone).date()):
        raise Refused(f"{found_on} is in the future: today is {today} ({zone}).")
