"""What the weights are told: about a token, to find its role, and about a clause, to find its kind."""

from collections.abc import Sequence
from itertools import accumulate, groupby, pairwise

from bot.commands import Named
from bot.language import words
from bot.language.clause import FRAME, NAME, TITLE, WHEN, Clause
from bot.language.dates.scan import Phrase
from bot.language.learned import Features
from bot.language.marks import Line, command_cue, tense
from bot.language.matching.sentence import Span

_LONGEST = 60  # tokens; more of a pasted text says nothing new
_READ_ALIKE = {
    "bare": "add",
    "volunteer": "add",
    "restore": "reopen",
    "archive": "delete",
    "also": "instead",
    "again": "show",
    "pause": "skip",
    "extend": "move",
}


def of_tokens(line: Line, clause: Span) -> list[Features]:
    """For each token of a clause: itself, its neighbours, the date that it is in, and the commands on either side."""
    cut, count = slice(clause.start, clause.stop), len(clause)
    forms, marks = line.forms[cut], line.marks[cut]
    commands = [command_cue(each) for each in marks]
    kinds = [commands[at] or (marks[at][0] if marks[at] else tense(forms[at])) for at in range(count)]
    dated: list[Features] = [[] for _ in forms]
    for date in line.dates_within(clause):
        shared = _date_features(date, line, clause)
        for at in date.span.places:
            is_a_number = date.span.match("number")  # and so more likely an id or a count
            kinds[at - clause.start] = "lead" if at < date.lead.stop else "number" if is_a_number else "date"
            dated[at - clause.start] = [*shared, f"date:{at == date.span.start}:{at + 1 == date.span.stop}"]
    since = _latest(commands)
    until = _latest(commands[::-1])
    runs, opening = _runs_of_own_words(line, clause), next(filter(None, commands), "")
    word, kind = ["^", "^", *forms, "$", "$"], ["^", "^", *kinds, "$", "$"]
    stored, capitals = [False, *line.stored[cut], False], line.capitals[cut]
    return [
        [
            f"w:{word[at + 2]}",
            f"w-1:{word[at + 1]}",
            f"w+1:{word[at + 3]}",
            f"w-2:{word[at]} {word[at + 1]}",
            f"w+2:{word[at + 3]} {word[at + 4]}",
            f"ww-:{word[at + 1]} {word[at + 2]}",
            f"ww+:{word[at + 2]} {word[at + 3]}",
            f"k-:{kind[at]} {kind[at + 1]} {kind[at + 2]}",
            f"k+:{kind[at + 2]} {kind[at + 3]} {kind[at + 4]}",
            f"kw:{kind[at + 1]} {word[at + 2]} {kind[at + 3]}",
            f"k:{kind[at + 2]} {capitals[at]} {min(at, 2)}",
            f"stored:{stored[at]} {stored[at + 1]} {stored[at + 2]}",
            f"first:{forms[0]} {clause.start > 0}",
            f"since:{since[at]} {kind[at + 2]}",
            f"after:{since[at]} {word[at + 2]}",
            f"around:{opening} {since[at]} {until[count - at - 1]}",
            f"run:{runs[at]} {opening}",
            f"end:{min(count - at, 3)} {kind[at + 2]} {since[at]}",
            *marks[at],
            *dated[at],
            *(_before_a_mention(word[at + 2], forms[:at]) if "@user" in word[at + 2 : at + 4] else ()),
        ]
        for at in range(count)
    ]


def _before_a_mention(word: str, before: Sequence[str]) -> Features:
    """What tells a doer from a person in a title: "test the lift for @ana", but "buy a card for @ana"."""
    return [f"p-of:{form} {word}" for form in before[-7:]]


def _latest(cues: Sequence[str]) -> list[str]:
    """For each place, the last cue before it."""
    return list(accumulate(cues, lambda last, cue: cue or last, initial=""))


def _runs_of_own_words(line: Line, clause: Span) -> list[str]:
    """For a word that no matcher knows: which stretch of such words it is in, and of how many."""
    numbers, count, is_open = [], 0, False
    for at in clause.places:
        is_own = line.own[at]
        count += is_own and not is_open
        is_open = is_own or (is_open and "function_word" in line.marks[at] and at not in line.dated)
        numbers.append(count if is_own else 0)
    return [f"{min(number, 3)}/{min(count, 3)}" for number in numbers]


def of_tokens_as(kind: str, clause: Clause, tokens: Sequence[Features]) -> list[Features]:
    """The features of a clause's tokens, where it is known what kind of request it is."""
    kind, forms, dated = _READ_ALIKE.get(kind, kind), ["^", *clause.line.forms], clause.line.dated
    return [
        [
            *tokens[at - clause.words.start],
            f"as:{kind} {at in dated} {clause.line.stored[at]} {clause.line.own[at]}",
            f"as-w:{kind} {forms[at + 1]}",
            f"as-w-1:{kind} {forms[at]}",
            *(f"as-cue:{kind} {mark}" for mark in clause.line.marks[at]),
        ]
        for at in clause.words.places
    ]


