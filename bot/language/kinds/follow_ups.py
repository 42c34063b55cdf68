"""Messages that lean on the one before. The conversation, which knows that one, settles them."""

from dataclasses import replace

from bot.commands import Change, Command, Edit, FollowUp, Inspect, Instead, It, Remark, Show
from bot.language.clause import Clause
from bot.language.dates.scan import date_at_start, whole_date
from bot.language.filters import describe, priority_in, tags_of
from bot.language.kinds import asking
from bot.language.matching.sentence import Span
from bot.language.targets import read_target


def instead(clause: Clause) -> Command | None:
    target = clause.target
    return FollowUp(Instead(target), target=target) if target and target != It() else None


def also(clause: Clause) -> Command | None:
    target = clause.target
    return FollowUp(Inspect(target), target=target, tone="adds") if target and target != It() else None


def again(clause: Clause) -> Command | None:
    question = asking.show(clause)
    return FollowUp(question, question=question, tone="adds") if isinstance(question, Show) else question


def fragment(words: Span) -> Command | None:
    """A date, a priority, tags or ids, and nothing else: "no, friday", "actually urgent", "#4 too", "due monday"."""
    if (starred := words.match("starred")) and not _detail(starred["word"]):
        return Change(It(), Edit(swap=("", starred["word"].text)))
    rest = words.without("lead_in")
    if rest.key.startswith("not ") and (wrong := date_at_start(rest.between(rest.start + 1, rest.stop))):
        rest = rest.after(wrong.pieces[0].span).without("lead_in")  # "not friday, monday"
    opening, rest = words.before(rest), rest.without(closing="lead_in") if not whole_date(rest) else rest
    around = [opening, words.after(rest)]
    corrects = any(part.find("correction") or "*" in part.key or "not" in part.key.split() for part in around)
    adds = any(part.find("also") for part in around) and not corrects
    asks = "?" in words.key
    edit, target = _detail(rest), read_target(rest) if rest.match("ids") else None
    if target:
        alone: Command = Instead(target) if corrects else Inspect(target)
        return FollowUp(alone, edit, target, tone="adds" if adds else "corrects") if corrects or adds else alone
    if not edit or words.prefix("greeting") or rest.match("period") or rest.prefix("no_date_though_like_one"):
        return None
    described = describe(rest)
    question = Show(described.filter()) if described.fields else None
    if asks:
        return question and FollowUp(question, question=question, tone="adds")
    if rest.prefix("sets_a_date"):
        return Change(It(), replace(edit, corrects=False))
    if corrects or adds or opening.find("states") or rest.match("just_a_time"):
        return FollowUp(Change(It(), edit), edit, question=question, tone="adds" if adds else "corrects")
    return FollowUp(question or Remark("unclear"), edit, tone="plain")


def _detail(words: Span) -> Edit | None:
    if date := whole_date(words):
        return Edit(when=date.when, corrects=True)
    if owner := words.match("just_an_owner"):
        return Edit(assignee=owner["person"].mentioned)
    if level := words.match("priority"):
        return Edit(priority=priority_in(level))
    return Edit(add_tags=tuple(tags_of(words))) if words and not words.without("a_tag") else None
