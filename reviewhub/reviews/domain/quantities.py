"""An amount as English prose writes it, with its unit and the values on either side."""

import re
from dataclasses import dataclass, replace
from decimal import Decimal
from enum import Enum, auto

_CODES = "usd|eur|gbp|chf|cad|aud|nzd|sek|nok|dkk|pln|inr|cny|brl|mxn|jpy|krw"
_WITHOUT_CENTS = re.compile(r"[¥₩]|jpy|krw|yen|cent|pence", re.I)
_SIGN = rf"(?:US|CA?|AU?|NZ|R)?\$|[€£¥₹₩]|(?:{_CODES}) "
_NOUN = re.compile(r"(?: or (?:more|fewer))? (?P<named>(?:failed |wrong )?(?P<noun>[a-z]{3,20}))\b")
_THINGS = re.compile(
    r"(?:char|character|letter|digit|word|line|row|item|unit|product|order|file|image|photo|tag|"
    r"user|member|guest|seat|attempt|time|result|request|message|page|byte|pixel|point|token|"
    r"record|column|option|pound|mile|degree|failure|login)s|(?:re|en)?tries|people|children"
)
# One hour less one is no time at all, so a single unit is tried in the next one down.
_FINER = {
    "min": (60, "seconds"),
    "h": (60, "minutes"),
    "day": (24, "hours"),
    "week": (7, "days"),
    "year": (12, "months"),
}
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


class UnitKind(Enum):
    COUNT = auto()
    MONEY = auto()
    DURATION = auto()
    MEASURE = auto()


_UNITS = {
    UnitKind.MONEY: rf"[$€£¥₹₩]|{_CODES}|dollars?|euros?|yen|rupees?|cents?|pence",
    UnitKind.DURATION: (
        r"(?:business |working |calendar )?"
        r"(?:(?:millisecond|second|sec|minute|min|hour|hr|day|week|month|year)s?|ms|s|h)"
    ),
    UnitKind.MEASURE: (
        r"%|percent|per cent|[kmgt]i?b|(?:kilo|mega|giga)bytes?|px|rem|kg|g|lbs?|km|cm|mm|ml|°[cf]?"
    ),
}
_UNIT = "|".join(_UNITS.values())
_QUANTITY = re.compile(
    rf"(?P<sign>{_SIGN})?(?:(?P<number>{NUMBER})|an?(?= (?:minute|hour|day|week|month|year)\b))"
    rf"(?:[ -]?(?P<unit>{_UNIT}))?(?![\w%/]|-\d)",
    re.I | re.A,
)


@dataclass(frozen=True, slots=True)
class Quantity:
    value: Decimal
    kind: UnitKind = UnitKind.COUNT
    sign: str = ""
    unit: str = ""

    @property
    def is_bare(self) -> bool:
        return not (self.sign or self.unit)

    @property
    def step(self) -> Decimal:
        if self.kind is UnitKind.MONEY and not _WITHOUT_CENTS.search(self.sign + self.unit):
            return min(Decimal("0.01"), self._last_place)
        return self._last_place

    @property
    def _last_place(self) -> Decimal:
        return Decimal(1).scaleb(int(self.value.as_tuple().exponent))

    def around(self) -> str:
        """Such as "9, 10 and 11 items"."""
        if self.value == self.step == 1 and self.kind in (UnitKind.DURATION, UnitKind.MEASURE):
            for start, (count, unit) in _FINER.items():
                if self.unit.lower().startswith(start):
                    return replace(self, value=Decimal(count), unit=unit).around()
            return f"just under, exactly and just over {self._listed([self.value])}"
        return self._listed([self.value - self.step, self.value, self.value + self.step])

    def ends(self, high: "Quantity") -> str:
        """Both ends of the range from here to `high`, and one step outside each."""
        low = replace(high, value=self.value) if self.is_bare else self
        high = replace(low, value=high.value) if high.is_bare else high
        if low.unit.rstrip("s") != high.unit.rstrip("s"):
            return f"{low.around()}, then {high.around()}"
        step = min(low.step, high.step)
        values = [low.value - step, low.value, high.value, high.value + step]
        return high._listed(values, step)

    def _listed(self, values: list[Decimal], step: Decimal | None = None) -> str:
        cannot_be_negative = self.kind is UnitKind.DURATION or (
            self.kind is UnitKind.COUNT and self.unit
        )
        if cannot_be_negative and values[1:] and values[1] >= 0:
            values = [value for value in values if value >= 0]
        places = -int((step or self.step).as_tuple().exponent)
        mark = "%" if self.unit == "%" else ""
        *others, last = (
            f"{'-' if value < 0 else ''}{self.sign}{abs(value):,.{places}f}{mark}"
            for value in values
        )
        listed = f"{', '.join(others)} and {last}" if others else last
        return listed if mark else f"{listed} {self.unit}".rstrip()


def read(text: str, start: int) -> tuple[Quantity, int] | None:
    """The quantity that begins at `start`, and where it ends."""
    found = _QUANTITY.match(text, start)
    if not found:
        return None
    value = value_of(found["number"] or "one")
    sign, unit = found["sign"] or "", found["unit"] or ""
    if sign:
        return Quantity(value, UnitKind.MONEY, sign), found.end()
    for kind, pattern in _UNITS.items():
        if re.fullmatch(pattern, unit, re.I):
            return Quantity(value, kind, unit=unit), found.end()
    noun = _NOUN.match(text, found.end())
    # An unknown word in -s may be a verb: "more than ten gets a discount".
    if noun and _THINGS.fullmatch(noun["noun"]):
        end = found.end() if noun[0].startswith(" or ") else noun.end()
        return Quantity(value, unit=noun["named"]), end
    return Quantity(value), found.end()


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
