"""What happens to each pull, drawn from the seed before anything runs."""

import random
from collections import defaultdict
from dataclasses import dataclass
from itertools import cycle, islice

REVIEWERS = ("first-reviewer", "second-reviewer")
REQUESTER = "requester"
LEAD = "lead"
ADMIN = "admin"
# Only these and the requester can be named. They open no pull, so each can check any again.
CHECKERS = ("first-checker", "second-checker", "third-checker", "fourth-checker")
PEOPLE = (*REVIEWERS, REQUESTER, LEAD, ADMIN, *CHECKERS)
CODE_OWNERS = "* @sample-author\n"

_WEIGHTS = {
    "push": 8,
    "rebase": 8,
    "retarget": 3,
    "suite": 12,
    "environment": 14,
    "visit": 5,
    "finding": 9,
    "sign-off": 9,
    "fix": 20,
    "waiver": 3,
}
# Without these leanings, few high-risk pulls would ever earn their success.
_LIKELY_NEXT = {"environment": "visit", "visit": "sign-off"}
_POSSIBLE_AFTER = {"visit": "environment", "fix": "finding"}

_WITH_A_RECIPE = (
    *("open", "start", "before", "replayed blocker", "changes", "message"),
    *("bug", "acceptance", "issue", "push"),
)
_RECIPE_ENDINGS = ((), ("fix", "sign-off", "merge"), ("push", "fix", "sign-off"), ("close",))
# Each has two environments, and the server runs 50.
MAX_RECIPE_PULLS = 20


@dataclass(frozen=True)
class Step:
    kind: str
    # 0 for the story's first pull, 1 for the one opened on its commit.
    slot: int = 0
    person: str = ""


def stories(seed, *, events, pulls):
    """Lists of steps, `events` in all. A story is one pull, or two that share a commit."""
    dice = random.Random(seed)
    shared = max(pulls // 10, 1) if pulls > 1 else 0
    sizes = [2] * shared + [1] * (pulls - 2 * shared)
    dice.shuffle(sizes)
    lengths = [0] * len(sizes)
    for index in dice.choices(range(len(sizes)), weights=sizes, k=events - pulls):
        lengths[index] += 1
    return [_story(dice, size, length) for size, length in zip(sizes, lengths, strict=True)]


def recipe_stories(*, pulls):
    """For the second repository, which has one pull to 16 of the first's."""
    count = min(max(pulls // 16, len(_RECIPE_ENDINGS)), MAX_RECIPE_PULLS, pulls)
    return [
        [Step(kind, 0, REVIEWERS[0]) for kind in (*_WITH_A_RECIPE, *ending)]
        for ending in islice(cycle(_RECIPE_ENDINGS), count)
    ]


def _story(dice, size, length):
    endings = [
        Step(dice.choice(("merge", "merge", "close")), slot)
        for slot in range(size)
        if dice.random() < 0.4
    ][:length]
    middle = length - len(endings)
    before_sharing = dice.randint(0, middle // 2) if size == 2 else middle
    pasts = defaultdict(list)
    steps = [Step("open")]
    steps += [_next(dice, 0, pasts[0]) for _ in range(before_sharing)]
    if size == 2:
        steps.append(Step("shared commit", 1))
        for slot in dice.choices((0, 1), k=middle - before_sharing):
            steps.append(_next(dice, slot, pasts[slot]))
    return steps + endings


def _next(dice, slot, past):
    kinds = [step.kind for step in past]
    person = dice.choice((*REVIEWERS, *REVIEWERS, REQUESTER))
    if past and kinds[-1] in _LIKELY_NEXT and dice.random() < 0.7:
        kind, person = _LIKELY_NEXT[kinds[-1]], past[-1].person
    else:
        possible = [kind for kind in _WEIGHTS if _is_possible(kind, kinds)]
        [kind] = dice.choices(possible, [_WEIGHTS[each] for each in possible])
    past.append(Step(kind, slot, LEAD if kind == "waiver" else person))
    return past[-1]


def _is_possible(kind, earlier):
    if kind == "retarget":
        return kind not in earlier
    if kind == "fix":
        return earlier.count("finding") > earlier.count("fix")
    return kind not in _POSSIBLE_AFTER or _POSSIBLE_AFTER[kind] in earlier
