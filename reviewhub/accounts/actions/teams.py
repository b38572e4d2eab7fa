"""Teams, which decide who sees a restricted repository."""

from collections.abc import Iterable

from django.db import IntegrityError, transaction

from reviewhub.core.actions import audit
from reviewhub.core.actions.errors import Refused, cleaned
from reviewhub.models import Team, User


@transaction.atomic
def add_team(*, name: str, actor: User) -> Team:
    team = Team()
    _save_as(team, name)
    audit.record("team.added", f"made the team {team.name}", actor=actor)
    return team


@transaction.atomic
def change_team(*, team: Team, name: str, members: Iterable[User], actor: User) -> None:
    team = _locked(team)
    old_name, before, after = team.name, set(team.members.all()), set(members)
    _save_as(team, name)
    team.members.set(after)
    changes = [f"renamed it to {team.name}"] if team.name != old_name else []
    for verb, users in (("added", after - before), ("removed", before - after)):
        if users:
            changes.append(f"{verb} {', '.join(sorted(user.username for user in users))}")
    if changes:
        summary = f"changed the team {old_name}: {'; '.join(changes)}"
        audit.record("team.changed", summary, actor=actor)


@transaction.atomic
def delete_team(*, team: Team, actor: User) -> None:
    """Its repositories stay restricted."""
    _locked(team).delete()
    audit.record("team.deleted", f"deleted the team {team.name}", actor=actor)


def _locked(team: Team) -> Team:
    fresh = Team.objects.select_for_update().filter(pk=team.pk).first()
    if fresh is None:
        raise Refused("Someone else deleted this team just now.")
    return fresh


def _save_as(team: Team, name: str) -> None:
    team.name = cleaned(name, name="The name", limit=100, if_empty="Give the team a name.")
    taken = Refused(f"There is already a team named {team.name}.")
    if Team.objects.filter(name__iexact=team.name).exclude(pk=team.pk).exists():
        raise taken
    try:
        team.save()
    except IntegrityError:
        raise taken from None
