import asyncio
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest
from sqlalchemy import create_engine, text

from bot import notifier
from bot.notifier import Notifier, Recipient
from bot.todos import Todos
from tests.conftest import NEW_YORK, parsed
from tests.conversation.conftest import Talker, lines


class Mailbox:
    """Stands in for Slack."""

    def __init__(self):
        self.posts, self.outcome = [], lambda to: "delivered"

    async def look_up(self, inbox):
        return Recipient(inbox.recipient, zone=inbox.timezone)

    async def deliver(self, to, message, about):
        if (outcome := self.outcome(to.id)) == "delivered":
            self.posts.append((to.id, lines(message)))
        return outcome

    async def is_member(self, user, channel):
        return True

    def is_held_up(self):
        return False


@pytest.fixture
def mailbox():
    return Mailbox()


@pytest.fixture
def by(session, clock, mailbox, person):
    """Moves the clock, runs one step, and gives the first line of each message."""
    running = [Notifier(session, "T1", mailbox)]

    async def by(local_time, restart=False):
        person.at(local_time)
        clock.move_to(person.now)
        mailbox.posts.clear()
        running[0] = Notifier(session, "T1", mailbox) if restart else running[0]
        await asyncio.gather(*await running[0].step())
        return [message[0] for _, message in mailbox.posts]

    return by


@pytest.fixture
async def no_digest(clock, person):
    await person.says("digest off")


async def test_a_reminder_comes_once_and_leaves_the_version_alone(person, by, no_digest):
    await person.says("remind me to call the bank at 3")
    assert await by("2027-03-10T14:59:59") == []
    assert await by("2027-03-10T15:00") == ["⏰ Reminder: call the bank"]
    assert await by("2027-03-10T15:01", restart=True) == []
    assert (await person.stored())[1].version == 1


async def test_an_early_reminder_and_a_snooze_leave_the_due_date_alone(person, by, no_digest):
    await person.says("add demo at 3pm\nremind me about it an hour before")
    assert [len(await by(f"2027-03-10T{hour}:00")) for hour in (13, 14, 15, 16)] == [0, 1, 1, 0]
    await person.says("snooze #1 until tomorrow")
    assert await by("2027-03-11T09:00") == ["⏰ Reminder: demo"]
    assert (await person.stored())[1].due_date == datetime(2027, 3, 10, 15, tzinfo=NEW_YORK)


async def test_a_muted_todo_is_silent_until_it_gets_a_reminder(person, by, no_digest):
    await person.says("add stretch every day at 3pm\nstop reminding me about it")
    assert await by("2027-03-11T15:00") == []
    await person.says("remind me about #1 at 4pm")
    assert await by("2027-03-11T16:00") == ["⏰ Reminder: stretch"]


async def test_finished_archived_and_deleted_todos_never_remind(person, by, no_digest):
    for said in ("add a at 3\nadd b at 3\nadd c at 3", "done 1", "archive 2", "delete 3", "yes"):
        await person.says(said)
    assert await by("2027-03-10T15:00") == []


@pytest.mark.parametrize("days", [("03-13", "03-14", "03-15"), ("11-06", "11-07", "11-08")])
async def test_a_repeating_reminder_keeps_coming_at_its_wall_time_though_never_completed(person, by, no_digest, days):
    await by(f"2027-{days[0]}T08:00")
    await person.says("remind me to stretch every day at 9am")
    for day in days:
        assert [await by(f"2027-{day}T08:59"), await by(f"2027-{day}T09:00")] == [[], ["⏰ Reminder: stretch"]]


async def test_a_month_end_reminder_finds_the_leap_day(person, by, no_digest):
    await by("2028-01-30T08:00")
    await person.says("remind me to close the books on the last day of every month")
    days = ("01-31", "02-28", "02-29", "03-29", "03-31")
    assert [len(await by(f"2028-{day}T09:00")) for day in days] == [1, 0, 1, 0, 1]


async def test_many_missed_reminders_come_grouped_and_none_is_lost(person, by, mailbox, no_digest):
    for number in range(130):
        await person.todos.create({"title": f"chore {number}", "due_date": "2027-03-10T15:00"})
    assert await by("2027-03-12T12:00") == ["⏰ 100 reminders:"]
    assert len(mailbox.posts[0][1]) == 101
    assert await by("2027-03-12T12:00:02") == ["⏰ 30 reminders:"]


