"""`reviewhub score`: the queue's own detection and scoring, over JSON Lines."""

import argparse
import json
import os
import sys
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import asdict
from pathlib import Path

from reviewhub.intent.domain.intent import Intent, IntentSource, IntentText
from reviewhub.policy.adapters.change_lines import BadLine, BugLine, ChangeLine, read_line
from reviewhub.policy.adapters.policy_file import PolicyError, read_policy
from reviewhub.policy.domain.authorship import detect
from reviewhub.policy.domain.change import Change, FileHistory
from reviewhub.policy.domain.file_history import record_bug, record_merge
from reviewhub.policy.domain.policy import Policy, default_policy
from reviewhub.policy.domain.risk import Assessment, assess
from reviewhub.policy.domain.shares import RecentScores
from reviewhub.reviews.domain import diff_items, things, things_to_try


def main(argv: Sequence[str]) -> int:
    parser = argparse.ArgumentParser(
        prog="reviewhub score",
        description="Read changes as JSON Lines on standard input, and write a result for each.",
    )
    parser.add_argument("--policy", type=Path, metavar="FILE", help="use this policy file")
    file = parser.parse_args(argv).policy
    try:
        policy = read_policy(file.read_bytes()) if file else default_policy()
    except OSError as error:
        return _refuse(f"{file}: {error.strerror}")
    except PolicyError as error:
        return _refuse(f"{file}: {error}")
    try:
        for result in score_lines(sys.stdin.buffer, policy):
            # Flushed, for callers that wait for each answer before sending the next change.
            print(result, flush=True)
    except BadLine as error:
        return _refuse(str(error))
    except BrokenPipeError:
        # The pipe was closed, as by `| head`. Avoid a second error when Python flushes at exit.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    return 0


def score_lines(lines: Iterable[bytes], policy: Policy) -> Iterator[str]:
    histories: defaultdict[str, dict[str, FileHistory]] = defaultdict(dict)
    recent: defaultdict[str, RecentScores] = defaultdict(RecentScores)
    touched: dict[str, tuple[str, tuple[str, ...]]] = {}
    for number, data in enumerate(lines, start=1):
        if not data.strip():
            continue
        try:
            line = read_line(data)
        except BadLine as error:
            raise BadLine(f"line {number}: {error}") from error
        if isinstance(line, BugLine):
            if line.change_id not in touched:
                raise BadLine(f"line {number}: bug_in: no earlier change is {line.change_id!r}")
            repository, paths = touched[line.change_id]
            record_bug(histories[repository], paths)
            continue
        change = line.change
        narrowed, history = policy.for_repository(change.repository), histories[change.repository]
        detection = detect(change, narrowed.agents)
        agent = detection.agent if detection else None
        cut_offs = recent[change.repository].cut_offs(narrowed.tiers)
        assessment = assess(change, narrowed, history=history, agent=agent, cut_offs=cut_offs)
        yield _result(line, agent, assessment)
        paths = tuple({file.path for file in change.files})
        touched[line.id] = change.repository, paths
        if line.is_merged:
            record_merge(history, paths, title=change.title)
            if agent:
                recent[change.repository].add(assessment.score)


def _result(line: ChangeLine, agent: str | None, assessment: Assessment) -> str:
    return json.dumps(
        {
            "id": line.id,
            "agent": agent,
            "score": assessment.score,
            "tier": assessment.tier,
            "priority": assessment.priority,
            "reasons": [asdict(reason) for reason in assessment.reasons],
            "try": _things_to_try(line.change),
        }
    )


def _things_to_try(change: Change) -> list[dict[str, str]]:
    ticket = Intent(IntentSource.TICKET, (IntentText("", "", change.ticket),))
    found = [
        *things_to_try.in_words(change.title, change.body, change.files),
        *diff_items.drawn_from(change.files),
    ]
    every = things_to_try.gather(ticket, f"{change.title} {change.body}", found)
    return [
        {"text": each.text, "quote": each.quote, "source": each.source.strip()}
        for each in things.select(every).shown
    ]


def _refuse(cause: str) -> int:
    print(f"reviewhub score: {cause}", file=sys.stderr)
    return 1
