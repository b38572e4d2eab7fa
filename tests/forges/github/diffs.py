"""A diff as GitHub gives it: a list of files, or text."""

from tests.forges.git_diff import blob_hash, file_diff, find_renames, git_diff
from tests.forges.github.rest import Refusal
from tests.forges.loopback import Response

MAX_LINES = 20_000
MAX_PATCH_BYTES = 500_000
MAX_FILES_AS_TEXT = 300


def changed_paths(base, head):
    """Pairs of a path and, if it was renamed, its previous path."""
    renames = find_renames(base, head)
    changed = (path for path in head.changes_since(base) if path not in renames.values())
    return [(path, renames.get(path)) for path in changed]


def files(repo, base, head, paths=None):
    paths = changed_paths(base, head) if paths is None else paths
    return [_file(repo, base, head, path, previous) for path, previous in paths]


def wants_text(call):
    return call.request.headers.get("Accept", "").endswith("diff")


def as_text(repo, base, head):
    changed = files(repo, base, head)
    if len(changed) > MAX_FILES_AS_TEXT:
        raise _too_large(f"files ({MAX_FILES_AS_TEXT})")
    if sum(file["changes"] for file in changed) > MAX_LINES:
        raise _too_large(f"lines ({MAX_LINES})")
    return Response(200, git_diff(base, head), {"Content-Type": "application/vnd.github.diff"})


def _too_large(what):
    errors = [{"resource": "PullRequest", "field": "diff", "code": "too_large"}]
    return Refusal(406, f"Sorry, the diff exceeded the maximum number of {what}.", errors=errors)


def _file(repo, base, head, path, previous):
    old, new = base.tree.get(previous or path), head.tree.get(path)
    _, marker, hunks = file_diff(path, old, new).partition(b"\n@@")
    patch = (marker + hunks).decode(errors="replace")[1:].removesuffix("\n")
    additions, deletions = patch.count("\n+"), patch.count("\n-")
    entry = {
        "filename": path,
        "sha": blob_hash(old if new is None else new),
        "status": "added" if old is None else "removed" if new is None else "modified",
        "additions": additions,
        "deletions": deletions,
        "changes": additions + deletions,
        "blob_url": f"{repo.html_url}/blob/{head.sha}/{path}",
        "raw_url": f"{repo.html_url}/raw/{head.sha}/{path}",
        "contents_url": f"{repo.url}/contents/{path}?ref={head.sha}",
    }
    if previous:
        entry |= {"status": "renamed", "previous_filename": previous}
    is_oversized = entry["changes"] > MAX_LINES or len(patch) > MAX_PATCH_BYTES
    if patch and not is_oversized and path not in repo.paths_without_patch:
        entry["patch"] = patch
    return entry
