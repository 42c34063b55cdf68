"""A message in, actions out, in two steps: between them, the conversation fetches the todos that may be meant."""

import re
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import partial

from bot.commands import (
    Action,
    Add,
    AddSteps,
    Answer,
    Change,
    Command,
    Edit,
    FollowUp,
    Import,
    It,
    Offer,
    Remark,
    Unsure,
    When,
)
from bot.language import frames, outline, roles, splitting, words
from bot.language.addressees import channel_named, doer_phrases
from bot.language.clause import TITLE, Clause
from bot.language.kinds import asking, follow_ups
from bot.language.kinds.adding import new_todo
from bot.language.marks import Line, marked
from bot.language.matching.sentence import LocalTime, Span, read
from bot.language.ranking import Reading, choose, readings
from todo_mcp.models import TITLE_LIMIT, Todo

MESSAGE_LIMIT = 12_000
ACTION_LIMIT = 50
BULLET = re.compile(r"^\s*+(?:[-–*+]\s|-(?=[A-Za-z])|[a-h][.)]\s|[•◦▪‣·☐]|\d{1,3}[.)]\s|\[ ?\])\s*+(?:\[ ?\]\s*)?")
_IN_CODE = re.compile(r"\s*`([^`]+)`\s*")  # a command that was copied from a help text
_MOST_SEARCHED = 40  # words
_IN_A_FRAGMENT = 3  # words that no cue knows
_SMALL_TALK = (Remark("greeting"), Remark("thanks"), Remark("negation"))


@dataclass(frozen=True, eq=False)
class Choice:
    """How one clause was read, for `todo-bot explain`."""

    clause: Clause
    readings: Sequence[Reading]
    command: Command
    reason: str


@dataclass
class Message:
    texts: list[str]  # its lines, without bullets
    bulleted: list[bool]
    indents: list[int]
    local: LocalTime
    unread: Remark | Import | None = None  # for one that is too long to read line by line
    lines: list[Line] = field(default_factory=list)
    choices: list[Choice] = field(default_factory=list)

    @property
    def search(self) -> str:
        """The words to fetch todos by. It is empty if the list can make no difference."""
        own = [word for line in self.lines for word in line.own_words()][:_MOST_SEARCHED]
        return words.wider_search(" ".join(own)[: 2 * TITLE_LIMIT]) if own else ""

    @property
    def channel(self) -> str | None:
        """One whose list it names."""
        return next((line.channel for line in self.lines if line.channel), None)

    @property
    def may_be_personal(self) -> bool:
        return any(line.words.find("mine") for line in self.lines)


def read_message(text: str, local: LocalTime) -> Message:
    if len(text) > MESSAGE_LIMIT:
        return Message([], [], [], local, Remark("too_long"))
    text = text.replace("\x00", "").encode(errors="replace").decode()  # no database stores either, or half a character
    lines = [line for line in text.splitlines() if line.strip()] or [""]
    if len(lines) > ACTION_LIMIT + 1:
        return Message([], [], [], local, _as_an_import(lines, local))
    texts = [BULLET.sub("", line, count=1) for line in lines]
    bulleted = [line != text for line, text in zip(lines, texts, strict=True)]
    bare = [found[1] if (found := _IN_CODE.fullmatch(text)) else text for text in texts]
    indents = [len(line) - len(line.lstrip()) for line in map(str.expandtabs, lines)]
    return Message(texts, bulleted, indents, local, lines=[_marked(text, local) for text in bare])


def _as_an_import(lines: list[str], local: LocalTime) -> Import | Remark:
    """A long list is taken literally, as a file would be. So many commands are refused."""
    first, *others = (read(BULLET.sub("", line, count=1), local) for line in lines[:3])
    is_headed = first.key.endswith(":") and not BULLET.match(lines[0])
    changes = is_headed and first.prefix("acts_on_a_todo") and not first.prefix("plain_add")
    if changes or all(each.prefix("acts_on_a_todo") for each in others):
        return Remark("too_many")
    return Import(text="\n".join(lines[1:] if is_headed else lines))


def _marked(text: str, local: LocalTime) -> Line:
    if "<#" not in text:
        return marked(text, local)
    text, channel = channel_named(text, local)
    return replace(marked(text, local), channel=channel)


def understand(message: Message, todos: Sequence[Todo] = ()) -> list[Action]:
    """Never raises: what cannot be done comes back as a `Remark`."""
    if message.unread:
        return [Action(message.unread)]
    for line in message.lines if todos else ():
        if not line.is_a_plain_add:
            line.ground(todos)
    try:
        actions = _lines(message)
    except ValueError, OverflowError:
        return [Action(Remark("invalid"))]
    return _tidied(actions) if len(actions) <= ACTION_LIMIT else [Action(Remark("too_many"))]


