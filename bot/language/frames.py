"""The commonest commands in their plainest form, which mean one thing and so need no weights."""

from bot.commands import Action, Add, Change, Edit, Named, Remark, Show
from bot.language.clause import FRAME, TITLE, WHEN, Clause
from bot.language.dates.scan import Phrase
from bot.language.kinds import adding
from bot.language.kinds.asking import TOPICS
from bot.language.marks import Line
from bot.language.matching.sentence import Span
from bot.language.targets import read_target
from todo_mcp.models import TITLE_LIMIT

_IN_A_PLAIN_TITLE = ("the", "a", "an", "@int")
_LEADS_A_DUE_DATE = ("by", "on", "at", "due")


def sure_action(line: Line) -> Action | None:
    """For "add send the invoice on friday", "show my tasks", "done 3" and "done" with words of a stored title."""
    if told := line.words.prefix("reminds_others") or line.words.prefix("reminds_me"):
        return _reminder(line, line.words.after(told.span), is_own="me" in told, chases="chases" in told)
    if not (frame := line.words.prefix("sure_frame")):
        return None
    rest = line.words.after(frame.span)
    if "help" in frame:
        return None if rest or frame["topic"].key not in TOPICS else Action(Remark("help", frame["topic"].key))
    if "show" in frame:
        return None if rest else Action(Show(), "mine" in frame or None, line.words.text)
    command = _add(line, rest) if "add" in frame else _complete(line, rest)
    return Action(command, words=line.words.text) if command else None


def _add(line: Line, words: Span) -> Add | None:
    date = line.dates[-1] if line.dates and line.dates[-1].span.stop == words.stop else None
    if date and not _is_surely_due(date):
        return None
    title = words.before(date.span) if date else words
    if not _is_a_plain_title(title, line, is_dated=bool(date)):
        return None
    return Add(title.literal, when=date.when if date else None)


def _is_a_plain_title(title: Span, line: Line, is_dated: bool) -> bool:
    """The only words in it that the grammar knows are articles and numbers. With no date, it needs others too."""
    known = [at for at in title.places if not line.own[at]]
    if not title or (len(known) == len(title) and not is_dated):
        return False
    are_plain = all(line.forms[at] in _IN_A_PLAIN_TITLE and at not in line.dated for at in known)
    return are_plain and title.starts_a_word() and not title.match("placeholder")


def _reminder(line: Line, words: Span, *, is_own: bool, chases: bool) -> Action | None:
    """As Slack's own command has it: whom, then what and when, in either order."""
    if len(words) > TITLE_LIMIT or not (is_own or chases or line.is_a_plain_add):
        return None
    words = words.without("edge", "closing_courtesy")
    dates = [date for date in line.dates_within(words) if not date.span.match("number")]
    what, when = _what_and_when(words, dates)
    is_plain = _is_a_bare_message(what, line) and when if is_own else when or not (dates or chases)
    if not is_plain or (title := _title_in(what)) is None:
        return None
    roles = dict.fromkeys(line.words.places, FRAME) | dict.fromkeys(title.places, TITLE)
    roles |= {at: WHEN for date in when for at in date.span.places}
    return Action(adding.add(Clause(line, line.words, roles)), is_own or None, line.words.text)


def _title_in(what: Span) -> Span | None:
    """Without its "to" or "about". None if it holds another request, or ends in what is left of a date."""
    if (word := what.prefix("before_what")) and len(what) > len(word.span):
        what = what.after(word.span)
    return None if what.find("of_another_request") or what.suffix("of_a_schedule") or what.suffix("date_lead") else what


def _what_and_when(words: Span, dates: list[Phrase]) -> tuple[Span, list[Phrase]]:
    first = [date for date in dates[:1] if date.span.start == words.start]
    last = [date for date in dates[-1:] if date.span.stop == words.stop and not date.lead.prefix("of_a_thing")]
    if first and last and first != last and not words.after(first[0].span).without("edge").prefix("before_what"):
        first = first if first[0].lead or "repeat" in first[0].parts else []  # "Today the bins go out, every tuesday"
    what = words.between(first[0].span.stop if first else words.start, last[0].span.start if last else words.stop)
    within = [date for date in dates if len(dates) == 1 and date.lead.key in _LEADS_A_DUE_DATE]
    return what.without("edge"), first + last or within


def _is_a_bare_message(what: Span, line: Line) -> bool:
    """True for the "Floss" of "remind me Floss daily". Any other wording may be about a todo that exists."""
    opens = what and (line.own[what.start] or line.capitals[what.start] or what.prefix("how_often"))
    return bool(opens and not what.prefix("opens_no_message") and not any(line.stored) and not what.find("ahead"))


def _complete(line: Line, words: Span) -> Change | None:
    is_stored = words and all(line.stored[at] and line.own[at] for at in words.places)
    target = read_target(words) if words.match("ids") else Named(words.literal, words.literal) if is_stored else None
    return Change(target, Edit(status="completed")) if target else None


def _is_surely_due(date: Phrase) -> bool:
    """Not "for june 3", nor a bare number or an hour whose half of the day the title may settle."""
    opens_surely = date.span.tokens[0].key in ("tomorrow", "in") and date.pieces[0].name in ("named_day", "offset")
    is_exact = "clock" not in date.parts or date.parts["clock"].settled
    return (date.lead.key in _LEADS_A_DUE_DATE or opens_surely) and is_exact
