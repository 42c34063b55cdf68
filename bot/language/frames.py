"""The commonest commands in their plainest form, which mean one thing and so need no weights."""

from bot.language.clause import FRAME, NAME, TITLE, WHEN, Clause
from bot.language.dates.scan import Phrase
from bot.language.marks import Line

_KINDS = ("add", "show", "complete")
_IN_A_PLAIN_TITLE = ("the", "a", "an", "@int")
_LEADS_A_DUE_DATE = ("by", "on", "at", "due")


def sure_reading(line: Line) -> tuple[str, Clause] | None:
    """The kind and the roles of "add send the invoice on friday", "show my tasks" or "done 3"."""
    if not (frame := line.words.prefix("sure_frame")):
        return None
    kind, rest = next(kind for kind in _KINDS if kind in frame), line.words.after(frame.span)
    roles = dict.fromkeys(frame.span.places, FRAME)
    if kind == "add" and line.dates and line.dates[-1].span.stop == rest.stop and _is_surely_due(line.dates[-1]):
        roles |= dict.fromkeys(line.dates[-1].span.places, WHEN)
        rest = rest.before(line.dates[-1].span)
    others = [at for at in rest.places if not line.own[at]]
    are_plain = all(line.forms[at] in _IN_A_PLAIN_TITLE and at not in line.dated for at in others)
    is_sure = {
        "add": are_plain and (len(others) < len(rest) or (rest and WHEN in roles.values())) and rest.starts_a_word(),
        "show": not rest,
        "complete": rest.match("ids") or (rest and all(line.stored[at] for at in rest.places)),
    }[kind]
    roles |= dict.fromkeys(rest.places, TITLE if kind == "add" else NAME)
    return (kind, Clause(line, line.words, dict(sorted(roles.items())), dict.fromkeys(roles, 1.0))) if is_sure else None


def _is_surely_due(date: Phrase) -> bool:
    opens_surely = date.span.tokens[0].key in ("tomorrow", "in") and date.pieces[0].name in ("named_day", "offset")
    is_a_number = date.span.after(date.lead).match("number")  # "raise it by 10"
    return (date.lead.key in _LEADS_A_DUE_DATE and not is_a_number) or opens_surely
