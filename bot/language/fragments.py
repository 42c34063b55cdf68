"""Fragments that lean on the last message, and second thoughts within one."""

from bot.commands import Action, Add, Change, Command, Edit, FollowUp, Inspect, Instead, It, Show, Target
from bot.language.clauses import command_in, core, first_fit
from bot.language.dates.scan import Phrase, date_at_start, dates_in, whole_date
from bot.language.details import literal, priority_in, tags_in
from bot.language.fallbacks import as_one_command
from bot.language.filters import describe
from bot.language.matching.sentence import Span, read
from bot.language.targets import is_explicit, target

_LONGEST_FRAGMENT = 20  # tokens


def follow_up(words: Span) -> Action | None:
    """Reads "no, friday", "actually urgent", "I meant #3", "#4 too" and a plain "due monday"."""
    if len(words) > _LONGEST_FRAGMENT or words.prefix("never_a_fragment"):
        return None
    rest = words.without("correction")
    if wrong := rest.prefix("not_this_but"):
        rest = rest.after(wrong.span).without("correction")
    opening, rest = words.before(rest), core(rest)
    ending = rest.find("contrast") or rest.suffix("second_thought")
    rest = rest.before(ending.span) if ending else rest
    marked = bool(opening.without("title_edge") or ending or rest.suffix("likewise"))
    adds = (opening.find("likewise") or rest.suffix("likewise")) and not opening.find("i_meant")
    rest = rest if rest.suffix("from_now") else rest.without(closing="afterthought")
    asks = "?" in words.after(rest).key and not opening.find("proposes")
    if marked or words.match("just_a_time"):
        command = _marked(opening, rest, asks, bool(adds)) if rest else None
    else:
        command = None if asks else _plain(words, rest)
    if not command:
        return None
    personal = rest.find("mine") or rest.prefix("remind_me")
    return Action(command, True if personal else None, words.text)


def _marked(opening: Span, rest: Span, asks: bool, adds: bool) -> Command | None:
    edit = _edit(opening, rest)
    aim = _aim(opening, rest, edit)
    if not (edit or aim):
        return _restated(opening, rest)
    if edit and opening.find("speaks_of_it") and not rest.match("number"):
        return None if asks else Change(It(), edit)
    question = Show(describe(rest, asking=True).filter()) if edit and not aim else None
    edit = None if asks else edit  # "and tomorrow?"
    alone: Command | None = Change(It(), edit) if edit else question
    if aim:
        alone = Inspect(aim) if adds else Instead(aim)
    return FollowUp(alone, edit, aim, question, "adds" if adds else "corrects") if alone else None


def _restated(opening: Span, rest: Span) -> FollowUp | None:
    """A whole command, said again to put it right: "wrong one, complete #2"."""
    if not opening.find("puts_right") or rest.find("separator") or not (action := command_in(rest)):
        return None
    return FollowUp(action.command) if isinstance(action.command, Add | Change) else None


def _plain(words: Span, rest: Span) -> FollowUp | None:
    edit = _edit(words.before(words), rest) if rest.prefix("opens_a_detail") and not rest.match("ids") else None
    alone = as_one_command(words).command if edit else None
    return FollowUp(alone, edit, tone="plain") if alone and not isinstance(alone, Change) else None


def _edit(opening: Span, rest: Span) -> Edit | None:
    if date := whole_date(rest):
        return Edit(when=date.when, corrects=True)
    if level := rest.match("priority"):
        return Edit(priority=priority_in(level))
    if tags := rest.match("tags"):
        return Edit(add_tags=tags_in(tags))
    return Edit(title=literal(rest)) if opening.find("typo") and opening.find("gives_the_words") else None


def _aim(opening: Span, rest: Span, edit: Edit | None) -> Target | None:
    if rest.match("ids"):
        return target(rest)
    pointed = (
        opening.find("meant") or opening.find("same_for") or (opening.find("i_meant") and opening.find("title_edge"))
    )
    if not pointed or rest.prefix("writes") or edit:
        return None
    aim = target(rest)
    return aim if is_explicit(aim) or (rest.prefix("article") and not first_fit(rest)) else None


def without_false_start(words: Span) -> Span:
    """Makes "tuesday at 3" of "monday at 3, no wait, tuesday"."""
    denial = words.find("not_then")  # "friday, not thursday"
    if denial and whole_date(words.after(denial.span)) and _date_before(denial.span, words):
        return words.before(denial.span)
    if retraction := words.find("retraction"):
        right = date_at_start(words.after(retraction.span))
        wrong = right and _date_before(retraction.span, words)
        if right and wrong:
            day, clock = (_said(right, clock) or _said(wrong, clock) for clock in (False, True))
            pieces = (words.before(wrong.span).text, wrong.lead.text, day, clock, words.after(right.span).text)
            return read(" ".join(filter(None, pieces)), words.sentence.local)
    return words


def _date_before(part: Span, words: Span) -> Phrase | None:
    return next((each for each in dates_in(words) if each.span.stop == part.start), None)


def _said(date: Phrase, clock: bool) -> str:
    """The words of its time of day, or the others."""
    return " ".join(piece.span.text for piece in date.pieces if (piece.name == "clock") == clock)
