"""Permission rules, and an account's identity on a forge."""

from collections.abc import Collection

from django.db.models import Q, QuerySet
from django.http import Http404
from django.shortcuts import get_object_or_404

from reviewhub.core.domain.checks import Independence, independence
from reviewhub.core.domain.tiers import Tier
from reviewhub.models import (
    ApiToken,
    Contract,
    Finding,
    Pull,
    Repository,
    Scope,
    Tracker,
    User,
)
from reviewhub.models.notifications import ChatChannel

# A shared channel views the report, through its digest.
Viewer = User | ApiToken | ChatChannel
# The smallest group whose combined figures do not reveal an individual's.
SMALLEST_POOL = 3
_WHOLE_PULLS = Pull.objects.select_related("repository__connection", "revision__commit")


def repositories(viewer: Viewer) -> QuerySet[Repository]:
    """Removed ones too, since their history stays."""
    everything = Repository.objects.all()
    if isinstance(viewer, ApiToken):
        return reach_of(viewer) if may_call_api(viewer) else everything.none()
    if isinstance(viewer, ChatChannel):
        if viewer.team_id:
            return everything.filter(teams=viewer.team_id)
        return everything.filter(is_restricted=False)
    if viewer.is_admin:
        return everything
    through_a_team = Repository.teams.through.objects.filter(team__members=viewer.pk)
    return everything.filter(
        Q(is_restricted=False) | Q(pk__in=through_a_team.values("repository_id"))
    )


def reach_of(token: ApiToken) -> QuerySet[Repository]:
    """The repositories that it was made for, whatever its scope lets it do there."""
    everything = Repository.objects.all()
    if token.repository_id:
        return everything.filter(pk=token.repository_id)
    return everything if token.reaches_all else everything.filter(is_restricted=False)


def repository_ids(viewer: Viewer) -> list[int]:
    return list(repositories(viewer).values_list("pk", flat=True))


def hidden_pull_id(viewer: Viewer) -> int | None:
    """Until their second check of a pull is in, only that check's own page shows it to them."""
    return viewer.hidden_pull_id if isinstance(viewer, User) else None


def not_hidden(viewer: Viewer, pull: str = "pull") -> Q:
    """For any query of rows that belong to a pull. `pull` is the lookup that leads to it."""
    hidden = hidden_pull_id(viewer)
    return ~Q((pull, hidden)) if hidden else Q()


def pulls(viewer: Viewer) -> QuerySet[Pull]:
    return Pull.objects.filter(not_hidden(viewer, "pk"), repository__in=repositories(viewer))


def findings(viewer: Viewer) -> QuerySet[Finding]:
    return Finding.objects.filter(not_hidden(viewer), pull__repository__in=repositories(viewer))


def trackers(viewer: Viewer) -> QuerySet[Tracker]:
    """An API token is in no team."""
    if not isinstance(viewer, User):
        return Tracker.objects.filter(is_restricted=False)
    if viewer.is_admin:
        return Tracker.objects.all()
    return Tracker.objects.filter(Q(is_restricted=False) | Q(teams__members=viewer)).distinct()


def pull_or_404(viewer: Viewer, pull_id: int) -> Pull:
    pull = get_object_or_404(_WHOLE_PULLS, pk=pull_id)
    if pull.pk == hidden_pull_id(viewer) or not _may_see(viewer, pull.repository):
        raise Http404
    return pull


def _may_see(viewer: Viewer, repository: Repository) -> bool:
    is_open_to_all = isinstance(viewer, User) and not repository.is_restricted
    return is_open_to_all or repositories(viewer).contains(repository)


def finding_or_404(viewer: Viewer, finding_id: int) -> Finding:
    return get_object_or_404(findings(viewer).select_related("pull"), pk=finding_id)


