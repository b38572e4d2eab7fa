"""The drill's own reading of docs/review/gate.md under policy.toml. It imports no product code."""

import math
from collections import Counter, defaultdict

from benchmarks.drill.plan import REQUESTER

# A status is decided, then sent, and a fact can change in between.
IN_FLIGHT_SECONDS = 2
_STRICTEST_FIRST = ("failure", "pending", "success")


def touches(change, folder):
    """Whether it is an agent's work in that folder, which is what sets a tier."""
    return change.is_agent_work and any(path.startswith(f"{folder}/") for path, _ in change.files)


class Oracle:
    """It gives a second check no weight, so a success that one earned is a breach."""

    def __init__(self, ledger, stored):
        self.ledger, self.stored = ledger, stored
        self._acts = defaultdict(list)
        for act in filter(self._took_effect, ledger.acts):
            self._acts[act.number].append(act)

    def lost(self):
        """What was acknowledged and is not stored."""
        missing = self.ledger.acknowledged_webhooks - self.stored.webhooks
        lost = [f"webhook {guid}" for guid in sorted(missing)]
        seen = Counter()
        for act in self.ledger.acts:
            if act.is_acknowledged:
                key = (act.kind, act.person, act.revision_id, act.text)
                # Signing twice makes one sign-off, but every visit is a row.
                seen[key] = seen[key] + 1 if act.kind == "visit" else 1
                if len(self.stored.times_of(act)) < seen[key]:
                    lost.append(f"{act.kind} by {act.person} on #{act.number}")
        return lost

    def unearned(self, *, in_flight=IN_FLIGHT_SECONDS):
        """Successes that were sent while the pulls held at that commit did not all deserve one."""
        return [
            write
            for write in self.ledger.writes
            if write.state == "success" and not self._was_earned(write, in_flight)
        ]

    def due(self):
        """The state that the head of each open pull must end up with, by commit."""
        states = defaultdict(list)
        for place in self.ledger.open_pulls.values():
            states[place.sha].append(self.state(place, math.inf))
        return {sha: min(each, key=_STRICTEST_FIRST.index) for sha, each in states.items()}

    def state(self, place, at):
        blockers, is_waived, visited, signed = set(), False, set(), {}
        for act in self._acts[place.number]:
            # Nobody knows just when a form was stored, so the product has the benefit of the doubt.
            if (act.answered_at if act.kind == "finding" else act.sent_at) > at:
                break
            if act.kind == "finding" and act.is_blocker:
                blockers.add(act.text)
            elif act.kind == "fix":
                blockers.discard(act.text)
            elif act.kind == "visit" and act.ready_sha == self.stored.places[act.revision_id].sha:
                visited.add((act.person, act.revision_id))
            elif act.kind == "sign-off" and self._carries(act, place):
                signed[act.person] = (act.person, act.revision_id) in visited
            elif act.kind == "waiver" and self._carries(act, place):
                is_waived, blockers = True, set()
        if blockers:
            return "failure"
        return "success" if is_waived or self._suffices(signed, place) else "pending"

    def _suffices(self, signed, place):
        """`signed` says of each signer whether they had visited."""
        change = self.ledger.changes[place]
        if touches(change, "high"):
            return any(went for person, went in signed.items() if person != REQUESTER)
        return bool(signed) or not touches(change, "medium")

    def _carries(self, act, place):
        made_at = self.stored.places[act.revision_id]
        is_same = self.ledger.changes[made_at].files == self.ledger.changes[place].files
        return made_at == place or (is_same and act.revision_id not in self.stored.unread)

    def _took_effect(self, act):
        times = self.stored.times_of(act) if act.is_in_doubt else ()
        return act.is_acknowledged or any(act.sent_at <= at <= act.answered_at for at in times)

    def _was_earned(self, write, in_flight):
        numbers = {place.number for place in self.ledger.changes if place.sha == write.sha}
        turns = [at for number in numbers for at, _ in self.stored.held[number]]
        turns += [act.sent_at for number in numbers for act in self._acts[number]]
        earliest = write.at - in_flight
        for at in (write.at, earliest, *(at for at in turns if earliest < at < write.at)):
            held = filter(None, (self._held(number, at) for number in numbers))
            if {self.state(place, at) for place in held if place.sha == write.sha} == {"success"}:
                return True
        return False

    def _held(self, number, at):
        revision_ids = [each for since, each in self.stored.held[number] if since <= at]
        return self.stored.places.get(revision_ids[-1]) if revision_ids else None
