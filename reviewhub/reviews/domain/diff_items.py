"""Things to try from a diff: its pages, routes, fields, buttons, messages, commands and flags."""

import html
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from enum import Enum
from itertools import islice

from reviewhub.core.domain import line_topics
from reviewhub.core.domain.changed_lines import ChangedLine
from reviewhub.core.domain.diffs import FileChange, FileStatus
from reviewhub.core.domain.file_kinds import PRODUCT_CODE, kind_of
from reviewhub.core.domain.line_marks import Mark
from reviewhub.core.domain.secret_literals import MASK
from reviewhub.reviews.domain import pages
from reviewhub.reviews.domain.things import Rank, Thing

SOURCE = "From the diff"
MAX_ITEMS = 20
MAX_FILES = 100
_MAX_LINES = 2000
_LONGEST_LINE = 400
# A formatter spreads one element over several lines.
_WINDOW = 8


class _Kind(Enum):
    """Best first. Each value is the action."""

    COMMAND = "Run the command “{}”, once as intended and once with a wrong argument"
    FLAG = "Run the command with {} and without it, and compare"
    PAGE = "Open {} and check what comes back, also when signed out"
    ROUTE = "Send a request to {}, then a faulty one, and check both replies"
    BUTTON = "Press “{}” and check what happens, also on a second press"
    FIELD = "Change “{}” and check the effect, also with an empty or odd value"
    MESSAGE = "Make the message “{}” appear, and check that it comes at the right time"


_WORDS = r"(?P<name>[^<>{}$\"`=;]{2,60}?)"
# An arrow function in an attribute has a ">" of its own.
_ATTRIBUTES = r"(?:=>|[^<>]){0,400}+"
_ICON = r"(?:<[^<>]{1,120}/>\s?)?"
_PATH = r"[\"'](?P<name>/[\w./:<>{}\[\]-]{0,100})[\"']"
_ROUTER = r"\b(?:app|router|routes?|bp|blueprint|server|r|mux|Route)(?:\.|::)"
_PATTERNS = tuple(
    (kind, re.compile(start), re.compile(whole))
    for kind, start, whole in (
        (
            _Kind.COMMAND,
            r"\.(?:add_parser|command)\(",
            r"\.\w+\(\s?(?:name=)?[\"'](?P<name>[a-z][\w:-]{1,40})",
        ),
        (_Kind.COMMAND, r"@\w+\.command\b", r"\S+ (?:@.{1,200}? )?(?:async )?def (?P<name>\w+)"),
        (_Kind.COMMAND, r"\bUse: ", r"Use: \s?\"(?P<name>[a-z][\w-]{1,40})"),
        (
            _Kind.FLAG,
            r"\b(?:add_argument|[oO]ption|addOption|Parameter|opts\.on)\((?![\"'][\w-]+., \{)",
            r"[^()]{1,20}\([^()]{0,60}?[\"' ](?P<name>--[a-z][\w-]{1,40})",
        ),
        # Go's flag and cobra, Rust's clap, and yargs name a flag without its dashes.
        (
            _Kind.FLAG,
            r"(?:\bflag|Flags\(\))\.(?:String|Bool|Int|Uint|Float|Duration)\w{0,12}\(",
            r"[^.]+\.\w+\((?:&[\w.]+, )?\"(?P<name>[a-z][\w-]{1,40})\"",
        ),
        (
            _Kind.FLAG,
            r"#\[(?:arg|clap)\((?:short[^,]{0,8}, )?long\b",
            r"[^\]]{0,30}?long(?: = \"|[^\]]{0,200}\] (?:pub )?)(?P<name>[a-z][\w-]{1,40})[\":]",
        ),
        (_Kind.FLAG, r"\.option\([\"'][a-z]", r"\.option\(.(?P<name>[\w-]{2,40})[\"'], \{"),
        (_Kind.ROUTE, r"\.route\(", rf"\.route\({_PATH}, methods=.[\"'](?!GET)"),
        (_Kind.PAGE, rf"{_ROUTER}(?:get|GET|Get|route)\(|@GetMapping\(", rf"[^(]+\(\s?{_PATH}"),
        (_Kind.PAGE, r"<Route\b", rf"<Route\b[^<>]{{0,100}}?path={_PATH}"),
        (_Kind.PAGE, r"^path\(", r"path\(\s?[\"'](?P<name>[\w./:<>-]{1,100})[\"'], (?!include)"),
        (_Kind.PAGE, r"^get [\"']", r"get [\"'](?P<name>[\w./:-]{1,100})[\"'](?:, to:| =>)"),
        (
            _Kind.ROUTE,
            rf"{_ROUTER}(?i:post|put|patch|delete)\(|@(?:Post|Put|Delete)Mapping\(|HandleFunc\(",
            rf"[^(]+\(\s?{_PATH}",
        ),
        (
            _Kind.BUTTON,
            r"<\w{0,20}[bB]utton\b",
            rf"<\w+{_ATTRIBUTES}>\s?{_ICON}{_WORDS}\s?</\w{{0,20}}[bB]utton>",
        ),
        (_Kind.FIELD, r"<(?:label|Label|FormLabel)\b", rf"<\w+{_ATTRIBUTES}>\s?{_WORDS}:?\s?<"),
        (
            _Kind.FIELD,
            r"<(?:\w{0,20}(?:Input|Field|Select|Checkbox|Switch)|input|textarea|select)\b",
            rf"<\w+(?:=>|[^<>]){{0,300}}?[ -]label=\"{_WORDS}\"",
        ),
        (
            _Kind.MESSAGE,
            r"\b(?:alert|toast(?:\.\w+)?|flash|show(?:Error|Toast|Message)|set\w{0,20}Error|"
            r"ValidationError|UsageError|BadParameter|messages\.(?:error|warning|success))\(",
            r"[^(]+\(\s?(?:request, )?(?:_\()?(?P<mark>[\"'`])"
            r"(?P<name>(?:(?!(?P=mark))[^{}$\\]){12,140})(?P=mark)\s?[,)]",
        ),
    )
)
_ANY_START = re.compile("|".join(start.pattern for _, start, _ in _PATTERNS))
_COMMENT = re.compile(r"#(?!\[)|//|/?\*|<!--")
_EVERYDAY = re.compile(
    r"\W*(?:cancel|close|ok|back|done|yes|no|dismiss|--help)\W*|\w+ing(?:\.\.\.|…)", re.I
)
# A reviewer cannot cause these at will.
_MISHAP = re.compile(r"fail|unexpected|went wrong|error occurred|unable to|could not|not ini", re.I)


