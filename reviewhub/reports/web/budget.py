"""The report's tab for the weekly budget. It shows total times, so it is for leads only."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_http_methods, require_POST, require_safe

from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import access, site
from reviewhub.core.web.listing import PageAddress
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import sent
from reviewhub.policy.domain.edits import overrides_left_behind
from reviewhub.policy.domain.shares import MIN_PULLS
from reviewhub.policy.queries import policies, preview
from reviewhub.reports.actions import budget as actions
from reviewhub.reports.domain import budget
from reviewhub.reports.domain.advice import MIN_CASES
from reviewhub.reports.domain.budget import Plan
from reviewhub.reports.queries import budget as queries
from reviewhub.reports.queries.filters import NAMES
from reviewhub.reports.web import tabs
from reviewhub.reports.web.charts.budget import curve


class BudgetForm(forms.Form):
    hours = forms.FloatField(
        label="Hours a week that the team can give",
        min_value=budget.MIN_HOURS,
        max_value=budget.MAX_HOURS,
        required=False,
    )


class PlanForm(forms.Form):
    share_percent = forms.TypedChoiceField(
        choices=[(n, n) for n in budget.SHARE_PERCENTS], coerce=int
    )
    sample_percent = forms.TypedChoiceField(
        choices=[(n, n) for n in budget.SAMPLE_PERCENTS], coerce=int
    )

    def plan(self) -> Plan:
        return Plan(self.cleaned_data["share_percent"], self.cleaned_data["sample_percent"])


class ProposalForm(PlanForm):
    hours = forms.FloatField()
    based_on = forms.IntegerField()


@require_http_methods(["GET", "HEAD", "POST"])
def page(request: SignedInRequest) -> HttpResponse:
    _require(access.may_see_everyones_figures(request.user))
    settings = site.current()
    hours = settings.budget_hours
    form = BudgetForm(sent(request), initial={"hours": hours and f"{hours:g}"})
    if form.is_valid():
        actions.set_budget(hours=form.cleaned_data["hours"], actor=request.user)
        return redirect("budget")
    # The number first: should a version be saved in between, applying is refused.
    based_on, policy = policies.newest_number(), policies.in_force()
    workload = queries.workload(request.user, policy)
    outlook = budget.outlook(workload, policy, hours)
    enforced = budget.enforced_today(workload, policy)
    observed_hours = outlook.today.hours - enforced.hours
    context = {
        "tabs": tabs.around(PageAddress.of(request, NAMES), request.user),
        "form": form,
        "hours": hours,
        "budget": hours and budget.in_words(hours),
        "outlook": outlook,
        "pulls": sum(len(each.pulls) for each in workload.repositories),
        "is_over": hours is not None and not budget.fits(enforced, hours),
        "would_be_over": hours is not None and not budget.fits(outlook.today, hours),
        "observed_hours": observed_hours and budget.in_words(observed_hours),
        "second_check_percent": settings.second_check_percent,
        "overload": queries.overload_last_week(request.user, settings),
        "today_hours": budget.in_words(outlook.today.hours),
        "sees_everything": queries.sees_everything(request.user),
        "fewest_cases": MIN_CASES,
        "fewest_pulls": MIN_PULLS,
        "assumed_minutes": budget.ASSUMED_MINUTES,
        "prior_pulls": budget.PRIOR_PULLS,
        "drawing": curve(outlook, hours),
    }
    if hours and outlook.proposal and (plan := outlook.proposal.plan):
        draft = budget.with_plan(policy, plan)
        context |= {
            "plan": plan,
            "based_on": based_on,
            "tiers": list(zip(policy.tiers, draft.tiers, strict=True))[::-1],
            "is_in_force": draft == policy,
            "fits": budget.fits(outlook.proposal, hours),
            "proposed_hours": budget.in_words(outlook.proposal.hours),
            "left_behind": overrides_left_behind(policy, draft),
            "may_apply": access.may_administer(request.user),
            "is_handed_over": queries.is_handed_over(settings),
        }
    return render(request, "reports/tabs/budget.html", context, status=422 if form.errors else 200)


@require_safe
def plan_preview(request: SignedInRequest) -> HttpResponse:
    """It names pulls of every repository."""
    user, form = request.user, PlanForm(request.GET)
    _require(access.may_see_everyones_figures(user) and queries.sees_everything(user))
    shown: dict[str, object] = {"obstacle": "That is not a plan that a budget proposes."}
    if form.is_valid():
        try:
            draft = budget.with_plan(policies.in_force(), form.plan())
        except ValueError as error:
            shown = {"obstacle": str(error)}
        else:
            shown = {"preview": preview.of(draft)}
    return render(request, "reports/budget_preview.html", shown)


@require_POST
def apply(request: SignedInRequest) -> HttpResponse:
    _require(access.may_administer(request.user))
    form = ProposalForm(request.POST)
    try:
        if not form.is_valid():
            raise Refused("That is not a plan that a budget proposes.")
        version = actions.apply_plan(
            plan=form.plan(),
            hours=form.cleaned_data["hours"],
            based_on=form.cleaned_data["based_on"],
            actor=request.user,
        )
    except Refused as refusal:
        messages.error(request, f"Nothing was applied. {refusal} Look at the proposal again.")
    else:
        saved = f"Saved as version {version.number}. Open pulls are being scored again."
        messages.success(request, saved)
    return redirect("budget")


@require_POST
def hand_over(request: SignedInRequest) -> HttpResponse:
    _require(access.may_see_everyones_figures(request.user))
    try:
        actions.hand_over(actor=request.user)
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("budget")


def _require(is_allowed: bool) -> None:
    if not is_allowed:
        raise PermissionDenied
