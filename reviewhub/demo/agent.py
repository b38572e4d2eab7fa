"""The sample agent and its CI. Their state is in the database, so it survives a restart."""

from datetime import timedelta
from urllib.parse import urlsplit

from django.db import transaction
from django.db.models import Q

from reviewhub.config import clock
from reviewhub.core.actions import locks
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.checks import CheckState
from reviewhub.core.domain.forge_facts import PullState, RunState, StatusState, Suite
from reviewhub.demo import events, evidence
from reviewhub.demo.open_pulls import BUGGY, FIRST_NUMBER, SCRIPTS, scripted
from reviewhub.demo.shop.builds import build_path
from reviewhub.environments.domain.environments import EnvironmentState, Standing
from reviewhub.gate.domain.gate import Verdict
from reviewhub.gate.queries.gate import open_blockers
from reviewhub.models import Environment, Pull, ReplayRun
from reviewhub.policy.domain.change import counted
from reviewhub.replays.domain.replay import ReplayResult
from reviewhub.reviews.actions.findings import reply_to_finding

AFTER_A_REQUEST = timedelta(seconds=3)
# Longer, so that the push does not overtake a reviewer who is about to request changes.
AFTER_A_BLOCKER = timedelta(seconds=10)
# Long enough to see what the replay said.
AFTER_A_REPLAY = timedelta(seconds=6)
SUITE_TAKES = timedelta(seconds=2)
BUILD_TAKES = timedelta(seconds=4)


@transaction.atomic
def push_fix(*, pull: Pull, is_right: bool = True) -> None:
    pull = locks.open_pull(pull)
    if is_building_fix(pull):
        return
    pull = events.push_fix(pull, is_right=is_right)
    events.report_suite(pull, RunState.RUNNING)
    if SCRIPTS[pull.number].feature:
        events.deploy(pull, EnvironmentState.BUILDING)


@transaction.atomic
def merge(*, pull: Pull) -> None:
    pull = locks.open_pull(pull)
    if obstacle := obstacle_to_merging(pull):
        raise Refused(obstacle)
    pull = events.end(pull, PullState.MERGED)
    if SCRIPTS[pull.number].feature:
        events.deploy(pull, EnvironmentState.GONE)


def obstacle_to_merging(pull: Pull) -> str:
    if pull.is_draft:
        return "The sample forge does not merge a draft."
    if pull.suite != Suite.GREEN:
        return "The sample forge merges only with a green suite."
    if Verdict(pull.verdict).status is not StatusState.SUCCESS:
        return "The sample forge merges only when the human check passes."
    return ""


def is_building_fix(pull: Pull) -> bool:
    is_busy = pull.suite == Suite.PENDING or pull.environment == Standing.BUILDING
    return is_busy and (events.has_fix(pull) or events.has_wrong_fix(pull))


def has_bug(pull: Pull) -> bool:
    return SCRIPTS[pull.number].feature in BUGGY and not events.has_fix(pull)


def take_turn() -> None:
    for pull in scripted().filter(state=PullState.OPEN).select_related("revision"):
        if is_building_fix(pull):
            _build(pull)
        elif pull.verdict == Verdict.BLOCKED and has_bug(pull) and _has_read_the_review(pull):
            _answer(pull)


def shop_url() -> str:
    """Where the sample environments point now."""
    first = scripted().get(number=FIRST_NUMBER)
    environment = Environment.objects.get(
        repository=first.repository_id, number=first.number, name=events.ENVIRONMENT
    )
    return f"http://{urlsplit(environment.url).netloc}"


def _answer(pull: Pull) -> None:
    """Where a replay will catch it, the first fix is wrong on purpose."""
    runs = ReplayRun.objects.filter(finding__in=open_blockers(pull).exclude(expectation=None))
    if runs.filter(Q(result="") | Q(finished_at__gt=clock.now() - AFTER_A_REPLAY)).exists():
        return
    failing = list(runs.filter(sha=pull.head_sha, result=ReplayResult.STILL_WRONG))
    push_fix(pull=pull, is_right=events.has_wrong_fix(pull) or not failing)
    pull.refresh_from_db()
    for run in failing:
        pictures = [bytes(run.picture), *(shot.content for shot in run.finding.screenshots.all())]
        fetched = counted(sum(map(bool, pictures)), "picture")
        text = f"I fetched {fetched}. On {run.sha[:8]} the replay said: {run.detail}"
        reply_to_finding(finding=run.finding, sha=pull.head_sha, text=text, sent_by="Sample agent")


def _has_read_the_review(pull: Pull) -> bool:
    now = clock.now()
    requests = pull.human_checks.filter(state=CheckState.CHANGES_REQUESTED)
    return (
        requests.filter(submitted_at__lte=now - AFTER_A_REQUEST).exists()
        or open_blockers(pull).filter(opened_at__lte=now - AFTER_A_BLOCKER).exists()
    )


def _build(pull: Pull) -> None:
    age = clock.now() - pull.current.began_at
    feature = SCRIPTS[pull.number].feature
    if pull.suite == Suite.PENDING and age >= SUITE_TAKES:
        events.report_suite(pull, RunState.PASSED)
        evidence.send(pull, feature)
    if feature and age >= BUILD_TAKES:
        url = shop_url() + build_path(feature, sha=pull.head_sha, is_fixed=events.has_fix(pull))
        events.deploy(pull, EnvironmentState.READY, url)
