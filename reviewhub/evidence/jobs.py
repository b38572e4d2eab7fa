"""Reading a commit's statuses and contracts' files, and summarising evidence again."""

from reviewhub.config import clock
from reviewhub.core.adapters.errors import NotFound
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.evidence.actions import commits, contract_files
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.models import PendingJob, Repository


def read_file(job: PendingJob, repository: Repository) -> None:
    version = repository.file_versions.filter(pk=job.key, read_at=None).first()
    if version is None:
        return
    with forge_of(repository.connection) as forge:
        content = forge.file(repository.ref, version.sha, version.path)
    contract_files.record_file(version=version, content=content)


def read_default_head(job: PendingJob, repository: Repository) -> None:
    with forge_of(repository.connection) as forge:
        try:
            sha = forge.branch_head(repository.ref, repository.default_branch)
        except NotFound:
            sha = ""
    contract_files.record_default_head(contract=repository.contracts.get(pk=job.key), sha=sha)


def summarise_repository(job: PendingJob, repository: Repository) -> None:
    # One transaction per pull, so that sign-offs need not wait for all of them.
    for pull in list(repository.pulls.filter(state=PullState.OPEN).only("repository_id")):
        contract_files.summarise_evidence(pull=pull)


def read_commit(job: PendingJob, repository: Repository) -> None:
    commit = repository.commits.get(pk=int(job.key))
    read_at = clock.now()
    with forge_of(repository.connection) as forge:
        try:
            report = forge.commit_report(repository.ref, commit.sha)
        except NotFound:
            # The forge may drop a commit that was force-pushed away.
            if repository.pulls.filter(head_sha=commit.sha, state=PullState.OPEN).exists():
                raise
            return
    commits.record_report(commit=commit, report=report, read_at=read_at, job=job)
