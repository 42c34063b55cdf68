"""Reads a message as the answer to a question, where it is known what kind of words to expect."""

from bot.commands import Add, Reminder, Target, When
from bot.language.dates.scan import date_at_start, whole_date
from bot.language.filters import priority_in
from bot.language.kinds.adding import new_todo
from bot.language.kinds.timing import lead_time
from bot.language.matching.sentence import LocalTime, Span, read
from bot.language.parser import BULLET
from bot.language.targets import read_target


def _words(text: str, local: LocalTime) -> Span:
    return read(" ".join(text.split()), local).without("padding", "padding")


def as_titles(text: str, local: LocalTime) -> list[Add]:
    """One todo to each line."""
    lines = [read(BULLET.sub("", line, count=1), local) for line in text.splitlines() if line.strip()]
    return [new_todo(line.without("names_it").text, local) for line in lines]


def as_narrowing(text: str, local: LocalTime) -> tuple[Target | None, Target | None]:
    """The todos of "only #1", and those of "except #1"."""
    words = read(" ".join(text.split()), local).without(closing="padding")
    words = words if words.prefix("narrows") else words.without("hesitation")
    found = words.prefix("narrows")
    target = read_target(words.after(found.span)) if found and not words.after(found.span).prefix("command") else None
    return (target, None) if found and "only" in found else (None, target)


def as_date(text: str, local: LocalTime) -> When | None:
    """An empty `When` if they want no date."""
    words = _words(text, local)
    if words.match("no_date"):
        return When()
    phrase = whole_date(read(" ".join(text.split()), local)) or whole_date(words.without("lead_in", "suits"))
    return phrase.when if phrase else None


def as_reminders(text: str, local: LocalTime) -> tuple[Reminder, ...] | None:
    """A list such as "1 hour before, friday 9am". None if any of it can't be read."""
    words, found = _words(text, local), []
    while words := words.without("and"):
        if ahead := words.prefix("ahead"):
            span, reminder = lead_time(ahead, words.after(ahead.span))
            found.append(reminder)
        elif date := date_at_start(words.before(later.span) if (later := words.find("ahead")) else words):
            span = date.span
            found += [Reminder(each.when) for each in date.each()]
        else:
            return None
        words = words.after(span)
    is_real = all(each.before is not None or (each.at and each.at.due and not each.at.impossible) for each in found)
    return tuple(found) if is_real else None


def after_a_yes(text: str, local: LocalTime) -> Add | None:
    """The rest of "yes, tomorrow at 3", read as a todo. It has a title unless it gives only details."""
    words = read(" ".join(text.split()), local)
    if not (found := words.prefix("answer_then")) or "yes" not in found:
        return None
    rest = words.after(found.span).without("lead_in", "padding")
    if level := rest.match("priority"):
        return Add("", priority=priority_in(level))
    return Add("", when=date.when) if (date := whole_date(rest)) else new_todo(rest.text, local)


def has_a_reservation(text: str, local: LocalTime) -> bool:
    return bool(_words(text, local).find("reservation"))


def names_own_list(text: str, local: LocalTime) -> bool:
    return any(not each["list"] or each.span.key.startswith("my ") for each in _words(text, local).find_all("mine"))


def is_a_question(text: str, local: LocalTime) -> bool:
    return bool(_words(text, local).prefix("question"))


def is_a_task(text: str, local: LocalTime) -> bool:
    """Whether the words could be a todo as they stand: no question, and no command that failed."""
    words = _words(text, local)
    return bool(words) and "?" not in text and not (words.prefix("question") or words.prefix("command"))


def is_a_name(text: str, local: LocalTime) -> bool:
    words = _words(text, local)
    return bool(words.prefix("before_a_name") and words.suffix("todo"))  # "the milk one"


def as_choice(text: str, local: LocalTime) -> Target | None:
    return read_target(_words(text, local).without("lead_in"))


def as_own_list(text: str, local: LocalTime) -> bool | None:
    """Whether they chose their own list over the channel's; None if they did neither."""
    found = _words(text, local).match("which_list")
    return "mine" in found if found else None
