"""The Roll-out tab: adding in bulk, estimates, modes and the pause."""

from datetime import timedelta

from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.template.defaultfilters import pluralize

from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.core.queries.repositories import connected
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent, show
from reviewhub.forges import queries as forges
from reviewhub.forges.web.repository_forms import FORGES, OptionalAudienceForm, token_field
from reviewhub.gate.actions import overrides
from reviewhub.gate.actions.overrides import REASON_LIMIT
from reviewhub.models import Mode
from reviewhub.rollout import actions
from reviewhub.rollout.jobs import bulk_adding, enforcing
from reviewhub.rollout.queries import summary
from reviewhub.system.queries import administration

_LENGTHS = [(30, "30 minutes"), (60, "1 hour"), (240, "4 hours"), (480, "8 hours")]


class AddManyForm(OptionalAudienceForm):
    kind = forms.TypedChoiceField(label="Forge", choices=FORGES, coerce=ForgeKind)
    web_url = forms.CharField(
        label="Forge address",
        required=False,
        max_length=500,
        widget=forms.TextInput({"placeholder": "https://git.example.com", "inputmode": "url"}),
        help_text="Not needed for github.com or gitlab.com, or with whole addresses.",
    )
    token = token_field("One for them all, stored encrypted.")
    owner = forms.CharField(
        label="Organisation, user or group",
        required=False,
        max_length=500,
        widget=forms.TextInput({"placeholder": "acme"}),
        help_text="Fills in the list below, for you to look over.",
    )
    pasted = forms.CharField(
        label="Repositories",
        required=False,
        max_length=200_000,
        widget=forms.Textarea(
            {"rows": 10, "placeholder": "acme/shop\nacme/warehouse", "spellcheck": "false"}
        ),
        help_text="Paths or addresses, on lines or with commas.",
    )


class ModesForm(forms.Form):
    repositories = forms.ModelMultipleChoiceField(
        connected(),
        error_messages={
            "required": "Tick at least one repository.",
            "invalid_choice": "One of those repositories is no longer connected.",
        },
    )
    mode = forms.TypedChoiceField(choices=[(mode, mode) for mode in Mode], coerce=Mode)
    confirmed = forms.BooleanField(required=False)


class PauseForm(forms.Form):
    reason = forms.CharField(
        max_length=REASON_LIMIT,
        error_messages={"required": "Say why the gate is paused."},
        help_text="Shown on every page, and in each pull's status.",
    )
    minutes = forms.IntegerField(
        label="For",
        min_value=1,
        max_value=24 * 60,
        initial=60,
        error_messages={"max_value": "A pause lasts 24 hours at most."},
        widget=forms.Select(choices=[*_LENGTHS, (24 * 60, "24 hours")]),
    )

    @property
    def length(self) -> timedelta:
        return timedelta(minutes=self.cleaned_data["minutes"])


def index(request: SignedInRequest) -> HttpResponse:
    actions.enqueue_rescoring()
    return _page(request)


def add_many(request: SignedInRequest) -> HttpResponse:
    form = AddManyForm(sent(request))
    if form.is_valid():
        owner, pasted = form.cleaned_data["owner"], form.cleaned_data["pasted"]
        forge = {name: form.cleaned_data[name] for name in ("kind", "web_url", "token")}
        with refusals_shown_on(form):
            if "list" in request.POST or (owner and not pasted):
                listed = bulk_adding.list_owner(**forge, owner=owner)
                return _add_page(request, form, listed, found=len(listed))
            outcome = bulk_adding.add_many(
                **forge, pasted=pasted, audience=form.audience, actor=request.user
            )
            _tell_of(request, outcome)
            if not outcome.failures:
                return redirect("settings:rollout")
            if outcome.added:
                # It is stored now, and a stored secret is never sent back.
                form.cleaned_data["token"] = ""
            left = [failure.entry for failure in outcome.failures]
            return _add_page(request, form, left, failures=outcome.failures)
    return show(request, "rollout/add.html", form=form)


def read_past(request: SignedInRequest, repository_id: int) -> HttpResponse:
    repository = get_object_or_404(connected(), pk=repository_id)
    actions.enqueue_estimate(repository)
    messages.success(request, f"Reading what {repository.path} merged in the last 90 days.")
    return redirect("settings:rollout")


def change_modes(request: SignedInRequest) -> HttpResponse:
    form = ModesForm(request.POST)
    if not form.is_valid():
        return _page(request, modes_form=form)
    chosen, mode = form.cleaned_data["repositories"], form.cleaned_data["mode"]
    changing = chosen.exclude(mode=mode)
    if not changing:
        messages.info(request, f"Nothing to change: already in {mode} mode.")
    elif not form.cleaned_data["confirmed"]:
        return show(request, "rollout/confirm.html", summary=summary(changing), mode=mode)
    elif mode is Mode.OBSERVE:
        count = actions.change_modes(repositories=changing, mode=mode, actor=request.user)
        messages.success(request, f"Observing {_counted(count)}.")
    else:
        count, refused = enforcing.enforce(repositories=list(changing), actor=request.user)
        if count:
            advice = "Merges are held where the forge requires the status."
            messages.success(request, f"Enforcing {_counted(count)}. {advice}")
        for repository, cause in refused.items():
            messages.error(request, f"{repository.path} is still observed. {cause}")
    return redirect("settings:rollout")


def pause(request: SignedInRequest) -> HttpResponse:
    form = PauseForm(request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            reason = form.cleaned_data["reason"]
            overrides.pause_gate(reason=reason, length=form.length, actor=request.user)
            return redirect("settings:rollout")
    return _page(request, pause_form=form)


def end_pause(request: SignedInRequest) -> HttpResponse:
    try:
        overrides.end_pause(actor=request.user)
        messages.success(
            request, "The pause is over. Each pull is held again once its forge takes the status."
        )
    except Refused as refusal:
        messages.info(request, str(refusal))
    return redirect("settings:rollout")


def _page(request: SignedInRequest, **given: object) -> HttpResponse:
    context: dict[str, object] = {
        "summary": summary(connected()),
        "pause_form": PauseForm(),
        "still_passing": forges.still_passing,
    }
    return show(request, "rollout/page.html", **context | given)


def _add_page(
    request: SignedInRequest, form: AddManyForm, entries: list[str], **given: object
) -> HttpResponse:
    again = AddManyForm(initial=form.cleaned_data | {"pasted": "\n".join(entries)})
    return show(request, "rollout/add.html", form=again, **given)


def _tell_of(request: SignedInRequest, outcome: bulk_adding.AddResult) -> None:
    if outcome.added:
        messages.success(request, f"Added {_counted(len(outcome.added))}, to observe.")
        if any(each.path in outcome.added for each in administration.unconfirmed_repositories()):
            messages.warning(
                request, "Only admins see the private ones. Say who may, under Health."
            )
    if outcome.already_connected:
        names = ", ".join(outcome.already_connected)
        messages.info(request, f"Already connected, and left unchanged: {names}.")


def _counted(count: int) -> str:
    return f"{count} repositor{pluralize(count, 'y,ies')}"


urlpatterns = [
    admin_path("rollout/", index, READ, name="rollout"),
    admin_path("rollout/add/", add_many, READ + WRITE, name="rollout_add"),
    admin_path("rollout/<int:repository_id>/read/", read_past, WRITE, name="rollout_read"),
    admin_path("rollout/modes/", change_modes, WRITE, name="rollout_modes"),
    admin_path("rollout/pause/", pause, WRITE, name="pause"),
    admin_path("rollout/pause/end/", end_pause, WRITE, name="end_pause"),
]