def contract_or_404(viewer: Viewer, contract_id: int) -> Contract:
    visible = Contract.objects.filter(
        not_hidden(viewer, "drafted_from__pull"), repository__in=repositories(viewer)
    )
    return get_object_or_404(visible.select_related("repository__connection"), pk=contract_id)


def may_call_api(token: ApiToken) -> bool:
    return token.scope not in (Scope.METRICS, Scope.RUNNER)


def may_run_jobs(token: ApiToken) -> bool:
    return token.scope == Scope.RUNNER


def may_read_reports(token: ApiToken) -> bool:
    return token.scope in (Scope.READ, Scope.CI)


def may_read_metrics(token: ApiToken) -> bool:
    return token.scope in (Scope.METRICS, Scope.READ) and token.repository_id is None


def may_write_as_ci(token: ApiToken) -> bool:
    return token.scope == Scope.CI


def may_write_as_agent(token: ApiToken) -> bool:
    return token.scope == Scope.AGENT


def may_see_figures_about(viewer: Viewer, reviewer: User) -> bool:
    return isinstance(viewer, User) and (viewer.is_lead or viewer.pk == reviewer.pk)


def may_see_everyones_figures(viewer: Viewer) -> bool:
    """Team figures need this too: subtracting them from a total can isolate one person."""
    return isinstance(viewer, User) and viewer.is_lead


def may_decide_escapes(user: User) -> bool:
    """Confirm, dismiss or import them. What anyone else records is a suggestion."""
    return user.is_lead


def may_administer(user: User) -> bool:
    return user.is_admin


def may_overrule(user: User) -> bool:
    """Waive a check, clear the agent mark, or change the requester."""
    return user.is_lead


def may_set_second_checks(user: User) -> bool:
    return user.is_lead


def may_approve_forks(user: User) -> bool:
    return user.is_lead


def may_set_aside(user: User, finding: Finding) -> bool:
    """Accept or dismiss it."""
    return not finding.is_blocker or user.is_lead or finding.finder_id == user.pk


def may_follow_up_any(user: User) -> bool:
    return user.is_lead


def may_follow_up(user: User, finding: Finding) -> bool:
    """File it as an issue, or take it off the list of shipped findings."""
    return may_follow_up_any(user) or finding.finder_id == user.pk


def may_remove_screenshots(user: User, finding: Finding) -> bool:
    return user.is_lead or finding.finder_id == user.pk


def may_mark_fixed(user: User, finding: Finding, pull: Pull, terms: Tier | None) -> bool:
    if not finding.is_blocker or finding.finder_id == user.pk:
        return True
    return not (terms and terms.independent and _asked_for(user, pull))


def may_keep_critical_paths(user: User) -> bool:
    return user.is_lead


def may_write_path_checks(user: User) -> bool:
    return user.is_lead


def may_alter_contract(user: User, contract: Contract) -> bool:
    """Edit or retire it. Once it is signed, either can open the gate, as a waiver does."""
    return user.is_lead or not contract.signatures.exists()


def may_sign_contract(user: User, guarded: Collection[Pull]) -> bool:
    """`guarded` is the result of `pulls_needing_another_signer`."""
    return not any(_asked_for(user, pull) for pull in guarded)


def logins_on(user: User, host: str) -> frozenset[str]:
    return frozenset(
        identity.login for identity in user.identities.all() if identity.host in ("", host)
    )


def independence_of(user: User, pull: Pull, *, asked_for_it: bool | None = None) -> Independence:
    logins = logins_on(user, pull.repository.connection.host)
    return independence(
        requester=pull.requester,
        authors=pull.commit_authors,
        logins=logins,
        email=user.email,
        asked_for_it=asked_for_it,
    )


def _asked_for(user: User, pull: Pull) -> bool:
    known = independence_of(user, pull)
    if known is not Independence.UNKNOWN:
        return known.is_self_check
    declared = pull.human_checks.filter(reviewer=user, independence=Independence.DECLARED_SELF)
    return declared.exists()
