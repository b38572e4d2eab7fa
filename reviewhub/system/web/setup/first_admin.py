"""Where the set-up link leads."""

from django import forms
from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_http_methods

from reviewhub.accounts.actions.invitations import DeadLink
from reviewhub.accounts.web.invitations import JoinForm, dead_link, digest_held, put_key_away
from reviewhub.core.actions.errors import Refused
from reviewhub.system.actions import setup
from reviewhub.system.web.setup.steps import show_step


class FirstAdminForm(JoinForm):
    others_review = forms.TypedChoiceField(
        label="Will anyone else review?",
        choices=[("yes", "Yes, I have a team"), ("no", "No, only me")],
        coerce=lambda answer: answer == "yes",
        widget=forms.RadioSelect,
        help_text="In a team, a high-risk pull is checked by someone who did not ask for it. "
        "Alone, your own check will do. You can change this later.",
    )


@login_not_required
@never_cache
@require_http_methods(["GET", "HEAD", "POST"])
def first_admin(request: HttpRequest) -> HttpResponse:
    if "key" in request.GET:
        return put_key_away(request)
    form = FirstAdminForm(request.POST if request.method == "POST" else None)
    digest = digest_held(request)
    try:
        setup.check_link(digest)
        if form.is_valid():
            login(request, setup.add_first_admin(digest=digest, **form.cleaned_data))
            return redirect("setup:repository")
    except DeadLink as cause:
        return dead_link(request, cause)
    except Refused as refusal:
        form.add_error(None, str(refusal))
    return show_step(request, "admin", form=form)
