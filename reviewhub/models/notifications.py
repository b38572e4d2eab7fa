from django.db import models

from reviewhub.config import clock
from reviewhub.models.fields import Encrypted, choices
from reviewhub.models.people import Team, User
from reviewhub.models.pulls import Pull, Revision
from reviewhub.notifications.domain import Medium, NoticeState, NoticeTopic


class ChatChannel(models.Model):
    """A person's own, a team's, or with neither, one for every unrestricted repository."""

    owner = models.OneToOneField(User, models.CASCADE, null=True, related_name="chat_channel")
    team = models.ForeignKey(Team, models.CASCADE, null=True, related_name="chat_channels")
    name = models.CharField(max_length=100, blank=True)
    service = models.CharField(max_length=100)
    encrypted_address = models.TextField(db_column="sealed_address")

    address = Encrypted("encrypted_address")


class OptOut(models.Model):
    user = models.ForeignKey(User, models.CASCADE, related_name="opt_outs")
    topic = models.CharField(max_length=16, choices=choices(NoticeTopic))

    class Meta:
        constraints = [models.UniqueConstraint(fields=["user", "topic"], name="one_opt_out")]


class Occasion(models.Model):
    """An event to notify people of. The row prevents a second notification."""

    pull = models.ForeignKey(Pull, models.CASCADE, related_name="occasions")
    topic = models.CharField(max_length=16, choices=choices(NoticeTopic))
    # Null for events that are notified once per pull.
    revision = models.ForeignKey(Revision, models.CASCADE, null=True, related_name="+")

    class Meta:
        constraints = [
            models.UniqueConstraint(fields=["pull", "topic", "revision"], name="once_a_revision"),
            models.UniqueConstraint(
                fields=["pull", "topic"], condition=models.Q(revision=None), name="once_a_pull"
            ),
        ]


class Notice(models.Model):
    """One message to one address."""

    topic = models.CharField(max_length=16, choices=choices(NoticeTopic))
    occasion = models.ForeignKey(Occasion, models.SET_NULL, null=True, related_name="notices")
    pull = models.ForeignKey(Pull, models.CASCADE, null=True, related_name="notices")
    # The Monday of the week that a digest covers.
    week = models.DateField(null=True)
    # Null for a shared channel.
    user = models.ForeignKey(User, models.CASCADE, null=True, related_name="notices")
    medium = models.CharField(max_length=8, choices=choices(Medium))
    channel = models.ForeignKey(ChatChannel, models.SET_NULL, null=True, related_name="notices")
    state = models.CharField(
        max_length=8, choices=choices(NoticeState), default=NoticeState.WAITING.value
    )
    attempts = models.PositiveSmallIntegerField(default=0)
    # Why it was dropped, or why the last attempt failed.
    cause = models.TextField(blank=True)
    created_at = models.DateTimeField(default=clock.now)
    sent_at = models.DateTimeField(null=True)
