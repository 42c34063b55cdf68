"""Filters that are more than a word: several tags, what to leave out, and the order."""

from collections.abc import Iterator
from typing import Any

from bot.language.lexicon import PRIORITIES
from bot.language.matching.sentence import Match, Span

Fields = dict[str, Any]
_SORTS = ("priority", "oldest", "newest", "assignee", "due")
_OPPOSITES: dict[str, Fields] = {
    "repeating": {"repeating": False},
    "overdue": {"overdue": False},
    "undated": {"dated": True},
    "completed": {"status": "pending"},
}


def narrowings(words: Span) -> Iterator[tuple[Span, Fields]]:
    """Each phrase with its filter. Where two overlap, the earlier one here is meant."""
    for found in words.find_all("sorted_by"):
        yield found.span, {"sort": next(name for name in _SORTS if name in found)}
    left_out = words.find_all("left_out")
    if left_out:
        yield words.between(left_out[0].span.start, left_out[0].span.stop), _without(left_out)
        yield from ((each.span, {}) for each in left_out[1:])
    spared = {at for each in left_out for at in each.span.places}
    tags = [each for each in words.find_all("a_tag") if each.span.start not in spared]
    if len(tags) > 1:
        between = words.between(tags[0].span.start, tags[-1].span.stop)
        is_any = between.find("either_tag") and not words.find("both_tags")
        yield between, {"any_tags" if is_any else "all_tags": [each.span.key for each in tags]}
    for found in words.find_all("two_priorities"):
        yield found.span, {"without_priority": next(level for level in PRIORITIES if level not in found)}


def _without(phrases: list[Match]) -> Fields:
    fields: Fields = {}
    if tags := [tag.key for each in phrases for tag in each.all("tag")]:
        fields["without_tags"] = tags
    if words := [each["words"].literal for each in phrases if each["words"]]:
        fields["without_words"] = " ".join(words)
    for each in phrases:
        fields |= next(({"without_priority": level} for level in PRIORITIES if level in each), {})
        fields |= next((opposite for label, opposite in _OPPOSITES.items() if label in each), {})
    return fields
