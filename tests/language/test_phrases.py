from datetime import datetime

import pytest

from bot.commands import Add
from bot.language.answers import as_date
from bot.language.dates import pieces
from bot.language.grammar import GRAMMAR
from bot.language.matching.sentence import LocalTime
from bot.wording.dates import rule
from tests.conftest import NEW_YORK, WEDNESDAY
from tests.language.tables import as_answer, date_meaning, meaning, parse, shortcut, table

SENTENCES = [row for name in ("adding", "changing", "asking", "several", "nothing", "edges") for row in table(name)]


@pytest.mark.parametrize(("sentence", "meant"), SENTENCES, ids=[row[0] for row in SENTENCES])
def test_sentence(sentence, meant):
    assert meaning(sentence) == meant


@pytest.mark.parametrize(("phrase", "meant"), table("dates"))
def test_date(phrase, meant):
    assert date_meaning(phrase) == meant


@pytest.mark.parametrize("title", [row[0] for row in table("titles")])
def test_a_title_is_kept_whole(title):
    assert [action.command for action in parse(f"add {title}", LocalTime(WEDNESDAY))] == [Add(title)]


def test_every_pattern_has_an_example(monkeypatch):
    used, next_part = set(), pieces.next_part
    monkeypatch.setattr(
        pieces, "next_part", lambda *a, **k: (step := next_part(*a, **k)) and (used.add(step[0].pattern) or step)
    )
    for sentence, _ in SENTENCES:
        meaning(sentence)
    for phrase, _ in table("dates"):
        date_meaning(phrase)
    assert [f"{each.name}: {each.source}" for each in GRAMMAR.patterns if each not in used] == []


@pytest.mark.parametrize(("sentence", "spared"), table("shortcuts"))
def test_shortcut(sentence, spared):
    assert shortcut(sentence) == spared


@pytest.mark.parametrize(("words", "meant"), table("answers"))
def test_answer(words, meant):
    assert as_answer(words) == meant


@pytest.mark.parametrize(
    ("now", "phrase", "meant"),
    [
        ("2027-03-13T10:00", "in 24 hours", "2027-03-14 11:00"),
        ("2027-03-13T10:00", "in 1 day at 10am", "2027-03-14 10:00"),
        ("2027-03-13T10:00", "tomorrow at 2:30am", "2027-03-14 03:30"),
        ("2027-03-12T10:00", "in 2 business days", "2027-03-16"),
        ("2027-03-10T18:00", "eod", "2027-03-10 23:59"),
        ("2027-03-10T16:00", "at 3", "2027-03-11 15:00"),
        ("2027-01-31T10:00", "in a month", "2027-02-28"),
        ("2027-04-10T10:00", "on the 31st", "2027-05-31"),
    ],
)
def test_dates_count_from_the_message(now, phrase, meant):
    assert date_meaning(phrase, LocalTime(datetime.fromisoformat(now).replace(tzinfo=NEW_YORK))) == meant


def test_numeric_dates_follow_the_locale_unless_only_one_order_exists():
    day_first = LocalTime(WEDNESDAY, day_first=True)
    assert [date_meaning(each, day_first) for each in ("on 5/6", "on 4/25")] == ["2027-06-05", "2027-04-25"]
    assert [date_meaning(each) for each in ("on 5/6", "on 25/4")] == ["2027-05-06", "2027-04-25"]


@pytest.mark.parametrize("phrase", [phrase for phrase, meant in table("dates") if meant.startswith("repeat=")])
def test_a_rule_in_words_reads_back_as_the_same_rule(phrase):
    local = LocalTime(WEDNESDAY)
    meant = as_date(phrase, local).repeat
    read_back = as_date(rule(meant), local).repeat
    assert rule(read_back) == rule(meant)
    # The words leave out what the due date shows.
    unsaid = {"start", "times"} if len(meant.times) < 2 else {"start"}
    assert read_back.model_dump(exclude=unsaid) == meant.model_dump(exclude=unsaid)
