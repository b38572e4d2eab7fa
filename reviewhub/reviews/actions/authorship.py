"""People correcting who wrote a pull, and who asked for it."""

from django.db import transaction

from reviewhub.core.actions import audit, locks
from reviewhub.core.actions.errors import NotAllowed, cleaned
from reviewhub.core.queries import access
from reviewhub.gate.actions import gate
from reviewhub.models import Pull, User

UNNAMED_AGENT = "other"


@transaction.atomic
def mark_as_agent_work(*, pull: Pull, actor: User, agent: str = "") -> None:
    agent = cleaned(agent, name="The agent's name", limit=50).lower() or UNNAMED_AGENT
    pull = locks.open_pull(pull)
    if pull.agent:
        return
    pull.agent, pull.agent_signal = agent, f"Marked by {actor.username}"
    pull.agent_cleared = False
    audit.record("agent.marked", f"marked it as agent work ({agent})", actor=actor, pull=pull)
    gate.refresh(pull, rescore=True)


@transaction.atomic
def clear_agent_mark(*, pull: Pull, lead: User) -> None:
    if not access.may_overrule(lead):
        raise NotAllowed("Only a lead can clear the agent mark.")
    pull = locks.open_pull(pull)
    if not pull.agent:
        return
    audit.record("agent.cleared", f"cleared the agent mark ({pull.agent})", actor=lead, pull=pull)
    pull.agent, pull.agent_signal, pull.agent_cleared = "", "", True
    gate.refresh(pull, rescore=True)


@transaction.atomic
def set_requester(*, pull: Pull, lead: User, login: str) -> None:
    if not access.may_overrule(lead):
        raise NotAllowed("Only a lead can change the requester.")
    login = cleaned(
        login.strip().lstrip("@"), name="The login", limit=255, if_empty="Give their forge login."
    )
    pull = locks.open_pull(pull)
    summary = f"changed the requester from {pull.requester or 'unknown'} to {login}"
    audit.record("requester.set", summary, actor=lead, pull=pull)
    pull.requester, pull.requester_source = login, f"set by {lead.username}"
    gate.refresh(pull)
