"""The Bunnyshell account, syncing its environments, and starting one at most once."""

from collections.abc import Collection, Sequence
from contextlib import suppress
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet

from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue, locks, outbox
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.domain.text import is_web_link
from reviewhub.core.queries.repositories import connected
from reviewhub.environments.actions.environments import announce_environment
from reviewhub.environments.domain.bunnyshell import RemoteEnvironment, named_addresses
from reviewhub.environments.domain.environments import EnvironmentSource, EnvironmentState
from reviewhub.environments.queries import head_shas
from reviewhub.gate.actions import gate
from reviewhub.models import Environment, PendingJob, Pull, User
from reviewhub.models.bunnyshell import BunnyshellAccount, BunnyshellEnvironment

JOBS = (outbox.Job.READ_BUNNYSHELL, outbox.Job.START_ENVIRONMENT)
# Stands in for an environment that has no endpoints yet.
UNNAMED = "Bunnyshell"
LONGEST_START = timedelta(minutes=30)
# How long to wait for a start request that timed out to take effect.
UNANSWERED_START = timedelta(minutes=2)


@transaction.atomic
def save_account(*, api_url: str, token: str, actor: User) -> None:
    account = BunnyshellAccount(pk=1, api_url=api_url, saved_at=clock.now())
    account.token = token
    account.save()
    audit.record("bunnyshell.saved", f"saved a Bunnyshell token for {api_url}", actor=actor)
    enqueue.bunnyshell_reads(Pull.objects.filter(state=PullState.OPEN, repository__in=connected()))


@transaction.atomic
def remove_account(*, actor: User) -> None:
    """The next read finds no account, and so removes the environments that it had found."""
    if BunnyshellAccount.objects.all().delete()[0]:
        audit.record("bunnyshell.removed", "removed the Bunnyshell token", actor=actor)
        outbox.retry_now(PendingJob.objects.filter(kind__in=JOBS))
        linked = BunnyshellEnvironment.objects.values("pull")
        enqueue.bunnyshell_reads(Pull.objects.filter(state=PullState.OPEN, pk__in=linked))


def claim(*, link: BunnyshellEnvironment) -> bool:
    return bool(_same_start(link).filter(start_sent_at=None).update(start_sent_at=clock.now()))


def release(*, link: BunnyshellEnvironment) -> None:
    """Allows the start to be sent again, once the request is known to have had no effect."""
    _same_start(link).update(start_sent_at=None)


def record_event(*, link: BunnyshellEnvironment, event_id: str) -> None:
    _same_start(link).update(start_event_id=event_id)


@transaction.atomic
def record_environments(
    *, pull: Pull, found: Sequence[RemoteEnvironment], ended_events: Collection[str] = ()
) -> None:
    pull = locks.pull(pull)
    if not pull.is_open:
        return
    live = {each.id: each for each in found if each.state is not EnvironmentState.GONE}
    for link in _links(pull).exclude(remote_id__in=live):
        _retire(pull, link, names=list(link.announced))
        link.delete()
    for remote in live.values():
        link, _ = BunnyshellEnvironment.objects.get_or_create(pull=pull, remote_id=remote.id)
        _record(pull, link, remote, has_ended=link.start_event_id in ended_events)


@transaction.atomic
def ask_to_start(*, pull: Pull, environment_id: int, reviewer: User) -> None:
    pull = locks.open_pull(pull)
    environment = _shown(pull).filter(pk=environment_id).first()
    links = (each for each in _links(pull) if environment and environment.name in each.announced)
    link = next(links, None)
    if link and link.start_asked_at:
        return
    if not link or not environment or environment.state != EnvironmentState.STOPPED:
        raise Refused("Only an environment that is stopped on Bunnyshell can be started here.")
    link.start_asked_at = clock.now()
    summary = f"asked Bunnyshell to start {environment.name}"
    audit.record("environment.start_asked", summary, actor=reviewer, pull=pull)
    _set_state(pull, link, EnvironmentState.BUILDING)
    outbox.enqueue(outbox.Job.START_ENVIRONMENT, link.pk, repository_id=pull.repository_id)


@transaction.atomic
def give_up_start(*, pull: Pull, link_id: int, cause: str) -> None:
    pull = locks.pull(pull)
    if link := _links(pull).filter(pk=link_id, start_asked_at__isnull=False).first():
        _end_start(pull, link, failure=cause)
        _set_state(pull, link, EnvironmentState.STOPPED)


def is_overdue(link: BunnyshellEnvironment) -> bool:
    return link.start_asked_at is not None and clock.now() - link.start_asked_at > LONGEST_START


def _same_start(link: BunnyshellEnvironment) -> QuerySet[BunnyshellEnvironment]:
    return BunnyshellEnvironment.objects.filter(pk=link.pk, start_asked_at=link.start_asked_at)


