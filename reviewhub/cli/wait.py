"""`reviewhub wait`: return when a pushed commit has been decided on."""

import json
import sys
import time
from argparse import ArgumentTypeError
from typing import Any

from reviewhub.cli import ci_job
from reviewhub.cli.console import OneLineParser, filled, say
from reviewhub.cli.decision_poll import DecisionPoll
from reviewhub.cli.server_client import ServerClient
from reviewhub.reviews.domain import quoting
from reviewhub.reviews.domain.findings import Severity
from reviewhub.reviews.domain.recordings import PointedElement
from reviewhub.reviews.domain.waiting import WaitOutcome

# 1 is an error and 2 a wrong argument, as for every command.
_ENDINGS = {
    WaitOutcome.SIGNED_OFF: (0, "Signed off"),
    WaitOutcome.CHANGES_REQUESTED: (3, "Changes requested"),
    WaitOutcome.STILL_WRONG: (4, "Still wrong"),
    WaitOutcome.NOT_READY: (5, "Not ready for a reviewer"),
    WaitOutcome.WAITING: (6, "Timed out"),
    WaitOutcome.NO_CHECK_NEEDED: (7, "No check needed"),
    WaitOutcome.WAIVED: (8, "Waived"),
    WaitOutcome.MERGED: (9, "Merged"),
    WaitOutcome.CLOSED: (10, "Closed"),
    WaitOutcome.SUPERSEDED: (11, "Superseded"),
}


def main(argv: list[str]) -> int:
    statuses = ", ".join(f"{status} {words.lower()}" for status, words in _ENDINGS.values())
    parser = OneLineParser(
        "reviewhub wait",
        description="Wait for a decision on a commit that you pushed, and print the open findings. "
        "It calls the server at REVIEWHUB_BASE_URL with REVIEWHUB_TOKEN.",
        epilog=f"Exit status: {statuses}; 1 an error.",
    )
    parser.add_argument("--repository", type=filled, help="[HOST/]PATH; by default, origin's")
    parser.add_argument("--number", type=_whole, help="the pull; by default, the commit's")
    parser.add_argument("--sha", type=filled, help="the commit; by default, HEAD")
    parser.add_argument(
        "--timeout", type=_whole, default=3600, metavar="SECONDS", help="3600 by default; 0 to look"
    )
    parser.add_argument("--json", action="store_true", help="print the API's answer")
    given = parser.parse_args(argv)
    repository, sha = given.repository or ci_job.repository(), given.sha or ci_job.checked_out_sha()
    if not (repository and sha):
        parser.error("run it in the pull's checkout, or give --repository and --sha")

    poll, told = DecisionPoll(ServerClient(), repository, sha, given.number), ""
    for pause in poll.pauses(given.timeout):
        if poll.news != told:
            told = poll.news
            print(f"Waiting. {quoting.visible(told)}", file=sys.stderr)
        time.sleep(pause)
    status, words = _ENDINGS[poll.answer["outcome"]]
    say(json.dumps(poll.answer, indent=2) if given.json else _report(words, poll.answer))
    return status


def _whole(text: str) -> int:
    if not (text.isdecimal() and len(text) < 10):
        raise ArgumentTypeError("must be a whole number of up to 9 digits")
    return int(text)


def _report(words: str, answer: dict[str, Any]) -> str:
    parts = [f"{words}: {answer['page_url']}" if answer["page_url"] else words]
    # A blocked pull's reason quotes a finding, which belongs inside its fence.
    if answer["outcome"] != WaitOutcome.CHANGES_REQUESTED:
        parts.append(quoting.visible(answer["reason"]))
    if answer["findings"]:
        parts += [quoting.CAUTION, *map(_described, answer["findings"])]
    return "\n\n".join(parts)


def _described(item: dict[str, Any]) -> str:
    run = item["replay_result"]
    finding = quoting.OpenFinding(
        severity=Severity(item["severity"]),
        element=str(PointedElement.model_validate(item["element"])) if item["element"] else "",
        errors=tuple(item["errors"]),
        failed_requests=tuple(item["failed_requests"]),
        expectation=item["expectation"],
        replay_result=_replayed(run) if run else "",
        **{key: item[key] for key in ("title", "steps", "expected", "actual", "page")},
    )
    lines = [
        f"Finding {item['id']} ({finding.severity}), seen on {item['sha'][:8]}",
        quoting.fenced(quoting.in_full(finding)),
        *(f"Screenshot (send your token): {each['url']}" for each in item["screenshots"]),
    ]
    if run and run["picture_url"]:
        lines.append(f"The replay's picture (send your token): {run['picture_url']}")
    if item["expectation"]:
        lines.append(f"Check a fix before you push: reviewhub replay {item['id']} ADDRESS")
    return "\n".join(lines)


def _replayed(run: dict[str, Any]) -> str:
    result = run["result"].replace("_", " ").capitalize()
    where = f", at step {run['step']}" if run["step"] else ""
    old = " The base has this bug too." if run["is_old_bug"] else ""
    return f"{result} on {run['sha'][:8]}{where}. {run['detail']}".strip() + old
