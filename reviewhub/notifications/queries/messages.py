"""Building a notice or digest at the time of sending, and listing the digest's recipients."""

from datetime import date, timedelta
from urllib.parse import urlencode

from django.conf import settings
from django.db.models import Q, QuerySet
from django.db.models.functions import Coalesce

from reviewhub.config import clock
from reviewhub.core.queries import access, site
from reviewhub.models import ChatChannel, Finding, Notice, Pull, ReportEntry, User
from reviewhub.naming import queries as naming
from reviewhub.notifications import domain
from reviewhub.notifications.domain import Medium, Message, NoticeTopic, one_line
from reviewhub.policy.queries import policies
from reviewhub.replays.domain.replay import ReplayResult
from reviewhub.replays.queries import runs
from reviewhub.reports import queries as reports
from reviewhub.reports.domain import budget
from reviewhub.reports.domain.figures import Caught, Figure
from reviewhub.reports.domain.report import Report
from reviewhub.reports.domain.sentences import so_many
from reviewhub.reports.queries import advice
from reviewhub.reports.queries import budget as budget_queries
from reviewhub.reports.queries.entries import counted
from reviewhub.reports.queries.filters import ReportFilters
from reviewhub.reviews.domain.findings import FindingState
from reviewhub.reviews.queries import findings
from reviewhub.second_checks.domain import announcement

MAX_CATCHES = 3
MAX_REPLIES = 5
MAX_TURNS = 10
_LEADS = {
    NoticeTopic.READY: (
        "Ready to check",
        "This pull is in the highest risk tier, and ready to check.",
    ),
    NoticeTopic.UNSENT: (
        "Not sent to the agent",
        "Your request for changes could not be posted. Send it again, or copy it, from this page.",
    ),
    NoticeTopic.FIX: (
        "A fix is back",
        "New commits arrived since you found a problem. Check it again.",
    ),
}
_SECOND_CHECK = (
    "A signed-off pull that you have not opened was drawn to be checked again. You can decline.",
    "Stay away from it on the forge until you are done: the first check shows there.",
)
_STILL_WRONG = ("Still wrong", "The agent has not fixed what you found. It needs a person.")


def week_due() -> date | None:
    """The Monday of the last finished week, unless that digest or a later one was enqueued."""
    told = site.current().last_digest_week
    week = domain.last_finished_week(clock.now().astimezone(site.time_zone()).date())
    return week if told is None or told < week else None


def readers() -> QuerySet[User]:
    return User.objects.filter(is_active=True).exclude(opt_outs__topic=NoticeTopic.DIGEST)


def channels() -> QuerySet[ChatChannel]:
    shared = ChatChannel.objects.filter(owner=None)
    return shared if site.current().digest_to_channels else shared.none()


def has_news(viewer: access.Viewer, week: date) -> bool:
    in_week = Q(figure__in=list(Figure), day__range=(week, _sunday(week)))
    visible = ReportEntry.objects.filter(in_week, repository__in=access.repositories(viewer))
    return visible.exclude(agent="").exists()


def is_still_for_them(notice: Notice, week: date) -> bool:
    wanting = readers() if notice.user_id else channels()
    viewer = _viewer(notice)
    return wanting.filter(pk=viewer.pk).exists() and has_news(viewer, week)


def digest_for(notice: Notice, week: date, opt_out_link: str) -> Message:
    viewer, zone = _viewer(notice), site.time_zone()
    filters = ReportFilters(
        week, _sunday(week), today=clock.now().astimezone(zone).date(), zone=zone
    )
    break_even = site.current().break_even_percent / 100
    # Anyone may read a chat, even a lead's own.
    report = reports.report(viewer, filters, is_shared=notice.medium == Medium.CHAT)
    tiers, _ = advice.tiers_in_force(filters)
    per_tier = advice.advice_per_tier(report, filters, tiers, break_even)
    lines = (
        *domain.week_lines(report.figures, break_even),
        *_budget_lines(notice, report, filters),
        *_catches(viewer, filters),
        *domain.advice_lines(per_tier),
    )
    period = urlencode({"since": filters.since, "until": filters.until})
    link = f"{settings.BASE_URL}/reports/?{period}"
    return Message(domain.subject(filters.since, filters.until), lines, link, opt_out_link)


