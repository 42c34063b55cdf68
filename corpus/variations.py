"""More examples, made by putting the corpus's own titles, dates and clauses together in other ways.

They teach the weights that a title can be any words, and that any request can follow another.
"""

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise
from random import Random

from bot.language.clause import FRAME, NAME, TITLE, WHEN
from bot.language.grammar import GRAMMAR
from corpus.examples import Example

_JOINED = ("add", "complete", "move", "delete", "priority", "archive")
_JOINTS = [(".", ""), (",", ""), (";", ""), ("", "and "), ("", "and "), (",", "and "), (".", "also "), (",", "then ")]
_JOINED_SHARE = 0.3
_COMMANDS = ("show", "inspect", "delete", "rename", "archive", "mute", "priority", "note", "tag", "clear", "snooze")
_TIMES_VARIED = 12
_ALONE = 2  # one title in this many also comes with no command


def recombined(examples: Sequence[Example]) -> list[Example]:
    """Each add with another's title and date, each title after a plain "add", and some titles alone."""
    chance, made = Random(0), []
    adds = [each for each in examples if _is(each, "add") and len(_texts(each, TITLE)) == 1]
    titles = [title for each in adds for title in _texts(each, TITLE)]
    dates = [found[0] for each in adds if len(found := _texts(each, WHEN)) == 1]
    for example, title in zip(adds, titles, strict=True):
        others = {TITLE: chance.choice(titles)}
        others |= {WHEN: chance.choice(dates)} if len(_texts(example, WHEN)) == 1 else {}
        pieces = _swapped(example, others)
        dated = [(" ", FRAME), (chance.choice(dates), WHEN)] if chance.random() < 0.4 else []
        made += [_with(example, pieces), _with(example, [("add ", FRAME), (title, TITLE), *dated])]
    alone = [_with(each, [(title, TITLE)]) for each, title in list(zip(adds, titles, strict=True))[::_ALONE]]
    tasks = [each for each in alone if _is_a_task(each.text)]
    return made + [replace(each, parts=[replace(each.parts[0], kind="bare")]) for each in tasks]


def of_teams(examples: Sequence[Example]) -> list[Example]:
    """Each way to give out work, again with other new titles or with other todos that are on a list."""
    chance, made = Random(0), []
    giving = [each for each in examples if _is(each, "ask", "volunteer") and len(_texts(each, TITLE)) == 1]
    titles = [title for each in giving if _is_a_task(title := _texts(each, TITLE)[0])]
    for example in (each for each in giving if _texts(each, TITLE)[0] in titles):
        made.append(_with(example, _swapped(example, {TITLE: chance.choice(titles)})))
    named = [each for each in examples if _is(each, "assign", "steps") and _names_one_todo(each)]
    for example in named:
        for other in chance.sample(named, 2):
            made.append(replace(_with(example, _swapped(example, {NAME: _texts(other, NAME)[0]})), todos=other.todos))
    return made


def _names_one_todo(example: Example) -> bool:
    return len(example.parts[0].meant) == len(_texts(example, NAME)) == 1


def _is_a_task(text: str) -> bool:
    return text.split()[0] in GRAMMAR.cues["task_verb"]


def joined(examples: Sequence[Example]) -> list[Example]:
    """Two messages about one list, sent as one."""
    chance = Random(0)
    pairs = pairwise(each for each in examples if _is(each, *_JOINED))
    chosen = [pair for pair in pairs if pair[0].todos is pair[1].todos and chance.random() < _JOINED_SHARE]
    return [_joined(*pair, *chance.choice(_JOINTS)) for pair in chosen]


def unmatched(examples: Sequence[Example]) -> list[Example]:
    """A command means the same where no todo matches it. So does some news."""
    commands = [each for each in examples if _is(each, *_COMMANDS)][::2]
    return [
        replace(each, todos=[]) for each in commands + [each for each in examples if _is(each, "complete", "move")][::5]
    ]


def plain_commands(examples: Sequence[Example]) -> list[Example]:
    """The plain forms must hold for any todo, so each comes again with other names, on their lists and off them."""
    chance, made = Random(0), []
    named = [each for each in examples if _is(each, "delete", "move", "priority") and each.parts[0].meant]
    others = {NAME: named, TITLE: [each for each in examples if _is(each, "add")]}
    others = {role: [each for each in found if len(_texts(each, role)) == 1] for role, found in others.items()}
    for example in (each for each in examples if each.writer == "commands"):
        made += [example] * (_TIMES_VARIED // 2)
        role = TITLE if _is(example, "add") else NAME
        if len(example.parts) == 1 and len(_texts(example, role)) == 1 and not example.todos:
            for other in chance.sample(others[role], _TIMES_VARIED if role == NAME else _TIMES_VARIED // 3):
                varied = _with(example, _swapped(example, {role: _texts(other, role)[0]}))
                made.append(replace(varied, todos=chance.choice([[], other.todos])))
    return made


def _swapped(example: Example, texts: dict[str, str]) -> list[tuple[str, str]]:
    return [(texts.get(role, text), role) for text, role in example.parts[0].pieces]


def _is(example: Example, *kinds: str) -> bool:
    return len(example.parts) == 1 and example.parts[0].kind in kinds


def _texts(example: Example, wanted: str) -> list[str]:
    return [text for text, role in example.parts[0].pieces if role == wanted]


def _with(example: Example, pieces: list[tuple[str, str]]) -> Example:
    return replace(example, parts=[replace(example.parts[0], pieces=pieces)])


def _joined(first: Example, second: Example, closing: str, opening: str) -> Example:
    [one], [other] = first.parts, second.parts
    closing = "" if first.text[-1] in ".!?" else closing
    one, other = (
        replace(one, pieces=[*one.pieces, (closing, FRAME)]),
        replace(other, pieces=[(opening, FRAME), *other.pieces]),
    )
    return replace(first, parts=[one, other])
