from django import forms
from django.conf import settings
from django.contrib import messages
from django.http import HttpResponse
from django.shortcuts import get_object_or_404, redirect
from django.views.decorators.debug import sensitive_post_parameters

from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.core.web.settings import READ, WRITE, admin_path, refusals_shown_on, sent, show
from reviewhub.models import Team
from reviewhub.notifications.actions import settings as settings_actions
from reviewhub.notifications.queries import notifications


class _TeamField(forms.ModelChoiceField):  # type: ignore[type-arg]
    def label_from_instance(self, obj: Team) -> str:
        return f"Repositories of {obj.name}"


class ChannelForm(forms.Form):
    name = forms.CharField(max_length=100, help_text="To tell it from the others here.")
    address = forms.CharField(
        widget=forms.PasswordInput({"autocomplete": "off"}),
        help_text="A Slack or Discord webhook, or any apprise URL. "
        "It is stored encrypted and not shown again.",
    )
    team = _TeamField(
        Team.objects.order_by("name"),
        label="Hears about",
        required=False,
        empty_label="Every unrestricted repository",
        help_text="A restricted repository reaches only the channels of its teams.",
    )


@sensitive_post_parameters()
def index(request: SignedInRequest) -> HttpResponse:
    form = ChannelForm(sent(request))
    if form.is_valid():
        with refusals_shown_on(form):
            channel = settings_actions.add_channel(**form.cleaned_data, actor=request.user)
            messages.success(request, f"Added {channel.name}. Send a test to see that it works.")
            return redirect("settings:notifications")
    notices = notifications.latest_to_site()
    return show(
        request,
        "notifications/channels.html",
        form=form,
        channels=notifications.shared_channels(),
        notices=notices,
        is_sending=notifications.any_waiting(notices),
        has_mail_server=settings.EMAIL_CONFIGURED,
        sender=settings.DEFAULT_FROM_EMAIL,
    )


def send_test(request: SignedInRequest, channel_id: int) -> HttpResponse:
    channel = get_object_or_404(notifications.shared_channels(), pk=channel_id)
    settings_actions.send_test_to_channel(channel=channel)
    messages.success(request, f"A test is on its way to {channel.name}.")
    return redirect("settings:notifications")


def remove(request: SignedInRequest, channel_id: int) -> HttpResponse:
    channel = get_object_or_404(notifications.shared_channels(), pk=channel_id)
    settings_actions.remove_channel(channel=channel, actor=request.user)
    messages.success(request, f"Removed {channel.name}.")
    return redirect("settings:notifications")


urlpatterns = [
    admin_path("notifications/", index, READ + WRITE, name="notifications"),
    admin_path("notifications/<int:channel_id>/test/", send_test, WRITE, name="channel_test"),
    admin_path("notifications/<int:channel_id>/remove/", remove, WRITE, name="channel_remove"),
]
