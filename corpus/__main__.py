"""`python -m corpus` learns the weights from training/, and scores them on held-out/."""

import argparse
import sys
from collections import Counter
from pathlib import Path
from tempfile import TemporaryDirectory

from bot.language import learned
from corpus.examples import examples
from corpus.scoring import VERDICTS, judge
from corpus.training import train

_REPRODUCED = 0.98  # not all, as processors round differently

parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("--score-only", action="store_true", help="keep the weights as they are")
parser.add_argument("--misses", choices=["training", "held-out"], help="list the rows there that are not right")
parser.add_argument("--check", action="store_true", help="fail unless training reproduces the committed weights")
options = parser.parse_args()

if options.check:
    committed = [judge(example) for example in examples("held-out")]
    with TemporaryDirectory() as scratch:
        train(examples("training"), Path(scratch))
        for model in (learned.BOUNDARIES, learned.ROLES, learned.KINDS):
            model.load(Path(scratch) / model.file.name)
    same = [judge(example) == before for example, before in zip(examples("held-out"), committed, strict=True)]
    print(f"New weights read {sum(same)} of {len(same)} held-out messages as the committed ones do.")
    sys.exit(sum(same) < _REPRODUCED * len(same))
if not options.score_only:
    train(rows := examples("training"), learned.FOLDER)
    print(f"Learned from {len(rows):,} messages.")
tallies: dict[str, Counter[str]] = {}
for example in examples(options.misses or "held-out"):
    verdict, commands = judge(example)
    tallies.setdefault(example.writer, Counter())[verdict] += 1
    if options.misses and verdict != "right":
        print(verdict, example.source, [part.kind for part in example.parts], example.text, commands, sep="\t")
for writer, tally in tallies.items():
    shares = ", ".join(f"{tally[verdict] / tally.total():.1%} {meaning}" for verdict, meaning in VERDICTS.items())
    print(f"Writer {writer}, {tally.total():,} messages: {shares}")
