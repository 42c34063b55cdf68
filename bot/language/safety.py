"""What no weight may overrule. Deletes and bulk changes are also confirmed, which the conversation sees to."""

from dataclasses import replace

from bot.commands import (
    ME,
    Add,
    AddSteps,
    Away,
    Back,
    Change,
    Command,
    Delete,
    Digest,
    Export,
    Import,
    It,
    MoveRequest,
    Named,
    Nudge,
    Offer,
    Remark,
    RenameTag,
    Review,
    Tokens,
    Undo,
    Withdraw,
)
from bot.language.addressees import doer_phrases
from bot.language.clause import FRAME, NAME, TITLE, Clause
from bot.language.marks import tense
from bot.language.matching.sentence import Span
from bot.language.words import stem_of, stems

_STRAY_WORDS = 1
_ONLY_BY_NAME = (Withdraw, Tokens, Digest, Export, Away, Back, AddSteps, Nudge, Import, Review, RenameTag)
_WRITES = (Add, Offer, Change, Delete, Withdraw, Tokens, Undo, Away, Back, AddSteps, Nudge, MoveRequest, RenameTag)

Verdict = tuple[Command | None, str]


def checked(command: Command, clause: Clause, is_inherited: bool) -> Verdict:
    """The command, or what must take its place if anything can, and the rule that says so."""
    if isinstance(command, _ONLY_BY_NAME) and not _is_named(command, clause):
        return None, "a setting or a request changes only where it is named"
    if not isinstance(command, _WRITES):
        return command, ""
    return (
        _if_not_meant(command, clause)
        or _if_misread_person(command, clause)
        or (None if is_inherited else _if_no_verb(command, clause))
        or _if_target_unsure(command, clause)
        or (command, "")
    )


def _if_not_meant(command: Command, clause: Clause) -> Verdict | None:
    part = _commanding_part(clause)
    if _is_negated(command, clause, part):
        return Remark("negation"), "a negation never writes"
    if _is_a_question(clause, part) and command != Tokens("list"):
        return None, "a question never writes"
    if not isinstance(command, Add | Offer) and _is_hypothetical(clause):
        return Remark("negation"), "a hypothetical never writes"
    if (_sets_a_date(command) or isinstance(command, Add)) and _opens_with_cancelling(clause):
        return None, "cancelling adds nothing and sets no date"
    if isinstance(command, Change | Delete) and _opens_with(clause, "asks_to_see"):
        return None, "a question never writes"
    if _takes_something_away(command) and clause.says("asks_for_an_edit"):
        return None, "an edit finishes and removes nothing"
    if _completes(command) and _opens_with_an_order_to_delete(clause):
        return None, "what is to be deleted was not done"
    if isinstance(command, Add | Change) and _has_a_refused_date(command, clause):
        return None, "a date that is turned down is never set"
    return None


def _if_misread_person(command: Command, clause: Clause) -> Verdict | None:
    if _is_about_anothers_absence(command, clause):
        return Remark("negation"), "someone else's absence is only news"
    if _gives_it_unasked(command, clause):
        return None, "news of a person gives them nothing to do"
    if _drops_the_new_owner(command, clause):
        return None, "giving a todo to someone is never left out"
    if _reaches_someone(command) and (clause.says("only_speaks_to") or not _says_who(clause)):
        return None, "reaching another person needs words that say so"
    return None


def _if_no_verb(command: Command, clause: Clause) -> Verdict | None:
    if isinstance(command, Add) and command.title and not _means_to_add(command, clause):
        return Offer((command,)), "words with no command are only offered"
    if (_completes(command) or isinstance(command, Delete)) and not _says_more_than_a_name(clause):
        return None, "a name alone completes or deletes nothing"
    return None


