"""The one comment that ReviewHub keeps on a pull."""

import hashlib
import re
from collections import Counter
from dataclasses import dataclass

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.gate.domain.gate import Decision, Verdict
from reviewhub.policy.domain.change import counted
from reviewhub.reviews.domain import quoting
from reviewhub.reviews.domain.findings import Severity
from reviewhub.reviews.domain.quoting import OpenFinding

MARKER = "<!-- reviewhub:comment "
# GitHub takes 65,536 characters, and some databases behind Gitea as many bytes.
MAX_BYTES_OF_FINDINGS = 50_000
LONGEST_LINE = 500
LONGEST_PART = 1500
STILL_WRONG = (
    "**Still wrong.** ReviewHub replayed an open finding on this commit, and it failed again. "
    "No reviewer has been called. Push another fix."
)

_MARKUP = re.compile(r"[\\`*_\[\]<>&#!|~$]")
_HEADLINES = {
    Verdict.WAIVED: "Waived",
    Verdict.ERROR: "Could not be evaluated",
    Verdict.BLOCKED: "Blocked",
    Verdict.NOT_REQUIRED: "No check needed",
    Verdict.WAITING: "Waiting for a human check",
    Verdict.PASSED: "Checked by a person",
}


@dataclass(frozen=True, slots=True)
class Summary:
    """All that the comment may say. No ticket is in it: the pull's readers may not see that."""

    decision: Decision
    head_sha: str
    page_url: str
    findings: tuple[OpenFinding, ...] = ()
    # Otherwise they are only counted.
    quotes_findings: bool = True
    state: PullState = PullState.OPEN
    is_draft: bool = False
    awaits_only_evidence: bool = False
    is_sent_back_by_replay: bool = False
    # What would wake an agent, and so must not be quoted whole.
    triggers: tuple[str, ...] = ()

    @property
    def deserves_a_comment(self) -> bool:
        """Whether to create a comment. An existing one is updated either way."""
        if self.state is not PullState.OPEN or self.is_draft:
            return False
        needs_a_check = self.decision.verdict in (Verdict.WAITING, Verdict.BLOCKED, Verdict.PASSED)
        return needs_a_check or bool(self.findings)


def comment_text(summary: Summary) -> str:
    parts = [
        f"### ReviewHub: {_headline(summary)}",
        f"At `{summary.head_sha[:8]}`: {_line(summary.decision.reason, summary.triggers)}",
        *([STILL_WRONG] if summary.is_sent_back_by_replay else []),
        *(_findings(summary) if summary.quotes_findings else counts(summary.findings)),
        f"[Open in ReviewHub](<{summary.page_url}>)",
    ]
    return _marked("\n\n".join(parts))


def digest_of(text: str) -> str:
    # Forges may trim a comment, and change its line ends.
    plain = text.replace("\r\n", "\n").strip()
    return hashlib.sha256(plain.encode(errors="replace")).hexdigest()


def is_marked(text: str) -> bool:
    """Anyone can write the marker, so this does not tell whose comment it is."""
    return text.startswith(MARKER)


def is_as_written(text: str) -> bool:
    """The marker holds a digest of the rest, so an echo can be told from someone's edit."""
    return is_marked(text) and digest_of(text) == digest_of(_marked(text.partition("\n")[2]))


def _marked(text: str) -> str:
    return f"{MARKER}{digest_of(text)[:16]} -->\n{text}"


def _headline(summary: Summary) -> str:
    verdict = Verdict.PASSED if summary.decision.is_signed_off else summary.decision.verdict
    if summary.state is PullState.CLOSED:
        return "Closed without merging"
    if summary.state is PullState.OPEN:
        words = "Waiting for evidence" if summary.awaits_only_evidence else _HEADLINES[verdict]
        return words + (" (draft)" if summary.is_draft else "")
    if verdict in (Verdict.WAITING, Verdict.BLOCKED, Verdict.ERROR):
        return "Merged past the gate"
    return f"Merged, {_HEADLINES[verdict].lower()}"


def counts(findings: tuple[OpenFinding, ...]) -> list[str]:
    found = Counter(finding.severity for finding in findings)
    parts = [counted(found[severity], severity) for severity in Severity if found[severity]]
    return [f"Open findings: {', '.join(parts)}."] if parts else []


def _findings(summary: Summary) -> list[str]:
    findings = summary.findings
    if not findings:
        return []
    parts, room = [f"#### Open findings ({len(findings)})", quoting.CAUTION], MAX_BYTES_OF_FINDINGS
    worst_first = sorted(findings, key=lambda each: list(Severity).index(each.severity))
    for shown, finding in enumerate(worst_first):
        part = f"**{finding.severity.capitalize()}:** {_line(finding.title, summary.triggers)}"
        if details := quoting.details(finding, longest=LONGEST_PART):
            part += f"\n\n{quoting.quoted(details, summary.triggers)}"
        room -= len(part.encode()) + 2
        if room < 0:
            return [*parts, f"And {len(findings) - shown} more in ReviewHub."]
        parts.append(part)
    return parts


def _line(text: str, triggers: tuple[str, ...]) -> str:
    """Safe only after other text on its line, where it can start no list or heading."""
    line = quoting.cut(quoting.visible(" ".join(text.split())), LONGEST_LINE)
    return _MARKUP.sub(r"\\\g<0>", quoting.without_triggers(line, triggers))
