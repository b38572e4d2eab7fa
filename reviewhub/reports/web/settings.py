from django import forms
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect

from reviewhub.core.queries import site
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent, show
from reviewhub.reports.actions import recounting
from reviewhub.reports.actions.recounting import HIGHEST_BREAK_EVEN, LOWEST_BREAK_EVEN


class ReportsForm(forms.Form):
    time_zone = forms.CharField(
        max_length=64,
        widget=forms.TextInput({"list": "time-zones", "autocomplete": "off"}),
        help_text="Days begin at midnight there, and weeks on Monday. "
        "Give a name such as Europe/Paris. A change applies to past weeks too.",
    )
    break_even_percent = forms.FloatField(
        label="Break-even rate (%)",
        min_value=LOWEST_BREAK_EVEN,
        max_value=HIGHEST_BREAK_EVEN,
        help_text="The share of checked pulls that must have a confirmed catch for checking to "
        "pay. If a check takes 5 minutes and a shipped bug costs 250 minutes, that is 2%.",
    )
    digest_to_channels = forms.BooleanField(
        required=False,
        label="Send the weekly digest to shared channels",
        help_text="Each person turns their own digest on or off, under Notifications.",
    )


def index(request: SignedInRequest) -> HttpResponse:
    current = site.current()
    initial = {name: getattr(current, name) for name in ReportsForm.base_fields}
    form = ReportsForm(sent(request), initial=initial)
    if form.is_valid():
        with refusals_shown_on(form):
            recounting.set_report_settings(**form.cleaned_data, actor=request.user)
            messages.success(request, "Saved.")
            return redirect("settings:reports")
    return show(
        request,
        "reports/settings.html",
        form=form,
        zones=site.time_zone_names(),
        is_recounting=recounting.is_under_way(),
    )


urlpatterns = [admin_path("reports/", index, READ + WRITE, name="reports")]
