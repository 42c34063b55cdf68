"""Each rule and cue earns its place, and the grammar's order never counts."""

import random
import re
from contextlib import contextmanager
from functools import cache
from itertools import islice

import pytest

from bot.language.grammar import FILES, GRAMMAR
from bot.language.lexicon import TABLES
from bot.language.matching import chart, spelling
from bot.language.matching.notation import Grammar
from bot.language.matching.sentence import read
from corpus.examples import LOCAL, examples
from corpus.scoring import judge
from tests.language.tables import as_answer, date_meaning, meaning, shortcut, table

ROWS = [
    *(
        (meaning, *row)
        for name in ("adding", "changing", "asking", "several", "nothing", "edges")
        for row in table(name)
    ),
    *((meaning, f"add {title}", f"Add({title!r})") for [title] in table("titles")),
    *((date_meaning, *row) for row in table("dates")),
    *((as_answer, *row) for row in table("answers")),
    *((shortcut, *row) for row in table("shortcuts")),
]
MOST_TRIED = 400  # rows of the corpus, for a rule that no row of the tables needs
RULES = sorted(GRAMMAR.rules.keys() - TABLES.keys())


@contextmanager
def grammar_from(files):
    """The same vocabulary stays known, so that only the rules differ."""
    other = Grammar(files, TABLES)
    cues = {
        phrase: [cue for cue in own if cue[0] == "@" or phrase in other.cues[cue]]
        for phrase, own in chart.CUES_OF.items()
    }
    caches = (chart._shared_chart, chart._opening_with, spelling.corrected, spelling._by_initial)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(GRAMMAR, "rules", other.rules)
        patch.setattr(GRAMMAR, "patterns", other.patterns)
        patch.setattr(chart, "CUES_OF", cues)
        patch.setattr("bot.language.matching.sentence.WORDS", {word for each in other.phrases for word in each.split()})
        for each in caches:
            each.cache_clear()
        try:
            yield
        finally:
            for each in caches:
                each.cache_clear()


@cache
def corpus_words():
    return [(example, read(example.text, LOCAL)) for example in examples("training")]


@pytest.mark.parametrize("rule", RULES)
def test_some_example_is_misread_without_the_rule(rule):
    definition = re.compile(rf"^{rule} =.*(\n[ \t]+.*)*", re.MULTILINE)
    without = {name: definition.sub(f"{rule} = zzz", text) for name, text in FILES.items()}
    rows = sorted(ROWS, key=lambda row: not read(row[1], LOCAL).find(rule))
    with grammar_from(without):
        misread = next((row for row in rows if row[0](row[1]) != row[2]), None)
    if misread:
        reading, text, meant = misread
        assert reading(text) == meant
        return
    users = list(islice((example for example, words in corpus_words() if words.find(rule)), MOST_TRIED))
    right = [(example, judged) for example in users if (judged := judge(example))[0] == "right"]
    with grammar_from(without):
        assert any(judge(example) != judged for example, judged in right), f"no example needs <{rule}>"


def test_the_order_of_rules_and_patterns_changes_nothing():
    chance = random.Random(1)

    def shuffled(text):
        entries = re.split(r"\n(?=\w)", re.sub(r"(?m)^\s*//.*\n", "", text).strip())
        groups = [re.split(r"\n(?= {4}\S)", each.strip()) if re.match(r"\w+:", each) else [each] for each in entries]
        groups = ["\n".join([head, *chance.sample(lines, len(lines))]) for head, *lines in groups]
        return "\n".join(chance.sample(groups, len(groups))) + "\n"

    with grammar_from({name: shuffled(text) for name, text in FILES.items()}):
        assert [text for reading, text, meant in ROWS if reading(text) != meant] == []


@pytest.mark.parametrize(
    ("text", "complaint"),
    [
        ("a = x\na = y\n", "defined twice"),
        ("weekday = x\n", "defined twice"),
        ("a = x\nb x\n", "malformed line"),
        ("a = <b>\n", "no rule <b>"),
        ("a = @shape\n", "no shape"),
        ("a = (x | y\n", "unbalanced"),
        ("a = x | | y\n", "empty option"),
        ("a = {x}\n", "stray"),
    ],
)
def test_a_faulty_grammar_does_not_load(text, complaint):
    with pytest.raises(ValueError, match=complaint):
        Grammar({"phrases": text}, TABLES)
