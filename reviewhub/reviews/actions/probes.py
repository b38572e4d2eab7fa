"""Handing a visit to the probe in a preview, and recording what it reports."""

import secrets
from datetime import timedelta

from django.db import transaction
from django.db.models import Q

from reviewhub.accounts.queries.sign_in import digest_of
from reviewhub.config import clock
from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.tiers import Grade
from reviewhub.environments import queries as environments
from reviewhub.environments.domain.environments import EnvironmentSource, is_commit_id, is_current
from reviewhub.gate.actions import gate
from reviewhub.models import Environment, Pull, Visit
from reviewhub.recipes.actions import jobs as recipe_jobs
from reviewhub.reviews.actions import drafts
from reviewhub.reviews.domain import pages, visits
from reviewhub.reviews.domain.recordings import Recording
from reviewhub.reviews.domain.visits import believable_seconds


class VisitExpired(Refused):
    def __init__(self) -> None:
        super().__init__("This visit is over or unknown. Open the environment again from its pull.")


def hand_over(*, visit: Visit) -> str:
    """Returns the address to send the reviewer to, with a token only where the probe is on."""
    pull = visit.human_check.pull
    if visit.environment and visit.environment.is_from_recipe:
        return recipe_jobs.enter_head(pull, pages.within_site(_with_token(visit)))
    return _with_token(visit) if pull.repository.uses_probe or visit.is_local_copy else visit.url


def _with_token(visit: Visit) -> str:
    token = secrets.token_urlsafe(32)
    Visit.objects.filter(pk=visit.pk).update(token_hash=digest_of(token))
    return visits.with_token(visit.url, token)


def exchange_token(*, token: str) -> str:
    """Returns the visit's key. The token may linger in a browser's history, so it works once."""
    key = secrets.token_urlsafe(32)
    found = _find(visits.TOKEN_LIFE, token_hash=digest_of(token))
    unused = Visit.objects.filter(pk=found.pk, token_hash=found.token_hash)
    if not unused.update(token_hash="", key_hash=digest_of(key)):
        raise VisitExpired
    return key


def record_report(*, key: str, report: visits.ProbeReport) -> None:
    # Looked up before locking, so that an invalid token blocks nobody.
    found = _find(visits.KEY_LIFE, key_hash=digest_of(key))
    with transaction.atomic():
        pull = locks.pull(found.human_check.pull)
        visit = _find(visits.KEY_LIFE, key_hash=found.key_hash)
        if not pull.is_open or pull.revision_id != visit.human_check.revision_id:
            raise VisitExpired
        # Builds made outside CI often say "dev" or "unknown", which proves nothing.
        commit = report.commit.strip().lower()
        # A recipe's build is our own, so what its page says of itself changes nothing.
        is_ours = visit.is_local_copy or (visit.environment and visit.environment.is_from_recipe)
        if is_commit_id(commit) and not is_ours:
            _compare_commit(visit, pull, commit)
        _add_activity(visit, report)
        visit.save()


def record_draft(*, key: str, recording: Recording) -> None:
    """Also just after a push: a finding is filed on the revision where it was seen."""
    check = _find(visits.KEY_LIFE, key_hash=digest_of(key)).human_check
    if not check.pull.is_open:
        raise VisitExpired
    drafts.keep(check=check, recording=recording)


def _find(life: timedelta, **secret: str) -> Visit:
    live = Visit.objects.filter(
        Q(human_check__pull__repository__uses_probe=True)
        | Q(environment__source=EnvironmentSource.RECIPE)
        | Q(is_local_copy=True),
        opened_at__gt=clock.now() - life,
        human_check__submitted_at=None,
        human_check__reviewer__is_active=True,
    )
    if visit := live.select_related("human_check__pull").filter(**secret).first():
        return visit
    raise VisitExpired


def _add_activity(visit: Visit, report: visits.ProbeReport) -> None:
    visit.pages = visits.add_pages(visit.pages, report.pages)
    visit.errors = visits.add_errors(visit.errors, report.errors)
    if not report.has_input:
        return
    elapsed = max((clock.now() - visit.opened_at).total_seconds(), 0)
    visit.active_seconds += believable_seconds(
        report.seconds, elapsed=elapsed, already_counted=visit.active_seconds
    )
    most_clicks = int(elapsed + 1) * visits.MAX_CLICKS_A_SECOND
    visit.clicks = min(visit.clicks + report.clicks, most_clicks)
    visit.grade = Grade.INTERACTED


def _compare_commit(visit: Visit, pull: Pull, commit: str) -> None:
    agrees = is_current(commit, environments.head_shas(pull))
    visit.probe_sha, visit.build_was_wrong = commit, not agrees
    environment = visit.environment
    # An environment that has moved to another address is not what the probe saw.
    if environment and environment.url != visit.url:
        environment = None
    if environment:
        _correct(environment, pull, wrong_commit="" if agrees else commit)
    if not agrees:
        visit.counts = False
        return
    visit.build_unverified = visit.build_confirmed = False
    if not visit.counts and environment and environments.offer(environment, pull).is_on_offer:
        # The activity recorded so far may have been on another build.
        visit.counts, visit.grade, visit.away_seconds = True, Grade.OPENED, 0


def _correct(environment: Environment, pull: Pull, *, wrong_commit: str) -> None:
    before = environments.offer(environment, pull).standing
    environment.probed_sha, environment.is_confirmed = wrong_commit, False
    if not wrong_commit and environment.sha:
        environment.sha = pull.head_sha
    elif not wrong_commit:
        environment.assumed_sha = pull.head_sha
    environment.save()
    after = environments.offer(environment, pull).standing
    if after is not before:
        summary = f"The probe found {environment.runs[:8]} in {environment.name}, so it is {after}"
        audit.record("environment.probed", summary, pull=pull)
        gate.refresh(pull)
