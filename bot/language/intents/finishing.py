"""Sentences that complete, reopen, archive or delete."""

from dataclasses import replace

from bot.language.commands import Change, Command, Delete, Edit, Ids, It, Matching, Named, Remark, Target
from bot.language.intents.registry import intent
from bot.language.matching.sentence import Match
from bot.language.targets import is_explicit, target
from todo_mcp.arguments import Filter
from todo_mcp.models import Status

_STATUSES: tuple[Status, ...] = ("pending", "completed", "archived")


def aim_of(found: Match) -> Target | None:
    """The pattern's target; "it" where the pattern has none."""
    words = found["target"] or found["stated"]
    if not words:
        return It()
    aim = target(words)
    if found["exceptions"] and isinstance(aim, Matching):
        return replace(aim, excluding=(spared,)) if (spared := target(found["exceptions"])) else None
    after = found.span.after(words)
    if after and (place := after.suffix("list")) and isinstance(aim, Named | Matching):
        # The pattern took the list's name, which the target needs: "take everything off my shopping list".
        named = target(place.span)
        tag = named.filter.tag if isinstance(named, Matching) and named.filter else None
        if isinstance(aim, Named):
            return replace(aim, tag=tag, explicit=True)
        return replace(aim, filter=aim.filter.model_copy(update={"tag": tag})) if tag and aim.filter else aim
    return aim


def changing(found: Match, edit: Edit) -> Change | None:
    aim = aim_of(found)
    return Change(aim, edit) if aim else None


@intent
def complete(found: Match) -> Command | None:
    if found["stated"].prefix("not_a_report") or found["target"].find("so_then_command"):
        return None
    if found.span.key == "all done":
        return Change(Matching(), Edit(status="completed"))
    change = changing(found, Edit(status="completed"))
    if change and isinstance(aim := change.target, Named):
        if found["future"] and aim.when and not aim.explicit:
            return None  # "finish the report by friday" is a plan, not news
        if found["stated"] and not aim.explicit and found["stated"].find("clause_word"):
            return None
    return change


@intent
def did_it(found: Match) -> Command | None:
    """ "I paid the rent": the verb must be the title's too, so other news changes nothing."""
    verb = found["verb"]
    if not (verb.key.endswith("ed") or verb.match("irregular_past")) or verb.match("ends_in_ed"):
        return None
    aim = target(found.span.between(verb.start, found.span.stop))
    one_clause = not found.span.find("second_clause")
    return Change(aim, Edit(status="completed")) if isinstance(aim, Named) and one_clause else None


@intent
def not_finished(found: Match) -> Command:
    return Remark("negation")


@intent
def set_status(found: Match) -> Command | None:
    if found["target"].suffix("is_") and found.span.prefix("task_verb"):
        return None  # "change the bulb is done" starts with the title's verb
    return changing(found, Edit(status=next(status for status in _STATUSES if status in found)))


@intent
def reopen(found: Match) -> Command | None:
    change = changing(found, Edit(status="pending"))
    return None if change and found.span.key.startswith("undo ") and not isinstance(change.target, Ids) else change


@intent
def restore(found: Match) -> Command | None:
    change = changing(found, Edit(status="pending"))
    if change and isinstance(aim := change.target, Matching) and aim.filter and aim.filter.status == "pending":
        return replace(change, target=replace(aim, filter=aim.filter.model_copy(update={"status": "archived"})))
    return change


@intent
def archive(found: Match) -> Command | None:
    return changing(found, Edit(status="archived"))


@intent
def delete(found: Match) -> Command | None:
    if found.span.key.startswith(("deleted", "removed")) and found.span.preceding.key != "you":
        return None  # only after "I would like it if you…"
    if found.span.key == "clear":
        return Delete(Matching(Filter()))
    aim = target(found["list"]) if found["list"] else aim_of(found)
    everyday = found.span.prefix("everyday_removal") and not found.span.key.startswith("get rid")
    if not aim or (everyday and not is_explicit(aim)):
        return None  # "take out the trash"
    return Delete(aim)
