from importlib.util import find_spec

from reviewhub.cli.console import OneLineParser
from reviewhub.cli.server_client import ServerClient
from reviewhub.config.errors import CannotStart


def main(argv: list[str]) -> int:
    OneLineParser(
        "reviewhub mcp",
        description="Serve a coding agent over the Model Context Protocol, on standard input and "
        "output. It calls the server at REVIEWHUB_BASE_URL; REVIEWHUB_TOKEN holds a token of "
        "scope agent.",
    ).parse_args(argv)
    if not (find_spec("mcp") and find_spec("mcp.server.mcpserver")):
        raise CannotStart(
            "This command needs the optional extra `mcp`. In a checkout, use `scripts/run mcp`, "
            "or install it with `pip install '.[mcp]'`."
        )
    client = ServerClient()

    from reviewhub.cli.mcp_tools import server_for

    server_for(client).run("stdio")
    return 0
