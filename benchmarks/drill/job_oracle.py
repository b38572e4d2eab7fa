"""What the jobs other than statuses must have left. It imports no product code."""

from collections import Counter, defaultdict

from benchmarks.drill.oracle import touches
from benchmarks.drill.plan import CHECKERS, CODE_OWNERS, REQUESTER

# Nobody is named for more ready pulls than this.
MAX_WAITING = 25
# An issue that failed leaves the list, as lapsed, once its pull is closed.
_FAILED = ("failed", "lapsed")
# Every run gives cause for each, so one that never ran was not drilled.
DRILLED_KINDS = (
    *("schedule_environments", "follow_recipe", "find_commit", "fetch_archive", "propose_recipes"),
    *("watch_replays", "send_agent_messages", "file_issue", "name_reviewers", "read_code_owners"),
)


def never_run(runs):
    return [f"No {kind} job ran" for kind in DRILLED_KINDS if not runs[kind]]


def _in_state(rows, wanted):
    return [key for key, state, _ in rows if state == wanted]


class JobOracle:
    def __init__(self, ledgers, with_recipe, work):
        """`ledgers` is by repository, and `with_recipe` is one of them."""
        self._ledgers, self._with_recipe, self._work = ledgers, with_recipe, work
        self._named = defaultdict(list)
        for path, number, person in work.named:
            self._named[path, number] += [person] if person else []

    def unfinished(self):
        """The breaches that time may still mend."""
        work = self._work
        return [
            *(f"Left failing: {kind} {key}: {cause}" for kind, key, cause in work.failing),
            *(f"The message on #{n} still waits" for n in _in_state(work.messages, "pending")),
            *(f"The issue {name} still waits" for name in _in_state(work.issues, "pending")),
            *(f"A replay on #{number} was never played" for (number,) in work.unplayed),
            *(f"{path}'s CODEOWNERS is unread" for path, x in work.code_owners if x != CODE_OWNERS),
            *self._misnamed(),
            *self._wrong_environments(),
        ]

    def not_once(self, comments, issue_titles):
        """What is on the forge twice, or is missing from it though no failure says so."""
        failed = {
            key
            for key, state, cause in (*self._work.messages, *self._work.issues)
            if state in _FAILED and cause
        }
        breaches = []
        for act in self._acknowledged("message"):
            copies = sum(
                (number, author) == (act.number, act.person) for number, author, _ in comments
            )
            if copies > 1 or not (copies or act.number in failed):
                breaches.append(f"The message on #{act.number} is on the forge {copies} times")
        for act in self._acknowledged("issue"):
            copies = sum(act.text in title for title in issue_titles)
            if copies > 1 or not (copies or act.text in failed):
                breaches.append(f"The issue from #{act.number} is on the forge {copies} times")
        # Their last line names the commit.
        sent_back = Counter(
            (number, text.splitlines()[-1])
            for number, _, text in comments
            if "reviewhub:still-wrong" in text
        )
        return breaches + [
            f"A replay's comment on #{number} is on the forge {copies} times"
            for (number, _), copies in sent_back.items()
            if copies > 1
        ]

    def counts(self):
        work = self._work
        messages, issues = (Counter(row[1] for row in x) for x in (work.messages, work.issues))
        unfiled = sum(state in _FAILED and bool(cause) for _, state, cause in work.issues)
        named = sum(map(bool, self._named.values()))
        ready = sum(state == "ready" for _, state, _ in work.environments)
        return {
            "Messages sent / failed": f"{messages['sent']} / {messages['failed']}",
            "Issues filed / failed": f"{issues['filed']} / {unfiled}",
            "Ready pulls / with a named reviewer": f"{len(self._named)} / {named}",
            "Open pulls with a recipe / environments ready": (
                f"{len(self._with_recipe.open_pulls)} / {ready}"
            ),
            "Jobs left failing": len(work.failing),
        }

    def _acknowledged(self, kind):
        return [act for act in self._with_recipe.acts if act.kind == kind and act.is_acknowledged]

    def _misnamed(self):
        loads = Counter(person for people in self._named.values() for person in people)
        for (path, number), people in self._named.items():
            ledger = self._ledgers[path]
            if (place := ledger.open_pulls.get(number)) is None:
                yield f"{path}#{number} has ended, and is held to be ready"
                continue
            eligible = {*CHECKERS, *([] if touches(ledger.changes[place], "high") else [REQUESTER])}
            has_room = any(loads[person] < MAX_WAITING for person in eligible)
            if len(people) > 1 or not eligible.issuperset(people) or (has_room and not people):
                yield f"{path}#{number} names {' and '.join(people) or 'nobody'}"

    def _wrong_environments(self):
        shown = {number: (state, sha) for number, state, sha in self._work.environments}
        open_pulls = self._with_recipe.open_pulls
        for number, place in open_pulls.items():
            if shown.get(number) != ("ready", place.sha):
                yield f"#{number} has no environment of its head"
        for number in sorted({*shown, *(n for (n,) in self._work.builds)} - open_pulls.keys()):
            yield f"#{number} has ended, and left an environment"
