"""Reading a pull's environments from its forge, preview hosts and Bunnyshell, and starting one."""

import logging
from datetime import timedelta

from reviewhub.config import clock
from reviewhub.core.actions import enqueue
from reviewhub.core.actions.enqueue import PreviewCause
from reviewhub.core.actions.errors import Refused
from reviewhub.core.actions.outbox import NotYet
from reviewhub.core.adapters.errors import (
    ForgeError,
    ForgeRefused,
    ForgeUnavailable,
    NotFound,
    RateLimited,
)
from reviewhub.core.domain.forge_facts import PullState, Run, RunState
from reviewhub.environments.actions import announcements as announcements_actions
from reviewhub.environments.actions import bunnyshell
from reviewhub.environments.actions.announcements import record_comments, record_previews
from reviewhub.environments.actions.deployments import record_deployments
from reviewhub.environments.adapters import announcements
from reviewhub.environments.adapters.bunnyshell_api import open_bunnyshell
from reviewhub.environments.domain.previews import Preview
from reviewhub.environments.queries import trusted_speakers
from reviewhub.forges.jobs.forges import forge_of
from reviewhub.models import PendingJob, Pull, Repository, User
from reviewhub.models.bunnyshell import BunnyshellAccount, BunnyshellEnvironment
from reviewhub.models.fields import UnreadableSecret

VIEWED_LATELY = timedelta(hours=1)
logger = logging.getLogger(__name__)
FOLLOW_SECONDS = 5


def read_deployments(job: PendingJob, repository: Repository) -> None:
    pull = repository.pulls.get(pk=int(job.key))
    if not pull.is_open:
        return
    # Some hosts deploy the forge's test merge of the head.
    shas = filter(None, (pull.head_sha, pull.merge_sha))
    with forge_of(repository.connection) as forge:
        try:
            found = [each for sha in shas for each in forge.deployments(repository.ref, sha)]
        except ForgeRefused:
            # The permission is optional, and the repository's settings say that it is missing.
            return
    if found:
        record_deployments(pull=pull, found=found)


def read_previews(job: PendingJob, repository: Repository) -> None:
    pull_id, _, cause = job.key.partition(":")
    pulls = repository.pulls.select_related("revision__commit")
    pull = pulls.get(pk=int(pull_id))
    if not pull.is_open:
        return
    if cause == PreviewCause.EDIT:
        if wait := announcements_actions.seconds_until_next_edit(pull):
            raise NotYet(wait)
        announcements_actions.begin_reading_edit(pull=pull)
    if cause != PreviewCause.RUNS and _are_comments_worth_reading(pull, repository):
        _read_comments(pull, repository)
        pull = pulls.get(pk=pull.pk)
    record_previews(pull=pull, statuses=_statuses(pull, repository))


def connect(*, api_url: str, token: str, actor: User) -> None:
    try:
        with open_bunnyshell(api_url, token) as api:
            api.check_token()
    except ForgeError as error:
        raise Refused(str(error)) from None
    bunnyshell.save_account(api_url=api_url, token=token, actor=actor)


def read_environments(job: PendingJob, repository: Repository) -> None:
    pull = repository.pulls.filter(pk=int(job.key), state=PullState.OPEN).first()
    if pull is None:
        return
    account = BunnyshellAccount.objects.first()
    if account is None or not pull.branch:
        bunnyshell.record_environments(pull=pull, found=())
        return
    starting = BunnyshellEnvironment.objects.filter(pull=pull, start_asked_at__isnull=False)
    events = list(starting.exclude(start_event_id="").values_list("start_event_id", flat=True))
    try:
        with open_bunnyshell(account.api_url, account.token) as api:
            # Events first, so that the state read next is no older than their end.
            ended = set(filter(api.has_ended, events))
            found = api.environments(repository_url=repository.web_url, branch=pull.branch)
    except (ForgeError, UnreadableSecret) as error:
        # While it shows as building, reviewers are told to wait and cannot report a local run.
        for link in filter(bunnyshell.is_overdue, starting):
            bunnyshell.give_up_start(pull=pull, link_id=link.pk, cause=str(error))
        raise
    bunnyshell.record_environments(pull=pull, found=found, ended_events=ended)
    if starting.exists():
        raise NotYet(FOLLOW_SECONDS)


def start_environment(job: PendingJob, repository: Repository) -> None:
    asked = BunnyshellEnvironment.objects.filter(pk=int(job.key), start_asked_at__isnull=False)
    link = asked.select_related("pull").first()
    account = BunnyshellAccount.objects.first()
    if link is None or account is None:
        return
    try:
        if not link.pull.is_open:
            raise Refused(f"The pull was {link.pull.state} first.")
        _send_once(account, link)
    except RateLimited:
        bunnyshell.release(link=link)
        raise
    except ForgeUnavailable as error:
        logger.warning("A start request may have failed; the next poll will show. %s", error)
    except (ForgeError, UnreadableSecret, Refused) as error:
        bunnyshell.give_up_start(pull=link.pull, link_id=link.pk, cause=str(error))
    finally:
        enqueue.bunnyshell_reads_if_set_up([link.pull])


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


def _send_once(account: BunnyshellAccount, link: BunnyshellEnvironment) -> None:
    with open_bunnyshell(account.api_url, account.token) as api:
        if bunnyshell.claim(link=link):
            bunnyshell.record_event(link=link, event_id=api.start(link.remote_id))
