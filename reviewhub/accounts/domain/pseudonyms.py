"""Putting a pseudonym in the place of one person's names.

A username may be an ordinary word, such as "admin" or "will", so it is replaced only where
ReviewHub's own sentences put a name.
"""

import re
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any

_NAME = r"[\w.@+-]+"
_START, _END = r"(?<![\w.@+-])", r"(?![\w@+-]|\.\w)"
_ADDRESS = re.compile(r"[^\s<>,]+@[^\s<>,]+")
_BY = re.compile(rf"\bby {_NAME}(?:(?: \(self-check\))?, {_NAME})*")
# In audit entries about accounts, the text that precedes a username or a login.
_USERNAME_AFTER = r"^(?:added the account|changed|deactivated|reactivated|linked|unlinked|stopped"
_USERNAME_AFTER += r"|set a new password for) |, which "
_LOGIN_AFTER = r"forge login |has the login |(?:signed|signing) in as |^was |and is now "
_LOGIN_AFTER += r"|invitation \d+ for |^(?:un)?linked \S+ (?:to|from) "
_MEMBERS = re.compile(rf"(?<=[:;] )(added|removed) ({_NAME}(?:, {_NAME})*)(?=; |$)")
_REQUESTERS = re.compile(r"(changed the requester from )(.+)( to )(.+)")


@dataclass(frozen=True, slots=True)
class Renaming:
    pseudonym: str
    username: str
    # In lower case, as are the logins that the methods take.
    emails: frozenset[str]

    def sentence(self, text: str, logins: Collection[str] = ()) -> str:
        """For "Signed off by A, B", "Marked by A" and the like."""
        names = {self.username, *logins}
        return _BY.sub(lambda found: "by " + self._words(found[0][3:], names), text)

    def login(self, login: str, logins: Collection[str]) -> str:
        return self.pseudonym if login.lower() in logins else login

    def audit_summary(
        self, event: str, text: str, logins: Collection[str], *, is_actor: bool
    ) -> str:
        if event == "team.changed":
            return _MEMBERS.sub(lambda m: f"{m[1]} {self._words(m[2], [self.username])}", text)
        if event == "requester.set" and (found := _REQUESTERS.fullmatch(text)):
            return found[1] + self.login(found[2], logins) + found[3] + self.login(found[4], logins)
        if event.startswith(("user.", "invitation.", "notices.email")):
            return self._about_account(event, text, logins, is_actor=is_actor)
        return self._words(self.sentence(text, logins), self.emails)

    def commit(self, commit: dict[str, Any], logins: Collection[str]) -> dict[str, Any]:
        """Takes a stored CommitInfo."""
        lines = (self._trailer(line, logins) for line in commit.get("message", "").split("\n"))
        commit = commit | {"message": "\n".join(lines)}
        is_theirs = commit.get("author_login", "").lower() in logins
        if is_theirs or self._is_theirs(commit.get("author_email", ""), logins):
            # An agent may mark its work after the person's name, as in "Name (aider)".
            mark = re.search(r" \([^()]*\)$", commit.get("author_name", ""))
            commit["author_name"] = self.pseudonym + (mark[0] if mark else "")
            commit["author_email"] = f"{self.pseudonym}@example.invalid"
            commit["author_login"] = commit.get("author_login", "") and self.pseudonym
        return commit

    def _about_account(
        self, event: str, text: str, logins: Collection[str], *, is_actor: bool
    ) -> str:
        username = rf"({_USERNAME_AFTER}){re.escape(self.username)}{_END}"
        is_subject = bool(re.match(username, text))
        is_own = is_subject or (is_actor and text.startswith(("was ", "signed in ", "set their ")))
        text = re.sub(username, lambda found: found[1] + self.pseudonym, text)
        # Their own entries also hold the logins and addresses that they no longer have.
        text = re.sub(
            rf"({_LOGIN_AFTER})([^\s,]+)",
            lambda m: m[1] + (self.pseudonym if is_own else self.login(m[2], logins)),
            text,
        )
        if is_own and event in ("user.changed", "notices.email_set"):
            return _ADDRESS.sub("an address since removed", text)
        return text

    def _trailer(self, line: str, logins: Collection[str]) -> str:
        found = re.fullmatch(r"([\w-]+:)[^<>]*<([^<>]+)>\s*", line)
        if found and self._is_theirs(found[2], logins):
            return f"{found[1]} {self.pseudonym} <{self.pseudonym}@example.invalid>"
        return line

    def _is_theirs(self, address: str, logins: Collection[str]) -> bool:
        private = re.fullmatch(r"(?:\d+[+-])?(.+)@(?:users\.)?noreply\..+", address.lower())
        return address.lower() in self.emails or bool(private and private[1] in logins)

    def _words(self, text: str, names: Collection[str]) -> str:
        if not names:
            return text
        pattern = f"{_START}(?:{'|'.join(map(re.escape, sorted(names)))}){_END}"
        return re.sub(pattern, self.pseudonym, text, flags=re.IGNORECASE)
