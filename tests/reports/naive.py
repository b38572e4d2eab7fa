"""The report counted the slow way: loops over the source tables, by the written definitions.

It shares no code with the report, and never reads the report's own table.
"""

from collections import Counter
from dataclasses import dataclass, replace
from datetime import date, timedelta
from math import ceil
from statistics import median
from zoneinfo import ZoneInfo

from reviewhub.models import Site, Team


@dataclass(frozen=True)
class Fact:
    figure: str
    part: str
    day: date
    pull: int
    repository: str
    agent: str
    mutation: str
    tier: str
    reviewer: str = ""
    checker: str = ""
    value: float = 0


class PullStory:
    def __init__(self, pull, zone):
        self.pull, self.zone = pull, zone
        self.checks = list(pull.human_checks.select_related("reviewer", "revision__commit"))
        self.verdict_history = list(
            pull.verdict_history.select_related("revision", "policy_version")
        )
        submitted = [check for check in self.checks if check.submitted_at]
        self.submitted = sorted(submitted, key=lambda check: check.submitted_at)
        self.on_green = [each for each in self.submitted if each.revision.commit.suite == "green"]
        self.bugs = [
            finding
            for finding in pull.findings.select_related("human_check__reviewer", "revision__commit")
            if finding.severity in ("blocker", "bug") and finding.state != "dismissed"
        ]
        self.catches = [bug for bug in self.bugs if bug.revision.commit.suite == "green"]
        self.escapes = [escape for escape in pull.escapes.all() if escape.state == "confirmed"]

    def facts(self):
        yield from self._of_findings()
        yield from self._of_catch_rate()
        yield from self._of_checks()
        yield from self._of_backlog()
        if self.pull.state != "open":
            yield from self._of_ranking()
            yield from self._of_sample()
        if self.pull.state == "merged":
            yield from self._of_merge()

    def _of_findings(self):
        for bug in self.bugs:
            when = (bug.raised_at, self._tier_at(bug.raised_at), bug.human_check)
            if bug in self.catches:
                yield self._fact("catches", self._standing([bug]), *when)
                yield self._fact("catch-kinds", bug.kind, *when)
                yield self._fact("catch-severities", bug.severity, *when)
                yield self._fact("catch-places", bug.seen_in, *when)
            else:
                yield self._fact("findings-not-green", bug.revision.commit.suite, *when)

    def _of_catch_rate(self):
        catches = [
            (bug.raised_at, self._tier_at(bug.raised_at), bug.human_check) for bug in self.catches
        ]
        green = [(check.submitted_at, check.tier, check) for check in self.on_green]
        if catches or green:
            at, tier, _ = min(catches + green, key=lambda event: event[0])
            *_, credited = min(catches or green, key=lambda event: event[0])
            yield self._fact("catch-rate", self._standing(self.catches), at, tier, credited)

    def _of_checks(self):
        for check in self.submitted:
            when = (check.submitted_at, check.tier, check)
            yield self._fact("checks", check.grade, *when, value=check.seconds)
            if check.state == "signed_off":
                figure = "open-rate" if check.had_environment else "sign-offs-without-environment"
                yield self._fact(figure, check.grade, *when)
                if check.seconds < 20:
                    yield self._fact("hasty-sign-offs", check.grade, *when)
        for waiver in self.pull.waivers.all():
            fact = self._fact("waivers", "", waiver.given_at, self._tier_at(waiver.given_at))
            yield replace(fact, reviewer=waiver.lead.username)

    def _of_backlog(self):
        needed, cleared = self.pull.needed_check_at, self.pull.cleared_at
        if not needed:
            return
        came = self._fact("backlog-in", "", needed, self._tier_at(needed))
        yield came
        # A pull leaves the backlog in the group in which it came.
        if cleared:
            yield replace(came, figure="backlog-out", day=cleared.astimezone(self.zone).date())
        if began := min((check.started_at for check in self.checks), default=None):
            day, wait = began.astimezone(self.zone).date(), max((began - needed).total_seconds(), 0)
            yield replace(came, figure="first-checks", day=day, value=wait)

    def _of_ranking(self):
        when = (self.pull.ended_at, self.pull.tier)
        yield self._fact("ranked-pulls", "", *when, value=int(self.pull.score))
        for _ in self.bugs + self.escapes:
            yield self._fact("ranked-bugs", "", *when, value=int(self.pull.score))

    def _of_merge(self):
        pull, signer = self.pull, self._last_sign_off_that_counted()
        yield self._fact("merges", pull.outcome, pull.ended_at, pull.tier, signer)
        last_day = pull.ended_at.astimezone(self.zone).date() + timedelta(days=30)
        if any(escape.found_on <= last_day for escape in self.escapes):
            yield self._fact("escaped-merges", pull.outcome, pull.ended_at, pull.tier, signer)
        for escape in self.escapes:
            yield self._fact("escapes", pull.outcome, escape.found_on, pull.tier, signer)

    def _of_sample(self):
        if terms_of(self.pull)["sign_offs"] or not self.pull.agent:
            return
        if self.pull.is_drawn and self.catches:
            part = "drawn-with-catch"
        elif self.pull.state != "merged":
            return
        elif self.pull.is_drawn and self.on_green:
            part = "drawn-escaped" if self.escapes else "drawn-clean"
        elif not self.submitted:
            part = "unchecked-escaped" if self.escapes else "unchecked"
        else:
            return
        yield self._fact("sample", part, self.pull.ended_at, self.pull.tier)

    def _last_sign_off_that_counted(self):
        last_words = {
            check.reviewer_id: check
            for check in self.submitted
            if check.revision.fingerprint == self.pull.revision.fingerprint
        }
        terms = terms_of(self.pull)
        counted = [
            check
            for check in last_words.values()
            if check.state == "signed_off"
            and (check.independence == "independent" or not terms["independent"])
            and (check.grade in ("stayed", "interacted", "ran") or terms["visit"] == "none")
        ]
        return max(counted, key=lambda check: check.submitted_at, default=None)

    def _standing(self, catches):
        for catch in catches:
            was_stopped = catch.severity == "blocker" and self.pull.state == "closed"
            if catch.state in ("fixed", "accepted") or was_stopped:
                return "confirmed"
        return "unconfirmed" if catches else "nothing"

    def _tier_at(self, moment):
        return self._verdict_at(moment).tier

    def _verdict_at(self, moment):
        earlier = [recorded for recorded in self.verdict_history if recorded.at <= moment]
        return max(earlier, key=lambda recorded: recorded.pk)

    def _mutation_at(self, moment):
        """Of the revision of that moment, against the threshold of that moment."""
        recorded = self._verdict_at(moment)
        mutation = recorded.revision.evidence.mutation
        if mutation is None or mutation.percent is None:
            return ""
        terms = terms_of(recorded)
        # A drawn pull needs what the tier above needs.
        if not terms["sign_offs"] and self.pull.draw < terms["sample_rate"]:
            tiers = sorted(recorded.policy_version.document["tiers"], key=lambda t: t["min_score"])
            terms = next(tier for tier in tiers[tiers.index(terms) :] if tier["sign_offs"])
        threshold = terms["mutation_threshold"]
        return "strong" if mutation.percent >= threshold else "weak"

    def _fact(self, figure, part, when, tier, check=None, value=0):
        pull, is_day = self.pull, type(when) is date
        return Fact(
            figure,
            part,
            day=when if is_day else when.astimezone(self.zone).date(),
            pull=pull.pk,
            repository=pull.repository.path,
            agent=pull.agent,
            mutation=self._mutation_at(pull.ended_at if is_day else when),
            tier=tier,
            reviewer=check.reviewer.username if check else "",
            checker=check.independence if check else "",
            value=value,
        )


