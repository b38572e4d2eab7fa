"""Enforcing many repositories, but none whose status could not be posted."""

from contextlib import closing
from dataclasses import replace

from reviewhub.accounts.queries.setup import setup_check_of
from reviewhub.core.adapters.errors import ForgeError
from reviewhub.core.domain.forge_facts import ForgeKind, RepositoryFacts
from reviewhub.core.jobs import ask_in_parallel
from reviewhub.forges.actions import setup_checks
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.registry import open_setup
from reviewhub.forges.domain import PermissionCheck
from reviewhub.forges.jobs.connecting import shortfall
from reviewhub.models import Mode, Repository, User
from reviewhub.models.fields import UnreadableSecret
from reviewhub.rollout import actions
from reviewhub.rollout.queries import cannot_sign_in


def enforce(*, repositories: list[Repository], actor: User) -> tuple[int, dict[Repository, str]]:
    """How many changed, and why each of the rest still observes. Call outside any transaction."""
    observed = [each for each in repositories if not each.is_enforced]
    refused = {each: "There is no token." for each in observed if cannot_sign_in(each)}
    with_tokens = [each for each in observed if each.connection.encrypted_token]
    answers = ask_in_parallel(with_tokens, _try_posting)
    for repository, answer in zip(with_tokens, answers, strict=True):
        if isinstance(answer, ForgeError):
            refused[repository] = str(answer)
            continue
        _record(repository, answer)
        if answer.is_fatal:
            refused[repository] = shortfall(answer)
    ready = [each for each in observed if each not in refused]
    return actions.change_modes(repositories=ready, mode=Mode.ENFORCE, actor=actor), refused


def _try_posting(repository: Repository) -> PermissionCheck:
    connection = repository.connection
    try:
        access = Access(connection.web_url, connection.token)
    except UnreadableSecret as error:
        raise ForgeError(str(error)) from None
    # The permission check itself shows whether the account may post.
    facts = RepositoryFacts(
        repository.external_id,
        repository.path,
        repository.default_branch,
        is_private=True,
        can_post=True,
    )
    with closing(open_setup(ForgeKind(connection.kind), access)) as tests:
        return tests.try_posting(facts)


def _record(repository: Repository, check: PermissionCheck) -> None:
    setup_check = setup_check_of(repository)
    others = (each for each in setup_check.permission_checks if each.permission != check.permission)
    setup_checks.record_setup_check(
        repository=repository,
        setup_check=replace(setup_check, permission_checks=(*others, check)),
    )
