"""Reading a pull's environments from Bunnyshell, and starting one."""

import logging

from reviewhub.core.actions import enqueue
from reviewhub.core.actions.errors import Refused
from reviewhub.core.adapters.errors import ForgeError, ForgeUnavailable, RateLimited
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.jobs.errors import NotYet
from reviewhub.environments.actions import bunnyshell, bunnyshell_environments, bunnyshell_starts
from reviewhub.environments.adapters.bunnyshell_api import open_bunnyshell
from reviewhub.models import Repository, User, Work
from reviewhub.models.bunnyshell import BunnyshellAccount, BunnyshellEnvironment
from reviewhub.models.fields import UnreadableSecret

logger = logging.getLogger(__name__)

FOLLOW_SECONDS = 5


def connect(*, api_url: str, token: str, actor: User) -> None:
    try:
        with open_bunnyshell(api_url, token) as api:
            api.check_token()
    except ForgeError as error:
        raise Refused(str(error)) from None
    bunnyshell.save_account(api_url=api_url, token=token, actor=actor)


def read_environments(job: Work, repository: Repository) -> None:
    pull = repository.pulls.filter(pk=int(job.key), state=PullState.OPEN).first()
    if pull is None:
        return
    account = BunnyshellAccount.objects.first()
    if account is None or not pull.branch:
        bunnyshell_environments.record_environments(pull=pull, found=())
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
        for link in filter(bunnyshell_environments.is_overdue, starting):
            bunnyshell_environments.give_up_start(pull=pull, link_id=link.pk, cause=str(error))
        raise
    bunnyshell_environments.record_environments(pull=pull, found=found, ended_events=ended)
    if starting.exists():
        raise NotYet(FOLLOW_SECONDS)


def start_environment(job: Work, repository: Repository) -> None:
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
        bunnyshell_starts.release(link=link)
        raise
    except ForgeUnavailable as error:
        logger.warning("A start may not have landed; the readings will tell. %s", error)
    except (ForgeError, UnreadableSecret, Refused) as error:
        bunnyshell_environments.give_up_start(pull=link.pull, link_id=link.pk, cause=str(error))
    finally:
        enqueue.bunnyshell_reads_if_set_up([link.pull])


def _send_once(account: BunnyshellAccount, link: BunnyshellEnvironment) -> None:
    with open_bunnyshell(account.api_url, account.token) as api:
        if bunnyshell_starts.claim(link=link):
            bunnyshell_starts.record_event(link=link, event_id=api.start(link.remote_id))
