"""What to make of a sentence that no pattern fits. It never changes a todo on a guess: it shows, offers or asks."""

from dataclasses import replace

from bot.commands import Action, Add, Change, Delete, It, Named, Offer, Remark, Show, Undo
from bot.language.clauses import command_in, core, first_fit
from bot.language.dates.scan import date_at_start, dates_in
from bot.language.details import literal, new_todo, priority_in
from bot.language.gist import PASTED, gist, hunch, wants_a_change
from bot.language.intents.asking import nearest_command
from bot.language.matching.sentence import Span
from bot.language.targets import is_explicit, target

_MOST_TRIES = 6


def as_one_command(words: Span) -> Action:
    """By each reading in turn from the surest to the loosest."""
    action = command_in(words)
    if action and not (isinstance(action.command, Remark) and action.command.topic == "unclear"):
        return action
    clause = core(words)
    return after_a_preamble(words) or gist(clause) or replace(action or _without_command(words), hunch=hunch(clause))


def after_a_preamble(words: Span) -> Action | None:
    """A command that comes late: "tomorrow at 9, remind me to…", "the meeting is off, delete the prep task"."""
    clause = core(words)
    verbs = [verb.span for verb in clause.find_all("later_verb")] if len(clause) < PASTED else []
    for verb in [verb for verb in verbs if verb.start > clause.start][:_MOST_TRIES]:
        preamble, rest = clause.before(verb), clause.between(verb.start, clause.stop)
        if (action := first_fit(rest)) and (trusted := _trusted(preamble, rest, action)):
            personal = trusted.personal or (True if preamble.find("mine") else None)
            return replace(trusted, personal=personal, words=clause.text)
    return None


def _trusted(preamble: Span, rest: Span, action: Action) -> Action | None:
    if preamble.suffix("negator"):
        return None
    command, set_off = action.command, bool(preamble.suffix("opening") or preamble.match("on_the_list"))
    if isinstance(command, Show):
        return (
            action if rest.find("own_todos") and not wants_a_change(rest.between(preamble.start, rest.stop)) else None
        )
    if isinstance(command, Add):
        return _trusted_add(preamble, rest, action, command, set_off)
    if preamble.find("conditional"):
        return None
    if isinstance(command, Undo):
        return action if (set_off or preamble.suffix("abandons")) and not preamble.find("forbids") else None
    if not isinstance(command, Change | Delete):
        return None
    if command.target == It():
        # "It" is whatever the preamble spoke of, not what the last message did.
        subject = preamble.prefix("subject") or preamble.find("id_with_sign")
        aim = target(subject.span if subject else preamble.without(closing="opening"))
        if isinstance(aim, Named) and not aim.explicit:
            thing = preamble.find("the_thing")
            name = literal(thing["name"]) if thing else aim.name
            aim = None if preamble.find("it") else Named(name, aim.verbatim, guessed=True)
        return replace(action, command=replace(command, target=aim)) if aim and set_off else None
    explicit = is_explicit(command.target) or preamble.match("on_the_list") or rest.prefix("only_for_todos")
    return action if explicit and (set_off or (isinstance(command, Delete) and rest.find("own_todos"))) else None


def _trusted_add(preamble: Span, rest: Span, action: Action, todo: Add, set_off: bool) -> Action | None:
    date = date_at_start(preamble)
    if date and not preamble.after(date.span).without("opening"):
        later = next((each for each in dates_in(rest) if each.span.stop == rest.stop and todo.when), None)
        return replace(action, command=replace(todo, when=((later and date.joined(later)) or date).when))
    if preamble.match("tags_only"):
        return replace(action, command=new_todo(preamble).merged(todo))
    if level := preamble.match("priority_heading"):
        return replace(action, command=replace(todo, priority=priority_in(level)))
    if (
        not todo.title
        or not (todo.remind or rest.find("names_todos") or (set_off and rest.prefix("add_a_verb")))
        or preamble.find("forbids")
    ):
        return None
    return action if set_off and not preamble.prefix("asks") else replace(action, command=Offer((todo,)))


def _without_command(words: Span) -> Action:
    clause = core(words)
    if not clause or not clause.without("small_talk"):
        if words.key == "?" or not words:
            return Action(Remark("help"))
        return Action(Remark("greeting" if words.find("greeting") or clause.match("time_greeting") else "thanks"))
    if clause.prefix("chat") and (words.before(clause).find("small_talk") or clause.prefix("about_us")):
        return Action(Remark("thanks") if words.find("thanks") else Remark("unclear"))
    failed = (
        clause.prefix("only_a_command")
        or (clause.find("id_with_sign") and (clause.find("writes") or clause.prefix("id")))
        or clause.match("id")
        or clause.find("my_todo_list")
    )
    if failed or "?" in words.after(clause).key or not any(map(str.isalnum, clause.text)):
        return Action(Remark("unclear", nearest_command(clause)))
    if wish := clause.prefix("wish"):
        clause = clause.after(wish.span)
    todo = new_todo(clause)
    return Action(Offer((todo,)) if todo.title else Remark("unclear"), words=words.text)
