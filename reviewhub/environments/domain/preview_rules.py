"""An admin's rules for a repository's environments."""

import re
from dataclasses import dataclass
from fnmatch import fnmatchcase
from urllib.parse import urlsplit

from reviewhub.core.domain.text import is_web_link
from reviewhub.environments.domain.deployments import is_dashboard
from reviewhub.environments.domain.environments import SHORTEST_SHA

LONGEST_LABEL = 63
_FIELD = re.compile(r"\{(number|branch|sha|short_sha)\}")
_DOMAIN = re.compile(r"[a-z0-9_-]+(\.[a-z0-9_-]+)*")


@dataclass(frozen=True, slots=True)
class Rules:
    names: tuple[str, ...] = ()
    domains: tuple[str, ...] = ()
    url_template: str = ""

    def matters(self, name: str) -> bool:
        name, patterns = name.lower(), [each.lower() for each in self.names]
        return not patterns or any(name == each or fnmatchcase(name, each) for each in patterns)

    def allows(self, url: str) -> bool:
        """A domain includes its subdomains."""
        if not url or not self.domains:
            return True
        host = (urlsplit(url).hostname or "").rstrip(".")
        return any(host == each or host.endswith(f".{each}") for each in self.domains)


def is_domain(text: str) -> bool:
    return _DOMAIN.fullmatch(text) is not None


def names_the_commit(template: str) -> bool:
    return "sha}" in template


def filled(template: str, *, number: int, branch: str, sha: str) -> str:
    slug = re.sub(r"[^a-z0-9]+", "-", branch.lower())[:LONGEST_LABEL].strip("-") or "branch"
    values = {"number": str(number), "branch": slug, "sha": sha, "short_sha": sha[:SHORTEST_SHA]}
    return _FIELD.sub(lambda field: values[field[1]], template)


def template_fault(template: str) -> str:
    """Empty if the template is sound."""
    example = filled(template, number=1, branch="branch", sha="a" * 40)
    if "{" in example or "}" in example:
        return "The template can hold only {number}, {branch}, {sha} and {short_sha}."
    if not is_web_link(example) or not template.lower().startswith(("http://", "https://")):
        return "The template must be a whole http:// or https:// address."
    if example == template:
        return "The template needs {number}, {branch} or {sha}, or every pull gets one address."
    if is_dashboard(example):
        return "The template leads to a host's dashboard, not to the running app."
    authority = re.split(r"[/?#]", template.partition("//")[2])[0]
    if "@" in authority or "[" in authority:
        return "The template's host must be a plain name, with no user or password."
    host, _, port = authority.partition(":")
    domain = host.rstrip(".").split(".")[-2:]
    if "{" in "".join(domain) or "{" in port.replace("{number}", ""):
        return "The template's domain must be fixed: put fields in a subdomain or the path."
    return ""
