"""New todos. A title is the person's own words, less what was understood as something else."""

from dataclasses import replace

from bot.commands import Add, Command, Offer, When
from bot.language import roles, titles
from bot.language.addressees import addressed, doer_phrases, doers_in
from bot.language.clause import FRAME, NAME, NOTE, PRIORITY, TITLE, WHEN, Clause
from bot.language.dates.scan import Phrase
from bot.language.filters import tags_of
from bot.language.kinds.timing import of_a_new_todo
from bot.language.kinds.values import priority_of
from bot.language.marks import marked
from bot.language.matching.sentence import LocalTime, Span


def add(clause: Clause) -> Add:
    told = clause.says("reminds_others")
    reminds = bool(told) or any(not _names_a_place(found.span, clause) for found in clause.all_said("remind"))
    doers = [found for found in doer_phrases(clause.words) if clause.roles[found.span.stop - 1] == FRAME]
    timing, priority, words = of_a_new_todo(clause, reminds), priority_of(clause), clause.stretch(TITLE, NAME)
    todo = Add(
        title="",
        description=clause.stretch(NOTE).literal or None,
        priority=priority,
        when=timing.when,
        tags=tuple(dict.fromkeys([*clause.tags, *_closing_tags(words), *_kind_of_item(clause)])),
        remind=reminds,
        reminders=timing.reminders,
        for_users=tuple(dict.fromkeys(person for found in doers for person in doers_in(found))),
    )
    if told:
        todo = addressed(todo, told)
    if not words or words.match("placeholder"):
        return replace(todo, points=bool(words.match("pointer") or clause.says("pointer")))
    # What was taken for a date or a priority, and turned out to be none, goes back into the title.
    kept = [*timing.kept, *([] if priority else clause.runs(PRIORITY))]
    title = _title(clause, kept, cut=[*timing.cut, *_left_dangling(timing.cut, words), *(each.span for each in doers)])
    title = _with_closing_emoji(title, clause)
    maybe_when = None if todo.when else _date_in_the_title(clause, words)
    return replace(todo, title=title, maybe_when=maybe_when, points=bool(words.suffix("this_message")))


def _left_dangling(dates: list[Span], title: Span) -> list[Span]:
    """Without its date, "the match is on sunday" must not end in "is"."""
    before = [
        title.between(title.start, date.start) for date in dates if title.start < date.start <= title.stop <= date.stop
    ]
    ends = [words.suffix("left_by_a_date") for words in before]
    return [end.span for end in ends if end and end.span.start > title.start]


def _with_closing_emoji(title: str, clause: Clause) -> str:
    emoji = clause.words.after(clause.words.without(closing="an_emoji")).text
    if emoji and clause.line.is_a_plain_add and not clause.says("thanks"):
        return " ".join([title, *(each for each in emoji.split() if each not in title)])
    return title


def _names_a_place(word: Span, clause: Clause) -> bool:
    """True in "put it in my reminders" and "remind me on my list", which ask for no reminder."""
    is_a_list = word.key == "reminders" and word.preceding.match("before_a_list")
    return bool(is_a_list or clause.words.after(word).prefix("me_on_a_list"))


def bare(clause: Clause) -> Command | None:
    todo = add(clause)
    return Offer((todo,)) if todo.title else None


def new_todo(text: str, local: LocalTime) -> Add:
    """Words that are known to be a todo, such as a line under "add:", read as if that verb stood before them."""
    line = marked(text, local)
    is_a_command = line.words.prefix("plain_add") and not titles.opens_with_its_own_verb(line.words)
    line = line if is_a_command else marked(f"add {text}", local)
    return add(roles.read_as("add", roles.tagged(line, line.words)))


def _kind_of_item(clause: Clause) -> list[str]:
    return [found["tag"].key] if (found := clause.says("item_of_a_list")) else []


def _closing_tags(words: Span) -> list[str]:
    return tags_of(words.after(words.without(closing="a_tag"))) if words else []


def _title(clause: Clause, kept: list[Span], cut: list[Span]) -> str:
    parts = _roles_corrected(clause, kept, cut)
    pieces = [
        _whole(piece.without("a_closing_bracket").without("edge", "edge").without(closing="a_tag"), parts)
        for piece in _title_pieces(clause, parts)
    ]
    return " ".join(piece.literal for piece in pieces if piece)


def _roles_corrected(clause: Clause, kept: list[Span], cut: list[Span]) -> dict[int, str]:
    """Only what is `cut` counts as a date, whatever the weights took for one."""
    parts = {at: FRAME if role == WHEN else role for at, role in clause.roles.items()}
    in_title = {at: TITLE for part in kept for at in part.places}
    return parts | in_title | {at: WHEN for part in cut for at in part.places if at in parts}


def _title_pieces(clause: Clause, parts: dict[int, str]) -> list[Span]:
    """Frame words between two parts of a title are its own, unless they go with what is cut there."""
    pieces: list[Span] = []
    is_cut = True
    for at, role in parts.items():
        if role in (TITLE, NAME):
            start = at if is_cut else pieces.pop().start
            pieces.append(clause.words.between(start, at + 1))
            is_cut = False
        elif role != FRAME or clause.words.between(at, at + 1).match("a_tag") or "@list" in clause.line.marks[at]:
            is_cut = True
    return pieces


def _whole(piece: Span, parts: dict[int, str]) -> Span:
    """With the rest of a word that it starts or ends in the middle of, such as "10-K"."""
    tokens, start, stop = piece.sentence.tokens, piece.start, piece.stop

    def continues(at: int, left: int) -> bool:
        if parts.get(at) != FRAME or piece.sentence.text[tokens[left].end : tokens[left + 1].start].isspace():
            return False
        return not piece.between(at, at + 1).match("edge") or not _ends_a_word(piece.between(at, at + 1))

    while piece and continues(start - 1, start - 1) and tokens[start - 1].key not in ":,":
        start -= 1
    while piece and continues(stop, stop - 1):
        stop += 1
    whole = piece.between(start, stop).without(closing="an_opening_bracket")
    return whole if whole.find("a_closing_bracket") else whole.without("an_opening_bracket")


def _ends_a_word(mark: Span) -> bool:
    end = mark.tokens[-1].end
    return not mark.sentence.text[end : end + 1].isalnum()


def _date_in_the_title(clause: Clause, words: Span) -> When | None:
    """One that closes the title may be its due date after all, so the reply offers it."""
    last: Phrase | None = next((date for date in clause.line.dates if date.span.stop == words.stop), None)
    names_a_day = last and last.parts.keys() & {"day", "weekday"} and last.lead.find("sure_lead")
    return last.when if last and names_a_day and last.when.due and not last.when.impossible else None
