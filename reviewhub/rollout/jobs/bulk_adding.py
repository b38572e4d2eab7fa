"""Adding many repositories with one token. Call it outside any transaction."""

import re
from contextlib import closing, suppress
from dataclasses import dataclass, field

from django.db import transaction

from reviewhub.core.actions.errors import Refused
from reviewhub.core.adapters.errors import ForgeError
from reviewhub.core.domain.forge_facts import ForgeKind, RepositoryFacts
from reviewhub.core.jobs import ask_in_parallel
from reviewhub.forges.actions import repositories
from reviewhub.forges.actions.repositories import Audience
from reviewhub.forges.adapters.base import Access
from reviewhub.forges.adapters.owners import paths_of_owner
from reviewhub.forges.adapters.registry import open_forge
from reviewhub.forges.jobs import connecting
from reviewhub.forges.jobs.addresses import RepositoryAddress, read_address, whole_address
from reviewhub.models import Mode, Repository, User
from reviewhub.rollout import actions
from reviewhub.rollout.domain.estimates import entries_in

MAX_AT_ONCE = 300

_CREDENTIALS = re.compile(r"(?<=//)[^/]*@")
_HOST_FIRST = re.compile(r"git@|[\w-]+(\.[\w-]+)+(:\d+)?/[^/]+/[^/]")


@dataclass(frozen=True, slots=True)
class AddFailure:
    entry: str
    cause: str


@dataclass(frozen=True, slots=True)
class AddResult:
    added: list[str] = field(default_factory=list)
    already_connected: list[str] = field(default_factory=list)
    failures: list[AddFailure] = field(default_factory=list)

    def fail(self, entry: str, cause: Exception) -> None:
        self.failures.append(AddFailure(_CREDENTIALS.sub("", entry)[:200], str(cause)))


def list_owner(*, kind: ForgeKind, web_url: str, token: str, owner: str) -> list[str]:
    """The addresses of its repositories. `owner` is a name, or the address of its page."""
    page = re.sub(r"/(orgs|groups)/", "/", owner.strip().lstrip("@").rstrip("/"), count=1)
    try:
        address = read_address(kind, path=f"{page}/any", web_url=web_url)
    except Refused as refusal:
        if "OWNER/NAME" not in str(refusal):
            raise
        raise Refused("Give the name of an organisation, user or group, such as acme.") from None
    try:
        access = Access(address.web_url, token.strip())
        paths = paths_of_owner(kind, access, address.path.removesuffix("/any"))
    except ForgeError as error:
        raise Refused(str(error)) from None
    return paths if web_url.strip() else [f"{address.web_url}/{path}" for path in paths]


def add_many(
    *,
    kind: ForgeKind,
    web_url: str,
    token: str,
    pasted: str,
    audience: Audience | None,
    actor: User,
) -> AddResult:
    entries = entries_in(pasted)
    if not entries:
        raise Refused("Paste some repositories, or name their owner.")
    if len(entries) > MAX_AT_ONCE:
        raise Refused(f"That is {len(entries):,} repositories. Add {MAX_AT_ONCE} at a time.")
    outcome = AddResult()
    web_url = web_url.strip() or _first_forge(kind, entries)
    addresses = {}
    for entry in entries:
        try:
            addresses[entry] = _address(kind, entry, web_url)
        except Refused as refusal:
            outcome.fail(entry, refusal)

    def find(address: RepositoryAddress) -> RepositoryFacts:
        with closing(open_forge(kind, Access(address.web_url, token))) as forge:
            return forge.find_repository(address.path)

    answers = ask_in_parallel(list(addresses.values()), find)
    for (entry, address), answer in zip(addresses.items(), answers, strict=True):
        if isinstance(answer, ForgeError):
            outcome.fail(entry, answer)
        elif answer.path not in (*outcome.added, *outcome.already_connected):
            try:
                is_new = _add(kind, Access(address.web_url, token), answer, audience, actor)
                (outcome.added if is_new else outcome.already_connected).append(answer.path)
            except Refused as refusal:
                outcome.fail(entry, refusal)
    return outcome


def _first_forge(kind: ForgeKind, entries: list[str]) -> str:
    """The whole list is held to one forge, so that its token goes to no other."""
    for entry in entries:
        if "://" in entry or _HOST_FIRST.match(entry):
            with suppress(Refused):
                return read_address(kind, path=whole_address(entry), web_url="").web_url
    return read_address(kind, path="any/any", web_url="").web_url


def _address(kind: ForgeKind, entry: str, web_url: str) -> RepositoryAddress:
    host = web_url.partition("://")[2].partition("/")[0]
    if entry.lower().startswith(f"{host.lower()}/"):
        entry = f"{web_url.partition('://')[0]}://{entry}"
    return read_address(kind, path=entry, web_url=web_url)


def _add(
    kind: ForgeKind, access: Access, facts: RepositoryFacts, audience: Audience | None, actor: User
) -> bool:
    """False if it is connected already: it then keeps its mode, token and audience."""
    known = Repository.objects.filter(
        connection__kind=kind, connection__web_url=access.web_url, external_id=facts.external_id
    ).first()
    if known and not known.removed_at:
        return False
    if known:
        # Its old connection gets the token, which must suit the others there too.
        again = connecting.connect(
            kind=kind,
            path=facts.path,
            web_url=access.web_url,
            token=access.token,
            mode=Mode.OBSERVE,
            audience=audience,
            actor=actor,
        )
        actions.enqueue_estimate(again)
        return True
    with transaction.atomic():
        added = repositories.add_repository(
            kind=kind,
            web_url=access.web_url,
            token=access.token,
            facts=facts,
            mode=Mode.OBSERVE,
            audience=audience,
            actor=actor,
        )
        actions.enqueue_estimate(added)
    return True