async def test_failures_back_off_and_block_no_one_else(session, person, by, mailbox, no_digest):
    for who in (person, Talker(session, "U2")):
        await who.says("remind me to stretch at 3")
    tries = []
    mailbox.outcome = lambda to: (
        "delivered" if to == "U2" or tries.append(person.now.second) or len(tries) > 3 else "failed"
    )
    assert len(await by("2027-03-10T15:00")) == 1
    later = [await by(f"2027-03-10T15:00:{second:02}") for second in range(1, 20)]
    assert (tries, sum(later, [])) == ([0, 2, 6, 14], ["⏰ Reminder: stretch"])  # noqa: RUF017


async def test_a_crash_between_posting_and_settling_repeats_the_reminder(person, by, no_digest, monkeypatch):
    await person.says("remind me to stretch at 3")
    with monkeypatch.context() as dying:
        dying.setattr(Todos, "settle", lambda *_: asyncio.sleep(0))
        assert len(await by("2027-03-10T15:00")) == 1
    assert [len(await by(f"2027-03-10T15:0{minute}", restart=True)) for minute in (1, 2)] == [1, 0]


async def test_a_bot_delivers_only_its_own_workspaces_reminders(session, person, by):
    await Todos(session, "T2", "U1", person.now).create({"title": "elsewhere", "due_date": "2027-03-10T15:00"})
    assert await by("2027-03-10T15:00") == []


async def test_a_crowd_of_reminders_is_paced(session, person, by, mailbox):
    for number in range(160):
        await Todos(session, "T1", f"U{number}", person.now).create({"title": "a", "due_date": "2027-03-10T15:00"})
    at_once = [line for _ in range(20) for line in await by("2027-03-10T15:00")]
    five_seconds_on = [line for _ in range(20) for line in await by("2027-03-10T15:00:05")]
    assert (len(at_once), len(five_seconds_on)) == (notifier.BURST, 5 * notifier.POSTS_A_SECOND)


async def test_the_digest_comes_at_nine_when_something_is_due(clock, person, by, mailbox):
    await person.says("add pay rent friday\nadd someday thing")
    assert await by("2027-03-11T09:00") == []
    assert await by("2027-03-12T09:00") == ["Your digest: 1 todo due today."]
    assert mailbox.posts[0][1][1:] == ["Today", "#1 pay rent"]
    assert [len(await by(time)) for time in ("2027-03-13T09:00", "2027-03-14T08:59", "2027-03-14T09:00")] == [1, 0, 1]


async def test_the_digest_leads_with_today_and_folds_a_backlog(clock, person, by, mailbox):
    await person.todos.create_many([{"title": f"chore {n}", "due_date": "2020-01-06"} for n in range(40)])
    await person.says("add send the deck tomorrow")
    assert await by("2027-03-11T09:00") == ["Your digest: 1 todo due today and 40 overdue."]
    said = mailbox.posts[0][1]
    assert said[1:4] == ["Today", "#41 send the deck", "Overdue"]
    assert said[-1] == 'and 35 more. Say "what\'s overdue?" to see them all.'


async def test_the_digest_can_be_moved_and_kept_to_weekdays(clock, person, by):
    await person.says("add pay rent today\ndigest at 8am\ndigest weekdays only")
    days = (11, 12, 13, 14, 15)
    assert [len(await by(f"2027-03-{day}T08:00", restart=True)) for day in days] == [1, 1, 0, 0, 1]


async def test_the_digest_and_repeats_follow_a_change_of_zone(clock, session, person, by):
    await person.says("add pay rent today\nadd gym every day at 6pm")
    in_paris = person.now.astimezone(ZoneInfo("Europe/Paris"))
    await Todos(session, "T1", "U1", in_paris).sync_person()
    await person.says("done 2")
    assert await by("2027-03-11T03:00") == ["Your digest: 1 todo due today and 1 overdue."]
    assert (await person.stored())[2].due_date == in_paris.replace(hour=18) + timedelta(1)


