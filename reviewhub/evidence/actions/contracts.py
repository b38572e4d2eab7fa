"""The register: drafting, signing, altering and retiring contracts, and the critical paths."""

from collections.abc import Sequence

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, hooks, locks, outbox
from reviewhub.core.actions.errors import NotAllowed, Refused
from reviewhub.core.domain.checks import Independence
from reviewhub.core.queries import access
from reviewhub.evidence.actions import contract_fields, evidence
from reviewhub.evidence.domain.contracts import ContractKind
from reviewhub.evidence.queries import contract_signing, contracts
from reviewhub.models import Contract, CriticalPath, Finding, Pull, Repository, Signature, User

# What a signer vouches for: that this file, under these names, checks this requirement.
_SIGNED_FIELDS = ("requirement", "file", "tests")


@transaction.atomic
def draft(
    *,
    repository: Repository,
    actor: User,
    name: str,
    requirement: str,
    kind: str = ContractKind.PROPERTY,
    guards: Sequence[str] = (),
    file: str = "",
    tests: Sequence[str] = (),
    finding: Finding | None = None,
) -> Contract:
    """A draft has no effect on any pull."""
    locks.repository(repository.pk)
    contract = Contract(repository=repository, drafted_by=actor, drafted_from=finding)
    _fill(contract, name, requirement, kind, guards, file, tests)
    contract.save()
    pull = finding.pull if finding else None
    summary = f"Drafted the contract “{contract.name}”"
    audit.record("contract.drafted", summary, actor=actor, pull=pull, repository=repository)
    return contract


@transaction.atomic
def alter(
    *,
    contract: Contract,
    actor: User,
    name: str,
    requirement: str,
    kind: str,
    guards: Sequence[str],
    file: str,
    tests: Sequence[str],
    wording: str | None = None,
) -> None:
    contract = _locked_to_alter(contract, actor)
    _refuse_if_edited(contract, wording)
    fields = ("name", "kind", "guards", *_SIGNED_FIELDS)
    before = {field: getattr(contract, field) for field in fields}
    _fill(contract, name, requirement, kind, guards, file, tests)
    changes = {
        field: f"{field} from “{_in_words(old)}” to “{_in_words(getattr(contract, field))}”"
        for field, old in before.items()
        if old != getattr(contract, field)
    }
    if not changes:
        return
    summary = f"Changed the contract “{contract.name}”: {'; '.join(changes.values())}"
    if contract.signatures.exists():
        if missing := contract.missing:
            raise Refused(f"A signed contract needs {missing}. To end it, retire it.")
        if changes.keys() & _SIGNED_FIELDS:
            contract.signatures.update(has_lapsed=True)
            summary += ". It needs signing again"
        _enqueue_summaries(contract.repository_id)
    contract.save()
    audit.record("contract.altered", summary, actor=actor, repository=contract.repository)


@transaction.atomic
def sign(
    *,
    contract: Contract,
    signer: User,
    blob: str,
    pull: Pull | None = None,
    asked_for_it: bool | None = None,
    wording: str | None = None,
) -> Signature:
    """At the pull's head, else on the default branch. `blob` and `wording` are what was shown.

    The file must have been read: see `contract_files.ask_for` and `version_to_sign`.
    """
    contract = _locked(contract)
    pull = locks.open_pull(pull) if pull else None
    if pull and pull.repository_id != contract.repository_id:
        raise Refused("That pull is in another repository.")
    declared = _check_signer(signer, contract, pull, blob, asked_for_it)
    _refuse_if_edited(contract, wording)
    if missing := contract.missing:
        raise Refused(f"Before it is signed, this contract needs {missing}.")
    version = contract_signing.version_to_sign(contract, pull)
    if version is None or version.blob != blob:
        raise Refused("The file has moved on since you read it. Read it again before you sign.")
    if not blob or not contracts.text_of(contract.repository_id, blob):
        raise Refused(f"{version.path} is missing or cannot be shown, so it cannot be signed.")
    last = contract.signatures.filter(pull=pull, has_lapsed=False).first()
    if last and (last.signer, last.blob, last.path) == (signer, blob, version.path):
        return last
    signature = contract.signatures.create(
        signer=signer, blob=blob, path=version.path, sha=version.sha, pull=pull
    )
    summary = f"Signed the contract “{contract.name}”: {version.path} as {blob[:8]}{declared}"
    audit.record(
        "contract.signed", summary, actor=signer, pull=pull, repository=contract.repository
    )
    if pull:
        evidence.summarise_again(pull)
    _enqueue_summaries(contract.repository_id)
    return signature


