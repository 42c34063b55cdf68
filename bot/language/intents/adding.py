"""Sentences that make a todo."""

from dataclasses import replace
from datetime import timedelta

from bot.commands import Add, Command, Offer, Remark, When
from bot.language.dates.amounts import length
from bot.language.dates.scan import Phrase, date_at_start, dates_in, whole_date
from bot.language.details import new_todo, priority_in, tags_in
from bot.language.intents.registry import intent
from bot.language.lexicon import CADENCES
from bot.language.matching.sentence import Match, Span
from bot.language.targets import is_a_todo_list
from todo_mcp.models import Repeat


def todo_from(found: Match, title: Span, date: Phrase | None = None) -> Add:
    """With what the frame around the title says: its list, its priority, its repeat."""
    remind = "remind" in found
    todo = new_todo(_with_emoji(title), date=date, framed=remind or "mine" in found)
    when = todo.when
    if "cadence" in found and not (when and (when.repeat or when.impossible)):
        when = replace(when or When(), repeat=Repeat(frequency=CADENCES[found["cadence"].key][0]))
    if (days_list := found.span.find("days_list")) and not when:
        when = When(found.span.sentence.local.now.date() + timedelta("tomorrow" in days_list))
    if remind and not when:  # "remind me about my 2pm call"
        when = next((each.when for each in dates_in(title) if each.pieces[0]["meridiem"].match("meridiem")), None)
    tags = tuple(dict.fromkeys(tags_in(found) + todo.tags))
    return replace(todo, remind=remind, when=when, tags=tags, priority=todo.priority or priority_in(found))


def _with_emoji(title: Span) -> Span:
    """Emoji were cut with the closing courtesy, but beside a title they are part of it."""
    tokens = title.sentence.tokens
    stop = title.stop
    while title and stop < len(tokens) and "@emoji" in tokens[stop].shapes and tokens[stop].key not in ("🙏", ":pray:"):
        stop += 1
    return title.between(title.start, stop) if stop == len(tokens) else title


@intent
def add(found: Match) -> Command | None:
    title = found["title"]
    if not is_a_todo_list(found) or _only_looks_like_an_add(found, title) or _is_about_the_list(found, title):
        return None
    if "tail" in found:
        return _with_tail(found)
    todo = todo_from(found, title.without(closing="as_well") or title)
    for_another_app = "verb" in found and not title.prefix("own_verb") and _belongs_elsewhere(title)
    return _offered(todo) if "unsure" in found or for_another_app or _could_be_chat(found, title) else todo


def _only_looks_like_an_add(found: Match, title: Span) -> bool:
    if "needs_verb" in found and not title.prefix("task_verb"):
        return True  # "create a buzz"
    if title.match("note_on_an_id") or (title.prefix("add_verb") and found["list_name"] and "mine" not in found):
        return True  # "add a note to #6"; the list in "add Add a spinner to the user list" is the title's
    if "after_if" in found and not found.span.preceding.match("you"):
        return True  # "added milk to the list" is news
    if title.start == found.span.start and title.suffix("lack_of_need"):
        return True  # "milk doesn't need to be on my list"
    if "noun" not in found or not title:
        return False
    # "Make task 3 urgent" introduces no new todo.
    return not (found["article"] or found.span.prefix("new_by_name") or title.preceding.match("remind_link"))


def _is_about_the_list(found: Match, title: Span) -> bool:
    """A wish to see or empty the list can have the shape of an add: "I want everything on my list"."""
    words = found.span
    if title.match("all_of_it") or ("bare_noun" in found and title.prefix("list_or_id")):
        return True
    if words.prefix("add_verb") or words.prefix("make_verb") or not title:
        return False
    if found["unsure"] and title.find("then_removes"):
        return True
    asks = words.prefix("asks") and not words.find("missing_or_add")
    return bool(asks or title.prefix("about_the_list") or (words.prefix("delete") and title.find("all")))


def _could_be_chat(found: Match, title: Span) -> bool:
    """Everyday speech that starts like a command: "adding salt helps", "add me on chat", "new phone who dis"."""
    if not title or found.span.find("list") or title.preceding.match("title_edge"):
        return False
    frame = found.span.before(title)
    by_its_verb = frame.match("doubtful_add") and not found.span.preceding.match("asks_to_mind")
    return bool(by_its_verb or title.prefix("doubtful_title"))


def _offered(todo: Add) -> Offer | None:
    return Offer((todo,)) if todo.title else None


