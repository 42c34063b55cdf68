"""Learns the three sets of weights: where a line splits, each token's role, and each clause's kind."""

import lzma
from collections.abc import Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from tempfile import NamedTemporaryFile

import pycrfsuite

from bot.language import features, splitting
from bot.language.clause import Clause
from bot.language.learned import BOUNDARIES, KINDS, ROLES, Features
from corpus.examples import Example
from corpus.variations import joined, of_teams, plain_commands, recombined, unmatched

_BOUNDARIES = {"c1": 0.05, "c2": 0.5, "max_iterations": 80, "feature.possible_states": True}
_ROLES = {"c1": 0.3, "c2": 0.2, "max_iterations": 160, "feature.possible_transitions": True}
_KINDS = {"c1": 0.06, "c2": 0.2, "max_iterations": 130, "feature.possible_states": True}
_FOLDS = 3
Row = tuple[list[Features], list[str]]


def train(examples: Sequence[Example], folder: Path) -> None:
    with ProcessPoolExecutor(2) as pool:
        lessons = {KINDS: _train_kinds, ROLES: _train_roles, BOUNDARIES: _train_boundaries}
        for model, job in {model: pool.submit(lesson, examples) for model, lesson in lessons.items()}.items():
            (folder / model.file.name).write_bytes(lzma.compress(job.result()))


def _train_boundaries(examples: Sequence[Example]) -> bytes:
    rows = []
    for example in [*examples, *plain_commands(examples), *recombined(examples)[::3], *joined(examples)]:
        line = example.line()
        starts = [clause.words.start for clause in example.clauses(line)]
        for boundary, stop in splitting.boundaries(line):
            start = max(each for each in starts if each < boundary.start)
            splits = any(boundary.start <= each <= boundary.stop for each in starts)
            rows.append(
                ([splitting.features(line, boundary, start, stop)], [splitting.SPLIT if splits else splitting.WHOLE])
            )
    return _fit(rows, "lbfgs", _BOUNDARIES)


def _train_roles(examples: Sequence[Example]) -> bytes:
    """The same weights tag a clause before its kind is known, and again once it is."""
    rows = []
    varied = [*plain_commands(examples), *recombined(examples), *unmatched(examples), *of_teams(examples)]
    for n, (clause, kind, _) in enumerate(_clauses([*examples, *examples[::2], *varied])):
        tokens = features.of_tokens(clause.line, clause.words)
        rows.append((features.of_tokens_as(kind, clause, tokens) if n % 2 else tokens, list(clause.roles.values())))
    return _fit(rows, "lbfgs", _ROLES)


def _train_kinds(examples: Sequence[Example]) -> bytes:
    """The roles that it learns from are guessed, as they will be in use, by quick weights that saw other rows."""
    varied = [*plain_commands(examples), *recombined(examples)[::5], *unmatched(examples), *of_teams(examples)]
    clauses = list(_clauses([*examples, *varied]))
    tagged = [(features.of_tokens(each.line, each.words), list(each.roles.values())) for each, _, _ in clauses]
    rows = []
    for fold in range(_FOLDS):
        weights = _fit([each for n, each in enumerate(tagged) if n % _FOLDS != fold], "ap", {"max_iterations": 4})
        (tagger := pycrfsuite.Tagger()).open_inmemory(weights)
        for (clause, kind, after), (tokens, _) in list(zip(clauses, tagged, strict=True))[fold::_FOLDS]:
            guessed = Clause(clause.line, clause.words, dict(zip(clause.roles, tagger.tag(tokens), strict=True)))
            rows.append(([features.of_clause(guessed, after)], [kind]))
    return _fit(rows, "lbfgs", _KINDS)


def _clauses(examples: Sequence[Example]) -> Iterator[tuple[Clause, str, str]]:
    """Each with its kind, and that of the clause before it."""
    for example in examples:
        kinds = [part.kind for part in example.parts]
        yield from zip(example.clauses(example.line()), kinds, ["", *kinds], strict=False)


def _fit(rows: Iterable[Row], algorithm: str, settings: dict) -> bytes:
    trainer = pycrfsuite.Trainer(algorithm, settings, verbose=False)
    for sequence, labels in rows:
        trainer.append(sequence, labels)
    with NamedTemporaryFile() as file:
        trainer.train(file.name)
        return Path(file.name).read_bytes()
