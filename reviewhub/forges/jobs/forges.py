"""Opening the forge behind a connection, with its token, its limits and its stored replies."""

import hmac
import zlib
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from dataclasses import replace
from datetime import timedelta
from functools import partial

from reviewhub.config import clock
from reviewhub.core.actions import outbox
from reviewhub.core.adapters.errors import (
    ForgeRefused,
    ForgeUnavailable,
    NotFound,
    RateLimited,
    TokenRejected,
)
from reviewhub.core.adapters.http import CachedReply
from reviewhub.core.domain.forge_facts import ForgeKind, Quota
from reviewhub.forges.actions import connections, github_apps, setup_checks
from reviewhub.forges.adapters.base import Access, Forge
from reviewhub.forges.adapters.github.app import AppApi
from reviewhub.forges.adapters.github.app_forge import InstallationForge
from reviewhub.forges.adapters.registry import open_forge
from reviewhub.models import Connection, GitHubApp, InstallationState, StoredReply
from reviewhub.models.fields import UnreadableSecret

# A token has to outlast the job that takes it.
RENEW_BEFORE = timedelta(seconds=outbox.LONGEST_JOB_SECONDS)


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
            github_apps.enqueue_read_unless_pending(connection.app_id)
        elif isinstance(refusal, TokenRejected):
            setup_checks.record_token_answer(connection=connection, is_rejected=True)
        raise
    finally:
        if quotas and quotas[-1] != connection.quota:
            connections.record_quota(connection_id=connection.pk, quota=quotas[-1])
        if cache.has_grown:
            connections.forget_old_replies(connection_id=connection.pk)


def hold(connection: Connection, limit: RateLimited) -> None:
    connections.hold_calls(
        connection_id=connection.pk, seconds=limit.wait_seconds, may_grow=limit.is_guess
    )


def current_token(connection: Connection) -> str:
    """For calls made outside `forge_of`."""
    return token_of(connection) if connection.app_id else connection.token


class StoredReplies:
    def __init__(self, connection: Connection, *, identity: str) -> None:
        """`identity` namespaces the cache."""
        self._connection = connection
        self._identity = identity.encode()
        self.has_grown = False

    def get(self, key: str) -> CachedReply | None:
        row = self._connection.replies.filter(key=self._hashed(key)).first()
        if row is None:
            return None
        connections.note_use(reply=row)
        return CachedReply(zlib.decompress(row.compressed_body), row.etag, row.next_link)

    def put(self, key: str, reply: CachedReply) -> None:
        row = StoredReply(
            connection=self._connection,
            key=self._hashed(key),
            etag=reply.etag,
            next_link=reply.next_link,
            compressed_body=zlib.compress(reply.body),
        )
        connections.keep_reply(reply=row)
        self.has_grown = True

    def _hashed(self, key: str) -> str:
        return hmac.new(self._identity, key.encode(), "sha256").hexdigest()


def api_of(app: GitHubApp) -> AppApi:
    return AppApi(app.web_url, app.external_id, app.private_key)


def token_of(stale: Connection, refused: str = "") -> str:
    """Never returns the `refused` token. Failures raise ForgeUnavailable, so that jobs retry."""
    connection = Connection.objects.select_related("app").get(pk=stale.pk)
    app, installation_id = connection.app, connection.installation_id
    name = f"The GitHub App's installation on {connection.installation_account}"
    state = connection.installation_state
    if app is None or installation_id is None or state != InstallationState.ACTIVE:
        raise ForgeUnavailable(f"{name} is {state}. Work goes on once it is restored on GitHub.")
    expires_at = connection.installation_token_expires_at
    if expires_at and expires_at - clock.now() > RENEW_BEFORE:
        with suppress(UnreadableSecret):
            if (kept := connection.installation_token) not in ("", refused):
                return kept
    try:
        token = api_of(app).mint(installation_id)
    except (ForgeRefused, NotFound) as error:
        # It may be suspended or removed, which the list of installations will tell.
        github_apps.enqueue_read_unless_pending(app.pk)
        raise ForgeUnavailable(f"{name} got no token. {error}") from None
    connections.keep_token(connection=connection, token=token)
    return token.text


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
