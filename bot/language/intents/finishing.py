"""Sentences that complete, reopen, archive or delete."""

from dataclasses import replace

from bot.commands import Change, Command, Delete, Edit, Ids, Matching, Named, Remark
from bot.language.intents.aims import aim_of, cautious, changing
from bot.language.intents.registry import intent
from bot.language.matching.sentence import Match
from bot.language.targets import is_explicit, target
from todo_mcp.arguments import Filter
from todo_mcp.models import Status

_STATUSES: tuple[Status, ...] = ("pending", "completed", "archived")


@intent
def complete(found: Match) -> Command | None:
    if found["stated"].prefix("not_a_report") or found["target"].find("so_then_command"):
        return None
    if found.span.match("all_done"):
        return Change(Matching(), Edit(status="completed"))
    change = changing(found, Edit(status="completed"))
    if change and isinstance(aim := change.target, Named):
        if found["future"] and aim.when and not aim.explicit:
            return None  # "finish the report by friday" is a plan, not news
        if found["stated"] and not aim.explicit and found["stated"].find("clause_word"):
            return None
    return cautious(change) if found["stated"] and found.span.suffix("closed") else change  # "the dentist is closed"


@intent
def did_it(found: Match) -> Command | None:
    """In "I paid the rent" the verb must be the title's too, so other news changes nothing."""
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
    return None if change and found["by_undo"] and not isinstance(change.target, Ids) else change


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
    if found["after_if"] and not found.span.preceding.match("you"):
        return None  # only after "I would like it if you…"
    if found.span.match("just_clear"):
        return Delete(Matching(Filter()))
    aim = target(found["list"]) if found["list"] else aim_of(found)
    everyday = found.span.prefix("everyday_removal") and not found.span.prefix("gets_rid")
    if not aim or (everyday and not is_explicit(aim)):
        return None  # "take out the trash"
    return Delete(aim)
