"""Cuts the date, priority, tags and note out of a new todo's words. What is left is its title, as it was typed."""

import re
from collections.abc import Sequence
from dataclasses import replace

from bot.commands import Add
from bot.language.dates.judge import is_meant
from bot.language.dates.scan import Phrase, dates_in, whole_date
from bot.language.lexicon import PERIODS, PRIORITIES
from bot.language.matching.sentence import Match, Span
from todo_mcp.models import TAG_LIMIT, TITLE_LIMIT, Priority

_CODE = re.compile(r"#[A-Z]+-\d+|#(?=.*\d)[0-9a-fA-F]{6}")  # a ticket or a colour
_BEYOND_ANY_TITLE = 2 * TITLE_LIMIT  # tokens; it will be refused, so its dates are not worth finding


def literal(span: Span) -> str:
    """The person's words on one line, without quotes that wrap all of them."""
    quoted = len(span) == 1 and span.tokens[0].shapes[:1] in (("@quote",), ("@code",))
    return " ".join((span.text[1:-1] if quoted else span.text).split())


def priority_in(found: Match) -> Priority | None:
    return next((level for level in PRIORITIES if level in found), None)


def tags_in(found: Match) -> tuple[str, ...]:
    """Tags, and the names of lists, which stand for tags."""
    tags = [span.text.lstrip("#").lower() for span in found.all("tag")]
    for span in found.all("list_name"):
        if name := span.without("whole_list", "whole_list").key.replace("'", "").replace(" ", "-"):
            tags.append("shopping" if name == "buy" else name[:TAG_LIMIT])  # "my to buy list"
    return tuple(dict.fromkeys(tags))


def new_todo(words: Span, *, date: Phrase | None = None, framed: bool = False) -> Add:
    """`date` is one that the sentence gave outside these words."""
    description = None
    if (heading := words.find("note_heading")) and words.before(heading.span) and words.after(heading.span):
        words, description = words.before(heading.span), literal(words.after(heading.span))
    if len(words) > _BEYOND_ANY_TITLE:
        return Add(words.text)
    if words.match("counted"):
        return Add("", description)  # "add these three" gives no time
    if (pointer := words.prefix("pointer")) and (pointed_date := whole_date(words.after(pointer.span))):
        return Add("", description, when=pointed_date.when, points=True)  # "add this by friday"
    cut: list[Span] = []
    tags: list[str] = []
    for mention in words.find_all("tag_mention"):
        if _is_a_tag(mention, words):
            cut.append(mention.span)
            tags += tags_in(mention)
    words, priority = _without_priority(_trimmed(words, cut), cut)
    if date := _cut_dates(words, date, cut, framed):
        words = _trimmed(words, cut)
        if not priority:  # it may stand before the date
            words, priority = _without_priority(words, cut)
    if date and (hint := words.find("hints_at_period")) and "clock" in date.parts:  # "dinner friday at 8"
        date = replace(date, parts={"period": PERIODS["evening" if "evening" in hint else "morning"]} | date.parts)
    if date and date.span.stop <= words.start:
        words = words.after(link.span) if (link := words.prefix("after_a_date")) else words
    todo = Add("", description, priority, date.when if date else None, tuple(dict.fromkeys(tags)))
    if not words or words.match("placeholder"):
        return replace(todo, points=bool(words.match("pointer")))
    return replace(todo, title=_joined(words, cut))


def _is_a_tag(mention: Match, words: Span) -> bool:
    word, after = mention["tag"].text, words.after(mention.span)
    if word[0] != "#":
        return ":" in mention.span.key or not after
    # "ask in #help about…"
    is_a_place = mention.span.preceding.match("takes_a_place") and after.prefix("about_an_event")
    return not (is_a_place or _CODE.fullmatch(word))


def _cut_dates(words: Span, date: Phrase | None, cut: list[Span], framed: bool) -> Phrase | None:
    """Takes the deadline or else the last date, and any other that completes it. The rest stay in the title."""
    for phrase in sorted(
        dates_in(words), key=lambda each: (_is_the_deadline(each, words), each.span.start), reverse=True
    ):
        if is_meant(phrase, _trimmed(words, cut), framed=framed) and (
            joined := date.joined(phrase) if date else phrase
        ):
            if date and ((joined.when.impossible and not date.when.impossible) or _is_a_purpose(phrase, date)):
                continue
            date = joined if date and date.span.stop <= words.start else replace(joined, span=phrase.span)
            cut.append(_with_brackets(phrase.span, words))
    return date


def _is_a_purpose(phrase: Phrase, date: Phrase) -> bool:
    """True for the second date in "tonight, pack for tomorrow"."""
    return bool(date.parts.get("today") and phrase.lead.prefix("for") and "clock" not in phrase.parts)


def _is_the_deadline(phrase: Phrase, words: Span) -> bool:
    """True for the first date in "RSVP by friday for the party on the 20th"."""
    return bool(words.after(phrase.span).prefix("about_an_event"))


def _with_brackets(part: Span, words: Span) -> Span:
    opens, closes = words.before(part).suffix("opening_bracket"), words.after(part).prefix("closing_bracket")
    return part.between(part.start - 1, part.stop + 1) if opens and closes else part


def _without_priority(words: Span, cut: Sequence[Span]) -> tuple[Span, Priority | None]:
    if (aside := words.suffix("priority_aside")) and (rest := words.before(aside.span)):
        bare = aside.span.match("priority_mark") or aside.span.key.startswith(("a ", "as "))
        if aside.span.is_whole_words() or not bare:
            describes = bare and rest.suffix("takes_adjective") and aside.span.key != "asap"
            describes = describes or (aside.span.prefix("plain_and") and rest.suffix("priority_mark"))  # "P0 and P1"
            if not describes and not (aside.span.key.startswith("as ") and rest.find("judges")):
                return _trimmed(rest, cut), priority_in(aside)
    if (heading := words.prefix("priority_heading")) and (rest := words.after(heading.span)):
        adjective = heading.span.suffix("everyday_adjective") or not rest.is_whole_words()
        if "set_off" in heading or not adjective or rest.prefix("task_verb"):
            return _trimmed(rest, cut), priority_in(heading)
    return words, None


def _trimmed(words: Span, cut: Sequence[Span]) -> Span:
    """Less the cut parts at either end, and the punctuation that set them off."""
    while True:
        start, stop = words.start, words.stop
        for part in cut:
            start = part.stop if part.start <= start < part.stop else start
            stop = part.start if part.start < stop <= part.stop else stop
        smaller = words.between(start, stop)
        if (edge := smaller.prefix("title_edge")) and (start > words.start or edge.span.is_whole_words()):
            smaller = smaller.after(edge.span)
        smaller = smaller.without(closing="dangling" if stop < words.stop else "title_edge")
        if len(smaller) == len(words):
            return words
        words = smaller


def _joined(words: Span, cut: Sequence[Span]) -> str:
    inner = sorted((part for part in cut if words.start < part.start < words.stop), key=lambda part: part.start)
    title = ""
    for part in (*inner, None):
        piece = words.before(part) if part else words
        if not inner:
            return literal(piece)
        title += piece.text if piece.prefix("title_edge") and piece.text[0] != "-" else f" {piece.text}"
        words = words.after(part) if part else words
    return " ".join(title.replace(",,", ",").split())
