"""A forge's URL and a repository's path, from whatever was pasted."""

import re
from dataclasses import dataclass
from urllib.parse import urlsplit

from reviewhub.core.actions.errors import Refused
from reviewhub.core.domain.forge_facts import ForgeKind
from reviewhub.core.domain.text import is_web_link
from reviewhub.forges.domain import is_hosted_github

LONGEST = 500

_PUBLIC_URLS = {ForgeKind.GITHUB: "https://github.com", ForgeKind.GITLAB: "https://gitlab.com"}
_DEFAULT_PORTS = {"http": 80, "https": 443}
_API_ROOT = re.compile(r"/api/v\d$")
_SSH_REMOTE = re.compile(r"git@[\w.-]+:")
_PAGE_IN_A_REPOSITORY = re.compile(
    r"(/[^/]+/[^/]+?)/(?:-/.*|(?:pulls?|issues)(?:/\d+.*)?|(?:src|tree|blob)/.+)$"
)


@dataclass(frozen=True, slots=True)
class RepositoryAddress:
    web_url: str
    path: str


def read_address(kind: ForgeKind, *, path: str, web_url: str) -> RepositoryAddress:
    """No refusal quotes what was typed, since it may hold a password."""
    path = path.strip()
    web_url = _API_ROOT.sub("", _plain_url(web_url)) if web_url.strip() else ""
    if "://" in path:
        web_url, path = _split_page(kind, _plain_url(path), web_url)
    elif remote := _SSH_REMOTE.match(path):
        path = path[remote.end() :]
    path = path.strip("/").removesuffix(".git")
    if not re.fullmatch(r"[\w.+-]+(/[\w.+-]+)+", path) or len(path) > LONGEST:
        raise Refused("Write the repository's path as OWNER/NAME, such as acme/shop.")
    web_url = web_url or _PUBLIC_URLS.get(kind, "")
    if not web_url:
        raise Refused(f"Give the URL of your {kind} server, such as https://git.example.com.")
    # The repository's own address is often given as the forge's.
    web_url = re.sub(rf"(?<!/)/{re.escape(path)}(\.git)?$", "", web_url, flags=re.IGNORECASE)
    return RepositoryAddress(web_url, path)


def whole_address(text: str) -> str:
    """A repository's page, also from its SSH remote or from an address without its scheme."""
    text = text.strip()
    if remote := _SSH_REMOTE.match(text):
        return f"https://{remote[0][4:-1]}/{text[remote.end() :]}"
    if "://" in text:
        return text
    if text.strip("/").count("/") < 2:
        raise Refused("Paste the repository's whole address, as your browser shows it.")
    return f"https://{text}"


def likely_kind(page_url: str) -> ForgeKind:
    host = urlsplit(_plain_url(page_url)).hostname or ""
    if "github" in host or is_hosted_github(host):
        return ForgeKind.GITHUB
    if "gitlab" in host:
        return ForgeKind.GITLAB
    if any(name in host for name in ("gitea", "forgejo", "codeberg")):
        return ForgeKind.GITEA
    raise Refused("This address does not say which forge it is. Choose one under Forge.")


def _plain_url(text: str) -> str:
    text = text.strip()
    if len(text) > LONGEST or not is_web_link(text):
        raise Refused("The URL must be a whole http:// or https:// address.")
    parts = urlsplit(text)
    if "@" in parts.netloc:
        raise Refused("The URL holds credentials. Leave them out, and give the token by itself.")
    host = parts.netloc.lower().removesuffix(f":{_DEFAULT_PORTS[parts.scheme]}")
    return f"{parts.scheme}://{host}{parts.path}".rstrip("/")


def _split_page(kind: ForgeKind, page_url: str, web_url: str) -> tuple[str, str]:
    parts = urlsplit(page_url)
    origin = f"{parts.scheme}://{parts.netloc}"
    path = _PAGE_IN_A_REPOSITORY.sub(r"\1", parts.path)
    if kind is ForgeKind.GITLAB:
        # A subgroup or project may be called "src" or "issues".
        path = parts.path.partition("/-/")[0]
    if web_url and web_url != page_url:
        if not f"{origin}{path}".startswith(f"{web_url}/"):
            raise Refused("The repository's address is not under the forge's URL.")
        return web_url, f"{origin}{path}".removeprefix(web_url)
    if kind is ForgeKind.GITLAB:
        return origin, path
    # Without nested groups, all before OWNER/NAME is where the forge is served.
    steps = path.split("/")
    return origin + "/".join(steps[:-2]), "/".join(steps[-2:])
