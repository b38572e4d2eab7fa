"""The contracts in force, and their files as read from the forge."""

from collections.abc import Callable

from django.db.models import Prefetch, QuerySet

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.evidence.domain.contract_tests import NameIndex
from reviewhub.evidence.domain.contracts import Signed, Terms, edit_of
from reviewhub.evidence.domain.evidence import Case
from reviewhub.models import Contract, CriticalPath, FileVersion, Pull, Signature


def with_signatures(rows: QuerySet[Contract]) -> QuerySet[Contract]:
    signatures = Signature.objects.select_related("signer", "pull")
    return rows.prefetch_related(Prefetch("signatures", signatures))


def in_force(repository_id: int) -> list[Terms]:
    """A lapsed signature keeps its contract in force, so that an edit never opens the gate."""
    rows = Contract.objects.filter(repository_id=repository_id, retired_at=None).order_by("pk")
    return [terms_of(row) for row in with_signatures(rows) if row.signatures.all()]


def terms_of(contract: Contract) -> Terms:
    signatures = contract.signatures.all()
    has_landed = any(not each.pull or each.pull.state == PullState.MERGED for each in signatures)
    proposals = [] if has_landed else signatures
    return Terms(
        id=contract.pk,
        name=contract.name,
        requirement=contract.requirement,
        file=contract.file,
        guards=tuple(contract.guards),
        tests=tuple(contract.tests),
        signatures=tuple(
            Signed(each.signer.username, each.path, each.blob, each.pull_id)
            for each in signatures
            if not each.has_lapsed
        ),
        proposed_at=min((each.signed_at for each in proposals), default=None),
        proposed_in=frozenset(each.pull_id for each in proposals if each.pull_id),
    )


def namer(repository_id: int) -> Callable[[Case], str]:
    """Gives the name of the signed contract that a case belongs to, or ""."""
    signed = Contract.objects.filter(
        repository_id=repository_id, retired_at=None, signatures__isnull=False
    )
    owners = {test: name for name, tests in signed.values_list("name", "tests") for test in tests}
    if not owners:
        return lambda case: ""
    index = NameIndex(owners)
    return lambda case: min((owners[test] for test in index.names_for(case)), default="")


def critical_patterns(repository_id: int) -> list[str]:
    rows = CriticalPath.objects.filter(repository_id=repository_id).order_by("pk")
    return list(rows.values_list("pattern", flat=True))


def paths_at(contract: Contract, pull: Pull | None) -> tuple[str, ...]:
    """Where its file may be on that pull, or on the default branch; the likeliest first."""
    paths = terms_of(contract).paths
    edit = edit_of(paths, pull.current.file_changes) if pull else None
    return (edit.path,) if edit else paths


def text_of(repository_id: int, blob: str) -> str:
    kept = FileVersion.objects.filter(repository_id=repository_id, blob=blob).exclude(text="")
    return kept.values_list("text", flat=True).first() or ""
