"""Requests about who does what: owners, steps and chasing."""

from dataclasses import replace

from bot.commands import ME, Add, AddSteps, Command, Edit, Ids, It, MoveRequest, Named, Nudge, Waiting
from bot.language.addressees import doers_in
from bot.language.clause import FRAME, NAME, TITLE, WHEN, Clause
from bot.language.kinds import adding
from bot.language.kinds.changing import changed
from bot.language.kinds.values import when_of
from bot.language.matching.sentence import Span


def _people(clause: Clause) -> list[Span]:
    return [each.span for each in clause.all_said("person")]


def _person(clause: Clause) -> str | None:
    return found.span.mentioned if (found := clause.words.find("person")) else None


def ask(clause: Clause) -> Command | None:
    """With several people and no word for which is the doer, it would be a guess."""
    todo, people = adding.add(clause), {each.mentioned for each in _people(clause)}
    named = [person for found in clause.all_said("asks_someone") for person in doers_in(found)]
    doers = todo.for_users or tuple(dict.fromkeys(named)) or (tuple(people) if len(people) == 1 else ())
    return replace(todo, for_users=doers) if doers or not people else None


def volunteer(clause: Clause) -> Command | None:
    return replace(adding.add(clause), for_users=(ME,))


def assign(clause: Clause) -> Command | None:
    former = {found["person"].start for found in clause.words.find_all("former_owner")}
    people = [each for each in _people(clause) if each.start not in former]
    given = clause.says("to_an_owner")
    if not given and clause.says("unassigns") and not (clause.says("takes_over") or (people and former)):
        return changed(clause, Edit(clear=("assignee",)))
    if given:
        owner = given["person"].mentioned or ME
    elif len(people) > 1 or not (people or clause.says("speaker")):
        return None
    else:
        owner = people[0].mentioned if people else ME
    return changed(clause, Edit(assignee=owner, when=when_of(clause)))


def steps(clause: Clause) -> Command | None:
    target = clause.target if clause.runs(NAME) else It()
    found: list[Add] = []
    for words in _each_step(clause):
        owner = words.match("just_an_owner")
        step = Add("", for_users=tuple(doers_in(owner))) if owner else adding.new_todo(words.text, words.sentence.local)
        found += [step] if step.title or not found else [found.pop().merged(step)]  # ", due friday"
    return AddSteps(target, tuple(found)) if target else None


def _each_step(clause: Clause) -> list[Span]:
    if not (titles := clause.stretch(TITLE)):
        return []
    name = clause.stretch(NAME)
    side = clause.words.after(name) if name.stop <= titles.start else clause.words.before(name)
    doer = side.before(titles).suffix("opening_doer")
    ends = [each.span.stop for each in side.find_all("person")] + [each.stop for each in clause.runs(TITLE, WHEN)]
    words = side.between(
        doer.span.start if doer else titles.start, max(end for end in ends if end <= side.stop or end == titles.stop)
    )
    separators = [each.span for each in words.find_all("between_steps") if each.span.start not in clause.line.dated]
    separators = [each for each in separators if clause.roles[each.start] == FRAME or each.key.startswith((",", ";"))]
    starts = [words.start, *(each.stop for each in separators)]
    stops = [*(each.start for each in separators), words.stop]
    return [words.between(start, stop) for start, stop in zip(starts, stops, strict=True) if start < stop]


def request_named(clause: Clause) -> str:
    name = clause.target.name if isinstance(clause.target, Named) else ""
    name = f"#{clause.target.ids[0]}" if isinstance(clause.target, Ids) else name
    return " ".join(word for word in name.split() if word.lower() not in ("request", "ask") and "<@" not in word)


def nudge(clause: Clause) -> Command | None:
    person, about = _person(clause), request_named(clause)
    title = clause.stretch(NAME, TITLE).literal
    return Nudge(person, about, Add(title, for_users=(person,)) if person and about else None)


def extend(clause: Clause) -> Command | None:
    return MoveRequest(when, _person(clause), request_named(clause)) if (when := when_of(clause)) else None


def waiting(clause: Clause) -> Command:
    is_late = any("overdue" in each for each in clause.words.find_all("filter_word"))
    return Waiting(person=_person(clause), overdue=is_late)
