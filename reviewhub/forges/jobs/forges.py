"""Opening the forge behind a connection."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import replace
from functools import partial

from reviewhub.config import clock
from reviewhub.core.adapters.errors import ForgeRefused, RateLimited, TokenRejected
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.core.domain.quotas import Quota
from reviewhub.forges.actions import github_apps, replies, repositories, setup_checks
from reviewhub.forges.adapters.base import Access, Forge
from reviewhub.forges.adapters.github.app_forge import InstallationForge
from reviewhub.forges.adapters.registry import open_forge
from reviewhub.forges.jobs.installation_tokens import token_of
from reviewhub.forges.jobs.replies import StoredReplies
from reviewhub.models import Connection


@contextmanager
def forge_of(connection: Connection, *, to_post: bool = False) -> Iterator[Forge]:
    """A limit met by one job holds back every job on the connection."""
    _wait_for_limits(connection, keep_reserve=not connection.is_anonymous and not to_post)
    quotas: list[Quota] = []
    # An installation has no token of its own, so each reply is kept once. Its ETag ends with the
    # token that read it, and GitHub then sends the reply again, at a cost.
    cache = StoredReplies(connection, identity=connection.token)
    access = Access(connection.web_url, connection.token, cache, quotas.append)
    try:
        with closing(_open(connection, access)) as forge:
            yield forge
    except RateLimited as limit:
        hold(connection, limit)
        raise
    except ForgeRefused as refusal:
        if connection.app_id:
            # It may be a suspension whose webhook was lost.
            github_apps.owe_read_unless_owed(connection.app_id)
        elif isinstance(refusal, TokenRejected):
            setup_checks.record_token_answer(connection=connection, is_rejected=True)
        raise
    finally:
        if quotas and quotas[-1] != connection.quota:
            repositories.record_quota(connection_id=connection.pk, quota=quotas[-1])
        if cache.has_grown:
            replies.forget_old_replies(connection_id=connection.pk)


def hold(connection: Connection, limit: RateLimited) -> None:
    repositories.hold_calls(
        connection_id=connection.pk, seconds=limit.wait_seconds, may_grow=limit.is_guess
    )


def current_token(connection: Connection) -> str:
    """For calls made outside `forge_of`."""
    return token_of(connection) if connection.app_id else connection.token


def _open(connection: Connection, access: Access) -> Forge:
    if connection.app is None:
        return open_forge(ForgeKind(connection.kind), access)
    access = replace(access, token=current_token(connection))
    return InstallationForge(access, slug=connection.app.slug, renew=partial(token_of, connection))


def _wait_for_limits(connection: Connection, *, keep_reserve: bool) -> None:
    now = clock.now()
    advice = " A token raises the limit." if connection.is_anonymous else ""
    wait = ((connection.limited_until or now) - now).total_seconds()
    # A wait that has grown since it was asked for means that the clock was set back.
    if 0 < wait <= connection.limited_seconds + clock.SKEW.total_seconds():
        raise RateLimited(
            f"{connection.host} is limiting requests. "
            f"Work goes on at {connection.limited_until:%H:%M} UTC.{advice}",
            wait_seconds=wait,
        )
    quota = connection.quota
    if quota and (wait := quota.wait_seconds(now, keep_reserve=keep_reserve)):
        raise RateLimited(
            f"{connection.host} has a rate limit of {quota.limit} requests, and {quota.remaining} "
            f"are left. Work goes on at {quota.resets_at:%H:%M} UTC.{advice}",
            wait_seconds=wait,
        )