@transaction.atomic
def retire(*, contract: Contract, actor: User, reason: str) -> None:
    contract = _locked_to_alter(contract, actor)
    reason = contract_fields.reason(reason)
    contract.retired_at = clock.now()
    contract.save()
    summary = f"Retired the contract “{contract.name}”: {reason}"
    audit.record("contract.retired", summary, actor=actor, repository=contract.repository)
    if contract.signatures.exists():
        _enqueue_summaries(contract.repository_id)
    if contract.drafted_test and contract.drafted_from:
        hooks.pulls_changed([contract.drafted_from.pull])


@transaction.atomic
def set_critical_paths(
    *,
    repository: Repository,
    actor: User,
    patterns: Sequence[str],
    replacing: Sequence[str] | None = None,
) -> None:
    """`replacing` is the list that the person was looking at."""
    if not access.may_keep_critical_paths(actor):
        raise NotAllowed("Only a lead can change the critical paths.")
    locks.repository(repository.pk)
    before, after = contracts.critical_patterns(repository.pk), contract_fields.patterns(patterns)
    if after == before:
        return
    if replacing is not None and list(replacing) != before:
        raise Refused("Someone changed the critical paths meanwhile. Compare, then save again.")
    repository.critical_paths.all().delete()
    CriticalPath.objects.bulk_create(
        CriticalPath(repository=repository, pattern=pattern) for pattern in after
    )
    summary = f"Changed the critical paths from “{_in_words(before)}” to “{_in_words(after)}”"
    audit.record("contract.critical_paths", summary, actor=actor, repository=repository)
    _enqueue_summaries(repository.pk)


def _locked(stale: Contract) -> Contract:
    repository = locks.repository(stale.repository_id)
    contract = repository.contracts.get(pk=stale.pk)
    if contract.retired_at:
        raise Refused("This contract is retired.")
    return contract


def _locked_to_alter(stale: Contract, actor: User) -> Contract:
    contract = _locked(stale)
    if not access.may_alter_contract(actor, contract):
        raise NotAllowed("Only a lead can change or retire a contract once it is signed.")
    return contract


def _refuse_if_edited(contract: Contract, wording: str | None) -> None:
    if wording is not None and wording != contract_signing.wording_of(contract):
        raise Refused("Someone edited this contract meanwhile. Read it again before you send.")


def _check_signer(
    signer: User, contract: Contract, pull: Pull | None, blob: str, asked_for_it: bool | None
) -> str:
    """Gives what the audit log should add about the signer's independence."""
    guarded = contract_signing.pulls_needing_another_signer(signer, contract, pull, blob)
    known = {access.independence_of(signer, each, asked_for_it=asked_for_it) for each in guarded}
    if not access.may_sign_contract(signer, guarded) or any(each.is_self_check for each in known):
        raise NotAllowed("Someone who did not ask for this pull must sign its version.")
    if Independence.UNKNOWN in known:
        raise Refused("Say whether you asked for this pull.")
    if pull:
        known.add(access.independence_of(signer, pull, asked_for_it=asked_for_it))
    if any(each.is_self_check for each in known):
        return ", on a pull that they asked for"
    is_declared = Independence.DECLARED_INDEPENDENT in known
    return ", declaring that they did not ask for the pull" if is_declared else ""


def _fill(
    contract: Contract,
    name: str,
    requirement: str,
    kind: str,
    guards: Sequence[str],
    file: str,
    tests: Sequence[str],
) -> None:
    contract.name = contract_fields.name(name)
    contract.requirement = contract_fields.requirement(requirement)
    contract.kind, contract.guards = contract_fields.kind(kind), contract_fields.patterns(guards)
    contract.file, contract.tests = contract_fields.file(file), contract_fields.tests(tests)
    others = contract.repository.contracts.filter(retired_at=None).exclude(pk=contract.pk)
    if others.filter(name=contract.name).exists():
        raise Refused(f"This repository already has a contract named “{contract.name}”.")


def _in_words(value: str | list[str]) -> str:
    return value if isinstance(value, str) else ", ".join(value)


def _enqueue_summaries(repository_id: int) -> None:
    outbox.enqueue(outbox.Job.SUMMARISE_EVIDENCE, repository_id, repository_id=repository_id)
