"""A team that does things at random, through the real actions, on one clock."""

from contextlib import suppress
from datetime import UTC, datetime, timedelta

from reviewhub.accounts.actions import people, teams
from reviewhub.config import clock
from reviewhub.core.actions.errors import Refused
from reviewhub.core.actions.outbox import Job
from reviewhub.core.domain.checks import Answer
from reviewhub.core.domain.forge_facts import CommitReport, PullState, Run, RunState
from reviewhub.core.queries import site
from reviewhub.demo import events, forge, team
from reviewhub.environments.domain.environments import EnvironmentState
from reviewhub.escapes.actions import escapes
from reviewhub.escapes.domain.escapes import EscapeSource, EscapeState
from reviewhub.escapes.queries.escapes import merge_day
from reviewhub.evidence.actions import commits, uploads
from reviewhub.evidence.domain.evidence import Mutant, MutantStatus, MutationReport
from reviewhub.evidence.domain.packing import pack
from reviewhub.forges.actions import repositories
from reviewhub.gate.actions import overrides
from reviewhub.models import Escape, Finding, PendingJob, PolicyVersion, Pull, Revision, Team, User
from reviewhub.policy.actions import policies
from reviewhub.policy.domain.policy import Policy
from reviewhub.reports.actions import recounting
from reviewhub.reviews.actions import authorship, checks, findings, visits
from reviewhub.reviews.domain.findings import FindingKind, FindingState, SeenIn, Severity
from reviewhub.system.jobs import dispatch

# Clocks change in Europe and America within the weeks that follow.
BEGINS = datetime(2025, 2, 17, 9, tzinfo=UTC)
ZONES = ("UTC", "Pacific/Auckland", "America/Los_Angeles", "Asia/Kolkata", "Europe/Paris")
AGENTS = ("claude", "claude", "claude", "codex", "codex", "")
# Under the default policy: low, medium, high.
CHANGES = (
    {"docs/guide.md": 4},
    {"src/basket.py": 14, "tests/test_basket.py": 8},
    {"src/checkout.py": 160, "templates/checkout.html": 90, "tests/test_checkout.py": 90},
)
OPEN_AT_ONCE = 3
_SETTINGS_JOBS = (Job.REEVALUATE_REPOSITORY, Job.RECOUNT_DAYS)


