"""Parsing untrusted XML and JSON."""

import codecs
import json
import re
from collections.abc import Collection, Iterator
from io import BytesIO
from typing import Any
from xml.etree.ElementTree import Element, ParseError, iterparse

from defusedxml import DefusedXmlException
from defusedxml.ElementTree import DefusedXMLParser

DEEPEST = 200
# An empty element or object costs some 25 times its bytes. No tool writes a flood of them.
_MAX_IN_A_RECORD = 100_000
_FEW_CONTAINERS = 100_000
_LEAST_BYTES_A_CONTAINER = 10
_LARGEST_READ = 1024 * 1024
_LONG_NAMESPACE = re.compile(
    rb"""xmlns(?::[^\s=<]{200}|(?::[^\s=<]*+)?\s*+=\s*+(?:"[^"<]{2000}|'[^'<]{2000}))"""
)
# Test runners copy a program's output, with its colour codes, into a format that forbids them.
_FORBIDDEN_IN_XML = re.compile(
    r"(?:\x1b|&#0*27;|&#x0*1[bB];)(?:\[[0-9;]{0,40}[A-Za-z])?|[\x00-\x08\x0b\x0c\x0e-\x1f]"
    r"|&#0*(?:[0-8]|1[124-9]|2[0-9]|3[01]);|&#x0*(?:[0-8bcefBCEF]|1[0-9a-fA-F]);"
)


class UnreadableReport(Exception):
    """The message is the cause, in one line."""


class NotAReport(UnreadableReport):
    """The file is well-formed, but not in a supported format."""


class _GrowingReads(BytesIO):
    """Expat scans an unfinished tag again after each read, so a long one needs few reads."""

    def read(self, size: int | None = -1, /) -> bytes:
        return super().read(max(size or 0, min(self.tell(), _LARGEST_READ)))


def as_text(content: bytes) -> str:
    """PowerShell writes UTF-16 when output is redirected."""
    is_wide = content.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    return content.decode("utf-16" if is_wide else "utf-8-sig", errors="replace")


def xml_elements(content: bytes, *, whole: Collection[str]) -> Iterator[Element]:
    """The root as it opens, then each element as it closes. Only `whole` ones keep their children.

    From bytes, so that the file's own declaration of its encoding holds.
    """
    content = content.lstrip(b" \t\r\n")
    units = _code_units(content)
    content = _FORBIDDEN_IN_XML.sub("", content.decode(units, "replace")).encode(units)
    opened: list[Element] = []
    kept = held = 0
    try:
        _refuse_declarations(content)
        _refuse_long_namespaces(content)
        for event, element in iterparse(_GrowingReads(content), ("start", "end")):
            if event == "start":
                element.tag = element.tag.rpartition("}")[2]
                kept += element.tag in whole
                held += 1 if kept else 0
                if held > _MAX_IN_A_RECORD:
                    raise UnreadableReport(f"One result has over {_MAX_IN_A_RECORD:,} elements.")
                opened.append(element)
                if len(opened) > DEEPEST:
                    raise UnreadableReport(f"Its elements are nested more than {DEEPEST} deep.")
                if len(opened) == 1:
                    yield element
                continue
            opened.pop()
            kept -= element.tag in whole
            if opened:
                yield element
                if not kept:
                    held = 0
                    del opened[-1][:]
    except DefusedXmlException:
        raise UnreadableReport("It declares XML entities, which are not accepted.") from None
    except (ParseError, LookupError, ValueError) as error:
        raise UnreadableReport(f"It is not well-formed XML ({error}).") from None


def _refuse_declarations(content: bytes) -> None:
    """They can only come before the root, so the slower, guarded parser stops there."""

    def refuse_defaults(*declaration: object) -> None:
        # Like an entity, a default is written once and copied to every element.
        raise UnreadableReport("It declares XML attribute defaults, which are not accepted.")

    guarded: Any = DefusedXMLParser()
    guarded.parser.AttlistDeclHandler = refuse_defaults
    next(iterparse(_GrowingReads(content), ("start",), guarded))


def _refuse_long_namespaces(content: bytes) -> None:
    """One is copied into the name of every element, before the parser can be stopped."""
    if (units := _code_units(content)) != "latin-1":
        content = content.decode(units, "replace").encode()
    if _LONG_NAMESPACE.search(content):
        raise UnreadableReport("It declares an XML namespace that is too long.")


def _code_units(content: bytes) -> str:
    """A codec that shows the markup and changes nothing else. The parser does the real decoding."""
    if b"\0" not in content[:4]:
        return "latin-1"
    return "utf-16-be" if content.startswith((b"\0", codecs.BOM_UTF16_BE)) else "utf-16-le"


def json_value(text: str) -> Any:
    containers = text.count("{") + text.count("[")
    if containers > max(_FEW_CONTAINERS, len(text) // _LEAST_BYTES_A_CONTAINER):
        raise UnreadableReport("Its JSON is nested too deeply, or is little else than brackets.")
    try:
        return json.loads(text)
    except RecursionError:
        raise UnreadableReport("Its JSON is nested too deeply.") from None
    except ValueError as error:
        raise UnreadableReport(f"It is not valid JSON ({error}).") from None


def at(value: Any, *keys: str | int) -> Any:
    """None where the path leads nowhere, since most fields of these formats are optional."""
    for key in keys:
        if isinstance(value, dict):
            value = value.get(key)
        elif isinstance(value, list) and isinstance(key, int) and 0 <= key < len(value):
            value = value[key]
        else:
            return None
    return value


def text_at(value: Any, *keys: str | int) -> str:
    found = at(value, *keys)
    return found if isinstance(found, str) else ""


def list_at(value: Any, *keys: str) -> list[Any]:
    """A missing list is empty; anything else in its place is refused."""
    found = at(value, *keys)
    if found is not None and not isinstance(found, list):
        raise UnreadableReport(f"Its {keys[-1]!r} is not a list.")
    return found or []


def line_number(value: object) -> int | None:
    digits = str(value).strip()
    return int(digits) if digits.isascii() and digits.isdigit() and len(digits) < 10 else None
