"""What a comment starts with to wake an agent."""

from collections.abc import Sequence

from reviewhub.policy.domain.signals import AgentSignals

# Kept out of stored policies, so that one saved by any release has them.
# Devin is not here: it reads every comment on its own pulls.
BUILT_IN_MENTIONS = {
    "claude": "@claude",
    "codex": "@codex",
    "copilot": "@copilot",
    "cursor": "@cursor",
    "factory": "@droid",
    "gemini": "@gemini-cli",
    "jules": "@jules",
    "junie": "@junie-agent",
    "kiro": "/kiro all",
    "opencode": "/opencode",
    "openhands": "@openhands",
}
_SHORT_FORMS = ("/oc",)


def mention_for(name: str, agents: Sequence[AgentSignals]) -> str:
    """Empty for an agent that needs none, or whose mention is not known."""
    own = next((agent.mention for agent in agents if agent.name == name), None)
    return BUILT_IN_MENTIONS.get(name, "") if own is None else own


def triggers(agents: Sequence[AgentSignals]) -> tuple[str, ...]:
    """The first word of every mention that some agent may be listening for."""
    mentions = (*BUILT_IN_MENTIONS.values(), *_SHORT_FORMS, *(each.mention for each in agents))
    return tuple(sorted({mention.split()[0] for mention in mentions if mention}))
