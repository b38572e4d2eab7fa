"""Reading a commit's stored files."""

from collections.abc import Iterator

from django.db.models import QuerySet

from reviewhub.config import clock
from reviewhub.models import ArchivePart, CommitArchive


def content(archive: CommitArchive) -> Iterator[bytes]:
    """The tar.gz, one part in memory at a time. Its paths start at the checkout's root."""
    for part_id in list(archive.parts.order_by("pk").values_list("pk", flat=True)):
        yield bytes(ArchivePart.objects.get(pk=part_id).content)


def unneeded() -> QuerySet[CommitArchive]:
    return CommitArchive.objects.filter(jobs=None, kept_until__lte=clock.now())
