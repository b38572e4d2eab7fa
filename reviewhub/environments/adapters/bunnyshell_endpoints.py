"""Reads what `bns environments endpoints` prints, as text or as JSON."""

import json
import re

from pydantic import BaseModel, TypeAdapter, ValidationError

from reviewhub.core.domain.text import Text, is_web_link
from reviewhub.environments.domain.bunnyshell import Component

NO_ENDPOINTS = "environment has no defined public endpoints"

_TERMINAL_CODES = re.compile(r"\x1b\[[0-?]*[ -/]*[@-~]|\x1b\][^\x07\x1b]*(?:\x07|\x1b\\)|\ufeff")
_JSON_START = re.compile(r'^[ \t]*(?:\[\s*(?:[{\]]|\Z)|\{\s*["}])', re.MULTILINE)
_ROW = re.compile(r"(?P<label>\w*)\s*[|│\t]\s*(?P<value>.*)")


class UnreadableEndpoints(Exception):
    pass


class _ListedComponent(BaseModel):
    name: Text
    endpoints: list[Text] | None = None


_LIST = TypeAdapter(list[_ListedComponent])


def read_endpoints(output: bytes) -> list[Component]:
    """Empty only where Bunnyshell says that there are none."""
    try:
        # This finds UTF-16, which Windows PowerShell writes, with or without a byte order mark.
        text = output.decode(json.detect_encoding(output))
    except UnicodeDecodeError:
        raise UnreadableEndpoints("is neither UTF-8 nor UTF-16 text.") from None
    text = "\n".join(_TERMINAL_CODES.sub("", text).splitlines())
    if not text.strip():
        raise UnreadableEndpoints("is empty. Give --url, or pipe in `bns environments endpoints`.")
    start = _JSON_START.search(text)
    components = (
        _from_json(text, start.end() - len(start[0].lstrip())) if start else _from_text(text)
    )
    for component in components:
        for url in component.urls:
            if not is_web_link(url):
                raise UnreadableEndpoints(
                    f"gives {component.name[:100]!r} the endpoint {url[:100]!r}, "
                    "which is not an http:// or https:// address."
                )
    return [component for component in components if component.urls]


def _from_json(text: str, start: int) -> list[Component]:
    try:
        document, end = json.JSONDecoder().raw_decode(text, start)
    except (ValueError, RecursionError) as error:
        raise UnreadableEndpoints(f"is not valid JSON: {error}.") from None
    if _JSON_START.search(text[end:]):
        raise UnreadableEndpoints("holds more than one JSON document. Send one at a time.")
    try:
        listed = _LIST.validate_python(document)
    except ValidationError:
        listed = None
    if listed is None or (listed and not any("endpoints" in each for each in document)):
        raise UnreadableEndpoints(
            "is not a JSON list of components, each with a `name` and a list of `endpoints`. "
            f"It begins: {' '.join(text[start:][:200].split())[:100]!r}"
        )
    return [Component(_plain(each.name), (*map(_plain, each.endpoints or ()),)) for each in listed]


def _plain(text: str) -> str:
    return _TERMINAL_CODES.sub("", text).strip()


def _from_text(text: str) -> list[Component]:
    found: list[tuple[str, list[str]]] = []
    urls: list[str] | None = None
    is_listing = False
    for number, line in enumerate(map(str.strip, text.splitlines()), start=1):
        row = _ROW.fullmatch(line)
        label, value = (row["label"].lower(), row["value"]) if row else ("", line)
        if label in ("name", "endpoints") and "|" in value:
            raise UnreadableEndpoints(f"has more than two columns (line {number}).")
        if label == "name":
            urls, is_listing = [], False
            found.append((value, urls))
        elif label in ("environmentid", "componentid"):
            urls, is_listing = None, False
        elif label == "endpoints" or (is_listing and not label and (row or is_web_link(value))):
            if urls is None or (label and is_listing):
                raise UnreadableEndpoints(f"has endpoints with no Name above them (line {number}).")
            urls.extend(value.split())
            is_listing = True
    if not found and NO_ENDPOINTS not in " ".join(text.lower().split()):
        raise UnreadableEndpoints(
            "is not the text or JSON of `bns environments endpoints`. "
            f"It begins: {text.strip().splitlines()[0][:100]!r}"
        )
    return [Component(name, tuple(addresses)) for name, addresses in found]
