"""Simulated events on the sample forge, recorded through the real actions."""

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, replace

from reviewhub.config import clock
from reviewhub.core.domain.diffs import CommitInfo, Diff, FileChange
from reviewhub.core.domain.forge_facts import (
    CommitReport,
    ForgeKind,
    PullFacts,
    PullState,
    Run,
    RunState,
    TicketFacts,
)
from reviewhub.core.queries.changed_lines import files_with_lines
from reviewhub.demo import excerpts
from reviewhub.demo.team import SampleProject
from reviewhub.environments.actions import environments
from reviewhub.environments.domain.environments import EnvironmentSource, EnvironmentState
from reviewhub.evidence.actions import commits
from reviewhub.forges.adapters import registry
from reviewhub.gate.actions import gate
from reviewhub.intent.actions.tickets import FoundTicket
from reviewhub.models import Commit, Pull, Repository
from reviewhub.policy.queries import policies
from reviewhub.reports.actions import entries
from reviewhub.sync.actions import pulls

ENVIRONMENT = "preview"
FIX_MESSAGE = "Address the review"
WRONG_FIX_MESSAGE = "Tidy the code that the review names"
# Tickets and pulls share one sequence of numbers on a forge.
_TICKET_OFFSET = 500


@dataclass(frozen=True, slots=True)
class Proposal:
    title: str
    # Lines added, by path.
    files: Mapping[str, int]
    description: str = ""
    ticket: str = ""
    project: SampleProject = SampleProject.SHOP
    # Empty for a person's own work.
    agent: str = "claude"
    is_draft: bool = False
    has_excerpts: bool = False


def open_pull(
    repository: Repository, number: int, proposal: Proposal, *, requester: str, draw: float
) -> Pull:
    now, sha = clock.now(), _sha(repository.path, number)
    slug = "-".join(proposal.title.lower().replace(",", "").split()[:4])
    facts = PullFacts(
        number=number,
        title=proposal.title,
        body=proposal.description,
        state=PullState.OPEN,
        author_login=requester,
        head_sha=sha,
        branch=f"{proposal.agent or 'work'}/{slug}",
        base_branch="main",
        base_sha=_sha("base", sha),
        opened_at=now,
        updated_at=now,
        is_draft=proposal.is_draft,
    )
    files = tuple(
        FileChange(
            path,
            lines,
            lines // 6,
            digest=_sha(path, sha),
            new_lines=((1, lines),),
            lines=excerpts.lines_of(path) if proposal.has_excerpts else None,
        )
        for path, lines in proposal.files.items()
    )
    diff = Diff(files, (CommitInfo(proposal.title, author_login=requester, sha=sha),))
    tickets = [_ticket(repository, number, proposal)] if proposal.ticket else []
    pull = _record(repository, facts, diff, tickets)
    _redraw(pull, draw)
    return pull


def push_fix(pull: Pull, *, is_right: bool = True) -> Pull:
    sha = _sha("fix", pull.head_sha)
    first, *rest = files_with_lines([pull.current])[0]
    changed = replace(first, additions=first.additions + 2, digest=_sha(first.path, sha))
    if first.lines and is_right:
        changed = replace(changed, lines=excerpts.lines_of(first.path, is_fixed=True), quotes=None)
    message = FIX_MESSAGE if is_right else WRONG_FIX_MESSAGE
    commit = CommitInfo(message, author_login=pull.author_login, sha=sha)
    diff = Diff((changed, *rest), (*pull.current.commit_infos, commit))
    return _record(pull.repository, _changed(pull, head_sha=sha, is_draft=False), diff)


def rebase(pull: Pull) -> Pull:
    sha = _sha("rebase", pull.head_sha)
    diff = Diff(files_with_lines([pull.current])[0], pull.current.commit_infos)
    return _record(pull.repository, _changed(pull, head_sha=sha, is_draft=pull.is_draft), diff)


def has_fix(pull: Pull) -> bool:
    return pull.current.commit_infos[-1].message == FIX_MESSAGE


def has_wrong_fix(pull: Pull) -> bool:
    return pull.current.commit_infos[-1].message == WRONG_FIX_MESSAGE


def report_suite(pull: Pull, state: RunState) -> None:
    commit = Commit.objects.get(pk=pull.current.commit_id)
    runs = (Run("ci/lint", RunState.PASSED), Run("ci/tests", state))
    report = CommitReport(runs, commit.shown_status)
    commits.record_report(commit=commit, report=report, read_at=clock.now())


def deploy(pull: Pull, state: EnvironmentState, url: str = "") -> None:
    environments.announce_environment(
        repository=pull.repository,
        number=pull.number,
        name=ENVIRONMENT,
        url=url,
        state=state,
        source=EnvironmentSource.CI,
        sha=pull.head_sha,
    )


def end(pull: Pull, state: PullState) -> Pull:
    now = clock.now()
    merge_sha = _sha("merge", pull.head_sha) if state is PullState.MERGED else ""
    facts = replace(pull.as_facts(), state=state, updated_at=now, ended_at=now, merge_sha=merge_sha)
    return _record(pull.repository, facts)


def _changed(pull: Pull, *, head_sha: str, is_draft: bool) -> PullFacts:
    return replace(pull.as_facts(), head_sha=head_sha, is_draft=is_draft, updated_at=clock.now())


def _record(
    repository: Repository,
    facts: PullFacts,
    diff: Diff | None = None,
    tickets: list[FoundTicket] | None = None,
) -> Pull:
    read = pulls.PullReading(
        facts=facts,
        began_at=clock.now(),
        web_url=registry.pull_url(ForgeKind.SAMPLE, repository.web_url, facts.number),
        checkout_ref=registry.checkout_ref(ForgeKind.SAMPLE, facts.number),
        diff=diff,
        tickets=tickets,
    )
    return pulls.record_pull(repository=repository, read=read)


def _ticket(repository: Repository, pull_number: int, proposal: Proposal) -> FoundTicket:
    number = pull_number + _TICKET_OFFSET
    return FoundTicket(
        reference=f"{repository.path}#{number}",
        url=registry.ticket_url(ForgeKind.SAMPLE, repository.web_url, number),
        repository_id=repository.pk,
        number=number,
        facts=TicketFacts(proposal.title, proposal.ticket),
    )


def _redraw(pull: Pull, draw: float) -> None:
    """A real draw is unpredictable, and the sample has to be the same on every machine."""
    would_be_drawn = draw < policies.for_pull(pull).tier(pull.tier).sample_rate
    if pull.is_drawn == would_be_drawn:
        Pull.objects.filter(pk=pull.pk).update(draw=draw)
        return
    Pull.objects.filter(pk=pull.pk).update(draw=draw, needed_check_at=None)
    gate.reevaluate(pull=pull)
    pull.refresh_from_db()
    # No action saw the need for a check being taken back.
    entries.recount(pull)


def _sha(*parts: object) -> str:
    return hashlib.sha256(repr(parts).encode()).hexdigest()[:40]