def _with_tail(found: Match) -> Add | None:
    """What follows the list's name may be details of the todo, or the end of its title: "…for the party"."""
    tail = new_todo(found["tail"], framed=True)
    if tail.title and not ("mine" in found and found["tail"].prefix("continues_a_title")):
        return None
    todo = todo_from(found, found["title"], date_at_start(found["tail"].without("title_edge")))
    when, priority = todo.when or tail.when, todo.priority or tail.priority
    title = f"{todo.title} {tail.title}".strip()
    return replace(todo, title=title, when=when, priority=priority, tags=todo.tags + tail.tags)


def _belongs_elsewhere(title: Span) -> bool:
    """Another app may be meant: "add Sam to my contacts", "add two minutes to the timer"."""
    some_of_something = title.prefix("quantity") and title.suffix("to_something")
    return bool(
        title.find("elsewhere") or title.match("arithmetic") or title.prefix("another_apps_thing") or some_of_something
    )


@intent
def add_anyway(found: Match) -> Command | None:
    """A command that starts as a negation: "don't forget to…"."""
    title = found["title"]
    asks_a_question = found.span.prefix("remember") and not found["link"].suffix("sure_link")
    return None if asks_a_question or title.prefix("asks") or title.prefix("remind_me") else todo_from(found, title)


@intent
def remind(found: Match) -> Command | None:
    points_back = found["title"].start == found.span.start and found["title"].suffix("pointer")
    if points_back or found["title"].prefix("recalls") or found.span.match("todos"):
        return None
    if found.span.prefix("reminder") and found.span.suffix("ends_in_a_command"):
        return None  # "reminder for bowling, delete"
    if found["date"]:
        return todo_from(found, found["title"], date) if (date := whole_date(found["date"])) else None
    if found["rest"].prefix("someone_else"):
        return None  # "email Bob and remind him about it"
    if (ahead := found["rest"].prefix("lead_time")) and (
        todo := todo_from(found, found["rest"].after(ahead.span))
    ).when:
        return replace(todo, remind_before=length(ahead))
    if found["title"] or not found["rest"]:
        return todo_from(found, found["title"])
    rest = found["rest"].without("title_edge").without("again")
    if (extra := rest.suffix("though_or_too")) and whole_date(rest.before(extra.span)):
        rest = rest.before(extra.span)  # "remind me at 4 instead"
    date = date_at_start(rest)
    undated = rest.after(date.span) if date else rest
    if rest.prefix("recalls") or (found.span.prefix("could_be_a_listing") and not undated.prefix("starts_a_title")):
        return None
    if date and _dates_the_reminder(date, rest):
        rest = rest.after(date.span).without("title_edge")
    else:
        date = None
    rest = rest.between(rest.start + 1, rest.stop) if rest.prefix("two_for_to") else rest
    link = rest.prefix("remind_link")
    title = rest.after(link.span).without("title_edge") if link else rest
    if (place := title.find("to_list_then_date")) and (later := whole_date(title.after(place.span))):
        title, date, found = title.before(place.span), later, replace(found, captures=found.captures + place.captures)
    todo = todo_from(found, title, date)
    return _offered(todo) if _could_be_chat(found, title) else todo


def _dates_the_reminder(date: Phrase, rest: Span) -> bool:
    """True for "remind me on friday to…"; false for "remind me about friday standup"."""
    after = rest.after(date.span)
    if date.span.match("number"):
        return False  # "remind me 2 call mom"
    if date.lead.prefix("about") and "clock" not in date.parts:
        return False
    if not after or after.prefix("remind_link") or after.prefix("after_a_date") or after.prefix("task_verb"):
        return True
    counts = ("clock" in date.parts and date.parts["clock"].plain) or date.parts.keys() == {"month_day"}
    return not date.lead.prefix("for") and not counts  # "the first business day"


@intent
def remind_later(found: Match) -> Command | None:
    """Reads "I have to call Sam, can you remind me at 10?"."""
    date = whole_date(found["tail"])
    return todo_from(found, found["title"], date) if date else None


@intent
def delegate(found: Match) -> Command | None:
    date = whole_date(found["date"]) if found["date"] else None
    if found["date"] and not date:
        return None  # "ask @sam how to file it" is a note to oneself
    return replace(todo_from(found, found["title"], date), for_user=found["user"].mentioned)


@intent
def delegate_to_several(found: Match) -> Command | None:
    return Remark("one_person") if found["rest"].prefix("starts_a_title") else None
