"""What `reviewhub try` is given for a link, and how a terminal's text is made safe to show."""

import re
from datetime import timedelta

from pydantic import BaseModel, Field

from reviewhub.recipes.domain.protocol import RunnerJob

ROUTE = "/try/"
# Both run from the making of the link.
TOKEN_LIFE = timedelta(minutes=10)
KEY_LIFE = timedelta(hours=4)
TRANSCRIPT_CHARACTERS = 100_000
NEEDS_ENGINE = 412
_CUT = "\n[The middle is left out.]\n"
_PIECE = re.compile(
    r"\x1b\[(?P<count>[0-9]{0,4})[0-?]*+[ -/]*+(?P<command>[@-~])"
    r"|\x1b[\]P^_X][^\x07\x1b]*+(?:\x07|\x1b\\)?"
    r"|\x1b[ -/]*+[0-~]?"
    r"|(?P<character>.)",
    re.DOTALL,
)


class LocalJob(BaseModel):
    """The reply to POST /try/start."""

    # Stands for the link from here on.
    key: str = Field(repr=False)
    job: RunnerJob
    title: str
    page_url: str
    things_to_try: list[str]
    # The names of the secrets that are not in `job`.
    withheld: list[str]


def link_to(base_url: str, token: str) -> str:
    """In the fragment, the token reaches no log, and no service that previews the link."""
    return f"{base_url}{ROUTE}#{token}"


def printable(text: str) -> str:
    """Without anything that a terminal would obey, or that would reorder the line."""
    return "".join(each for each in text if each.isprintable() or each in "\n\t")


def transcript_of(output: str) -> str:
    """The lines as they stood on the screen, after corrections and progress bars."""
    lines, column = [list[str]()], 0
    for piece in _PIECE.finditer(output):
        line, character, command = lines[-1], piece["character"], piece["command"]
        count = int(piece["count"] or 0)
        if character == "\n":
            lines.append([])
            column = 0
        elif character == "\r":
            column = 0
        elif character == "\b" or command == "D":
            column = max(column - (count or 1), 0)
        elif command == "C":
            column = min(column + (count or 1), len(line))
        elif command == "P":
            del line[column : column + (count or 1)]
        elif command in ("K", "J"):
            del line[0 if count else column :]
        elif character and printable(character):
            line[column : column + 1] = character
            column += 1
    return shortened("\n".join("".join(line).rstrip() for line in lines).strip())


def shortened(text: str) -> str:
    if len(text) <= TRANSCRIPT_CHARACTERS:
        return text
    half = (TRANSCRIPT_CHARACTERS - len(_CUT)) // 2
    return text[:half] + _CUT + text[-half:]
