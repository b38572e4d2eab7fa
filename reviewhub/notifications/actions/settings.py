"""Where notices go, and which ones."""

from collections.abc import Collection
from datetime import timedelta

from django.db import transaction

from reviewhub.accounts.actions.people import checked_email
from reviewhub.config import clock
from reviewhub.core.actions import audit
from reviewhub.core.actions.errors import Refused, cleaned
from reviewhub.models import ChatChannel, Team, User
from reviewhub.notifications import domain
from reviewhub.notifications.actions import notifications
from reviewhub.notifications.domain import NoticeTopic

# Addresses are not verified, so tests must not be a way to pester a stranger.
MAX_TESTS_AN_HOUR = 10


@transaction.atomic
def set_preferences(*, user: User, email: str, unwanted: Collection[NoticeTopic]) -> None:
    email = checked_email(email)
    if email != user.email:
        User.objects.filter(pk=user.pk).update(email=email)
        audit.record("notices.email_set", f"set their email to {email or 'none'}", actor=user)
    user.opt_outs.exclude(topic__in=unwanted).delete()
    for topic in unwanted:
        user.opt_outs.get_or_create(topic=topic)


@transaction.atomic
def set_own_channel(*, user: User, address: str) -> None:
    address = _checked(address)
    service = domain.hosted_service(address)
    if service is None:
        raise Refused(
            f"Give an address on one of these, with no ?options: {domain.HOSTED_SERVICES}. "
            "An admin can add a team channel on other services."
        )
    User.objects.select_for_update().get(pk=user.pk)
    channel = ChatChannel.objects.filter(owner=user).first() or ChatChannel(owner=user)
    channel.service, channel.address = service, address
    channel.save()
    audit.record("notices.chat_set", f"set their chat address, on {service}", actor=user)


@transaction.atomic
def add_channel(*, name: str, address: str, team: Team | None, actor: User) -> ChatChannel:
    name = cleaned(name, name="The name", limit=100, if_empty="Give the channel a name.")
    address = _checked(address)
    service = domain.any_service(address)
    if service is None:
        raise Refused("The address must be one apprise URL, such as slack://TokenA/TokenB/TokenC.")
    channel = ChatChannel(name=name, team=team, service=service)
    channel.address = address
    channel.save()
    reach = f"the team {team.name}" if team else "every unrestricted repository"
    audit.record("notices.channel_added", f"added the channel {name}, for {reach}", actor=actor)
    return channel


@transaction.atomic
def remove_channel(*, channel: ChatChannel, actor: User) -> None:
    what = "their chat address" if channel.owner_id else f"the channel {channel.name}"
    channel.delete()
    audit.record("notices.channel_removed", f"removed {what}", actor=actor)


@transaction.atomic
def send_test_to_person(*, user: User) -> None:
    recent = user.notices.filter(
        topic=NoticeTopic.TEST, created_at__gt=clock.now() - timedelta(hours=1)
    )
    if recent.count() >= MAX_TESTS_AN_HOUR:
        raise Refused(f"{MAX_TESTS_AN_HOUR} tests were sent in the past hour. Try again later.")
    if not notifications.enqueue_to_person(user, NoticeTopic.TEST):
        raise Refused("There is no address to send a test to.")


@transaction.atomic
def send_test_to_channel(*, channel: ChatChannel) -> None:
    notifications.enqueue_to_channel(channel, NoticeTopic.TEST)


def _checked(address: str) -> str:
    return cleaned(address, name="The address", limit=2000, if_empty="Give the chat address.")
