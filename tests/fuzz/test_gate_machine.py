"""Any order of work and faults: nothing is lost, success is earned, and one sweep mends all."""

import sys
from collections import Counter
from contextlib import ExitStack

import pytest
from django.db import transaction
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from reviewhub.config import clock
from reviewhub.models import Delivery, Finding, HumanCheck, Pull, Role, Visit, Waiver
from reviewhub.policy.queries import policies
from tests.forges.fake import FakeDriver, FakeForge
from tests.forges.gitea_layer import GiteaLayer
from tests.fuzz.budget import budget
from tests.fuzz.gate_model import PullModel, SignOff
from tests.fuzz.gate_world import World
from tests.stories.hub import NEW_FLOW, Hub
from tests.stories.person import Person

pytestmark = [pytest.mark.slow, pytest.mark.ci]


picks = st.integers(0, 5)
kinds = st.sampled_from(["medium", "high", "person"])
signers = st.sampled_from(["reviewer", "requester"])
# What becomes of a step's webhooks, and of the jobs that it enqueues.
sequels = st.sampled_from(["prompt", "prompt", "prompt", "repeated", "late", "dropped", "killed"])
faults = st.sampled_from([{"status": 500}, {"status": 429}, {"after_applying": True}])
calls = st.sampled_from([("POST", "/statuses/"), ("GET", "/status"), ("GET", ".diff"), ("GET", "")])
on_the_forge = precondition(lambda self: self.world.open_numbers())
on_a_page = precondition(lambda self: self.world.held)


