"""What every policy form does: preview as it is typed in, then save a version."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from typing import Any
from urllib.parse import urlencode

from django.contrib import messages
from django.forms import BaseForm, BaseFormSet
from django.http import Http404, HttpResponse
from django.shortcuts import redirect, render
from pydantic import ValidationError

from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries.repositories import connected
from reviewhub.core.web.listing import optional_id
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.policy.actions.policies import EditsCollide, on_newest, save_edit
from reviewhub.policy.domain.edits import cause_of, overrides_left_behind
from reviewhub.policy.domain.policy import Override, Policy, default_policy
from reviewhub.policy.domain.rule_matching import names_repository
from reviewhub.policy.queries import policies, preview

Forms = Sequence["BaseForm | BaseFormSet[Any]"]
PolicyEdit = Callable[[Policy], Policy]

_SECTIONS = (
    ("rules", "Rules", ""),
    ("tiers", "Tiers", "tiers/"),
    ("checklist", "Checklist", "checklist/"),
    ("agents", "Agents", "agents/"),
    ("overrides", "Overrides", "overrides/"),
    ("versions", "Versions", "versions/"),
    ("file", "Import and export", "file/"),
)
_SCOPED = ("rules", "tiers", "checklist", "agents")


def scope_of(request: SignedInRequest) -> str:
    """The repository whose override is being edited; empty for the policy itself."""
    name = request.GET.get("repository", "").strip()
    if not name:
        return ""
    try:
        Override(repository=name)
    except ValidationError:
        raise Http404("That is not a repository's name.") from None
    # A second override under a longer name would hide the first.
    named = (each.repository for each in base_of(request).overrides)
    return max((each for each in named if names_repository(each, name)), key=len, default=name)


def base_of(request: SignedInRequest) -> Policy:
    """The version that the form was opened on. The default stands in for an unreadable one."""
    return policies.numbered(_based_on(request)) or default_policy()


def show_policy(
    request: SignedInRequest, template: str, *, status: int = 200, **context: object
) -> HttpResponse:
    """`template` is a name under settings/policy/, without its ending."""
    scope = scope_of(request)
    query = f"?{urlencode({'repository': scope})}" if scope else ""
    paths: dict[object, str] = {key: path for key, _, path in _SECTIONS}
    frame = {
        "scope": scope,
        "scope_query": query,
        "scopes": sorted({*(each.full_name for each in connected()), scope} - {""}),
        "is_scoped": context.get("section") in _SCOPED,
        "sections": [
            (key, label, f"/settings/policy/{path}{query if key in _SCOPED else ''}")
            for key, label, path in _SECTIONS
        ],
        "section_path": f"/settings/policy/{paths.get(context.get('section'), '')}",
        "has_overrides": bool(base_of(request).overrides),
        "based_on": _based_on(request),
    }
    return render(request, f"policy/{template}.html", frame | context, status=status)


def edit(
    request: SignedInRequest,
    template: str,
    *,
    forms: Forms,
    change: PolicyEdit,
    note: str,
    back: str,
    **context: object,
) -> HttpResponse:
    """`change` is called only when all of `forms` are valid, and may raise ValueError."""
    context["back"] = back
    if request.method != "POST":
        return show_policy(request, template, status=200, **context)
    if request.POST.get("do") == "preview":
        return _preview(request, template, forms, change, context)
    try:
        base = base_of(request)
        draft = _draft(base, forms, change)
        version = save_edit(base=base, draft=draft, author=request.user, note=note)
    except EditsCollide as collision:
        context |= {"based_on": collision.number, "collision": collision}
        return show_policy(request, template, status=409, **context)
    except Refused as refusal:
        return show_policy(request, template, status=422, problem=str(refusal), **context)
    if version:
        saved = f"Saved as version {version.number}. Open pulls are being scored again."
        messages.success(request, saved)
        if left_behind := overrides_left_behind(base, draft):
            messages.warning(request, " ".join(left_behind))
    else:
        messages.info(request, "Nothing changed, so no version was saved.")
    return redirect(back)


def _preview(
    request: SignedInRequest,
    template: str,
    forms: Forms,
    change: PolicyEdit,
    page: dict[str, object],
) -> HttpResponse:
    base = base_of(request)
    shown: dict[str, object]
    try:
        draft = _draft(base, forms, change)
        shown = {"left_behind": overrides_left_behind(base, draft), "is_previewed": True}
        # A conflict is reported on saving; the preview shows the draft as it is.
        with suppress(EditsCollide):
            draft, _ = on_newest(base=base, draft=draft)
        shown["preview"] = preview.of(draft)
    except Refused as refusal:
        shown = {"obstacle": str(refusal)}
    if request.htmx:
        return render(request, "policy/preview_pane.html", shown)
    return show_policy(request, template, status=200, **page | shown)


def _draft(base: Policy, forms: Forms, change: PolicyEdit) -> Policy:
    # A list, so that every form is cleaned and shows its errors.
    if not all([form.is_valid() for form in forms]):  # noqa: C419
        raise Refused(next(_faults(forms), "Some fields are missing or wrong."))
    try:
        return change(base)
    except ValidationError as error:
        raise Refused(cause_of(error)) from None
    except ValueError as error:
        raise Refused(str(error)) from None


def _faults(forms: Forms) -> Iterator[str]:
    for each in forms:
        for form in each.forms if isinstance(each, BaseFormSet) else [each]:
            yield from (f"{field.label}: {field.errors[0]}" for field in form if field.errors)


def _based_on(request: SignedInRequest) -> int:
    sent, newest = optional_id(request.POST, "based_on"), policies.newest_number()
    return newest if sent is None else min(sent, newest)
