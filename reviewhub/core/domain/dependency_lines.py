"""The packages that some lines of a manifest name.

A diff does not show which section a line is in, so each format is told by the shape of a line.
"""

import re
from collections.abc import Sequence

_REQUIREMENT = r"[\"']([A-Za-z][\w.-]*)(?:\[[\w, -]*\])? ?(?:[<>=~!]=|[<>@;]|[\"'],$)"
_TOML_VERSION = r"^([\w.-]+) ?= ?(?:\"[\^~<>=]*[\d*]|\{.*\b(?:version|git|workspace|module)\b)"

_FORMATS = tuple(
    (re.compile(file), re.compile(line))
    for file, line in (
        (r"\.json$", r"^\"([@\w./-]+)\": ?\"(?:[\^~<>=v]*[\d*]|latest|(?:npm|github|workspace):)"),
        (r"\.(txt|in)$", r"^([A-Za-z][\w.-]*)"),
        (r"(\.toml|pipfile|setup\.py)$", f"{_TOML_VERSION}|{_REQUIREMENT}"),
        (r"(gemfile|gemspec|podfile)$", r"\b(?:gem|pod|add_\w*dependency)[ (]+[\"']([\w./-]+)"),
        (r"go\.mod$", r"^(?:require )?([\w.-]+\.\w+/\S+) v\d"),
        (r"pom\.xml$", r"<artifactId>([\w.-]+)<"),
        (r"\.gradle(\.kts)?$", r"[\"']([\w.-]+:[\w.-]+)[:\"']"),
        (r"\.csproj$", r"<PackageReference Include=\"([\w.-]+)"),
        (r"pubspec\.yaml$", r"^(\w+): [\"']?[\^>\d]"),
        (r"mix\.exs$", r"^\{:(\w+),"),
        (r"package\.swift$", r"\.package\(url: ?\"([^\"]+)"),
    )
)
# Keys whose values look like versions, though they describe the project itself.
_OWN_KEYS = frozenset(
    {"version", "edition", "resolver", "rust-version", "requires-python", "python", "node", "npm"}
    | {"php", "sdk", "python-version", "minversion", "opt-level"}
)


def dependency_names(path: str, lines: Sequence[str]) -> set[str]:
    pattern = next((line for file, line in _FORMATS if file.search(path.lower())), None)
    if pattern is None:
        return set()
    names = (name for line in lines for match in pattern.finditer(line) for name in match.groups())
    return {name.lower().replace("_", "-") for name in names if name} - _OWN_KEYS
