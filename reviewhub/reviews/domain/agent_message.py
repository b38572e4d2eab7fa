"""The comments that ask an agent to fix the open findings."""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum

from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.gate.domain.comments import LONGEST_PART, MAX_BYTES_OF_FINDINGS, counts
from reviewhub.reviews.domain import quoting
from reviewhub.reviews.domain.findings import Severity
from reviewhub.reviews.domain.quoting import OpenFinding


class MessageState(StrEnum):
    PENDING = "pending"
    SENT = "sent"
    FAILED = "failed"


@dataclass(frozen=True, slots=True)
class ChangeRequest:
    # Tells this request's comment from any other's.
    key: str
    forge: ForgeKind
    mention: str
    triggers: tuple[str, ...]
    sha: str
    page_url: str
    findings: Sequence[OpenFinding]
    # Otherwise they are only counted.
    quotes_findings: bool


def message_text(request: ChangeRequest) -> str:
    parts = [
        f"{_address(request)} fix what I found when I tried `{request.sha[:8]}`.",
        *(_findings(request) if request.quotes_findings else _pointer(request)),
        "Reproduce each finding, fix its cause, and add a test that fails without the fix. "
        "Do not weaken existing tests. Push to this branch, and I will check it again.",
        f"[Open in ReviewHub](<{request.page_url}>)",
        # Last, since some agents want their mention at the very start.
        f"<!-- reviewhub:request {request.key} -->",
    ]
    return "\n\n".join(parts)


def still_wrong_text(request: ChangeRequest) -> str:
    """From ReviewHub's own account, after a replay. It speaks for no reviewer."""
    parts = [
        f"{_address(request)} try again: `{request.sha[:8]}` is **still wrong**. "
        "ReviewHub replayed what a reviewer reported, and it failed again.",
        *(_findings(request) if request.quotes_findings else _pointer(request)),
        "Push another fix to this branch. Do not weaken existing tests.",
        f"[Open in ReviewHub](<{request.page_url}>)",
        f"<!-- reviewhub:still-wrong {request.key} -->",
    ]
    return "\n\n".join(parts)


def has_marker_of(comment: str, text: str) -> bool:
    return comment.strip().endswith(text.rpartition("\n")[2])


def _address(request: ChangeRequest) -> str:
    if request.forge is ForgeKind.GITLAB and request.mention.startswith("/"):
        # At the start of a line, GitLab could run it as a quick action.
        return f"Agent: {request.mention} please"
    return f"{request.mention} please" if request.mention else "Please"


def _pointer(request: ChangeRequest) -> list[str]:
    return [
        *counts(tuple(request.findings)),
        "The details are not posted here. Read them with `reviewhub wait`, "
        "or with `get_pull` from ReviewHub's MCP server.",
    ]


def _findings(request: ChangeRequest) -> list[str]:
    worst_first = sorted(request.findings, key=lambda each: list(Severity).index(each.severity))
    parts = [_described(each, request, None) for each in worst_first]
    if _size(parts) <= MAX_BYTES_OF_FINDINGS:
        return [quoting.CAUTION, *parts]
    parts = [_described(each, request, LONGEST_PART) for each in worst_first]
    while _size(parts) > MAX_BYTES_OF_FINDINGS:
        parts.pop()
    rest = f"Shortened to fit, with {len(parts)} of {len(worst_first)} findings. ReviewHub has all."
    return [quoting.CAUTION, *parts, rest]


def _described(finding: OpenFinding, request: ChangeRequest, longest: int | None) -> str:
    lines = [
        f"**Finding {finding.id}** ({finding.severity})",
        quoting.quoted(quoting.in_full(finding, longest=longest), request.triggers),
        *(f"Screenshot: call `get_screenshot` with the id {each}." for each in finding.screenshots),
    ]
    return "\n".join(lines)


def _size(parts: list[str]) -> int:
    return sum(len(part.encode()) + 2 for part in parts)
