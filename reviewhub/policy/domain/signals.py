"""One `[[agents]]` table of the policy: the marks by which an agent declares its work."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints

from reviewhub.policy.domain.declarations import login_in_address


def _one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("must be one line of printable text")
    return text


# An empty entry would match every change.
Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200),
    AfterValidator(_one_line),
]


def _address(text: str) -> str:
    local, _, domain = text.partition("@")
    if not local or not domain or any(character in text for character in " <>*"):
        raise ValueError("must be one whole address, such as agent@example.com")
    return text


Address = Annotated[Text, AfterValidator(_address)]


def _link_prefix(text: str) -> str:
    if not text.lower().startswith("https://") or " " in text or "/" not in text[9:]:
        raise ValueError(
            "must start with https:// and include a path, such as https://agent.example.com/tasks/"
        )
    return text


LinkPrefix = Annotated[Text, AfterValidator(_link_prefix)]


def _login(text: str) -> str:
    login = text.removeprefix("@")
    if not login or any(character in login for character in " @,/"):
        raise ValueError("must be one login on the forge, such as octocat")
    return login


Login = Annotated[Text, AfterValidator(_login)]


def _mention(text: str) -> str:
    if text and not re.fullmatch(r"[@/]\w[\w./\[\]-]*( [\w/-]+)*", text, re.ASCII):
        raise ValueError("must be one mention or command, such as @claude or /opencode")
    return text


Mention = Annotated[
    str, StringConstraints(strip_whitespace=True, max_length=100), AfterValidator(_mention)
]


class AgentSignals(BaseModel):
    """Every entry is plain text, matched without regard to case."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(
        pattern=r"^[a-z0-9][a-z0-9._-]*$",
        max_length=40,
        description="The agent's name in the queue, rules and reports, in lower case.",
    )
    enabled: bool = True
    # None stands for the built-in one.
    mention: Mention | None = Field(
        default=None,
        description="Starts the message that wakes it, such as @claude. Empty if it needs none.",
    )
    pull_authors: tuple[Login, ...] = Field(
        default=(),
        description="Logins of people whose pulls are always agent work. They stay the requester.",
    )
    logins: tuple[Text, ...] = Field(
        default=(), description="Forge accounts that the agent opens pulls or commits as."
    )
    emails: tuple[Address, ...] = Field(
        default=(), description="Whole addresses that it uses as a commit's author or co-author."
    )
    author_suffixes: tuple[Text, ...] = Field(
        default=(), description="Text that it adds after the name of a commit's author."
    )
    trailers: tuple[Text, ...] = Field(
        default=(),
        description="Trailers that it writes: 'Key' for any value, or 'Key: first words'.",
    )
    task_link_prefixes: tuple[LinkPrefix, ...] = Field(
        default=(), description="How the https links to its own record of a task start."
    )
    phrases: tuple[Text, ...] = Field(
        default=(), description="Text that it writes in a pull's description or a commit message."
    )
    subject_prefixes: tuple[Text, ...] = Field(
        default=(), description="How its commit messages start."
    )
    labels: tuple[Text, ...] = Field(default=(), description="Labels that mark its pulls.")
    branch_prefixes: tuple[Text, ...] = Field(
        default=(), description="How the names of its branches start."
    )
    numbered_branch_prefixes: tuple[Text, ...] = Field(
        default=(),
        description=(
            "Branch prefixes that people use too. "
            "They count only if the branch's name also has ten digits in a row."
        ),
    )
    requester_phrases: tuple[Text, ...] = Field(
        default=(),
        description="Text that comes before the requester's @login in a pull's description.",
    )
    # A built-in mark that the table merely leaves out is put back.
    disabled_marks: tuple[Text, ...] = ()


_NOT_MARKS = ("name", "enabled", "mention", "disabled_marks")
MARK_KEYS = tuple(key for key in AgentSignals.model_fields if key not in _NOT_MARKS)


class SignalIndex:
    """Dictionaries lead from a lower-case entry to its agent; lists hold (agent, entry)."""

    def __init__(self, agents: Sequence[AgentSignals]) -> None:
        self.all_logins = {entry.lower() for agent in agents for entry in agent.logins}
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


def _mailbox(address: str) -> str:
    """Models type their own trailers, and spell a no-reply address either way."""
    return address.lower().replace("no-reply@", "noreply@")
