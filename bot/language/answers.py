"""Reads a message as the answer to a question, where it is known what kind of words to expect."""

from bot.commands import Add, Target, When
from bot.language.clauses import command_in, core
from bot.language.dates.scan import whole_date
from bot.language.details import new_todo, priority_in
from bot.language.matching.sentence import LocalTime, Span, read
from bot.language.parser import BULLET
from bot.language.targets import target


def _words(text: str, local: LocalTime) -> Span:
    return read(" ".join(text.split()), local)


def as_titles(text: str, local: LocalTime) -> list[Add]:
    """One todo to each line."""
    return [_title(_words(BULLET.sub("", line, count=1), local)) for line in text.splitlines() if line.strip()]


def _title(words: Span) -> Add:
    action = command_in(words) if words.without("opening").prefix("add_verb") else None
    return (
        action.command
        if action and isinstance(action.command, Add)
        else new_todo(words.without("names_it", "title_closing"))
    )


def as_narrowing(text: str, local: LocalTime) -> tuple[Target | None, Target | None]:
    """The todos of "only #1", and those of "except #1"."""
    words = _words(text, local).without("correction", "closing").without(closing="though")
    found = words.prefix("narrows")
    aim = target(words.after(found.span)) if found and not words.after(found.span).prefix("imperative") else None
    return (aim, None) if found and "only" in found else (None, aim)


def as_date(text: str, local: LocalTime) -> When | None:
    """An empty `When` if they want no date."""
    words = core(_words(text, local).without("correction")).without(closing="suits")
    if core(_words(text, local)).match("no_date"):
        return When()
    return phrase.when if (phrase := whole_date(words)) else None


def after_a_yes(text: str, local: LocalTime) -> Add | None:
    """The rest of "yes, tomorrow at 3", read as a todo. It has a title unless it gives only details."""
    words = _words(text, local)
    if not (found := words.prefix("yes_but")):
        return None
    rest = core(words.after(found.span))
    return Add("", priority=priority_in(level)) if (level := rest.match("priority")) else new_todo(rest, framed=True)


def has_a_reservation(text: str, local: LocalTime) -> bool:
    return bool(_words(text, local).find("reservation"))


def names_own_list(text: str, local: LocalTime) -> bool:
    return bool(_words(text, local).find("mine"))


def is_a_question(text: str, local: LocalTime) -> bool:
    return bool(core(_words(text, local)).prefix("plainly_asks"))


def as_choice(text: str, local: LocalTime) -> Target | None:
    return target(core(_words(text, local).without("correction")))


def as_own_list(text: str, local: LocalTime) -> bool | None:
    """Whether they chose their own list over the channel's; None if they did neither."""
    found = core(_words(text, local)).match("which_list")
    return "mine" in found if found else None
