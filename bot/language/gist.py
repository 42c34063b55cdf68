"""Reads a sentence that speaks of the todo list in a shape that no pattern has, by its cue words alone.

That is less sure than a pattern, so whatever comes of it is put to the person before anything changes.
"""

from dataclasses import replace

from bot.commands import Action, Change, Command, Delete, Edit, Matching, Named, Offer, Show
from bot.language.dates.judge import is_meant
from bot.language.dates.scan import dates_in
from bot.language.details import literal, new_todo, tags_in
from bot.language.filters import describe
from bot.language.matching.sentence import Match, Span
from bot.language.targets import is_a_todo_list

PASTED = 80  # tokens; a sentence this long is pasted text, not a request


def wants_a_change(clause: Span) -> bool:
    """For a sentence that would otherwise pass as a request to see the list."""
    asks_about_it = clause.prefix("asks_about_the_list") and not clause.find("missing_then_add")
    return not asks_about_it and _cue(clause) is not None


def gist(clause: Span) -> Action | None:
    if len(clause) >= PASTED:
        return None
    mentions = [each for each in clause.find_all("mention") if is_a_todo_list(each)]
    cue = _cue(clause) if mentions and wants_a_change(clause) else None
    command = _change(clause, cue, mentions) if cue else _listing(clause, mentions)
    personal = clause.find("mine") or clause.find("remind_me")
    return Action(command, True if personal else None, clause.text) if command else None


def hunch(clause: Span) -> Change | Delete | None:
    """What a sentence with no command asks for if it holds a stored title: "the picnic is off so delete buy coal"."""
    cues = clause.find_all("tells_of_a_todo") if len(clause) < PASTED else []
    if not cues or clause.prefix("plainly_asks") or any(clause.before(cue.span).suffix("negator") for cue in cues):
        return None
    name = Named(literal(clause), explicit=True, guessed=True)
    if any("delete" in cue for cue in cues):
        return None if clause.prefix("conditional") else Delete(name)
    return None if clause.find("only_plans") or clause.find("isnt") else Change(name, Edit(status="completed"))


def _listing(clause: Span, mentions: list[Match]) -> Show | None:
    asks_within = not clause.prefix("task_verb") and clause.find("question_word") and clause.find("embedded_question")
    wanted = (mentions and (clause.find("own_todos") or clause.find("recalls_todos"))) or asks_within
    return Show(describe(clause, asking=True).filter()) if wanted else None


def _cue(clause: Span) -> Match | None:
    """The surest cue that is not negated, and is not just a word in the name of a list."""
    for rule in ("sure_cue",) if clause.prefix("surely_looks") else ("sure_cue", "likely_cue"):
        for cue in clause.find_all(rule):
            negated = clause.before(cue.span).suffix("negator")
            if not negated and not ("complete" in cue and clause.after(cue.span).prefix("todos_or_list")):
                return cue
    return None


def _change(clause: Span, cue: Match, mentions: list[Match]) -> Command | None:
    subject = _subject(clause, [cue.span, *(each.span for each in mentions)])
    tags = tuple(tag for each in mentions for tag in tags_in(each))
    if "add" in cue:
        return _offer(clause, subject, tags)
    if subject:
        name = Named(literal(subject), clause.text, tag=next(iter(tags), None), explicit=True, guessed=True)
        return Delete(name) if "delete" in cue else Change(name, Edit(status="completed"))
    if "delete" in cue and (clause.find("wholly") or not clause.find("one_of_them")):
        return Delete(Matching(describe(clause).filter(search=None, tag=next(iter(tags), None))))
    return None


def _offer(clause: Span, subject: Span | None, tags: tuple[str, ...]) -> Command:
    todo = new_todo(subject or clause.between(clause.start, clause.start))
    dates = [each for each in dates_in(clause) if is_meant(each, each.span, framed=True)]
    when = todo.when or next((each.when for each in reversed(dates) if each.span.text not in todo.title), None)
    todo = replace(todo, tags=tags + todo.tags, when=when, remind=bool(clause.find("about_reminding")))
    return Offer((todo,)) if todo.title else todo


def _subject(clause: Span, frames: list[Span]) -> Span | None:
    """The stretch between the frame's words that has the most words of its own."""
    frames += [each.span for each in clause.find_all("pause")]
    frames += [each.span for each in dates_in(clause) if each.span.start == clause.start]
    stretches, start = [], clause.start
    for frame in [*sorted(frames, key=lambda each: each.start), clause.between(clause.stop, clause.stop)]:
        stretch = clause.between(start, frame.start).without("before_a_subject", "after_a_subject")
        dateless = new_todo(stretch, framed=True).title if stretch else ""
        stretches += [stretch] if dateless and stretch.without("chatter") else []
        start = max(start, frame.stop)
    return max(stretches, key=lambda each: (bool(each.prefix("task_verb")), len(each.without("chatter"))), default=None)
