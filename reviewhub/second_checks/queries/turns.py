"""Which pulls are due a second check, and who may make it."""

from datetime import datetime

from django.db.models import Q, QuerySet
from django.utils.crypto import salted_hmac

from reviewhub.config import clock
from reviewhub.core.domain.checks import CheckState
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries import access, site
from reviewhub.gate.domain.stages import Stage
from reviewhub.models import Contract, HumanCheck, Pull, SecondCheck, Site, User
from reviewhub.naming.domain.turns import after_working_time
from reviewhub.naming.queries import Roster
from reviewhub.second_checks import domain
from reviewhub.second_checks.domain import SecondCheckState


def newly_drawn(settings: Site) -> list[int]:
    """Ids of pulls. Of one that was opened before the switch, nobody knows who has seen it."""
    sign_offs = HumanCheck.objects.filter(
        Q(pull__state=PullState.MERGED) | Q(pull__state=PullState.OPEN, pull__stage=Stage.DONE),
        state=CheckState.SIGNED_OFF,
        submitted_at__gt=clock.now() - domain.OFFERED_FOR,
        pull__opened_at__gte=settings.second_checks_since,
        pull__second_check=None,
        pull__repository__removed_at=None,
    )
    return [
        pull_id
        for pull_id, draw in sign_offs.values_list("pull", "pull__draw").distinct().order_by("pull")
        if domain.is_drawn(_digest(draw), settings.second_check_percent)
    ]


def _digest(draw: float) -> bytes:
    # Hashed, or it would pick the very pulls that a tier's sample picks.
    return salted_hmac("second-check", repr(draw), algorithm="sha256").digest()


def under_way() -> QuerySet[SecondCheck]:
    found = SecondCheck.objects.filter(state__in=domain.UNDER_WAY)
    return found.select_related("pull__repository__connection", "pull__revision", "revision")


def has_moved_on(check: SecondCheck, pull: Pull) -> bool:
    """What was signed off is no longer what would ship."""
    if pull.state == PullState.CLOSED or (pull.is_open and pull.stage == Stage.READY):
        return True
    signed, current = check.revision, pull.current
    is_clean_rebase = signed.fingerprint and signed.fingerprint == current.fingerprint
    return not (signed == current or is_clean_rebase)


def cannot_be_made(check: SecondCheck, pull: Pull) -> bool:
    """A contract tells the whole repository of the finding that it was drafted from."""
    return (
        pull.repository.removed_at is not None
        or clock.now() - check.drawn_at > domain.OFFERED_FOR
        or Contract.objects.filter(drafted_from__pull=pull).exists()
    )


def due_at(check: SecondCheck) -> datetime:
    assert check.asked_at is not None
    return after_working_time(check.asked_at, domain.TURN_LASTS, site.time_zone())


def is_turn_over(check: SecondCheck, roster: Roster) -> bool:
    if check.state != SecondCheckState.ASKED:
        return False
    return clock.now() >= due_at(check) or check.checker not in roster.available


def next_checker(pull: Pull, roster: Roster) -> int | None:
    """The id of someone who has had nothing to do with the pull, and has no second check now."""
    seen = {
        *pull.openings.values_list("user", flat=True),
        *pull.human_checks.values_list("reviewer", flat=True),
        *pull.audit_entries.values_list("actor", flat=True),
    }
    busy = set(User.objects.exclude(hidden_pull_id=None).values_list("pk", flat=True))
    fresh = [user for user in roster.pool if user.pk not in seen | busy and not _made(user, pull)]
    chosen = roster.choose(pull, fresh) if fresh else None
    return chosen.id if chosen else None


def _made(user: User, pull: Pull) -> bool:
    logins = access.logins_on(user, pull.repository.connection.host)
    is_named = not logins.isdisjoint({pull.author_login.lower(), pull.requester.lower()})
    return is_named or access.independence_of(user, pull).is_self_check
