"""Looking inside backup files, without the code that writes them."""

import json
from pathlib import Path
from zipfile import ZipFile

KEPT = Path(__file__).parent / "kept"
MANIFEST = "reviewhub-backup.json"
# Sample values that every kept backup holds.
TOKEN = "sample-tracker-token"
MOMENT = "2026-03-29T01:02:03.000456+00:00"
AWKWARD_TEXT = 'Sample: "é" 😀 \\N \\. tab\there\r\nand \u2028 null'
AWKWARD_JSON = [{"text": AWKWARD_TEXT, "none": None, "big": 2**53 + 1, "part": 0.1}, [], True]
EVERY_BYTE = bytes(range(256))
DELETED_TEAM_ID = 50


def kept():
    return sorted(KEPT.glob("*.zip"))


def manifest(path):
    with ZipFile(path) as zipped:
        return json.loads(zipped.read(MANIFEST))


def tables(path):
    """Each table's rows, as dictionaries."""
    with ZipFile(path) as zipped:
        return {
            name: [
                dict(zip(table["columns"], json.loads(line), strict=True))
                for line in zipped.read(f"tables/{name}.jsonl").splitlines()
            ]
            for name, table in manifest(path)["tables"].items()
        }


def altered(source, target, member, change):
    """A copy with true checksums, in which `change` has rewritten one member's text."""
    with ZipFile(source) as old, ZipFile(target, "w") as new:
        for name in old.namelist():
            text = old.read(name).decode()
            new.writestr(name, change(text) if name == member else text)
    return target


def with_manifest(source, target, **fields):
    return altered(source, target, MANIFEST, lambda text: json.dumps(json.loads(text) | fields))
