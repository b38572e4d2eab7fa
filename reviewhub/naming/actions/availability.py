"""Being away, and choosing whether to be named at all."""

from datetime import date, timedelta

from django.db import transaction

from reviewhub.core.actions import audit, enqueue
from reviewhub.core.actions.errors import NotAllowed, Refused
from reviewhub.models import User
from reviewhub.naming import queries
from reviewhub.naming.domain.choice import Participation

LONGEST_ABSENCE = timedelta(days=366)


@transaction.atomic
def set_availability(
    *, user: User, away_until: date | None, participation: Participation, actor: User
) -> None:
    if actor != user and not actor.is_lead:
        raise NotAllowed("Only a lead can set this for someone else.")
    if away_until and not timedelta() <= away_until - queries.today() <= LONGEST_ABSENCE:
        raise Refused("Give a last day away between today and a year from now.")
    if (away_until, participation) == (user.away_until, user.participation):
        return
    User.objects.filter(pk=user.pk).update(away_until=away_until, participation=participation)
    presence = f"away until {away_until}" if away_until else "not away"
    summary = f"changed {user.username} to {presence}, naming {participation}"
    audit.record("user.availability_set", summary, actor=actor)
    enqueue.naming()
