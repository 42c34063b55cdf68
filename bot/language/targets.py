"""Reads which todos a command is aimed at. Each function serves the patterns of its name in `targets.grammar`."""

from collections.abc import Callable
from dataclasses import replace

from bot.commands import Ids, It, Matching, Named, Positions, Target
from bot.language.dates.amounts import number
from bot.language.dates.scan import dates_in, whole_date
from bot.language.details import literal, tags_in
from bot.language.filters import describe
from bot.language.matching.sentence import Match, Span

_LONGEST_RANGE = 1000
_LONGEST_NAME = 300  # tokens, more than any title has
_MOST_PARTS = 20
_POSITIONS = {"top": 0, "former": 0, "last": -1, "bottom": -1, "final": -1, "latter": -1}


def target(words: Span, *, nested: bool = False) -> Target | None:
    words = words.without("title_edge", "title_edge")
    if not words or len(words) > _LONGEST_NAME:
        return None
    verbatim, tag = literal(words), None
    words = words.without(closing="afterthought") or words
    if (place := words.suffix("off_list")) and (rest := words.before(place.span)) and is_a_todo_list(place):
        tag = next(iter(tags_in(place)), None)
        if not rest.match("all_of_it"):
            words = rest
    for found in words.readings("targets"):
        if nested and found.name == "excluding":
            continue
        if aim := _READERS[found.name](found):
            if isinstance(aim, Named):
                parts = () if nested else _parts(words)
                return replace(aim, verbatim=verbatim, tag=tag, parts=parts, explicit=aim.explicit or bool(place))
            if isinstance(aim, Matching) and aim.filter and tag:
                return replace(aim, filter=aim.filter.model_copy(update={"tag": tag}))
            return aim
    return None


def is_a_todo_list(found: Match) -> bool:
    return "list_name" not in found or "mine" in found or not found["list_name"].suffix("other_list")


def is_explicit(aim: Target | None) -> bool:
    """Whether the words can only be about a todo."""
    return aim is not None and (not isinstance(aim, Named) or aim.explicit)


def _parts(words: Span) -> tuple[Target, ...]:
    pieces = words.cut_at("and")
    if not 1 < len(pieces) <= _MOST_PARTS:
        return ()
    parts = [target(piece, nested=True) for piece in pieces]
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


def _excluding(found: Match) -> Target | None:
    whole, exceptions = target(found["whole"], nested=True), target(found["exceptions"])
    return replace(whole, excluding=(exceptions,)) if isinstance(whole, Matching) and exceptions else None


def _matching(found: Match) -> Target | None:
    described = describe(found.span)
    if not is_a_todo_list(found) or (described.unread and not (found.span.prefix("all") or found.span.find("todos"))):
        return None
    if found.span.match("item") or (
        found.span.match("filter_word") and "status" not in described.fields and "overdue" not in described.fields
    ):
        return None
    # A word that is not understood narrows the search, so that a bulk change never reaches further than was meant.
    search = " ".join(filter(None, [described.fields.get("search"), *map(literal, described.unread)]))
    wanted = described.filter(search=search or None)
    return Matching(
        wanted, count=2 if found["both"] else None, words=literal(found.span) if search or found["list_name"] else ""
    )


def _named(found: Match) -> Target | None:
    name = found["name"].without("article") or found["name"]
    date = found["date"] and whole_date(found["date"])
    if found["date"] and not (date or _is_possessive_day(found["date"]) or found["date"].match("kind")):
        return None
    if found["noun"] and not (described := describe(name)).unread and described.fields.keys() - {"search"}:
        return Matching(described.filter(), count=1)
    dates = [phrase for phrase in dates_in(name) if phrase.span.stop == name.stop or phrase.span.start == name.start]
    undated = name
    for phrase in dates:
        undated = undated.before(phrase.span) if phrase.span.stop == name.stop else undated.after(phrase.span)
    if _is_possessive_day(undated.between(undated.start, undated.start + 1)):
        undated = undated.between(undated.start + 1, undated.stop)
    return Named(
        literal(name),
        undated=literal(undated) if len(undated) < len(name) else "",
        when=date.when if date else dates[-1].when if dates else None,
        explicit=bool(found["noun"]),
    )


def _is_possessive_day(words: Span) -> bool:
    return bool(words.match("possessive_day"))


_READERS: dict[str, Callable[[Match], Target | None]] = {
    "ids": _ids,
    "positions": _positions,
    "it": lambda found: It(),
    "excluding": _excluding,
    "them": lambda found: Matching(count=2 if "both" in found.span.key else None),
    "quoted": lambda found: Named(literal(found["name"]), explicit=True),
    "matching": _matching,
    "named": _named,
}
