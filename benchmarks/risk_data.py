"""Labelled histories, replayed so that each change is described by what was known then.

guru-PROJECT.csv.gz holds people's changes, oldest first, with the columns date, subject, paths
(joined by |), la and ld (lines added and deleted), buggy and fixed_at.

agent-PROJECT.jsonl.gz holds one change a line, oldest first, with id, title, files (each as
[path, additions, deletions]), judged (agent work old enough to judge) and fixed_by (an id).
"""

import csv
import gzip
import heapq
import json
from collections import defaultdict
from dataclasses import dataclass

from reviewhub.core.domain.diffs import FileChange
from reviewhub.policy.domain.change import Change
from reviewhub.policy.domain.file_history import record_bug, record_merge


@dataclass
class Example:
    change: Change
    # The record of its own files only.
    history: dict
    is_buggy: bool


def peoples_changes(file):
    csv.field_size_limit(2**31 - 1)
    history, unfixed = {}, []
    with gzip.open(file, "rt", encoding="utf-8", newline="") as text:
        for row in csv.DictReader(text):
            while unfixed and unfixed[0][0] < int(row["date"]):
                record_bug(history, heapq.heappop(unfixed)[1])
            change = to_change(row)
            paths = [each.path for each in change.files]
            yield Example(change, _record_of(paths, history), row["buggy"] == "1")
            record_merge(history, paths, title=change.title)
            if row["buggy"] == "1" and row["fixed_at"]:
                heapq.heappush(unfixed, (int(row["fixed_at"]), paths))


def agents_changes(file):
    """The judged changes. The others only build up the record."""
    history, unfixed = {}, defaultdict(list)
    with gzip.open(file, "rt", encoding="utf-8") as text:
        for row in map(json.loads, text):
            change = Change(title=row["title"], files=tuple(FileChange(*f) for f in row["files"]))
            paths = [each.path for each in change.files]
            if row["judged"]:
                yield Example(change, _record_of(paths, history), row["fixed_by"] is not None)
            record_merge(history, paths, title=change.title)
            unfixed[row["fixed_by"]].append(paths)
            for blamed in unfixed.pop(row["id"], ()):
                record_bug(history, blamed)


def _record_of(paths, history):
    return {path: history[path] for path in paths if path in history}


def to_change(row):
    """The data has totals only, so lines are spread evenly over the paths."""
    paths = [path for path in row["paths"].split("|") if path]

    def share(column, index):
        return (int(row[column]) + len(paths) - 1 - index) // len(paths)

    files = (FileChange(path, share("la", i), share("ld", i)) for i, path in enumerate(paths))
    return Change(title=row["subject"], files=tuple(files))
