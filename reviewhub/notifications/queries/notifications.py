"""The recipients of each notification, and their addresses."""

from django.conf import settings
from django.db.models import OuterRef, Q, QuerySet, Subquery

from reviewhub.core.domain.checks import CheckState, Independence
from reviewhub.core.domain.forge_facts import Suite
from reviewhub.core.queries import access
from reviewhub.gate.domain.gate import Verdict
from reviewhub.gate.domain.stages import Stage
from reviewhub.gate.queries.gate import same_diff
from reviewhub.models import AgentMessage, ChatChannel, Notice, Occasion, Pull, User
from reviewhub.naming import queries as naming
from reviewhub.notifications.domain import Medium, NoticeState, NoticeTopic
from reviewhub.policy.queries import policies
from reviewhub.replays.domain.rounds import ReplayStanding
from reviewhub.reviews.domain.agent_message import MessageState
from reviewhub.reviews.domain.findings import FindingState
from reviewhub.reviews.queries import findings


def is_ready(pull: Pull) -> bool:
    return pull.is_open and pull.stage == Stage.READY and pull.verdict != Verdict.ERROR


def is_cleared(pull: Pull) -> bool:
    """It waits on nobody, though a finding that is no blocker may be open."""
    waits_on_agent = pull.is_draft or pull.suite == Suite.RED
    return pull.is_open and pull.stage == Stage.DONE and not waits_on_agent


def has_replay_result(pull: Pull) -> bool:
    return pull.replay_standing == ReplayStanding.REPORTED


def is_in_highest_tier(pull: Pull) -> bool:
    return pull.tier == policies.for_pull(pull).tiers[-1].name


def still_holds(occasion: Occasion, pull: Pull) -> bool:
    if not pull.repository.is_enforced:
        return False
    if occasion.topic == NoticeTopic.UNSENT:
        return pull.is_open and bool(_with_unsent_message(pull))
    if occasion.topic == NoticeTopic.FIX:
        is_back = is_ready(pull) or (
            is_cleared(pull) and (has_replay_result(pull) or bool(findings.to_verify(pull)))
        )
        return is_back and not pull.is_held_by_replay and occasion.revision_id == pull.revision_id
    return is_ready(pull) and is_in_highest_tier(pull)


def knows_of_fix(user: User, pull: Pull) -> bool:
    """They were told since the last push, and have submitted no check since."""
    told = user.notices.filter(
        pull=pull,
        topic=NoticeTopic.FIX,
        state=NoticeState.SENT,
        created_at__gt=pull.current.began_at,
    )
    told_at = told.order_by("pk").values_list("created_at", flat=True).last()
    checks = pull.human_checks.filter(reviewer=user)
    return told_at is not None and not checks.filter(submitted_at__gte=told_at).exists()


def awaiting_fix(pull: Pull) -> set[int]:
    """Ids of those with a reply to verify, or who objected and have not reviewed this diff."""
    this_diff = same_diff(pull.current)
    finders = pull.findings.filter(
        state=FindingState.OPEN, sequence__lt=pull.current.sequence
    ).exclude(this_diff)
    submitted = pull.human_checks.exclude(submitted_at=None).order_by("sequence", "pk")
    last_words = dict(submitted.values_list("reviewer_id", "state"))
    objectors = {who for who, state in last_words.items() if state == CheckState.CHANGES_REQUESTED}
    objectors |= set(finders.values_list("finder_id", flat=True))
    replied_to = {reply.finding.finder_id for reply in findings.to_verify(pull)}
    return (objectors - _have_reviewed(pull)) | replied_to


def audience(topic: str, pull: Pull, *, only: int | None = None) -> list[User]:
    """`only` narrows it to one person's id."""
    users = User.objects.filter(is_active=True).exclude(opt_outs__topic=topic)
    if only is not None:
        users = users.filter(pk=only)
    if topic == NoticeTopic.FIX:
        wanted = list(users.filter(pk__in=awaiting_fix(pull)))
    elif topic == NoticeTopic.UNSENT:
        wanted = list(users.filter(pk__in=_with_unsent_message(pull)))
    else:
        if named := naming.names_by_pull([pull]).get(pull.pk):
            users = users.filter(username=named)
        others = users.exclude(pk__in=_have_reviewed(pull) | awaiting_fix(pull))
        wanted = [user for user in others.prefetch_related("identities") if _counts(user, pull)]
    return [user for user in wanted if access.pulls(user).filter(pk=pull.pk).exists()]


def wants_turn_notice(user: User) -> bool:
    has_opted_out = user.opt_outs.filter(topic=NoticeTopic.TURN).exists()
    return user.is_active and not has_opted_out and naming.waiting_for(user).exists()


def shared_channels() -> QuerySet[ChatChannel]:
    latest = Notice.objects.filter(channel=OuterRef("pk")).order_by("-pk")
    return (
        ChatChannel.objects.filter(owner=None)
        .select_related("team")
        .annotate(last_state=Subquery(latest.values("state")[:1]))
        .order_by("name", "pk")
    )


def channels_for(pull: Pull) -> QuerySet[ChatChannel]:
    reach = Q(team__in=pull.repository.teams.all())
    if not pull.repository.is_restricted:
        reach |= Q(team=None)
    return ChatChannel.objects.filter(reach, owner=None)


def own_channel(user: User) -> ChatChannel | None:
    return ChatChannel.objects.filter(owner=user).first()


def can_email(user: User) -> bool:
    return bool(settings.EMAIL_CONFIGURED and user.email)


def latest_to(user: User) -> QuerySet[Notice]:
    return user.notices.order_by("-pk")[:10]


def any_waiting(notices: QuerySet[Notice]) -> bool:
    return any(notice.state == NoticeState.WAITING for notice in notices)


def latest_to_site() -> QuerySet[Notice]:
    """What an admin looks after: the shared channels, and email that did not go out."""
    unsent = (NoticeState.WAITING, NoticeState.FAILED)
    ours = Q(user=None) | Q(medium=Medium.EMAIL, state__in=unsent, attempts__gt=0)
    return Notice.objects.filter(ours).select_related("channel", "user").order_by("-pk")[:20]


def _with_unsent_message(pull: Pull) -> set[int]:
    failed = AgentMessage.objects.filter(
        human_check__revision=pull.current, state=MessageState.FAILED
    )
    return set(failed.values_list("human_check__reviewer", flat=True))


def _have_reviewed(pull: Pull) -> set[int]:
    checks = pull.human_checks.filter(same_diff(pull.current)).exclude(submitted_at=None)
    return set(checks.values_list("reviewer_id", flat=True))


def _counts(user: User, pull: Pull) -> bool:
    """Whether this person's sign-off could count."""
    terms = policies.terms_for(pull)
    is_self = access.independence_of(user, pull) is Independence.SELF
    return not (terms and terms.independent and is_self)
