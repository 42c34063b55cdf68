"""Reads one line, which may hold several commands."""

from bot.commands import Action, Add, Change, Command, Ids, It, Remark
from bot.language.clauses import command_in, core
from bot.language.details import new_todo
from bot.language.fallbacks import as_one_command
from bot.language.fragments import follow_up, without_false_start
from bot.language.gist import PASTED
from bot.language.joints import joints_in
from bot.language.matching.sentence import Span, read
from bot.language.splitting import split


def actions_in(words: Span) -> list[Action]:
    """The first of these readings that fits."""
    if fragment := follow_up(words):
        return [fragment]
    if words.find("praise") and words.without("title_edge", "closing").match("praise"):
        return [Action(Remark("thanks"))]
    words = without_false_start(words)
    clause = core(words)
    joints = joints_in(words, clause)
    return (
        _with_verb_repeated(clause)
        or _with_two_changes(clause)
        or _with_a_reminder(clause)
        or _as_a_list(clause)
        or _as_a_story(words, clause, joints)
        or (split(words, joints) if joints else None)
        or [as_one_command(words)]
    )


def _with_verb_repeated(clause: Span) -> list[Action] | None:
    """Reads "move milk to friday and eggs to monday" and "remind me to call at 5 and to cook at 6"."""
    if len(clause) > PASTED or not (verb := clause.prefix("shared_verb")) or not (joint := clause.find("and")):
        return None
    left, words = command_in(clause.before(joint.span)), clause.after(joint.span)
    lacks_a_verb = words and not words.without("opening").prefix("later_verb_or_move")
    if left and _names_its_value(left.command) and (words.prefix("task_verb") if verb["adds"] else lacks_a_verb):
        rest = actions_in(read(f"{verb.span.text} {words.text}", clause.sentence.local))
        if _names_its_value(rest[0].command):
            return [left, *rest]
    return None


def _with_two_changes(clause: Span) -> list[Action] | None:
    """Reads "make #3 urgent and due tomorrow"."""
    if len(clause) > PASTED or not clause.prefix("mark") or not (joint := clause.find("and_another_change")):
        return None
    first = command_in(clause.before(joint.span))
    second = command_in(
        read(f"mark it {clause.between(joint['change'].start, clause.stop).text}", clause.sentence.local)
    )
    both = [action for action in (first, second) if action and isinstance(action.command, Change)]
    return both if len(both) == 2 else None


def _with_a_reminder(clause: Span) -> list[Action] | None:
    """Reads "add call Bob friday with a reminder on thursday" and "… (remind me thursday)"."""
    if len(clause) > PASTED or not clause.prefix("add_verb") or not (joint := clause.find("with_a_reminder")):
        return None
    when = clause.after(joint.span).without(closing="closing_bracket")
    spelled_out = read(f"{clause.before(joint.span).text}, remind me {when.text}", clause.sentence.local)
    actions = split(spelled_out, joints_in(spelled_out, core(spelled_out)))
    return actions if actions and isinstance(actions[-1].command, Change) else None


def _as_a_list(clause: Span) -> list[Action] | None:
    """Reads "add these: call mom, pay rent and buy milk"."""
    if not (heading := clause.prefix("inline_heading")):
        return None
    items = clause.after(heading.span).cut_at("list_joint")
    return [Action(new_todo(item), words=item.text) for item in items if item] or None


def _names_its_value(command: Command) -> bool:
    match command:
        case Add(title=title, when=when):
            return bool(title and when and title.split()[0] not in ("and", "or"))
        case Change(target=aim, edit=edit):
            return aim != It() and bool((edit.when and not edit.when.missing) or (edit.title and isinstance(aim, Ids)))
    return False


def _as_a_story(words: Span, clause: Span, joints: list[Span]) -> list[Action] | None:
    """Reads "we're out of milk, so add it to my list" as one request."""
    is_story = (joints or words.find("story_joint")) and not clause.prefix("opens_plainly") and words.find("story_word")
    return [story] if is_story and (story := command_in(words, "stories")) else None
