"""Detecting the repository, commit and shard from a CI job's variables or its checkout."""

import json
import os
import re
import subprocess
from pathlib import Path

from reviewhub.evidence.adapters.documents import text_at

# https://HOST/PATH, ssh://git@HOST:22/PATH or git@HOST:PATH
_REMOTE = re.compile(r"(?:(?:https?|ssh|git)://[^/]+/|[^/:]+:(?!//))/?(.+?)(?:\.git)?/?")
_COMMIT_VARIABLES = (
    "CI_MERGE_REQUEST_SOURCE_BRANCH_SHA",
    "CI_COMMIT_SHA",
    "GITHUB_SHA",
    "CIRCLE_SHA1",
    "DRONE_COMMIT_SHA",
)
_JOB_VARIABLES = (
    *("GITHUB_WORKFLOW", "GITHUB_JOB"),
    *("CIRCLE_JOB", "CIRCLE_NODE_INDEX"),
    *("DRONE_STAGE_NAME", "DRONE_STEP_NAME"),
)


def repository() -> str:
    """Without its host, which a runner often knows by another name than the server does."""
    # A fork's pipeline runs in the fork, and its merge request belongs to the target.
    named = _variable("CI_MERGE_REQUEST_PROJECT_PATH", "CI_PROJECT_PATH", "GITHUB_REPOSITORY")
    remote = None if named else _REMOTE.fullmatch(_git("remote", "get-url", "origin"))
    return remote[1] if remote else named


def sha() -> str:
    """The pull's head where the job runs on a test merge, which changes as the base moves."""
    # A comment or a dispatch starts its job on the default branch, whatever it then checks out.
    if _variable("GITHUB_EVENT_NAME") in ("issue_comment", "repository_dispatch"):
        return checked_out_sha()
    return _head_in_event() or _variable(*_COMMIT_VARIABLES)


def checked_out_sha() -> str:
    return _git("rev-parse", "--verify", "HEAD")


def shard() -> str:
    """GitLab's name for a job tells its parallel copies apart; GitHub's does not."""
    job = "/".join(filter(None, map(_variable, _JOB_VARIABLES)))
    return (_variable("CI_JOB_NAME") or job)[-200:]


def run() -> dict[str, str]:
    """For GitHub's matrix jobs, which share a shard: those of one attempt must add up."""
    if _variable("CI_JOB_NAME") or not _variable("GITHUB_JOB"):
        return {}
    return {
        "run": _variable("GITHUB_RUN_ID") or "1",
        "attempt": _variable("GITHUB_RUN_ATTEMPT") or "1",
    }


def workspace() -> Path:
    top = _variable("CI_PROJECT_DIR", "GITHUB_WORKSPACE") or _git("rev-parse", "--show-toplevel")
    return Path(top).resolve()


def _head_in_event() -> str:
    """Gitea and Forgejo Actions set GitHub's variables too."""
    try:
        event = json.loads(Path(_variable("GITHUB_EVENT_PATH")).read_bytes())
    except (OSError, ValueError):
        return ""
    # A workflow that a merge starts has the merged commit, which is no longer the pull's.
    if text_at(event, "pull_request", "state") == "closed":
        return ""
    head = text_at(event, "pull_request", "head", "sha")
    return head or text_at(event, "workflow_run", "head_sha")


def _variable(*names: str) -> str:
    return next(filter(None, (os.environ.get(name, "").strip() for name in names)), "")


def _git(*arguments: str) -> str:
    try:
        done = subprocess.run(["git", *arguments], stdin=subprocess.DEVNULL, capture_output=True)
    except OSError:
        return ""
    return "" if done.returncode else os.fsdecode(done.stdout).strip()
