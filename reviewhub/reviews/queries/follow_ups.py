"""The list of findings that shipped without an issue, and the issue that each would become."""

from collections.abc import Collection
from dataclasses import dataclass

from django.db.models import QuerySet
from django.shortcuts import get_object_or_404

from reviewhub.core.domain.forge_facts import ForgeKind, PullState
from reviewhub.core.queries import access
from reviewhub.gate.domain.comments import digest_of
from reviewhub.models import Connection, Finding, FollowUp, Repository, User
from reviewhub.policy.domain import mentions
from reviewhub.policy.queries import policies
from reviewhub.reviews.domain import follow_ups
from reviewhub.reviews.domain.findings import FindingState
from reviewhub.reviews.domain.follow_ups import LISTED, FollowUpState, IssueText, ShippedFinding
from reviewhub.reviews.queries import findings


@dataclass(frozen=True, slots=True)
class IssueOffer:
    text: IssueText
    is_private: bool
    # Why it cannot be filed; empty if it can.
    obstacle: str

    @property
    def digest(self) -> str:
        return digest_of(f"{self.is_private}\n{self.text.title}\n{self.text.body}")


def listed_for(viewer: User) -> QuerySet[FollowUp]:
    repositories = access.repositories(viewer).filter(removed_at=None)
    rows = _listed(viewer).filter(repository__in=repositories)
    return rows.select_related("finding__pull", "finder", "repository").order_by("-finding")


def count_listed(viewer: User, repository_ids: Collection[int]) -> int:
    return _listed(viewer).filter(repository__in=repository_ids).count()


def finding_or_404(viewer: User, finding_id: int) -> Finding:
    visible = access.findings(viewer).select_related("pull__repository__connection", "revision")
    return get_object_or_404(visible, pk=finding_id)


def of(finding: Finding) -> FollowUp | None:
    return FollowUp.objects.filter(finding=finding).first()


def pending(finding_id: int) -> FollowUp | None:
    rows = FollowUp.objects.filter(finding=finding_id, state=FollowUpState.PENDING)
    return rows.select_related("finding__pull__repository__connection").first()


def offer(finding: Finding) -> IssueOffer:
    pull = finding.pull
    shipped = ShippedFinding(
        key=_key(finding),
        finding=findings.to_quote(
            finding, list(findings.without_content().filter(finding=finding))
        ),
        is_accepted=finding.state == FindingState.ACCEPTED,
        reason=finding.resolution,
        sha=finding.revision.sha,
        pull_url=pull.web_url,
        page_url=f"{pull.page_url}#finding-{finding.pk}",
        triggers=mentions.triggers(policies.for_pull(pull).agents),
    )
    is_private = bool(pull.repository.is_private)
    return IssueOffer(follow_ups.issue_text(shipped), is_private, obstacle(finding))


def marker_of(finding: Finding) -> str:
    return follow_ups.marker(_key(finding))


def obstacle(finding: Finding) -> str:
    repository = finding.pull.repository
    if not follow_ups.ships(FindingState(finding.state), PullState(finding.pull.state)):
        return "Only a finding that is accepted, or still open at the merge, can become an issue."
    if repository.removed_at:
        return f"{repository.path} is no longer connected."
    if not repository.is_enforced:
        return (
            f"ReviewHub only observes {repository.path}, so it writes nothing there. "
            "Copy the text into an issue of your own."
        )
    return ""


def permission_advice(connection: Connection) -> str:
    kind = ForgeKind(connection.kind)
    return follow_ups.permission_advice(kind, is_app=connection.app_id is not None)


def refused_repositories() -> QuerySet[Repository]:
    """Where a finding on the list could not be filed for lack of a permission."""
    refused = FollowUp.objects.filter(state=FollowUpState.FAILED, lacks_permission=True)
    found = Repository.objects.filter(removed_at=None, pk__in=refused.values("repository"))
    return found.select_related("connection").order_by("path")


def _listed(viewer: User) -> QuerySet[FollowUp]:
    rows = FollowUp.objects.filter(access.not_hidden(viewer, "finding__pull"), state__in=LISTED)
    return rows if access.may_follow_up_any(viewer) else rows.filter(finder=viewer.pk)


def _key(finding: Finding) -> str:
    # An id alone can be guessed, and can be used again after a backup is restored.
    return digest_of(f"{finding.pk} {finding.raised_at.timestamp():.6f}")[:24]