def _lines(message: Message) -> list[Action]:
    actions: list[Action] = []
    heading: Action | None = None
    depth = 0  # of the last line that was no step
    for number, line in enumerate(message.lines):
        text = message.texts[number]
        if message.bulleted[number] and not line.words:
            continue
        is_a_step = actions and _is_a_step(number, message, heading, depth)
        if is_a_step and (parent := outline.with_step(actions[-1], new_todo(text, message.local))):
            actions[-1] = parent
            continue
        depth = message.indents[number]
        if heading and _is_an_item(number, message):
            if item := outline.item(heading, line, text):
                actions.append(replace(item, places=(str(number),)))
        else:
            heading = _add_free_line(actions, number, message)
    return actions or [heading if heading and isinstance(heading.command, Add) else Action(Remark("unclear"))]


def _is_an_item(number: int, message: Message) -> bool:
    """Under a heading, the lines with bullets are its items, or all of them if none has one."""
    return message.bulleted[number] or not any(message.bulleted)


def _is_a_step(number: int, message: Message, heading: Action | None, depth: int) -> bool:
    is_nested = message.bulleted[number] and message.indents[number] > depth
    return is_nested or (_awaits_steps(heading) and _is_an_item(number, message))


def _add_free_line(actions: list[Action], number: int, message: Message) -> Action | None:
    """Adds what a line that is no item or step asks for. Returns the heading that it is, if it is one."""
    line = message.lines[number]
    found = [_on(line.channel, each) for each in _line(line, number, message)]
    if _is_above_its_steps(number, message) and (parent := outline.as_parent(found[-1], line)):
        actions += [*found[:-1], parent]
        return None
    if heading := _heading(found[-1], number, message):
        actions += [each for each in found[:-1] if not isinstance(each.command, Offer | Unsure | Remark)]
        actions += [heading] if _awaits_steps(heading) else []
    elif actions and (detailed := outline.with_detail(actions[-1], found)):
        actions[-1] = detailed
    else:
        actions += found
    return heading


def _is_above_its_steps(number: int, message: Message) -> bool:
    below = number + 1
    return below < len(message.lines) and _is_a_step(below, message, None, message.indents[number])


def _awaits_steps(heading: Action | None) -> bool:
    return heading is not None and isinstance(heading.command, AddSteps)


def _heading(action: Action, number: int, message: Message) -> Action | None:
    if not (below := message.lines[number + 1 :]):
        return None
    is_above_bullets = message.bulleted[number + 1] and not message.bulleted[number]
    has_owners = any(doer_phrases(line.words) for line in below)
    return outline.as_heading(action, message.lines[number], is_above_bullets, has_owners)


def _on(channel: str | None, action: Action) -> Action:
    return replace(action, channel=channel, personal=None) if channel else action


def _line(line: Line, number: int, message: Message) -> list[Action]:
    if action := frames.sure_action(line) or _by_rule(line):
        message.choices.append(Choice(Clause(line, line.words, {}), [], action.command, "a rule reads these words"))
        return [replace(action, places=(str(number),))]
    if len(parts := _parts(line)) > ACTION_LIMIT:
        return [Action(Remark("too_many"))] * len(parts)
    choices = _chosen([roles.tagged(line, part) for part in parts])
    if len(choices) > 1 and _lacks_its_date(choices[0].readings[0].command):  # "push the deck and the brief to monday"
        choices = _chosen([roles.tagged(line, line.words)])
    message.choices += choices
    meant = [each for each in choices if len(choices) == 1 or not _is_an_aside(each)] or choices
    places = partial(_places, number, splitting.possible_starts(line))
    actions = [
        Action(command, _is_personal(each, meant), each.clause.words.without("also").text, places(each.clause))
        for each in meant
        for command in asking.for_each_person(each.command, each.clause)
    ]
    actions = _with_the_time_on_its_day(actions)
    # "Yes, and add eggs" answers and then goes on.
    answer = line.words.prefix("answer_then")
    goes_on = answer and not isinstance(meant[0].command, Remark | Offer | Unsure | FollowUp)
    return [Action(Answer("yes" in answer, "abandons" in answer)), *actions] if answer and goes_on else actions


def _places(number: int, starts: Sequence[int], clause: Clause) -> tuple[str, ...]:
    """The line's number, and which of its stretches the clause has. They are the same whatever the list holds."""
    own = clause.words.without("joint", "joint") if starts else clause.words
    stretches = range(bisect_right(starts, own.start), bisect_right(starts, own.stop - 1) + 1)
    return tuple(f"{number}.{stretch}" if stretch else str(number) for stretch in stretches)


