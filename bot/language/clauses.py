"""Reads one command, with the courtesy and reasons around it."""

from dataclasses import replace

from bot.language.commands import (
    Action,
    Add,
    Answer,
    Change,
    Command,
    Delete,
    Edit,
    Inspect,
    It,
    Named,
    Offer,
    Remark,
)
from bot.language.dates.scan import Phrase, date_at_start, dates_in, is_meant, whole_date
from bot.language.details import new_todo, priority_in
from bot.language.intents import BUILDERS
from bot.language.intents.asking import nearest_command
from bot.language.sentence import Span
from bot.language.targets import is_explicit

# Patterns that start with a slot fit almost anything, so a mended typo is tried before them.
_LAST_RESORTS = ("question", "did_it", "instead")


def core(words: Span) -> Span:
    """Without courtesy at either end."""
    words = words.without("opening")
    while closing := words.suffix("closing", longest=5):
        if words.before(closing.span).suffix("takes_thanks") and closing.span.match("thanks"):
            break
        if closing.span.match("tick_mark") and not words.find("done"):
            break
        words = words.before(closing.span)
    return words


def command_in(words: Span, file: str = "commands") -> Action | None:
    """None if the words hold no command."""
    if file == "commands" and (answer := _answer(words)):
        return Action(answer, words=words.text)
    clause = core(words)
    if not clause:
        return None
    if file == "commands" and (corrected := _correction(words)):
        return corrected
    clause = _without_reason(clause)
    if words.prefix("tick_mark") and clause.match("id"):
        clause = clause.between(words.start, clause.stop)
    wish = clause.prefix("wish") if file == "commands" else None
    if wish and (action := _first_fit(core(clause.after(wish.span)), file)) and _is_wished_of_us(action, clause):
        return action
    action = _first_fit(clause, file) or _dated_first(clause, file)
    if action and wish and isinstance(action.command, Change | Delete):
        return None
    if action and _is_only_asked(action.command, words, clause):
        assert isinstance(action.command, Change)
        return replace(action, command=Inspect(action.command.target))
    return action


def without_command(words: Span) -> Action:
    """What to make of words that hold no command."""
    clause = core(words)
    if not clause or not clause.without("small_talk"):
        if words.key == "?" or not words:
            return Action(Remark("help"))
        return Action(Remark("greeting" if words.find("greeting") or clause.match("time_greeting") else "thanks"))
    asked = "?" in words.after(clause).key
    if asked or clause.prefix("only_a_command") or clause.match("id") or not any(map(str.isalnum, clause.text)):
        return Action(Remark("unclear", nearest_command(clause)))
    if wish := clause.prefix("wish"):
        clause = clause.after(wish.span)
    todo = new_todo(clause)
    return Action(Offer((todo,)) if todo.title else Remark("unclear"), words=words.text)


def _answer(words: Span) -> Answer | None:
    for yes, rule in ((True, "agreement"), (False, "refusal")):
        if (found := words.prefix(rule)) and not (rest := words.after(found.span)).without("closing"):
            return None if yes and "?" in rest.key else Answer(yes)
    return None


def _correction(words: Span) -> Action | None:
    """ "No, friday" and "actually urgent" change the todo that was just mentioned."""
    rest = words.without("correction")
    if not words.before(rest).without("title_edge") or not (rest := core(rest).without(closing="afterthought")):
        return None
    if contrast := rest.find("contrast"):
        rest = rest.before(contrast.span)
    if date := whole_date(rest):
        return Action(Change(It(), Edit(when=date.when)), words=words.text)
    if level := rest.match("priority"):
        return Action(Change(It(), Edit(priority=priority_in(level))), words=words.text)
    corrects = words.before(rest).find("i_meant") and (words.find("title_edge") or words.find("meant"))
    return _first_fit(rest, "commands") if corrects and not contrast else None


def _without_reason(clause: Span) -> Span:
    found = clause.find("list_then_reason")
    return (
        clause.before(found["reason"]).without(closing="closing")
        if found and not clause.find("missing_then_add")
        else clause
    )


def _first_fit(clause: Span, file: str, mend: bool = True) -> Action | None:
    for found in clause.readings(file) if clause else ():
        if mend and found.name in _LAST_RESORTS:
            mend = False
            if (respelled := clause.respelled()) and (action := _first_fit(core(respelled), file, mend=False)):
                return action
        if command := BUILDERS[found.name](found):
            return Action(command, _is_personal(found.span, command, "mine" in found) or None, clause.text)
    return None


def _is_personal(clause: Span, command: Command, framed: bool) -> bool:
    if isinstance(command, Add) or (isinstance(command, Change) and (command.edit.title or command.edit.description)):
        return framed  # the other words are the title's
    return framed or bool(clause.find("mine"))


def _dated_first(clause: Span, file: str) -> Action | None:
    """ "Tomorrow at 9, remind me to…" and "when you can, remind me to…" """
    if file != "commands" or not (start := clause.find("late_command")) or start.span.start == clause.start:
        return None
    before = clause.before(start.span)
    date = date_at_start(before)
    dated = date and not before.after(date.span).without("opening")
    if before.find("dont") or not (dated or ("remind" in start and before.suffix("opening"))):
        return None
    action = _first_fit(clause.between(start.span.start, clause.stop), file)
    if not action or not isinstance(action.command, Add):
        return None
    if date and dated and is_meant(date, date.span, framed=True):
        later = next((each for each in _dates_after(clause, start.span)), None)
        joined = (date.joined(later) if later and action.command.when else None) or date
        return replace(action, command=replace(action.command, when=joined.when))
    return action


def _dates_after(clause: Span, verb: Span) -> list[Phrase]:
    return [phrase for phrase in dates_in(clause.after(verb)) if phrase.span.stop == clause.stop]


def _is_wished_of_us(action: Action, clause: Span) -> bool:
    """ "I need to add milk to my list" asks for it. "I need to finish the report" is news of a todo."""
    match action.command:
        case Add(title=title, remind=remind):
            return remind or bool(clause.find("names_todos")) or not title or bool(clause.find("add_a_verb"))
        case Change(target=aim, edit=edit):
            plans = edit.status == "completed" and not clause.find("tick")
            return is_explicit(aim) and not plans and not clause.prefix("intends")
        case Delete(target=aim):
            return not isinstance(aim, Named) or aim.explicit
        case Remark():
            return False
        case _:
            return not isinstance(action.command, Inspect) or is_explicit(action.command.target)


def _is_only_asked(command: Command, words: Span, clause: Span) -> bool:
    """ "#3 done?" asks; "can you complete #3?" and "mark #3 done?" tell."""
    if not isinstance(command, Change) or "?" not in words.after(clause).key:
        return False
    return not (words.find("would_you") or words.find("please") or clause.prefix("imperative"))
