"""For each kind of request, a function that builds its command from a clause, or gives None if it lacks the parts.

The kinds are the corpus's labels.
"""

from collections.abc import Callable

from bot.commands import Back, Command, ListTags, More, Plan, Remark, Undo
from bot.language.clause import Clause
from bot.language.kinds import absence, adding, asking, changing, follow_ups, overviews, scheduling, teaming

BUILDERS: dict[str, Callable[[Clause], Command | None]] = {
    "add": adding.add,
    "bare": adding.bare,
    "ask": teaming.ask,
    "volunteer": teaming.volunteer,
    "steps": teaming.steps,
    "nudge": teaming.nudge,
    "extend": teaming.extend,
    "complete": changing.complete,
    "reopen": changing.reopen,
    "restore": changing.restore,
    "archive": changing.archive,
    "delete": changing.delete,
    "priority": changing.priority,
    "rename": changing.rename,
    "reword": changing.reword,
    "note": changing.note,
    "tag": changing.tag,
    "untag": changing.untag,
    "clear": changing.clear,
    "assign": teaming.assign,
    "move": scheduling.move,
    "remind": scheduling.remind,
    "snooze": scheduling.snooze,
    "mute": scheduling.mute,
    "skip": absence.skip,
    "pause": absence.pause,
    "resume": absence.resume,
    "away": absence.away,
    "back": lambda clause: Back(),
    "show": asking.show,
    "inspect": asking.inspect,
    "help": asking.help_with,
    "withdraw": asking.withdraw,
    "digest": asking.digest,
    "export": overviews.export,
    "import": overviews.bring_in,
    "review": overviews.review,
    "retag": overviews.retag,
    "tags": lambda clause: ListTags(),
    "plan": lambda clause: Plan(),
    "tokens": asking.tokens,
    "chat": asking.chat,
    "cannot": asking.cannot,
    "instead": follow_ups.instead,
    "also": follow_ups.also,
    "again": follow_ups.again,
    "undo": lambda clause: Remark("unclear", "undo") if "@int" in clause.line.forms else Undo(),
    "more": lambda clause: More(),
    "waiting": teaming.waiting,
    "nothing": lambda clause: Remark("negation"),
}
