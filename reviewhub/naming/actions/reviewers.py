"""Naming a pull's reviewer, and moving the pull on."""

from collections.abc import Sequence

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks, outbox
from reviewhub.core.actions.errors import NotAllowed, Refused
from reviewhub.gate.domain.stages import CLAIM_LASTS, ReviewerState, Stage
from reviewhub.gate.queries.batch import PullBatch, by_pull
from reviewhub.models import Involvement, Pull, User
from reviewhub.naming import queries
from reviewhub.naming.domain import turns
from reviewhub.naming.domain.choice import ChosenReviewer, UnassignedReason
from reviewhub.naming.domain.turns import TurnEnd, TurnStep
from reviewhub.naming.queries import Roster


def enqueue_naming(batch: PullBatch) -> None:
    """One job for the whole batch, so that re-scoring stays cheap."""
    ready = [p for p in batch.pulls if p.stage == Stage.READY and p.repository.is_enforced]
    if ready:
        repository_id = ready[0].repository_id
        key = f"{repository_id}:{ready[0].pk}" if len(batch.pulls) == 1 else repository_id
        outbox.enqueue(outbox.Job.NAME_REVIEWERS, key, repository_id=repository_id)


@transaction.atomic
def name_each(*, repository_id: int, pull_ids: Sequence[int]) -> bool:
    """Names, keeps, reminds or replaces each pull's reviewer. True if anyone has room left."""
    pulls = {pull.pk: pull for pull in locks.pulls(repository_id, pull_ids) if pull.is_open}
    if not pulls:
        return True
    roster = Roster(next(iter(pulls.values())).repository)
    involved = by_pull(Involvement.objects.filter(pull__in=list(pulls)))
    for pk in filter(pulls.__contains__, pull_ids):
        _Naming(pulls[pk], roster, involved[pk]).update()
    return roster.has_room


@transaction.atomic
def leave_vacant(*, repository_id: int) -> None:
    """For the ready pulls that are left once nobody has room."""
    repository = locks.repository(repository_id)
    vacancy = UnassignedReason.FULL if Roster(repository).pool else UnassignedReason.NOBODY
    queries.unnamed(repository).exclude(vacancy=vacancy).update(vacancy=vacancy)


@transaction.atomic
def pass_on(*, pull: Pull, to: User | None, actor: User) -> None:
    """With nobody given, to the next best."""
    pull = locks.open_pull(pull)
    if not queries.may_pass_on(actor, pull):
        raise NotAllowed("Only its named reviewer or a lead can pass a pull on.")
    if pull.stage == Stage.DONE or not pull.repository.is_enforced:
        raise Refused("This pull needs no check now.")
    _Naming(pull, Roster(pull.repository), list(pull.involvements.all())).pass_on(to, actor)


