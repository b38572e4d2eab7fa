"""Saving an edit of the policy beside other admins' edits."""

from reviewhub.core.actions.errors import Refused
from reviewhub.models import PolicyVersion, User
from reviewhub.policy.actions.policies import PolicyChanged, save_policy
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.policy_edits import Conflict, merged
from reviewhub.policy.queries import policy_versions

MOST_TRIES = 3


class EditsCollide(Refused):
    def __init__(self, part: str, *, number: int) -> None:
        super().__init__(
            f"Nothing was saved: while you were editing, version {number} changed {part}. "
            "What you typed is still here. Save again to put it in place of theirs."
        )
        self.number = number


def on_newest(*, base: Policy, draft: Policy) -> tuple[Policy, int]:
    """The draft with all that was saved since `base`, and the version that it now rests on."""
    number = policy_versions.newest_number()
    newest = policy_versions.numbered(number) or base
    try:
        return merged(base=base, ours=draft, theirs=newest), number
    except Conflict as conflict:
        raise EditsCollide(str(conflict), number=number) from None


def save_edit(*, base: Policy, draft: Policy, author: User, note: str) -> PolicyVersion | None:
    """None if it changes nothing."""
    for _ in range(MOST_TRIES):
        policy, number = on_newest(base=base, draft=draft)
        try:
            version = save_policy(policy=policy, author=author, note=note, based_on=number)
        except PolicyChanged:
            continue
        return None if version.number == number else version
    raise PolicyChanged
