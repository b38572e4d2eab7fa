"""Examining the installation. It asks the forges, and changes nothing on them."""

from collections.abc import Iterator

from django.conf import settings
from pydantic import ValidationError
from redis import Redis, RedisError

from reviewhub.accounts.queries import setup
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.forges.domain import is_this_machine_only
from reviewhub.forges.jobs import forge_setup
from reviewhub.policy.queries import policies
from reviewhub.recipes.queries import runners
from reviewhub.system.queries import administration, health
from reviewhub.system.queries.health import ConnectionHealth, Problem, RepositoryHealth

_RETRY = "Once that is mended, run `reviewhub sync`."


def installation_problems() -> Iterator[Problem]:
    if not setup.has_admin():
        fix = "Open the link that `reviewhub serve` prints."
        yield Problem("Accounts", "There is no admin.", fix, is_advice=True)
    if is_this_machine_only(settings.BASE_URL):
        cause = f"Links lead to {settings.BASE_URL}, which only this machine can open."
        yield Problem("Address", cause, "Set REVIEWHUB_BASE_URL.", is_advice=True)
    if settings.DATA_DIR.stat().st_mode & 0o077:
        fix = f"Run: chmod 700 {settings.DATA_DIR}"
        yield Problem("Data directory", "Other users can list it.", fix, is_advice=True)
    try:
        policies.in_force()
    except ValidationError:
        fix = "Replace it with `reviewhub policy import FILE`."
        yield Problem("Policy", "The stored policy cannot be read, so no pull can pass.", fix)
    if settings.REDIS_URL and not _redis_answers():
        yield Problem("Redis", "It does not answer.", "Start it, or correct REVIEWHUB_REDIS_URL.")
    if stalled := health.stalled_jobs(uses_workers=bool(settings.REDIS_URL)):
        yield stalled
    yield from health.machine_problems()
    yield from health.tracker_problems()
    yield from health.issue_problems()
    yield from health.runner_problems(runners.known())
    yield from _unconfirmed_access()
    for failed in health.failed_jobs():
        if failed.repository_id is None:
            yield Problem(failed.doing, failed.cause, _RETRY)


def connection_problems(state: ConnectionHealth) -> Iterator[Problem]:
    if state.has_unreadable_secrets:
        cause = "Its credentials were encrypted under another secret key."
        fix = "Restore REVIEWHUB_SECRET_KEY, or connect its repositories again."
        yield Problem(state.connection.host, cause, fix)
    elif state.connection.kind != ForgeKind.SAMPLE:
        for each in state.repositories:
            yield from _repository_problems(each, may_ask=not state.connection.is_anonymous)


def _repository_problems(state: RepositoryHealth, *, may_ask: bool) -> Iterator[Problem]:
    """Without a token there is nothing to test, and little quota to spend."""
    repository = state.repository
    try:
        if may_ask:
            setup_check = forge_setup.check_again(repository=repository)
            yield from health.problems_in(setup_check, repository)
    except Refused as refusal:
        fix = "If the forge is up and the token is at fault, replace it with `reviewhub connect`."
        yield Problem(repository.full_name, str(refusal), fix)
        return
    if repository.is_enforced and (obstacle := health.status_obstacles().get(repository.pk)):
        yield Problem(repository.full_name, "A pull cannot take the status.", obstacle)
    for failed in state.failed:
        yield Problem(repository.full_name, f"{failed.doing} failed: {failed.cause}", _RETRY)


def _unconfirmed_access() -> Iterator[Problem]:
    fix = "Answer under Settings, Health."
    for repository in administration.unconfirmed_repositories():
        now = "only admins do" if repository.is_restricted else "every account does"
        cause = f"No admin has said who may see it, and {now}."
        yield Problem(repository.full_name, cause, fix, is_advice=True)
    for token in administration.unconfirmed_tokens():
        cause = "It reads restricted repositories, and no admin has confirmed that."
        yield Problem(f"Token {token.name}", cause, fix, is_advice=True)


def _redis_answers() -> bool:
    try:
        with Redis.from_url(
            settings.REDIS_URL, socket_timeout=3, socket_connect_timeout=3
        ) as redis:
            return bool(redis.ping())
    except RedisError:
        return False
