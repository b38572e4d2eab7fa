"""All that a pull's page shows to one viewer."""

import shlex
from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import NamedTuple

from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.core.domain.text import is_web_link
from reviewhub.core.domain.tiers import Tier
from reviewhub.core.queries import access
from reviewhub.environments import queries as environments
from reviewhub.environments.domain.environments import Standing
from reviewhub.escapes.domain.escapes import EscapeState
from reviewhub.evidence.domain.pull_evidence import PullEvidence
from reviewhub.evidence.queries import self_tests
from reviewhub.evidence.queries.pull_panel import EvidencePanel
from reviewhub.gate.domain import gate
from reviewhub.intent.domain.intent import Correction
from reviewhub.intent.queries import intent
from reviewhub.models import AuditEntry, Escape, HumanCheck, PendingJob, Pull, User
from reviewhub.policy.queries import policies
from reviewhub.recipes.queries import jobs as job_queries
from reviewhub.reviews.domain import pages
from reviewhub.reviews.domain.revision_changes import diff_url
from reviewhub.reviews.queries import (
    agent_messages,
    agent_prompt,
    claims,
    findings,
    own_check,
    submitted_checks,
    try_links,
)
from reviewhub.reviews.queries import checks as checks_queries
from reviewhub.reviews.queries import things as things_queries
from reviewhub.reviews.queries.findings import ListedFinding
from reviewhub.reviews.queries.submitted_checks import SubmittedCheck

MAX_FILES = 100
MAX_TIMELINE_ENTRIES = 200
_TIMELINES = AuditEntry.objects.order_by("-pk").values_list(
    "pk", "event", "actor__username", "summary", "at"
)


class TimelineEntry(NamedTuple):
    pk: int
    event: str
    actor: str | None
    summary: str
    at: datetime

    @property
    def subject(self) -> str | None:
        """Entries about the named reviewer start with a verb, whoever acted."""
        return self.actor or ("ReviewHub" if self.event.startswith("reviewer.") else None)


@dataclass(frozen=True, slots=True)
class ListedRun:
    name: str
    state: str
    url: str


