import pytest

from bot.commands import Edit
from bot.wording.edits import phrasing
from tests.conftest import WEDNESDAY


@pytest.mark.parametrize(
    ("edit", "asked", "reported"),
    [
        (Edit(swap=("wait…", "go")), "Change 'wait…' to 'go' in #1", "Changed 'wait…' to 'go' in #1"),
        (Edit(swap=("{}", "go…")), "Change '{}' to 'go…' in #1", "Changed '{}' to 'go…' in #1"),
        (Edit(title="wait…"), "Rename #1 to 'wait…'", "Renamed #1 to 'wait…'"),
    ],
)
def test_an_ellipsis_in_the_persons_words_stays_text(edit, asked, reported):
    assert [each.format("#1") for each in phrasing(edit, WEDNESDAY)] == [asked, reported]
