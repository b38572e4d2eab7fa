"""Enqueuing reads of contract files, storing them, and a revision's contract results."""

from collections.abc import Sequence

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import locks, outbox
from reviewhub.core.actions.outbox import Job
from reviewhub.evidence.actions import evidence
from reviewhub.evidence.domain.contracts import FileContent, evaluate
from reviewhub.evidence.domain.evidence import Case
from reviewhub.evidence.domain.pull_evidence import Contracts
from reviewhub.evidence.queries import contract_signing, contracts
from reviewhub.models import Contract, DefaultHead, FileVersion, Pull


@transaction.atomic
def ask_for(*, contract: Contract, pull: Pull | None = None) -> None:
    """Enqueues the reads needed to show a signer the file, at the pull's head or default branch."""
    repository_id = locks.repository(contract.repository_id).pk
    if not contract.file:
        return
    if pull is None and not contract_signing.default_head_is_fresh(repository_id):
        outbox.enqueue_unless_pending(
            outbox.Job.READ_DEFAULT_HEAD, contract.pk, repository_id=repository_id
        )
    elif sha := contract_signing.head_of(contract, pull):
        _enqueue_files(contract, pull, sha)


@transaction.atomic
def record_default_head(*, contract: Contract, sha: str) -> None:
    repository = locks.repository(contract.repository_id)
    DefaultHead.objects.update_or_create(
        repository=repository, defaults={"sha": sha, "read_at": clock.now()}
    )
    if sha and contract.file:
        _enqueue_files(contract, None, sha)


@transaction.atomic
def record_file(*, version: FileVersion, content: FileContent | None) -> None:
    repository = locks.repository(version.repository_id)
    version.blob, version.read_at = content.blob if content else "", clock.now()
    if content and not contracts.text_of(repository.pk, content.blob):
        version.text = content.text
    version.save()
    evidence.summarise_commit(repository, version.sha)


@transaction.atomic
def summarise_evidence(*, pull: Pull) -> None:
    pull = locks.pull(pull)
    if pull.is_open:
        evidence.summarise_again(pull)


def for_revision(pull: Pull, cases: Sequence[Case]) -> Contracts | None:
    in_force = contracts.in_force(pull.repository_id)
    critical = contracts.critical_patterns(pull.repository_id)
    if not in_force and not critical:
        return None
    revision = pull.current

    def blob_at(path: str) -> str | None:
        version = version_or_enqueue_read(pull.repository_id, revision.sha, path)
        return version.blob if version.read_at else None

    return evaluate(
        contracts=in_force,
        critical=critical,
        pull_id=pull.pk,
        opened_at=pull.opened_at,
        files=revision.file_changes,
        files_cut_short=revision.files_cut_short,
        cases=cases,
        blob_at=blob_at,
    )


def version_or_enqueue_read(repository_id: int, sha: str, path: str) -> FileVersion:
    """A commit never changes, so each file costs the forge one request a commit."""
    version, _ = FileVersion.objects.get_or_create(repository_id=repository_id, sha=sha, path=path)
    if version.read_at is None:
        outbox.enqueue_unless_pending(
            Job.READ_CONTRACT_FILE, version.pk, repository_id=repository_id
        )
    return version


def _enqueue_files(contract: Contract, pull: Pull | None, sha: str) -> None:
    paths = contracts.paths_at(contract, pull)
    # A forge also says "not found" of a commit that it hides or has not copied yet.
    FileVersion.objects.filter(
        repository_id=contract.repository_id,
        sha=sha,
        path__in=paths,
        blob="",
        read_at__lt=clock.now() - contract_signing.FRESH_FOR,
    ).update(read_at=None)
    for path in paths:
        version_or_enqueue_read(contract.repository_id, sha, path)
