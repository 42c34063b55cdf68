"""Requests about who does what: owners, steps and chasing."""

from dataclasses import replace

from bot.commands import ME, Add, AddSteps, Change, Command, Edit, Ids, It, MoveRequest, Named, Nudge, Waiting
from bot.language import roles
from bot.language.addressees import doer_phrases, doers_in
from bot.language.clause import FRAME, NAME, TITLE, WHEN, Clause
from bot.language.kinds import adding
from bot.language.kinds.changing import changed
from bot.language.kinds.values import priority_of, when_of
from bot.language.matching.sentence import Span
from bot.language.words import stems


def _people(clause: Clause) -> list[Span]:
    return [each.span for each in clause.all_said("person")]


def _person(clause: Clause) -> str | None:
    return found.span.mentioned if (found := clause.words.find("person")) else None


def ask(clause: Clause) -> Command | None:
    """With several people and no word for which is the doer, it would be a guess."""
    if not _people(clause) and (closing := clause.stretch(TITLE).suffix("for_a_person")):
        clause.give(FRAME, closing.span)
    todo, people = adding.add(clause), {each.mentioned for each in _people(clause)}
    named = [person for found in clause.all_said("asks_someone") for person in doers_in(found)]
    doers = todo.for_users or tuple(dict.fromkeys(named)) or (tuple(people) if len(people) == 1 else ())
    closes_with_for = clause.words.after(clause.stretch(TITLE)).prefix("for_a_person")
    todo = replace(todo, for_users=doers, or_about_them=bool(closes_with_for and todo.title and len(doers) == 1))
    return _unless_stored(todo, clause) if doers or not people else None


def volunteer(clause: Clause) -> Command | None:
    if not clause.words.without(closing="as_a_favour").find("speaker"):
        return None  # "read the news to me"
    return _unless_stored(replace(adding.add(clause), for_users=(ME,)), clause)


def _unless_stored(todo: Add, clause: Clause) -> Command:
    """Where the list has that very title, "@ana will …" says whose it is, and makes no second one."""
    pending = [each.title for each in clause.line.todos if each.status == "pending"]
    is_stored = any(stems(title) == stems(todo.title) for title in pending)
    if not is_stored or len(todo.for_users) != 1 or todo.remind or not doer_phrases(clause.words):
        return todo
    edit = Edit(assignee=todo.for_users[0], when=todo.when, priority=todo.priority)
    return Change(Named(todo.title, todo.title), edit)


def assign(clause: Clause) -> Command | None:
    if clause.target == It() and clause.runs(TITLE):  # "paint the shed, @ana to do it"
        return ask(roles.read_as("ask", clause)) if _people(clause) else None
    if len(owners := _new_owners(clause)) == 1:
        return changed(clause, Edit(assignee=owners[0], when=when_of(clause), priority=priority_of(clause)))
    is_freed = not owners and (clause.says("unassigns") or clause.says("gives_up"))
    return changed(clause, Edit(clear=("assignee",))) if is_freed else None


def _new_owners(clause: Clause) -> list[str]:
    """Everyone whom it may give the todo to. With several, which is meant would be a guess."""
    if given := [found["person"].mentioned or ME for found in clause.all_said("to_an_owner")]:
        return list(dict.fromkeys(given))
    former = {found["person"].start for found in clause.words.find_all("former_owner")}
    others = [each.mentioned for each in _people(clause) if each.start not in former]
    steps_back = clause.says("gives_up") or clause.says("leaves_it")
    if clause.words.prefix("claims") and not (steps_back or clause.says("speaks_for_another")):
        others = []  # "I'll cover it for @ana"
    is_freed = steps_back or (clause.says("unassigns") and not clause.says("takes_over"))
    return others or ([ME] if clause.says("speaker") and not is_freed else [])


def steps(clause: Clause) -> Command | None:
    target = clause.target if clause.runs(NAME) else It()
    found: list[Add] = []
    for words in (each_step := _each_step(clause)):
        owner = words.match("just_an_owner")
        step = Add("", for_users=tuple(doers_in(owner))) if owner else adding.new_todo(words.text, words.sentence.local)
        found += [step] if step.title or not found else [found.pop().merged(step)]  # ", due friday"
    shared = _said_of_all(clause, {at for words in each_step for at in words.places})
    return AddSteps(target, tuple(map(shared.merged, found))) if target else None


def _said_of_all(clause: Clause, in_steps: set[int]) -> Add:
    """The doer and the date that stand apart from the steps, as in "add … under the launch for @ana, by friday"."""
    people = [each.mentioned for each in _people(clause) if each.start not in in_steps]
    dates = [date.when for date in clause.dates if in_steps.isdisjoint(date.span.places)]
    return Add("", when=dates[0] if len(dates) == 1 else None, for_users=tuple(people) if len(people) == 1 else ())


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
    assigning = {each.span.start for each in words.find_all("closing_doer") if each.span.key.startswith("and ")}
    separators = [each for each in separators if each.start not in assigning]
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