async def test_a_reminder_does_not_wait_behind_digests(clock, session, person, by, no_digest):
    await person.says("remind me to join the call tomorrow at 9:01am")
    for number in range(notifier.BURST + 20):
        await Talker(session, f"U{number + 2}").says("add pay rent today")
    digests = [line for _ in range(15) for line in await by("2027-03-11T09:00:59.999")]
    assert len(digests) == notifier.BURST - notifier.RESERVE
    assert await by("2027-03-11T09:01") == ["⏰ Reminder: join the call"]


async def test_reminders_due_with_the_digests_all_go_first(clock, session, by):
    crowd = notifier.BURST - 5
    for number in range(crowd):
        await Talker(session, f"U{number + 2}").says("remind me to pay rent tomorrow at 9am")
    posts = [line for _ in range(15) for line in await by("2027-03-11T09:00")]
    assert posts == ["⏰ Reminder: pay rent"] * crowd
    assert set(await by("2027-03-11T09:01")) == {"Your digest: 1 todo due today."}


async def test_empty_digests_are_paced_though_they_post_nothing(clock, session, mailbox):
    for number in range(notifier.DIGESTS_A_POLL + 3):
        await Talker(session, f"U{number + 2}").says("add pay rent")
    clock.move_to(datetime(2027, 3, 11, 9, tzinfo=NEW_YORK))
    running = Notifier(session, "T1", mailbox)
    served = [len(await asyncio.gather(*await running.step())) for _ in range(3)]
    assert (served, mailbox.posts) == ([notifier.DIGESTS_A_POLL, 3, 0], [])


async def test_a_hundred_long_reminders_are_split_to_fit(person, by, mailbox, no_digest):
    for number in range(100):
        await person.todos.create({"title": f"chore {number} " + "long words " * 20, "due_date": "2027-03-10T15:00"})
    await by("2027-03-10T15:00")
    assert sum(len(message) - 1 for _, message in mailbox.posts) == 100
    assert max(len("\n".join(message)) for _, message in mailbox.posts) < 11_000
    assert await by("2027-03-10T15:01") == []


async def test_a_held_reminder_does_not_back_off(person, by, mailbox, no_digest):
    await person.says("remind me to stretch at 3")
    mailbox.outcome = lambda to: "held"
    assert await by("2027-03-10T15:00") == []
    mailbox.outcome = lambda to: "delivered"
    assert await by("2027-03-10T15:00", restart=True) == ["⏰ Reminder: stretch"]


def alter(database_url, *statements):
    engine = create_engine(parsed(database_url))
    with engine.begin() as connection:
        for statement in statements:
            connection.execute(text(statement))
    engine.dispose()


async def test_an_unreadable_row_blocks_no_other_notice(database_url, session, person, by, no_digest):
    await person.says("add stretch at 3pm\nadd call mom at 3pm")
    await Talker(session, "U2").says("add pay rent at 3pm")
    alter(
        database_url,
        "UPDATE todos SET repeat = 'broken' WHERE title = 'stretch'",
        "UPDATE people SET timezone = 'Nowhere', digest_days = 'never'",
        "INSERT INTO notices (team, owner, kind, subject, at, attempts)"
        " SELECT team, owner, 'outcome', 99, at, 0 FROM notices WHERE subject = 2",
    )
    assert sorted(await by("2027-03-10T15:00")) == ["⏰ Reminder: call mom", "⏰ Reminder: pay rent"]
    alter(database_url, "UPDATE todos SET repeat = NULL")
    assert await by("2027-03-10T15:01") == ["⏰ Reminder: stretch"]


async def test_a_reminder_that_cannot_be_sent_does_not_hold_back_its_group(person, by, mailbox, no_digest):
    await person.says("\n".join(f"add chore {letter}x at 3pm" for letter in "bcdfg"))
    deliver = mailbox.deliver

    async def choke(to, message, about):
        assert "chore cx" not in str(message)
        return await deliver(to, message, about)

    mailbox.deliver = choke
    await by("2027-03-10T15:00")
    assert [letter for letter in "bcdfg" if f"chore {letter}x" in str(mailbox.posts)] == list("bdfg")
