"""The pull to offer a reviewer who has just finished one."""

from collections.abc import Iterator
from itertools import count

from reviewhub.gate.domain.stages import Footing, Stage
from reviewhub.models import Pull, User
from reviewhub.queue.queries import inbox, queue
from reviewhub.queue.queries.queue import Filters, Section
from reviewhub.queue.queries.queue_rows import OpenPulls, Row

_BATCH = 20


def after(pull: Pull, viewer: User) -> Row | None:
    """Their own turn first, then the riskiest that is ready, of those they are free to pass."""
    own, repositories = inbox.of(viewer), queue.repositories(viewer)
    for row in _in_order(OpenPulls(list(repositories), Filters(), list(own.your_turn))):
        if row.id == pull.pk or row.stage not in (Stage.READY, Stage.DONE):
            continue
        host = repositories[row.repository_id].host
        is_own = own.is_own(row, host=host)
        has_signed = own.footing(row.id) in (Footing.SIGNED, Footing.NOT_COUNTED)
        is_taken = row.id in own.taken_by_others or has_signed
        if not (is_taken or (is_own and row.needs_independence)):
            return row
    return None


def _in_order(pulls: OpenPulls) -> Iterator[Row]:
    for section in (Section.YOURS, Section.READY):
        for start in count(0, _BATCH):
            rows = pulls.rows((section, range(start, start + _BATCH)))[section]
            yield from rows
            if len(rows) < _BATCH:
                break
