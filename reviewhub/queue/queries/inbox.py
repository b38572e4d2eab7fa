"""What makes the queue one viewer's own: whose turn each pull is, and which to offer next."""

from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from itertools import count

from django.db.models import Q

from reviewhub.config import clock
from reviewhub.core.domain.checks import independence
from reviewhub.gate.domain.stages import CLAIM_LASTS, ReviewerState, Stage
from reviewhub.models import Involvement, Pull, User
from reviewhub.queue.queries import queue
from reviewhub.queue.queries.queue import QueueFilters, Section
from reviewhub.queue.queries.rows import OpenPulls, QueueRow

_BATCH = 20


@dataclass(frozen=True, slots=True)
class Inbox:
    """Pulls are given by id."""

    reviewer_states: Mapping[int, ReviewerState]
    # The ready pulls that the viewer is named for.
    named: frozenset[int]
    taken: frozenset[int]
    taken_by_others: Mapping[int, list[str]]
    declared_own: frozenset[int]
    # Each is a host, empty for every forge, and the viewer's login there.
    identities: list[tuple[str, str]]
    email: str

    @property
    def your_turn(self) -> frozenset[int]:
        return (
            self.taken
            | self.named
            | {
                pull
                for pull, reviewer_state in self.reviewer_states.items()
                if reviewer_state.is_back
            }
        )

    def reviewer_state(self, pull_id: int) -> ReviewerState:
        return self.reviewer_states.get(pull_id, ReviewerState.NONE)

    def is_own(self, row: QueueRow, *, host: str) -> bool:
        """Whether the viewer asked for the pull, or wrote a commit of it."""
        return independence(
            requester=row.requester,
            authors=row.commit_authors,
            logins=frozenset(login for on, login in self.identities if on in ("", host)),
            email=self.email,
            asked_for_it=row.id in self.declared_own,
        ).is_self_check


def inbox_of(viewer: User) -> Inbox:
    lapsed_at = clock.now() - CLAIM_LASTS
    reviewer_states, taken, declared_own, others = {}, set(), set(), defaultdict(list)
    found = Involvement.objects.filter(Q(reviewer=viewer) | Q(active_at__gt=lapsed_at))
    columns = ("pull", "reviewer__username", "active_at", "state", "declared_own")
    rows = found.values_list(*columns, "named_at", "pull__stage")
    named = set()
    for pull_id, name, active_at, reviewer_state, is_declared_own, named_at, stage in rows:
        if name != viewer.username:
            others[pull_id].append(name)
            continue
        reviewer_states[pull_id] = ReviewerState(reviewer_state)
        if active_at and active_at > lapsed_at:
            taken.add(pull_id)
        if named_at and stage == Stage.READY:
            named.add(pull_id)
        if is_declared_own:
            declared_own.add(pull_id)
    return Inbox(
        reviewer_states=reviewer_states,
        named=frozenset(named),
        taken=frozenset(taken),
        taken_by_others={pull_id: sorted(names) for pull_id, names in others.items()},
        declared_own=frozenset(declared_own),
        identities=list(viewer.identities.values_list("host", "login")),
        email=viewer.email,
    )


def next_after(pull: Pull, viewer: User) -> QueueRow | None:
    """Their own turn first, then the riskiest that is ready, of those they are free to pass."""
    own, repositories = inbox_of(viewer), queue.repositories(viewer)
    for row in _in_order(OpenPulls(list(repositories), QueueFilters(), list(own.your_turn))):
        if row.id == pull.pk or row.stage not in (Stage.READY, Stage.DONE):
            continue
        host = repositories[row.repository_id].host
        is_own = own.is_own(row, host=host)
        has_signed = own.reviewer_state(row.id) in (ReviewerState.SIGNED, ReviewerState.NOT_COUNTED)
        is_taken = row.id in own.taken_by_others or has_signed
        if not (is_taken or (is_own and row.needs_independence)):
            return row
    return None


def _in_order(pulls: OpenPulls) -> Iterator[QueueRow]:
    for section in (Section.YOURS, Section.READY):
        for start in count(0, _BATCH):
            rows = pulls.rows((section, range(start, start + _BATCH)))[section]
            yield from rows
            if len(rows) < _BATCH:
                break
