"""Cuts a line into clauses, once."""

from itertools import pairwise

from bot.language.addressees import doer_phrases
from bot.language.learned import BOUNDARIES, Features
from bot.language.marks import Line, command_cue, tense
from bot.language.matching.sentence import Match, Span

SPLIT, WHOLE = "split", "whole"
_TO_SPLIT, _TO_CUT_A_TITLE = 0.5, 0.97
_IN_SIGHT = 14  # tokens on either side of a boundary


def clauses_of(line: Line) -> list[Span]:
    starts, found = [0], boundaries(line)
    adding, listing = (line.words.find(rule) if found else None for rule in ("means_to_add", "opens_a_list"))
    for boundary, stop in found:
        before, after = line.words.between(starts[-1], boundary.start), line.words.between(boundary.stop, stop)
        follows_add = _follows_an_add(line, boundary, adding)
        if not before or _belong_together(before, after, in_one_add=follows_add and not listing):
            continue
        needed = _chance_needed(line, before, boundary, after, follows_add, listing)
        is_sure = _is_sure_to_split(line, before, boundary, after, follows_add, adding)
        if is_sure or BOUNDARIES.chances(features(line, boundary, starts[-1], stop))[SPLIT] >= needed:
            starts.append(boundary.stop - len(boundary.without("sign")))
    return [line.words.between(*bounds) for bounds in pairwise([*starts, len(line.words)])]


def _follows_an_add(line: Line, boundary: Span, adding: Match | None) -> bool:
    return line.is_a_plain_add or bool(boundary.key == "and" and adding and adding.span.stop < boundary.start)


def _is_sure_to_split(
    line: Line, before: Span, boundary: Span, after: Span, follows_add: bool, adding: Match | None
) -> bool:
    """The cuts that are made whatever the weights say."""
    if after.prefix("another_doer") and doer_phrases(before):
        return True
    if not follows_add and _repeats_its_form(before, after):
        return True
    return _opens_the_first_add(line, boundary, after, adding) or _follows_news_of_another(
        line, before, boundary, after
    )


def _repeats_its_form(before: Span, after: Span) -> bool:
    """As in "give the deck to @ana and the brief to @ben", and "done 1 and done 2"."""
    if before.suffix("to_an_owner") and after.without(closing="padding").suffix("to_an_owner"):
        return True
    return bool(before.suffix("ids") and after.prefix("acts_on_a_todo") and after.find("ids"))


def _opens_the_first_add(line: Line, boundary: Span, after: Span, adding: Match | None) -> bool:
    """A new sentence such as "add call the bank" is a request of its own, unlike "add it"."""
    if not (adding and adding.span.start == after.start and (verb := after.prefix("plain_add"))):
        return False
    names_a_task = any(line.own[at] for at in after.places) and not after.after(verb.span).prefix("points_back")
    return names_a_task and boundary.key.startswith((".", "!"))


def _follows_news_of_another(line: Line, before: Span, boundary: Span, after: Span) -> bool:
    """As in "the deck is sent. Move the demo to monday"."""
    if not (boundary.key.startswith((".", "!")) and after.prefix("acts_on_a_todo")):
        return False
    named = {line.nearest_todo(side.places) for side in (before, after)}
    return len(named) > 1 and all(named) and line.has_past_tense(before.places)


def _belong_together(before: Span, after: Span, in_one_add: bool) -> bool:
    """True for the steps of one todo, and for a title's lone last word, as in "call and reschedule"."""
    if _lists_steps(before) and not after.prefix("acts_on_a_todo"):
        return True
    if in_one_add and after.between(after.start - 1, after.stop).match("closing_doer"):
        return True  # "… and assign it to @ana"
    return in_one_add and len(after.without("sign", "sign")) == 1


def _chance_needed(
    line: Line, before: Span, boundary: Span, after: Span, follows_add: bool, listing: Match | None
) -> float:
    """How sure the weights must be to cut here."""
    if listing and listing.span.stop <= boundary.start:
        return 0.0 if boundary.key.startswith((",", ";")) else _TO_SPLIT
    return _TO_CUT_A_TITLE if follows_add and not _are_set_apart(line, before, after) else _TO_SPLIT


def _lists_steps(words: Span) -> bool:
    is_headed = (heading := words.find("heads_steps")) and ":" in words.after(heading.span).key.split()
    return bool(is_headed or (words.without("padding").prefix("into_steps") and words.find("into")))


