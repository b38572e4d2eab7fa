"""Saving the policy, merging in other admins' concurrent edits."""

from contextlib import suppress

from django.db import IntegrityError, transaction
from pydantic import ValidationError

from reviewhub.core.actions import audit, enqueue
from reviewhub.core.actions.errors import Refused
from reviewhub.core.queries import repositories
from reviewhub.models import PolicyVersion, User
from reviewhub.policy.domain.built_ins import with_built_ins
from reviewhub.policy.domain.edits import Conflict, merged
from reviewhub.policy.domain.policy import Policy, default_policy
from reviewhub.policy.queries import policies

MAX_TRIES = 3


class PolicyChanged(Refused):
    def __init__(self) -> None:
        super().__init__("Someone else saved the policy in the meantime.")


def version_id_in_force() -> int:
    """The default is stored on first use, so that an upgrade keeps a team's tiers and points."""
    if version_id := policies.newest_version_id():
        return version_id
    first = {"document": default_policy().model_dump(mode="json"), "note": "The default policy"}
    return PolicyVersion.objects.get_or_create(number=1, defaults=first)[0].pk


@transaction.atomic
def save_policy(
    *, policy: Policy, author: User | None, note: str = "", based_on: int | None = None
) -> PolicyVersion:
    """`based_on` is the number of the version that was edited; None replaces whatever is there."""
    newest = PolicyVersion.objects.get(pk=version_id_in_force())
    if based_on not in (None, newest.number):
        raise PolicyChanged
    document = policy.model_dump(mode="json")
    if document == newest.document:
        return newest
    try:
        version = PolicyVersion.objects.create(
            number=newest.number + 1, document=document, author=author, note=note
        )
    except IntegrityError:
        raise PolicyChanged from None
    summary = f"saved version {version.number} of the policy" + (f": {note}" if note else "")
    audit.record("policy.saved", summary, actor=author)
    for repository in repositories.connected():
        enqueue.reevaluation(repository)
    return version


def add_new_built_ins() -> None:
    """After an upgrade, saves the release's new rules and marks as a version of their own."""
    newest = PolicyVersion.objects.order_by("number").last()
    if newest is None:
        return
    # An unreadable policy must not stop the start, and a save made meanwhile has them already.
    with suppress(ValidationError, PolicyChanged):
        saved = policies.of_version(newest.pk)
        if (policy := with_built_ins(saved)) != saved:
            note = "New built-in rules and agent marks"
            save_policy(policy=policy, author=None, note=note, based_on=newest.number)


class EditsCollide(Refused):
    def __init__(self, part: str, *, number: int) -> None:
        super().__init__(
            f"Nothing was saved: while you were editing, version {number} changed {part}. "
            "What you typed is still here. Save again to put it in place of theirs."
        )
        self.number = number


def on_newest(*, base: Policy, draft: Policy) -> tuple[Policy, int]:
    """Rebases the draft from `base` onto the newest version, and returns both."""
    number = policies.newest_number()
    newest = policies.numbered(number) or base
    try:
        return merged(base=base, ours=draft, theirs=newest), number
    except Conflict as conflict:
        raise EditsCollide(str(conflict), number=number) from None


def save_edit(*, base: Policy, draft: Policy, author: User, note: str) -> PolicyVersion | None:
    """None if it changes nothing."""
    for _ in range(MAX_TRIES):
        policy, number = on_newest(base=base, draft=draft)
        try:
            version = save_policy(policy=policy, author=author, note=note, based_on=number)
        except PolicyChanged:
            continue
        return None if version.number == number else version
    raise PolicyChanged
