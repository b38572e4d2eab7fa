"""The facts that end an agent's wait."""

from reviewhub.core.domain.checks import CheckState
from reviewhub.core.domain.forge_facts import PullState, Suite
from reviewhub.gate.domain.gate import Decision, Verdict
from reviewhub.gate.domain.stages import Stage
from reviewhub.gate.queries.gate import open_blockers
from reviewhub.models import Pull, Repository
from reviewhub.reviews.domain.waiting import WaitFacts
from reviewhub.reviews.queries import claims


def pulls_at(repository: Repository, sha: str) -> list[Pull]:
    """The open pulls with that head or, if there is none, the last one to have ended with it."""
    pulls = repository.pulls.filter(head_sha__startswith=sha).select_related("revision")
    found = list(pulls.order_by("number"))
    return [pull for pull in found if pull.is_open] or found[-1:]


def facts_for(pull: Pull) -> WaitFacts:
    blockers = list(open_blockers(pull).values_list("sequence", flat=True))
    requests = pull.human_checks.filter(
        state=CheckState.CHANGES_REQUESTED, sequence__gt=pull.current.sequence
    )
    return WaitFacts(
        state=PullState(pull.state),
        head_sha=pull.head_sha,
        decision=Decision(Verdict(pull.verdict), pull.verdict_reason),
        stage=Stage(pull.stage),
        suite=Suite(pull.suite),
        is_draft=pull.is_draft,
        has_open_blocker=bool(blockers),
        has_new_blocker=any(each > pull.current.sequence for each in blockers),
        has_request_for_changes=bool(blockers) and requests.exists(),
        is_being_checked=claims.live().filter(pull=pull).exists(),
        is_still_wrong=pull.is_sent_back_by_replay,
    )
