from django.db import models

from reviewhub.core.domain.forge_facts import GateStatus, StatusState, Suite
from reviewhub.models.fields import choices
from reviewhub.models.repositories import Repository


class Commit(models.Model):
    """What belongs to a commit and not to a pull: its suite and our status."""

    repository = models.ForeignKey(Repository, models.CASCADE, related_name="commits")
    sha = models.CharField(max_length=64)

    suite = models.CharField(max_length=16, choices=choices(Suite), default=Suite.NONE.value)
    # The result from uploaded test reports alone. `suite` includes it.
    uploaded_suite = models.CharField(
        max_length=16, choices=choices(Suite), default=Suite.NONE.value
    )
    # Every status but ours, as {name, state, url, description, reporter}.
    runs = models.JSONField(default=list)
    read_at = models.DateTimeField(null=True)
    # Polled until then even if it is no open pull's head.
    followed_until = models.DateTimeField(null=True, db_index=True)

    # Our status as the forge last showed it.
    status_state = models.CharField(max_length=16, blank=True)
    status_description = models.TextField(blank=True)
    status_url = models.TextField(blank=True)
    # False from just before a post until the forge answers, since the write may land unseen.
    status_is_known = models.BooleanField(default=True)
    status_changed_at = models.DateTimeField(null=True)
    # Why the forge cannot be given our status, in words for the pull's page.
    status_obstacle = models.TextField(blank=True, default="")

    class Meta:
        constraints = [models.UniqueConstraint(fields=["repository", "sha"], name="one_commit")]

    @property
    def shown_status(self) -> GateStatus | None:
        if not self.status_state:
            return None
        return GateStatus(StatusState(self.status_state), self.status_description, self.status_url)


class MergeGroupMember(models.Model):
    """A pull that a merge queue's own commit contains, for as long as that commit is queued."""

    commit = models.ForeignKey(Commit, models.CASCADE, related_name="members")
    # By number, since the queue can be read before the pull is.
    number = models.PositiveIntegerField(db_index=True)
    # The head that was queued. A verdict on any other says nothing of this commit.
    head_sha = models.CharField(max_length=64)

    class Meta:
        constraints = [models.UniqueConstraint(fields=["commit", "number"], name="one_member")]
