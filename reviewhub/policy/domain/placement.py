"""Assigning a change its tier. Both real scoring and the policy preview use this."""

from collections.abc import Mapping
from dataclasses import dataclass, replace

from reviewhub.core.domain.tiers import Tier
from reviewhub.policy.domain.authorship import detect
from reviewhub.policy.domain.change import Change, FileHistory
from reviewhub.policy.domain.policy import Policy
from reviewhub.policy.domain.requesters import find_requester
from reviewhub.policy.domain.risk import Assessment, assess
from reviewhub.policy.domain.shares import CutOffs


@dataclass(frozen=True, slots=True)
class Origin:
    """Who wrote a change and who asked for it, as far as is known."""

    agent: str = ""
    agent_signal: str = ""
    agent_task_url: str = ""
    agent_cleared: bool = False
    requester: str = ""
    requester_source: str = ""


@dataclass(frozen=True, slots=True)
class Subject:
    change: Change
    history: Mapping[str, FileHistory]
    origin: Origin


@dataclass(frozen=True, slots=True)
class Placement:
    origin: Origin
    assessment: Assessment
    tier: Tier

    def is_drawn(self, draw: float) -> bool:
        return not self.tier.sign_offs and draw < self.tier.sample_rate


def place(subject: Subject, policy: Policy, cut_offs: CutOffs | None = None) -> Placement:
    """`policy` is already narrowed to the change's repository."""
    origin = identify(subject.change, policy, subject.origin)
    assessment = assess(
        subject.change,
        policy,
        history=subject.history,
        agent=origin.agent or None,
        cut_offs=cut_offs,
    )
    return Placement(origin, assessment, policy.tier(assessment.tier))


def identify(change: Change, policy: Policy, known: Origin) -> Origin:
    """Agent and requester are kept once found, so editing the pull cannot remove them."""
    if not known.agent_cleared and (found := detect(change, policy.agents)):
        if not known.agent:
            known = replace(known, agent=found.agent, agent_signal=found.signal)
        known = replace(known, agent_task_url=known.agent_task_url or found.task_url)
    if not known.requester and (requester := find_requester(change, policy.agents)):
        known = replace(known, requester=requester.login, requester_source=requester.source)
    return known
