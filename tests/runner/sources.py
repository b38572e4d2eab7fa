"""Jobs and their archives, as a server would give them."""

import io
import tarfile

from reviewhub.recipes.domain.protocol import RunnerJob
from reviewhub.recipes.domain.recipe import Recipe

SERVE = "httpd -f -p $PORT"


class Link(str):
    pass


def archive_of(files):
    """`files` maps each name to its text, or to a Link."""
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode="w:gz") as archive:
        for name, text in files.items():
            entry = tarfile.TarInfo(name)
            if isinstance(text, Link):
                entry.type, entry.linkname = tarfile.SYMTYPE, text
            else:
                entry.size = len(text.encode())
            archive.addfile(entry, io.BytesIO(text.encode()))
    return packed.getvalue()


def job_of(number=1, *, secrets=(), cache_scope="shop", pull_id=None, **recipe):
    if not {"dockerfile", "compose"} & set(recipe):
        recipe.setdefault("image", "localhost/busybox")
    return RunnerJob(
        id=number,
        sha=f"{number:040}",
        label=f"job{number}",
        cache_scope=cache_scope,
        pull_id=pull_id,
        recipe=Recipe(**{"kind": "service", **recipe}),
        secrets=dict(secrets),
        admission_key="sample-admission-key-" * 2,
    )
