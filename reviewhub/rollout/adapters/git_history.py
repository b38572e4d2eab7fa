"""Scanning a clone's history, for both forms of `reviewhub history`."""

import sys
from argparse import ArgumentParser
from contextlib import closing
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from reviewhub.policy.adapters.policy_file import PolicyError, read_policy
from reviewhub.policy.domain.policy import Policy
from reviewhub.rollout.adapters import git_log
from reviewhub.rollout.adapters.git_clone import open_clone
from reviewhub.rollout.adapters.git_patches import Patches
from reviewhub.rollout.domain.history import HistoryGap, HistorySummary

DESCRIPTION = "Tell how much of a clone's work is by agents, and how it would spread over tiers."


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a local clone, bare or not")
    parser.add_argument("--json", action="store_true", dest="as_json", help="print JSON")
    parser.add_argument("--policy", type=Path, metavar="FILE", help="use this policy file")
    parser.add_argument(
        "--repository", metavar="[HOST/]PATH", help="seed this repository's file record"
    )


def policy_in(file: Path) -> Policy:
    try:
        return read_policy(file.read_bytes())
    except OSError as error:
        raise UnusablePolicy(f"{file}: {error.strerror}") from None
    except PolicyError as error:
        raise UnusablePolicy(f"{file}: {error}") from None


class UnusablePolicy(Exception):
    pass


def summarise_clone(path: Path, policy: Policy, *, repository: str = "") -> HistorySummary:
    summary = HistorySummary(
        policy.for_repository(repository) if repository else policy, repository
    )
    with open_clone(path) as clone, closing(Patches(clone)) as patches, _progress() as progress:
        task = progress.add_task("Reading commits", total=None)
        progress.update(task, total=git_log.count_commits(clone))
        with_files = git_log.has_file_lists(clone)
        if clone.boundary:
            summary.gaps.add(HistoryGap.OLDER_COMMITS)
        if clone.is_partial:
            summary.gaps.add(HistoryGap.CONTENTS if with_files else HistoryGap.FILE_LISTS)
        for commit in git_log.read_commits(clone, with_files=with_files):
            summary.add(commit, read_lines=patches.files_of)
            progress.advance(task)
    return summary


def _progress() -> Progress:
    return Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=Console(stderr=True),
        transient=True,
        redirect_stdout=False,
        disable=not sys.stderr.isatty(),
    )
