"""The checks and buttons about the forge, on a repository's page and in set-up."""

from dataclasses import dataclass
from datetime import datetime

from django.conf import settings
from django.contrib import messages

from reviewhub.accounts.queries import setup
from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.core.web import settings as settings_views
from reviewhub.core.web.middleware import SignedInRequest
from reviewhub.forges.actions import repositories
from reviewhub.forges.adapters.registry import GUIDES
from reviewhub.forges.adapters.setup import Guide
from reviewhub.forges.domain import CheckResult, Reachability, SetupCheck, reach
from reviewhub.forges.jobs import forge_setup
from reviewhub.models import Repository
from reviewhub.system.queries import administration

_CHECKED = {
    CheckResult.YES: "Checked: the status is required.",
    CheckResult.NO: "Checked: the status is not required.",
    CheckResult.UNKNOWN: "Checked, but the forge did not say whether the status is required.",
}


@dataclass(frozen=True, slots=True)
class ForgePanel:
    guide: Guide
    setup_check: SetupCheck
    checked_at: datetime | None
    reach: Reachability
    poll_seconds: float
    sharing: list[Repository]


def panel_for(repository: Repository) -> ForgePanel | None:
    connection = repository.connection
    guide = GUIDES.get(ForgeKind(connection.kind))
    if guide is None or repository.removed_at:
        return None
    last = setup.last_setup_check(repository)
    return ForgePanel(
        guide=guide,
        setup_check=setup.setup_check_of(repository),
        checked_at=last.checked_at if last else None,
        reach=reach(own_url=connection.webhook_url, forge_url=connection.web_url),
        poll_seconds=settings.POLL_SECONDS,
        sharing=list(administration.sharing_a_webhook_with(repository)),
    )


def keep_secret(request: SignedInRequest, repository: Repository, secret: str) -> None:
    settings_views.keep(request, f"webhook:{repository.pk}", secret)


def take_secret(request: SignedInRequest, repository: Repository) -> str:
    return settings_views.take(request, f"webhook:{repository.pk}")


def press(request: SignedInRequest, repository: Repository) -> dict[str, object]:
    """Handles a button. Returns context for the page to show at once, or nothing to redirect."""
    button, actor = request.POST.get("do"), request.user
    token = request.POST.get("admin_token", "").strip()
    try:
        if button == "require":
            forge_setup.require_gate(repository=repository, admin_token=token, actor=actor)
            messages.success(request, "The forge now holds merges until the status passes.")
        elif button == "webhook":
            forge_setup.add_webhook(repository=repository, admin_token=token, actor=actor)
            messages.success(request, "Added the webhook.")
        elif button == "secret":
            secret = repositories.renew_webhook_secret(repository=repository, actor=actor)
            keep_secret(request, repository, secret)
        else:
            setup_check = forge_setup.check_again(repository=repository)
            messages.info(request, _CHECKED[setup_check.is_required])
    except Refused as refusal:
        if button in ("require", "webhook") and repository.is_enforced:
            return {f"{button}_refusal": str(refusal)}
        messages.error(request, str(refusal))
    return {}
