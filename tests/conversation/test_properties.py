import random

import pytest

from bot.commands import Remark
from bot.conversation.replies import Confirming, Failed, Note, NotFound, Offering
from bot.language.matching.sentence import LocalTime
from bot.slack.delivery.sender import drawn
from bot.slack.views.buttons import Origin
from bot.wording.phrases import EXAMPLES
from tests.block_kit import faults
from tests.conftest import WEDNESDAY
from tests.language.tables import parse, table

SENTENCES = [row[0].replace("⏎", "\n") for name in ("adding", "changing", "asking", "several") for row in table(name)]
TITLES = ["buy milk", "expense report", "status report", "call mom", "pay rent", "the audit", "buy groceries"]
pytestmark = pytest.mark.parametrize("database_url", ["sqlite"], indirect=True)


@pytest.mark.parametrize("seed", range(8))
async def test_no_run_of_messages_deletes_or_bulk_changes_unconfirmed(person, seed):
    chance, asked = random.Random(seed), None
    for _ in range(250):
        if len(await person.stored()) < 4:
            for title in TITLES:
                await person.todos.create({"title": title})
        said = chance.choice(["yes", "no", "the first one", "both", "undo"] if chance.random() < 0.3 else SENTENCES)
        before = await person.stored()
        reply = await person.reply_to(said)
        after = await person.stored()
        touched = {id for id, todo in before.items() if after.get(id) != todo}
        confirmed = {todo.id for todo in asked.todos} if asked and reply.answered == asked.question.token else set()
        if not {"undo", "instead"} & set(reply.intents):
            assert before.keys() - after.keys() <= confirmed, said
            assert len(touched - confirmed) <= sum(map(reply.intents.count, ("change", "renametag"))), said
        assert not any(kind.startswith("crashed") for kind in reply.kinds), said
        assert faults(drawn(reply, Origin("U1", "D1:"))) == [], said
        asked = next((each for each in reply.outcomes if isinstance(each, Confirming)), asked)


async def test_every_example_in_help_works(person):
    for example in (example for examples in EXAMPLES.values() for example in examples):
        typed = example.replace("@someone", "<@U2>").replace("#channel", "<#C1>")
        for outcome in (await person.reply_to(typed)).outcomes:
            assert not isinstance(outcome, Remark | Note | Failed | NotFound | Offering), example


def test_every_example_of_assigning_in_help_is_understood(database_url):
    for example in EXAMPLES["assign"]:
        for action in parse(example.replace("@someone", "<@U2>"), LocalTime(WEDNESDAY)):
            assert type(action.command).__name__ not in ("Remark", "Offer"), example
