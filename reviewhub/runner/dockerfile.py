"""Labels a pull's Dockerfile, and refuses what the engine would do outside the build's network."""

import re
from collections.abc import Iterator, Mapping, Sequence

from reviewhub.runner.errors import JobFailed

_CONTINUED = re.compile(r"\\[ \t]*$")
_FROM = re.compile(r"FROM\s+((?:--\S+\s+)*)(\S+)(?:\s+AS\s+(\S+))?\s*", re.I)
_VARIABLE = re.compile(r"\$(?:(\w+)|\{(\w+)(?::-([^}]*))?\})")
_IMAGE = re.compile(r"[a-zA-Z0-9][\w.:/@-]*", re.ASCII)
# Podman reads these from the machine's own disk.
_TRANSPORT = re.compile(
    r"(containers-storage|dir|docker-archive|docker-daemon|oci|oci-archive|ostree|sif|tarball):"
)


def full_image_name(image: str) -> str:
    """Podman, unlike Docker, assumes no registry."""
    if not _IMAGE.fullmatch(image) or _TRANSPORT.match(image):
        raise JobFailed(f"“{image[:200]}” is not the name of an image in a registry.")
    first, slash, _ = image.partition("/")
    has_registry = slash and (first == "localhost" or "." in first or ":" in first)
    return image if has_registry else f"docker.io/{image}"


def prepare(
    text: str, *, labels: Sequence[str], arguments: Mapping[str, str], may_reach_anything: bool
) -> str:
    """Each stage starts with the labels, so its layers are found again, and cached, by them."""
    if re.search(r"^\s*#\s*escape\s*=\s*`|\\\\[ \t]*$", text, re.I | re.M):
        raise JobFailed("In the Dockerfile, continue a line with a single backslash.")
    lines: list[str] = []
    stages: list[str] = []
    known: dict[str, str] = {}
    for written, instruction in _instructions(text):
        if stage := _FROM.fullmatch(instruction):
            flags, image, name = stage.groups()
            image = _VARIABLE.sub(lambda v: known.get(v[1] or v[2]) or v[3] or "", image)
            image = image.strip("\"'")
            if image.lower() not in ("scratch", *filter(None, stages)):
                image = full_image_name(image)
            stages.append((name or "").lower())
            lines += [f"FROM {flags}{image}{f' AS {name}' if name else ''}"]
            lines += [f"LABEL {' '.join(labels)}"]
            if may_reach_anything:
                # BuildKit, which is used only then, leaves labels out of a step's cache key.
                lines += [f'ARG reviewhub_scope="{" ".join(labels)}"']
            continue
        keyword, *words = instruction.split() or [""]
        if keyword.upper() == "ARG" and not stages:
            for key, _, default in (word.partition("=") for word in words):
                default = _VARIABLE.sub(lambda v: known.get(v[1] or v[2]) or v[3] or "", default)
                known[key] = arguments.get(key, default.strip("\"'"))
        if fault := _fault(keyword.upper(), words, may_reach_anything):
            raise JobFailed(f"The Dockerfile's “{instruction[:200]}” is not allowed: {fault}")
        lines += written
    return "\n".join(lines) + "\n"


def _instructions(text: str) -> Iterator[tuple[list[str], str]]:
    """Each as it was written, and joined into one line."""
    written: list[str] = []
    joined = ""
    for line in text.split("\n"):
        written.append(line)
        if line.strip() and not line.lstrip().startswith("#"):
            joined += _CONTINUED.sub("", line)
            if not _CONTINUED.search(line):
                yield written, joined.strip()
                written, joined = [], ""
    yield written, joined.strip()


def _fault(keyword: str, words: list[str], may_reach_anything: bool) -> str | None:
    if keyword == "ONBUILD" and words:
        return _fault(words[0].upper(), words[1:], may_reach_anything)
    count = next((n for n, word in enumerate(words) if not word.startswith("--")), len(words))
    flags, operands = re.sub(r"[\"'\\]", "", " ".join(words[:count])), words[count:]
    if keyword == "FROM" and operands and re.search(r"[:$]", operands[0]):
        return "write it as FROM image AS name."
    if keyword not in ("ADD", "COPY", "RUN"):
        return None
    if re.search(r"--(security|device|network=(?!none\b|default\b))", flags):
        return "a step stays in the build's container and network."
    for source in re.findall(r"from=([^\s,]*)", flags, re.I):
        if "$" in source or _TRANSPORT.match(source):
            return "name a stage or an image in full."
    is_remote = keyword == "ADD" and re.search(r"[:$\\]", " ".join(operands[:-1] or operands))
    if is_remote and not may_reach_anything:
        return "the engine would download it unfiltered. Use COPY, or download it in a RUN step."
    return None
