"""Connecting a repository: ask its forge, then store it."""

from contextlib import closing
from dataclasses import replace

from reviewhub.accounts.queries.setup import setup_check_of
from reviewhub.core.actions import hooks
from reviewhub.core.actions.errors import Refused
from reviewhub.core.adapters.errors import ForgeError, ForgeRefused, NotFound
from reviewhub.core.domain.forge_facts import ForgeKind, RepositoryFacts
from reviewhub.core.queries.repositories import connected
from reviewhub.forges.actions import repositories, setup_checks
from reviewhub.forges.actions.repositories import Audience
from reviewhub.forges.adapters.base import Access, Forge
from reviewhub.forges.adapters.registry import open_forge, open_setup
from reviewhub.forges.adapters.setup import ForgeSetup
from reviewhub.forges.domain import CheckResult, PermissionCheck, SetupCheck
from reviewhub.forges.jobs.addresses import read_address
from reviewhub.forges.jobs.forge_setup import check_token
from reviewhub.models import Mode, Repository, User
from reviewhub.models.fields import UnreadableSecret

CONNECTABLE = [kind for kind in ForgeKind if kind is not ForgeKind.SAMPLE]


class LacksPermission(Refused):
    def __init__(self, path: str, permission_checks: tuple[PermissionCheck, ...]) -> None:
        lacks = (shortfall(check) for check in permission_checks if check.answer is CheckResult.NO)
        super().__init__(f"{path} was not connected. {' '.join(lacks)}")
        self.permission_checks = permission_checks


def shortfall(check: PermissionCheck) -> str:
    return f"The token cannot {check.permission.purpose.lower()}. {check.advice}"


def connect(
    *,
    kind: ForgeKind,
    path: str,
    web_url: str,
    token: str,
    mode: Mode | None,
    audience: Audience | None = None,
    actor: User | None = None,
) -> Repository:
    """A known repository keeps its token, mode and audience, except for those that are given.

    Its pulls are read by background jobs. Call it outside any transaction.
    """
    if kind not in CONNECTABLE:
        raise Refused("Sample repositories exist only in the demo.")
    address, token = read_address(kind, path=path, web_url=web_url), token.strip()
    on_forge = Repository.objects.filter(connection__kind=kind, connection__web_url=address.web_url)
    try:
        by_name = on_forge.filter(path__iexact=address.path).last()
        access = Access(address.web_url, token or _stored_token(by_name))
        _require_token(access, _mode_for(by_name, mode))
        with closing(open_forge(kind, access)) as forge:
            facts = forge.find_repository(address.path)
        # Only the id is sure: the name may have changed since the last poll.
        known = on_forge.filter(external_id=facts.external_id).first()
        access = Access(address.web_url, token or _stored_token(known) or access.token)
        mode = _mode_for(known, mode)
        _require_token(access, mode)
        setup_check = _setup_check(kind, access, facts, mode)
    except ForgeError as error:
        raise Refused(" ".join(str(error).split())) from None
    repository = repositories.add_repository(
        kind=kind,
        web_url=address.web_url,
        token=access.token,
        facts=facts,
        mode=mode,
        audience=audience,
        actor=actor,
    )
    setup_check = replace(setup_check, has_webhook=setup_check_of(repository).has_webhook)
    setup_checks.record_setup_check(repository=repository, setup_check=setup_check)
    hooks.repository_added_by_token(repository)
    return repository


def _stored_token(known: Repository | None) -> str:
    if known and known.connection.app_id and not known.removed_at:
        raise Refused(f"{known.path} is connected through the GitHub App. Change it in Settings.")
    try:
        return known.connection.token if known else ""
    except UnreadableSecret:
        raise Refused("The stored token is under another secret key. Give it again.") from None


def _mode_for(known: Repository | None, asked: Mode | None) -> Mode:
    return asked or (Mode(known.mode) if known else Mode.ENFORCE)


def _require_token(access: Access, mode: Mode) -> None:
    if not access.token and mode is Mode.ENFORCE:
        raise Refused("Posting statuses needs a token. Give one, or only observe.")


def _setup_check(kind: ForgeKind, access: Access, facts: RepositoryFacts, mode: Mode) -> SetupCheck:
    # Without a token there is nothing to test, and very little quota to spend.
    if not access.token:
        return SetupCheck()
    with closing(open_forge(kind, access)) as forge, closing(open_setup(kind, access)) as tests:
        setup_check = check_token(tests, facts, will_post=mode is Mode.ENFORCE)
        if any(check.is_fatal for check in setup_check.permission_checks):
            raise LacksPermission(facts.path, setup_check.permission_checks)
        for other in _sharing_a_replaced_token(kind, access.web_url, access.token, facts):
            _check_still_served(forge, tests, other)
    return setup_check


def _sharing_a_replaced_token(
    kind: ForgeKind, web_url: str, token: str, facts: RepositoryFacts
) -> list[Repository]:
    known = Repository.objects.filter(
        connection__kind=kind, connection__web_url=web_url, external_id=facts.external_id
    ).first()
    try:
        if known is None or known.connection.installation_id or known.connection.token == token:
            return []
    except UnreadableSecret:
        # The others have no working token to lose.
        return []
    return list(connected().filter(connection=known.connection).exclude(pk=known.pk))


def _check_still_served(forge: Forge, tests: ForgeSetup, other: Repository) -> None:
    try:
        facts = forge.repository(other.external_id)
        is_served = not other.is_enforced or not tests.try_posting(facts).is_fatal
    except (NotFound, ForgeRefused):
        is_served = False
    if not is_served:
        raise Refused(
            f"The new token would also be used for {other.path}, where it lacks access. "
            "Give a token that covers both, or remove that repository first."
        )
