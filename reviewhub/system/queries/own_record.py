"""Everything recorded about one person, for that person."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any

from django.db.models import QuerySet

from reviewhub.core.queries import access, site
from reviewhub.models import (
    AuditEntry,
    Finding,
    HumanCheck,
    Pull,
    PullOpening,
    SecondCheck,
    User,
    Visit,
    Waiver,
)
from reviewhub.models.notifications import Notice
from reviewhub.models.pulls import Involvement
from reviewhub.naming.domain import turns
from reviewhub.notifications.queries import notifications
from reviewhub.second_checks.domain import announcement

Facts = dict[str, str | int | list[str]]

_GRADES = {
    "none": "No visit",
    "opened": "Opened the environment",
    "stayed": "Stayed in the environment",
    "interacted": "Used the environment",
    "ran": "Ran it yourself",
    "ran_recorded": "Ran it yourself, recorded",
}
_CHECKS = {"started": "Started a check", "signed_off": "Signed off"}
_ANSWERS = {"ok": "OK", "problem": "Problem", "na": "Does not apply", "": "Not answered"}
_INDEPENDENCE = {
    "independent": "No",
    "self": "Yes",
    "declared_independent": "No, by your word",
    "declared_self": "Yes, by your word",
}


@dataclass(frozen=True, slots=True)
class _Row:
    at: datetime
    what: str
    pull: Pull | None
    facts: Facts = field(default_factory=dict)
    # What may quote the repository, and so is only for those who can still see it.
    quotes: Facts = field(default_factory=dict)
    repository_id: int | None = None


@dataclass(frozen=True, slots=True)
class RecordEntry:
    at: datetime
    what: str
    where: str
    link: str
    facts: Facts


@dataclass(frozen=True, slots=True)
class RecordSection:
    key: str
    label: str
    rows: QuerySet[Any]
    describe: Callable[[Any], _Row]


def account(user: User) -> Facts:
    channel = notifications.own_channel(user)
    percent = site.current().second_check_percent
    grants = user.posting_grants.select_related("app")
    return {
        "Username": user.username,
        "Role": user.role,
        "Email": user.email or "None",
        "Chat address": f"On {channel.service}, encrypted" if channel else "None",
        "Notices turned off": [each.topic for each in user.opt_outs.all()] or "None",
        "Forge logins": [str(each) for each in user.identities.all()] or "None",
        "May post in your name": [f"As {each}; token encrypted" for each in grants] or "Nowhere",
        "Named as a reviewer": user.get_participation_display(),
        "Away until": str(user.away_until or "Not set"),
        "Teams": [team.name for team in user.teams.all()] or "None",
        **({"Second checks": list(announcement(percent))} if percent else {}),
    }


def sections(user: User) -> list[RecordSection]:
    def newest(rows: QuerySet[Any], pull: str = "pull") -> QuerySet[Any]:
        return rows.select_related(f"{pull}__repository").order_by("-pk")

    checks = user.human_checks.select_related("revision", "agent_message").prefetch_related("items")
    visits = Visit.objects.filter(human_check__reviewer=user)
    claims = Involvement.objects.filter(reviewer=user).exclude(active_at=None)
    named = AuditEntry.objects.filter(
        event=turns.NAMED, summary__startswith=turns.summary_naming(user.username)
    )
    for_second_checks = (
        RecordSection("second_checks", "Second checks", newest(user.second_checks.all()), _second),
        RecordSection("openings", "Pulls opened", newest(user.pull_openings.all()), _opening),
    )
    return [
        RecordSection("checks", "Checks", newest(checks), _check),
        RecordSection("visits", "Visits", newest(visits, "human_check__pull"), _visit),
        RecordSection("findings", "Findings", newest(user.findings.all()), _finding),
        RecordSection("claims", "Claims", newest(claims), _claim),
        RecordSection("named", "Named", newest(named), _naming),
        RecordSection("waivers", "Waivers", newest(Waiver.objects.filter(lead=user)), _waiver),
        RecordSection(
            "actions", "Audit log", newest(AuditEntry.objects.filter(actor=user)), _action
        ),
        RecordSection("notices", "Notices", newest(user.notices.all()), _notice),
        *(section for section in for_second_checks if section.rows.exists()),
    ]


def entries(user: User, section: RecordSection, part: slice | None = None) -> Iterator[RecordEntry]:
    visible = set(access.repositories(user).values_list("pk", flat=True))
    rows: Iterable[Any] = section.rows[part] if part else section.rows.iterator(chunk_size=200)
    for row in map(section.describe, rows):
        pull = row.pull
        repository_id = pull.repository_id if pull else row.repository_id
        facts, where, link = row.facts | row.quotes, "", ""
        if repository_id is not None and repository_id not in visible:
            facts, where = row.facts, "A repository that you can no longer see"
        elif pull:
            where, link = f"{pull.repository.path}#{pull.number} {pull.title}", pull.page_url
        known = {name: value for name, value in facts.items() if value not in ("", [])}
        yield RecordEntry(row.at, row.what, where, link, known)


def _check(check: HumanCheck) -> _Row:
    facts: Facts = {"Seconds spent": round(check.seconds)}
    if check.submitted_at:
        facts["Best visit"] = _GRADES[check.grade]
        facts["You asked for the change"] = _INDEPENDENCE.get(check.independence, "Not known")
    answers = [
        f"{_ANSWERS[item.answer]}: {item.text}"
        + (f" ({item.note})" if item.note else "")
        + (" (confirmed from an earlier revision)" if item.key in check.confirmed_keys else "")
        for item in check.items.all()
    ]
    quotes: Facts = {"Commit": check.revision.sha[:8], "Tier": check.tier, "Answers": answers}
    if hasattr(check, "agent_message"):
        quotes[f"Message to the agent ({check.agent_message.state})"] = check.agent_message.text
    what = _CHECKS.get(check.state, "Requested changes")
    return _Row(check.submitted_at or check.started_at, what, check.pull, facts, quotes)


def _visit(visit: Visit) -> _Row:
    facts: Facts = {
        "Counted": "Yes" if visit.counts else "No",
        "Seconds away from ReviewHub": round(visit.away_seconds),
        "Active seconds, by the probe": round(visit.active_seconds) or "",
        "Clicks, by the probe": visit.clicks or "",
    }
    quotes: Facts = {
        "Environment": visit.environment_name,
        "Address": visit.url,
        "Your account of it": visit.account,
        "Transcript": visit.transcript.text if visit.grade == "ran_recorded" else "",
        "Pages": [str(page) for page in visit.pages],
        "Script errors": [str(error) for error in visit.errors],
        "Commit that the page named": visit.probe_sha,
    }
    return _Row(visit.opened_at, _GRADES[visit.grade], visit.human_check.pull, facts, quotes)


def _finding(finding: Finding) -> _Row:
    facts: Facts = {
        "Kind": finding.get_kind_display(),
        "Seen in": finding.get_seen_in_display(),
        "State": finding.get_state_display(),
    }
    quotes: Facts = {
        "Title": finding.title,
        "Steps": finding.steps,
        "Expected": finding.expected,
        "Actual": finding.actual,
        "Page": finding.page,
        "Script errors": [str(error) for error in finding.errors],
        "Pointed at": finding.element_in_words,
        "Failed requests": [str(failure) for failure in finding.failed_requests],
        "Window": finding.window_in_words,
        "Screenshots": finding.screenshots.count() or "",
        "Resolution": finding.resolution,
    }
    return _Row(finding.raised_at, f"Reported a {finding.severity}", finding.pull, facts, quotes)


def _claim(claim: Involvement) -> _Row:
    assert claim.active_at is not None
    return _Row(claim.active_at, "Last active on a pull that you took", claim.pull)


def _naming(entry: AuditEntry) -> _Row:
    why = entry.summary.partition(": ")[2]
    return _Row(entry.at, "Named to check a pull", entry.pull, quotes={"Why": why})


def _second(check: SecondCheck) -> _Row:
    what = "Made a second check" if check.done_at else "Asked for a second check"
    facts: Facts = {"Opened an environment": "Yes" if check.visited_at else "No"}
    found = [f"{each.title} {each.steps}".strip() for each in check.findings.all()]
    quotes: Facts = {"What you tried": check.account, "Findings": found}
    return _Row(check.done_at or check.asked_at or check.drawn_at, what, check.pull, facts, quotes)


def _opening(opening: PullOpening) -> _Row:
    return _Row(opening.opened_at, "First opened the pull", opening.pull)


def _waiver(waiver: Waiver) -> _Row:
    return _Row(waiver.given_at, "Waived the check", waiver.pull, quotes={"Reason": waiver.reason})


def _action(entry: AuditEntry) -> _Row:
    what = entry.event.replace(".", ": ").replace("_", " ").capitalize()
    return _Row(entry.at, what, entry.pull, {}, {"You": entry.summary}, entry.repository_id)


def _notice(notice: Notice) -> _Row:
    facts: Facts = {"State": notice.get_state_display(), "Cause": notice.cause}
    what = f"{notice.get_topic_display()} notice, by {notice.medium}"
    return _Row(notice.created_at, what, notice.pull, facts)
