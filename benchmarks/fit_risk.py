"""Fit the base score's weights, and report how they do on projects left out of the fit.

The folder holds one guru-PROJECT.csv.gz per project, oldest change first, with the columns date,
subject, paths (joined by |), la and ld (lines added and deleted), buggy and fixed_at.
"""

import argparse
import csv
import gzip
import heapq
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from reviewhub.core.domain.diffs import FileChange
from reviewhub.policy.domain.base_score import POINTS_PER_LOG_ODDS, features
from reviewhub.policy.domain.change import Change, shape_of
from reviewhub.policy.domain.file_history import record_bug, record_merge
from reviewhub.policy.domain.policy import default_policy
from reviewhub.policy.domain.risk import assess

WEIGHTS_FILE = Path(__file__).parent.parent / "reviewhub/policy/domain/base_weights.json"
TRAINING_SHARE = 0.7
# The same from each project at most, so that a large one does not decide for all.
TRAINING_ROWS = 3000


@dataclass
class Project:
    name: str
    features: list[dict[str, float]]
    buggy: np.ndarray
    added: np.ndarray
    lines: np.ndarray
    rule_points: np.ndarray
    minutes: np.ndarray
    tiers: np.ndarray

    @property
    def training(self):
        return slice(max(0, self.test.start - TRAINING_ROWS), self.test.start)

    @property
    def test(self):
        return slice(int(TRAINING_SHARE * len(self.buggy)), None)

    def matrix(self, names, rows):
        return np.array([[row.get(name, 0) for name in names] for row in self.features[rows]])


def to_change(row):
    """The data has totals only, so lines are spread evenly over the paths."""
    paths = [path for path in row["paths"].split("|") if path]

    def share(column, index):
        return (int(row[column]) + len(paths) - 1 - index) // len(paths)

    files = (FileChange(path, share("la", i), share("ld", i)) for i, path in enumerate(paths))
    return Change(title=row["subject"], files=tuple(files))


def replay(file):
    """Describe each change by what was known then: a bug counts only once it was fixed."""
    csv.field_size_limit(2**31 - 1)
    with gzip.open(file, "rt", encoding="utf-8", newline="") as text:
        rows = list(csv.DictReader(text))
    history, unfixed, found, assessments = {}, [], [], []
    for row in rows:
        while unfixed and unfixed[0][0] < int(row["date"]):
            record_bug(history, heapq.heappop(unfixed)[1])
        change = to_change(row)
        found.append({each.name: each.value for each in features(shape_of(change), history)})
        assessments.append(assess(change, default_policy(), history=history, agent=None))
        paths = [each.path for each in change.files]
        record_merge(history, paths, title=change.title)
        if row["buggy"] == "1" and row["fixed_at"]:
            heapq.heappush(unfixed, (int(row["fixed_at"]), paths))
    return Project(
        name=file.name.removeprefix("guru-").removesuffix(".csv.gz"),
        features=found,
        buggy=np.array([row["buggy"] == "1" for row in rows]),
        added=np.array([int(row["la"]) for row in rows]),
        lines=np.array([int(row["la"]) + int(row["ld"]) for row in rows]),
        rule_points=np.array([sum(r.points for r in a.reasons if r.rule) for a in assessments]),
        minutes=np.array([each.effort_minutes for each in assessments]),
        tiers=np.array([each.tier for each in assessments]),
    )


def fit(projects, names):
    """Logistic regression with no weight below zero, so that every reason adds risk."""
    x = np.vstack([each.matrix(names, each.training) for each in projects])
    x = np.column_stack([np.ones(len(x)), x])
    y = np.concatenate([each.buggy[each.training] for each in projects])

    def loss(weights):
        log_odds = x @ weights
        value = np.mean(np.logaddexp(0, log_odds) - y * log_odds)
        return value, x.T @ (expit(log_odds) - y) / len(y)

    bounds = [(None, None)] + [(0, None)] * len(names)
    best = minimize(loss, np.zeros(x.shape[1]), jac=True, bounds=bounds, tol=1e-12).x
    return best[0], best[1:]


def found_in_a_fifth(order_by, buggy, cost):
    order = np.argsort(-order_by, kind="stable")
    return buggy[order][np.cumsum(cost[order]) <= cost.sum() / 5].sum() / buggy.sum()


def figures(project, risk, priority):
    buggy = project.buggy[project.test]
    effort = 50 + np.minimum(project.lines[project.test], 1000)
    return (
        roc_auc_score(buggy, risk),
        found_in_a_fifth(risk, buggy, np.ones(len(buggy))),
        found_in_a_fifth(priority, buggy, effort),
    )


def left_out_figures(project, others, names):
    intercept, weights = fit(others, names)
    rows = project.test
    base = intercept + project.matrix(names, rows) @ weights
    with_rules = base + project.rule_points[rows] / POINTS_PER_LOG_ODDS
    return [
        *figures(project, with_rules, expit(with_rules) / project.minutes[rows]),
        *figures(project, base, expit(base) / project.minutes[rows]),
        *figures(project, project.added[rows], project.added[rows]),
    ]


def report(projects, names):
    print("Fitted on the other projects: AUC, bugs in the top fifth, bugs in a fifth of the effort")
    print(f"{'':24}{'with default rules':>21}{'base score':>21}{'lines added':>21}")
    table = {
        each.name: left_out_figures(each, [p for p in projects if p is not each], names)
        for each in projects
    }
    table["mean"] = np.mean(list(table.values()), axis=0)
    for name, row in table.items():
        print(f"{name:24}" + "".join(f"{value:7.3f}" for value in row))
    for tier in default_policy().tiers:
        share = np.mean([np.mean(each.tiers == tier.name) for each in projects])
        print(f"Tier {tier.name}, by the weights shipped before this run: {share:.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of guru-*.csv.gz files")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    projects = [replay(file) for file in sorted(options.data.glob("guru-*.csv.gz"))]
    if len(projects) < 2:
        parser.error(f"{options.data} needs at least two guru-*.csv.gz files")
    names = sorted({name for each in projects for row in each.features for name in row})
    report(projects, names)
    intercept, weights = fit(projects, names)
    model = {
        "intercept": round(intercept, 3),
        "weights": {name: round(weight, 3) for name, weight in zip(names, weights, strict=True)},
    }
    text = json.dumps(model, indent=2) + "\n"
    print(text, end="")
    if options.write:
        WEIGHTS_FILE.write_text(text)


if __name__ == "__main__":
    main()
