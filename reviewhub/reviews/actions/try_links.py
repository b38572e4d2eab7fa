"""A visit on the reviewer's own machine: its one-time link, and what `reviewhub try` reports."""

import re
import secrets
from datetime import timedelta

from django.conf import settings
from django.db import transaction

from reviewhub.accounts.queries.sign_in import digest_of
from reviewhub.config import clock
from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import Refused, cleaned
from reviewhub.core.domain.tiers import Grade
from reviewhub.core.queries import access
from reviewhub.models import CommitArchive, Pull, Transcript, TryLink, User, Visit
from reviewhub.recipes.actions.archives import request_archive
from reviewhub.recipes.domain import try_links
from reviewhub.recipes.domain.masking import masked
from reviewhub.recipes.domain.recipe import RecipeKind
from reviewhub.recipes.domain.try_links import LocalJob
from reviewhub.recipes.queries.recipes import secrets_of
from reviewhub.reviews.actions import checks
from reviewhub.reviews.queries import try_links as queries

_LOCAL_ORIGIN = re.compile(r"http://[a-z0-9-]{1,63}\.localhost:[0-9]{1,5}")


class LinkExpired(Refused):
    def __init__(self) -> None:
        super().__init__("This link is used, expired or unknown. Get another on the pull's page.")


class EngineMissing(Refused):
    def __init__(self) -> None:
        super().__init__("This recipe needs Docker or Podman.")


@transaction.atomic
def make_link(*, pull: Pull, reviewer: User, revision_id: int) -> str:
    """It replaces the reviewer's unused link to this revision."""
    pull = locks.open_pull(pull, revision_id=revision_id)
    offer = _offer(pull)
    checks.start(pull, reviewer)
    TryLink.objects.filter(revision=revision_id, reviewer=reviewer, key_hash="").delete()
    token = secrets.token_urlsafe(32)
    TryLink.objects.create(
        revision_id=revision_id,
        reviewer=reviewer,
        recipe_version=offer.version,
        token_hash=digest_of(token),
    )
    return try_links.link_to(settings.BASE_URL, token)


@transaction.atomic
def spend_link(*, token: str, has_engine: bool, has_terminal: bool) -> LocalJob:
    link, pull = _locked(try_links.TOKEN_LIFE, token_hash=digest_of(token))
    # The recipe may have been changed or switched off since the link was made.
    link.recipe_version = _offer(pull).version
    if link.recipe_version.recipe.kind is RecipeKind.SHELL and not has_terminal:
        raise Refused("This recipe opens a prompt. Run the same command in a terminal.")
    if link.recipe_version.recipe.needs_engine and not has_engine:
        raise EngineMissing
    key = secrets.token_urlsafe(32)
    link.token_hash, link.key_hash = "", digest_of(key)
    link.save()
    local = queries.local_job(link, pull, key=key)
    handed = f", with the secrets {', '.join(local.job.secrets)}" if local.job.secrets else ""
    summary = f"took {pull.head_sha[:8]} to their own machine{handed}"
    audit.record("visit.link_used", summary, actor=link.reviewer, pull=pull)
    return local


@transaction.atomic
def ask_for_source(*, key: str) -> CommitArchive:
    _, pull = _locked(try_links.KEY_LIFE, key_hash=digest_of(key))
    archive = request_archive(repository=pull.repository, sha=pull.head_sha)
    if archive.failure:
        raise Refused(archive.failure)
    return archive


@transaction.atomic
def open_visit(*, key: str, origin: str) -> Visit:
    link, pull = _locked(try_links.KEY_LIFE, key_hash=digest_of(key))
    if link.recipe_version.recipe.kind is RecipeKind.SHELL or not _LOCAL_ORIGIN.fullmatch(origin):
        raise Refused("Only a web recipe on the reviewer's own machine can be opened.")
    link.delete()
    audit.record("visit.opened", "opened it on their own machine", actor=link.reviewer, pull=pull)
    return Visit.objects.create(
        human_check=checks.start(pull, link.reviewer),
        environment_name="a local copy",
        url=f"{origin}/",
        grade=Grade.OPENED,
        counts=True,
        is_local_copy=True,
    )


@transaction.atomic
def attach_transcript(*, key: str, text: str) -> Visit:
    """After a push, it is kept with the revision that was run."""
    link, pull = _locked(try_links.KEY_LIFE, key_hash=digest_of(key), may_be_outdated=True)
    if link.recipe_version.recipe.kind is not RecipeKind.SHELL:
        raise Refused("Only a shell recipe has a transcript.")
    limit = try_links.TRANSCRIPT_CHARACTERS
    text = try_links.printable(cleaned(text, name="The transcript", limit=limit)).strip()
    if not text:
        raise Refused("The transcript is empty.")
    link.delete()
    visit = Visit.objects.create(
        human_check=checks.start(pull, link.reviewer, link.revision),
        grade=Grade.RAN_RECORDED,
        counts=True,
    )
    text = masked(text, secrets_of(pull.repository_id).values())
    Transcript.objects.create(visit=visit, text=text)
    summary = f"ran {link.revision.sha[:8]} locally (recorded)"
    audit.record("visit.ran", summary, actor=link.reviewer, pull=pull)
    return visit


def _offer(pull: Pull) -> queries.TryOffer:
    offer = queries.offer(pull)
    if offer is None:
        raise Refused("This repository has no recipe, or it is switched off.")
    if offer.obstacle:
        raise Refused(offer.obstacle)
    return offer


def _locked(
    life: timedelta, *, may_be_outdated: bool = False, **secret: str
) -> tuple[TryLink, Pull]:
    live = TryLink.objects.filter(
        created_at__gt=clock.now() - life, reviewer__is_active=True, **secret
    ).select_related("revision__pull", "reviewer", "recipe_version")
    # Read again under the lock, so that of two uses at once only one lands.
    if (found := live.first()) is None:
        raise LinkExpired
    pull = locks.open_pull(found.revision.pull)
    link = live.first()
    if link is None or not access.pulls(link.reviewer).filter(pk=pull.pk).exists():
        raise LinkExpired
    if link.revision_id != pull.revision_id and not may_be_outdated:
        raise Refused("New commits have arrived. Get another link on the pull's page.")
    return link, pull
