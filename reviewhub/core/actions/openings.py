"""Recording who has seen a pull, for choosing its second checker."""

from reviewhub.models import Pull, PullOpening, User


def note(*, pull: Pull, viewer: User) -> None:
    """Only while second checks are on. It reads first, so that a repeat takes no write lock."""
    PullOpening.objects.get_or_create(pull=pull, user=viewer)
