"""Queries for signing a contract."""

import hashlib
import json
from datetime import timedelta
from itertools import chain

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.evidence.domain.contracts import edit_of
from reviewhub.evidence.queries import contracts
from reviewhub.models import Contract, DefaultHead, FileVersion, PendingJob, Pull, Signature, User
from reviewhub.policy.queries import policies

FRESH_FOR = timedelta(minutes=1)


def pulls_needing_another_signer(
    user: User, contract: Contract, pull: Pull | None, blob: str
) -> list[Pull]:
    """Whoever asked for one of these cannot sign `blob`, at the pull or on the default branch."""
    pulls = rewriting_pulls(contract, pull, user, blob)
    if pull and pull not in pulls:
        terms = policies.terms_for(pull)
        if terms is None or terms.independent:
            pulls.append(pull)
    return pulls


def head_of(contract: Contract, pull: Pull | None) -> str | None:
    """The pull's head, or the default branch's as last read; None if it never was."""
    if pull:
        return pull.current.sha
    heads = DefaultHead.objects.filter(repository_id=contract.repository_id)
    return heads.values_list("sha", flat=True).first()


def default_head_is_fresh(repository_id: int) -> bool:
    since = clock.now() - FRESH_FOR
    return DefaultHead.objects.filter(repository_id=repository_id, read_at__gt=since).exists()


def version_to_sign(contract: Contract, pull: Pull | None = None) -> FileVersion | None:
    """None until it is read. Its `blob` is empty if there is no such file."""
    paths = contracts.paths_at(contract, pull)
    rows = FileVersion.objects.filter(
        repository_id=contract.repository_id, sha=head_of(contract, pull), path__in=paths
    )
    read = sorted(rows.exclude(read_at=None), key=lambda row: (not row.blob, paths.index(row.path)))
    return read[0] if len(read) == len(paths) else None


def last_signature(contract: Contract, pull: Pull | None) -> Signature | None:
    """What to compare with: another pull's version only if no other was ever signed."""
    return _last(list(contract.signatures.select_related("signer", "pull")), pull)


def rewriting_pulls(contract: Contract, pull: Pull | None, signer: User, blob: str) -> list[Pull]:
    """The pulls whose edits to a signed file would be accepted by signing `blob`.

    We cannot tell a weaker test from a stronger one, so any edit counts. Merged pulls do too, or
    their requester could wait and sign on the default branch.
    """
    signatures = contract.signatures.select_related("pull")
    # Someone's own proposal is theirs to revise until it is merged.
    vouched = [each for each in signatures if each.signer_id != signer.pk or _has_landed(each)]
    last = _last(vouched, pull)
    if last is None or last.blob == blob:
        return []
    merged = contract.repository.pulls.filter(state=PullState.MERGED)
    since = merged.filter(ended_at__gte=last.signed_at.replace(microsecond=0))
    candidates = chain([pull] if pull else [], since.select_related("revision").iterator())
    paths = contracts.terms_of(contract).paths
    return [
        each
        for each in candidates
        if each.current.files_cut_short or edit_of(paths, each.current.file_changes)
    ]


def wording_of(contract: Contract) -> str:
    """Round-trips through the form, to detect that the contract was edited meanwhile."""
    parts = [contract.name, contract.requirement, contract.file, contract.tests, contract.guards]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()


def reading_failure(repository_id: int) -> str:
    failing = PendingJob.objects.filter(
        repository_id=repository_id, kind__in=("read_contract_file", "read_default_head")
    )
    return failing.exclude(last_error="").values_list("last_error", flat=True).first() or ""


def _last(signatures: list[Signature], pull: Pull | None) -> Signature | None:
    ours = (each for each in signatures if _has_landed(each) or each.pull == pull)
    return next(ours, next(iter(signatures), None))


def _has_landed(signature: Signature) -> bool:
    return signature.pull is None or signature.pull.state == PullState.MERGED
