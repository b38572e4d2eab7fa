"""The policy's agent signals, arranged once for fast look-up."""

import re
from collections.abc import Sequence
from functools import lru_cache

from reviewhub.policy.domain.declarations import login_in_address
from reviewhub.policy.domain.signals import AgentSignals


def _mailbox(address: str) -> str:
    """Models type their own trailers, and spell a no-reply address either way."""
    return address.lower().replace("no-reply@", "noreply@")


class SignalIndex:
    """Dictionaries lead from a lower-case entry to its agent; lists hold (agent, entry)."""

    def __init__(self, agents: Sequence[AgentSignals]) -> None:
        agents = [agent for agent in agents if agent.enabled]
        # Reversed, so that the earlier table keeps an entry that two of them list.
        self.logins = {e.lower(): a.name for a in reversed(agents) for e in a.logins}
        self.emails = {_mailbox(e): a.name for a in reversed(agents) for e in a.emails}
        self.pull_authors = {e.lower(): a.name for a in reversed(agents) for e in a.pull_authors}
        self.labels = {e.lower(): a.name for a in reversed(agents) for e in a.labels}
        self.author_suffixes = [(a.name, e) for a in agents for e in a.author_suffixes]
        self.task_link_prefixes = [(a.name, e) for a in agents for e in a.task_link_prefixes]
        self.phrases = [(a.name, e) for a in agents for e in a.phrases]
        self.subject_prefixes = [(a.name, e) for a in agents for e in a.subject_prefixes]
        self.branch_prefixes = [(a.name, e) for a in agents for e in a.branch_prefixes]
        self.numbered_branch_prefixes = [
            (a.name, e) for a in agents for e in a.numbered_branch_prefixes
        ]
        self.trailers: dict[str, list[tuple[str, re.Pattern[str], str]]] = {}
        for agent in agents:
            for entry in agent.trailers:
                key, _, words = (part.strip() for part in entry.partition(":"))
                start = re.compile(re.escape(words) + r"(?!\w)" if words else "", re.IGNORECASE)
                self.trailers.setdefault(key.lower(), []).append((agent.name, start, entry))
        self._numbered_logins = {login_in_address(email) for email in self.emails} - {""}

    def agent_at(self, address: str) -> str | None:
        address = _mailbox(address)
        login = login_in_address(address)
        # Only an app can have a login that ends in [bot], so its number need not be listed.
        app = self.logins.get(login) if login.endswith("[bot]") else None
        return self.emails.get(address) or app

    def is_namesake(self, address: str) -> bool:
        """Copilot's reviewer has the coding agent's login, and differs only in its number."""
        login = login_in_address(address.lower())
        return login in self._numbered_logins and self.agent_at(address) is None


@lru_cache(maxsize=32)
def index_signals(agents: tuple[AgentSignals, ...]) -> SignalIndex:
    return SignalIndex(agents)
