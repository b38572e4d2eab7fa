"""Adding and removing trackers, and noting how each is answering."""

from collections.abc import Iterable, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet

from reviewhub.config import clock
from reviewhub.core.actions import audit, enqueue
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.intent.actions import tickets
from reviewhub.intent.domain.ticket_keys import named_keys, project_of
from reviewhub.intent.queries import trackers
from reviewhub.models import Pull, Team, Ticket, TicketEdit, Tracker, User


@transaction.atomic
def save_tracker(*, tracker: Tracker, teams: Iterable[Team], actor: User) -> None:
    """`tracker` holds the new settings, whose credentials and keys were tested."""
    is_new = tracker.pk is None
    if not is_new and not Tracker.objects.select_for_update().filter(pk=tracker.pk).first():
        raise Refused("Someone else removed this tracker just now.")
    require_free_keys(tracker, tracker.project_keys)
    tracker.save()
    tracker.teams.set(teams if tracker.is_restricted else [])
    held = tracker.tickets.values_list("pk", "reference")
    dropped = [pk for pk, key in held if project_of(key) not in tracker.project_keys]
    _forget(Ticket.objects.filter(pk__in=dropped))
    _read_open_pulls(tracker)
    names = ", ".join(tracker.teams.values_list("name", flat=True)) or "admins only"
    audit.record(
        "tracker.added" if is_new else "tracker.changed",
        f"{'added' if is_new else 'changed'} {tracker.label} at {tracker.web_url}: "
        f"{', '.join(tracker.project_keys)}, read by {names if tracker.is_restricted else 'all'}",
        actor=actor,
    )


@transaction.atomic
def remove_tracker(*, tracker: Tracker, actor: User) -> None:
    _forget(Ticket.objects.filter(tracker=tracker))
    tracker.delete()
    audit.record("tracker.removed", f"removed {tracker.label} at {tracker.web_url}", actor=actor)


def require_free_keys(tracker: Tracker, project_keys: Sequence[str]) -> None:
    for key, other in trackers.by_project().items():
        if key in project_keys and other.pk != tracker.pk:
            raise Refused(f"{key} is already read from {other.web_url}. A key has one tracker.")


def note_answer(*, tracker: Tracker) -> None:
    """Does not clear a back-off that another worker set meanwhile."""
    now = clock.now()
    unheld = Tracker.objects.filter(pk=tracker.pk).exclude(held_until__gt=now)
    unheld.update(answered_at=now, held_until=None, last_error="")


def hold_calls(*, tracker: Tracker, seconds: float, cause: str) -> None:
    tracker.held_until = clock.now() + timedelta(seconds=seconds)
    shorter = Tracker.objects.filter(pk=tracker.pk).exclude(held_until__gt=tracker.held_until)
    shorter.update(held_until=tracker.held_until, last_error=cause)


def _forget(held: QuerySet[Ticket]) -> None:
    """Deletes the tickets' text too, since the tracker's row says who may read it."""
    for pull in Pull.objects.filter(state=PullState.OPEN, tickets__in=held).distinct():
        enqueue.tickets(pull)
    TicketEdit.objects.filter(ticket__in=held).delete()
    held.filter(is_closing=False).delete()
    held.update(tracker=None, title="", body="", is_read=False, is_awaited=False, asked_at=None)


def _read_open_pulls(tracker: Tracker) -> None:
    projects = dict.fromkeys(tracker.project_keys, tracker.web_url)
    mentions = Q()
    for key in projects:
        for field in ("title", "branch", "body"):
            mentions |= Q(**{f"{field}__icontains": f"{key}-"})
    for pull in Pull.objects.filter(mentions, state=PullState.OPEN):
        if named_keys(
            title=pull.title, branch=pull.branch, description=pull.body, projects=projects
        ):
            enqueue.tickets(pull)
    watched = trackers.watched(tracker)
    watched.filter(is_read=False).update(asked_at=None)
    for repository_id in set(watched.values_list("pull__repository", flat=True)):
        tickets.enqueue_tracker_tickets(tracker.pk, repository_id)
