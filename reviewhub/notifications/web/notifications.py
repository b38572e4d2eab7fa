"""A person's notification settings, and their recent deliveries."""

from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import redirect, render
from django.urls import path
from django.views.decorators.debug import sensitive_post_parameters
from django.views.decorators.http import require_http_methods, require_POST

from reviewhub.core.actions.errors import Refused
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, refusals_shown_on, sent, status_for
from reviewhub.notifications.actions import settings as settings_actions
from reviewhub.notifications.domain import HOSTED_SERVICES, NoticeTopic
from reviewhub.notifications.queries import notifications

_OPTIONAL = (NoticeTopic.READY, NoticeTopic.FIX, NoticeTopic.TURN, NoticeTopic.DIGEST)


class PreferencesForm(forms.Form):
    ready = forms.BooleanField(required=False, label="A pull in the highest tier is ready to check")
    fix = forms.BooleanField(required=False, label="A fix is back for a problem that I found")
    turn = forms.BooleanField(
        required=False,
        label="A pull is passed to me, or has waited for me for most of a working day",
    )
    digest = forms.BooleanField(required=False, label="A week has ended: a digest of the report")
    email = forms.EmailField(
        required=False, label="Email address", help_text="Leave it empty for no email."
    )


class ChatForm(forms.Form):
    address = forms.CharField(
        label="New chat address",
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text=f"A Slack or Discord webhook, or an apprise URL for: {HOSTED_SERVICES}. "
        "It is stored encrypted and not shown again.",
    )


@require_http_methods(READ + WRITE)
def index(request: SignedInRequest) -> HttpResponse:
    form = _preferences(request, is_sent=True)
    if form.is_valid():
        with refusals_shown_on(form):
            settings_actions.set_preferences(
                user=request.user,
                email=form.cleaned_data["email"],
                unwanted=[topic for topic in _OPTIONAL if not form.cleaned_data[topic]],
            )
            messages.success(request, "Saved.")
            return redirect("notifications:index")
    return _show(request, form, ChatForm())


@require_POST
@sensitive_post_parameters()
def set_chat(request: SignedInRequest) -> HttpResponse:
    form = ChatForm(request.POST)
    if form.is_valid():
        with refusals_shown_on(form):
            settings_actions.set_own_channel(user=request.user, **form.cleaned_data)
            messages.success(request, "Saved. Send a test to see that it works.")
            return redirect("notifications:index")
    return _show(request, _preferences(request, is_sent=False), form)


@require_POST
def remove_chat(request: SignedInRequest) -> HttpResponse:
    if channel := notifications.own_channel(request.user):
        settings_actions.remove_channel(channel=channel, actor=request.user)
        messages.success(request, "Removed your chat address.")
    return redirect("notifications:index")


@require_POST
def send_test(request: SignedInRequest) -> HttpResponse:
    try:
        settings_actions.send_test_to_person(user=request.user)
        messages.success(request, "A test is on its way. Latest notices shows how it fares.")
    except Refused as refusal:
        messages.error(request, str(refusal))
    return redirect("notifications:index")


def _preferences(request: SignedInRequest, *, is_sent: bool) -> PreferencesForm:
    unwanted = set(request.user.opt_outs.values_list("topic", flat=True))
    wanted = {topic.value: topic not in unwanted for topic in _OPTIONAL}
    initial = {"email": request.user.email, **wanted}
    return PreferencesForm(sent(request) if is_sent else None, initial=initial)


def _show(request: SignedInRequest, form: PreferencesForm, chat_form: ChatForm) -> HttpResponse:
    channel = notifications.own_channel(request.user)
    notices = notifications.latest_to(request.user)
    context: dict[str, object] = {
        "form": form,
        "chat_form": chat_form,
        "channel": channel,
        "has_mail_server": settings.EMAIL_CONFIGURED,
        "is_reachable": bool(channel) or notifications.can_email(request.user),
        "notices": notices,
        "is_sending": notifications.any_waiting(notices),
    }
    return render(request, "notifications/own.html", context, status=status_for(context))


app_name = "notifications"
urlpatterns = [
    path("", index, name="index"),
    path("chat/", set_chat, name="chat"),
    path("chat/remove/", remove_chat, name="chat_remove"),
    path("test/", send_test, name="test"),
]
