"""What a new todo is to have, and what is to change in one that exists."""

from dataclasses import dataclass, field, replace
from datetime import date, datetime

from bot.commands.times import Reminder, When
from todo_mcp.length import Length
from todo_mcp.models import Priority, Status

ME = "me"  # as an assignee
ROOM = "room"  # as an announcement's addressee, which pings nobody


@dataclass(frozen=True)
class Add:
    title: str
    description: str | None = None
    priority: Priority | None = None
    when: When | None = None
    tags: tuple[str, ...] = ()
    remind: bool = False
    reminders: tuple[Reminder, ...] = ()  # those at other times than `when`
    source_url: str | None = None
    for_users: tuple[str, ...] = ()  # its doers, who get one each: in a channel as assignees, else as requests
    steps: tuple[Add, ...] = ()
    announces_to: str | None = None  # ROOM, "@here", "@channel", "@everyone" or a group's @handle
    points: bool = False  # "add this", or with a title, "look at this"
    maybe_when: When | None = field(default=None, compare=False)  # a date in the title, to offer as the due date
    or_about_them: bool = field(default=False, compare=False)  # its doer came from a closing "for @ana"

    def merged(self, other: Add) -> Add:
        """The other, with what it leaves unsaid taken from this one."""
        said = {name: value for name, value in vars(other).items() if value}
        said["when"] = other.when.on_day_of(self.when) if other.when else self.when
        return replace(replace(self, **said), tags=self.tags + other.tags, points=False)


@dataclass(frozen=True)
class Edit:
    status: Status | None = None
    title: str | None = None
    swap: tuple[str, str] | None = None  # old words of the title, if they were said, and the new ones
    description: str | None = None
    priority: Priority | None = None
    when: When | None = None
    postpone: Length | None = None
    remind: When | None = None
    remind_before: Length | None = None
    more_reminders: tuple[Reminder, ...] = ()  # after the one above
    keeps_reminders: bool = False  # "also" and "again" replace none
    snooze: When | Length | None = None
    tags: tuple[str, ...] | None = None
    add_tags: tuple[str, ...] = ()
    remove_tags: tuple[str, ...] = ()
    skip: bool = False
    skip_days: tuple[date, date] | None = None  # the first and the last
    paused: bool | None = None  # a repeat, until it is resumed
    from_now_on: bool = False  # `when` changes the repeat, and not just this occurrence
    muted: bool = False
    assignee: str | None = None
    clear: tuple[str, ...] = ()  # names of fields
    appends: bool = False  # the description is added to any that it has
    all_day: bool = False  # drops the time of day
    of_reminder: bool = False  # `when` moves the reminder, if that is apart from the due date
    corrects: bool = False  # "no, friday": what the wrong date brought with it moves too
    from_form: bool = False  # every field is given, so `when` replaces the time of day too

    @property
    def reminds(self) -> bool:
        return bool(self.reminders or self.snooze)

    @property
    def reminders(self) -> tuple[Reminder, ...]:
        first = (Reminder(self.remind, self.remind_before),) if self.remind or self.remind_before else ()
        return first + self.more_reminders

    @property
    def answers_a_reminder(self) -> bool:
        """Whether it is about one occurrence of a repeat, and not the whole todo."""
        return bool(self.status == "completed" or self.skip or self.snooze)


def reminder_for(todo: Add, when: When) -> Edit:
    """After "friday at 3", "remind me at 2:30" means Friday too."""
    has_a_time = todo.when and isinstance(todo.when.due, datetime)
    return Edit(remind=when.on_day_of(todo.when) if has_a_time else when)
