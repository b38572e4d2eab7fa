"""The end of a job's output, with its secrets masked."""

import asyncio
import codecs
import re
from collections.abc import Callable, Iterable

from reviewhub.recipes.domain.masking import masked
from reviewhub.recipes.domain.protocol import LOG_CHARACTERS

_TERMINAL_CODES = re.compile(r"\x1b\[[0-9;?]*[a-zA-Z]|[\x00-\x08\x0b-\x1f\x7f]")


class JobLog:
    def __init__(self, secrets: Iterable[str] = (), echo: Callable[[str], None] | None = None):
        self._secrets = list(secrets)
        self._echo = echo
        self.text = ""

    def say(self, lines: str, prefix: str = "") -> None:
        plain = masked(_TERMINAL_CODES.sub("", lines), self._secrets)
        shown = "".join(f"{prefix}{line}\n" for line in plain.split("\n"))
        self.text = (self.text + shown)[-LOG_CHARACTERS:]
        if self._echo:
            self._echo(shown)

    async def follow(self, output: asyncio.StreamReader, prefix: str = "") -> None:
        decoder = codecs.getincrementaldecoder("utf-8")("replace")
        longest = max(map(len, self._secrets), default=0)
        pending = ""
        while chunk := await output.read(65536):
            lines, newline, pending = (pending + decoder.decode(chunk)).rpartition("\n")
            if newline:
                self.say(lines, prefix)
            if len(pending) > LOG_CHARACTERS + longest:
                # The end is held back, since it may be the start of a secret.
                pending = masked(pending, self._secrets)
                cut = max(0, len(pending) - longest)
                self.say(pending[:cut], prefix)
                pending = pending[cut:]
            # A container that prints without pause must not starve the others.
            await asyncio.sleep(0.002)
        if pending:
            self.say(pending, prefix)