def possible_starts(line: Line) -> list[int]:
    """Every place where a clause could start, on any list."""
    after_a_break = {each.span.stop for each in line.words.find_all("joint")}
    return sorted(after_a_break | {each.span.start for each in line.words.find_all("new_command") if each.span.start})


def _are_set_apart(line: Line, before: Span, after: Span) -> bool:
    """After "add", more words are the same todo unless they open with a command, or each side has its date."""
    return bool(after.prefix("acts_on_a_todo") or (line.dates_within(before) and line.dates_within(after)))


def boundaries(line: Line) -> list[tuple[Span, int]]:
    """Where a clause could end, and where the words after that reach the next such place.

    A boundary is punctuation, "and" and the like, or nothing at all before a command that was dictated.
    """
    words = line.words
    spoken = [each.span for each in words.find_all("joint") if each.span.start not in line.dated]
    found = [
        boundary
        for boundary in spoken
        if boundary.start > 0 and boundary.stop < words.stop and _is_between_words(boundary)
    ]
    found = [boundary for boundary in found if not _is_in_a_stored_title(boundary, line)]
    ends = {boundary.stop for boundary in spoken}
    for command in words.find_all("new_command"):
        at = command.span.start
        if at > 1 and at not in ends and (line.own[at - 1] or at - 1 in line.dated):
            found.append(words.between(at, at))
    found.sort(key=lambda boundary: boundary.start)
    return list(zip(found, [*(boundary.start for boundary in found[1:]), words.stop], strict=False))


def _is_in_a_stored_title(boundary: Span, line: Line) -> bool:
    around = boundary.between(boundary.start - 1, boundary.stop + 1).text.casefold()
    return line.stored[boundary.stop] and any(around in todo.title.casefold() for todo in line.todos)


def _is_between_words(boundary: Span) -> bool:
    """False for the dot of "example.com"."""
    tokens = boundary.sentence.tokens
    return (
        tokens[boundary.stop - 1].end < tokens[boundary.stop].start
        or tokens[boundary.start - 1].end < tokens[boundary.start].start
    )


def features(line: Line, boundary: Span, start: int, stop: int) -> Features:
    """`start` is that of the clause so far."""
    forms, sign = line.forms, boundary.key
    left, right = (
        range(max(start, boundary.start - _IN_SIGHT), boundary.start),
        range(boundary.stop, min(stop, boundary.stop + _IN_SIGHT)),
    )
    before, after = _summary(line, left), _summary(line, right)
    first = _word_class(line, boundary.stop)
    opening = f"{command_cue(line.marks[0]) or forms[0]} {start > 0}"
    named = [line.nearest_todo(side) for side in (left, right)]
    return [
        f"sign:{sign} {first}",
        f"next:{forms[boundary.stop]}",
        f"next2:{' '.join(forms[boundary.stop : boundary.stop + 2])}",
        f"next3:{' '.join(_word_class(line, at) for at in right[:3])}",
        f"last:{forms[boundary.start - 1]} {sign}",
        f"classes:{_word_class(line, boundary.start - 1)} {sign} {first}",
        f"opening:{opening} {first}",
        f"todos:{bool(named[0])} {bool(named[1])} {named[0] == named[1]} {first}",
        f"lengths:{min(len(left), 5)} {min(len(right), 5)}",
        f"more:{stop < len(forms)} {sign} {first}",
        f"sides:{' '.join(before)} / {' '.join(after)}",
        *(f"both:{one} {other}" for one in before for other in after),
        *{f"left:{forms[at]}" for at in left},
        *{f"right:{forms[at]}" for at in right},
        *{f"line:{forms[at]} {sign} {first}" for at in range(min(boundary.start, 4))},
    ]


def _summary(line: Line, places: range) -> list[str]:
    found = {command_cue(line.marks[at]) for at in places} | {
        "past" for at in places if tense(line.forms[at]) == "past"
    }
    found |= {
        mark for at in places for mark in line.marks[at] if mark in ("@high", "@low", "change", "negation", "todo")
    }
    facts = {
        "date": line.dated.intersection(places),
        "own": any(line.own[at] for at in places),
        "stored": line.nearest_todo(places),
        "person": any(line.forms[at] == "@user" for at in places),
    }
    return sorted(found - {""} | {fact for fact, holds in facts.items() if holds}) or ["none"]


def _word_class(line: Line, at: int) -> str:
    marks, form = line.marks[at], line.forms[at]
    if at in line.dated or "function_word" in marks:
        return "date" if at in line.dated else form
    return command_cue(marks) or (marks[0] if marks else tense(form) or ("own" if form.isalpha() else form))
