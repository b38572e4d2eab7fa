"""Scanning a clone's history, for both forms of `reviewhub history`."""

import sys
from argparse import ArgumentParser
from collections.abc import Iterable, Iterator
from contextlib import closing
from datetime import UTC, datetime
from functools import lru_cache
from itertools import islice
from pathlib import Path

from rich.console import Console
from rich.progress import MofNCompleteColumn, Progress

from reviewhub.core.domain.diffs import CommitInfo
from reviewhub.policy.adapters.policy_file import PolicyError, read_policy
from reviewhub.policy.domain.authorship import detect
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.shares import MIN_PULLS
from reviewhub.rollout.adapters import git_log, history_page
from reviewhub.rollout.adapters.git_clone import Clone, open_clone
from reviewhub.rollout.adapters.git_patches import Patches
from reviewhub.rollout.domain.backtest import Backtest
from reviewhub.rollout.domain.backtest_figures import figures_of
from reviewhub.rollout.domain.history import (
    NOT_PULLS,
    HistoryGap,
    HistorySummary,
    PastCommit,
    missing,
)

DESCRIPTION = "Score a clone's history: how many checks a week, and which tiers held the bugs."
MAX_CHANGES = 10_000
_COMMITS_A_LINE = 1000


def add_arguments(parser: ArgumentParser) -> None:
    parser.add_argument("path", type=Path, metavar="PATH", help="a local clone, bare or not")
    parser.add_argument("--json", action="store_true", dest="as_json", help="print JSON")
    parser.add_argument("--html", type=Path, metavar="FILE", help="also write a page with a chart")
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


class PageNotWritten(Exception):
    pass


def summarise_clone(path: Path, policy: Policy, *, repository: str = "") -> HistorySummary:
    policy = policy.for_repository(repository) if repository else policy
    summary = HistorySummary(policy, repository)
    with open_clone(path) as clone, closing(Patches(clone)) as patches:
        with_files = git_log.has_file_lists(clone)
        if clone.boundary:
            summary.gaps.add(HistoryGap.OLDER_COMMITS)
        if clone.is_partial:
            summary.gaps.add(HistoryGap.CONTENTS if with_files else HistoryGap.FILE_LISTS)
        backtest = Backtest(policy, repository, agents_only=_has_agent_work(clone, policy))
        branch = git_log.first_parents(clone)
        on_branch = set(branch)
        scored = set() if clone.is_partial else set(branch[:MAX_CHANGES]) - clone.boundary
        read_lines = lru_cache(maxsize=1)(patches.files_of)
        unmerged: dict[str, PastCommit] = {}
        commits = git_log.read_commits(clone, with_files=with_files)
        for commit in _with_progress(commits, git_log.count_commits(clone)):
            if len(commit.parents) < 2:
                summary.add(commit, read_lines=read_lines)
            if commit.info.sha not in on_branch:
                unmerged[commit.info.sha] = commit
                continue
            landed = _brought_by(commit, unmerged)
            if commit.info.sha in scored and commit.authored_at and commit.files:
                backtest.add(landed, commit.authored_at, read_lines(commit) or ())
    summary.figures = figures_of(backtest, now=datetime.now(UTC))
    return summary


def write_page(summary: HistorySummary, *, clone: Path, to: Path) -> None:
    notes = missing(summary)
    if summary.figures is None:
        raise PageNotWritten(" ".join(["No change could be scored, so there is no page.", *notes]))
    page = history_page.render(
        summary.figures, name=clone.resolve().name, notes=[NOT_PULLS, *notes]
    )
    try:
        to.write_text(page, encoding="utf-8", errors="replace")
    except OSError as error:
        raise PageNotWritten(f"{to}: {error.strerror}") from None


def _has_agent_work(clone: Clone, policy: Policy) -> bool:
    """Whether there is enough of it to be judged alone."""
    commits = git_log.read_commits(clone, with_files=False)
    with closing(commits):
        by_agents = (each for each in commits if detect(each.as_change(""), policy.agents))
        return len(list(islice(by_agents, MIN_PULLS))) == MIN_PULLS


def _brought_by(commit: PastCommit, unmerged: dict[str, PastCommit]) -> list[CommitInfo]:
    """It comes last, after the commits that it merged, which are taken out of `unmerged`."""
    found = [commit]
    for each in found:
        found += [unmerged.pop(sha) for sha in each.parents if sha in unmerged]
    return [each.info for each in reversed(found)]


def _with_progress(commits: Iterable[PastCommit], total: int) -> Iterator[PastCommit]:
    """A bar on a terminal, and a line for each thousand commits in a log."""
    if sys.stderr.isatty():
        columns = (*Progress.get_default_columns(), MofNCompleteColumn())
        console = Console(stderr=True)
        with Progress(*columns, console=console, transient=True, redirect_stdout=False) as progress:
            yield from progress.track(commits, total, description="Reading commits")
        return
    for done, commit in enumerate(commits, start=1):
        yield commit
        if done % _COMMITS_A_LINE == 0:
            print(f"Read {done:,} of {total:,} commits", file=sys.stderr)
