"""The facts that the gate decides on."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from datetime import UTC, datetime
from typing import TypeVar

from django.conf import settings
from django.db.models import Q, QuerySet

from reviewhub.core.domain.checks import CheckState, Independence
from reviewhub.core.domain.forge_facts import GateStatus, PullState
from reviewhub.core.domain.tiers import Grade, Tier
from reviewhub.core.queries import access, site
from reviewhub.evidence.domain import terms as terms_rules
from reviewhub.evidence.domain.terms import GapKind
from reviewhub.gate.domain import gate
from reviewhub.gate.domain.gate import status_for
from reviewhub.models import Commit, Finding, HumanCheck, Pull, Revision, Site, Waiver
from reviewhub.reviews.domain.findings import FindingState, Severity

UNREAD = "ReviewHub has not been able to read this commit's changes yet"
_DIFF = ("revision__files", "revision__commits")
_END_OF_TIME = datetime(9999, 1, 1, tzinfo=UTC)
_Row = TypeVar("_Row", HumanCheck, Waiver)


def facts_for_each(
    pulls: Sequence[Pull], terms: Sequence[Tier | None], *, until: datetime | None = None
) -> list[gate.GateFacts]:
    """In the same few queries, however many pulls there are. `terms` has one for each pull.

    What people did after `until` is left out. Without it all that is stored counts, even if the
    process that stored it has a clock ahead of this one's.
    """
    pause, at = pause_as_of(until) if until else current_pause(), until or _END_OF_TIME
    given = Waiver.objects.filter(pull__in=pulls, given_at__lte=at).order_by("pk")
    waivers = {
        each.pull_id: gate.WaiverFacts(each.lead.username, each.reason, each.sequence)
        for each in _on_current_diffs(given.select_related("lead", "revision").defer(*_DIFF), pulls)
    }
    blockers = defaultdict(list)
    for finding in _open_blockers().filter(pull__in=pulls, opened_at__lte=at):
        blockers[finding.pull_id].append(gate.Blocker(finding.title, finding.sequence))
    sign_offs = _standing_sign_offs(pulls, at)
    every = [
        gate.GateFacts(
            is_agent_work=bool(pull.agent),
            checks_every_pull=pull.repository.checks_every_pull,
            is_drawn=pull.is_drawn,
            failure=pull.scoring_failure if pull.current.is_read else UNREAD,
            pause_reason=pause.pause_reason if pause else "",
            waiver=waivers.get(pull.pk),
            open_blockers=tuple(blockers[pull.pk]),
            sign_offs=tuple(as_sign_off(check, pull) for check in sign_offs[pull.pk]),
        )
        for pull in pulls
    ]
    return [
        _with_evidence(facts, pull.current, tier) if tier and tier.evidence else facts
        for facts, pull, tier in zip(every, pulls, terms, strict=True)
    ]


def open_blockers(pull: Pull) -> QuerySet[Finding]:
    return _open_blockers().filter(pull=pull)


def same_diff(revision: Revision) -> Q:
    """Rows made on this revision, or on one that it is a clean rebase of."""
    same = Q(revision=revision)
    return same | Q(revision__fingerprint=revision.fingerprint) if revision.fingerprint else same


def standing_sign_offs(pull: Pull, *, at: datetime) -> list[HumanCheck]:
    """Each reviewer's latest submitted check of this diff, if it was a sign-off."""
    return _standing_sign_offs([pull], at)[pull.pk]


def standing_among(submitted: Iterable[HumanCheck], pull: Pull) -> list[HumanCheck]:
    """`standing_sign_offs` of checks already read, in the order of their submission."""
    return _last_sign_offs(each for each in submitted if _is_on_current_diff(each, pull))[pull.pk]


def as_sign_off(check: HumanCheck, pull: Pull) -> gate.SignOff:
    # Linking an identity or correcting the requester overrides what was known at the time.
    independence = access.independence_of(check.reviewer, pull)
    if independence is Independence.UNKNOWN:
        independence = Independence(check.independence)
    return gate.SignOff(
        reviewer=check.reviewer.username,
        grade=Grade(check.grade),
        is_independent=independence.is_independent,
        had_environment=check.had_environment,
        is_undeclared=independence is Independence.UNKNOWN,
    )


def is_gated(commit: Commit) -> bool:
    return expected_status(commit) is not None