def _record(
    pull: Pull, link: BunnyshellEnvironment, remote: RemoteEnvironment, *, has_ended: bool
) -> None:
    state = _follow_start(pull, link, remote.state, has_ended=has_ended)
    addresses = _addresses(pull, link, remote)
    if not addresses and state is not EnvironmentState.READY:
        known = {name: url for name, (url, _, _) in link.announced.items()}
        addresses = known or {UNNAMED: ""}
    _retire(pull, link, names=[name for name in link.announced if name not in addresses])
    sha = remote.commit(head_shas(pull))
    # Start is offered only on what the API announced, so those are taken back from other sources.
    taken = _shown(pull).filter(state=EnvironmentState.STOPPED)
    taken = taken.exclude(source=EnvironmentSource.HOST_API)
    retaken = set(taken.values_list("name", flat=True) if state is EnvironmentState.STOPPED else ())
    for name, url in addresses.items():
        if link.announced.get(name) != [url, state, sha] or name in retaken:
            _announce(pull, link, name, url, state, sha, is_new_build=remote.is_deploying)
    link.save(update_fields=["announced"])


def _follow_start(
    pull: Pull, link: BunnyshellEnvironment, state: EnvironmentState, *, has_ended: bool
) -> EnvironmentState:
    """The state to show: Bunnyshell goes on saying `stopped` until it gets round to a start."""
    if not link.start_asked_at:
        return state
    if state is EnvironmentState.STOPPED:
        sent_at = None if link.start_event_id else link.start_sent_at
        is_lost = sent_at is not None and clock.now() - sent_at > UNANSWERED_START
        if not (has_ended or is_lost or is_overdue(link)):
            return EnvironmentState.BUILDING
        _end_start(pull, link, failure="Bunnyshell left it stopped.")
    elif state is not EnvironmentState.BUILDING or is_overdue(link):
        _end_start(pull, link)
    return state


def _end_start(pull: Pull, link: BunnyshellEnvironment, failure: str = "") -> None:
    link.start_asked_at, link.start_sent_at, link.start_event_id = None, None, ""
    link.save()
    if failure:
        summary = f"The environment did not start. {failure}"
        audit.record("environment.start_failed", summary, pull=pull)


def _addresses(
    pull: Pull, link: BunnyshellEnvironment, remote: RemoteEnvironment
) -> dict[str, str]:
    """A second environment of one branch has the same components, so its id tells them apart."""
    named = {n: url for n, url in named_addresses(remote.components).items() if is_web_link(url)}
    taken = {name for other in _links(pull).exclude(pk=link.pk) for name in other.announced}
    suffix = f" ({remote.id[:30]})"
    if taken.isdisjoint(named) and not any(name.endswith(suffix) for name in link.announced):
        return named
    return {name + suffix: url for name, url in named.items()}


def _set_state(pull: Pull, link: BunnyshellEnvironment, state: EnvironmentState) -> None:
    for name, (url, _, sha) in list(link.announced.items()):
        _announce(pull, link, name, url, state, sha)
    link.save()


def _retire(pull: Pull, link: BunnyshellEnvironment, *, names: list[str]) -> None:
    for name in names:
        url, _, sha = link.announced[name]
        # At another address, the name has passed to another source.
        ours = _shown(pull).filter(name=name, url=url)
        if not url:
            ours.delete()
            gate.refresh(locks.pull(pull))
        elif ours.exists():
            _announce(pull, link, name, url, EnvironmentState.GONE, sha)
        del link.announced[name]


def _announce(
    pull: Pull,
    link: BunnyshellEnvironment,
    name: str,
    url: str,
    state: EnvironmentState,
    sha: str,
    *,
    is_new_build: bool = False,
) -> None:
    shown = _shown(pull).filter(name=name)
    before = shown.exclude(state=EnvironmentState.GONE).first()
    # An address that the repository does not allow must not hold up the others.
    with suppress(Refused):
        announce_environment(
            repository=pull.repository,
            number=pull.number,
            name=name,
            url=url,
            state=state,
            source=EnvironmentSource.HOST_API,
            sha=sha,
        )
        link.announced[name] = [url, state.value, sha]
        if before and before.runs and not sha and not is_new_build:
            # Stopping and starting build nothing, so they must not make an old build current.
            shown.update(assumed_sha=before.runs, is_confirmed=before.is_confirmed)
            gate.refresh(locks.pull(pull))


def _links(pull: Pull) -> QuerySet[BunnyshellEnvironment]:
    return BunnyshellEnvironment.objects.filter(pull=pull)


def _shown(pull: Pull) -> QuerySet[Environment]:
    return Environment.objects.filter(repository_id=pull.repository_id, number=pull.number)
