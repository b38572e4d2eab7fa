import json
from argparse import ArgumentParser, Namespace
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from reviewhub.cli import ci_job, report_files
from reviewhub.cli.console import OneLineParser, filled, say
from reviewhub.cli.server_client import ServerClient
from reviewhub.config.errors import CannotStart
from reviewhub.evidence.adapters.reports import LARGEST, MAX_FILES
from reviewhub.evidence.domain.evidence import kind_of


def main(argv: list[str]) -> int:
    arguments = _parser().parse_args(argv)
    arguments.run(arguments)
    return 0


def _parser() -> ArgumentParser:
    parser = OneLineParser("reviewhub evidence", description="Work with reports from CI.")
    commands = parser.add_subparsers(required=True, metavar="upload|inspect")
    upload = commands.add_parser(
        "upload",
        help="send JUnit, mutation and SARIF reports to the server",
        description="Send reports to the server at REVIEWHUB_BASE_URL. REVIEWHUB_TOKEN holds a "
        "token of scope ci. The defaults come from the CI job's variables, or else from git.",
    )
    upload.add_argument("files", metavar="FILE", type=Path, nargs="+", help="or a directory")
    upload.add_argument("--repository", type=filled, metavar="[HOST/]PATH")
    upload.add_argument("--sha", type=filled, help="the commit that was tested")
    upload.add_argument("--shard", help="tells apart jobs whose files have the same name")
    upload.set_defaults(run=_upload)
    inspect = commands.add_parser(
        "inspect", help="print how a JUnit, mutation or SARIF report is understood"
    )
    inspect.add_argument("file", metavar="FILE", type=Path)
    inspect.set_defaults(run=_inspect)
    return parser


def _inspect(arguments: Namespace) -> None:
    _, report = report_files.read(arguments.file)
    summary = {"kind": kind_of(report), **report.figures()}
    print(json.dumps({**summary, "no_evidence": report.shortfall or None}))


def _upload(arguments: Namespace) -> None:
    server = ServerClient()
    destination = {
        "repository": arguments.repository or ci_job.repository(),
        "sha": arguments.sha or ci_job.sha() or ci_job.checked_out_sha(),
    }
    if arguments.shard is None:
        destination |= {"shard": ci_job.shard(), **ci_job.run()}
    else:
        destination["shard"] = arguments.shard
    for name in ("repository", "sha"):
        if not destination[name]:
            raise CannotStart(f"Give --{name}: neither CI's variables nor git name one here.")
    reports = report_files.gather(arguments.files, workspace=ci_job.workspace())
    for batch in _batches(reports):
        files = [("file", (name, reports[name])) for name in batch]
        reply = server.call("POST", "/evidence", params=destination, files=files)
        for file in reply["files"]:
            say(_describe(file))
    pulls = ", ".join(f"#{number}" for number in reply["pulls"])
    use = f"Used for {pulls}." if pulls else "No open pull has it as its head or base yet."
    say(f"Kept for {destination['repository']} at {reply['sha'][:8]}. {use}")


def _batches(reports: dict[str, bytes]) -> Iterator[list[str]]:
    batch: list[str] = []
    size = 0
    for name, content in reports.items():
        if size + len(content) > LARGEST or len(batch) == MAX_FILES:
            yield batch
            batch, size = [], 0
        batch.append(name)
        size += len(content)
    yield batch


def _describe(file: dict[str, Any]) -> str:
    figures = dict(file["figures"])
    figures.pop("tests", None)
    score = figures.pop("score", None)
    parts = [f"{name.replace('_', ' ')} {count}" for name, count in figures.items() if count]
    if score is not None:
        parts.append(f"score {score:.1%}")
    line = f"{file['name']}: {file['kind']} ({', '.join(parts) or 'nothing listed'})."
    if file["no_evidence"]:
        line += f" No evidence: {file['no_evidence']}"
    return f"{line} Replaces an earlier upload." if file["replaced"] else line
