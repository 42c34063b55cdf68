"""Second thoughts about the todo that was just mentioned: "no, friday", "actually urgent", "I meant #3"."""

from bot.language.clauses import core
from bot.language.commands import Action, Change, Command, Edit, Instead, It
from bot.language.dates.scan import whole_date
from bot.language.details import literal, priority_in
from bot.language.matching.sentence import Span
from bot.language.targets import is_explicit, target


def correction(words: Span) -> Action | None:
    rest = words.without("correction")
    if wrong := rest.prefix("not_this_but"):
        rest = rest.after(wrong.span).without("correction")
    opening, rest = words.before(rest), core(rest).without(closing="afterthought")
    closing = rest.suffix("second_thought")
    rest = rest.before(closing.span) if closing else rest
    if not rest or not (opening.without("title_edge") or closing or words.match("just_a_time")):
        return None
    if contrast := rest.find("contrast"):
        rest = rest.before(contrast.span)
    command = _corrected(opening, rest)
    return Action(command, words=words.text) if command else None


def _corrected(opening: Span, rest: Span) -> Command | None:
    means_an_id = rest.match("id") and (opening.find("meant") or not rest.match("number"))
    if not means_an_id and (date := whole_date(rest)):
        return Change(It(), Edit(when=date.when, corrects=True))
    if level := rest.match("priority"):
        return Change(It(), Edit(priority=priority_in(level)))
    if opening.find("typo") and opening.find("gives_the_words"):
        return Change(It(), Edit(title=literal(rest)))
    pointed = opening.find("i_meant") and (opening.find("title_edge") or opening.find("meant"))
    aim = target(rest) if pointed and not rest.prefix("writes") else None
    return Instead(aim) if aim and is_explicit(aim) else None
