"""Parsing authorship from a change's description, trailers and accounts."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

# In a description, a trailer may follow a bullet or a ticked box, or be set in bold.
_TRAILER = re.compile(
    r"^[ \t]*(?:[-*+] (?:\[[xX]\] +)?)?\*{0,2}([A-Za-z][\w-]*)\*{0,2}:\*{0,2}+[ \t]*(\S.*)",
    re.MULTILINE,
)
# What fills a trailer when no agent helped: a denial, a template's blank, a person or a script.
_NO_AGENT = re.compile(
    r"[\W_]*+(?:$|(?:no(?:ne|body|thing|pe|t)?|n/?a|nil|null|false|i|me|myself|humans?|hand"
    r"|manual(?:ly)?|todo|tbd|(?:agent|tool|model)[_ ]name|coccinelle|protoc|openapi-generator"
    r"|did(?: not|n.t)|without|never|unassisted|make|cargo|npm|go generate|sqlc|openrewrite)"
    r"(?![^\W_]))|<[^<>]*>|\[[^\[\]]*\](?!\()|\{|@|\S+\.(?:py|sh|[cm]?js|ts|rb|pl|go)\b",
    re.IGNORECASE,
)
_ADDRESS = re.compile(r"<([^<>@\s]+@[^<>\s]+)>")
_PRIVATE_ADDRESS = re.compile(
    r"(?:\d+\+)?([^@+]+)@users\.noreply\.github\.com|\d+-([^@]+)@users\.noreply\.gitlab\.com",
    re.IGNORECASE,
)
# An unclosed fence hides nothing, since agents append their footer to text that was cut short.
# An unclosed tag runs to the end, which keeps the search linear.
_QUOTED = re.compile(
    r"```.*?```|~~~.*?~~~|`[^`\n]*`|^[ ]{0,3}>[^\n]*"
    r"|<blockquote>.*?(?:</blockquote>|\Z)|<!--(?:(?!<!--).)*?-->"
    # An unticked box, with the lines that are indented under it.
    r"|^(?P<indent>[ \t]*+)(?:(?:[-*+]|\d+[.)]) +)?(?:\[ ?\]|☐)[^\n]*"
    r"(?:\n(?P=indent)[ \t]++(?![-*+] \[[xX]\])[^\r\n]+\r?)*",
    re.DOTALL | re.MULTILINE,
)
# GitLab names its access tokens' users project_1_bot_... and group_1_bot_...
_BOT = re.compile(
    r"(?:\[bot\]|[-_]bot)$|^(?:project|group)_\d+_bot"
    r"|^(?:dependabot|renovate|renovatebot|(?:github|gitea|forgejo)-actions)$",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Trailer:
    key: str
    value: str
    address: str

    @property
    def is_coauthor(self) -> bool:
        return self.key.lower() == "co-authored-by"

    @property
    def names_no_agent(self) -> bool:
        return _NO_AGENT.match(self.value) is not None


def own_words(text: str) -> str:
    """Without quotations, code, HTML comments and unticked boxes, which only mention a mark."""
    return _QUOTED.sub(" ", text)


def html_comments(text: str) -> str:
    return "\n".join(match[0] for match in _QUOTED.finditer(text) if match[0].startswith("<!--"))


def trailers(text: str) -> Iterator[Trailer]:
    for key, value in _TRAILER.findall(text):
        address = _ADDRESS.search(value)
        yield Trailer(key, value.strip(), address[1] if address else "")


def login_in_address(address: str) -> str:
    """The login in a forge's private address; empty for any other address."""
    match = _PRIVATE_ADDRESS.fullmatch(address)
    return (match[1] or match[2]) if match else ""


def is_bot(login: str) -> bool:
    return _BOT.search(login) is not None
