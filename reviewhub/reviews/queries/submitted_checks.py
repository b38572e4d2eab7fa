"""A pull's sign-offs and requests for changes, and whether each still counts."""

from dataclasses import dataclass
from operator import attrgetter

from django.db.models import Exists, OuterRef
from django.template.defaultfilters import pluralize

from reviewhub.core.domain.checks import CheckState, Independence
from reviewhub.core.domain.tiers import Grade, Tier
from reviewhub.core.queries import access
from reviewhub.gate.domain.gate import shortfall
from reviewhub.gate.queries import gate
from reviewhub.intent.domain.intent import Correction
from reviewhub.intent.queries import tickets
from reviewhub.models import AuditEntry, HumanCheck, Pull
from reviewhub.reviews.queries import checks

_GRADES = {
    Grade.NONE: "Not opened",
    Grade.OPENED: "Opened",
    Grade.STAYED: "Stayed",
    Grade.INTERACTED: "Interacted",
    Grade.RAN: "Ran it (self-reported)",
    Grade.RAN_RECORDED: "Ran it (recorded)",
}
_INDEPENDENCE = {
    Independence.INDEPENDENT: "Independent",
    Independence.SELF: "Self-check",
    Independence.DECLARED_INDEPENDENT: "Independent (declared)",
    Independence.DECLARED_SELF: "Self-check (declared)",
}


@dataclass(frozen=True, slots=True)
class SubmittedCheck:
    check: HumanCheck
    labels: list[str]
    # Why a sign-off does not count; empty when it does.
    shortfall: str
    # Both are about the time since a sign-off, and the same for every viewer.
    ticket_was_edited: bool
    intent_was_corrected: bool

    @property
    def is_sign_off(self) -> bool:
        return self.check.state == CheckState.SIGNED_OFF


def of_pull(pull: Pull, terms: Tier | None) -> list[SubmittedCheck]:
    return among(checks.of_pull(pull), pull, terms)


def among(checks: list[HumanCheck], pull: Pull, terms: Tier | None) -> list[SubmittedCheck]:
    """Newest first. `checks` are those of `checks.of_pull`."""
    submitted = sorted(
        (check for check in checks if check.submitted_at), key=attrgetter("sequence", "pk")
    )
    standing = gate.standing_among(submitted, pull)
    sign_offs = [check.pk for check in submitted if check.state == CheckState.SIGNED_OFF]
    changes = _changes_since(pull, sign_offs)
    edited = {pk for pk, was_edited, _ in changes if was_edited}
    corrected = {pk for pk, _, was_corrected in changes if was_corrected}
    return [
        SubmittedCheck(
            check,
            _labels(check, pull, standing),
            _why(check, pull, terms, standing),
            ticket_was_edited=check.pk in edited,
            intent_was_corrected=check.pk in corrected,
        )
        for check in reversed(submitted)
    ]


def _changes_since(pull: Pull, sign_off_ids: list[int]) -> list[tuple[int, bool, bool]]:
    if not sign_off_ids:
        return []
    edits = tickets.edits_after_sign_offs(pull).filter(sign_off=OuterRef("pk"))
    corrections = AuditEntry.objects.filter(
        pull=pull, event__in=list(Correction), at__gt=OuterRef("submitted_at")
    )
    sign_offs = HumanCheck.objects.filter(pk__in=sign_off_ids)
    return list(sign_offs.values_list("pk", Exists(edits), Exists(corrections)))


def _labels(check: HumanCheck, pull: Pull, standing: list[HumanCheck]) -> list[str]:
    independence = access.independence_of(check.reviewer, pull)
    if independence is Independence.UNKNOWN:
        independence = Independence(check.independence)
    had_nothing_to_open = check.grade == Grade.NONE and not check.had_environment
    is_carried = check in standing and check.revision_id != pull.revision_id
    unnamed = [visit for visit in check.visits.all() if visit.counts and visit.build_unverified]
    is_confirmed = all(visit.build_confirmed for visit in unnamed)
    build = "Build confirmed by a reviewer" if is_confirmed else "Build unverified"
    confirmed = len(check.confirmed_keys)
    labels = [
        "No environment, not run" if had_nothing_to_open else _GRADES[Grade(check.grade)],
        _INDEPENDENCE.get(independence, ""),
        build if unnamed else "",
        f"{confirmed} earlier OK{pluralize(confirmed)} confirmed" if confirmed else "",
        "Carried over a clean rebase" if is_carried else "",
    ]
    return [label for label in labels if label]


def _why(check: HumanCheck, pull: Pull, terms: Tier | None, standing: list[HumanCheck]) -> str:
    if check.state != CheckState.SIGNED_OFF:
        return ""
    if check in standing:
        return shortfall(gate.as_sign_off(check, pull), terms) if terms else ""
    then, now = check.revision, pull.current
    if then == now or (now.fingerprint and then.fingerprint == now.fingerprint):
        return f"{check.reviewer.username} sent a later check"
    if then.sha == now.sha:
        return f"Commit {now.sha[:8]} now targets {now.base_branch}, which is another diff"
    if not (then.fingerprint and now.fingerprint):
        return f"Commit {now.sha[:8]} arrived, and an incomplete diff cannot be compared"
    return f"Commit {now.sha[:8]} changed the diff"
