"""Questions, and sentences that only need an answer. None of them changes a todo."""

from bot.commands import Command, Inspect, Matching, More, Remark, Show, Undo, Waiting
from bot.language.details import literal, tags_in
from bot.language.filters import Description, describe
from bot.language.gist import wants_a_change
from bot.language.intents.registry import intent
from bot.language.matching.sentence import Match, Span
from bot.language.targets import target
from todo_mcp.arguments import Filter

_MOST_QUOTED = 60  # characters


def nearest_command(words: Span) -> str:
    found = words.find("nearest")
    return found.captures[-1][0] if found else ""


@intent
def show(found: Match) -> Command | None:
    words = found.span
    if found["topic"]:
        return Show(topic=literal(found["topic"]))
    if _is_an_errand(found) or wants_a_change(words):
        return None
    described = describe(words, asking=True)
    if not _asks_about_todos(found, described):
        return None
    if unread := described.unread_date():
        return Remark("unread_date", literal(unread)[:_MOST_QUOTED])
    if words.find("mentions_someone"):
        return Remark("not_yours")
    return Show(described.filter(), topic=described.topic)


def _is_an_errand(found: Match) -> bool:
    """True for "compile email list"."""
    words = found.span
    names_another_list = found["list_name"] and not (words.prefix("owner") or words.suffix("todos"))
    return bool(names_another_list and words.prefix("task_verb") and not words.prefix("show"))


def _asks_about_todos(found: Match, described: Description) -> bool:
    words, unread = found.span, described.unread
    if words.find("names_todos"):
        # Not "send Sam the list of vendors".
        return bool(len(unread) < 2 or words.prefix("asks") or words.find("mine") or words.prefix("surely_shows"))
    if words.find("agenda"):
        return not (unread and words.prefix("how_many") and not words.find("things"))
    return not unread and bool(described.fields or not found["rest"])


@intent
def search(found: Match) -> Command | None:
    words = found["search"].without("determiner")
    if not words or words.find("names_todos") or words.match("all_of_it") or words.prefix("show_instead"):
        return None
    described = describe(words)
    if not described.unread and described.fields.keys() - {"search"}:
        return None
    if found.span.prefix("did_i") and not found.span.find("list"):
        return Inspect(aim) if (aim := target(words)) else None
    if found.span.prefix("seeks_out"):
        return None  # "find a plumber"
    return Show(Filter(search=literal(words), tag=next(iter(tags_in(found)), None)))


@intent
def inspect(found: Match) -> Command | None:
    words = found["target"] or found["explicit"]
    if words.prefix("show_instead") or words.match("all_of_it"):
        return None
    aim = target(words)
    is_a_list = words.match("list") or (isinstance(aim, Matching) and aim.filter)
    return Inspect(aim) if aim and not is_a_list else None


@intent
def help_(found: Match) -> Command | None:
    if not found["about"]:
        return Remark("help")
    if found.span.prefix("may_i") and (found["about"].prefix("show") or found.span.find("mention")):
        return None  # a polite request
    about = nearest_command(found["about"])
    return Remark("help", about) if about or found.span.prefix("how_to") else None


@intent
def negation(found: Match) -> Command | None:
    """But "I can't remember my todos" asks to see them, and "I don't want X on my list" to remove it."""
    rest = found["rest"]
    if found.span.prefix("dont_forget"):
        return None
    if (rest.find("own_todos") or rest.find("todos")) and (
        rest.prefix("recall") or (found.span.prefix("unwanted") and not rest.find("takes_no_order"))
    ):
        return None
    return Remark("negation")


@intent
def not_yours(found: Match) -> Command | None:
    words = found.span
    is_an_errand = words.prefix("task_verb") and not words.find("names_todos")  # "tell @sam happy birthday"
    return None if is_an_errand else Remark("not_yours")


@intent
def question(found: Match) -> Command:
    return Remark("unclear", nearest_command(found.span) or "show")


@intent
def waiting(found: Match) -> Command:
    return Waiting()


@intent
def more(found: Match) -> Command:
    return More()


@intent
def undo(found: Match) -> Command:
    return Undo()
