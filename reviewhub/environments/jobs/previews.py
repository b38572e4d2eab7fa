"""Reading what preview hosts say of a pull."""

from datetime import timedelta

from reviewhub.config import clock
from reviewhub.core.actions.enqueue import PreviewCause
from reviewhub.core.adapters.errors import ForgeRefused, NotFound
from reviewhub.core.domain.forge_facts import Run, RunState
from reviewhub.core.jobs.errors import NotYet
from reviewhub.environments.actions import previews
from reviewhub.environments.actions.announcements import record_comments, record_previews
from reviewhub.environments.adapters import announcements
from reviewhub.environments.domain.previews import Preview
from reviewhub.environments.queries.previews import trusted_speakers
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.models import Pull, Repository, Work

VIEWED_LATELY = timedelta(hours=1)


def read_previews(job: Work, repository: Repository) -> None:
    pull_id, _, cause = job.key.partition(":")
    pulls = repository.pulls.select_related("revision__commit")
    pull = pulls.get(pk=int(pull_id))
    if not pull.is_open:
        return
    if cause == PreviewCause.EDIT:
        if wait := previews.seconds_until_next_edit(pull):
            raise NotYet(wait)
        previews.begin_reading_edit(pull=pull)
    if cause != PreviewCause.RUNS and _are_comments_worth_reading(pull, repository):
        _read_comments(pull, repository)
        pull = pulls.get(pk=pull.pk)
    record_previews(pull=pull, statuses=_statuses(pull, repository))


def _read_comments(pull: Pull, repository: Repository) -> None:
    with forge_of(repository.connection) as forge:
        try:
            comments = forge.comments(repository.ref, pull.number)
        except (ForgeRefused, NotFound):
            # A token that may not read comments still finds previews in statuses.
            return
    found, others = announcements.in_comments(
        comments, trusted=trusted_speakers(repository), forge_url=repository.connection.web_url
    )
    record_comments(pull=pull, found=found, others=others)


def _statuses(pull: Pull, repository: Repository) -> list[Preview]:
    commit = pull.current.commit
    runs = [Run(**{**each, "state": RunState(each["state"])}) for each in commit.runs]
    return announcements.in_runs(runs, sha=commit.sha, forge_url=repository.connection.web_url)


def _are_comments_worth_reading(pull: Pull, repository: Repository) -> bool:
    """Without a token every request counts against a small allowance."""
    connection = repository.connection
    if not connection.is_anonymous or connection.quota is None or connection.quota.limit > 1000:
        return True
    is_viewed = pull.viewed_at is not None and clock.now() - pull.viewed_at < VIEWED_LATELY
    return is_viewed or bool(_statuses(pull, repository) or trusted_speakers(repository))
