"""The `reviewhub` command. Each subcommand's code is imported only when it is asked for."""

import os
import sys
from importlib import import_module

from reviewhub.config.errors import CannotStart
from reviewhub.config.version import VERSION

COMMANDS = {
    "demo": "Try it on sample data, with a small shop to check",
    "serve": "Serve the pages and the API, and do the background work",
    "runner": "Build and serve pulls' environments, with Docker or Podman",
    "connect": "Add a repository and read its open pulls",
    "sync": "Read every repository once and finish the pending jobs",
    "doctor": "Check the installation and its connections, and name each fix",
    "environment": "Tell a server of a pull's environment, as from CI",
    "evidence": "Upload test, mutation and analysis reports, or show how one is understood",
    "mcp": "Serve a coding agent over the Model Context Protocol",
    "wait": "Wait for a decision on a commit that you pushed, and print the findings",
    "instructions": "Print the lines that teach an agent this loop, for AGENTS.md",
    "replay": "Repeat a finding's steps against an address, or write them as a test",
    "try": "Run a pull on this machine, from a link on its page",
    "user": "Add, deactivate or anonymise an account",
    "token": "Make an API token",
    "policy": "Export, import or validate a policy",
    "escapes": "Import bugs that were found after the merge, from CSV",
    "score": "Detect agent work and score changes given as JSON Lines",
    "history": "Tell how much of a local clone is agent work, and seed a file record",
    "backup": "Write everything to one file, even while the server runs",
    "restore": "Load a backup into an empty database",
    "rebuild": "Add up the report's totals again from its entries",
    "worker": "Do background work as a Celery worker (with Redis)",
    "beat": "Schedule background work for the workers (with Redis)",
}

# Modules with a `main(argv) -> int`. Every other command is a Django management command.
WITHOUT_DATABASE = {
    ("environment",): "reviewhub.cli.environment",
    ("evidence",): "reviewhub.cli.evidence",
    ("history",): "reviewhub.cli.history",
    ("instructions",): "reviewhub.cli.instructions",
    ("mcp",): "reviewhub.cli.mcp",
    ("replay",): "reviewhub.cli.replay",
    ("runner",): "reviewhub.cli.runner",
    ("score",): "reviewhub.cli.score",
    ("try",): "reviewhub.cli.try_link",
    ("wait",): "reviewhub.cli.wait",
    ("policy", "validate"): "reviewhub.cli.validate_policy",
}


def main(argv: list[str] | None = None) -> int:
    try:
        return _dispatch(sys.argv[1:] if argv is None else argv)
    except KeyboardInterrupt:
        return 130
    except BrokenPipeError:
        # The pipe was closed, as by `| head`. Avoid a second error when Python flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 141
    except (CannotStart, OSError) as error:
        print(f"reviewhub: {_cause(error)}", file=sys.stderr)
        return 1


def _cause(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename:
        return f"{error.filename}: {error.strerror}"
    return str(error)


def _dispatch(argv: list[str]) -> int:
    if not argv or argv[0] in ("-h", "--help", "help"):
        print(_help())
        return 0
    if argv[0] == "--version":
        print(f"reviewhub {VERSION}")
        return 0
    if argv[0] not in COMMANDS:
        print(f"reviewhub: no command {argv[0]!r}. See `reviewhub --help`.", file=sys.stderr)
        return 2
    for words, module in WITHOUT_DATABASE.items():
        if tuple(argv[: len(words)]) == words:
            return int(import_module(module).main(argv[len(words) :]))

    if argv[0] == "demo":
        from reviewhub.cli import demo_setting

        demo_setting.prepare(argv[1:])

    from reviewhub.cli import with_database

    return with_database.run(argv[0], argv[1:])


def _help() -> str:
    rows = "\n".join(f"  {name:<13}{summary}" for name, summary in COMMANDS.items())
    return (
        "usage: reviewhub COMMAND [ARGUMENTS]\n\n"
        "An independent human check for AI-written pull requests.\n\n"
        f"commands:\n{rows}\n\n"
        "`reviewhub COMMAND --help` says more. `reviewhub --version` prints the version."
    )
