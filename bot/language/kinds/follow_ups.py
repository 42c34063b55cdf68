"""Messages that lean on the one before. The conversation, which knows that one, settles them."""

from dataclasses import replace
from typing import Literal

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
    core = _core(words)
    edit = _detail(core)
    if core.match("ids") and (target := read_target(core)):
        tone = _tone(words, core)
        alone = Instead(target) if tone == "corrects" else Inspect(target)
        return alone if tone == "plain" else FollowUp(alone, edit, target, tone=tone)
    if not edit or words.prefix("greeting") or core.match("period") or core.prefix("no_date_though_like_one"):
        return None
    return _edit_or_question(edit, words, core)


def _core(words: Span) -> Span:
    """Without the words around it, such as "no", "actually" and "too"."""
    core = words.without("lead_in")
    if core.key.startswith("not ") and (wrong := date_at_start(core.between(core.start + 1, core.stop))):
        core = core.after(wrong.pieces[0].span).without("lead_in")  # "not friday, monday"
    return core if whole_date(core) else core.without(closing="lead_in")


def _tone(words: Span, core: Span) -> Literal["corrects", "adds", "plain"]:
    around = [words.before(core), words.after(core)]
    if any(part.find("correction") or "*" in part.key or "not" in part.key.split() for part in around):
        return "corrects"
    return "adds" if any(part.find("also") for part in around) else "plain"


def _edit_or_question(edit: Edit, words: Span, core: Span) -> Command | None:
    """A "friday" may move the last todo, or ask the last question again about Friday."""
    described = describe(core)
    question = Show(described.filter()) if described.fields else None
    if "?" in words.key and not words.before(core).find("restates"):
        return question and FollowUp(question, question=question, tone="adds")
    if core.prefix("sets_a_date"):
        return Change(It(), replace(edit, corrects=False))
    tone = _tone(words, core)
    if tone == "plain" and not (words.before(core).find("states") or core.match("just_a_time")):
        return FollowUp(question or Remark("unclear"), edit, tone="plain")
    return FollowUp(Change(It(), edit), edit, question=question, tone="adds" if tone == "adds" else "corrects")


def _detail(words: Span) -> Edit | None:
    if date := whole_date(words):
        return Edit(when=date.when, corrects=True)
    if owner := words.match("just_an_owner"):
        return Edit(assignee=owner["person"].mentioned)
    if level := words.match("priority"):
        return Edit(priority=priority_in(level))
    return Edit(add_tags=tuple(tags_of(words))) if words and not words.without("a_tag") else None
