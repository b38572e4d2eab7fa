"""Judging a revision's contracts, and asking for the files that it takes. The lock is held."""

from collections.abc import Sequence

from reviewhub.core.actions import work
from reviewhub.core.actions.work import Job
from reviewhub.evidence.domain.contracts import judge
from reviewhub.evidence.domain.evidence import Case
from reviewhub.evidence.domain.pull_evidence import Contracts
from reviewhub.evidence.queries import contracts
from reviewhub.models import FileVersion, Pull


def for_revision(pull: Pull, cases: Sequence[Case]) -> Contracts | None:
    in_force = contracts.in_force(pull.repository_id)
    critical = contracts.critical_patterns(pull.repository_id)
    if not in_force and not critical:
        return None
    revision = pull.current

    def blob_at(path: str) -> str | None:
        version = version_or_owe(pull.repository_id, revision.sha, path)
        return version.blob if version.read_at else None

    return judge(
        contracts=in_force,
        critical=critical,
        pull_id=pull.pk,
        opened_at=pull.opened_at,
        files=revision.file_changes,
        files_cut_short=revision.files_cut_short,
        cases=cases,
        blob_at=blob_at,
    )


def version_or_owe(repository_id: int, sha: str, path: str) -> FileVersion:
    """A commit never changes, so each file costs the forge one request a commit."""
    version, _ = FileVersion.objects.get_or_create(repository_id=repository_id, sha=sha, path=path)
    if version.read_at is None:
        work.owe_unless_owed(Job.READ_CONTRACT_FILE, version.pk, repository_id=repository_id)
    return version
