"""Numbers and lengths of time, in digits or words."""

from fractions import Fraction

from bot.language.lexicon import NUMBERS, UNITS
from bot.language.matching.sentence import Match, Span
from todo_mcp.length import Length

_VAGUE = {"couple": 2, "few": 3, "several": 3}
_SECONDS = {"seconds": 1, "minutes": 60, "hours": 3600}
_DAYS = {"days": 1, "weeks": 7, "fortnights": 14}
_MONTHS = {"months": 1, "years": 12}


def number(span: Span) -> int:
    """Cardinal or ordinal: "21", "21st", "twenty first", "two thousand and eighteen"."""
    total = 0
    for token in span.tokens:
        if token.key.isdecimal():
            return int(token.key)
        total = total * 1000 if token.key == "thousand" else total + NUMBERS.get(token.key, 0)
    return total


def length(found: Match) -> Length:
    """From the `amount` and `unit` captures of the grammar's <duration>."""
    seconds = days = months = business_days = Fraction()
    units, halves = found.all("unit"), {half.start for half in found.all("and_half")}
    amounts = [_amount(span) for span in found.all("amount")] or [Fraction(1)]
    for amount, span in zip(amounts, units, strict=True):
        amount += Fraction(span.stop in halves, 2)
        unit = UNITS[span.key]
        seconds += amount * _SECONDS.get(unit, 0)
        days += amount * _DAYS.get(unit, 0)
        months += amount * _MONTHS.get(unit, 0)
        business_days += amount * (unit == "business days")
    if days < 1 or any(UNITS[span.key] == "days" for span in units):
        seconds += days % 1 * 24 * 3600
    return Length(int(seconds), int(days + months % 1 * 30), int(months), int(business_days))


def _amount(span: Span) -> Fraction:
    words = span.key.split()
    if vague := next((_VAGUE[word] for word in words if word in _VAGUE), None):
        return Fraction(vague)
    whole = Fraction(words[0]) if words[0][0].isdecimal() else Fraction(number(span))
    if "half" in words:
        return whole + Fraction(1, 2)
    if "quarter" in words or "quarters" in words:
        return (whole or Fraction(1)) / 4
    return whole if whole or words[0][0].isdecimal() else Fraction(1)
