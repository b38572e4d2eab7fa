"""A reviewer's check of a revision: starting it, answering, and submitting."""

from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field

from django.db import transaction
from django.template.defaultfilters import pluralize

from reviewhub.config import clock
from reviewhub.core.actions import audit, hooks, locks
from reviewhub.core.actions.errors import AnswerConflict, OutdatedRevision, Refused, cleaned
from reviewhub.core.domain.checks import Answer, CheckState, Independence
from reviewhub.core.domain.tiers import Grade
from reviewhub.core.queries import access
from reviewhub.environments import queries as environments
from reviewhub.evidence.actions import commits
from reviewhub.gate.actions import gate
from reviewhub.gate.queries.gate import open_blockers
from reviewhub.intent.queries import intent
from reviewhub.models import CheckItem, HumanCheck, Pull, Revision, User
from reviewhub.policy.queries import policies
from reviewhub.reviews.actions import claims
from reviewhub.reviews.domain.findings import FindingState, Severity
from reviewhub.reviews.queries import checks, last_check

_HOW = {
    Grade.NONE: "without opening the environment",
    Grade.OPENED: "after opening the environment",
    Grade.STAYED: "after time in the environment",
    Grade.INTERACTED: "after using the environment",
    Grade.RAN: "after running it locally (self-reported)",
    Grade.RAN_RECORDED: "after running it locally (recorded)",
}


@dataclass(frozen=True, slots=True)
class Reply:
    answer: Answer
    note: str = ""
    # The answers that the sending tab has seen for this question, to detect a conflicting edit. It
    # may overwrite only one of those; None overwrites anything.
    replaces: "frozenset[Reply] | None" = field(default=None, compare=False)


class NotVisited(Refused):
    def __init__(self) -> None:
        super().__init__("You have not opened or run this revision.")


def seen_revision(pull: Pull, revision_id: int) -> Revision:
    """The revision that a form was showing, which a push may have replaced since."""
    if revision := checks.revision_of(pull, revision_id):
        return revision
    raise OutdatedRevision


def start(pull: Pull, reviewer: User, revision: Revision | None = None) -> HumanCheck:
    """The reviewer's unsubmitted check of the locked pull, begun now if there is none."""
    revision = revision or pull.current
    claims.renew(pull, reviewer)
    if check := checks.started(reviewer, pull, revision):
        return check
    check = HumanCheck.objects.create(
        pull=pull,
        revision=revision,
        reviewer=reviewer,
        # Its findings count even if it is never submitted.
        independence=access.independence_of(reviewer, pull),
    )
    items = checks.checklist_for(pull, intent.for_viewer(reviewer, pull).intent)
    CheckItem.objects.bulk_create(
        CheckItem(
            human_check=check,
            key=item.key,
            text=item.text,
            source=item.source,
            required=item.required,
        )
        for item in items
    )
    commits.follow(revision.commit)
    audit.record("check.started", "started a check", actor=reviewer, pull=pull)
    hooks.pulls_changed([pull])
    return check


def save_answers(
    *, pull: Pull, reviewer: User, revision_id: int, replies: Mapping[str, Reply]
) -> None:
    """Stores draft answers, by item key. If some are refused, the rest are still stored."""
    with transaction.atomic():
        pull = locks.open_pull(pull)
        revision = seen_revision(pull, revision_id)
        conflict, unasked = None, set()
        # A save that was overtaken by the sign-off must not start another check.
        if not _duplicate_of(reviewer, pull, revision, replies):
            check = start(pull, reviewer, revision)
            conflict = _store_replies(check, replies)
            unasked = replies.keys() - set(check.items.values_list("key", flat=True))
    if revision != pull.current:
        raise OutdatedRevision
    if conflict:
        raise conflict
    if any(replies[key].replaces is not None for key in unasked):
        raise Refused("A question that you answered is no longer on the checklist.")


def confirm_earlier(
    *, pull: Pull, reviewer: User, revision_id: int, replies: Mapping[str, Reply]
) -> None:
    """Gives OK to each unanswered question whose last answer, by this reviewer, was OK."""
    with _submitting(pull, reviewer, revision_id, replies) as pull:
        if checks.last_submitted(reviewer, pull):
            raise Refused("You have already sent a check of this revision.")
        if checks.grade(reviewer, pull) is Grade.NONE:
            raise NotVisited
        check = start(pull, reviewer)
        if conflict := _store_replies(check, replies):
            raise conflict
        earlier = pull.human_checks.filter(reviewer=reviewer).exclude(revision=pull.revision_id)
        answers = last_check.latest_answers(list(earlier))
        were_ok = [key for key, each in answers.items() if each.answer == Answer.OK]
        items = check.items.filter(key__in=were_ok, answer="")
        if keys := list(items.values_list("key", flat=True)):
            items.update(answer=Answer.OK)
            check.confirmed_keys += keys
            check.save(update_fields=["confirmed_keys"])
            summary = f"confirmed {len(keys)} earlier OK{pluralize(keys)} in one press"
            audit.record("check.confirmed", summary, actor=reviewer, pull=pull)


