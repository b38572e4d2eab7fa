"""Invitations, and how far set-up has come."""

from django.db.models import QuerySet
from pydantic import TypeAdapter

from reviewhub.config import clock
from reviewhub.core.domain.forge_facts import PullState
from reviewhub.core.queries.repositories import connected
from reviewhub.forges.domain import SetupCheck
from reviewhub.models import Invitation, Pull, Repository, Role, StoredSetupCheck, User
from reviewhub.policy.queries import policies

SETUP_CHECK = TypeAdapter(SetupCheck)
INDEPENDENT_TIER = "high"


def has_admin() -> bool:
    return User.objects.filter(role=Role.ADMIN).exists()


def open_invitations() -> QuerySet[Invitation]:
    """An invitation is valid only while its creator is an active admin."""
    return Invitation.objects.filter(
        used_at=None,
        revoked_at=None,
        expires_at__gt=clock.now(),
        invited_by__role=Role.ADMIN,
        invited_by__is_active=True,
    ).order_by("-pk")


def has_company() -> bool:
    return User.objects.filter(is_active=True).count() > 1 or open_invitations().exists()


def self_check_will_do() -> bool:
    tiers = policies.in_force().tiers
    return any(tier.name == INDEPENDENT_TIER and not tier.independent for tier in tiers)


def newest_repository() -> Repository | None:
    return connected().select_related("connection").order_by("-pk").first()


def last_setup_check(repository: Repository) -> StoredSetupCheck | None:
    return StoredSetupCheck.objects.filter(repository=repository).first()


def setup_check_of(repository: Repository) -> SetupCheck:
    last = last_setup_check(repository)
    return SETUP_CHECK.validate_python(last.document) if last else SetupCheck()


def open_pulls(repository: Repository) -> QuerySet[Pull]:
    return repository.pulls.filter(state=PullState.OPEN).order_by("-number")
