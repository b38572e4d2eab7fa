"""`reviewhub history` on a generated repository."""

import json
import subprocess
import sys
import time
from pathlib import Path
from random import Random
from tempfile import TemporaryDirectory

COMMITS = 5000
_START = 1_700_000_000
_SECONDS_A_COMMIT = 4 * 3600
_TRAILER = "\n\nCo-authored-by: Claude <noreply@anthropic.com>"
_PATHS = (
    *["src/part_{part}/module_{n}.py"] * 4,
    *["web/components/part_{part}/View{n}.tsx"] * 2,
    *["tests/part_{part}/test_{n}.py"] * 3,
    "docs/page_{n}.md",
)
_LINES = (
    "    total_{n} = price_of(item, quantity={n}) + order.shipping",
    "    if order.items and order.total > limit_{n}:",
    "        return render(request, 'orders/page_{n}.html', context)",
    "def handle_{n}(request, order_id):",
    "    rows_{n} = Order.objects.filter(customer=customer).order_by('-created')",
    "    # Step {n} keeps the order of the lines.",
    "from shop.part_{n} import prices",
    "    )",
    "",
)


def measure():
    """The commits read, the seconds taken, and the seconds of `git log -p` there."""
    with TemporaryDirectory(prefix="reviewhub-benchmark-") as directory:
        generate(Path(directory), COMMITS)
        git_seconds, _ = _timed("git", "-C", directory, "log", "-p")
        seconds, output = _timed(
            sys.executable, "-m", "reviewhub.cli", "history", directory, "--json"
        )
    report = json.loads(output)
    assert report["backtest"]["bugs"], "No fix was traced"
    return report["commits"], seconds, git_seconds


def generate(path, commits):
    subprocess.run(["git", "init", "--quiet", "--bare", "-b", "main", path], check=True)
    with subprocess.Popen(
        ["git", "-C", path, "fast-import", "--quiet"], stdin=subprocess.PIPE
    ) as git:
        for record in _Project().records(commits):
            git.stdin.write(record.encode())
    assert git.returncode == 0, "git fast-import failed"


class _Project:
    """Two pulls in three are by an agent, one in four is a fix, and one in five ends in a merge."""

    def __init__(self):
        self._random, self._files, self._marks = Random(1), {}, 0
        self._recent = []

    def records(self, commits):
        random, head = self._random, None
        while commits:
            is_fix = head and random.random() < 0.25
            title = f"{'Fix' if is_fix else 'Extend'} part {random.randrange(40)}"
            message = title + (_TRAILER if random.random() < 2 / 3 else "")
            is_merged = head and random.random() < 0.2
            tip, touched = head, set()
            for _ in range(min(random.randint(1, 4) if is_merged else 1, commits)):
                paths = self._fix() if is_fix else self._extend()
                yield self._commit(message, paths, tip)
                tip, touched, commits = self._marks, touched | paths, commits - 1
            if is_merged:
                subject = f"Merge pull request #{tip} from sample/work-{tip}\n\n{title}"
                yield self._commit(subject, touched, head, merging=tip)
            head = self._marks

    def _extend(self):
        random, paths = self._random, set()
        for _ in range(min(int(random.lognormvariate(1.2, 0.9)) + 1, 60)):
            n = int(random.expovariate(1 / 80))
            paths.add(path := random.choice(_PATHS).format(part=n % 40, n=n))
            added = min(int(random.lognormvariate(2.6, 1.2)) + 1, 800)
            # A file stops growing at some hundreds of lines.
            is_full = len(self._files.get(path, ())) > 400
            self._replace(path, added if is_full else added // 4, added)
        self._recent = [*self._recent[-50:], *sorted(paths)]
        return paths

    def _fix(self):
        paths = self._random.choices(self._recent, k=2)
        for path in paths:
            self._replace(path, self._random.randint(1, 6), self._random.randint(1, 12))
        return set(paths)

    def _replace(self, path, removed, added):
        random, lines = self._random, self._files.setdefault(path, [])
        start = random.randint(0, max(len(lines) - removed, 0))
        new = (random.choice(_LINES).format(n=random.randrange(10**5)) for _ in range(added))
        lines[start : start + removed] = new

    def _commit(self, message, paths, parent, merging=None):
        self._marks += 1
        at = _START + self._marks * _SECONDS_A_COMMIT
        parts = [f"commit refs/heads/main\nmark :{self._marks}\n"]
        parts += [f"committer Sample <sample@example.com> {at} +0000\n", _data(message)]
        parts += [
            f"{word} :{mark}\n" for word, mark in (("from", parent), ("merge", merging)) if mark
        ]
        for path in sorted(paths):
            parts += [f"M 100644 inline {path}\n", _data("\n".join([*self._files[path], ""]))]
        return "".join(parts)


def _data(text):
    return f"data {len(text)}\n{text}\n"


def _timed(*command):
    began = time.perf_counter()
    done = subprocess.run(command, check=True, capture_output=True)
    return time.perf_counter() - began, done.stdout
