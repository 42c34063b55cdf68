"""Buttons stay in Slack across an upgrade. These values are as the first release wrote them."""

from datetime import date

import pytest

from bot.commands import (
    Action,
    Change,
    Delete,
    Edit,
    Exactly,
    Inspect,
    Ref,
    Reversal,
    Show,
    Undo,
    Waiting,
    When,
    Withdraw,
)
from bot.commands.controls import Control
from bot.slack.views.buttons import Origin, decode, decode_option
from todo_mcp.arguments import Filter
from todo_mcp.length import DEFAULT_SNOOZE

COMMANDS = [
    (
        '"Change",{"target":{"refs":[{"id":3,"version":2}],"confirmed":true},"edit":{"status":"archived"}}',
        Change(Exactly((Ref(3, 2),), confirmed=True), Edit(status="archived")),
    ),
    (
        '"Change",{"target":{"refs":[{"id":3,"version":2,"channel":"C1"}]},'
        '"edit":{"when":{"due":"2027-03-11"},"add_tags":["work"]}}',
        Change(Exactly((Ref(3, 2, "C1"),)), Edit(when=When(date(2027, 3, 11)), add_tags=("work",))),
    ),
    (
        '"Change",{"target":{"refs":[{"id":3,"version":2}]},"edit":{"snooze":{"seconds":3600}}}',
        Change(Exactly((Ref(3, 2),)), Edit(snooze=DEFAULT_SNOOZE)),
    ),
    (
        '"Delete",{"target":{"refs":[{"id":3,"version":2}],"confirmed":true}}',
        Delete(Exactly((Ref(3, 2),), confirmed=True)),
    ),
    ('"Inspect",{"target":{"refs":[{"id":3,"version":2}]}}', Inspect(Exactly((Ref(3, 2),)))),
    ('"Show",{"filter":{"status":"all","tag":"work"},"offset":20}', Show(Filter(status="all", tag="work"), offset=20)),
    (
        '"Undo",{"token":"ab12","reversal":{"ref":{"id":3,"version":2},'
        '"previous":{"status":"pending"},"previous_version":1}}',
        Undo("ab12", Reversal(Ref(3, 2), {"status": "pending"}, 1)),
    ),
    ('"Waiting",{"offset":20}', Waiting(20)),
    ('"Withdraw",{"request":7}', Withdraw(7)),
]


@pytest.mark.parametrize(("written", "command"), COMMANDS)
def test_a_released_button_carries_the_same_command(written, command):
    press = decode('{"by":["U1","D1",null],"does":[' + written + ",true]}")
    assert (press.origin, press.button.action) == (Origin("U1", "D1"), Action(command, personal=True))


def test_a_released_row_button_and_menu_option_carry_the_same_control():
    control = Control("complete", 3, 2, "C1", "2027-03-11")
    button = decode('{"by":["U1","","C1"],"shared":true,"control":["complete",3,2,"C1","2027-03-11"]}').button
    assert (button.action, button.shared) == (control, True)
    assert decode_option("complete 3 2 C1 2027-03-11") == control
