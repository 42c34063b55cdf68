import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bot.commands import Add, Offer, Remark
from bot.language.grammar import GRAMMAR
from bot.language.matching import patterns, phrases, sentence
from bot.language.matching.sentence import LocalTime
from bot.language.parser import MESSAGE_LIMIT
from tests.conftest import WEDNESDAY
from tests.language.tables import meaning, parse, table

LOCAL = LocalTime(WEDNESDAY)
ODD = [
    "0",
    "3",
    "31",
    "2400",
    "99999999999",
    "1/0",
    "3/4",
    "2/30",
    "9:99",
    "12:30",
    "#1",
    "#x",
    "<@U1>",
    '"',
    "\n",
    "🎉",
]
EXAMPLES = [row[0].split() for name in ("adding", "changing", "asking", "several", "dates") for row in table(name)]
WORDS = st.sampled_from(sorted(GRAMMAR.phrases)) | st.sampled_from(ODD) | st.text(max_size=6)
# Halves of real sentences reach deeper into the grammar than words alone.
HALVES = st.builds(
    lambda words, a, b: " ".join(words[a : a + b]), st.sampled_from(EXAMPLES), st.integers(0, 2), st.integers(1, 9)
)
TEXTS = st.lists(WORDS | HALVES, max_size=6).map(" ".join)


@settings(max_examples=1500)
@given(TEXTS)
def test_any_text_gives_actions_and_titles_hold_only_its_own_words(text):
    actions = parse(text, LOCAL)
    assert actions
    for action in actions:
        for todo in action.command.adds if isinstance(action.command, Offer) else [action.command]:
            if isinstance(todo, Add):
                assert all(word in text.replace("\x00", "") for word in re.findall(r"[^\W_]+", todo.title))


@given(
    st.sampled_from([row for row in table("changing") + table("asking") if "<@" not in row[0] and row[0][0] != "["]),
    st.sampled_from([str.upper, str.title, lambda s: f"  {s} \r\n"]),
)
def test_case_spacing_and_curly_quotes_change_nothing(row, retype):
    sentence, meant = row
    retyped = retype(sentence).replace(" ", " \u00a0").replace("'", "’")
    assert meaning(retyped).lower().replace("’", "'").replace('"', "'") == meant.lower().replace('"', "'")


@pytest.mark.parametrize(
    "unit",
    ["!", "🎉", "a ", "“", "*a ", "at ", "#1, ", "and ", "to my ", "please ", "every day ", "3 ", "is done, ", "my "],
)
@pytest.mark.parametrize("opening", ["", "add ", "rename ", "show ", "remind me "])
@pytest.mark.parametrize("cut_off", [True, False])
def test_parsing_work_grows_in_step_with_the_text(monkeypatch, opening, unit, cut_off):
    steps = [0]
    advance, between = patterns._advance, sentence.Span.between

    def counted(function, cost):
        return lambda *arguments: steps.__setitem__(0, steps[0] + cost(arguments)) or function(*arguments)

    monkeypatch.setattr(patterns, "_advance", counted(advance, lambda arguments: len(arguments[0])))
    monkeypatch.setattr(sentence.Span, "between", counted(between, lambda _: 1))
    work = []
    quarter = MESSAGE_LIMIT - MESSAGE_LIMIT * 3 // 4 // len(unit) * len(unit)  # so that both end in the same letters
    for length in (quarter, MESSAGE_LIMIT):
        steps[0] = 0
        whole = f"{opening}{unit * ((length - 20) // len(unit))}x"
        parse((opening + unit * length)[:length] if cut_off else whole, LOCAL)
        work.append(steps[0])
    assert work[1] <= max(5 * work[0], 10 * MESSAGE_LIMIT)


def test_messages_past_a_limit_are_refused_whole():
    for text, topic in (
        ("a" * (MESSAGE_LIMIT + 1), "too_long"),
        ("add a\n" * 51, "too_many"),
        ("done 1 and " * 52, "too_many"),
    ):
        assert [action.command for action in parse(text, LOCAL)] == [Remark(topic)]


def test_novel_words_leave_nothing_behind():
    parse("add qqq", LOCAL)
    known = len(phrases.VOCAB.strings)
    for number in range(2000):
        parse(f"add review q{number:b}x proposal".replace("0", "o").replace("1", "l"), LOCAL)
    assert len(phrases.VOCAB.strings) == known
