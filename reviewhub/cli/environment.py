import sys
from argparse import ArgumentParser, Namespace

from reviewhub.cli import ci_job
from reviewhub.cli.console import OneLineParser, filled, say
from reviewhub.cli.server_client import ServerClient, ServerError
from reviewhub.environments.adapters.bunnyshell_endpoints import UnreadableEndpoints, read_endpoints
from reviewhub.environments.domain.bunnyshell import named_addresses
from reviewhub.environments.domain.environments import EnvironmentState

MAX_BYTES = 1024 * 1024


def main(argv: list[str]) -> int:
    arguments = _parser().parse_args(argv)
    arguments.sha = arguments.sha or ci_job.sha() or None
    try:
        server = ServerClient()
        addresses = _addresses(arguments)
        for name, url in addresses.items():
            _announce(server, arguments, name, url)
    except UnreadableEndpoints as error:
        print(f"reviewhub: standard input {error}", file=sys.stderr)
        return 1
    except ServerError as error:
        print(f"reviewhub: {error}", file=sys.stderr)
        return 1
    if not addresses:
        print("The environment has no public endpoints, so nothing was set.")
    return 0


def _parser() -> ArgumentParser:
    parser = OneLineParser("reviewhub environment")
    command = parser.add_subparsers(required=True, metavar="set").add_parser(
        "set",
        help="Say where a pull is running",
        description="Tell the server at REVIEWHUB_BASE_URL where a pull is running. "
        "REVIEWHUB_TOKEN holds a token of scope ci. Without --url, the output of "
        "`bns environments endpoints`, text or JSON, is read from standard input.",
    )
    command.add_argument("--repository", required=True, metavar="[HOST/]PATH")
    command.add_argument("--number", required=True, type=int, help="the pull's number")
    command.add_argument(
        "--sha", type=filled, help="the commit that it runs; in CI, the job's by default"
    )
    command.add_argument("--name", help="default: preview; without --url, the one to keep")
    command.add_argument("--url", type=filled, help="where a reviewer opens it")
    states = [state.value for state in EnvironmentState]
    command.add_argument("--state", choices=states, default="ready", help="default: ready")
    return parser


def _addresses(arguments: Namespace) -> dict[str, str]:
    """An empty address keeps the one that the server knows."""
    if arguments.url is not None:
        return {arguments.name or "preview": arguments.url}
    if arguments.name and arguments.state != EnvironmentState.READY:
        return {arguments.name: ""}
    is_piped = sys.stdin is not None and not sys.stdin.isatty()
    output = sys.stdin.buffer.read(MAX_BYTES + 1) if is_piped else b""
    if len(output) > MAX_BYTES:
        raise UnreadableEndpoints("is over 1 MB, which no list of endpoints is.")
    addresses = named_addresses(read_endpoints(output))
    if not arguments.name:
        return addresses
    if arguments.name not in addresses:
        listed = ", ".join(map(repr, addresses)) or "none"
        raise UnreadableEndpoints(f"has no endpoint named {arguments.name!r}. It has {listed}.")
    return {arguments.name: addresses[arguments.name]}


def _announce(server: ServerClient, arguments: Namespace, name: str, url: str) -> None:
    announcement = {
        "repository": arguments.repository,
        "number": arguments.number,
        "name": name,
        "url": url or None,
        "sha": arguments.sha,
        "state": arguments.state,
    }
    server.call("PUT", "/environments", json=announcement)
    runs = f", for commit {arguments.sha[:8]}" if arguments.sha else ""
    say(f"{name} is {arguments.state}" + (f" at {url}" if url else "") + runs)
