import sys
from pathlib import Path

from reviewhub.cli.console import OneLineParser
from reviewhub.policy.adapters.policy_file import PolicyError, read_policy


def main(argv: list[str]) -> int:
    parser = OneLineParser("reviewhub policy validate", description="Check a policy file.")
    parser.add_argument("file", metavar="FILE", type=Path)
    file: Path = parser.parse_args(argv).file
    try:
        read_policy(file.read_bytes())
    except OSError as error:
        cause = error.strerror or str(error)
    except PolicyError as error:
        cause = str(error)
    else:
        print(f"{file} is a valid policy.")
        return 0
    print(f"reviewhub: {file}:", *cause.split(), file=sys.stderr)
    return 1
