"""Numbers as English prose writes them: "1,000", "2.5", "10k", "twenty-five"."""

import re
from decimal import Decimal

_SMALL = (
    "zero|one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|thirteen|fourteen|"
    "fifteen|sixteen|seventeen|eighteen|nineteen"
)
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_VALUES = {word: value for value, word in enumerate(_SMALL.split("|"))} | {
    word: 10 * value for value, word in enumerate(_TENS.split("|"), start=2)
}
_FACTORS = {"dozen": 12, "hundred": 100}
_GROUPS = {"k": 1000, "thousand": 1000, "million": 10**6, "billion": 10**9}

_SCALE = r"(?:dozen|hundred|thousand|million|billion)\b"
_BELOW_100 = rf"(?:(?:{_TENS})(?:[- ](?:{_SMALL}))?|{_SMALL})\b"
_WORDS = (
    rf"(?:{_BELOW_100}|a(?= {_SCALE}))"
    rf"(?: {_SCALE}(?: (?:and )?{_BELOW_100})?){{0,4}}"
)
_DIGITS = (
    r"-?(?:[1-9]\d{0,2}(?:,\d{3}){1,4}|[1-9]\d{0,11}|0)(?:\.\d{1,4}|,\d\d)?"
    rf"(?:k\b| {_SCALE})?"
)
# Atomic, and never followed by more of a version, date, time, fraction or range.
NUMBER = rf"(?>{_DIGITS}|{_WORDS})(?![.,:/]?\d)"


def value_of(number: str) -> Decimal:
    """`number` is a match of NUMBER. Its decimal places are kept."""
    plain = re.sub(r",(?=\d{3})", "", number.casefold()).replace(",", ".")
    total = group = Decimal(0)
    for word in re.findall(r"-?\d[\d.]*|[a-z]+", plain):
        if word in _GROUPS:
            total, group = total + int((group or 1) * _GROUPS[word]), Decimal(0)
        elif word in _FACTORS:
            group = Decimal(int((group or 1) * _FACTORS[word]))
        else:
            group += _VALUES.get(word, 0) if word.isalpha() else Decimal(word)
    return total + group
