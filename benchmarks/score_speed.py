"""How fast `reviewhub score` is: over real histories, and as one pull grows."""

import argparse
import csv
import gzip
import json
import time
from dataclasses import asdict
from pathlib import Path

from risk_data import to_change

from reviewhub.cli.score import score_lines
from reviewhub.policy.domain.policy import default_policy


def history_lines(file):
    csv.field_size_limit(2**31 - 1)
    with gzip.open(file, "rt", encoding="utf-8", newline="") as text:
        for number, row in enumerate(csv.DictReader(text)):
            commit = {"message": row["subject"], "author_name": row["author"]}
            change = asdict(to_change(row)) | {"id": str(number), "commits": [commit]}
            yield json.dumps(change | {"merged": True, "evidence": None}).encode()


def large_pull(size):
    """Its paths are its own, so no cache helps."""
    files = [{"path": f"app{size}/part{n % 50}/file{n}.py", "additions": 9} for n in range(size)]
    return json.dumps({"id": "large", "files": files}).encode()


def seconds_to_score(lines):
    policy = default_policy()
    start = time.process_time()
    for _ in score_lines(lines, policy):
        pass
    return time.process_time() - start


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of guru-*.csv.gz files")
    folder = parser.parse_args().data
    histories = [list(history_lines(file)) for file in sorted(folder.glob("guru-*.csv.gz"))]
    if not histories:
        parser.error(f"{folder} has no guru-*.csv.gz files")
    changes = sum(map(len, histories))
    rate = changes / sum(map(seconds_to_score, histories))
    print(f"{changes:,} changes: {rate:,.0f} a second of CPU time")
    for size in (750, 1500, 3000, 6000):
        print(f"One pull of {size:,} files: {1000 * seconds_to_score([large_pull(size)]):.0f} ms")


if __name__ == "__main__":
    main()
