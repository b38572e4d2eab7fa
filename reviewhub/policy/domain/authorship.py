"""Finds declared agent work, and the signal that declares it."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from reviewhub.core.domain.diffs import CommitInfo
from reviewhub.policy.domain.change import Change
from reviewhub.policy.domain.declarations import (
    Trailer,
    html_comments,
    is_bot,
    login_in_address,
    own_words,
    trailers,
)
from reviewhub.policy.domain.signals import AgentSignals, SignalIndex, index_signals

# For marks that do not say which agent; any signal that names one is better.
UNNAMED_AGENT = "other"

_LINK = re.compile(r"https://[^\s<>\"'`()\[\]\\]+", re.IGNORECASE)
_LONGEST_LINK = 500
_LONG_NUMBER = re.compile(r"\d{10}")
_WORD = re.compile(r"[^\W\d_]+")
# The subjects that forges propose when someone accepts a reviewer's suggestion.
_SUGGESTION = re.compile(r"Apply (?:\d+ )?suggestion|Update \S+\s*$", re.MULTILINE)

_Signals = Iterator[tuple[str, str]]


@dataclass(frozen=True, slots=True)
class Detection:
    agent: str
    signal: str
    task_url: str = ""


@dataclass(frozen=True, slots=True)
class _Passage:
    place: str
    text: str
    comments: str
    trailers: tuple[Trailer, ...]
    accepts_suggestion: bool


def detect(change: Change, agents: Sequence[AgentSignals]) -> Detection | None:
    """The agent with the strongest signal, or None if the change declares none."""
    index = index_signals(tuple(agents))
    passages = _passages(change, index)
    unnamed = None
    for agent, signal in _strongest_first(change, passages, index):
        if agent != UNNAMED_AGENT:
            return Detection(agent, signal, _task_url(agent, passages, index))
        unnamed = unnamed or Detection(agent, signal, _task_url(agent, passages, index))
    return unnamed


def _passages(change: Change, index: SignalIndex) -> list[_Passage]:
    texts = [("A commit", commit.message) for commit in change.commits]
    # Dependency and release bots copy other people's notes, marks included.
    if change.author_login.lower() in index.logins or not is_bot(change.author_login):
        texts.insert(0, ("The description", change.body))
    own = [(place, own_words(text), html_comments(text)) for place, text in texts if text]
    return [
        _Passage(place, text, comments, tuple(trailers(text)), _SUGGESTION.match(text) is not None)
        for place, text, comments in own
    ]


def _strongest_first(change: Change, passages: list[_Passage], index: SignalIndex) -> _Signals:
    if agent := index.logins.get(change.author_login.lower()):
        yield agent, f"Opened by {change.author_login}"
    if agent := index.agent_at(change.author_email):
        yield agent, f"Authored by {change.author_email}"
    for commit in change.commits:
        yield from _commit_author(commit, index)
    yield from _coauthors(passages, index)
    yield from _trailers(passages, index)
    yield from _wording(change, passages, index)
    for label in change.labels:
        if agent := index.labels.get(label.lower()):
            yield agent, f"Labelled {label}"
    yield from _branch(change, index)
    if agent := index.pull_authors.get(change.author_login.lower()):
        yield agent, f"The policy says that pulls by {change.author_login} are agent work"


def _commit_author(commit: CommitInfo, index: SignalIndex) -> _Signals:
    if agent := index.agent_at(commit.author_email):
        yield agent, f"A commit is authored by {commit.author_email}"
    # Exports without addresses put the login in the name. Otherwise a name proves nothing.
    login = commit.author_login or ("" if commit.author_email else commit.author_name)
    agent = index.logins.get(login.lower())
    if agent and not index.is_namesake(commit.author_email):
        yield agent, f"A commit is authored by {login}"
    for agent, suffix in index.author_suffixes:
        if commit.author_name.lower().endswith(suffix.lower()):
            yield agent, f"A commit's author is marked {suffix}"


def _coauthors(passages: list[_Passage], index: SignalIndex) -> _Signals:
    for passage in passages:
        for trailer in passage.trailers:
            agent = index.agent_at(trailer.address)
            reviewed = passage.accepts_suggestion and is_bot(login_in_address(trailer.address))
            if agent and trailer.is_coauthor and not reviewed:
                verb = "is co-authored by" if passage.place == "A commit" else "credits"
                yield agent, f"{passage.place} {verb} {trailer.address}"


def _trailers(passages: list[_Passage], index: SignalIndex) -> _Signals:
    for passage in passages:
        for trailer in passage.trailers:
            for agent, start, entry in index.trailers.get(trailer.key.lower(), ()):
                if trailer.address:
                    # Some projects thank people with Assisted-by, so the address decides.
                    if owner := index.agent_at(trailer.address):
                        yield owner, f"{passage.place} credits {trailer.address}"
                elif (found := start.match(trailer.value.lstrip("[*_@"))) and (
                    found[0] or not trailer.names_no_agent
                ):
                    yield agent, f"{passage.place} has the trailer {entry}"


def _wording(change: Change, passages: list[_Passage], index: SignalIndex) -> _Signals:
    for passage in passages:
        for agent, link in _task_links(passage.text, index):
            yield agent, f"{passage.place} links to a task at {link.split('/')[2]}"
    for passage in passages:
        text, comments = passage.text.lower(), passage.comments.lower()
        for agent, phrase in index.phrases:
            # Some agents sign with a comment; any other text in one is a template's instruction.
            if phrase.lower() in (comments if phrase.startswith("<!--") else text):
                yield agent, f'{passage.place} says "{phrase}"'
    for agent, prefix in index.subject_prefixes:
        if any(commit.message.lower().startswith(prefix.lower()) for commit in change.commits):
            yield agent, f'A commit message starts with "{prefix}"'


def _branch(change: Change, index: SignalIndex) -> _Signals:
    branch = change.branch.lower()
    if not branch:
        return
    if _LONG_NUMBER.search(branch):
        for agent, prefix in index.numbered_branch_prefixes:
            if branch.startswith(prefix.lower()):
                yield agent, f"The branch starts with {prefix} and has a task number"
    for agent, prefix in index.branch_prefixes:
        if branch.startswith(prefix.lower()) and not _is_authors_name(prefix, change):
            yield agent, f"The branch starts with {prefix}"


def _is_authors_name(prefix: str, change: Change) -> bool:
    """People name branches after themselves, and some are called Claude."""
    names = [change.author_login, change.author_email.partition("@")[0]]
    names += [commit.author_name for commit in change.commits if " " in commit.author_name]
    return prefix.lower().rstrip("/-_") in _WORD.findall(" ".join(names).lower())


def _task_links(text: str, index: SignalIndex) -> _Signals:
    for match in _LINK.finditer(text):
        link = match[0].rstrip(".,;:!?*")
        lowered = link.lower()
        for agent, prefix in index.task_link_prefixes:
            # With nothing after the prefix, it is the product's front page and not a task.
            if lowered.startswith(prefix.lower()) and link[len(prefix) :].strip("/"):
                yield agent, link


def _task_url(agent: str, passages: list[_Passage], index: SignalIndex) -> str:
    links = [link for p in passages for owner, link in _task_links(p.text, index) if owner == agent]
    return next((link for link in links if len(link) <= _LONGEST_LINK and link.isprintable()), "")
