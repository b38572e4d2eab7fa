"""Testing a token, requiring the status and adding the webhook. Call outside any transaction."""

from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import replace

from reviewhub.accounts.queries import setup as known
from reviewhub.core.actions.errors import Refused
from reviewhub.core.adapters.errors import (
    ForgeError,
    ForgeRefused,
    ForgeUnavailable,
    NotFound,
    NotOnThisPlan,
    RateLimited,
)
from reviewhub.core.domain.forge_facts import GATE_CONTEXT, ForgeKind, RepositoryFacts
from reviewhub.forges.actions import setup_checks
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.registry import GUIDES, open_setup
from reviewhub.forges.adapters.setup import ForgeSetup
from reviewhub.forges.domain import CheckResult, PermissionCheck, Reachability, SetupCheck, reach
from reviewhub.forges.jobs.forges import current_token, forge_of
from reviewhub.models import PendingJob, Repository, User
from reviewhub.models.fields import UnreadableSecret


def check_token(setup: ForgeSetup, facts: RepositoryFacts, *, will_post: bool) -> SetupCheck:
    """Without `will_post`, only reads are sent."""
    permission_checks = _try_token(setup, facts, will_post=will_post)
    try:
        return replace(_protection(setup, facts), permission_checks=permission_checks)
    except ForgeUnavailable:
        return SetupCheck(permission_checks)


def check_again(*, repository: Repository) -> SetupCheck:
    with _refusing(repository):
        return _check(repository)


def check_setup(job: PendingJob, repository: Repository) -> None:
    _check(repository)


def _check(repository: Repository) -> SetupCheck:
    connection = repository.connection
    try:
        with _setup_of(repository) as (setup, facts):
            setup_check = _protection(setup, facts)
            # Without a token there is nothing to test, and very little quota to spend.
            if not connection.is_anonymous:
                permission_checks = _try_token(setup, facts, will_post=repository.is_enforced)
                setup_check = replace(setup_check, permission_checks=permission_checks)
            has_webhook = CheckResult.UNKNOWN
            if connection.encrypted_token:
                has_webhook = _ask(lambda: setup.has_webhook(facts, connection.webhook_url))
    except RateLimited:
        raise
    except (ForgeError, UnreadableSecret):
        setup_checks.record_failed_check(repository=repository)
        raise
    if has_webhook is CheckResult.UNKNOWN:
        # It may have been added with a token that was not kept.
        has_webhook = known.setup_check_of(repository).has_webhook
    setup_check = replace(setup_check, has_webhook=has_webhook)
    setup_checks.record_token_answer(connection=connection, is_rejected=False)
    setup_checks.record_setup_check(repository=repository, setup_check=setup_check)
    return setup_check


def require_gate(*, repository: Repository, admin_token: str, actor: User) -> None:
    """`admin_token`, if given, is used for this alone and not kept."""
    _refuse_unless_enforced(repository)
    # A required status that never comes would hold every merge.
    setup_check = check_again(repository=repository)
    if any(check.is_fatal for check in setup_check.permission_checks):
        raise Refused("The stored token lacks a permission, so merges would hang. Replace it.")
    if setup_check.plan_limit:
        raise Refused(setup_check.plan_limit)
    with _opened(repository, admin_token) as (setup, facts), _needing_an_admin(repository):
        setup.require_gate(facts)
        if not setup.is_gate_required(facts):
            raise Refused("The forge took the change, but does not show the status as required.")
    setup_checks.record_setup_check(
        repository=repository,
        setup_check=replace(known.setup_check_of(repository), is_required=CheckResult.YES),
        change=f"made {GATE_CONTEXT} required on {facts.default_branch}",
        actor=actor,
    )


def add_webhook(*, repository: Repository, admin_token: str, actor: User) -> None:
    _refuse_unless_enforced(repository)
    connection = repository.connection
    if reach(own_url=connection.webhook_url, forge_url=connection.web_url) is Reachability.NEVER:
        raise Refused(f"{connection.host} cannot reach {connection.webhook_url}. Polling works.")
    with _opened(repository, admin_token) as (setup, facts), _needing_an_admin(repository):
        setup.add_webhook(facts, connection.webhook_url, connection.webhook_secret)
    setup_checks.record_setup_check(
        repository=repository,
        setup_check=replace(known.setup_check_of(repository), has_webhook=CheckResult.YES),
        change="added the webhook",
        actor=actor,
    )


def _refuse_unless_enforced(repository: Repository) -> None:
    if not repository.is_enforced:
        raise Refused(f"{repository.path} is not enforced, so nothing is written to its forge.")


@contextmanager
def _opened(repository: Repository, token: str) -> Iterator[tuple[ForgeSetup, RepositoryFacts]]:
    with _refusing(repository), _setup_of(repository, token) as opened:
        yield opened


@contextmanager
def _refusing(repository: Repository) -> Iterator[None]:
    if repository.removed_at:
        raise Refused(f"{repository.path} has been removed. Connect it again first.")
    try:
        yield
    except (ForgeError, UnreadableSecret) as error:
        raise Refused(str(error)) from None


@contextmanager
def _setup_of(
    repository: Repository, token: str = ""
) -> Iterator[tuple[ForgeSetup, RepositoryFacts]]:
    connection = repository.connection
    with forge_of(connection) as forge:
        # By id, so that we never change another repository that has taken the name.
        facts = forge.repository(repository.external_id)
        access = Access(connection.web_url, token or current_token(connection))
        with closing(open_setup(ForgeKind(connection.kind), access)) as setup:
            yield setup, facts


@contextmanager
def _needing_an_admin(repository: Repository) -> Iterator[None]:
    try:
        yield
    except (ForgeRefused, NotFound) as error:
        needed = GUIDES[ForgeKind(repository.connection.kind)].admin_permission
        raise Refused(f"This takes a token with {needed}. {error}") from None


def _try_token(
    setup: ForgeSetup, facts: RepositoryFacts, *, will_post: bool
) -> tuple[PermissionCheck, ...]:
    writes = [setup.try_posting, setup.try_commenting] if will_post else []
    return (*setup.try_reading(facts), *(attempt(facts) for attempt in writes))


def _protection(setup: ForgeSetup, facts: RepositoryFacts) -> SetupCheck:
    try:
        return SetupCheck(is_required=_ask(lambda: setup.is_gate_required(facts)))
    except NotOnThisPlan as limit:
        return SetupCheck(is_required=CheckResult.NO, plan_limit=str(limit))


def _ask(question: Callable[[], bool]) -> CheckResult:
    try:
        return CheckResult.YES if question() else CheckResult.NO
    except (RateLimited, NotOnThisPlan, ForgeUnavailable):
        # A transient failure must not overwrite the last result.
        raise
    except ForgeError:
        return CheckResult.UNKNOWN
