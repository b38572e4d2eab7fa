from pathlib import Path
from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from reviewhub.policy.actions.policies import save_policy, version_id_in_force
from reviewhub.policy.adapters.policy_file import PolicyError, read_policy, write_policy
from reviewhub.policy.domain.edits import overrides_left_behind
from reviewhub.policy.queries import policies


class Command(BaseCommand):
    help = "Export or import the policy. `policy validate FILE` checks a file without saving it."

    def add_arguments(self, parser: CommandParser) -> None:
        actions = parser.add_subparsers(required=True)
        actions.add_parser("export", help="print the policy in force, as TOML")
        importing = actions.add_parser("import", help="put a file's policy in force")
        importing.add_argument("file", metavar="FILE", type=Path)

    def handle(self, *, file: Path | None = None, **options: Any) -> None:
        self.stdout.write(self._import(file) if file else write_policy(policies.in_force()))

    def _import(self, file: Path) -> str:
        try:
            policy = read_policy(file.read_bytes())
        except OSError as error:
            raise CommandError(f"{file}: {error.strerror or error}") from None
        except PolicyError as error:
            raise CommandError(f"{file}: {error}") from None
        before = version_id_in_force()
        # An import is how an unreadable policy is replaced.
        old = policies.numbered(policies.newest_number()) or policy
        version = save_policy(policy=policy, author=None, note="Imported from a file")
        if version.pk == before:
            return f"Nothing changed: this is version {version.number}, which is in force."
        saved = (
            f"Version {version.number} is in force. "
            "The server, or `reviewhub sync`, will re-evaluate the open pulls."
        )
        return "\n".join([saved, *overrides_left_behind(old, policy)])
