"""Reads one command, with the courtesy and reasons around it."""

from dataclasses import replace

from bot.commands import Action, Add, Answer, Change, Command, Delete, Inspect, Matching, Named, Remark
from bot.language.intents import BUILDERS
from bot.language.matching.sentence import Match, Span
from bot.language.targets import is_explicit, target

# Patterns that fit almost anything, so a mended typo is tried before them.
_LAST_RESORTS = ("question", "did_it")


def core(words: Span) -> Span:
    """Without courtesy at either end."""
    while (opening := words.prefix("opening")) and not (opening.span.match("tick_mark") and len(words) > 1):
        words = words.after(opening.span)
    if words.prefix("first_then_verb"):
        words = words.between(words.start + 1, words.stop)
    while closing := words.suffix("closing", longest=5):
        before = words.before(closing.span)
        if _is_no_courtesy(closing.span, before):
            break
        words = before
    return words


def _is_no_courtesy(closing: Span, before: Span) -> bool:
    """True for the ends of "send a thank you", "say please" and "#3 ✅"."""
    if before.suffix("takes_thanks"):
        return bool(closing.match("thanks") or before.suffix("say"))
    return bool(closing.match("tick_mark") and before.match("id"))


def holds_own_words(command: Command) -> bool:
    """Whether it ends in a title or a note, where anything may stand."""
    return isinstance(command, Add) or (
        isinstance(command, Change) and bool(command.edit.title or command.edit.description)
    )


def is_a_report(command: Command, words: Span) -> bool:
    """Whether it completes a todo only by using its verb in the past: "I called Bob"."""
    return isinstance(command, Change) and bool(command.edit.status) and not words.find("status_word")


def command_in(words: Span, file: str = "commands") -> Action | None:
    """None if the words hold no command."""
    if file == "commands" and (answer := _answer(words)):
        return Action(answer, words=words.text)
    clause = _without_reason(core(words))
    wish = clause.prefix("wish") if file == "commands" else None
    if wish and (action := first_fit(core(clause.after(wish.span)))) and _is_wished_of_us(action.command, clause):
        return action
    action = _before_an_exception(clause) or _before_an_aside(clause) if file == "commands" else None
    action = action or first_fit(clause, file)
    if not action or (wish and isinstance(action.command, Change | Delete)):
        return None
    if isinstance(action.command, Change) and _only_asks(words, clause):
        return replace(action, command=Inspect(action.command.target))
    return action


def first_fit(clause: Span, file: str = "commands", mend: bool = True) -> Action | None:
    for found in clause.readings(file) if clause else ():
        if mend and found.name in _LAST_RESORTS:
            mend = False
            if action := _mended_fit(clause, file):
                return action
        if (command := BUILDERS[found.name](found)) and not _misreads_a_question(found, command):
            personal = "mine" in found or (not holds_own_words(command) and clause.find("mine"))
            return Action(command, True if personal else None, clause.text)
    return _mended_fit(clause, file) if mend else None


def _misreads_a_question(found: Match, command: Command) -> bool:
    """A question can have the shape of news: "which tasks are urgent" and "the report is urgent"."""
    if not isinstance(command, Change | Delete):
        return False
    opens_with_a_slot = any(found[slot].start == found.span.start for slot in ("target", "stated"))
    return bool(found.span.prefix("plainly_asks") or (opens_with_a_slot and found.span.prefix("plainly_shows")))


def _mended_fit(clause: Span, file: str) -> Action | None:
    respelled = clause.respelled()
    return first_fit(core(respelled), file, mend=False) if respelled else None


def _answer(words: Span) -> Answer | None:
    for yes, rule in ((True, "agreement"), (False, "refusal")):
        if (found := words.prefix(rule)) and not (rest := words.after(found.span)).without("closing"):
            return None if yes and "?" in rest.key else Answer(yes, abandons=bool(words.find("abandons")))
    return None


def _without_reason(clause: Span) -> Span:
    """Cuts the end off "put milk on my list because we ran out"."""
    found = clause.find("list_then_reason")
    if not found or clause.find("missing_then_add") or clause.prefix("opens_with_the_list"):
        return clause
    return clause.before(found["reason"]).without(closing="closing")


def _before_an_exception(clause: Span) -> Action | None:
    """Reads "move everything to friday except the report"."""
    if clause.prefix("add_verb") or not (joint := clause.find("except")):
        return None
    order, exception = clause.before(joint.span), clause.after(joint.span)
    if not order and (comma := exception.find("title_edge")):  # "except for #2, complete everything"
        order, exception = exception.after(comma.span), exception.before(comma.span)
    action, spared = first_fit(core(order)), target(exception)
    if not (action and spared and isinstance(command := action.command, Change | Delete)):
        return None
    if not isinstance(command.target, Matching) or holds_own_words(command):
        return None
    aim = replace(command.target, excluding=(spared,))
    return Action(replace(command, target=aim), True if clause.find("mine") else None, clause.text)


def _before_an_aside(clause: Span) -> Action | None:
    """Reads "delete #2, I added it by mistake"."""
    if (
        clause.prefix("add_verb")
        or not (aside := clause.find("aside"))
        or clause.after(aside.span).find("takes_it_back")
    ):
        return None
    action = first_fit(clause.before(aside.span))
    if not action or not isinstance(action.command, Change | Delete) or holds_own_words(action.command):
        return None
    if isinstance(aim := action.command.target, Named):  # the aside may be the end of its title
        whole = f"{aim.verbatim}{clause.text[len(clause.before(aside.span).text) :]}"
        # "Called the dentist, they were closed" may tell of a failure.
        guessed = is_a_report(action.command, clause.before(aside.span))
        return replace(action, command=replace(action.command, target=replace(aim, verbatim=whole, guessed=guessed)))
    return action


def _is_wished_of_us(command: Command, clause: Span) -> bool:
    """True for "I need to add milk to my list"; false for "I need to finish the report", which is news."""
    match command:
        case Add(title=title, remind=remind):
            return remind or not title or bool(clause.find("names_todos") or clause.find("add_a_verb"))
        case Change(target=aim, edit=edit):
            plans = edit.status == "completed" and not clause.find("tick") and not clause.prefix("wants_to")
            return is_explicit(aim) and not plans and not clause.prefix("intends")
        case Delete(target=aim) | Inspect(target=aim):
            return is_explicit(aim)
    return not isinstance(command, Remark)


def _only_asks(words: Span, clause: Span) -> bool:
    """True for "#3 done?"; false for "can you complete #3?" and "mark #3 done?"."""
    polite = words.find("would_you") or words.find("please") or clause.prefix("imperative")
    return "?" in words.after(clause).key and not polite
