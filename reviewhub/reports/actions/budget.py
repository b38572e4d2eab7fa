"""Setting the weekly budget, and handing over or applying its proposal."""

from django.db import transaction

from reviewhub.config import clock
from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import Refused
from reviewhub.models import PolicyVersion, User
from reviewhub.policy.actions.policies import PolicyChanged, save_policy
from reviewhub.policy.queries import policies
from reviewhub.reports.domain.budget import Plan, in_words, with_plan


@transaction.atomic
def set_budget(*, hours: float | None, actor: User) -> None:
    """The budget is only advice: nothing that decides a verdict reads it."""
    site = locks.site()
    if hours == site.budget_hours:
        return
    summary = f"set the weekly budget to {in_words(hours)}" if hours else "removed the budget"
    audit.record("budget.set", summary, actor=actor)
    site.budget_hours, site.budget_applied_at, site.budget_handed_over_at = hours, None, None
    site.save(update_fields=["budget_hours", "budget_applied_at", "budget_handed_over_at"])


@transaction.atomic
def hand_over(*, actor: User) -> None:
    site = locks.site()
    if site.budget_hours is None:
        raise Refused("Set a budget first.")
    site.budget_handed_over_at = clock.now()
    site.save(update_fields=["budget_handed_over_at"])
    audit.record("budget.handed_over", "asked an admin to apply the budget's proposal", actor=actor)


@transaction.atomic
def apply_plan(*, plan: Plan, hours: float, based_on: int, actor: User) -> PolicyVersion:
    """`hours` and `based_on` are the budget and the policy version that it was proposed for."""
    site = locks.site()
    if hours != site.budget_hours:
        raise Refused("Someone changed the budget in the meantime.")
    if based_on != policies.newest_number():
        raise PolicyChanged
    try:
        draft = with_plan(policies.in_force(), plan)
    except ValueError as error:
        raise Refused(str(error)) from None
    note = f"Applied the proposal for a budget of {in_words(hours)} a week"
    version = save_policy(policy=draft, author=actor, note=note, based_on=based_on)
    site.budget_applied_at, site.budget_handed_over_at = clock.now(), None
    site.save(update_fields=["budget_applied_at", "budget_handed_over_at"])
    return version
