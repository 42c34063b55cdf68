"""The learned weights. `python -m corpus` makes them."""

import lzma
from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import NamedTuple

import pycrfsuite

FOLDER = Path(__file__).with_name("weights")
Features = list[str]


class Tagging(NamedTuple):
    labels: list[str]  # the likeliest sequence
    chances: list[float]  # of each of those labels
    watched: list[float]  # each item's chance of having the label that was asked about


class Model:
    """A conditional random field. Over a sequence of one item, that is a logistic regression."""

    def __init__(self, name: str) -> None:
        self.file = FOLDER / f"{name}.crfsuite.xz"
        self._tagger = pycrfsuite.Tagger()
        self._labels: list[str] = []
        self._lock = Lock()  # a tagger holds the sequence that it was last given, and long texts are read in threads

    def load(self, file: Path | None = None) -> None:
        self._weights = lzma.decompress((file or self.file).read_bytes())  # the tagger reads these bytes in place
        self._tagger.open_inmemory(self._weights)
        self._labels = self._tagger.labels()

    def tag(self, sequence: Sequence[Features], watching: str | None = None) -> Tagging:
        with self._lock:
            labels: list[str] = self._ready().tag(sequence)
            chances = [self._tagger.marginal(label, at) for at, label in enumerate(labels)]
            watched = [self._tagger.marginal(watching, at) for at in range(len(labels))] if watching else []
        return Tagging(labels, chances, watched)

    def chances(self, features: Features) -> dict[str, float]:
        with self._lock:
            self._ready().set([features])
            return {label: self._tagger.marginal(label, 0) for label in self._labels}

    def _ready(self) -> pycrfsuite.Tagger:
        if not self._labels:
            self.load()
        return self._tagger


BOUNDARIES, ROLES, KINDS = Model("boundaries"), Model("roles"), Model("kinds")


def load() -> None:
    """Ahead of the first message, which would otherwise wait for it."""
    for model in (BOUNDARIES, ROLES, KINDS):
        model.chances([])
