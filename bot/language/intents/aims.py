"""The todos that a matched pattern is aimed at."""

from dataclasses import replace

from bot.commands import Change, Edit, It, Matching, Named, Target
from bot.language.matching.sentence import Match
from bot.language.targets import target


def aim_of(found: Match) -> Target | None:
    """The pattern's target; "it" where the pattern has none."""
    words = found["target"] or found["stated"]
    if not words:
        return It()
    aim = target(words)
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


def cautious(change: Change | None) -> Change | None:
    """For verbs that everyday sentences use too: "change the oil to synthetic"."""
    if change and isinstance(change.target, Named) and not change.target.explicit:
        readings = tuple((replace(name, tentative=True), edit) for name, edit in change.readings)
        return Change(replace(change.target, tentative=True), change.edit, readings)
    return change
