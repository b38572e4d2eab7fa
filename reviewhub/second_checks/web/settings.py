"""What second checks are, for everyone, and their share, for a lead."""

from django import forms
from django.contrib import messages
from django.core.exceptions import PermissionDenied
from django.http import HttpResponse
from django.shortcuts import redirect
from django.urls import path
from django.views.decorators.http import require_http_methods, require_POST

from reviewhub.core.queries import access, site
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, sent, show
from reviewhub.second_checks.actions import settings


class SecondChecksForm(forms.Form):
    percent = forms.IntegerField(
        label="Share of signed-off pulls to check again (%)",
        min_value=0,
        max_value=100,
        help_text="0 is off, and 10 is a good start. Everyone is told when you switch it on. "
        "It applies to pulls opened from then on.",
    )


@require_http_methods(READ + WRITE)
def index(request: SignedInRequest) -> HttpResponse:
    may_set = access.may_set_second_checks(request.user)
    if request.method == "POST" and not may_set:
        raise PermissionDenied("Only a lead can set up second checks.")
    percent = site.current().second_check_percent
    form = SecondChecksForm(sent(request), initial={"percent": percent})
    if form.is_valid():
        settings.set_share(**form.cleaned_data, actor=request.user)
        messages.success(request, "Saved.")
        return redirect("second-checks")
    return show(request, "second_checks/about.html", form=form, may_set=may_set, percent=percent)


@require_POST
def dismiss(request: SignedInRequest) -> HttpResponse:
    settings.dismiss_news(user=request.user)
    return redirect("queue")


urlpatterns = [
    path("reports/second-checks/", index, name="second-checks"),
    path("reports/second-checks/noted/", dismiss, name="second-checks-noted"),
]
