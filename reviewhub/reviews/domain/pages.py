"""Which page a file serves, and that page's address in an environment."""

import re
from functools import lru_cache
from urllib.parse import quote, unquote, urlsplit, urlunsplit

LONGEST_PAGE = 300
_FILE_ROUTES = tuple(
    re.compile(pattern)
    for pattern in (
        # Next.js's app router, and SvelteKit.
        r"(?:^|/)app/((?:[^/]+/)*)page\.(?:[jt]sx?|mdx)$",
        r"(?:^|/)routes/((?:[^/]+/)*)\+page\.svelte$",
        # Next.js's pages, Nuxt and Astro. A capital letter marks an ordinary component.
        r"(?:^|/)pages/(?!api/)((?:[a-z\d\[][^/A-Z]*/)*[a-z\d\[][^/.A-Z]*)\.(?:[jt]sx|vue|astro)$",
    )
)
_REMIX = re.compile(r"(?:^|/)app/routes/([^/]+?)(?:/route)?\.[jt]sx$")
_STATIC = re.compile(r"(?:(?:.*/)?(?:public|www|htdocs)/(.+)|([^/_][^/]*(?:/index)?))\.html?")
_NOT_SERVED = re.compile(r"(?:^|/)(?:templates?|components?|partials?|views|layouts?|src/index)\b")
_PARAMETER = re.compile(r"[\[<{*$]|/:")


@lru_cache(maxsize=4096)
def route_of(path: str) -> str:
    """Such as "/orders/[id]". Empty for a file that is no page."""
    if len(path) > LONGEST_PAGE or _NOT_SERVED.search(path):
        return ""
    if static := _STATIC.fullmatch(path):
        return re.sub(r"(?<=/)index\.html?$", "", "/" + path[static.start(static.lastindex or 0) :])
    if remix := _REMIX.search(path):
        parts = [part.rstrip("_") for part in remix[1].split(".") if not part.startswith("_")]
        return "/" + "/".join(parts)
    for pattern in _FILE_ROUTES:
        if found := pattern.search(path):
            parts = [part for part in found[1].split("/") if part and part[0] not in "(@"]
            return "/" + "/".join(parts[:-1] if parts[-1:] == ["index"] else parts)
    return ""


def page_of(route: str) -> str:
    """The route itself, unless it needs a value that only the reviewer can choose."""
    return route if is_page(route) and not _PARAMETER.search(route) else ""


def is_page(page: str) -> bool:
    if len(page) > LONGEST_PAGE or not page.startswith("/") or not page.isprintable():
        return False
    path = unquote(re.split(r"[?#]", page)[0])
    return not (path.startswith("//") or "\\" in path or ".." in path.split("/"))


def address(environment_url: str, page: str) -> str:
    """Scheme and host are always the environment's. A folder in its address is the site's root."""
    base, wanted = urlsplit(environment_url), urlsplit(quote(page, safe="/?#&=%+:@,"))
    # The environment's own query may be what lets the reviewer in.
    query = "&".join(filter(None, (base.query, wanted.query)))
    return urlunsplit(
        (base.scheme, base.netloc, _root(environment_url) + wanted.path, query, wanted.fragment)
    )


def within(environment_url: str, path: str, *, visited: list[str]) -> str:
    """The page for a whole path that was seen at one of the `visited` addresses, or nothing.

    Some hosts give each commit a folder of its own, so the root may have had another name then.
    """
    depth = _root(environment_url).count("/")
    for url in (environment_url, *visited):
        root = "/".join(urlsplit(url).path.split("/")[: depth + 1])
        if path.startswith(f"{root}/") and is_page(page := path.removeprefix(root)):
            return page
    return ""


def within_site(url: str) -> str:
    """The address without its scheme and host."""
    return urlunsplit(urlsplit(url)._replace(scheme="", netloc=""))


def last_page(opened_url: str, seen: list[str]) -> str:
    """Where a visit has got to: the page that the probe saw last, or else the one opened."""
    return next(filter(is_page, [*reversed(seen), within_site(opened_url)]), "/")


def _root(environment_url: str) -> str:
    path = urlsplit(environment_url).path
    return path.removesuffix("/") if path.endswith("/") else ""
