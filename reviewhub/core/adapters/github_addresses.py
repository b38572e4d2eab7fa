"""Where the APIs of github.com and of an Enterprise Server answer."""

from urllib.parse import urlsplit

_PUBLIC_HOSTS = frozenset({"github.com", "www.github.com"})
_DATA_RESIDENCY_SUFFIX = ".ghe.com"


def github_api_url(web_url: str) -> str:
    return _api_host_url(web_url) or f"{web_url.rstrip('/')}/api/v3"


def github_graphql_url(web_url: str) -> str:
    root = _api_host_url(web_url) or f"{web_url.rstrip('/')}/api"
    return f"{root}/graphql"


def _api_host_url(web_url: str) -> str:
    """Empty for an Enterprise Server, whose API shares the host of its pages."""
    host = urlsplit(web_url).hostname or ""
    if host in _PUBLIC_HOSTS:
        return "https://api.github.com"
    return f"https://api.{host}" if host.endswith(_DATA_RESIDENCY_SUFFIX) else ""
