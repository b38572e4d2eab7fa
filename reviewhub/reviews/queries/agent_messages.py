"""The message that a request for changes offers, and what became of it."""

from dataclasses import dataclass

from django.db.models import Prefetch, QuerySet

from reviewhub.accounts.queries import posting
from reviewhub.core.domain.checks import CheckState
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.gate.domain.comments import digest_of
from reviewhub.models import AgentMessage, HumanCheck, PostingApp, PostingGrant, Pull, User
from reviewhub.policy.domain import mentions
from reviewhub.policy.queries import policies
from reviewhub.reviews.domain.agent_message import ChangeRequest, MessageState, message_text
from reviewhub.reviews.domain.findings import FindingState
from reviewhub.reviews.queries import findings


@dataclass(frozen=True, slots=True)
class MessageOffer:
    check: HumanCheck
    text: str
    stored: AgentMessage | None
    # Both are None for an observed repository.
    app: PostingApp | None
    grant: PostingGrant | None

    @property
    def digest(self) -> str:
        return digest_of(self.text)

    @property
    def is_unsent(self) -> bool:
        return self.stored is None or self.stored.state == MessageState.FAILED


def offer(reviewer: User, pull: Pull, check: HumanCheck | None) -> MessageOffer | None:
    """`check` is the last that the reviewer submitted on the head."""
    if not (check and check.state == CheckState.CHANGES_REQUESTED and pull.is_open):
        return None
    stored = AgentMessage.objects.filter(human_check=check).first()
    if stored and stored.state != MessageState.FAILED:
        return MessageOffer(check, stored.text, stored, None, None)
    if not (text := text_for(pull, check)):
        return None
    app = posting.app_on(pull.repository.connection.host) if pull.repository.is_enforced else None
    return MessageOffer(check, text, stored, app, posting.grant_of(reviewer, app) if app else None)


def text_for(pull: Pull, check: HumanCheck) -> str:
    """Empty if no finding is open."""
    shots = Prefetch("screenshots", findings.without_content())
    rows = pull.findings.filter(state=FindingState.OPEN).prefetch_related(shots).order_by("pk")
    if not rows:
        return ""
    assert check.submitted_at is not None
    agents = policies.for_pull(pull).agents
    request = ChangeRequest(
        # An id alone can be used again after a backup is restored.
        key=f"{check.pk}-{check.submitted_at.timestamp():.0f}",
        forge=ForgeKind(pull.repository.connection.kind),
        mention=mentions.mention_for(pull.agent, agents),
        triggers=mentions.triggers(agents),
        sha=check.revision.sha,
        page_url=pull.page_url,
        findings=[findings.to_quote(each, list(each.screenshots.all())) for each in rows],
        quotes_findings=pull.repository.posts_findings,
    )
    return message_text(request)


def pending_from(reviewer_id: int) -> QuerySet[AgentMessage]:
    messages = AgentMessage.objects.filter(
        human_check__reviewer=reviewer_id, state=MessageState.PENDING
    )
    return messages.select_related("human_check").order_by("pk")
