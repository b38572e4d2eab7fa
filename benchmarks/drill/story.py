"""Playing one story's steps, on the forge and on ReviewHub's pages."""

import random
from dataclasses import dataclass, field
from itertools import pairwise

from benchmarks.drill.ledger import Act, Change, Place
from benchmarks.drill.plan import REQUESTER

_FOLDERS = ("low", "medium", "medium", "high", "high")


@dataclass
class _Pull:
    number: int
    ready_sha: str = ""
    unfixed: list[str] = field(default_factory=list)


class Story:
    def __init__(self, drill, repository, steps, name):
        self._drill, self._steps, self._name = drill, steps, name
        self._forge, self._people = repository.forge, repository.people
        self._ledger = repository.ledger
        self._dice = random.Random(name)
        self._is_agent_work = self._dice.random() < 0.85
        self._folder = self._dice.choice(_FOLDERS)
        self._pulls = []
        self._serial = 0

    def _on_pages(self):
        return {
            "visit": self._visit,
            "finding": self._report,
            "sign-off": self._sign_off,
            "fix": self._fix,
            "waiver": self._waive,
        }

    def play(self):
        on_pages, pace = self._on_pages(), self._drill.pace
        moments = sorted(self._dice.uniform(0, self._drill.options.seconds) for _ in self._steps)
        for step, (before, moment) in zip(self._steps, pairwise([0, *moments]), strict=True):
            self._serial += 1
            pace.await_turn(after=moment - before)
            if step.kind in on_pages:
                pull = self._pulls[step.slot]
                pull_id = pace.await_pull(self._forge, pull.number)
                page = self._people.page(step.person, pull_id)
                act = Act(step.kind, pull.number, step.person, page.revision_id)
                on_pages[step.kind](act, pull, page, f"/pulls/{pull_id}")
            elif step.kind == "environment":
                self._deploy(self._pulls[step.slot])
            else:
                with self._forge.fake.state.lock:
                    self._on_the_forge(step)
                    self._note(self._pulls[step.slot].number)
            self._ledger.count("Events", step.kind)

    def _on_the_forge(self, step):
        forge = self._forge
        if step.kind == "open":
            open_pull = forge.open_agent_pull if self._is_agent_work else forge.open_pull
            self._pulls.append(_Pull(open_pull(files=self._new_file(self._folder))))
            return
        if step.kind == "shared commit":
            self._pulls.append(_Pull(forge.open_pull_on(forge.head(self._pulls[0].number))))
            return
        number = self._pulls[step.slot].number
        pull = forge.repository.items[number]
        if step.kind == "push":
            forge.push(number, self._new_file(self._dice.choice(("low", "low", "low", "high"))))
        elif step.kind == "rebase":
            forge.rebase(number)
        elif step.kind == "retarget":
            # Onto an older commit, the diff grows; onto the same one, it stays.
            start = self._dice.choice((pull.merge_base, pull.merge_base.parent or pull.merge_base))
            forge.repository.branches[f"release-{number}"] = start
            forge.retarget(number, f"release-{number}")
        elif step.kind == "suite":
            state = self._dice.choice(("success", "success", "pending", "failure"))
            forge.set_status(pull.head.sha, "ci/tests", state)
        elif step.kind == "close":
            forge.close(number)
        elif not forge.merge(number):
            self._ledger.count("Forge", "merges held by the status")

    def _note(self, number):
        pull = self._forge.repository.items[number]
        place = Place(number, pull.head.sha, pull.base)
        files = frozenset(pull.head.changes_since(pull.merge_base).items())
        self._ledger.changes[place] = Change(self._is_agent_work, files)
        self._ledger.open_pulls[number] = place
        if pull.ended_at:
            del self._ledger.open_pulls[number]

    def _new_file(self, folder):
        return {f"{folder}/sample_{self._name}_{self._serial}.py": f"STEP = {self._serial}\n"}

    def _deploy(self, pull):
        sha = self._forge.head(pull.number)
        state = self._dice.choice(("ready",) * 8 + ("building", "failed"))
        where = {"repository": self._forge.path, "number": pull.number, "sha": sha}
        # Nobody follows this address.
        self._people.announce({**where, "state": state, "url": f"{self._forge.web_url}/preview"})
        pull.ready_sha = sha if state == "ready" else ""

    def _visit(self, act, pull, page, address):
        act.ready_sha = pull.ready_sha
        self._people.send(act, f"{address}/open/", environment=page.environment_id)

    def _report(self, act, pull, page, address):
        act.text = f"Sample finding {self._name}.{self._serial}."
        act.is_blocker = self._dice.random() < 0.8
        severity = "blocker" if act.is_blocker else "bug"
        self._people.send(act, f"{address}/findings/", title=act.text, severity=severity)
        pull.unfixed.append(act.text)

    def _sign_off(self, act, pull, page, address):
        declared = {"asked_for_it": "yes" if act.person == REQUESTER else "no"}
        fields = {**page.answers, **declared, "without_visit": "yes"}
        self._people.send(act, f"{address}/sign-off/", **fields)

    def _fix(self, act, pull, page, address):
        # A finding outlives pushes, so its fix belongs to no revision.
        act.text, act.revision_id = pull.unfixed.pop(0), 0
        if finding_id := page.finding_id(act.text):
            self._people.send(act, f"/findings/{finding_id}/", state="fixed", reason="Tried again")
        else:
            self._ledger.count("Forms", "fixes of a refused finding, not sent")

    def _waive(self, act, pull, page, address):
        act.text = f"Sample waiver {self._name}.{self._serial}."
        self._people.send(act, f"{address}/waive/", reason=act.text)