def sign_off(
    *,
    pull: Pull,
    reviewer: User,
    revision_id: int,
    replies: Mapping[str, Reply],
    without_visit: bool = False,
    asked_for_it: bool | None = None,
) -> HumanCheck:
    """Submits the reviewer's check as a sign-off, and re-evaluates the gate.

    `without_visit` confirms that they saw the warning about not opening the environment.
    `asked_for_it` is their answer to whether they requested the change.
    """
    with _submitting(pull, reviewer, revision_id, replies) as pull:
        grade = checks.grade(reviewer, pull)
        independence = access.independence_of(reviewer, pull, asked_for_it=asked_for_it)
        last = _duplicate_of(reviewer, pull, pull.current, replies)
        outcome = (CheckState.SIGNED_OFF, grade, independence)
        if last and (last.state, last.grade, last.independence) == outcome:
            return last

        check = start(pull, reviewer)
        if conflict := _store_replies(check, replies):
            raise conflict
        _require_complete(check)
        if grade is Grade.NONE and not without_visit:
            raise NotVisited
        terms = policies.terms_for(pull)
        if independence is Independence.UNKNOWN and terms and terms.independent:
            raise Refused(
                "Say whether you asked for this change: its tier needs someone who did not."
            )
        _submit(check, pull, CheckState.SIGNED_OFF, grade, independence)
        had_nothing_to_open = grade is Grade.NONE and not check.had_environment
        how = "without running it" if had_nothing_to_open else _HOW[grade]
        audit.record("check.signed_off", f"signed off {how}", actor=reviewer, pull=pull)
        gate.refresh(pull)
        return check


def request_changes(
    *, pull: Pull, reviewer: User, revision_id: int, replies: Mapping[str, Reply]
) -> HumanCheck:
    with _submitting(pull, reviewer, revision_id, replies) as pull:
        if not open_blockers(pull).exists():
            raise Refused("Report a blocker first, so that the agent knows what to change.")
        last = _duplicate_of(reviewer, pull, pull.current, replies)
        if last and last.state == CheckState.CHANGES_REQUESTED:
            return last
        check = start(pull, reviewer)
        if conflict := _store_replies(check, replies):
            raise conflict
        grade, independence = checks.grade(reviewer, pull), access.independence_of(reviewer, pull)
        _submit(check, pull, CheckState.CHANGES_REQUESTED, grade, independence)
        audit.record("check.changes_requested", "requested changes", actor=reviewer, pull=pull)
        gate.refresh(pull)
        return check


@contextmanager
def _submitting(
    pull: Pull, reviewer: User, revision_id: int, replies: Mapping[str, Reply]
) -> Iterator[Pull]:
    """A transaction on the locked pull. A stale form's answers are still saved."""
    try:
        with transaction.atomic():
            yield locks.open_pull(pull, revision_id=revision_id)
    except (OutdatedRevision, AnswerConflict):
        if replies:
            save_answers(pull=pull, reviewer=reviewer, revision_id=revision_id, replies=replies)
        raise


def _duplicate_of(
    reviewer: User, pull: Pull, revision: Revision, replies: Mapping[str, Reply]
) -> HumanCheck | None:
    """The submitted check that these replies would duplicate, if any."""
    if checks.started(reviewer, pull, revision):
        return None
    last = checks.last_submitted(reviewer, pull, revision)
    return last if last and replies.items() <= _stored_replies(last).items() else None


def _stored_replies(check: HumanCheck | None) -> dict[str, Reply]:
    items = check.items.exclude(answer="") if check else ()
    return {item.key: Reply(Answer(item.answer), item.note) for item in items}


def _store_replies(check: HumanCheck, replies: Mapping[str, Reply]) -> AnswerConflict | None:
    """Stores the replies, except over an answer that their tab never saw."""
    submitted = checks.last_submitted(check.reviewer, check.pull, check.revision)
    stored = _stored_replies(submitted) | _stored_replies(check)
    items, conflict = list(check.items.filter(key__in=replies)), None
    for item in items:
        sent = replies[item.key]
        reply = Reply(sent.answer, cleaned(sent.note, name="A reason", limit=2000))
        held = stored.get(item.key, reply)
        if held != reply and sent.replaces is not None and held not in sent.replaces:
            reply, conflict = held, conflict or AnswerConflict(item.text)
        item.answer, item.note = reply.answer, reply.note
    CheckItem.objects.bulk_update(items, ["answer", "note"])
    # An answer that is changed is the reviewer's own again. One that is only sent again is not.
    confirmed = {*check.confirmed_keys, *(submitted.confirmed_keys if submitted else ())}
    if confirmed:
        changed = {item.key for item in items if item.answer != Answer.OK}
        changed |= {key for key, reply in stored.items() if reply.answer != Answer.OK}
        check.confirmed_keys = sorted(confirmed - changed)
        check.save(update_fields=["confirmed_keys"])
    return conflict


def _require_complete(check: HumanCheck) -> None:
    items = list(check.items.all())
    if not any(item.answer for item in items):
        raise Refused("Answer the checklist before you sign off.")
    for item in items:
        if item.required and not item.answer:
            raise Refused(f"Still to answer: {item.text}")
        if item.answer == Answer.NOT_APPLICABLE and not item.note:
            raise Refused(f"Say why this does not apply: {item.text}")
        if item.answer == Answer.PROBLEM and not _has_finding(check):
            raise Refused(f"Report a finding for the problem with: {item.text}")


def _has_finding(check: HumanCheck) -> bool:
    """A problem that is already an open finding need not be reported twice."""
    findings = check.pull.findings
    return (
        findings.filter(finder=check.reviewer, revision=check.revision_id).exists()
        or findings.filter(state=FindingState.OPEN).exclude(severity=Severity.NOTE).exists()
    )


def _submit(
    check: HumanCheck, pull: Pull, state: CheckState, grade: Grade, independence: Independence
) -> None:
    check.state, check.submitted_at, check.sequence = state, clock.now(), pull.next_sequence()
    check.tier, check.grade, check.independence = pull.tier, grade, independence
    was_visited = grade.strength >= Grade.OPENED.strength
    is_on_offer = environments.is_any_on_offer(environments.offers(pull))
    check.had_environment = was_visited or is_on_offer
    check.intent_digest = intent.for_viewer(check.reviewer, pull).intent.digest
    check.save()
    claims.end(pull, check.reviewer)
