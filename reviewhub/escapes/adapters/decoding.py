"""A saved table's bytes as text."""

import re
from dataclasses import dataclass

from charset_normalizer import from_bytes

from reviewhub.escapes.adapters.errors import UnreadableFile

LARGEST = 10 * 1024 * 1024

# What spreadsheets save in, commonest first.
ENCODINGS = {
    "utf_8": "UTF-8",
    "utf_16": "UTF-16",
    "utf_16_le": "UTF-16LE",
    "utf_16_be": "UTF-16BE",
    "cp1252": "Windows-1252",
    "mac_roman": "Mac-Roman",
    "cp1250": "Windows-1250",
    "cp1251": "Windows-1251",
    "cp932": "CP932",
    "gb18030": "GB18030",
    "cp949": "CP949",
}
# Given more code pages, the library takes ordinary UTF-8 for one of them.
_GUESSED = ["utf_8", "utf_16", "utf_16_le", "utf_16_be", "utf_32", "cp1252"]

_SAVE_AS_CSV = "Save the sheet as CSV, and import that."
_OTHER_FORMATS = {
    b"PK\x03\x04": f"This is a workbook (.xlsx, .ods) or a zip archive. {_SAVE_AS_CSV}",
    b"\xd0\xcf\x11\xe0": f"This is an Excel workbook (.xls). {_SAVE_AS_CSV}",
    b"%PDF": f"This is a PDF. {_SAVE_AS_CSV}",
    b"\x1f\x8b": "This file is compressed. Unpack it first.",
}
_WORD_BEYOND_ASCII = re.compile(r"[A-Za-z]{0,20}[^\x00-\x7f\s][^\s,;|\"]{0,20}")


@dataclass(frozen=True)
class Decoded:
    text: str
    # Empty unless the encoding was guessed.
    note: str = ""


def decode(content: bytes, encoding: str = "") -> Decoded:
    if len(content) > LARGEST:
        raise UnreadableFile(
            f"The file is over {LARGEST // 2**20} MB. Export fewer columns, or split it."
        )
    for start, refusal in _OTHER_FORMATS.items():
        if content.startswith(start):
            raise UnreadableFile(refusal)
    decoded = _as_named(content, encoding) if encoding else _as_detected(content)
    if "\0" in decoded.text:
        raise UnreadableFile(f"This is not text: it holds a NUL character. {_SAVE_AS_CSV}")
    # Files that were joined have a byte order mark in the middle too.
    return Decoded(decoded.text.replace("\ufeff", ""), decoded.note)


def _as_named(content: bytes, encoding: str) -> Decoded:
    try:
        return Decoded(content.decode(encoding))
    except LookupError:
        raise UnreadableFile(f"There is no encoding named “{encoding}”.") from None
    except UnicodeError:
        raise UnreadableFile(f"The file is not in the encoding {encoding}.") from None


def _as_detected(content: bytes) -> Decoded:
    best = from_bytes(content, cp_isolation=_GUESSED).best()
    if best is None:
        raise UnreadableFile(
            "This is not text in a usual encoding. Name its encoding, or save it as UTF-8 CSV."
        )
    text = str(best)
    if best.bom or best.encoding == "utf_8":
        return Decoded(text)
    words = ", ".join(list(dict.fromkeys(_WORD_BEYOND_ASCII.findall(text)))[:5])
    check = f" If these look wrong, name the encoding: {words}" if words else ""
    return Decoded(text, f"The encoding was guessed: {ENCODINGS[best.encoding]}.{check}")
