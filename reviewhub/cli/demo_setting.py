"""Points this process at the demo's own data, before Django reads its settings."""

import os
from argparse import ArgumentParser
from pathlib import Path
from typing import NoReturn

from platformdirs import user_data_path

from reviewhub.config import data_dir, variables
from reviewhub.config.errors import CannotStart
from reviewhub.demo import arguments


class _DemoArgumentParser(ArgumentParser):
    def error(self, message: str) -> NoReturn:
        raise CannotStart(message)


def prepare(argv: list[str]) -> None:
    parser = _DemoArgumentParser("reviewhub demo", description=arguments.SUMMARY)
    arguments.add_to(parser)
    parser.parse_args(argv)
    is_chosen = bool(variables.text("REVIEWHUB_DATA_DIR"))
    directory = data_dir.locate() if is_chosen else user_data_path("reviewhub-demo", False)
    if not data_dir.holds_demo(directory):
        _claim(directory)
    # Whatever the shell has set belongs to a real installation.
    for name in [name for name in os.environ if name.startswith("REVIEWHUB_")]:
        del os.environ[name]
    os.environ["REVIEWHUB_DATA_DIR"] = str(directory)
    # The sample agent reports its own pushes, so a poll would find nothing.
    os.environ["REVIEWHUB_POLL_SECONDS"] = "0"


def _claim(directory: Path) -> None:
    if directory.is_dir() and any(directory.iterdir()):
        raise CannotStart(
            f"{directory} is not empty and is not the demo's, so the demo leaves it alone. "
            "Unset REVIEWHUB_DATA_DIR, or set it to an empty directory."
        )
    data_dir.create(directory)
    data_dir.mark_as_demo(directory)