@dataclass(frozen=True, slots=True)
class _Sighting:
    kind: _Kind
    name: str
    line: ChangedLine


def product_files(files: Sequence[FileChange]) -> list[FileChange]:
    """The most changed first."""
    own = (
        file
        for file in files
        if kind_of(file.path) in PRODUCT_CODE
        and file.status is not FileStatus.REMOVED
        and Mark.GENERATED not in file.marks
    )
    return sorted(own, key=lambda file: -file.additions - file.deletions)[:MAX_FILES]


def drawn_from(files: Sequence[FileChange]) -> list[Thing]:
    own = product_files(files)
    # What is on a removed line too was only moved or restyled.
    known = {each.name for file in own for each in _sightings(file, is_added=False)}
    found: list[tuple[int, Thing]] = []
    for file in own:
        route, is_new = pages.route_of(file.path), _is_new(file)
        things = []
        for each in islice(_sightings(file, is_added=True), 5 * MAX_ITEMS):
            if each.name not in known and (thing := _thing(file.path, each, route)):
                known.add(each.name)
                things.append((each.kind, thing))
        buttons = [thing.name for kind, thing in things if kind is _Kind.BUTTON]
        if route:
            page = (
                _new_page(file.path, route, buttons) if is_new else changed_page(file.path, route)
            )
            found.append((-1, page))
        for kind, thing in things:
            # Whoever goes through a new page meets its controls anyway.
            is_covered = route and is_new and kind in (_Kind.BUTTON, _Kind.FIELD)
            rank = Rank.SPARE if is_covered else thing.rank
            found.append((list(_Kind).index(kind), replace(thing, rank=rank)))
    found.sort(key=lambda each: (each[1].rank, each[0]))
    return [thing for _, thing in found[:MAX_ITEMS]]


def _is_new(file: FileChange) -> bool:
    """`reviewhub score` is not told a file's status, but its lines show it."""
    if file.status is FileStatus.ADDED:
        return True
    lines = file.lines or ()
    return len(lines) > 10 and not file.deletions and lines[-1].number == len(lines)


def changed_page(path: str, route: str) -> Thing:
    text = f"Open {route}, which changed, and check that it still looks and works right"
    return Thing(text, path, SOURCE, Rank.SPARE, name=route, path=path, page=pages.page_of(route))


def _new_page(path: str, route: str, buttons: list[str]) -> Thing:
    text = f"Open the new page {route} and use it from start to end"
    if buttons:
        text += ", including " + ", ".join(f"“{name}”" for name in buttons[:4])
    return replace(changed_page(path, route), text=text, rank=Rank.IN_DIFF)


def _thing(path: str, seen: _Sighting, route: str) -> Thing | None:
    quote = line_topics.quote(path, seen.line).text
    is_masked = MASK in quote and seen.name not in quote
    if is_masked or not seen.name.isprintable() or not any(map(str.isalpha, seen.name)):
        return None
    if _EVERYDAY.fullmatch(seen.name) or (seen.kind is _Kind.MESSAGE and _MISHAP.search(seen.name)):
        return None
    name = html.unescape(seen.name)
    if seen.kind is _Kind.PAGE:
        name = route = "/" + name.removeprefix("/")
    if seen.kind is _Kind.FLAG and not name.startswith("--"):
        name = "--" + name.replace("_", "-")
    # Only what stands before a mask or a replaced character is the line's own text.
    quote = re.split(rf"{re.escape(MASK)}|\ufffd", quote)[0]
    text, page = seen.kind.value.format(name), pages.page_of(route)
    if seen.kind is _Kind.FLAG:
        text += f" (it is declared in {path})"
    if not any(map(str.isalnum, quote)):
        quote = path
    return Thing(text, quote, SOURCE, Rank.IN_DIFF, name, path, seen.line.number, page)


def _sightings(file: FileChange, *, is_added: bool) -> Iterator[_Sighting]:
    lines = [line for line in file.lines or () if line.is_added == is_added][:_MAX_LINES]
    texts = [line.text.strip() if len(line.text) <= _LONGEST_LINE else "" for line in lines]
    for index, text in enumerate(texts):
        if _COMMENT.match(text) or not _ANY_START.search(text):
            continue
        run = [
            at
            for at in range(index, min(index + _WINDOW, len(lines)))
            if lines[at].number in (0, lines[index].number + at - index)
        ]
        window = " ".join(texts[at] for at in run)
        for kind, start, whole in _PATTERNS:
            if (begun := start.search(text)) and (found := whole.match(window, begun.start())):
                name = found["name"].strip()
                at = next((at for at in run if name in texts[at]), None)
                if at is not None:
                    yield _Sighting(kind, name, lines[at])
                break
