"""Tracing a merged fix through the changed lines that are stored for earlier merges."""

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries.changed_lines import files_with_lines
from reviewhub.escapes.domain.tracing import (
    TRACED_FOR,
    Edit,
    Merge,
    Trace,
    Tracer,
    edits_in,
    sources,
)
from reviewhub.models import Pull

MAX_MERGES = 2000


def trace_of(fix: Pull) -> Trace | None:
    """Its suspect's key is a pull's number."""
    assert fix.ended_at is not None
    merged = fix.repository.pulls.filter(
        state=PullState.MERGED,
        base_branch__in=[fix.base_branch, fix.repository.default_branch],
        ended_at__range=(fix.ended_at - TRACED_FOR, fix.ended_at),
    )
    # Forges keep whole seconds.
    earlier = merged.exclude(ended_at=fix.ended_at, number__gte=fix.number)
    newest = earlier.select_related("revision").order_by("-ended_at", "-number")[:MAX_MERGES]
    own_edits = _edits(fix)
    wanted = {line for edit in own_edits for line in edit.removed}
    paths = sources(own_edits, wanted)
    related: list[tuple[Merge, list[Edit]]] = []
    for pull in newest.iterator(100) if paths else ():
        if any(file["path"] in paths for file in pull.current.files):
            related.append((_merge(pull), edits := _edits(pull)))
            paths |= sources(edits, wanted)
            paths |= {edit.previous_path for edit in edits if edit.path in paths}
    tracer = Tracer()
    for merge, edits in reversed(related):
        tracer.add(merge, edits)
    return tracer.add(_merge(fix), own_edits)


def _merge(pull: Pull) -> Merge:
    assert pull.ended_at is not None
    return Merge(pull.number, pull.title, pull.ended_at)


def _edits(pull: Pull) -> list[Edit]:
    return edits_in(files_with_lines([pull.current])[0])
