"""Recording a reviewer's visits to an environment, and their duration."""

import math

from django.db import transaction
from django.db.models import F

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import Refused, cleaned
from reviewhub.core.domain.tiers import LOCAL_RUNS, Grade
from reviewhub.environments import queries as environments
from reviewhub.models import HumanCheck, Pull, User, Visit
from reviewhub.policy.queries import policies
from reviewhub.reviews.actions import checks
from reviewhub.reviews.domain import pages
from reviewhub.reviews.domain.visits import believable_seconds, counted_absence
from reviewhub.reviews.queries import checks as check_queries


@transaction.atomic
def open_environment(
    *, pull: Pull, reviewer: User, revision_id: int, environment_id: int, page: str = ""
) -> Visit:
    if page and not pages.is_page(page):
        raise Refused("That is not a page of the environment.")
    pull = locks.open_pull(pull, revision_id=revision_id)
    offer = environments.find_offer(pull, environment_id)
    if offer is None or not offer.environment.url:
        raise Refused("This environment has no address to open yet.")
    environment = offer.environment
    visit = Visit.objects.create(
        human_check=checks.start(pull, reviewer),
        environment=environment,
        environment_name=environment.name,
        url=pages.address(environment.url, page) if page else environment.url,
        grade=Grade.OPENED,
        counts=offer.is_on_offer,
        build_unverified=not environment.sha,
        build_confirmed=environment.is_confirmed and offer.is_on_offer,
    )
    why = offer.standing if offer.matters else "not one that matters here"
    caveat = "" if visit.counts else f", which was {why}, so the visit does not count"
    audit.record("visit.opened", f"opened {environment.name}{caveat}", actor=reviewer, pull=pull)
    return visit


@transaction.atomic
def report_local_run(*, pull: Pull, reviewer: User, revision_id: int, account: str) -> Visit:
    account = cleaned(account, name="Your account", if_empty="Write what you ran and what you saw.")
    pull = locks.open_pull(pull, revision_id=revision_id)
    if not environments.allow_local_run(environments.offers(pull)):
        raise Refused("An environment is ready, building or can be started, so open that instead.")
    visit, is_new = Visit.objects.get_or_create(
        human_check=checks.start(pull, reviewer), grade=Grade.RAN, account=account, counts=True
    )
    if is_new:
        audit.record("visit.ran", "ran it locally (self-reported)", actor=reviewer, pull=pull)
    return visit


def record_time(
    *,
    pull: Pull,
    reviewer: User,
    revision_id: int,
    focus_seconds: float,
    away_seconds: float,
    earlier_seconds: float = 0,
    was_in_before: bool = False,
) -> None:
    """Adds what the review page measured since it last reported.

    `away_seconds` is one absence, or its rest if `earlier_seconds` of it were reported before.
    Before the reviewer's first action there is no check, and nothing is recorded.
    """
    # Most reports come from people who are only looking, and need no lock.
    if check_queries.started(reviewer, pull) is None:
        return
    with transaction.atomic():
        pull = locks.open_pull(pull, revision_id=revision_id)
        if check := check_queries.started(reviewer, pull):
            if was_in_before or _may_be_in_before(check):
                # Of an absence, only what the probe saw in the pull's own environment counts.
                active = _take_active_seconds(check, most=max(away_seconds, 0))
                away = _record_absence(pull, reviewer, active)
            else:
                away = _record_absence(pull, reviewer, away_seconds)
                active = _take_active_seconds(check) if away else 0
            counted = counted_absence(away, active_seconds=active, earlier=earlier_seconds)
            _add_time(check, max(focus_seconds, 0) + counted)


def _may_be_in_before(check: HumanCheck) -> bool:
    """Its tab may still be open. Without a working probe, pressing Open again has to settle it."""
    if check.before_opened_at is None:
        return False
    last = check.visits.order_by("pk").last()
    return last is None or bool(last.pages) or last.opened_at <= check.before_opened_at


def _add_time(check: HumanCheck, claimed: float) -> None:
    elapsed = (clock.now() - check.started_at).total_seconds()
    check.seconds += believable_seconds(claimed, elapsed=elapsed, already_counted=check.seconds)
    check.save(update_fields=["seconds"])


def _take_active_seconds(check: HumanCheck, most: float = math.inf) -> float:
    """The probe's active time since the last absence, so that no second is counted twice."""
    taken = 0.0
    for visit in check.visits.filter(active_seconds__gt=F("credited_seconds")):
        seconds = min(visit.active_seconds - visit.credited_seconds, most - taken)
        visit.credited_seconds += seconds
        visit.save(update_fields=["credited_seconds"])
        taken += seconds
    return taken


def _record_absence(pull: Pull, reviewer: User, claimed: float) -> float:
    """An absence belongs to the environment opened last."""
    opened = list(check_queries.visits(reviewer, pull).exclude(grade__in=LOCAL_RUNS))
    if not opened:
        # With nothing to open, time away is time spent running it locally.
        return max(claimed, 0) if environments.allow_local_run(environments.offers(pull)) else 0
    last = opened[-1]
    alike = [visit for visit in opened if visit.counts == last.counts]
    before = sum(visit.away_seconds for visit in alike)
    elapsed = (clock.now() - alike[0].opened_at).total_seconds()
    seconds = believable_seconds(claimed, elapsed=elapsed, already_counted=before)
    last.away_seconds += seconds
    if last.grade == Grade.OPENED and before + seconds >= policies.for_pull(pull).stay_seconds:
        last.grade = Grade.STAYED
    last.save(update_fields=["away_seconds", "grade"])
    return seconds
