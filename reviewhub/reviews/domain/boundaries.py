"""Finding the limits stated in a sentence, and the boundary values to test them with."""

import re
from collections.abc import Iterator

from reviewhub.reviews.domain import quantities
from reviewhub.reviews.domain.quantities import NUMBER, Quantity, UnitKind

LONGEST_SENTENCE = 600

_CLEAR = (
    r"exceed(?:s|ed|ing)?|(?:more|fewer|less|greater|higher|lower|longer|shorter|larger|smaller|"
    r"bigger|older|younger|newer|later|earlier|heavier) than(?: or equal to)?|at least|at most|"
    r"up to|within(?: the (?:last|past|next|first))?|(?:limited|capped) (?:to|at)|"
    r"(?:max(?:imum)?|min(?:imum)?|limit|threshold)(?: [a-z]{3,12}){0,2}? (?:of|is)|"
    r"max(?:imum)?|min(?:imum)?"
)
# These also have everyday senses: "spread over three files", "after two reviews".
_VAGUE = r"over|under|above|below|beyond|after|reach(?:es)?"
_LEAD = re.compile(
    rf"\b(?:(?P<range>between)|(?P<vague>{_VAGUE})|{_CLEAR}):? |"
    r"(?<![^ (])(?P<sign>[<>]=?|[≤≥]) ?",
    re.I,
)
_START = re.compile(rf"(?<![^ (])(?=[$€£¥₹₩]|{NUMBER})", re.I)
_TRAIL = re.compile(
    r"(?: [a-z]{2,20})? (?:or (?:more|fewer|less|over|under|above|below|higher|lower|greater|"
    r"longer|older|younger)|and (?:over|under|above|up)(?! to))\b(?! than)",
    re.I,
)
_NOT_AN_AMOUNT = re.compile(
    r" (?:of|another|[ap]\.?m|o'clock|x|(?:st|nd|rd|th)|january|february|march|april|june|july|"
    r"august|september|october|november|december|jan|feb|mar|apr|jun|jul|aug|sept?|oct|nov|dec)\b|"
    r"\.x|\.\*|\+|-[a-z]| May\b",
    re.I,
)
_VERSIONED = re.compile(
    r"\b(?:versions?|v\d\S*|releases?|upgrad\w+|bump\w*|sdk|api level|python|node(?:\.?js)?|java|"
    r"jdk|php|ruby|rust|django|rails|react|angular|vue|ios|android|macos|windows|ubuntu|chrome|"
    r"firefox|safari|postgres\w*|mysql|typescript|npm|issues?|lines)\b",
    re.I,
)
_MEASURED = re.compile(
    r"\b(?:faster|slower|speed-?ups?|benchmark\w*|improve\w*|reduc(?:ed|es|ing|tion)|measured|"
    r"took|spent|wasted|saves|saved|savings|throughput|been|ago|so far|previously)\b",
    re.I,
)
_COSMETIC = re.compile(r"\b(?:toast|snackbar|tooltip|animat|fade|debounc|spinner)", re.I)
_RAISED = re.compile(r"\b(?:raises?|throws?|logs|fails with):? [\"“][^\"”]*", re.I)
_BEHAVIOUR = re.compile(
    r"\b(?:when\w*|if|once|only|must|should|cannot|can|may|unless|now|(?:allow|reject|refus|"
    r"requir|limit|cap|expir|retr[iy]|accept|block|lock|show|display|hid|truncat|warn|skip|"
    r"validat|enforc|ensur|support|appl[iy]|prevent|delet|get|wait|keep|check)\w{0,4}|free)\b",
    re.I,
)


def values_to_try(sentence: str, *, strict: bool) -> list[str]:
    """What to try for each limit, such as "9, 10 and 11".

    `strict` is for an author's own account, where most numbers describe the work, not a rule.
    """
    if len(sentence) > LONGEST_SENTENCE or _MEASURED.search(sentence):
        return []
    if strict and not _BEHAVIOUR.search(sentence):
        return []
    sentence = _RAISED.sub("", sentence)
    found = [*_led(sentence, strict), *_trailed(sentence, strict)]
    return list(dict.fromkeys(values for _, values in sorted(found)))


def _led(sentence: str, strict: bool) -> Iterator[tuple[int, str]]:
    for lead in _LEAD.finditer(sentence):
        first = quantities.read(sentence, lead.end())
        if not first:
            continue
        amount, end = first
        if lead["range"]:
            joint = re.match(r"(?: [a-z]{1,20})? and ", sentence[end:])
            second = quantities.read(sentence, end + joint.end()) if joint else None
            if second and _is_amount(sentence, *second):
                yield lead.start(), amount.ends(second[0])
        elif _is_limit(sentence, amount, end, strict) and _fits(lead, amount, end, strict):
            yield lead.start(), amount.around()


def _trailed(sentence: str, strict: bool) -> Iterator[tuple[int, str]]:
    read_to = 0
    for start in _START.finditer(sentence):
        if start.start() >= read_to and (found := quantities.read(sentence, start.start())):
            amount, read_to = found
            if _TRAIL.match(sentence, read_to) and _is_limit(sentence, amount, read_to, strict):
                yield start.start(), amount.around()


def _fits(lead: re.Match[str], amount: Quantity, end: int, strict: bool) -> bool:
    word, before = lead[0].lower().strip(), lead.string[: lead.start()]
    if word == "after":
        counts_tries = amount.unit.endswith(("attempts", "tries", "failures", "logins"))
        return amount.kind is UnitKind.DURATION or counts_tries
    if word.startswith("within"):
        return not amount.is_bare
    if lead["vague"]:
        if re.search(r"\b(?:spread|split|iterat\w+|loops?|all|just|well) $", before):
            return False
        ends_clause = re.match(r"[.,;)]|$| (?:is|are|can\w*|gets?|must)\b", lead.string[end:])
        return not amount.is_bare or bool(ends_clause) or (not strict and amount.value > 3)
    if lead["sign"] and amount.is_bare:
        # Beside an identifier it is code, and with a decimal point most often a version.
        return amount.step == 1 and not re.search(r"[_.()\]@-]\w* ?$", before)
    return True


def _is_limit(sentence: str, amount: Quantity, end: int, strict: bool) -> bool:
    # "At least one" and "more than zero" mostly mean "some".
    means_some = amount.kind is UnitKind.COUNT and amount.value in (0, 1)
    if amount.kind is UnitKind.DURATION and _is_fleeting(sentence, amount):
        return False
    return not (strict and means_some) and _is_amount(sentence, amount, end)


def _is_fleeting(sentence: str, amount: Quantity) -> bool:
    """Nobody can time these by hand, or would gain by it."""
    unit = amount.unit.lower()
    if unit == "ms" or unit.startswith("milli"):
        return True
    return unit.startswith("s") and (amount.value < 10 or bool(_COSMETIC.search(sentence)))


def _is_amount(sentence: str, amount: Quantity, end: int) -> bool:
    if not amount.is_bare:
        return True
    is_year = 1970 <= amount.value <= 2099 and amount.value != 2000
    nearby = sentence[max(0, end - 40) : end]
    return not (is_year or _NOT_AN_AMOUNT.match(sentence, end) or _VERSIONED.search(nearby))
