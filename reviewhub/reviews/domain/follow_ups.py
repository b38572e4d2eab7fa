"""The issue that a finding can become when it ships, and who would read it."""

from dataclasses import dataclass
from enum import StrEnum

from reviewhub.core.domain.forge_facts import ForgeKind, PullState
from reviewhub.gate.domain.comments import MAX_BYTES_OF_FINDINGS
from reviewhub.reviews.domain import quoting
from reviewhub.reviews.domain.findings import FindingState
from reviewhub.reviews.domain.quoting import OpenFinding

# Every forge takes 255 characters.
_LONGEST_TITLE = 200
# Ten parts of four-byte characters still fit.
_LONGEST_PART = 1000
_PERMISSIONS = {
    ForgeKind.GITHUB: "Issues: read and write",
    ForgeKind.GITLAB: "the api scope",
    ForgeKind.GITEA: "write:issue",
}


class FollowUpState(StrEnum):
    WAITING = "waiting"
    PENDING = "pending"
    FAILED = "failed"
    FILED = "filed"
    # Someone said that it needs no issue.
    DECLINED = "declined"
    # It was fixed or dismissed, or its pull was closed.
    LAPSED = "lapsed"


UNFILED = (FollowUpState.WAITING, FollowUpState.FAILED)
LISTED = (*UNFILED, FollowUpState.PENDING)


@dataclass(frozen=True, slots=True)
class IssueText:
    title: str
    body: str


@dataclass(frozen=True, slots=True)
class ShippedFinding:
    # Cannot be guessed on the forge, so nobody there can make their issue pass for ours.
    key: str
    finding: OpenFinding
    is_accepted: bool
    reason: str
    sha: str
    pull_url: str
    page_url: str
    triggers: tuple[str, ...]


def ships(finding: FindingState, pull: PullState) -> bool:
    if finding is FindingState.ACCEPTED:
        return pull is not PullState.CLOSED
    return finding is FindingState.OPEN and pull is PullState.MERGED


def issue_text(shipped: ShippedFinding) -> IssueText:
    finding = shipped.finding
    fate = "was accepted" if shipped.is_accepted else "was still open at the merge"
    quote = _quote(shipped, None)
    if len(quote.encode()) > MAX_BYTES_OF_FINDINGS:
        quote = f"{_quote(shipped, _LONGEST_PART)}\n\nShortened to fit."
    pictures = ", with its screenshots" if finding.screenshots else ""
    parts = [
        f"A reviewer reported this {finding.severity} at `{shipped.sha[:8]}` of "
        f"<{shipped.pull_url}>. It {fate}.",
        quoting.CAUTION,
        quote,
        f"[Open the finding in ReviewHub](<{shipped.page_url}>){pictures}",
        marker(shipped.key),
    ]
    line = " ".join(quoting.visible(finding.title).split()) or f"Finding {finding.id}"
    title = quoting.cut(quoting.without_triggers(line, shipped.triggers), _LONGEST_TITLE)
    return IssueText(title, "\n\n".join(parts))


def marker(key: str) -> str:
    return f"<!-- reviewhub:finding {key} -->"


def permission_advice(forge: ForgeKind, *, is_app: bool) -> str:
    if (needed := _PERMISSIONS.get(forge)) is None:
        return ""
    if is_app:
        return f"The App needs “{needed}”, and its installation has to accept that."
    return f"The token needs “{needed}”."


def _quote(shipped: ShippedFinding, longest: int | None) -> str:
    text = quoting.in_full(shipped.finding, longest=longest)
    if shipped.is_accepted and shipped.reason:
        text += f"\nAccepted because: {quoting.cut(shipped.reason, longest)}"
    return quoting.quoted(text, shipped.triggers)
