import pytest
from typer.testing import CliRunner

from bot.cli import app
from corpus.examples import examples, in_file
from corpus.scoring import judge


def test_writers_that_were_held_out_are_understood():
    held_out = examples("held-out")
    assert {each.writer for each in held_out}.isdisjoint(each.writer for each in examples("training"))
    verdicts = [judge(example)[0] for example in held_out]
    assert verdicts.count("right") / len(verdicts) >= 0.9
    assert verdicts.count("wrong") / len(verdicts) <= 0.02


@pytest.mark.parametrize(
    ("line", "complaint"),
    [("finish: <it>", "no label"), ("add: add [milk", "closed"), ("add, add: add [milk]", "each part")],
)
def test_a_faulty_row_does_not_load(tmp_path, line, complaint):
    (file := tmp_path / "x-rows.txt").write_text(line)
    with pytest.raises(ValueError, match=complaint):
        list(in_file(file))


def test_explain_shows_marks_readings_and_the_reason():
    said = CliRunner().invoke(app, ["explain", "timecards approved", "--todo", "approve timecards"]).output
    for part in ("in a stored title", "Matches #1 approve timecards", "% complete", "kinds/changing.py:", "because"):
        assert part in said
