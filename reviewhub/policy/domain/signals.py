"""One `[[agents]]` table of the policy: the marks by which an agent declares its work."""

from typing import Annotated

from pydantic import AfterValidator, BaseModel, ConfigDict, Field, StringConstraints


def _one_line(text: str) -> str:
    if not text.isprintable():
        raise ValueError("must be one line of printable text")
    return text


def _address(text: str) -> str:
    local, _, domain = text.partition("@")
    if not local or not domain or any(character in text for character in " <>*"):
        raise ValueError("must be one whole address, such as agent@example.com")
    return text


def _login(text: str) -> str:
    login = text.removeprefix("@")
    if not login or any(character in login for character in " @,/"):
        raise ValueError("must be one login on the forge, such as octocat")
    return login


def _link_prefix(text: str) -> str:
    if not text.lower().startswith("https://") or " " in text or "/" not in text[9:]:
        raise ValueError(
            "must start with https:// and include a path, such as https://agent.example.com/tasks/"
        )
    return text


# An empty entry would match every change.
Text = Annotated[
    str,
    StringConstraints(strip_whitespace=True, min_length=1, max_length=200),
    AfterValidator(_one_line),
]
Address = Annotated[Text, AfterValidator(_address)]
LinkPrefix = Annotated[Text, AfterValidator(_link_prefix)]
Login = Annotated[Text, AfterValidator(_login)]


class AgentSignals(BaseModel):
    """Every entry is plain text, matched without regard to case."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    name: str = Field(
        pattern=r"^[a-z0-9][a-z0-9._-]*$",
        max_length=40,
        description="The agent's name in the queue, rules and reports, in lower case.",
    )
    enabled: bool = True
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


MARK_KEYS = tuple(
    key for key in AgentSignals.model_fields if key not in ("name", "enabled", "disabled_marks")
)
