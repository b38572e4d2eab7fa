"""Simulates one sample pull through the real actions, with its own clock."""

from collections.abc import Callable
from datetime import datetime, timedelta
from urllib.parse import urlsplit

from reviewhub.config import clock
from reviewhub.core.actions.outbox import Job
from reviewhub.core.domain.checks import Answer
from reviewhub.core.domain.forge_facts import PullState, RunState
from reviewhub.core.domain.tiers import Grade
from reviewhub.demo import events, evidence
from reviewhub.demo.shop.builds import build_path
from reviewhub.demo.shop.features import ShopFeature
from reviewhub.environments.domain.environments import EnvironmentState
from reviewhub.gate.actions import overrides
from reviewhub.models import Finding, PendingJob, Pull, User, Visit
from reviewhub.reviews.actions import checks, findings, probes, visits
from reviewhub.reviews.domain.findings import FindingState
from reviewhub.reviews.domain.visits import ProbeReport
from reviewhub.system.jobs import dispatch

# The shop takes a free port as the server starts, and the addresses are then moved to it.
UNPLACED_SHOP = "http://127.0.0.1:1"
# Under the time that earns the grade `stayed`.
_GLANCE_SECONDS = 9
_SECONDS_A_CLICK = 12
_SHOP_PAGES = ("products", "cart", "checkout", "order")


def _start_probe(visit: Visit) -> str:
    _, _, token = probes.hand_over(visit=visit).rpartition("=")
    return probes.exchange_token(token=token)


class Scene:
    def __init__(self, opening: Callable[[], Pull], *, at: datetime, feature: ShopFeature | None):
        """`feature` is what its environment shows; None if it has no environment."""
        self.now, self.feature = at, feature
        with clock.fixed_at(at):
            self.pull = opening()

    def wait(self, minutes: float) -> None:
        self.now += timedelta(minutes=minutes)

    def build(
        self,
        suite: RunState = RunState.PASSED,
        environment: EnvironmentState | None = EnvironmentState.READY,
    ) -> None:
        """With no `environment`, it stays on the commit that it had."""
        self.wait(4)
        with clock.fixed_at(self.now):
            events.report_suite(self.pull, suite)
            if suite is RunState.PASSED:
                evidence.send(self.pull, self.feature)
            if self.feature and environment:
                is_fixed = events.has_fix(self.pull)
                path = build_path(self.feature, sha=self.pull.head_sha, is_fixed=is_fixed)
                url = UNPLACED_SHOP + path if environment is EnvironmentState.READY else ""
                events.deploy(self.pull, environment, url)

    def push_fix(self) -> None:
        with clock.fixed_at(self.now):
            self.pull = events.push_fix(self.pull)

    def rebase(self) -> None:
        with clock.fixed_at(self.now):
            self.pull = events.rebase(self.pull)

    def look(self, reviewer: User, grade: Grade, seconds: float) -> None:
        """Where the probe is on, a reviewer who stays is seen to interact."""
        pull, revision_id = self.pull, self.pull.current.pk
        key = ""
        with clock.fixed_at(self.now):
            if grade is Grade.NONE:
                checks.save_answers(
                    pull=pull, reviewer=reviewer, revision_id=revision_id, replies={}
                )
            elif grade is Grade.RAN:
                account = "Checked out the branch and ran it on a copy of last week's orders."
                visits.report_local_run(
                    pull=pull, reviewer=reviewer, revision_id=revision_id, account=account
                )
            else:
                environment = pull.repository.environments.get(number=pull.number)
                visit = visits.open_environment(
                    pull=pull,
                    reviewer=reviewer,
                    revision_id=revision_id,
                    environment_id=environment.pk,
                )
                if grade is Grade.STAYED and pull.repository.uses_probe:
                    key = _start_probe(visit)
        away = {Grade.NONE: 0, Grade.OPENED: _GLANCE_SECONDS}.get(grade, seconds * 0.7)
        self.wait(seconds / 60)
        with clock.fixed_at(self.now):
            if key:
                clicks = int(away / _SECONDS_A_CLICK) + 1
                pages = tuple(urlsplit(visit.url).path + page for page in _SHOP_PAGES)
                report = ProbeReport(away * 0.8, clicks, pages=pages, commit=pull.head_sha)
                probes.record_report(key=key, report=report)
            visits.record_time(
                pull=pull,
                reviewer=reviewer,
                revision_id=revision_id,
                focus_seconds=seconds - away,
                away_seconds=away,
            )

    def sign_off(self, reviewer: User) -> None:
        check = self.pull.human_checks.get(
            reviewer=reviewer, revision=self.pull.current, submitted_at=None
        )
        keys = check.items.filter(required=True).values_list("key", flat=True)
        with clock.fixed_at(self.now):
            checks.sign_off(
                pull=self.pull,
                reviewer=reviewer,
                revision_id=self.pull.current.pk,
                replies=dict.fromkeys(keys, checks.Reply(Answer.OK)),
                without_visit=True,
            )

    def report(self, finder: User, report: findings.FindingDraft) -> Finding:
        with clock.fixed_at(self.now):
            return findings.report_finding(
                pull=self.pull, finder=finder, revision_id=self.pull.current.pk, report=report
            )

    def request_changes(self, reviewer: User) -> None:
        with clock.fixed_at(self.now):
            checks.request_changes(
                pull=self.pull, reviewer=reviewer, revision_id=self.pull.current.pk, replies={}
            )

    def resolve(self, finding: Finding, state: FindingState, reason: str = "") -> None:
        with clock.fixed_at(self.now):
            findings.resolve_finding(
                finding=finding, actor=finding.finder, state=state, reason=reason
            )

    def waive(self, lead: User, reason: str) -> None:
        with clock.fixed_at(self.now):
            overrides.waive(
                pull=self.pull, lead=lead, revision_id=self.pull.current.pk, reason=reason
            )

    def end(self, state: PullState) -> None:
        with clock.fixed_at(self.now):
            self._post_status()
            self.pull = events.end(self.pull, state)
            if self.feature:
                events.deploy(self.pull, EnvironmentState.GONE)

    def _post_status(self) -> None:
        """Runs only the status job. The others would read back what the scene has just recorded."""
        post = PendingJob.objects.get(kind=Job.POST_STATUS, key=self.pull.current.commit_id)
        dispatch.run(post.pk)
        PendingJob.objects.all().delete()