def message_for(notice: Notice) -> Message:
    page = "/you/notifications/" if notice.user_id else "/settings/notifications/"
    opt_out_link = settings.BASE_URL + page
    if notice.week:
        page = page if notice.user_id else "/settings/reports/"
        return digest_for(notice, notice.week, settings.BASE_URL + page)
    if notice.topic == NoticeTopic.TURN and notice.user:
        return _turns_of(notice.user, opt_out_link)
    if notice.topic == NoticeTopic.SECOND_CHECKS_ON:
        news = announcement(site.current().second_check_percent)
        about = f"{settings.BASE_URL}/reports/second-checks/"
        return Message("Some pulls are now checked twice", news, about, opt_out_link)
    if notice.topic == NoticeTopic.SECOND_CHECK and notice.user:
        own_page = f"{settings.BASE_URL}/pulls/{notice.user.hidden_pull_id}/second-check/"
        return Message("A second check waits for you", _SECOND_CHECK, own_page, opt_out_link)
    pull = notice.pull
    if pull is None:
        lines = ("Notices from ReviewHub will arrive here.",)
        return Message("A test from ReviewHub", lines, f"{settings.BASE_URL}/", opt_out_link)
    lead, sentence = _LEADS[NoticeTopic(notice.topic)]
    name = one_line(f"{pull.repository.path}#{pull.number} {pull.title}")
    replies = findings.to_verify(pull) if notice.topic == NoticeTopic.FIX else []
    claims = [
        one_line(f"The agent says that {reply.sha[:8]} fixes: {reply.finding.title}")
        for reply in replies
        if reply.finding.finder_id == notice.user_id
    ]
    results = _replay_results(notice, pull) if notice.topic == NoticeTopic.FIX else []
    if any(result is ReplayResult.STILL_WRONG for result, _ in results):
        lead, sentence = _STILL_WRONG
    replayed = [
        one_line(f"{runs.RESULT_WORDS[result]}, by its replay: {finding.title}")
        for result, finding in results[:MAX_REPLIES]
    ]
    link = pull.page_url
    if results:
        replayed.append("The pull's page has the pictures from before and after.")
        link += f"#finding-{results[0][1].pk}"
    said = (sentence, *claims[:MAX_REPLIES], *replayed)
    return Message(f"{lead}: {name}", said, link, opt_out_link)


def _turns_of(user: User, opt_out_link: str) -> Message:
    turns = naming.waiting_for(user).select_related("pull__repository")
    latest = list(turns.order_by(Coalesce("reminded_at", "named_at").desc(), "pk"))
    lines = ["You are named to check these. After a working day, each may move to someone else."]
    for turn in latest[:MAX_TURNS]:
        pull, lead = turn.pull, "Reminder: " if turn.reminded_at else ""
        lines.append(one_line(f"- {lead}{pull.repository.path}#{pull.number} {pull.title}"))
    if len(latest) > MAX_TURNS:
        lines.append(f"And {len(latest) - MAX_TURNS} more.")
    link = latest[0].pull.page_url if len(latest) == 1 else f"{settings.BASE_URL}/"
    return Message(f"Your turn: {so_many(len(latest), 'pull')}", tuple(lines), link, opt_out_link)


def _replay_results(notice: Notice, pull: Pull) -> list[tuple[ReplayResult, Finding]]:
    """Of the recipient's own findings."""
    own = pull.findings.filter(finder=notice.user_id, state=FindingState.OPEN).order_by("pk")
    held = runs.by_finding(list(own))
    return [
        (ReplayResult(its.head.result), finding)
        for finding in own
        if (its := held.get(finding.pk)) and its.head and its.latest
    ]


def _viewer(notice: Notice) -> User | ChatChannel:
    viewer = notice.user or notice.channel
    if viewer is None:
        raise LookupError("The notice's channel was removed.")
    return viewer


def _sunday(week: date) -> date:
    return week + timedelta(days=6)


def _budget_lines(notice: Notice, report: Report, filters: ReportFilters) -> list[str]:
    """Total times are for leads, and anyone may read a chat."""
    user, current = notice.user, site.current()
    if not (user and access.may_see_everyones_figures(user)) or notice.medium == Medium.CHAT:
        return []
    if not (overload := budget_queries.overload_in(report, filters, current)):
        return []
    policy, link = policies.in_force(), f"{settings.BASE_URL}/reports/budget/"
    workload = budget_queries.workload(user, policy)
    proposal = budget.outlook(workload, policy, current.budget_hours).proposal
    if not (workload.repositories and proposal and proposal.plan):
        return [f"{overload} See {link}"]
    return [
        f"{overload} Proposed: check the riskiest {proposal.plan.share_percent}% and sample "
        f"{proposal.plan.sample_percent}% of the rest, in about {budget.in_words(proposal.hours)} "
        f"a week. See {link}"
    ]


def _catches(viewer: access.Viewer, filters: ReportFilters) -> list[str]:
    confirmed = counted(viewer, filters, Figure.CATCHES).filter(part=Caught.CONFIRMED)
    confirmed = confirmed.filter(access.not_hidden(viewer))
    latest = confirmed.order_by("-at", "-pk").values_list(
        "repository__path", "pull__number", "finding__title"
    )
    lines = [
        one_line(f"- {path}#{number}: {title}") for path, number, title in latest[:MAX_CATCHES]
    ]
    return ["Latest confirmed catches:", *lines] if lines else []