class Gate(RuleBasedStateMachine):
    def __init__(self):
        super().__init__()
        self.stack = ExitStack()
        self.stack.enter_context(transaction.atomic())
        self.stack.callback(transaction.set_rollback, True)
        policies.of_version.cache_clear()
        fake = FakeForge(GiteaLayer)
        self.stack.callback(fake.stop)
        self.forge = FakeDriver(fake)
        self.hub = hub = Hub(self.forge, self.stack)
        self.world = World(hub)
        self.models = self.world.models
        hub.wait(seconds=0)
        hub.connect()
        self.people = {
            name: Person(hub, hub.add_user(name, role, forge_login=login))
            for name, role, login in [
                ("reviewer", Role.REVIEWER, "sample-reviewer"),
                ("requester", Role.REVIEWER, self.forge.author),
                ("lead", Role.LEAD, "sample-lead"),
            ]
        }
        self.late, self.acknowledged, self.guids = [], Counter(), set()
        # Pulls whose latest change came with a webhook that was acknowledged.
        self.announced = set()
        self.findings, self.frozen = {}, {}

    def teardown(self):
        with self.stack:
            # Not on top of a failure, which it would hide.
            if self.models and sys.exception() is None:
                self.recover(with_poll=True)

    @initialize(kind=kinds)
    def begin(self, kind):
        self.open_pull(kind, "prompt")

    @precondition(lambda self: len(self.world.open_numbers()) < 3)
    @rule(kind=kinds, sequel=sequels)
    def open_pull(self, kind, sequel):
        if kind == "person":
            number = self.forge.open_pull()
        else:
            flow = {
                path.replace("gift", f"gift{len(self.models)}"): NEW_FLOW[path] for path in NEW_FLOW
            }
            number = self.forge.open_agent_pull(files=flow if kind == "high" else None)
        self.models[number] = PullModel(is_agent_work=kind != "person")
        self._changed(number, sequel)

    @precondition(lambda self: 0 < len(self.world.open_numbers()) < 4)
    @rule(pick=picks, sequel=sequels)
    def share_a_commit(self, pick, sequel):
        first = _one(self.world.open_numbers(), pick)
        number = self.forge.open_pull_on(self.forge.head(first))
        self.models[number] = PullModel(self.models[first].is_agent_work)
        self._changed(number, sequel)

    @on_the_forge
    @rule(pick=picks, how=st.sampled_from(["push", "rebase", "back"]), sequel=sequels)
    def move_the_head(self, pick, how, sequel):
        number = _one(self.world.open_numbers(), pick)
        if how == "back":
            self.forge.force_push(number, _one(self.models[number].diffs, pick))
        else:
            getattr(self.forge, how)(number)
        self._changed(number, sequel)

    @on_the_forge
    @rule(pick=picks, is_merged=st.booleans(), sequel=sequels)
    def end_pull(self, pick, is_merged, sequel):
        number = _one(self.world.open_numbers(), pick)
        held = self.world.held.get(number)
        if is_merged and held and held.is_read and held.sha == self.forge.head(number):
            self.frozen[number] = self.models[number].status(held)
        (self.forge.merge if is_merged else self.forge.close)(number)
        self._changed(number, sequel)

    @on_the_forge
    @rule(pick=picks, state=st.sampled_from(["success", "failure", "pending"]), sequel=sequels)
    def run_suite(self, pick, state, sequel):
        sha = self.forge.head(_one(self.world.open_numbers(), pick))
        self.forge.set_status(sha, "ci/tests", state)
        self._then(sequel)

    @on_a_page
    @rule(
        pick=picks,
        name=signers,
        deploys=st.sampled_from([True, True, False]),
        stay=st.sampled_from([30, 30, 0, None]),
        signs=st.sampled_from([True, True, False]),
        sequel=sequels,
    )
    def review(self, pick, name, deploys, stay, signs, sequel):
        number, model, sha = self._page(pick)
        person = self.people[name]
        if deploys:
            self.hub.deploy(number)
            model.environment_runs = self.forge.head(number)
        if stay is not None and model.environment_runs:
            assert person.visit(number, stay=stay).status_code == 200
            self.acknowledged[Visit] += 1
            if stay and model.environment_runs == sha:
                model.stays.add((name, sha))
        if signs:
            assert person.sign_off_without_opening(number).status_code == 302
            model.sign_offs.append(SignOff(name, sha, (name, sha) in model.stays))
        self._then(sequel)

    @on_a_page
    @rule(pick=picks, severity=st.sampled_from(["blocker", "blocker", "bug"]), sequel=sequels)
    def report(self, pick, severity, sequel):
        number, model, _ = self._page(pick)
        title = f"Sample finding {len(self.findings)}"
        finding = self.people["lead"].report(number, title, severity=severity)
        self.findings[finding] = "open"
        if severity == "blocker":
            model.open_blockers[finding.pk] = clock.now()
        self._then(sequel)

    @precondition(lambda self: self.findings)
    @rule(pick=picks, state=st.sampled_from(["fixed", "accepted", "dismissed"]), sequel=sequels)
    def settle_or_reopen(self, pick, state, sequel):
        finding = _one(self.findings, pick)
        state = self.findings[finding] = state if self.findings[finding] == "open" else "open"
        assert self.people["lead"].resolve(finding, state, "Seen again").status_code == 302
        blockers = self.models[finding.pull.number].open_blockers
        blockers.pop(finding.pk, None)
        if state == "open" and finding.severity == "blocker":
            blockers[finding.pk] = clock.now()
        self._then(sequel)

    @on_a_page
    @rule(pick=picks, sequel=sequels)
    def waive(self, pick, sequel):
        number, model, sha = self._page(pick)
        assert self.people["lead"].waive(number).status_code == 302
        model.waivers.append((sha, clock.now()))
        self.acknowledged[Waiver] += 1
        self._then(sequel)

    @rule(call=calls, fault=faults, times=st.sampled_from([1, 2, 1000]))
    def break_the_forge(self, call, fault, times):
        self.forge.fail_next(*call, times=times, **fault)

    @rule(statements=st.integers(2, 60))
    def deliver_late_and_die(self, statements):
        self._deliver(self.late[::-1])
        self.late = []
        self.world.work_until_killed(statements)

    @rule()
    def poll(self):
        self.world.sweep()

    @rule(with_poll=st.booleans())
    def recover(self, with_poll):
        """Without a poll, only what was acknowledged is run, once every back-off has run out."""
        world = self.world
        world.heal()
        if with_poll:
            world.sweep()
        else:
            self.hub.wait(minutes=6)
            world.work()
        for number in self.models if with_poll else self.announced:
            pull, theirs = self.hub.pull(number), self.forge.repository.pulls[number]
            assert (pull.state, pull.head_sha) == (theirs.state, theirs.head.sha)
            assert not pull.is_open or world.held[number].is_read
        for held in world.held.values():
            shown = self.forge.gate(held.sha)
            assert (shown and shown.state) == world.expected(held.sha)

    @invariant()
    def nothing_acknowledged_is_lost(self):
        assert set(Delivery.objects.values_list("guid", flat=True)) == self.guids
        assert {each: each.state for each in Finding.objects.all()} == self.findings
        for table in (Visit, Waiver):
            assert table.objects.count() == self.acknowledged[table]
        signed = HumanCheck.objects.filter(state="signed_off")
        assert set(signed.values_list("pull__number", "reviewer__username", "revision__sha")) == {
            (number, each.reviewer, each.sha)
            for number, model in self.models.items()
            for each in model.sign_offs
        }

    @invariant()
    def a_merge_freezes_the_verdict(self):
        merged = Pull.objects.filter(state="merged", number__in=self.frozen)
        for number, verdict in merged.values_list("number", "verdict"):
            shown = {"blocked": "failure", "waiting": "pending", "error": "error"}
            assert shown.get(verdict, "success") == self.frozen[number]

    def _page(self, pick):
        """People act on the head that ReviewHub shows, which may be behind the forge's."""
        number = _one(sorted(self.world.held), pick)
        return number, self.models[number], self.world.held[number].sha

    def _changed(self, number, sequel):
        self.world.note_head(number)
        self.announced.discard(number)
        if sequel not in ("late", "dropped"):
            self.announced.add(number)
        self._then(sequel)

    def _then(self, sequel):
        self.hub.wait(seconds=2)
        webhooks = self.hub.webhooks()
        if sequel == "late":
            self.late += webhooks
        elif sequel != "dropped":
            self._deliver(webhooks)
        if sequel == "repeated":
            self._deliver(webhooks)
            self.late += webhooks
        if sequel == "killed":
            # Varied by the story so far, to fall before, within and after a post.
            self.world.work_until_killed(2 + len(self.forge.requests) % 30)
        elif sequel != "late":
            self.world.work()
        self.hub.wait(seconds=2)

    def _deliver(self, webhooks):
        self.hub.deliver(webhooks)
        self.guids.update(headers["X-Gitea-Delivery"] for headers, _ in webhooks)


def _one(choices, pick):
    return list(choices)[pick % len(choices)]


def test_the_gate_keeps_its_rules_through_any_faults(db):
    run_state_machine_as_test(Gate, settings=budget(6, stateful_step_count=25))
