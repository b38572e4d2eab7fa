"""GitHub's statuses, check runs and workflow runs."""

import re
from collections.abc import Sequence
from dataclasses import replace

from pydantic import AliasChoices, AliasPath, AwareDatetime, BaseModel, Field, TypeAdapter

from reviewhub.core.domain.forge_facts import GATE_CONTEXT, GateStatus, Run, RunState, StatusState
from reviewhub.core.domain.text import Text, is_web_link, storable
from reviewhub.evidence.domain.suites import may_run_tests

LONGEST_DESCRIPTION = 140
LONGEST_SUMMARY = 4000

_FOUR_BYTES = re.compile("[\U00010000-\U0010ffff]")
_STATUS_STATES = {
    "success": RunState.PASSED,
    "pending": RunState.RUNNING,
    "failure": RunState.FAILED,
    "error": RunState.FAILED,
}
_CONCLUSIONS = {
    "success": RunState.PASSED,
    "failure": RunState.FAILED,
    "timed_out": RunState.FAILED,
    "startup_failure": RunState.FAILED,
    # Tests that were stopped must not let the others pass for a green suite.
    "cancelled": RunState.FAILED,
    "stale": RunState.FAILED,
    "action_required": RunState.RUNNING,
}


def is_gate(name: object) -> bool:
    """GitHub ignores the case of a context."""
    return isinstance(name, str) and name.lower() == GATE_CONTEXT


def fitted(description: str) -> str:
    """GitHub refuses a longer description, and any character of four bytes."""
    return _FOUR_BYTES.sub("\ufffd", storable(description))[:LONGEST_DESCRIPTION]


class Status(BaseModel):
    context: Text
    state: Text
    description: Text = ""
    target_url: Text = ""

    def run(self) -> Run:
        state = _STATUS_STATES.get(self.state, RunState.SKIPPED)
        return Run(self.context, state, _link(self.target_url), self.description)

    def gate(self) -> GateStatus | None:
        if self.state not in tuple(StatusState):
            return None
        return GateStatus(StatusState(self.state), self.description, self.target_url)


class CombinedStatus(BaseModel):
    statuses: list[Status]


class App(BaseModel):
    slug: Text = ""


class Output(BaseModel):
    title: Text = ""
    summary: Text = ""


class CheckRun(BaseModel):
    """A workflow run has the same fields, without an app or output."""

    id: int
    name: Text = ""
    status: Text = ""
    conclusion: Text = ""
    html_url: Text = ""
    app: App | None = None
    output: Output | None = None
    suite_id: int | None = Field(
        None, validation_alias=AliasChoices("check_suite_id", AliasPath("check_suite", "id"))
    )
    started_at: AwareDatetime | None = None
    completed_at: AwareDatetime | None = None
    # Only a workflow run has these.
    workflow_id: int | None = None
    event: Text = ""

    @property
    def has_failed(self) -> bool:
        return _CONCLUSIONS.get(self.conclusion) is RunState.FAILED

    @property
    def was_stopped(self) -> bool:
        return self.conclusion in ("cancelled", "stale")

    def run(self) -> Run:
        ended_as = _CONCLUSIONS.get(self.conclusion, RunState.SKIPPED)
        has_address = self.name.startswith("Cloudflare Pages")
        run = Run(
            name=self.name,
            state=ended_as if self.status == "completed" else RunState.RUNNING,
            url=_link(self.html_url),
            description=self.output.title if self.output else "",
            reporter=self.app.slug if self.app else "",
            summary=self.output.summary[:LONGEST_SUMMARY] if self.output and has_address else "",
        )
        # An approval to deploy may never come.
        is_idle = self.status == "waiting" and not may_run_tests(run)
        return replace(run, state=RunState.SKIPPED) if is_idle else run


class CheckRuns(BaseModel):
    check_runs: list[CheckRun]


class WorkflowRuns(BaseModel):
    workflow_runs: list[CheckRun]


def may_hold_superseded_runs(check_runs: Sequence[CheckRun]) -> bool:
    """Whether it is worth asking which workflow each suite belongs to."""
    of_actions = [each for each in check_runs if each.app and each.app.slug == "github-actions"]
    return any(
        later.id > failed.id and (failed.was_stopped or later.name == failed.name)
        for failed in of_actions
        if failed.has_failed
        for later in of_actions
        if later.suite_id != failed.suite_id
    )


def standing_runs(check_runs: Sequence[CheckRun], workflow_runs: Sequence[CheckRun]) -> list[Run]:
    """Drops superseded runs, since a commit keeps the jobs of every run of a workflow."""
    ordered = sorted({each.id: each for each in check_runs}.values(), key=lambda each: each.id)
    history = _History(ordered, workflow_runs)
    return [
        each.run()
        for each in ordered
        if not is_gate(each.name) and not (each.has_failed and history.supersedes(each))
    ]


class _History:
    def __init__(self, check_runs: Sequence[CheckRun], workflow_runs: Sequence[CheckRun]) -> None:
        self._runs = check_runs
        # A run for a push does not redo the same workflow's run for a pull.
        self._workflows: dict[int | None, tuple[int, str]] = {
            each.suite_id: (each.workflow_id, each.event)
            for each in (*check_runs, *workflow_runs)
            if each.workflow_id and each.suite_id
        }

    def supersedes(self, failed: CheckRun) -> bool:
        later = (each for each in self._runs if each.id > failed.id and each.app == failed.app)
        return any(self._redoes(each, failed) for each in later if each.conclusion != "skipped")

    def _redoes(self, later: CheckRun, failed: CheckRun) -> bool:
        is_namesake = later.name == failed.name
        if failed.was_stopped and is_namesake:
            return True
        workflow, other = self._workflows.get(failed.suite_id), self._workflows.get(later.suite_id)
        if workflow and other:
            is_next_run = workflow == other and later.suite_id != failed.suite_id
            return is_next_run and (is_namesake or failed.was_stopped)
        return is_namesake and self._began_after(later, failed)

    def _began_after(self, later: CheckRun, failed: CheckRun) -> bool:
        """Two workflows can each have a job of one name, but one event starts them together."""
        suite = [each for each in self._runs if each.suite_id == later.suite_id]
        starts = (each.started_at for each in ([later] if failed in suite else suite))
        began = min(filter(None, starts), default=None)
        return bool(began and failed.completed_at and began > failed.completed_at)


def _link(url: str) -> str:
    return url if is_web_link(url) else ""


STATUS = TypeAdapter(Status)
COMBINED_STATUS = TypeAdapter(CombinedStatus)
CHECK_RUNS = TypeAdapter(CheckRuns)
WORKFLOW_RUNS = TypeAdapter(WorkflowRuns)
