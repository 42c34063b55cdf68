"""Cuts a line into clauses, once."""

from itertools import pairwise

from bot.language.learned import JOINTS, Features
from bot.language.marks import Line, command_cue, tense
from bot.language.matching.sentence import Span

SPLIT, WHOLE = "split", "whole"
_TO_SPLIT, _TO_CUT_A_TITLE = 0.5, 0.97
_IN_SIGHT = 14  # tokens on either side of a joint


def clauses_of(line: Line) -> list[Span]:
    starts, found = [0], joints(line)
    adding, listing = (line.words.find(rule) if found else None for rule in ("means_to_add", "opens_a_list"))
    for joint, stop in found:
        before, after = line.words.between(starts[-1], joint.start), line.words.between(joint.stop, stop)
        follows_add = line.is_a_plain_add or (joint.key == "and" and adding and adding.span.stop < joint.start)
        if listing and listing.span.stop <= joint.start:
            needed = 0.0 if joint.key.startswith((",", ";")) else _TO_SPLIT
        else:
            needed = _TO_CUT_A_TITLE if follows_add and not _are_set_apart(line, before, after) else _TO_SPLIT
        if before and JOINTS.chances(features(line, joint, starts[-1], stop))[SPLIT] >= needed:
            starts.append(joint.stop - len(joint.without("sign")))
    return [line.words.between(*bounds) for bounds in pairwise([*starts, len(line.words)])]


def _are_set_apart(line: Line, before: Span, after: Span) -> bool:
    """After "add", more words are the same todo unless they open with a command, or each side has its date."""
    return bool(after.prefix("acts_on_a_todo") or (line.dates_within(before) and line.dates_within(after)))


def joints(line: Line) -> list[tuple[Span, int]]:
    """Where a clause could end, and where the words after that reach the next such place.

    A joint is punctuation, "and" and the like, or nothing at all before a command that was dictated.
    """
    words = line.words
    spoken = [each.span for each in words.find_all("joint") if each.span.start not in line.dated]
    found = [joint for joint in spoken if joint.start > 0 and joint.stop < words.stop and _is_between_words(joint)]
    found = [joint for joint in found if not _is_in_a_stored_title(joint, line)]
    ends = {joint.stop for joint in spoken}
    for command in words.find_all("new_command"):
        at = command.span.start
        if at > 1 and at not in ends and (line.own[at - 1] or at - 1 in line.dated):
            found.append(words.between(at, at))
    found.sort(key=lambda joint: joint.start)
    return list(zip(found, [*(joint.start for joint in found[1:]), words.stop], strict=False))


def _is_in_a_stored_title(joint: Span, line: Line) -> bool:
    around = joint.between(joint.start - 1, joint.stop + 1).text.casefold()
    return line.stored[joint.stop] and any(around in todo.title.casefold() for todo in line.todos)


def _is_between_words(joint: Span) -> bool:
    """False for the dot of "example.com"."""
    tokens = joint.sentence.tokens
    return (
        tokens[joint.stop - 1].end < tokens[joint.stop].start or tokens[joint.start - 1].end < tokens[joint.start].start
    )


def features(line: Line, joint: Span, start: int, stop: int) -> Features:
    """`start` is that of the clause so far."""
    forms, sign = line.forms, joint.key
    left, right = (
        range(max(start, joint.start - _IN_SIGHT), joint.start),
        range(joint.stop, min(stop, joint.stop + _IN_SIGHT)),
    )
    before, after = _summary(line, left), _summary(line, right)
    first = _word_class(line, joint.stop)
    opening = f"{command_cue(line.marks[0]) or forms[0]} {start > 0}"
    named = [line.nearest_todo(side) for side in (left, right)]
    return [
        f"sign:{sign} {first}",
        f"next:{forms[joint.stop]}",
        f"next2:{' '.join(forms[joint.stop : joint.stop + 2])}",
        f"next3:{' '.join(_word_class(line, at) for at in right[:3])}",
        f"last:{forms[joint.start - 1]} {sign}",
        f"classes:{_word_class(line, joint.start - 1)} {sign} {first}",
        f"opening:{opening} {first}",
        f"todos:{bool(named[0])} {bool(named[1])} {named[0] == named[1]} {first}",
        f"lengths:{min(len(left), 5)} {min(len(right), 5)}",
        f"more:{stop < len(forms)} {sign} {first}",
        f"sides:{' '.join(before)} / {' '.join(after)}",
        *(f"both:{one} {other}" for one in before for other in after),
        *{f"left:{forms[at]}" for at in left},
        *{f"right:{forms[at]}" for at in right},
        *{f"line:{forms[at]} {sign} {first}" for at in range(min(joint.start, 4))},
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
    }
    return sorted(found - {""} | {fact for fact, holds in facts.items() if holds}) or ["none"]


def _word_class(line: Line, at: int) -> str:
    marks, form = line.marks[at], line.forms[at]
    if at in line.dated or "function_word" in marks:
        return "date" if at in line.dated else form
    return command_cue(marks) or (marks[0] if marks else tense(form) or ("own" if form.isalpha() else form))
