"""Fit the base score's weights, and report how they and the rules do on projects left out.

The folder holds people's and agents' changes, one project a file, as risk_data.py describes.
"""

import argparse
import json
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from risk_data import agents_changes, peoples_changes
from scipy.optimize import minimize
from scipy.special import expit
from sklearn.metrics import roc_auc_score

from reviewhub.policy.domain.base_score import POINTS_PER_LOG_ODDS, features
from reviewhub.policy.domain.change import shape_of
from reviewhub.policy.domain.policy import default_policy
from reviewhub.policy.domain.rule_matching import match

WEIGHTS_FILE = Path(__file__).parent.parent / "reviewhub/policy/domain/base_weights.json"
# People's projects are long: the fit takes this many changes from before the judged part.
TRAINING_SHARE = 0.7
TRAINING_ROWS = 3000
# A rule that applies to fewer changes than this, or to all, cannot be measured.
MIN_MATCHES = 100
RULE = "rule:"


@dataclass
class Rows:
    # Each change's features, and 1 for each rule that applies.
    values: list[dict[str, float]]
    buggy: np.ndarray
    added: np.ndarray

    def matrix(self, names):
        return np.array([[row.get(name, 0) for name in names] for row in self.values], dtype=float)


@dataclass
class Project:
    name: str
    by_agent: bool
    training: Rows
    test: Rows


def describe(examples, *, by_agent):
    values = []
    for each in examples:
        shape = shape_of(each.change)
        row = {f.name: f.value for f in features(shape, each.history, by_agent=by_agent)}
        for rule in default_policy().rules:
            if match(rule.when, shape, None, doubt_holds=True) is not None:
                row[RULE + rule.name] = 1
        values.append(row)
    added = [sum(file.additions for file in each.change.files) for each in examples]
    return Rows(values, np.array([each.is_buggy for each in examples]), np.array(added))


def read_projects(folder):
    for file in sorted(folder.glob("agent-*.jsonl.gz")):
        rows = describe(list(agents_changes(file)), by_agent=True)
        yield Project(file.name.split(".")[0], True, rows, rows)
    for file in sorted(folder.glob("guru-*.csv.gz")):
        examples = list(peoples_changes(file))
        split = int(TRAINING_SHARE * len(examples))
        training = describe(examples[:split][-TRAINING_ROWS:], by_agent=False)
        test = describe(examples[split:], by_agent=False)
        yield Project(file.name.split(".")[0], False, training, test)


def fit(projects, names):
    """Logistic regression with no weight below zero, so that every reason adds risk.

    Agents and people count half each, and each of their projects the same. A project has its own
    intercept, since how many bugs get traced there says nothing about a change.
    """
    sizes = np.array([len(each.training.buggy) for each in projects])
    alike = np.array([sum(p.by_agent == each.by_agent for p in projects) for each in projects])
    project = np.repeat(np.arange(len(projects)), sizes)
    share = 1 / (sizes * alike)[project]
    x = np.vstack([each.training.matrix(names) for each in projects])
    y = np.concatenate([each.training.buggy for each in projects])
    count = len(projects)

    def loss(parameters):
        log_odds = parameters[project] + x @ parameters[count:]
        errors = share * (expit(log_odds) - y)
        value = share @ (np.logaddexp(0, log_odds) - y * log_odds)
        return value, np.concatenate([np.bincount(project, errors), x.T @ errors])

    bounds = [(None, None)] * count + [(0, None)] * len(names)
    best = minimize(loss, np.zeros(len(bounds)), jac=True, bounds=bounds, tol=1e-12).x
    return best[:count].mean(), best[count:]


def left_out_aucs(projects, names):
    def auc(project):
        _, weights = fit([each for each in projects if each is not project], names)
        return roc_auc_score(project.test.buggy, project.test.matrix(names) @ weights)

    return np.array([auc(each) for each in projects])


def means(projects, values):
    by_agent = np.array([each.by_agent for each in projects])
    return np.array([values[by_agent].mean(), values[~by_agent].mean()])


def report_base(projects, aucs):
    by_size = np.array([roc_auc_score(each.test.buggy, each.test.added) for each in projects])
    print(f"{'AUC, fitted on the other projects':34}{'base score':>12}{'lines added':>12}")
    labels = [*(each.name for each in projects), "mean, agents", "mean, people"]
    ours, theirs = ([*each, *means(projects, each)] for each in (aucs, by_size))
    for label, auc, size_auc in zip(labels, ours, theirs, strict=True):
        print(f"{label:34}{auc:12.3f}{size_auc:12.3f}")


def report_rules(projects, names, aucs):
    print("\nEach rule beside the base score: its points, and what it adds to the left-out AUC")
    print(f"{'':22}{'applies':>9}{'shipped':>9}{'fitted':>9}{'agents':>9}{'people':>9}")
    for rule in default_policy().rules:
        column = RULE + rule.name
        applies = np.concatenate([each.training.matrix([column])[:, 0] for each in projects])
        if not MIN_MATCHES <= applies.sum() < len(applies):
            continue
        fitted = POINTS_PER_LOG_ODDS * fit(projects, [*names, column])[1][-1]
        agents, people = means(projects, left_out_aucs(projects, [*names, column]) - aucs)
        print(
            f"{rule.name:22}{applies.mean():9.1%}{rule.points * rule.enabled:9.1f}{fitted:9.1f}"
            f"{agents:+9.4f}{people:+9.4f}"
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder of agent-* and guru-* files")
    parser.add_argument("--write", action="store_true", help="replace the shipped weights")
    options = parser.parse_args()
    projects = list(read_projects(options.data))
    if not 2 <= sum(each.by_agent for each in projects) <= len(projects) - 2:
        parser.error(f"{options.data} needs at least two agent-* and two guru-* files")
    columns = {name for each in projects for row in each.training.values for name in row}
    names = sorted(name for name in columns if not name.startswith(RULE))
    intercept, weights = fit(projects, names)
    model = {
        "intercept": round(intercept, 3),
        "weights": {name: round(weight, 3) for name, weight in zip(names, weights, strict=True)},
    }
    text = json.dumps(model, indent=2) + "\n"
    print(text)
    if options.write:
        WEIGHTS_FILE.write_text(text)
    aucs = left_out_aucs(projects, names)
    report_base(projects, aucs)
    report_rules(projects, names, aucs)


if __name__ == "__main__":
    main()
