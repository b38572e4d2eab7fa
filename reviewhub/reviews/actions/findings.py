"""Reporting findings, an agent's replies to them, and settling them, which only a person can."""

from collections.abc import Sequence
from dataclasses import dataclass

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue, hooks, locks
from reviewhub.core.actions.errors import NotAllowed, Refused, cleaned
from reviewhub.core.domain.tiers import LOCAL_RUNS, Grade
from reviewhub.core.queries import access
from reviewhub.environments.domain.environments import is_commit_id
from reviewhub.gate.actions import gate
from reviewhub.gate.domain.stages import ReviewerState
from reviewhub.models import Finding, FindingReply, Pull, Revision, Screenshot, User
from reviewhub.policy.actions import file_records
from reviewhub.policy.queries.policies import terms_for
from reviewhub.reviews.actions import checks, follow_ups
from reviewhub.reviews.domain import expectations
from reviewhub.reviews.domain.expectations import Expectation
from reviewhub.reviews.domain.findings import (
    LONGEST_REPLY,
    MAX_REPLIES,
    MAX_SCREENSHOTS,
    TOO_MANY_SCREENSHOTS,
    FindingKind,
    FindingState,
    Picture,
    SeenIn,
    Severity,
)
from reviewhub.reviews.domain.recordings import MAX_PROBLEMS, Recording
from reviewhub.reviews.queries import checks as check_queries
from reviewhub.reviews.queries import findings
from reviewhub.reviews.queries.findings import commit_in


@dataclass(frozen=True, slots=True)
class FindingDraft:
    title: str
    severity: Severity = Severity.BLOCKER
    kind: FindingKind = FindingKind.OTHER
    # None to tell from the reviewer's visits.
    seen_in: SeenIn | None = None
    steps: str = ""
    expected: str = ""
    actual: str = ""
    screenshots: Sequence[Picture] = ()
    # What the finder kept of the probe's draft.
    recording: Recording | None = None
    expectation: Expectation | None = None


@transaction.atomic
def report_finding(*, pull: Pull, finder: User, revision_id: int, report: FindingDraft) -> Finding:
    """Findings outlive pushes, so one seen on an earlier revision is filed there."""
    title = cleaned(report.title, name="The title", limit=300, if_empty="Say what went wrong.")
    pull = locks.open_pull(pull)
    revision = checks.seen_revision(pull, revision_id)
    recording, expectation = report.recording, report.expectation
    element = recording.element if recording else None
    if expectation and (fault := expectations.fault(expectation, element)):
        raise Refused(fault)
    recorded_steps = recording.steps_in_words if recording else ""
    said = {
        "finder": finder,
        "revision": revision,
        "title": " ".join(title.split()),
        "severity": report.severity,
        "steps": f"{recorded_steps}\n{cleaned(report.steps, name='The steps')}".strip(),
        "expected": cleaned(report.expected, name="What you expected"),
        "actual": cleaned(report.actual, name="What happened"),
    }
    if sent_twice := pull.findings.filter(state=FindingState.OPEN, **said).first():
        _attach(sent_twice, report.screenshots)
        return sent_twice
    if recording is None:
        seen_in = report.seen_in or _where(check_queries.grade(finder, pull, revision))
        is_probed = seen_in is SeenIn.ENVIRONMENT
        recording = _probed(finder, pull, revision) if is_probed else Recording()
    else:
        seen_in = SeenIn.ENVIRONMENT
    recorded = recording.model_dump(mode="json", exclude_defaults=True)
    finding = pull.findings.create(
        human_check=checks.start(pull, finder, revision),
        sequence=pull.next_sequence(),
        kind=report.kind,
        seen_in=seen_in,
        page=recording.page,
        errors=recording.errors,
        failed_requests=recording.failed_requests,
        recorded_steps=recorded.get("steps", []),
        element=recorded.get("element"),
        expectation=expectation.model_dump(mode="json") if expectation else None,
        window=recorded.get("window"),
        **said,
    )
    _attach(finding, report.screenshots)
    summary = f"reported a {finding.severity}: {finding.title}"
    audit.record("finding.reported", summary, actor=finder, pull=pull)
    gate.refresh(pull)
    return finding


@transaction.atomic
def resolve_finding(
    *, finding: Finding, actor: User, state: FindingState, reason: str = ""
) -> Finding:
    """Also after the merge, which is when many catches are confirmed. `open` reopens it."""
    reason = cleaned(reason, name="The reason", limit=2000)
    pull = locks.pull(finding.pull)
    finding = pull.findings.get(pk=finding.pk)
    if finding.state == state:
        return finding
    if state is FindingState.OPEN:
        finding.opened_at, finding.resolved_at, finding.resolved_by = clock.now(), None, None
        finding.sequence = pull.next_sequence()
    else:
        _require_may_resolve(finding, pull, actor, state, reason)
        finding.resolved_at, finding.resolved_by = clock.now(), actor
    finding.state, finding.resolution = state, reason
    finding.save()
    verb = {FindingState.OPEN: "reopened", FindingState.FIXED: "marked fixed"}.get(state, state)
    summary = f"{verb}: {finding.title}" + (f" ({reason})" if reason else "")
    audit.record(f"finding.{state}", summary, actor=actor, pull=pull)
    follow_ups.update_list(pull, [finding])
    file_records.recount_bug(pull)
    gate.refresh(pull)
    return finding


