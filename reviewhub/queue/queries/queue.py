"""The queue: which pulls it lists, and in what order."""

import re
from collections.abc import Collection, Mapping
from dataclasses import dataclass
from enum import StrEnum

from django.db.models import Case, Max, Q, QuerySet, When

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries import access, parameters
from reviewhub.gate.domain.gate import Verdict
from reviewhub.gate.domain.stages import Stage
from reviewhub.models import PendingJob, Pull, User
from reviewhub.queue.queries import filter_options
from reviewhub.queue.queries.filter_options import Named


class Section(StrEnum):
    YOURS = "yours"
    READY = "ready"
    WAITING = "waiting"
    DONE = "done"


class Order(StrEnum):
    RISK = "risk"
    PRIORITY = "priority"
    AGE = "age"


ORDERINGS = {
    Order.RISK: ("-tier_rank", "-score", "id"),
    Order.PRIORITY: ("-priority", "id"),
    Order.AGE: ("opened_at", "id"),
}
_SECTION_RANK = Case(When(stage=Stage.READY, then=0), When(stage=Stage.DONE, then=2), default=1)
# "12", "#12" or "acme/shop#12". Nine digits always fit the column.
_REFERENCE = re.compile(r"(?:(?P<path>[^#]*)#)?(?P<number>[0-9]{1,9})")
_MAX_WORDS = 20
_MAX_TROUBLES = 3
# One failure is often just a race.
_FAILING = (
    PendingJob.objects.filter(failures__gte=2).values_list("repository").annotate(Max("last_error"))
)


@dataclass(frozen=True, slots=True)
class QueueFilters:
    state: PullState = PullState.OPEN
    section: Section | None = None
    order: Order = Order.RISK
    repository_id: int | None = None
    tier: str = ""
    agent: str = ""
    verdict: Verdict | None = None
    # People's pulls too.
    everyone: bool = False
    search: str = ""
    hidden_pull_id: int | None = None


def in_queue_order(pulls: QuerySet[Pull]) -> QuerySet[Pull]:
    """A total order: whose turn it is, then risk."""
    return pulls.order_by(_SECTION_RANK, *ORDERINGS[Order.RISK])


def repositories(viewer: User) -> dict[int, Named]:
    """By id, those whose pulls the viewer's queue lists."""
    return filter_options.named(access.repositories(viewer).filter(removed_at=None))


class _FilterForm(parameters.ParameterForm):
    state = parameters.choice(PullState, default=PullState.OPEN)
    section = parameters.choice(Section)
    order = parameters.choice(Order, default=Order.RISK)
    repository = parameters.text()
    tier = parameters.text()
    agent = parameters.text()
    verdict = parameters.choice(Verdict)
    everyone = parameters.flag()
    q = parameters.text()


def parse_filters(viewer: access.Viewer, params: Mapping[str, str]) -> QueueFilters:
    """Raises ValueError with the cause."""
    given = _FilterForm.read(params)
    return QueueFilters(
        state=given["state"],
        section=given["section"] if given["state"] is PullState.OPEN else None,
        order=given["order"],
        repository_id=parameters.repository_id(given["repository"], viewer),
        tier=given["tier"].lower(),
        agent=given["agent"],
        verdict=given["verdict"],
        everyone=given["everyone"],
        search=given["q"],
        hidden_pull_id=access.hidden_pull_id(viewer),
    )


def matching(repository_ids: Collection[int], filters: QueueFilters) -> QuerySet[Pull]:
    """In every section, since each shows its count whichever is chosen."""
    chosen = {
        "repository_id": filters.repository_id,
        "tier": filters.tier,
        "agent__iexact": filters.agent,
        "verdict": filters.verdict,
        "is_queued": not filters.everyone,
    }
    return Pull.objects.filter(
        ~Q(pk=filters.hidden_pull_id) if filters.hidden_pull_id else Q(),
        *map(_mentions, filters.search.split()[:_MAX_WORDS]),
        state=filters.state,
        repository__in=repository_ids,
        **{lookup: value for lookup, value in chosen.items() if value},
    )


def troubles(names: Mapping[int, Named]) -> list[tuple[str, str]]:
    """Repositories whose work keeps failing, with a cause."""
    causes = dict(_FAILING.all())
    found = [(each.name, causes[pk]) for pk, each in names.items() if causes.get(pk)]
    return found[:_MAX_TROUBLES]


def _mentions(word: str) -> Q:
    # SQLite's LIKE ignores the case of ASCII letters only.
    in_title = Q(title__icontains=word) if word.isascii() else Q(title__iregex=re.escape(word))
    found = in_title | Q(requester__icontains=word.removeprefix("@"))
    if not (reference := _REFERENCE.fullmatch(word)):
        return found
    numbered = Q(number=int(reference["number"]))
    if reference["path"]:
        return numbered & Q(repository__path__iendswith=reference["path"])
    return numbered if word.startswith("#") else numbered | found
