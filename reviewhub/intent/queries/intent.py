"""What a pull was asked to do, as far as a viewer may read it."""

import re
from dataclasses import dataclass, replace
from functools import cached_property

from django.db.models import Exists, OuterRef, QuerySet

from reviewhub.core.domain.changed_lines import Quote
from reviewhub.core.domain.file_kinds import FileKind, kind_of
from reviewhub.core.domain.text import is_web_link
from reviewhub.core.queries import access
from reviewhub.intent.domain.intent import Intent, IntentSource, IntentText
from reviewhub.intent.queries import tickets
from reviewhub.intent.queries.tickets import ViewedTicket
from reviewhub.models import HumanCheck, Pull, Ticket, TicketEdit
from reviewhub.policy.domain.change import Reason, file_name


@dataclass(frozen=True, slots=True)
class ViewedEdit:
    source: ViewedTicket
    signers: list[str]
    # None for a viewer who may not read the ticket.
    before: TicketEdit | None


@dataclass(frozen=True)
class ViewedIntent:
    """Only `intent` is read at once; the rest is for the page."""

    intent: Intent
    pull: Pull
    _tickets: list[ViewedTicket]

    @property
    def sources(self) -> list[ViewedTicket]:
        return [each for each in self._tickets if each.ticket.is_attached]

    @property
    def task_url(self) -> str:
        return self.pull.agent_task_url if is_web_link(self.pull.agent_task_url) else ""

    @property
    def is_corrected(self) -> bool:
        return bool(self.pull.pasted_request) or any(
            each.ticket.linked_at or each.ticket.dismissed_at for each in self.sources
        )

    @cached_property
    def edits(self) -> list[ViewedEdit]:
        """One for each earlier wording, until those who signed off on it have checked again."""
        sources = {each.ticket.pk: each for each in self._tickets}
        if not sources:
            return []
        wordings: dict[tuple[int, str, str], ViewedEdit] = {}
        for edit in _unanswered_edits(self.pull, list(sources)):
            source = sources[edit.ticket_id]
            first = ViewedEdit(source, [], edit if source.is_readable else None)
            viewed = wordings.setdefault((edit.ticket_id, edit.title, edit.body), first)
            viewed.signers.append(edit.sign_off.reviewer.username)
        return list(wordings.values())

    @property
    def reasons(self) -> list[Reason]:
        """The score's reasons. A test's name retells the agent's reading of the request."""
        reasons = [
            Reason(**each | {"quotes": tuple(Quote(**quote) for quote in each.get("quotes", ()))})
            for each in self.pull.reasons
        ]
        if self.intent.source is IntentSource.DESCRIPTION:
            return reasons
        reasons = [
            replace(r, quotes=tuple(q for q in r.quotes if kind_of(q.path) is not FileKind.TEST))
            for r in reasons
        ]
        words = "\n".join(reason.text for reason in reasons)
        for file in self.pull.current.files:
            name = file_name(file["path"])
            if name in words and kind_of(file["path"]) is FileKind.TEST:
                whole = re.compile(rf"(?<!\S){re.escape(name)}(?![\w/.-])")
                reasons = [replace(r, text=whole.sub("a test file", r.text)) for r in reasons]
        return reasons


def for_viewer(viewer: access.Viewer, pull: Pull) -> ViewedIntent:
    viewed = tickets.for_viewer(viewer, pull)
    shown = [
        each.ticket
        for each in viewed
        if each.is_readable and each.ticket.is_attached and not each.ticket.dismissed_at
    ]
    return ViewedIntent(_intent(pull, shown), pull, viewed)


def _intent(pull: Pull, shown: list[Ticket]) -> Intent:
    if shown:
        texts = (IntentText(each.reference, each.title, each.body, each.url) for each in shown)
        return Intent(IntentSource.TICKET, tuple(texts))
    if pull.pasted_request:
        pasted = IntentText("the request", "", pull.pasted_request)
        return Intent(IntentSource.PASTED, (pasted,))
    description = IntentText("the description", "", pull.body, pull.web_url)
    return Intent(IntentSource.DESCRIPTION, (description,))


def _unanswered_edits(pull: Pull, ticket_ids: list[int]) -> QuerySet[TicketEdit]:
    later_checks = HumanCheck.objects.filter(
        pull=pull, reviewer=OuterRef("sign_off__reviewer"), pk__gt=OuterRef("sign_off")
    ).exclude(submitted_at=None)
    unanswered = tickets.edits_after_sign_offs(pull).exclude(Exists(later_checks))
    return unanswered.filter(ticket__in=ticket_ids).select_related("sign_off__reviewer")