@dataclass(frozen=True)
class PullView:
    pull: Pull
    viewer: User
    terms: Tier | None
    asked: intent.ViewedIntent
    offers: list[environments.Offer]
    checks: list[HumanCheck]
    own: own_check.OwnCheck
    findings: list[ListedFinding]
    submitted: list[SubmittedCheck]

    @cached_property
    def failing_jobs(self) -> list[tuple[str, str]]:
        return _failing_jobs(self.pull)

    @cached_property
    def timeline(self) -> list[TimelineEntry]:
        rows = _TIMELINES.filter(pull=self.pull.pk)
        return [TimelineEntry(*row) for row in rows[:MAX_TIMELINE_ENTRIES]]

    @cached_property
    def last_paste(self) -> TimelineEntry | None:
        """The latest change to the pasted request, which may be its removal."""
        events = (Correction.REQUEST_PASTED, Correction.REQUEST_REMOVED)
        entries = self.timeline
        if len(entries) == MAX_TIMELINE_ENTRIES:
            older = _TIMELINES.filter(pull=self.pull.pk, event__in=events)
            entries = [TimelineEntry(*row) for row in older[:1]]
        return next((entry for entry in entries if entry.event in events), None)

    @cached_property
    def claim(self) -> object:
        return claims.for_page(self.viewer, self.pull)

    @cached_property
    def evidence(self) -> PullEvidence:
        return self.pull.current.evidence

    @cached_property
    def panel(self) -> EvidencePanel:
        return EvidencePanel(self.pull, self.evidence, self.terms)

    @cached_property
    def things(self) -> things_queries.ThingsToTry | None:
        if not self.pull.is_open:
            return None
        return things_queries.for_viewer(
            self.viewer, self.pull, self.asked.intent, self.own.questions
        )

    @cached_property
    def first_on_offer(self) -> environments.Offer | None:
        return next((each for each in self.offers if each.is_on_offer), None)

    @property
    def has_recipe_environment(self) -> bool:
        return any(each.environment.is_from_recipe for each in self.offers)

    @cached_property
    def recipe_jobs(self) -> job_queries.PullJobs | None:
        return job_queries.of_pull(self.pull)

    @property
    def has_probe(self) -> bool:
        return self.pull.repository.uses_probe or self.has_recipe_environment

    @property
    def may_approve_forks(self) -> bool:
        return access.may_approve_forks(self.viewer)

    @property
    def may_write_path_checks(self) -> bool:
        return access.may_write_path_checks(self.viewer)

    @cached_property
    def escapes(self) -> list[Escape]:
        return list(
            Escape.objects.filter(pull=self.pull.pk)
            .exclude(state=EscapeState.DISMISSED)
            .order_by("pk")
        )

    @cached_property
    def self_test(self) -> self_tests.Account | None:
        return self_tests.at_head(self.pull) if self.evidence.self_test else None

    @property
    def edits(self) -> list[intent.ViewedEdit]:
        return self.asked.edits if any(row.ticket_was_edited for row in self.submitted) else []

    @property
    def needs(self) -> str:
        return gate.needs(self.terms) if self.terms and self.terms.sign_offs else ""

    @property
    def may_overrule(self) -> bool:
        return access.may_overrule(self.viewer)

    @property
    def stay_seconds(self) -> int:
        return policies.for_pull(self.pull).stay_seconds

    @property
    def allows_local_run(self) -> bool:
        return environments.allow_local_run(self.offers)

    @cached_property
    def try_offer(self) -> try_links.TryOffer | None:
        return try_links.offer(self.pull) if self.pull.is_open else None

    @property
    def checkout_command(self) -> str:
        ref, sha = shlex.quote(self.pull.checkout_ref), shlex.quote(self.pull.head_sha)
        return f"git fetch origin {ref} && git switch --detach {sha}"

    @property
    def own_sign_off(self) -> SubmittedCheck | None:
        is_own = (row for row in self.submitted if row.check == self.own.submitted)
        return next(is_own, None) if self.own.has_signed_off else None

    @property
    def is_done(self) -> bool:
        """The viewer's sign-off counts, and they have done nothing since."""
        sign_off = self.own_sign_off
        return sign_off is not None and not sign_off.shortfall and not self.own.started

    @property
    def foreseen_shortfall(self) -> str:
        """Why a sign-off given now would not count."""
        is_independent = not self.own.independence.is_self_check
        sign_off = gate.SignOff(self.viewer.username, self.own.grade, is_independent)
        return gate.shortfall(sign_off, self.terms) if self.terms else ""

    @property
    def has_open_blocker(self) -> bool:
        return any(row.finding.is_open and row.finding.is_blocker for row in self.findings)

    @cached_property
    def leading_findings(self) -> list[tuple[ListedFinding, str]]:
        """Each with its page in the environment that is on offer now, if that is known."""
        offer = self.first_on_offer
        url = offer.environment.url if offer else ""
        visited = [visit.url for check in self.checks for visit in check.visits.all()]
        leading = (row for row in self.findings if row.leads)
        return [(row, pages.within(url, row.finding.page, visited=visited)) for row in leading]

    @property
    def other_findings(self) -> list[ListedFinding]:
        return [row for row in self.findings if not row.leads]

    @cached_property
    def message_offer(self) -> agent_messages.MessageOffer | None:
        return agent_messages.offer(self.viewer, self.pull, self.own.submitted)

    @cached_property
    def agent_prompt(self) -> str:
        still_open = [row.finding for row in self.findings if row.finding.is_open]
        return agent_prompt.for_findings(self.pull, self.asked.intent, still_open)

    @property
    def runs(self) -> list[ListedRun]:
        return [
            ListedRun(run["name"], run["state"], run["url"] if is_web_link(run["url"]) else "")
            for run in self.pull.current.commit.runs
        ]

    @cached_property
    def files(self) -> list[dict[str, object]]:
        kind = ForgeKind(self.pull.repository.connection.kind)
        return [
            {**file, "url": diff_url(kind, self.pull.web_url, file["path"])}
            for file in self.pull.current.files[:MAX_FILES]
        ]

    @property
    def files_left_out(self) -> int:
        return max(len(self.pull.current.files) - MAX_FILES, 0)


def for_viewer(viewer: User, pull: Pull) -> PullView:
    checks = checks_queries.of_pull(pull, viewer)
    terms = policies.terms_for(pull)
    asked = intent.for_viewer(viewer, pull)
    return PullView(
        pull=pull,
        viewer=viewer,
        terms=terms,
        asked=asked,
        offers=[each for each in environments.offers(pull) if each.standing is not Standing.NONE],
        checks=checks,
        own=own_check.for_reviewer(viewer, pull, asked.intent, checks),
        # Every finding belongs to a check, and most pulls that are opened have none yet.
        findings=findings.for_viewer(viewer, pull) if checks else [],
        submitted=submitted_checks.among(checks, pull, terms),
    )


def _failing_jobs(pull: Pull) -> list[tuple[str, str]]:
    """The kind of each, and its cause."""
    # The two kinds' keys differ in form, so neither can match the other's.
    keys = (str(pull.current.commit_id), f"{pull.repository_id}:{pull.number}")
    jobs = PendingJob.objects.filter(kind__in=("post_status", "read_pull"), key__in=keys)
    return sorted((kind, cause) for kind, cause in jobs.values_list("kind", "last_error") if cause)