def _if_target_unsure(command: Command, clause: Clause) -> Verdict | None:
    if not isinstance(command, Change):
        return None
    if isinstance(command.target, Named) and (_is_thin_news(command, clause) or _may_be_new_work(command, clause)):
        return replace(command, target=replace(command.target, tentative=True)), "one word of a title is too little"
    may_be_a_claim = _completes(command) and clause.words.prefix("may_claim_it") and not clause.words.find("done")
    if isinstance(command.target, Named) and (may_be_a_claim or _may_be_a_complaint(command, clause)):
        return replace(command, target=replace(command.target, tentative=True)), "that state may not be a finished one"
    if _takes_an_absence_for_news(command, clause):
        return None, "word of someone's absence changes no todo"
    if command.target == It() and _may_name_another(command, clause):
        return replace(command, target=It(sure=False)), "it may be about a todo that was not found"
    return None


def _has_a_refused_date(command: Add | Change, clause: Clause) -> bool:
    """The second of "friday instead of monday"."""
    when = command.when if isinstance(command, Add) else command.edit.when
    dates = clause.line.dates_within(clause.words)
    return any(date.when == when and clause.words.before(date.span).suffix("in_place_of") for date in dates)


def _may_be_new_work(change: Change, clause: Clause) -> bool:
    """As in "wayfinding signs → @ana", where a todo is to sign a contract."""
    shared, name = sum(clause.line.stored[at] for at in clause.words.places), clause.stretch(NAME)
    if not (change.edit.assignee and shared == 1 and name) or clause.says("command") or clause.says("speaker"):
        return False
    follows_a_word = name.start > clause.words.start and clause.line.own[name.start - 1]
    return 0 < clause.matches.share < 1 or (follows_a_word and not name.prefix("function_word"))


def _may_be_a_complaint(change: Change, clause: Clause) -> bool:
    """Where a todo is to clean the fryers, "the fryers are spotless" and "the fryers are filthy" look alike."""
    if not (_completes(change) and (verb := clause.says("is_in_a_state"))):
        return False
    state, line = clause.words.after(verb.span), clause.line
    is_reported = line.has_past_tense(state.places) or clause.words.find("done")
    return not (is_reported or state.find("finished_state") or any(line.stored[at] for at in state.places))


def _takes_an_absence_for_news(change: Change, clause: Clause) -> bool:
    """Even where a title has the name: "the newsletter is out" is done, but "Dara is out friday" is away."""
    if not (absence := clause.words.find("is_absent")):
        return False
    if clause.runs(NAME):
        return _completes(change) and absence.span.stop in clause.line.dated
    return _sets_a_date(change) or _completes(change)


def _is_about_anothers_absence(command: Command, clause: Clause) -> bool:
    names_no_task = isinstance(command, Away) or (isinstance(command, Add) and not (command.title or command.remind))
    return names_no_task and bool(clause.words.find("another_is_absent"))


def _gives_it_unasked(command: Command, clause: Clause) -> bool:
    """As in "@ana won't paint it", "@ana is going to be late" and "I sent the quote to @ana"."""
    if not _reaches_someone(command):
        return False
    if isinstance(command, Add):
        return bool(not command.remind and clause.says("declines") and not doer_phrases(clause.words))
    if any(map(clause.says, ("hands_on", "owner", "takes_over"))):
        return False
    return _reports_its_verb(clause) if clause.runs(NAME, TITLE) else not clause.says("to_an_owner")


def _reports_its_verb(clause: Clause) -> bool:
    verbs = {stem for todo in clause.matches.todos for stem in stems(todo.title)[:1]}
    forms = [clause.line.forms[at] for at in clause.words.places]
    return any(tense(form) == "past" and stem_of(form) in verbs for form in forms) and "by" not in forms


def _drops_the_new_owner(command: Command, clause: Clause) -> bool:
    if not _sets_a_date(command) or _reaches_someone(command) or not clause.says("hands_on"):
        return False
    return any(found["person"] for found in clause.all_said("to_an_owner"))


def _sets_a_date(command: Command) -> bool:
    return isinstance(command, Change) and bool(command.edit.when or command.edit.reminds)


def _is_named(command: Command, clause: Clause) -> bool:
    return bool(clause.words.find(f"names_{type(command).__name__.lower()}"))


def _is_thin_news(change: Change, clause: Clause) -> bool:
    """With no word for "done", as in "noted, thanks" where a todo is about a credit note."""
    shared = sum(clause.line.stored[at] for at in clause.words.places)
    reports = any(clause.line.has_past_tense(run.places) for run in clause.frame)
    return _completes(change) and shared == 1 and not (reports or clause.words.find("reports_done"))


