from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from reviewhub.core.queries import repositories
from reviewhub.policy.actions import file_records
from reviewhub.policy.domain.change import counted
from reviewhub.policy.domain.policy import default_policy
from reviewhub.policy.queries import policies
from reviewhub.rollout.adapters import git_history
from reviewhub.rollout.adapters.git_clone import GitError
from reviewhub.rollout.domain import history


class Command(BaseCommand):
    help = git_history.DESCRIPTION

    def add_arguments(self, parser: CommandParser) -> None:
        git_history.add_arguments(parser)

    def handle(
        self,
        *,
        path: Path,
        as_json: bool,
        html: Path | None,
        policy: Path | None,
        repository: str | None,
        **_: Any,
    ) -> None:
        try:
            target = None if repository is None else repositories.named(repository)
            usual = policies.in_force if target else default_policy
            summary = git_history.summarise_clone(
                path,
                git_history.policy_in(policy) if policy else usual(),
                repository=target.full_name if target else "",
            )
            if html:
                git_history.write_page(summary, clone=path, to=html)
        except (
            GitError,
            git_history.PageNotWritten,
            git_history.UnusablePolicy,
            repositories.UnknownRepository,
            repositories.AmbiguousRepository,
        ) as error:
            raise CommandError(error) from None
        if target:
            file_records.seed(repository=target, summary=summary)
        self.stdout.write((history.as_json if as_json else history.as_text)(summary))
        if target and not as_json:
            self.stdout.write(
                f"\nSeeded the record of {counted(len(summary.files), 'file')} in "
                f"{target.full_name}. The server, or `reviewhub sync`, will score its open "
                "pulls again."
            )
