"""Reads the parts of a date one after another, for as long as each fits with those before it."""

from dataclasses import dataclass

from bot.language.dates.fitting import Place, fits
from bot.language.dates.parts import NAMES_THE_DAY, READERS, Parts
from bot.language.dates.schedule import merged
from bot.language.matching.sentence import Match, Span

MOST_FILLERS = 3  # words such as "on" and "at" before a part


@dataclass(frozen=True)
class Run:
    pieces: tuple[Match, ...]
    parts: Parts
    rest: Span  # the words after it


def run_at_start(words: Span, before: Parts | None = None, *, fillers: int = MOST_FILLERS, once: bool = False) -> Run:
    """It stops short of a repeat's limit, and with `once` reads no repeat. So many `fillers` may come first."""
    run = Run((), before or {}, words)
    while step := next_part(run.rest, run.parts, MOST_FILLERS if run.pieces else fillers, once):
        piece, new = step
        run = Run((*run.pieces, piece), combined(run.parts, new) or {}, run.rest.after(piece.span))
        if (once or "repeat" in run.parts) and run.rest.prefix("a_limit"):
            break
    return run


def next_part(rest: Span, parts: Parts, fillers: int, once: bool) -> tuple[Match, Parts] | None:
    today, start = rest.sentence.local.now.date(), rest.start
    for _ in range(fillers + 1):
        # A bare number is an hour only if it can be no day: "friday 19".
        for piece in sorted(rest.openings(), key=lambda each: (-each.span.stop, each.name == "clock")):
            try:
                new = READERS[piece.name](piece, today)
            except ValueError, OverflowError:
                new = {"impossible": True}
            if once and new and "repeat" in new:
                continue
            between, after = rest.between(start, rest.start), rest.after(piece.span)
            if new and combined(parts, new) and fits(Place(piece, new, parts, between, after)):
                return piece, new
        if not (word := rest.prefix("date_joint")):
            break
        rest = rest.after(word.span)
    return None


def combined(parts: Parts, new: Parts) -> Parts | None:
    """None if they clash. "Weekly" goes with "on mondays", and "first thing" with "morning"."""
    if "shift" in new and parts.keys() & NAMES_THE_DAY:
        return None
    again = (parts.keys() & new.keys()) - {"repeat", "usual_hours"}
    if parts.get("period") == new.get("period"):
        again.discard("period")
    if again or (parts.keys() & NAMES_THE_DAY and new.keys() & NAMES_THE_DAY):
        return None
    if "repeat" not in parts or "repeat" not in new:
        return parts | new
    return parts | new | {"repeat": rule} if (rule := merged(parts["repeat"], new["repeat"])) else None