class RandomHistory:
    """A step that the product refuses is skipped, as it would be for a person."""

    def __init__(self, random):
        self.random, self.now, self.opened = random, BEGINS, 0
        self._deck = []
        forge.register()
        with clock.fixed_at(self.now):
            self.team = team.assemble()
            self.lead, self.admin = self.team.lead, User.objects.get(username="admin")
            Team.objects.all().delete()
            for name, members in (("front", slice(0, 2)), ("back", slice(1, 3))):
                made = teams.add_team(name=name, actor=self.admin)
                members = self.team.reviewers[members]
                teams.change_team(team=made, name=name, members=members, actor=self.admin)

    def step(self):
        """Returns its name. `touched` is then the pulls that it may have changed."""
        steps = {
            self.look_and_sign: 22,
            self.look_and_find: 14,
            self.merge_or_close: 9,
            self.settle_a_finding: 12,
            self.record_an_escape: 7,
            self.decide_an_escape: 4,
            self.end_a_suite_late: 7,
            self.push: 6,
            self.upload_mutants: 5,
            self.change_the_agent_mark: 3,
            self.waive: 3,
            self.change_the_policy: 2,
            self.change_the_time_zone: 2,
        }
        # Dealt from a shuffled deck, so that the rare steps are sure to come.
        if not self._deck:
            self._deck = self.random.sample(list(steps), sum(steps.values()), counts=steps.values())
        if Pull.objects.filter(state=PullState.OPEN).count() < OPEN_AT_ONCE:
            step = self.open_a_pull
        else:
            step = self._deck.pop()
        self.touched = Pull.objects.none()
        self.now += timedelta(hours=self.random.expovariate(1 / 12))
        with clock.fixed_at(self.now), suppress(Refused):
            step()
        return step.__name__

    def retire(self):
        """A reviewer leaves and a repository is removed. Their history stays."""
        with clock.fixed_at(self.now):
            people.deactivate(user=self.team.reviewers[1], actor=self.admin)
            repository = self.team.repositories[team.SampleProject.WAREHOUSE]
            repositories.remove_repository(repository=repository, actor=self.admin)

    def open_a_pull(self):
        choose, self.opened = self.random.choice, self.opened + 1
        proposal = events.Proposal(
            f"Change {self.opened}",
            choose(CHANGES),
            agent=choose(AGENTS),
            is_draft=self._chance(0.1),
        )
        pull = events.open_pull(
            self.team.repositories[choose(list(team.SampleProject))],
            self.opened,
            proposal,
            requester=team.login_of(choose(self.team.reviewers).username),
            draw=self.random.random() / 4,
        )
        self.touched = Pull.objects.filter(pk=pull.pk)
        self._build(pull)

    def push(self):
        self._build(self.random.choice((events.push_fix, events.rebase))(self._open()))

    def end_a_suite_late(self):
        """On any revision, though it was pushed over or its pull has ended."""
        if revision := self._any(Revision.objects.filter(findings__isnull=False)):
            state = RunState.FAILED if revision.commit.suite == "green" else RunState.PASSED
            report = CommitReport((Run("ci/tests", state),), revision.commit.shown_status)
            commits.record_report(commit=revision.commit, report=report, read_at=self.now)

    def upload_mutants(self):
        pull = self._open()
        path, fate = pull.current.file_changes[0].path, (MutantStatus.KILLED, MutantStatus.SURVIVED)
        killed = self.random.choice((2, 3, 4))
        mutants = [Mutant(fate[line > killed], path, line) for line in (1, 2, 3, 4)]
        uploads.add_reports(
            repository=pull.repository,
            sha=pull.head_sha,
            shard="",
            reports=[pack("mutants.meta", MutationReport.of(mutants))],
            sent_by="Sample CI",
        )

    def look_and_sign(self):
        on = self._look()
        check = on["pull"].human_checks.get(
            reviewer=on["reviewer"], revision=on["revision_id"], submitted_at=None
        )
        replies = {item.key: checks.Reply(Answer.OK) for item in check.items.all()}
        with clock.fixed_at(self.now):
            checks.sign_off(**on, replies=replies, without_visit=True)
        if self._chance(0.55):
            self._end(on["pull"], PullState.MERGED)

    def look_and_find(self):
        on, choose = self._look(), self.random.choice
        report = findings.FindingDraft(
            f"Flaw at {self.now}",
            choose(list(Severity)),
            choose(list(FindingKind)),
            choose(list(SeenIn)),
        )
        with clock.fixed_at(self.now):
            findings.report_finding(
                pull=on["pull"], finder=on["reviewer"], revision_id=on["revision_id"], report=report
            )
            if self._chance(0.6):
                checks.request_changes(**on, replies={})

    def settle_a_finding(self):
        if finding := self._any(Finding.objects.all()):
            state = self.random.choice(list(FindingState)[1:]) if finding.is_open else "open"
            findings.resolve_finding(
                finding=finding, actor=self.lead, state=FindingState(state), reason="Seen again"
            )

    def waive(self):
        pull = self._open()
        overrides.waive(pull=pull, lead=self.lead, revision_id=pull.revision_id, reason="Urgent")
        if self._chance(0.6):
            self._end(pull, PullState.MERGED)

    def merge_or_close(self):
        self._end(self._open(), PullState.CLOSED if self._chance(0.3) else PullState.MERGED)

    def change_the_agent_mark(self):
        if (pull := self._open()).agent:
            authorship.clear_agent_mark(pull=pull, lead=self.lead)
        else:
            authorship.mark_as_agent_work(pull=pull, actor=self.lead, agent="codex")

    def record_an_escape(self):
        if pull := self._any(Pull.objects.filter(state=PullState.MERGED)):
            today = self.now.astimezone(site.time_zone()).date()
            days = self.random.choice((1, 9, 30, 30, 31, 31))
            escapes.record(
                pull=pull,
                title=f"Escape at {self.now}",
                found_on=min(merge_day(pull) + timedelta(days=days), today),
                severity=self.random.choice(list(Severity)),
                source=EscapeSource.BROWSER,
                actor=self.random.choice((self.lead, self.lead, self.team.reviewers[0])),
            )

    def decide_an_escape(self):
        if escape := self._any(Escape.objects.all()):
            state = EscapeState.DISMISSED if escape.is_confirmed else EscapeState.CONFIRMED
            escapes.decide(escape=escape, state=state, actor=self.lead)

    def change_the_policy(self):
        document = PolicyVersion.objects.latest("number").document
        low, medium, high = document["tiers"]
        low["sample_rate"] = self.random.choice((0.05, 0.1, 0.2))
        medium["min_score"], high["min_score"] = self.random.choice(((5, 12), (25, 50), (60, 90)))
        for tier in document["tiers"]:
            tier["mutation_threshold"] = self.random.choice((60, 80))
        policies.save_policy(policy=Policy.model_validate(document), author=self.admin)
        self._finish_the_change()

    def change_the_time_zone(self):
        recounting.set_report_settings(
            time_zone=self.random.choice([z for z in ZONES if z != str(site.time_zone())]),
            break_even_percent=2,
            digest_to_channels=False,
            actor=self.admin,
        )
        self._finish_the_change()

    def _finish_the_change(self):
        """The other pending jobs only talk to the forge."""
        self.touched = Pull.objects.all()
        while job := PendingJob.objects.filter(kind__in=_SETTINGS_JOBS).order_by("pk").first():
            PendingJob.objects.filter(pk=job.pk).update(due_at=clock.now())
            dispatch.run(job.pk)
            assert not PendingJob.objects.filter(pk=job.pk, failures__gt=0).exists(), job.kind

    def _build(self, pull):
        states = (RunState.PASSED,) * 5 + (RunState.FAILED, RunState.RUNNING, None)
        if state := self.random.choice(states):
            events.report_suite(pull, state)
        if pull.repository.path != team.SampleProject.TOOLS and self._chance(0.9):
            events.deploy(pull, EnvironmentState.READY, "http://127.0.0.1:9/")

    def _look(self):
        pull = self._open()
        on = {
            "pull": pull,
            "reviewer": self.random.choice(self.team.reviewers),
            "revision_id": pull.revision_id,
        }
        environment = pull.repository.environments.filter(number=pull.number).first()
        if self._chance(0.3):
            checks.save_answers(**on, replies={"unasked": checks.Reply(Answer.OK)})
        elif environment:
            visits.open_environment(**on, environment_id=environment.pk)
        else:
            visits.report_local_run(**on, account="Ran it")
        seconds = self.random.choice((4, 19, 20, self.random.randrange(21, 900), 180))
        self.now += timedelta(seconds=seconds)
        with clock.fixed_at(self.now):
            away = self.random.choice((0, seconds // 2))
            visits.record_time(**on, focus_seconds=seconds - away, away_seconds=away)
        return on

    def _end(self, pull, state):
        self.now += timedelta(minutes=5)
        with clock.fixed_at(self.now):
            events.end(Pull.objects.get(pk=pull.pk), state)

    def _open(self):
        return self._any(Pull.objects.filter(state=PullState.OPEN))

    def _any(self, rows):
        if not (keys := list(rows.order_by("pk").values_list("pk", flat=True))):
            return None
        row = rows.model.objects.get(pk=self.random.choice(keys))
        self.touched = Pull.objects.filter(pk=getattr(row, "pull_id", row.pk))
        return row

    def _chance(self, probability):
        return self.random.random() < probability