def _may_name_another(change: Change, clause: Clause) -> bool:
    """With no pronoun, words that were left unexplained may be a todo's name."""
    is_stored = any(clause.line.stored[at] for at in clause.words.places)
    is_loose = clause.unexplained > _STRAY_WORDS and not (change.edit.corrects or change.edit.reminds)
    return not clause.runs(NAME) and (is_loose or (is_stored and _completes(change)))


def _means_to_add(todo: Add, clause: Clause) -> bool:
    if clause.says("looks_up"):
        return False
    said = any("@list" not in clause.line.marks[each.span.start] for each in clause.all_said("means_to_add"))
    return bool(todo.for_users or said or (clause.says("list") and clause.says("means_to_list")))


def _takes_something_away(command: Command) -> bool:
    return _completes(command) or (isinstance(command, Change) and bool(command.edit.clear))


def _completes(command: Command) -> bool:
    return isinstance(command, Change) and command.edit.status == "completed"


def _says_more_than_a_name(clause: Clause) -> bool:
    line = clause.line
    reports = any(tense(line.forms[at]) == "past" or "done" in line.marks[at] for at in clause.words.places)
    return reports or any(run.without("beside_a_name") for run in clause.frame)


def _commanding_part(clause: Clause) -> Span:
    """Between two breaks, the words with the command in them, and so without any reason or aside."""
    breaks = [each.span for each in clause.all_said("break")]
    verbs = [each for each in clause.all_said("command") if not _is_a_contrast(clause, each.span)]
    verb, phrase = verbs[0] if verbs else None, clause.stretch(NAME, TITLE)
    at = verb.span.start if verb else phrase.start
    start = max((each.stop for each in breaks if each.stop <= at), default=clause.words.start)
    return clause.words.between(
        start, min((each.start for each in breaks if each.start > at), default=clause.words.stop)
    )


def _is_a_contrast(clause: Clause, verb: Span) -> bool:
    """True for the first verb of "don't delete it, just archive it"."""
    return bool(verb.preceding.match("negation") and clause.words.after(verb).find("rather"))


def _is_negated(command: Command, clause: Clause, part: Span) -> bool:
    if (found := part.find("forbidden")) and clause.roles[found.span.start] == FRAME:
        return True
    return _completes(command) and any(clause.roles[each.span.start] == FRAME for each in part.find_all("not_yet"))


def _is_a_question(clause: Clause, part: Span) -> bool:
    """A polite request is none, and nor is one that follows a question: "is rice on my list? if not, add it"."""
    opening = part.without("padding").prefix("question")
    if opening and clause.roles[opening.span.stop - 1] == FRAME:
        return True
    ends_in_one = clause.words.after(part).key.startswith("?")
    return ends_in_one and bool(part.suffix("is_done")) and not (clause.says("courtesy") or clause.says("change"))


def _is_hypothetical(clause: Clause) -> bool:
    opening = clause.line.words.without("padding")
    return bool(opening.prefix("condition")) and not opening.prefix("polite_if")


def _opens_with(clause: Clause, rule: str) -> bool:
    opening = clause.words.without("padding").prefix(rule)
    return bool(opening and clause.roles[opening.span.start] == FRAME)


def _opens_with_cancelling(clause: Clause) -> bool:
    return _opens_with(clause, "cancels") and not clause.says("move")


def _opens_with_an_order_to_delete(clause: Clause) -> bool:
    """Not "cleared the gutters", or "scratch it off"."""
    is_reported = clause.line.has_past_tense(clause.words.without("padding").places[:1])
    says_done = is_reported or clause.says("done") or "off" in clause.words.key.split()
    return _opens_with(clause, "delete") and not says_done


def _says_who(clause: Clause) -> bool:
    return bool(clause.says("gives_work") or doer_phrases(clause.words) or not _says_more_than_a_name(clause))


def _reaches_someone(command: Command) -> bool:
    if isinstance(command, Change):
        return command.edit.assignee not in (None, ME)
    return isinstance(command, Add) and bool(set(command.for_users) - {ME})