def _by_rule(line: Line) -> Action | None:
    """Answers, which can confirm a delete, messages too short for the weights to tell, and a todo with its steps."""
    words = line.words
    command: Command | None
    if answer := words.without(closing="padding").match("answer") or words.match("answer"):
        command = Answer("yes" in answer, "abandons" in answer)
    elif not words.without("sign"):
        command = Remark("help" if words.key in ("", "?") else "thanks")
    elif words.without("sign", "sign").match("greeting"):
        command = Remark("greeting")
    elif sum(line.own) <= _IN_A_FRAGMENT:
        command = follow_ups.fragment(words)
    else:
        command = outline.with_listed_steps(words)
    return Action(command, words=words.text) if command else None


def _parts(line: Line) -> list[Span]:
    """Its clauses, less a yes or a no that stands before them. A no may correct what follows, and so stays with it."""
    parts, answer = splitting.clauses_of(line), line.words.prefix("answer_then")
    if answer and line.words.after(answer.span):
        parts = [part for part in parts if part.stop > answer.span.stop]
        parts[0] = parts[0].after(answer.span) if "yes" in answer and answer.span.stop in parts[0].places else parts[0]
    return parts


def _chosen(clauses: Sequence[Clause]) -> list[Choice]:
    """A later clause inherits what it lacks: its kind through the weights, and here the wish to be reminded."""
    choices: list[Choice] = []
    for clause in clauses:
        before = choices[-1] if choices else None
        ranked = readings(clause, before.readings[0].kind if before else "")
        command, reason = choose(ranked)
        if before and isinstance(before.command, Add) and clause.line.words.find("opens_a_list"):
            command, reason = (
                new_todo(clause.words.without("also", "a_mark").text, clause.words.sentence.local),
                "it is an item",
            )
        if isinstance(command, Add) and before and _is_a_reminder(before.command) and not clause.says("add"):
            command = replace(command, remind=True)
            if not clause.says("remind") and isinstance(before.command, Add):
                command = replace(command, for_users=before.command.for_users, announces_to=before.command.announces_to)
        choices.append(Choice(ranked[0].clause, ranked, command, reason))
    return choices


def _with_the_time_on_its_day(actions: list[Action]) -> list[Action]:
    """In "tomorrow I have to call Jo, remind me at 5", the time is on that day."""
    match actions:
        case [Action(Add(when=When(due=day, repeat=None)) as todo) as first, Action(Change(It(), edit)) as second]:
            is_all_day = day and not isinstance(day, datetime)
            if is_all_day and edit.remind and edit.remind.time_alone and edit == Edit(remind=edit.remind):
                timed = replace(todo, when=edit.remind.on_day_of(todo.when), remind=True)
                return [replace(first, command=timed, places=first.places + second.places)]
    return actions


def _lacks_its_date(command: Command | None) -> bool:
    return isinstance(command, Change) and bool(command.edit.when and command.edit.when.missing)


def _is_a_reminder(command: Command) -> bool:
    return isinstance(command, Add) and command.remind


def _is_an_aside(choice: Choice) -> bool:
    """Beside a clause that means something, one that is in doubt or names no todo, and has no command in it."""
    clause, command = choice.clause, choice.command
    if isinstance(command, Change) and command.edit.status and choice.readings[0].rule:
        return any(run.without("and") for run in clause.frame) or not clause.frame  # a safety rule doubts it
    if clause.matches.todos or clause.says("acts_on_a_todo") or choice.readings[0].kind == "add":
        return False
    if clause.words.find("is_absent"):
        return True  # "Dara is out tomorrow, so …"
    if choice.readings[0].kind == "bare":
        return clause.words.start > 0 and bool(clause.stretch(TITLE).prefix("function_word"))  # "my brain is mush"
    reports = isinstance(command, Change) and command.edit.status and isinstance(command.target, It)
    return bool(reports) or isinstance(command, Unsure) or command == Remark("unclear")


def _is_personal(choice: Choice, choices: Sequence[Choice]) -> bool | None:
    """A list that is named once holds for the whole line, but "remind me" only for the todos that it is about."""
    if not (personal := [each for each in choices if each.clause.is_personal]):
        return None
    following = choices[choices.index(choice) + 1 :][:1]
    holds_for_all = any(not each.clause.says("remind") for each in personal)
    is_reminded = any(each in personal and each.clause.target == It() for each in following)
    return choice in personal or holds_for_all or is_reminded or _is_a_reminder(choice.command) or None


def _tidied(actions: list[Action]) -> list[Action]:
    """Small talk beside a command needs no answer, and lines without a command make one offer."""
    if len(actions) == 1:
        return actions
    kept = [action for action in actions if action.command not in _SMALL_TALK] or actions[:1]
    offers = [action for action in kept if isinstance(action.command, Offer)]
    offered = tuple(todo for action in kept if isinstance(action.command, Offer) for todo in action.command.adds)
    if not offers:
        return kept
    personal = any(action.personal for action in offers) or None
    offer = Action(Offer(offered), personal, "; ".join(todo.title for todo in offered))
    return [*(action for action in kept if action not in offers), offer]
