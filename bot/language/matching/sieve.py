"""Rules out, with one comparison, a pattern or a rule that needs words which the sentence lacks.

Each set of phrases that something needs gets a bit. A sentence has the bits of all the sets that its phrases are in.
"""

from collections import defaultdict
from collections.abc import Iterable


class Sieve:
    def __init__(self) -> None:
        self._bit_of: dict[frozenset[str], int] = {}
        self._bits_of_phrase: dict[str, int] = defaultdict(int)

    def wanted(self, needs: Iterable[frozenset[str]]) -> int:
        bits = 0
        for need in needs:
            if need not in self._bit_of:
                self._bit_of[need] = bit = 1 << len(self._bit_of)
                for phrase in need:
                    self._bits_of_phrase[phrase] |= bit
            bits |= self._bit_of[need]
        return bits

    def lacking(self, phrases: Iterable[str]) -> int:
        """Something can match only if none of the bits that it wants is among these."""
        bits = 0
        for phrase in phrases:
            bits |= self._bits_of_phrase[phrase]
        return ~bits
