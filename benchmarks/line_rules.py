"""How often each rule that reads changed lines fires on a file of pulls, and what it quotes."""

import argparse
import gzip
from collections import defaultdict
from pathlib import Path

from reviewhub.policy.adapters.change_lines import read_line
from reviewhub.policy.domain.policy import default_policy
from reviewhub.policy.domain.risk import assess


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path, help="gzipped input for `reviewhub score`, with patches")
    policy, fired, floored = default_policy(), defaultdict(list), set()
    with_floor = {rule.name for rule in policy.rules if rule.lowest_tier}
    with gzip.open(parser.parse_args().file) as lines:
        pulls = [read_line(line) for line in lines]
    for pull in pulls:
        for reason in assess(pull.change, policy, history={}, agent=None).reasons:
            if reason.quotes or reason.rule == "unread-lines":
                fired[reason.rule].append((pull.id, reason.quotes))
                floored |= {pull.id} if reason.rule in with_floor else set()
    for rule, found in sorted(fired.items()):
        print(f"{rule}: {len(found)} of {len(pulls)} pulls")
        for name, quotes in found:
            for quote in quotes:
                sign = "-" if quote.is_removed else "+"
                print(f"  {name} {quote.path}:{quote.line} {sign} {quote.text}")
    any_rule = {name for found in fired.values() for name, _ in found}
    print(f"Any rule: {len(any_rule)}. One with a lowest tier: {len(floored)}.")


if __name__ == "__main__":
    main()
