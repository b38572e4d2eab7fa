"""Dispatching statuses and comments to each preview host's parser, for trusted accounts only."""

import hashlib
from collections.abc import Callable, Collection, Iterable
from dataclasses import replace

from reviewhub.core.domain.forge_facts import Comment, Run
from reviewhub.environments.adapters import (
    bunnyshell_comment,
    cloudflare,
    coolify,
    netlify,
    railway,
    render,
    vercel,
)
from reviewhub.environments.adapters.markup import Markup
from reviewhub.environments.domain.deployments import is_app_link
from reviewhub.environments.domain.environments import EnvironmentSource, EnvironmentState
from reviewhub.environments.domain.previews import MAX_PREVIEWS, CommentAuthor, Host, Preview
from reviewhub.gate.domain.comments import is_marked

_COMMENT_READERS: dict[Host, Callable[[str], list[Preview]]] = {
    Host.VERCEL: vercel.read_comment,
    Host.NETLIFY: netlify.read_comment,
    Host.CLOUDFLARE: cloudflare.read_comment,
    Host.RAILWAY: railway.read_comment,
    Host.COOLIFY: coolify.read_comment,
    Host.RENDER: render.read_comment,
    Host.BUNNYSHELL: bunnyshell_comment.read_comment,
}
_RUN_READERS = (vercel.read_run, netlify.read_run, cloudflare.read_run, railway.read_run)
# No forge lets a person take a login with brackets.
_OWN_ACCOUNTS = {
    "vercel[bot]": Host.VERCEL,
    "netlify[bot]": Host.NETLIFY,
    "railway-app[bot]": Host.RAILWAY,
    "render[bot]": Host.RENDER,
    "github-actions[bot]": Host.BUNNYSHELL,
    **{f"{app}[bot]": Host.CLOUDFLARE for app in cloudflare.APPS},
}


def in_runs(runs: Iterable[Run], *, sha: str, forge_url: str) -> list[Preview]:
    found = (read(run) for run in runs for read in _RUN_READERS)
    return [replace(_tidied(each, forge_url), sha=sha) for each in found if each]


def in_comments(
    comments: Iterable[Comment], *, trusted: Collection[CommentAuthor], forge_url: str
) -> tuple[list[Preview], set[CommentAuthor]]:
    """Previews from trusted accounts, and untrusted accounts whose comments look like a host's."""
    newest: dict[tuple[Host, str], Preview] = {}
    candidates = set()
    for comment in sorted(comments, key=lambda each: (each.updated_at, each.id)):
        login = comment.author_login.lower()
        if not login or is_marked(comment.body):
            continue
        found = _labelled_links(comment.body, [each for each in trusted if each.login == login])
        for host, read in _COMMENT_READERS.items():
            previews = read(comment.body)
            if _OWN_ACCOUNTS.get(login) is host or CommentAuthor(login, host) in trusted:
                found += previews
            elif previews:
                candidates.add(CommentAuthor(login, host))
        if any(each.host is Host.BUNNYSHELL for each in found):
            # Its comment is about the whole environment, so it replaces any before it.
            newest = {key: each for key, each in newest.items() if key[0] is not Host.BUNNYSHELL}
        for each in found:
            preview = _tidied(each, forge_url)
            newest[preview.host, preview.name] = replace(
                preview, source=EnvironmentSource.COMMENT, edition=_edition(comment)
            )
    return [each for each in newest.values() if each.name][:MAX_PREVIEWS], candidates


def _labelled_links(body: str, speakers: Iterable[CommentAuthor]) -> list[Preview]:
    return [
        Preview(Host.LINK, each.link_label, EnvironmentState.READY, url)
        for each in speakers
        if each.link_label and (url := Markup(body).whole.labelled(each.link_label))
    ]


def _tidied(preview: Preview, forge_url: str) -> Preview:
    url = preview.url if is_app_link(preview.url, forge_url=forge_url) else ""
    return replace(preview, name=" ".join(preview.name.split())[:80], url=url)


def _edition(comment: Comment) -> str:
    said = f"{comment.id} {comment.updated_at.timestamp()} {comment.body}"
    return hashlib.sha256(said.encode()).hexdigest()