def expected_status(commit: Commit) -> GateStatus | None:
    """The strictest verdict of the open pulls at this commit or queued in it; None without any."""
    pulls = Pull.objects.filter(repository_id=commit.repository_id).select_related("repository")
    pulls = pulls.only("number", "state", "head_sha", "verdict", "verdict_reason", "repository")
    at_head = pulls.filter(head_sha=commit.sha, state=PullState.OPEN).order_by("pk")
    decisions = [(posted_decision(pull), pull.page_url) for pull in at_head]
    if not decisions:
        decisions = list(_of_members(commit, pulls))
    if not decisions:
        return None
    decision, page_url = min(decisions, key=lambda each: gate.strictness(each[0].verdict))
    return status_for(decision, page_url=page_url)


def posted_decision(pull: Pull, prefix: str = "") -> gate.Decision:
    """As much of the pull's verdict as its forge may be told."""
    decision = gate.Decision(gate.Verdict(pull.verdict), pull.verdict_reason)
    if not pull.repository.posts_findings:
        decision = decision.redacted()
    return replace(decision, reason=prefix + decision.reason)


def current_pause() -> Site | None:
    current = site.current()
    return current if current.is_pause_in_force else None


def pause_as_of(moment: datetime) -> Site | None:
    return Site.objects.filter(paused_at__lte=moment, paused_until__gt=moment).first()


def _with_evidence(facts: gate.GateFacts, revision: Revision, terms: Tier) -> gate.GateFacts:
    if facts.failure or not (facts.is_agent_work or facts.checks_every_pull):
        return facts
    signed = len(gate.counting_sign_offs(facts.sign_offs, terms))
    footprint = terms_rules.footprint_of(
        revision.file_changes, is_cut_short=revision.files_cut_short
    )
    gaps = terms_rules.gaps(revision.evidence, terms, footprint, has_sign_off=signed > 0)
    lacks = {gap.lack for gap in gaps}
    is_for_a_person = (
        signed < terms.sign_offs or facts.open_blockers or GapKind.NEEDS_PERSON in lacks
    )
    return replace(
        facts,
        failed_evidence=tuple(gap.words for gap in gaps if gap.lack is GapKind.FAILED),
        missing_evidence=tuple(gap.words for gap in gaps if gap.lack is not GapKind.FAILED),
        evidence_waits_on_agent=GapKind.FAILED in lacks or (bool(gaps) and not is_for_a_person),
    )


def _open_blockers() -> QuerySet[Finding]:
    return Finding.objects.filter(state=FindingState.OPEN, severity=Severity.BLOCKER).order_by("pk")


def _standing_sign_offs(pulls: Sequence[Pull], at: datetime) -> defaultdict[int, list[HumanCheck]]:
    submitted = (
        HumanCheck.objects.filter(pull__in=pulls, submitted_at__lte=at)
        .select_related("reviewer", "revision")
        .defer(*_DIFF)
        .prefetch_related("reviewer__identities")
        .order_by("sequence", "pk")
    )
    return _last_sign_offs(_on_current_diffs(submitted, pulls))


def _last_sign_offs(submitted: Iterable[HumanCheck]) -> defaultdict[int, list[HumanCheck]]:
    last_words = {(check.pull_id, check.reviewer_id): check for check in submitted}
    standing = defaultdict(list)
    for check in last_words.values():
        if check.state == CheckState.SIGNED_OFF:
            standing[check.pull_id].append(check)
    return standing


def _on_current_diffs(rows: Iterable[_Row], pulls: Sequence[Pull]) -> Iterator[_Row]:
    """`same_diff` for many pulls, each at its own revision."""
    by_key = {pull.pk: pull for pull in pulls}
    for row in rows:
        row.pull = by_key[row.pull_id]
        if _is_on_current_diff(row, row.pull):
            yield row


def _is_on_current_diff(row: HumanCheck | Waiver, pull: Pull) -> bool:
    current = pull.current
    is_rebased = bool(current.fingerprint) and row.revision.fingerprint == current.fingerprint
    return row.revision_id == current.pk or is_rebased


def _of_members(commit: Commit, pulls: QuerySet[Pull]) -> Iterator[tuple[gate.Decision, str]]:
    heads = dict(commit.members.order_by("number").values_list("number", "head_sha"))
    held = {pull.number: pull for pull in pulls.filter(number__in=heads)}
    for number, head_sha in heads.items():
        pull = held.get(number)
        if pull and pull.state == PullState.MERGED:
            continue
        if pull and pull.is_open and pull.head_sha == head_sha:
            yield posted_decision(pull, prefix=f"#{number}: "), pull.page_url
        else:
            unread = gate.Decision(gate.Verdict.WAITING, f"#{number} is still being read")
            yield unread, pull.page_url if pull else f"{settings.BASE_URL}/"
