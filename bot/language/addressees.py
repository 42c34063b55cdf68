"""Who is to do a todo or be reminded of it, and whose list a line names."""

from dataclasses import replace

from bot.commands import ME, ROOM, Add
from bot.language.matching.sentence import LocalTime, Match, Span, read

_SHORTEST_TASK = 2  # words


def addressed(todo: Add, found: Match) -> Add:
    """`found` is a match of <reminds_others>."""
    if people := doers_in(found):
        return replace(todo, for_users=tuple(dict.fromkeys(people)))
    return replace(todo, announces_to=found["crowd"].key or ROOM)


def doers_in(found: Match) -> list[str]:
    return [each.mentioned if each.match("person") else ME for each in found.all("person")]


def doer_phrases(words: Span) -> list[Match]:
    """Those that plainly name who is to do a task: "@ana to …", "… - @ben", "owner: @chen"."""
    task = words.without("before_a_task")
    opening = task.prefix("opening_doer")
    if opening and (task.after(opening.span).prefix("is_about_them") or not task.after(opening.span)):
        opening = None
    closing = [each for each in task.find_all("closing_doer") if each.span.start > task.start]
    closing = [each for each in closing if not (opening and each["unmarked"])]
    return [*filter(None, [opening]), *(each for each in closing if each["labelled"] or _stands_alone(each, task))]


def _stands_alone(doer: Match, task: Span) -> bool:
    """False in "thank Jo, @ana and @ben" and "call Jo - @ana has the number"."""
    after, before = task.after(doer.span), task.before(doer.span)
    is_set_off = not (doer["unmarked"] or (doer.span.key.startswith(",") and doer.all("person")[1:]))
    word = before.suffix("takes_a_person")
    if not is_set_off and (len(before) < _SHORTEST_TASK or (word and word.span.is_whole_words())):
        return False  # "call @ana", "go over it with @ana"
    goes_on_a_list = before.suffix("person") and not doer.span.key.startswith(("-", "→"))
    return (not after or bool(after.prefix("after_a_doer"))) and not goes_on_a_list


def channel_named(text: str, local: LocalTime) -> tuple[str, str | None]:
    """The line without words such as "in #launch", and that channel. In "post it in #launch" they are the task's."""
    words = read(text, local)
    if (told := words.find("reminds_others")) and told["channel"]:
        return text, told["channel"].mentioned
    for place in words.find_all("a_channels_list"):
        if _is_where_the_todos_are(place, words):
            before, after = words.before(place.span), words.after(place.span)
            after = after if before.find("heads_steps") else after.without("edge")  # a colon opens the steps
            return " ".join(filter(None, [before.text, after.text])), place["channel"].mentioned
    return text, None


def _is_where_the_todos_are(place: Match, words: Span) -> bool:
    before, after = words.before(place.span).without("before_a_place"), words.after(place.span)
    if place["list"] or before.match("acts_on_a_todo") or before.prefix("question") or before.suffix("todo"):
        return True
    if not before:
        return bool(place["lead"] or not after.prefix("is_about_them"))
    if before.find("sends") or not place["lead"]:
        return False
    if before.prefix("plain_add"):
        return bool(place["lead"].match("onto") or before.find("heads_steps"))
    if before.prefix("acts_on_a_todo") or before.prefix("command"):
        return not before.find("remind")
    return bool(words.find("of_stored_todos")) and not words.find("to_be_added")