class Recount:
    """`params` are the page's filters, as text."""

    def __init__(self):
        self.facts, self.today = [], None
        self.teams = {
            team.name: {member.username for member in team.members.all()}
            for team in Team.objects.prefetch_related("members")
        }

    def read(self, now, pulls):
        """Forgets what it knew of these pulls, and counts them again."""
        site = Site.objects.first()
        zone = ZoneInfo(site.time_zone if site else "UTC")
        self.today = now.astimezone(zone).date()
        for pull in pulls.select_related("repository", "revision", "policy_version"):
            self.facts = [fact for fact in self.facts if fact.pull != pull.pk]
            self.facts += PullStory(pull, zone).facts()

    def chosen(self, params, since, until):
        """With merges too recent to count."""
        return [
            fact for fact in self.facts if since <= fact.day <= until and self._fits(fact, params)
        ]

    def counted(self, params, since, until):
        return [fact for fact in self.chosen(params, since, until) if not self.is_recent(fact)]

    def is_recent(self, fact):
        return fact.figure in ("merges", "escaped-merges") and (self.today - fact.day).days < 30

    def _fits(self, fact, params):
        if not fact.agent and "everyone" not in params:
            return False
        if "team" in params and fact.reviewer not in self.teams[params["team"]]:
            return False
        names = ("repository", "tier", "agent", "reviewer", "checker", "mutation")
        return all(getattr(fact, name) == params[name] for name in names if name in params)


def terms_of(decided):
    tiers = decided.policy_version.document["tiers"]
    return next(tier for tier in tiers if tier["name"] == decided.tier)


def counts(facts):
    return dict(Counter((fact.figure, fact.part) for fact in facts))


def values(facts, figure):
    return [fact.value for fact in facts if fact.figure == figure]


def middle(numbers):
    return median(numbers) if numbers else None


def weeks(since, until):
    """Monday to Sunday, cut to the period."""
    by_week = {}
    for offset in range((until - since).days + 1):
        day = since + timedelta(days=offset)
        by_week.setdefault(day.isocalendar()[:2], []).append(day)
    return [(days[0], days[-1]) for days in by_week.values()]


def riskiest(facts):
    """For each cut: its percent, then pulls and known bugs above it, each with its whole."""
    pulls, bugs = sorted(values(facts, "ranked-pulls"), reverse=True), values(facts, "ranked-bugs")
    cuts = []
    for percent in (10, 20, 50) if pulls else ():
        room = min(ceil(len(pulls) * percent / 100), len(pulls) - 1)
        fitting = [score for score in pulls[:room] if score > pulls[room]]
        if not fitting:
            continue
        lowest = fitting[-1]
        shares = [(sum(score >= lowest for score in each), len(each)) for each in (pulls, bugs)]
        cuts.append((percent, *shares))
    return cuts
