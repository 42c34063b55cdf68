"""Ranks the readings of a clause, and chooses between them."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from bot.commands import (
    Add,
    AddSteps,
    Change,
    Command,
    Delete,
    Inspect,
    It,
    ListTags,
    Named,
    Offer,
    Plan,
    Review,
    Show,
    Unsure,
    target_of,
)
from bot.language import features, roles, safety
from bot.language.clause import NAME, TITLE, Clause
from bot.language.kinds import BUILDERS, asking
from bot.language.learned import KINDS

_WORTH_BUILDING = 0.02
_MOST_OFFERED = 3
_PLAINLY = 0.85
_NOT_AFTER_ADD = ("bare", "chat", "nothing", "nudge", "extend")
_FOR_A_ROLE = 0.45
_NEXT_TO_NOTHING = 1e-9
# The chances from which a reading is acted on. An answer changes nothing, and a delete asks anyway.
_TO_SHOW, _TO_CONFIRM, _TO_ACT, _TO_ACT_ON_LOOSE_NEWS = 0.35, 0.5, 0.7, 0.9


@dataclass(frozen=True)
class Reading:
    kind: str
    chance: float
    clause: Clause  # with the roles that its words have in this kind
    command: Command | None  # None if the clause lacks a part that this kind needs
    rule: str = ""  # the safety rule that changed it


def readings(clause: Clause, after: str = "") -> list[Reading]:
    """The likeliest first. Kinds that come to the same command are one reading."""
    chances = KINDS.chances(features.of_clause(_as_if_alone(clause), after))
    if clause.line.is_a_plain_add and clause.words.start == 0 and not clause.words.suffix("somewhere_else"):
        # "Add" was said, so it takes plain evidence that nothing is to be added.
        doubts = _NOT_AFTER_ADD if chances["cannot"] >= _PLAINLY else (*_NOT_AFTER_ADD, "cannot")
        chances["add"] += sum(chances.pop(kind) for kind in doubts)
    found: list[Reading] = []
    possible = 1.0  # what a rule rules out makes the rest more likely
    called_for = _called_for(clause)
    for kind in sorted(chances, key=lambda kind: -chances[kind]):
        if chances[kind] < _WORTH_BUILDING * possible and kind not in called_for:
            continue
        read = roles.read_as(kind, clause)
        built = BUILDERS[kind](read)
        command, rule = safety.checked(built, read, is_inherited=after == kind) if built else (None, "")
        if rule and not command:
            possible = max(possible - chances[kind], _NEXT_TO_NOTHING)
        twin = next((n for n, each in enumerate(found) if command and each.command == command), None)
        if twin is None:
            found.append(Reading(kind, chances[kind], read, command, rule))
        else:
            found[twin] = replace(found[twin], chance=found[twin].chance + chances[kind])
    found = [replace(each, chance=0 if each.rule and not each.command else each.chance / possible) for each in found]
    return sorted(found, key=lambda each: -each.chance)


def _as_if_alone(clause: Clause) -> Clause:
    """An "add" beside other commands is weighed without the list, as it would be by itself."""
    line, words = clause.line, clause.words
    is_beside_others = line.todos and len(words) < len(line.words)
    if is_beside_others and words.prefix("plain_add") and not words.find("under_a_todo"):
        return roles.tagged(replace(line, todos=(), stored=[False] * len(line.words)), words)
    return clause


def _called_for(clause: Clause) -> tuple[str, ...]:
    """A mention outside the title may be a doer, so that reading is worth a button however unlikely it is."""
    if not clause.says("person"):
        return ()
    return ("assign",) if clause.matches.todos and clause.matches.sure else ("ask",)


def choose(ranked: Sequence[Reading]) -> tuple[Command, str]:
    """What to do, and why."""
    best, needed = ranked[0], _chance_needed(ranked[0])
    if isinstance(best.command, Add) and best.command.title and _is_doubtful(best.clause):
        return Offer((best.command,)), "it is in doubt which words are the title"
    options = _options(ranked)
    doubts_the_doer = len({each.for_users for each in options if isinstance(each, Add)}) > 1
    if best.command and best.chance >= needed and not (doubts_the_doer and _offers_to_nobody(best)):
        return best.command, f"its chance is at least {needed}"
    match options:
        case []:
            fallback = next(filter(None, (each.command for each in ranked)), None)
            return fallback or asking.cannot(best.clause), "no other reading can be carried out"
        case [Show() | Inspect() | Delete()] | [Show() | Inspect(), Show() | Inspect()]:
            return options[0], "it is the best that can be carried out, and changes nothing unasked"
        case [Add() as todo, *others] if not (doubts_the_doer or any(map(_names_a_todo, others))):
            offer = Offer((todo,)) if todo.title else todo
            return offer, f"its chance is under {needed}, and no other reading names a todo"
    return Unsure(tuple(options)), f"no chance reaches {needed}, so the person chooses"


def _names_a_todo(command: Command) -> bool:
    return target_of(command) not in (None, It())


def _offers_to_nobody(reading: Reading) -> bool:
    """It would ask anyway, and would leave out someone who was mentioned."""
    offer = reading.command
    return isinstance(offer, Offer) and not offer.adds[0].for_users and bool(reading.clause.says("person"))


def _chance_needed(reading: Reading) -> float:
    clause = reading.clause
    match reading.command:
        case Show() | Inspect() | Plan() | Review() | ListTags():
            return _TO_SHOW
        case Delete():
            return _TO_CONFIRM
        case Change() if clause.unexplained > 1 and not clause.says("command"):
            return _TO_ACT_ON_LOOSE_NEWS
    return _TO_ACT


def _is_doubtful(clause: Clause) -> bool:
    """After a plain "add", doubtful words stay in the title. Elsewhere the person is asked."""
    line = clause.line
    if line.is_a_plain_add:
        return False
    weighty = [at for at in clause.words.places if line.forms[at].isalnum() and "function_word" not in line.marks[at]]
    weighty = [at for at in weighty if not (clause.says("remind") and line.dated & {at, at - 1})]  # it takes any time
    holds_a_request = clause.stretch(TITLE, NAME).find("second_request")
    return bool(holds_a_request) or any(clause.chances[at] < _FOR_A_ROLE for at in weighty)


def _options(ranked: Sequence[Reading]) -> list[Command]:
    """The readings that are worth a button."""
    options: list[Command] = []
    for reading in ranked:
        command = reading.command.adds[0] if isinstance(reading.command, Offer) else reading.command
        if not isinstance(command, Add | AddSteps | Change | Delete | Show | Inspect) or command in options:
            continue
        is_empty = isinstance(command, Add) and not command.title
        is_empty |= isinstance(command, AddSteps) and not command.steps
        is_unmatched = isinstance(target_of(command), Named) and not reading.clause.matches.todos
        if reading is ranked[0] or not (is_empty or is_unmatched):
            options.append(command)
    first, others = options[:1], options[1:]
    return (first + sorted(others, key=lambda each: not _names_a_doer(each)))[:_MOST_OFFERED]


def _names_a_doer(command: Command) -> bool:
    if isinstance(command, Change):
        return bool(command.edit.assignee)
    return isinstance(command, Add) and bool(command.for_users)
