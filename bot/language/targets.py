"""Reads which todos some words are about: ids, places in a list, a pronoun, a filter or a name."""

from dataclasses import replace

from bot.commands import Ids, It, Matching, Named, Positions, Target
from bot.language.dates.amounts import number
from bot.language.filters import Description, describe, tags_of
from bot.language.matching.sentence import Match, Span

_LONGEST_RANGE = 1000
_LONGEST_NAME = 300  # tokens, more than any title has
_MOST_PARTS = 20
_POSITIONS = {"top": 0, "former": 0, "last": -1, "bottom": -1, "final": -1, "latter": -1}


def read_target(words: Span) -> Target | None:
    if not words or len(words) > _LONGEST_NAME:
        return None
    if (separator := words.find("except")) and isinstance(whole := _single(words.before(separator.span)), Matching):
        spared = read_target(words.after(separator.span))
        return replace(whole, excluding=(spared,)) if spared else None
    target = _single(words)
    return replace(target, parts=_parts(words)) if isinstance(target, Named) else target


def _single(words: Span) -> Target | None:
    if found := words.match("ids"):
        return None if words.preceding.key == "p" else _ids(found)  # "p1" is a priority
    if found := words.match("positions"):
        return _positions(found)
    if found := words.match("them"):
        return Matching(count=2 if found["both"] else None)
    if words.match("it"):
        return It()
    return _described(words) if words else None


def _described(words: Span) -> Target | None:
    described = describe(words)
    if words.prefix("all") or words.find("todos") or words.match("list"):
        return _matching(words, described)
    if words.find("list") and not described.unread:
        return Named(words.without("before_a_name").literal)  # "the price list task"
    if described.unread or not described.fields:
        return _named(words, described)
    is_one = bool(words.suffix("todo") or words.prefix("before_a_name"))  # "the overdue one", "today's reminder"
    return Matching(described.filter(), count=1 if is_one and not words.match("filter_word") else None)


def _matching(words: Span, described: Description) -> Matching:
    # A word that is not understood narrows the search, so that a bulk change never reaches further than was meant.
    search = " ".join(word.literal for word in described.unread)
    both = words.key.startswith("both ")
    title = words.text if search or tags_of(words) or len(words) == 1 else ""  # "all hands meeting", "packing list"
    return Matching(described.filter(search=search or None), count=2 if both else None, words=title)


def _named(words: Span, described: Description) -> Target | None:
    name, tag = words, None
    if (place := name.suffix("list")) and place.span.preceding.match("function_word") and place.span.start > name.start:
        name, tag = name.before(place.span.preceding), next(iter(tags_of(place.span)), None)  # "milk on my list"
    if (day := name.find("reminder_of_a_day")) and any(each.start < day.span.start for each in described.dated):
        name = name.after(day.span)  # "the friday reminder to pay rent"
    name = name.without("before_a_name") or name
    if ids := name.match("ids"):
        return _ids(ids)
    if noun := name.suffix("todo"):
        name = name.before(noun.span) or name
    dated = {at for span in described.dated for at in span.places}
    undated = [name.between(at, at + 1) for at in name.places if at not in dated]
    plain = " ".join(word.text for word in undated if not word.match("todo"))
    return Named(name.literal, words.literal, plain if len(undated) < len(name) else "", described.when, tag)


def _parts(words: Span) -> tuple[Target, ...]:
    pieces = words.cut_at("and")
    parts = [_single(piece) for piece in pieces] if 1 < len(pieces) <= _MOST_PARTS else []
    return () if None in parts else tuple(part for part in parts if part)


def _ids(found: Match) -> Target | None:
    ids = [number(span) for span in found.all("id")]
    bounds = [tuple(map(int, span.key.split("-"))) for span in found.all("range")]
    bounds += zip(map(number, found.all("from")), map(number, found.all("to")), strict=True)
    for low, high in bounds:
        if not 0 <= high - low < _LONGEST_RANGE:
            return None
        ids += range(low, high + 1)
    return Ids(tuple(dict.fromkeys(ids)))


def _positions(found: Match) -> Target | None:
    if found["count"]:
        count = min(number(found["count"]), _LONGEST_RANGE)
        return Positions(tuple(range(count) if _POSITIONS.get(found["edge"].key, 0) == 0 else range(-count, 0)))
    words = found.all("position")
    indexes = [-2 if " last" in span.key else _POSITIONS.get(span.key, number(span) - 1) for span in words]
    return None if any(span.key.startswith("0") for span in words) else Positions(tuple(indexes))
