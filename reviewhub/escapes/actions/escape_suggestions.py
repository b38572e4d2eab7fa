"""Suggesting escapes from reverts and fixes. The caller holds the lock and has saved the pull."""

from reviewhub.core.actions import audit
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries import site
from reviewhub.escapes.domain.escapes import LONGEST_TITLE, EscapeSource, EscapeState
from reviewhub.escapes.queries import escape_suspects, escapes
from reviewhub.models import Escape, Pull
from reviewhub.reviews.domain.findings import Severity

MOST_READ_OUT_OF_ORDER = 20


def suggest_after_merge(pull: Pull) -> None:
    for suspect, source in escape_suspects.named_by(pull).items():
        _suggest(suspect, source, named_by=pull)
    # After an outage, a revert can be read before the merge that it undoes.
    since = pull.repository.pulls.filter(state=PullState.MERGED, ended_at__gte=pull.ended_at)
    others = since.exclude(pk=pull.pk).select_related("revision").order_by("ended_at")
    for later in others[:MOST_READ_OUT_OF_ORDER]:
        if its_source := escape_suspects.named_by(later).get(pull):
            _suggest(pull, its_source, named_by=later)


def _suggest(pull: Pull, source: EscapeSource, *, named_by: Pull) -> None:
    title = f"Reverted: {pull.title}" if source is EscapeSource.REVERT else named_by.title
    title = " ".join(title.split())[:LONGEST_TITLE]
    if any(each.named_by_id == named_by.pk or each.goes_by(title) for each in pull.escapes.all()):
        return
    opened_on = named_by.opened_at.astimezone(site.time_zone()).date()
    Escape.objects.create(
        pull=pull,
        title=title,
        first_title=title,
        found_on=max(opened_on, escapes.merge_day(pull)),
        severity=Severity.BUG,
        link=named_by.web_url,
        state=EscapeState.SUGGESTED,
        source=source,
        named_by=named_by,
    )
    summary = f"The {source} #{named_by.number} suggests an escape: {title}"
    audit.record("escape.suggested", summary, pull=pull)
