"""Reads a message as the answer to a question, where it is known what kind of words to expect."""

from bot.language.clauses import command_in, core
from bot.language.commands import Add, Target, When
from bot.language.dates.scan import whole_date
from bot.language.details import new_todo
from bot.language.sentence import Reader, Span, read
from bot.language.targets import target


def _words(text: str, reader: Reader) -> Span:
    return read(" ".join(text.split()), reader)


def as_title(text: str, reader: Reader) -> Add:
    words = _words(text, reader)
    if (
        words.without("opening").prefix("add_verb")
        and (action := command_in(words))
        and isinstance(action.command, Add)
    ):
        return action.command
    return new_todo(words.without("names_it", "title_closing"))


def as_date(text: str, reader: Reader) -> When | None:
    """An empty `When` if they want no date."""
    words = core(_words(text, reader).without("correction"))
    if core(_words(text, reader)).match("no_date"):
        return When()
    return phrase.when if (phrase := whole_date(words)) else None


def as_choice(text: str, reader: Reader) -> Target | None:
    return target(core(_words(text, reader).without("correction")))


def as_own_list(text: str, reader: Reader) -> bool | None:
    """Whether they chose their own list over the channel's; None if they did neither."""
    found = core(_words(text, reader)).match("which_list")
    return "mine" in found if found else None