class _Naming:
    """The decisions about one pull. The caller holds the lock."""

    def __init__(self, pull: Pull, roster: Roster, involved: list[Involvement]) -> None:
        self.pull, self.roster, self.now = pull, roster, clock.now()
        self.involved = {each.reviewer_id: each for each in involved}
        self.current = next((each for each in involved if each.named_at), None)
        is_enforced = pull.repository.is_enforced
        eligible = roster.eligible(pull, self.involved) if is_enforced else []
        self.eligible = {user.pk: user for user in eligible}

    def update(self) -> None:
        if self.pull.stage == Stage.DONE:
            return
        had_reviewer = self.current is not None
        if self.current and self.current.reviewer_id not in self.eligible:
            self._end_turn()
            summary = "withdrew its request: the named reviewer can no longer take it"
            audit.record("reviewer.removed", summary, pull=self.pull)
        if self.pull.stage != Stage.READY or not self.pull.repository.is_enforced:
            return
        if earlier := self._earlier_reviewer():
            self._name(ChosenReviewer(earlier, "checked it before the latest push"), tells=False)
        elif self.current:
            self._keep_time(self.current)
        elif chosen := self._next_best() or self._next_best(again=True):
            self._name(chosen, tells=had_reviewer)
        else:
            self._set_vacancy(
                UnassignedReason.FULL if self._untried(again=True) else UnassignedReason.NOBODY
            )

    def pass_on(self, to: User | None, actor: User) -> None:
        if to is None:
            chosen = self._next_best() or self._next_best(again=True)
            if chosen is None:
                raise Refused("Nobody else is next in line. Choose a person, or keep it.")
            chosen = ChosenReviewer(chosen.id, f"passed on; {chosen.reason}")
        elif to.pk not in self.eligible or (self.current and self.current.reviewer_id == to.pk):
            raise Refused(f"It cannot be passed to {to.username} now.")
        else:
            chosen = ChosenReviewer(to.pk, "chosen by hand")
        if self.current:
            self.current.active_at = None
        self._end_turn(TurnEnd.PASSED)
        self._name(chosen, tells=chosen.id != actor.pk, actor=actor)

    def _earlier_reviewer(self) -> int | None:
        """Whoever it comes back to, unless someone has been named since the push."""
        back = [
            pk
            for pk, each in self.involved.items()
            if ReviewerState(each.state).is_back and pk in self.eligible and not each.turn_end
        ]
        if (current := self.current) and current.named_at:
            is_by_hand = any(each.turn_end == TurnEnd.PASSED for each in self.involved.values())
            is_newer = is_by_hand and current.named_at > self.pull.current.began_at
            if is_newer or current.reviewer_id in back:
                return None
        return min(back, default=None)

    def _keep_time(self, current: Involvement) -> None:
        active = [each.active_at for each in self.involved.values() if each.active_at]
        if any(at > self.now - CLAIM_LASTS for at in active):
            return
        starts = (current.named_at, current.active_at, self.pull.stage_since)
        step = turns.next_step(
            since=max(at for at in starts if at),
            reminded_at=current.reminded_at,
            moves=sum(each.turn_end == TurnEnd.LAPSED for each in self.involved.values()),
            now=self.now,
            zone=self.roster.zone,
        )
        if step is TurnStep.REMIND:
            current.reminded_at, current.is_notice_due = self.now, True
            current.save(update_fields=["reminded_at", "is_notice_due"])
        elif step is TurnStep.MOVE and (chosen := self._next_best()):
            self._end_turn(TurnEnd.LAPSED)
            reason = f"moved on after a working day; {chosen.reason}"
            self._name(ChosenReviewer(chosen.id, reason), tells=True)

    def _untried(self, *, again: bool) -> list[User]:
        """`again` includes those with whom it lapsed, but never one who passed it on."""
        ends = ("", TurnEnd.LAPSED) if again else ("",)
        tried = {
            pk for pk, each in self.involved.items() if each.named_at or each.turn_end not in ends
        }
        return [u for u in self.roster.pool if u.pk in self.eligible and u.pk not in tried]

    def _next_best(self, *, again: bool = False) -> ChosenReviewer | None:
        users = self._untried(again=again)
        return self.roster.choose(self.pull, users) if users and self.roster.has_room else None

    def _name(self, chosen: ChosenReviewer, *, tells: bool, actor: User | None = None) -> None:
        self._end_turn()
        self.roster.loads[chosen.id] += 1
        row = self.involved.get(chosen.id) or Involvement(pull=self.pull, reviewer_id=chosen.id)
        row.named_at, row.named_reason, row.is_notice_due = self.now, chosen.reason, tells
        row.save()
        self._set_vacancy("")
        summary = turns.summary_naming(self.eligible[chosen.id].username) + chosen.reason
        audit.record(turns.NAMED, summary, actor=actor, pull=self.pull)

    def _end_turn(self, end: str = "") -> None:
        if (row := self.current) is None:
            return
        self.roster.loads[row.reviewer_id] -= self.pull.stage == Stage.READY
        row.named_at, row.named_reason, row.reminded_at = None, "", None
        row.turn_end, row.is_notice_due = end or row.turn_end, False
        row.save()
        self.current = None

    def _set_vacancy(self, vacancy: str) -> None:
        if self.pull.vacancy != vacancy:
            self.pull.vacancy = vacancy
            self.pull.save(update_fields=["vacancy"])
