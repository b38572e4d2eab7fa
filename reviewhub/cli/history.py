"""`reviewhub history`, which needs a database only to seed a repository's file record."""

import sys
from argparse import ArgumentParser
from collections.abc import Sequence

from reviewhub.policy.domain.policy import default_policy
from reviewhub.rollout.adapters import git_history
from reviewhub.rollout.adapters.git_clone import GitError
from reviewhub.rollout.domain import history


def main(argv: Sequence[str]) -> int:
    parser = ArgumentParser(prog="reviewhub history", description=git_history.DESCRIPTION)
    git_history.add_arguments(parser)
    options = parser.parse_args(argv)
    if options.repository is not None:
        from reviewhub.cli import with_database

        return with_database.run("history", list(argv))
    try:
        policy = git_history.policy_in(options.policy) if options.policy else default_policy()
        summary = git_history.summarise_clone(options.path, policy)
        print(history.as_json(summary) if options.as_json else history.as_text(summary))
        if options.html:
            git_history.write_page(summary, clone=options.path, to=options.html)
    except (GitError, git_history.UnusablePolicy, git_history.PageNotWritten) as error:
        print(f"reviewhub: {error}", file=sys.stderr)
        return 1
    return 0
