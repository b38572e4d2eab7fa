"""Summarising a revision's evidence when one of its sources changes. The caller holds the lock."""

from collections.abc import Iterable
from datetime import datetime

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.evidence.actions import commits, contract_files
from reviewhub.evidence.domain.evidence import Case, CiReport, ReportKind, SuiteReport
from reviewhub.evidence.domain.packing import free_name
from reviewhub.evidence.domain.pull_evidence import PullEvidence
from reviewhub.evidence.domain.suites import suite_of_cases
from reviewhub.evidence.domain.summaries import summarise_evidence
from reviewhub.evidence.queries import contracts, self_tests
from reviewhub.evidence.queries import evidence as sent
from reviewhub.gate.actions import gate
from reviewhub.models import Pull, Repository, Upload


def summarise_again(pull: Pull) -> None:
    """An ended pull keeps the evidence that it ended with."""
    if pull.is_open:
        summarise_revision(pull)
        gate.refresh(pull, rescore=True)


def summarise_commit(repository: Repository, sha: str) -> list[Pull]:
    """Returns the open pulls whose head or base it is."""
    pulls = sent.open_pulls_on(repository, sha)
    for pull in pulls:
        summarise_again(pull)
    # Whether a finding is a catch depends on its commit's suite, even after a push or a close.
    is_settled = any(pull.head_sha == sha for pull in pulls)
    if not is_settled and (commit := repository.commits.filter(sha=sha).first()):
        cases = _cases(sent.reports(repository.pk, sha, kind=ReportKind.TESTS))
        tests = suite_of_cases(cases, contracts.namer(repository.pk))
        commits.note_tests(commit, repository, tests)
    repository.pulls.filter(head_sha=sha).exclude(state=PullState.OPEN).update(
        suite=repository.commits.filter(sha=sha).values("suite")
    )
    return pulls


def summarise_repository(repository: Repository) -> None:
    for pull in repository.pulls.filter(state=PullState.OPEN).select_related("revision__commit"):
        summarise_again(pull)


def leave_out_later(pull: Pull, *, than: datetime) -> None:
    """Excludes reports that arrived after the pull ended but before we learned that it had."""
    if sent.was_sent_after(pull, than):
        summarise_revision(pull, until=than)


def summarise_revision(pull: Pull, *, until: datetime | None = None) -> None:
    """Stores the summary on the pull's revision. The caller re-evaluates the pull."""
    revision, evidence = pull.current, PullEvidence()
    cases: list[Case] = []
    self_test = None
    if sent.was_anything_sent(pull):
        _adopt_early_uploads(pull)
        self_test = self_tests.result(pull.repository_id, revision.sha, until=until)
        if head := list(sent.reports(pull.repository_id, revision.sha, until=until)):
            cases = _cases(head)
            contract_of = contracts.namer(pull.repository_id)
            base = sent.reports(
                pull.repository_id, revision.base_sha, kind=ReportKind.TESTS, until=until
            )
            evidence = summarise_evidence(
                head=head,
                base=list(base),
                base_sha=revision.base_sha,
                files=revision.file_changes,
                contract_of=contract_of,
            )
            # The commit's suite result uses all of its reports, however late they came.
            if until is None:
                tests = suite_of_cases(cases, contract_of)
                commits.note_tests(revision.commit, pull.repository, tests)
    others = {"contracts": contract_files.for_revision(pull, cases), "self_test": self_test}
    summary = evidence.model_copy(update=others).model_dump(mode="json", exclude_defaults=True)
    if summary != revision.evidence_summary:
        revision.evidence_summary = summary
        revision.save(update_fields=["evidence_summary"])


def _cases(reports: Iterable[CiReport]) -> list[Case]:
    return [case for each in reports if isinstance(each, SuiteReport) for case in each.cases]


def _adopt_early_uploads(pull: Pull) -> None:
    """Those sent under a short id or for the test merge, before we knew which commit was meant."""
    head, base = pull.current.sha, pull.current.base_sha
    merges = [pull.merge_sha, *sent.abbreviations(pull.merge_sha)] if pull.is_open else []
    meant = dict.fromkeys([*sent.abbreviations(head), *merges], head)
    meant |= dict.fromkeys(sent.abbreviations(base), base)
    uploads = Upload.objects.filter(repository_id=pull.repository_id).defer("content")
    for early in uploads.filter(sha__in=meant.keys() - {head, base}).order_by("pk"):
        early.sha = meant[early.sha]
        beside = uploads.filter(sha=early.sha, shard=early.shard, kind=early.kind)
        twins = beside.filter(name=early.name)
        if early.run and twins.filter(run=early.run, attempt=early.attempt).exists():
            early.name = free_name(early.name, set(beside.values_list("name", flat=True)))
        elif twins.filter(pk__gt=early.pk).exists():
            early.delete()
            continue
        else:
            twins.delete()
        early.save(update_fields=["sha", "name"])
