"""What a finding's replays have shown."""

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass

from django.db.models import F, QuerySet

from reviewhub.core.queries import access
from reviewhub.models import Finding, ReplayRun
from reviewhub.replays.domain import rounds
from reviewhub.replays.domain.replay import ReplayResult
from reviewhub.replays.domain.rounds import RunRole

RESULT_WORDS = {
    ReplayResult.STILL_WRONG: "Still wrong",
    ReplayResult.NOW_RIGHT: "Now right",
    ReplayResult.COULD_NOT_REPLAY: "Could not replay",
}


@dataclass(frozen=True, slots=True)
class FindingRuns:
    runs: Sequence[ReplayRun]
    head_sha: str

    @property
    def found(self) -> ReplayRun | None:
        return next((each for each in self.runs if each.role == RunRole.FOUND), None)

    @property
    def base(self) -> ReplayRun | None:
        return next((each for each in self.runs if each.role == RunRole.BASE), None)

    @property
    def head(self) -> ReplayRun | None:
        return next((each for each in self._pushes if each.sha == self.head_sha), None)

    @property
    def is_trusted(self) -> bool:
        return self.found is not None and rounds.is_trusted(self.found.outcome)

    @property
    def latest(self) -> ReplayRun | None:
        """The head's result, if it can be believed."""
        run = self.found if self.found and self.found.sha == self.head_sha else self.head
        return run if self.is_trusted and run and run.result else None

    @property
    def wrong_pushes(self) -> list[ReplayRun]:
        return [each for each in self._pushes if each.result == ReplayResult.STILL_WRONG]

    @property
    def is_old_bug(self) -> bool | None:
        """None where the base tells nothing, as when the pull adds the page."""
        result = self.base.outcome if self.base and self.is_trusted else None
        if result in (None, ReplayResult.COULD_NOT_REPLAY):
            return None
        return result is ReplayResult.STILL_WRONG

    @property
    def in_words(self) -> str:
        """The head's result. It may quote the page."""
        if not (run := self.latest):
            return ""
        where = f", at step {run.step} ({run.step_words})" if run.step else ""
        where = "" if run.result == ReplayResult.NOW_RIGHT else where
        old = " The base has this bug too." if self.is_old_bug else ""
        said = f"{RESULT_WORDS[ReplayResult(run.result)]} on {run.sha[:8]}{where}. {run.detail}"
        return said.strip() + old

    @property
    def _pushes(self) -> list[ReplayRun]:
        return [each for each in self.runs if each.role == RunRole.PUSH]


def by_finding(findings: Sequence[Finding]) -> dict[int, FindingRuns]:
    """Of those that have runs. It costs no query unless one has an expectation."""
    expecting = [each for each in findings if each.expectation]
    if not expecting:
        return {}
    runs, heads = defaultdict(list), {}
    listed = ReplayRun.objects.filter(finding__in=expecting).defer("picture").order_by("pk")
    for run in listed.annotate(head_sha=F("finding__pull__head_sha")):
        runs[run.finding_id].append(run)
        heads[run.finding_id] = run.head_sha
    return {pk: FindingRuns(its, heads[pk]) for pk, its in runs.items()}


def misses_the_bug(finding: Finding) -> bool:
    """It passed on the commit where the bug was found, so it would pass without a fix."""
    return finding.replay_runs.filter(role=RunRole.FOUND, result=ReplayResult.NOW_RIGHT).exists()


def with_picture(viewer: access.Viewer) -> QuerySet[ReplayRun]:
    return ReplayRun.objects.filter(finding__in=access.findings(viewer)).exclude(media_type="")