def _date_features(date: Phrase, line: Line, clause: Span) -> Features:
    """What tells a due date from one that belongs to a title: "by friday", but "book flights for june 3"."""
    start, stop, lead, forms = date.span.start, date.span.stop, date.lead.key, line.forms
    before, after = forms[start - 1] if start > clause.start else "^", forms[stop] if stop < clause.stop else "$"
    after = "$" if stop + 1 == clause.stop and after in ".!?," else after
    clock = date.parts.get("clock")
    bare = bool(clock and clock.plain)
    shape = f"{' '.join(piece.name for piece in date.pieces[:2])} {bare}"
    follows = after if after == "$" else " ".join(line.marks[stop][:1])
    is_last = date is line.dates[-1]
    is_titled = date.span.after(date.lead).text.istitle() and any(line.capitals[date.lead.stop : stop])
    return [
        f"d:{shape}",
        f"d-lead:{lead} {bare}",
        f"d-both:{lead} {shape} {after == '$'}",
        f"d-before:{before} {lead}",
        f"d-since:{forms[clause.start]} {after == '$'} {date.parts.keys() <= {'clock', 'month_day'}} {bare}",
        f"d-after:{after}",
        f"d-follows:{follows} {bool(lead)} {bare}",
        f"d-parts:{min(len(date.pieces), 3)} {after == '$'} {bare}",
        f"d-others:{min(len(line.dates), 2)} {is_last} {lead}",
        f"d-case:{is_titled} {date.pieces[0].name} {bool(lead)}",
        *(f"d-of:{form} {lead}" for form in forms[max(start - 7, clause.start) : start]),
    ]


def of_clause(clause: Clause, after: str) -> Features:
    """`after` is the kind of the clause before it, whose verb it may lack."""
    line, places = clause.line, clause.words.places[:_LONGEST]
    forms = line.forms
    outline, classes = _outline(clause, forms)
    frame = [at for at in places if clause.roles[at] == FRAME]
    phrase = [at for at in places if clause.roles[at] in (TITLE, NAME)]
    roles = " ".join(sorted({clause.roles[at] for at in places} - {FRAME}))
    commands = " ".join(sorted({command_cue(line.marks[at]) for at in frame}))
    opens, closes = (_class_of(clause, forms, at) for at in (phrase[0], phrase[-1])) if phrase else ("", "")
    match = _match(clause)
    return [
        *_of_outline(outline, classes),
        *_of_words(line, places, frame, phrase),
        *(f"phrase:{outline[outline.index('_') - 1]} {forms[at]}" for at in phrase[:1] if "_" in outline),
        f"shape:{' '.join(classes[:8])}",
        f"roles:{roles}",
        f"commands:{commands} {roles}",
        f"match:{match}",
        f"match-roles:{match} {roles}",
        f"match-commands:{match} {commands}",
        f"match-people:{match} {[forms[at] for at in frame].count('@user')}",
        f"match-opens:{match} {opens} {WHEN in roles}",
        f"opens:{opens} {roles}",
        f"closes:{closes} {roles}",
        f"after:{after}",
        f"first:{classes[1]} {forms[places[0]]} {roles}",
        f"after-roles:{after} {commands} {roles}",
    ]


def _of_outline(outline: list[str], classes: list[str]) -> Features:
    return [
        *(f"w:{word}" for word in outline),
        *(f"ww:{one} {other}" for one, other in pairwise(outline)),
        *(f"cc:{one} {other}" for one, other in pairwise(classes)),
    ]


def _of_words(line: Line, places: range, frame: list[int], phrase: list[int]) -> Features:
    """Which words and cues the frame, the title or name, and the whole clause have, and how it starts."""
    forms = line.forms
    return [
        *{f"cue:{mark}" for at in frame for mark in line.marks[at]},
        *{f"in:{forms[at]}" for at in phrase},
        *{f"in-cue:{mark}" for at in phrase for mark in line.marks[at]},
        *{f"any:{words.stem_of(forms[at])}" for at in places},
        *(f"start:{' '.join(forms[at] for at in places[:length])}" for length in (1, 2, 3)),
    ]


def _outline(clause: Clause, forms: list[str]) -> tuple[list[str], list[str]]:
    """The frame's words with a blank for each other part, and the same with each word as its class."""
    outline, classes = ["^"], ["^"]
    for role, group in groupby(clause.words.places[:_LONGEST], clause.roles.__getitem__):
        places = list(group)
        if role == FRAME:
            outline += [forms[at] for at in places]
            classes += [_class_of(clause, forms, at) for at in places]
        else:
            is_a_phrase = role == TITLE or (role == NAME and isinstance(clause.target, Named))
            outline.append("_" if is_a_phrase else f"<{type(clause.target).__name__ if role == NAME else role}>")
            classes.append(f"<{role}>")
    return [*outline, "$"], [*classes, "$"]


def _class_of(clause: Clause, forms: list[str], at: int) -> str:
    marks = clause.line.marks[at]
    if "function_word" in marks or not forms[at].isalpha():
        return forms[at]
    return command_cue(marks) or (marks[0] if marks else tense(forms[at]))


def _match(clause: Clause) -> str:
    """How well the phrase fits a stored todo."""
    if not clause.line.todos and clause.runs(TITLE) and not clause.runs(NAME):
        return Named.__name__
    matches, target = clause.matches, clause.target
    if not (matches.todos and isinstance(target, Named)):
        return type(target).__name__
    todo = matches.todos[0]
    title = words.stems(todo.title)
    covered = len(set(title).intersection(words.stems(target.hints))) / max(len(title), 1)
    return f"{round(matches.share * 3)} {round(covered * 2)} {matches.sure} {todo.status == 'pending'}"