@transaction.atomic
def remove_screenshot(*, screenshot: Screenshot, actor: User) -> None:
    """Also after the merge: it may show something that nobody should keep."""
    finding = screenshot.finding
    if not access.may_remove_screenshots(actor, finding):
        raise NotAllowed("Only its finder or a lead can remove a screenshot.")
    removed, _ = finding.screenshots.filter(pk=screenshot.pk).delete()
    if removed:
        summary = f"removed a screenshot from: {finding.title}"
        audit.record("finding.screenshot_removed", summary, actor=actor, pull=finding.pull)


@transaction.atomic
def reply_to_finding(*, finding: Finding, sha: str, text: str, sent_by: str) -> FindingReply:
    """A commit that the pull does not have yet takes effect once it has.

    Naming a commit again only rewords the reply, so a retry cannot call the reviewer back twice.
    """
    sha, text = sha.strip().lower(), cleaned(text, name="The text", limit=LONGEST_REPLY)
    if not is_commit_id(sha):
        raise Refused("The sha must be a commit id: 7 to 64 hexadecimal digits.")
    pull = locks.open_pull(finding.pull)
    finding = pull.findings.select_related("revision").get(pk=finding.pk)
    _require_could_fix(sha, finding, pull)
    known = commit_in(pull.current, sha)
    sha = known or sha
    earlier = list(finding.replies.all())
    for reply in earlier:
        if reply.sha.startswith(sha) or sha.startswith(reply.sha):
            reply.sha, reply.text = max(sha, reply.sha, key=len), text or reply.text
            reply.save(update_fields=["sha", "text"])
            return reply
    if len(earlier) >= MAX_REPLIES:
        raise Refused(f"This finding has {MAX_REPLIES} replies, which is the most.")

    reply = finding.replies.create(sha=sha, text=text, sent_by=sent_by)
    said = f"The agent ({sent_by}) says that {sha[:8]} fixes: {finding.title}"
    audit.record("finding.replied", said, pull=pull)
    is_back = pull.involvements.filter(reviewer=finding.finder_id, state=ReviewerState.FIX_IS_BACK)
    if not known:
        enqueue.pull_read(pull.repository_id, pull.number)
    elif not is_back.exists():
        hooks.fix_offered(pull)
    gate.refresh(pull)
    return reply


def _require_may_resolve(
    finding: Finding, pull: Pull, actor: User, state: FindingState, reason: str
) -> None:
    is_followed_up = finding.state == FindingState.ACCEPTED and access.may_follow_up(actor, finding)
    if not (finding.is_open or is_followed_up):
        raise Refused(f"This finding is already {finding.state}.")
    if state is FindingState.FIXED:
        if not access.may_mark_fixed(actor, finding, pull, terms_for(pull)):
            raise NotAllowed(
                "You asked for this change or wrote part of it, so someone else has to see the fix."
            )
        if not reason and findings.needs_reason_to_fix(finding, pull):
            raise Refused("This is the commit where it was found. Say why it is fixed.")
    elif not access.may_set_aside(actor, finding):
        raise NotAllowed("Only its finder or a lead can accept or dismiss a blocker.")
    elif finding.is_blocker and not reason:
        raise Refused(f"Say why this blocker is {state}.")


def _attach(finding: Finding, pictures: Sequence[Picture]) -> None:
    """Each picture once, however often the form is sent."""
    held = set(finding.screenshots.values_list("digest", flat=True))
    new = {picture.digest: picture for picture in pictures if picture.digest not in held}
    if len(held) + len(new) > MAX_SCREENSHOTS:
        raise Refused(TOO_MANY_SCREENSHOTS)
    for digest, picture in new.items():
        finding.screenshots.create(
            content=picture.content,
            media_type=picture.media_type,
            width=picture.width,
            height=picture.height,
            digest=digest,
        )


def _probed(finder: User, pull: Pull, revision: Revision) -> Recording:
    """The last page and errors that the probe told of. A visit that does not count is left out,
    since it may have been to another build."""
    for visit in check_queries.visits(finder, pull, revision).filter(counts=True).reverse():
        if visit.pages or visit.errors:
            page = visit.pages[-1] if visit.pages else ""
            return Recording(page=page, errors=visit.errors[-MAX_PROBLEMS:])
    return Recording()


def _where(grade: Grade) -> SeenIn:
    if grade in LOCAL_RUNS:
        return SeenIn.LOCAL
    return SeenIn.CODE if grade is Grade.NONE else SeenIn.ENVIRONMENT


def _require_could_fix(sha: str, finding: Finding, pull: Pull) -> None:
    if pull.repository.removed_at:
        raise Refused(f"{pull.repository.full_name} is no longer connected.")
    if not finding.is_open:
        raise Refused(f"This finding is already {finding.state}.")
    if commit_in(finding.revision, sha):
        raise Refused(
            f"The reviewer saw this with {sha[:8]} already in the pull, so that commit does not "
            "fix it. Push a fix, and name the new commit."
        )
