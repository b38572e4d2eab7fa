"""Finds who asked for a change: its human author, or whoever started the agent.

An assignee is no clue, since many teams assign a pull to its reviewer.
"""

import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass

from reviewhub.core.domain.diffs import CommitInfo
from reviewhub.policy.domain.authorship import detect
from reviewhub.policy.domain.change import Change
from reviewhub.policy.domain.declarations import is_bot, login_in_address, own_words, trailers
from reviewhub.policy.domain.signals import AgentSignals, SignalIndex, index_signals

_LOGIN = r"[A-Za-z0-9][\w.-]{0,99}(?:\[bot\])?"
_MENTION = re.compile(rf"(?<![\w.+/\]-])@({_LOGIN})(?![\w/.-])")
_PROFILE = re.compile(rf"\(https://github\.com/({_LOGIN})/?\)")
_ADDRESS = re.compile(r"[\w.+-]+@[\w.-]*\w")


@dataclass(frozen=True, slots=True)
class Requester:
    login: str
    source: str


def find_requester(change: Change, agents: Sequence[AgentSignals]) -> Requester | None:
    """None when no forge login is known: a wrong guess would pass a self-check as independent."""
    index = index_signals(tuple(agents))
    if _is_person(change.author_login, index):
        return Requester(change.author_login, "opened the pull")
    detection = detect(change, agents)
    if detection is None:
        return None
    phrases = [p for a in agents if a.name == detection.agent for p in a.requester_phrases]
    for source, logins in (
        ("is named in the description", _named(change.body, phrases)),
        ("co-authored the agent's commit", _first_coauthors(change, index)),
    ):
        people = {login.lower(): login for login in logins if _is_person(login, index)}
        if len(people) == 1:
            return Requester(people.popitem()[1], source)
    return None


def commit_authors(commits: Iterable[CommitInfo]) -> list[str]:
    """In lower case: each author's login, or their address where the forge names no account."""
    names = (
        commit.author_login or login_in_address(commit.author_email) or commit.author_email
        for commit in commits
        if not commit.is_base_merge
    )
    return sorted({name.lower() for name in names if name})


def _is_person(login: str, index: SignalIndex) -> bool:
    """An agent that is switched off is still no person."""
    return bool(login) and not is_bot(login) and login.lower() not in index.all_logins


def _named(body: str, phrases: Sequence[str]) -> Iterator[str]:
    """A bare word after the phrase may be a first name that is someone else's login."""
    text = own_words(body)
    for phrase in phrases:
        lines = re.findall(rf"\b{re.escape(phrase)}\b(.{{0,200}})", text, re.IGNORECASE)
        # The agent's footer comes last; earlier text may retell a ticket.
        for line in lines[-1:]:
            yield from (login.rstrip(".") for login in _MENTION.findall(line))
            yield from _PROFILE.findall(line)
            yield from map(login_in_address, _ADDRESS.findall(line))


def _first_coauthors(change: Change, index: SignalIndex) -> list[str]:
    """Later commits credit whoever asked for a follow-up, often the reviewer."""
    for commit in change.commits:
        login = commit.author_login or commit.author_name
        if index.agent_at(commit.author_email) or login.lower() in index.logins:
            addresses = [
                trailer.address
                for trailer in trailers(commit.message)
                if trailer.is_coauthor and not index.agent_at(trailer.address)
            ]
            if addresses:
                return [login_in_address(address) for address in addresses]
    return []
