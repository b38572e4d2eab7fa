"""How the Bunnyshell connection is doing."""

from collections.abc import Iterable

from reviewhub.core.domain.forge_facts import PullState
from reviewhub.models import Work
from reviewhub.models.bunnyshell import BunnyshellAccount, BunnyshellEnvironment


def account() -> BunnyshellAccount | None:
    return BunnyshellAccount.objects.first()


def count_on_open_pulls() -> int:
    return BunnyshellEnvironment.objects.filter(pull__state=PullState.OPEN).count()


def latest_failure(jobs: Iterable[str]) -> str:
    failed = Work.objects.filter(kind__in=jobs).exclude(last_error="").order_by("due_at").last()
    return failed.last_error if failed else ""
