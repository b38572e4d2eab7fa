"""Deriving report entries from one pull's history."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from datetime import datetime, time, tzinfo

from reviewhub.core.domain.checks import CheckState, Independence
from reviewhub.core.domain.forge_facts import PullState, Suite
from reviewhub.models import Finding, HumanCheck, Pull, ReportEntry
from reviewhub.reports.domain.figures import (
    ESCAPE_DAYS,
    HASTY_SECONDS,
    Caught,
    Checker,
    Figure,
    Sampled,
)
from reviewhub.reports.queries.history import History, Placing
from reviewhub.reviews.domain.findings import FindingState


@dataclass(frozen=True, slots=True)
class _Event:
    at: datetime
    placing: Placing
    # The check whose reviewer it is attributed to.
    check: HumanCheck | None = None
    finding_id: int | None = None
    escape_id: int | None = None
    waiver_id: int | None = None
    lead_id: int | None = None


@dataclass(frozen=True, slots=True)
class _Count:
    figure: Figure
    event: _Event
    part: str = ""
    value: float = 0


def entries_of(history: History, zone: tzinfo) -> list[ReportEntry]:
    """Unsaved."""
    pull = history.pull
    catch_rate = _catch_rate(history)
    counts = [
        *([catch_rate] if catch_rate else []),
        *_of_findings(history),
        *_of_checks(history),
        *_of_backlog(history),
        *_of_waivers_and_contracts(history),
    ]
    if not pull.is_open and pull.ended_at:
        ending = _Event(pull.ended_at, Placing(pull.tier, pull.mutation))
        counts += _of_ranking(history, ending)
        if pull.state == PullState.MERGED:
            counts += _of_merge(history, ending, zone)
        sampled = _sampled(history, catch_rate)
        # A pull that was closed over its catch would have merged with it, had it not been drawn.
        if sampled and (pull.state == PullState.MERGED or sampled is Sampled.DRAWN_WITH_CATCH):
            counts.append(_Count(Figure.SAMPLE, ending, sampled))
    return [_entry(pull, count, zone) for count in counts]


def _catch_rate(history: History) -> _Count | None:
    catches = [bug for bug in history.bugs if history.suite(bug.revision_id) is Suite.GREEN]
    checks = [
        event
        for check, event in _submitted(history)
        if history.suite(check.revision_id) is Suite.GREEN
    ]
    if not catches:
        return _Count(Figure.CATCH_RATE, checks[0], Caught.NOTHING) if checks else None
    caught = _raised(history, catches[0])
    first = min([*checks[:1], caught], key=lambda event: event.at)
    is_confirmed = any(_caught(history.pull, each) is Caught.CONFIRMED for each in catches)
    part = Caught.CONFIRMED if is_confirmed else Caught.UNCONFIRMED
    return _Count(Figure.CATCH_RATE, replace(caught, at=first.at, placing=first.placing), part)


def _of_findings(history: History) -> Iterator[_Count]:
    for bug in history.bugs:
        event, suite = _raised(history, bug), history.suite(bug.revision_id)
        if suite is not Suite.GREEN:
            yield _Count(Figure.FINDINGS_NOT_GREEN, event, suite)
            continue
        yield _Count(Figure.CATCHES, event, _caught(history.pull, bug))
        yield _Count(Figure.CATCH_KINDS, event, bug.kind)
        yield _Count(Figure.CATCH_SEVERITIES, event, bug.severity)
        yield _Count(Figure.CATCH_PLACES, event, bug.seen_in)
        if history.became_test(bug):
            yield _Count(Figure.CATCH_TESTS, event)


def _of_checks(history: History) -> Iterator[_Count]:
    """A carried sign-off has no row of its own, so it counts once."""
    for check, event in _submitted(history):
        yield _Count(Figure.CHECKS, event, check.grade, check.seconds)
        if check.state != CheckState.SIGNED_OFF:
            continue
        figure = Figure.OPEN_RATE if check.had_environment else Figure.SIGN_OFFS_WITHOUT_ENVIRONMENT
        yield _Count(figure, event, check.grade)
        if check.seconds < HASTY_SECONDS:
            yield _Count(Figure.HASTY_SIGN_OFFS, event, check.grade, check.seconds)


def _of_backlog(history: History) -> Iterator[_Count]:
    """A pull leaves the backlog of the tier whose backlog it joined."""
    if not (needed_at := history.pull.needed_check_at):
        return
    placing = history.placing_in_backlog(needed_at)
    yield _Count(Figure.BACKLOG_IN, _Event(needed_at, placing))
    if cleared_at := history.pull.cleared_at:
        yield _Count(Figure.BACKLOG_OUT, _Event(cleared_at, placing))
    if history.checks:
        began_at = min(check.started_at for check in history.checks.values())
        wait = max((began_at - needed_at).total_seconds(), 0)
        yield _Count(Figure.FIRST_CHECKS, _Event(began_at, placing), value=wait)


def _of_waivers_and_contracts(history: History) -> Iterator[_Count]:
    for waiver in history.waivers:
        placing = history.placing(waiver.revision_id, waiver.given_at)
        event = _Event(waiver.given_at, placing, waiver_id=waiver.pk, lead_id=waiver.lead_id)
        yield _Count(Figure.WAIVERS, event)
    if revision := history.first_contract_failure():
        placing = history.placing(revision.pk, revision.began_at)
        yield _Count(Figure.CONTRACT_FAILURES, _Event(revision.began_at, placing))


def _of_ranking(history: History, ending: _Event) -> Iterator[_Count]:
    score = history.pull.score
    yield _Count(Figure.RANKED_PULLS, ending, value=score)
    for bug in history.bugs:
        yield _Count(Figure.RANKED_BUGS, replace(ending, finding_id=bug.pk), value=score)
    for escape in history.escapes:
        yield _Count(Figure.RANKED_BUGS, replace(ending, escape_id=escape.pk), value=score)


def _of_merge(history: History, ending: _Event, zone: tzinfo) -> Iterator[_Count]:
    merge = replace(ending, check=history.last_counting_sign_off(ending.at))
    outcome, escapes = history.pull.outcome, history.escapes
    yield _Count(Figure.MERGES, merge, outcome)
    if escapes and (escapes[0].found_on - merge.at.astimezone(zone).date()).days <= ESCAPE_DAYS:
        yield _Count(Figure.ESCAPED_MERGES, replace(merge, escape_id=escapes[0].pk), outcome)
    for escape in escapes:
        noon = datetime.combine(escape.found_on, time(12), zone)
        yield _Count(Figure.ESCAPES, replace(merge, at=noon, escape_id=escape.pk), outcome)


def _sampled(history: History, catch_rate: _Count | None) -> Sampled | None:
    pull = history.pull
    policy = history.policy(pull.policy_version_id)
    tier = next((each for each in policy.tiers if each.name == pull.tier), None) if policy else None
    # Sampling does not apply to a person's pull, unless its repository checks every pull.
    if tier is None or tier.sign_offs or not pull.is_queued:
        return None
    if not history.bugs and not any(check.submitted_at for check in history.checks.values()):
        return Sampled.UNCHECKED_ESCAPED if history.escapes else Sampled.UNCHECKED
    if catch_rate is None or pull.draw >= tier.sample_rate:
        return None
    if catch_rate.part != Caught.NOTHING:
        return Sampled.DRAWN_WITH_CATCH
    return Sampled.DRAWN_ESCAPED if history.escapes else Sampled.DRAWN_CLEAN


def _submitted(history: History) -> Iterator[tuple[HumanCheck, _Event]]:
    for check in history.checks.values():
        if at := check.submitted_at:
            yield check, _Event(at, history.placing(check.revision_id, at, tier=check.tier), check)


def _raised(history: History, bug: Finding) -> _Event:
    assert bug.human_check_id is not None
    placing = history.placing(bug.revision_id, bug.raised_at)
    return _Event(bug.raised_at, placing, history.checks[bug.human_check_id], finding_id=bug.pk)


def _caught(pull: Pull, catch: Finding) -> Caught:
    is_settled = catch.state in (FindingState.FIXED, FindingState.ACCEPTED)
    was_given_up = catch.is_blocker and pull.state == PullState.CLOSED
    return Caught.CONFIRMED if is_settled or was_given_up else Caught.UNCONFIRMED


def _checker(check: HumanCheck) -> str:
    known = Independence(check.independence)
    if known is Independence.UNKNOWN:
        return ""
    return Checker.SELF if known.is_self_check else Checker.INDEPENDENT


def _entry(pull: Pull, count: _Count, zone: tzinfo) -> ReportEntry:
    event, check = count.event, count.event.check
    return ReportEntry(
        pull_id=pull.pk,
        figure=count.figure,
        part=count.part,
        value=count.value,
        at=event.at,
        day=event.at.astimezone(zone).date(),
        repository_id=pull.repository_id,
        agent=pull.agent.lower(),
        tier=event.placing.tier,
        mutation=event.placing.mutation,
        reviewer_id=check.reviewer_id if check else event.lead_id,
        checker=_checker(check) if check else "",
        human_check_id=check.pk if check else None,
        finding_id=event.finding_id,
        escape_id=event.escape_id,
        waiver_id=event.waiver_id,
    )
