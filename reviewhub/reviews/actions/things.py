"""Storing a revision's things to try, and a repository's own checks and pages for paths."""

from dataclasses import asdict

from django.db import transaction

from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import NotAllowed, Refused, cleaned
from reviewhub.core.domain.diffs import Diff
from reviewhub.core.domain.file_kinds import path_matcher
from reviewhub.core.queries import access
from reviewhub.core.queries.changed_lines import files_with_lines
from reviewhub.escapes.queries import past_catches
from reviewhub.models import Pull, Repository, Revision, User
from reviewhub.reviews.domain import diff_items, pages, things_to_try

MAX_ENTRIES = 100
LONGEST_TEXT = 300
_MAX_PAST_BUGS = 5


def compute(pull: Pull, revision: Revision, diff: Diff | None) -> None:
    """Sets `revision.things`, so that no page has to read the diff. The caller saves it."""
    stored = dict(revision.things)
    files = diff.files if diff else revision.file_changes
    if diff is None and revision.is_read and not stored:
        files = files_with_lines([revision])[0]
    if diff is not None or not stored:
        paths = [file.path for file in diff_items.product_files(files)]
        stored["diff"] = [asdict(thing) for thing in diff_items.drawn_from(files)]
        stored["bugs"] = _past_bugs(pull, paths) if paths and pull.is_open else []
    words = things_to_try.in_words(pull.title, pull.body, files)
    revision.things = stored | {"words": [asdict(thing) for thing in words]}


def _past_bugs(pull: Pull, paths: list[str]) -> list[dict[str, object]]:
    """Without their titles, since a bug may be reworded or dismissed later."""
    return [
        {"source": bug.source, "id": bug.id, "number": bug.number, "path": bug.paths[0]}
        for bug in past_catches.for_paths(pull.repository, paths, most=_MAX_PAST_BUGS)
        if bug.number != pull.number
    ]


@transaction.atomic
def add_check(*, repository: Repository, actor: User, pattern: str, text: str, page: str) -> None:
    repository = _to_change_checks(repository, actor)
    text = cleaned(text, name="What to try", limit=LONGEST_TEXT, if_empty="Write what to try.")
    entry = {"pattern": _pattern(pattern), "text": text, "page": _page(page) if page else ""}
    checks = [*_without(repository.path_checks, entry["pattern"], text), entry]
    _save(repository, actor, "path_checks", checks, f"added a check for {entry['pattern']}: {text}")


@transaction.atomic
def remove_check(*, repository: Repository, actor: User, pattern: str, text: str) -> None:
    repository = _to_change_checks(repository, actor)
    checks = _without(repository.path_checks, pattern, text)
    _save(repository, actor, "path_checks", checks, f"removed a check for {pattern}: {text}")


@transaction.atomic
def map_page(*, repository: Repository, actor: User, pattern: str, page: str) -> None:
    repository = _to_change_pages(repository, actor)
    pattern, page = _pattern(pattern), _page(page)
    mapped = [*_without(repository.path_pages, pattern), {"pattern": pattern, "page": page}]
    _save(repository, actor, "path_pages", mapped, f"mapped {pattern} to the page {page}")


@transaction.atomic
def unmap_page(*, repository: Repository, actor: User, pattern: str) -> None:
    repository = _to_change_pages(repository, actor)
    mapped = _without(repository.path_pages, pattern)
    _save(repository, actor, "path_pages", mapped, f"removed the page of {pattern}")


def _to_change_checks(repository: Repository, actor: User) -> Repository:
    if not access.may_write_path_checks(actor):
        raise NotAllowed("Only a lead can change the team's checks.")
    return locks.repository(repository.pk)


def _to_change_pages(repository: Repository, actor: User) -> Repository:
    if not access.may_administer(actor):
        raise NotAllowed("Only an admin can map paths to pages.")
    return locks.repository(repository.pk)


def _without(
    entries: list[dict[str, str]], pattern: str, text: str | None = None
) -> list[dict[str, str]]:
    return [each for each in entries if (each["pattern"], each.get("text")) != (pattern, text)]


def _save(
    repository: Repository, actor: User, field: str, entries: list[dict[str, str]], summary: str
) -> None:
    if len(entries) > MAX_ENTRIES:
        raise Refused(f"The list is full, at {MAX_ENTRIES}. Remove one first.")
    if entries != getattr(repository, field):
        setattr(repository, field, entries)
        repository.save(update_fields=[field])
        audit.record(f"repository.{field}", summary, actor=actor, repository=repository)


def _pattern(typed: str) -> str:
    hint = "Give a path, such as src/cart/ or *.html."
    pattern = cleaned(typed, name="The path", limit=LONGEST_TEXT, if_empty=hint)
    try:
        path_matcher((pattern,))
    except ValueError as error:
        raise Refused(f"This path cannot be used: {error}.") from None
    return pattern


def _page(typed: str) -> str:
    if not pages.is_page(page := typed.strip()):
        raise Refused("Give the page as a path within the environment, such as /cart.")
    return page
