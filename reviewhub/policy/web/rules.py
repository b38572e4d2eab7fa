"""The list of risk rules, and the pages that add, edit, switch and delete one."""

from dataclasses import dataclass
from urllib.parse import urlencode

from django.http import Http404, HttpResponse
from django.urls import reverse

from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, sent
from reviewhub.policy.domain.rule_edits import (
    ScopedRule,
    rules_in,
    with_rule,
    with_rule_switched,
    without_rule,
)
from reviewhub.policy.domain.rule_wording import Words, in_words
from reviewhub.policy.domain.rules import Rule
from reviewhub.policy.queries import bugs
from reviewhub.policy.web.editing import base_of, edit, scope_of, show_policy
from reviewhub.policy.web.rule_forms import ConditionForm, RuleForm


@dataclass(frozen=True)
class RuleRow:
    scoped: ScopedRule
    words: Words
    record: bugs.RuleRecord | None


def list_rules(request: SignedInRequest) -> HttpResponse:
    records = bugs.by_rule()
    found = rules_in(base_of(request), scope_of(request)).values()
    rows = [
        RuleRow(scoped, in_words(scoped.rule.when), records.get(scoped.rule.name))
        for scoped in sorted(found, key=lambda scoped: scoped.is_inherited)
    ]
    return show_policy(request, "rules", section="rules", rows=rows, days=bugs.SPAN.days)


def add_rule(request: SignedInRequest) -> HttpResponse:
    return _rule_form(request, None, heading="Add a rule", verb="Added")


def edit_rule(request: SignedInRequest, rule_name: str) -> HttpResponse:
    if request.method == "POST" and rule_name not in rules_in(base_of(request), scope_of(request)):
        # Another admin deleted it, and this one saves again after being told.
        return add_rule(request)
    scoped = _rule_or_404(request, rule_name)
    if scoped.is_inherited:
        heading = f"Replace the rule {rule_name} in this repository"
        return _rule_form(request, scoped.rule, heading=heading, verb="Replaced")
    return _rule_form(request, scoped.rule, heading=f"Edit the rule {rule_name}", verb="Changed")


def switch_rule(request: SignedInRequest, rule_name: str) -> HttpResponse:
    scoped = _rule_or_404(request, rule_name)
    # The page says which way, since another admin may have switched it meanwhile.
    on = request.POST["state"] == "on" if "state" in request.POST else not scoped.is_on
    return _switch(request, scoped, on=on)


def _switch(request: SignedInRequest, scoped: ScopedRule, *, on: bool) -> HttpResponse:
    rule_name, state = scoped.rule.name, "on" if on else "off"
    return edit(
        request,
        "rule_switch",
        forms=[],
        change=lambda base: with_rule_switched(base, scope_of(request), rule_name, on=on),
        note=f"Switched {state} the rule {rule_name}",
        back=_list_address(request),
        section="rules",
        heading=f"Switch {state} the rule {rule_name}",
        state=state,
        row=RuleRow(scoped, in_words(scoped.rule.when), None),
    )


def delete_rule(request: SignedInRequest, rule_name: str) -> HttpResponse:
    scoped = _rule_or_404(request, rule_name)
    if not scoped.can_be_deleted:
        return _switch(request, scoped, on=False)
    return edit(
        request,
        "rule_delete",
        forms=[],
        change=lambda base: without_rule(base, scope_of(request), rule_name),
        note=f"Deleted the rule {rule_name}",
        back=_list_address(request),
        section="rules",
        heading=f"Delete the rule {rule_name}",
        row=RuleRow(scoped, in_words(scoped.rule.when), None),
    )


def _rule_form(
    request: SignedInRequest, saved: Rule | None, *, heading: str, verb: str
) -> HttpResponse:
    scope = scope_of(request)
    form = RuleForm(sent(request), saved, policy=base_of(request), repository=scope)
    return edit(
        request,
        "rule",
        forms=[form, *form.when.with_descendants()],
        change=lambda base: with_rule(base, scope, form.rule()),
        note=f"{verb} the rule “{request.POST.get('reason', '').strip():.80}”",
        back=_list_address(request),
        section="rules",
        heading=heading,
        form=form,
        blank=ConditionForm(None, None, prefix="__prefix__"),
    )


def _rule_or_404(request: SignedInRequest, name: str) -> ScopedRule:
    if scoped := rules_in(base_of(request), scope_of(request)).get(name):
        return scoped
    raise Http404("There is no such rule. It may have been deleted.")


def _list_address(request: SignedInRequest) -> str:
    scope = scope_of(request)
    return reverse("settings:policy") + (f"?{urlencode({'repository': scope})}" if scope else "")


_RULE = "policy/rules/<slug:rule_name>"
urlpatterns = [
    admin_path("policy/", list_rules, READ, name="policy"),
    admin_path("policy/rules/add/", add_rule, READ + WRITE, name="add_rule"),
    admin_path(f"{_RULE}/edit/", edit_rule, READ + WRITE, name="edit_rule"),
    admin_path(f"{_RULE}/switch/", switch_rule, READ + WRITE, name="switch_rule"),
    admin_path(f"{_RULE}/delete/", delete_rule, READ + WRITE, name="delete_rule"),
]
