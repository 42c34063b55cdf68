from tests.block_kit import walk
from tests.loopback import eventually
from tests.people import Person
from tests.slack.conftest import serving


def labels(body):
    return [node["text"]["text"] for node in walk(body) if node.get("type") == "button"]


async def test_a_prompt_is_answered_once_and_loses_its_buttons(slack, ana):
    await ana.says("add buy milk")
    prompt = await ana.says("delete 1")
    assert labels(prompt.body) == ["Delete", "Archive", "Cancel"]
    assert "Archived 'buy milk'" in (await ana.clicks(prompt, "Archive")).text
    assert "already answered" in (await ana.clicks(prompt, "Delete")).text
    assert labels((await eventually(lambda: slack.edits))[0].body) == []


async def test_a_typed_answer_takes_the_buttons_off_too(slack, ana):
    await ana.says("buy milk")
    await ana.says("yes")
    assert labels((await eventually(lambda: slack.edits))[0].body) == []


async def test_only_the_asker_can_confirm_but_anyone_in_the_channel_can_finish(ana, ben):
    listing = await ana.mentions("C1", "add order lunch\nlist")
    refusal = await ben.clicks(await ana.mentions("C1", "delete 1"), "Delete")
    assert refusal.only_for == ben.id
    assert "Only the person who asked" in refusal.text
    assert "Marked 'order lunch'" in (await ben.clicks(listing, "Done")).text


async def test_nobody_can_press_a_button_on_someone_elses_todo(ana, ben):
    await ben.says("add his own")
    await ana.says("add her own")
    assert "Only the person" in (await ben.clicks(await ana.says("list"), "Done")).text
    assert ["1 todo" in (await each.says("list")).text for each in (ana, ben)] == [True, True]


async def test_choosing_by_button_resumes_the_paused_actions(ana):
    await ana.says("add expense report\nadd status report")
    question = await ana.commands("complete the report and add buy milk")
    assert "'status report' and created 'buy milk'" in (await ana.clicks(question, "This one", beside="status")).text


async def test_an_undo_button_reverts_only_its_own_message(ana):
    first, _ = await ana.says("add buy milk"), await ana.says("add call mom")
    assert "removed 'buy milk'" in (await ana.clicks(first, "Undo")).text
    assert "call mom" in (await ana.says("list")).text


async def test_a_second_click_on_done_does_not_skip_an_occurrence(ana):
    await ana.says("add stretch every day")
    first, second = await ana.says("list"), await ana.says("list")
    assert "next due tomorrow" in (await ana.clicks(first, "Done")).text
    assert "already done" in (await ana.clicks(first, "Done")).text
    assert "already taken care of" in (await ana.clicks(second, "Done")).text


async def test_long_lists_page(ana):
    await ana.says("\n".join(f"add chore x{n}" for n in range(25)))
    second = await ana.clicks(await ana.says("list"), "More")
    assert "Showing 21 to 25 of 25" in second.text
    assert "More" not in labels(second.body)


async def test_single_todo_buttons_outlive_a_restart_and_others_say_so(idle_slack, sqlite_url):
    ana = Person(idle_slack)
    async with serving(idle_slack, sqlite_url):
        await ana.says("add a1\nadd b1\nadd c1")
        renamed, bulk, single = [await ana.says(text) for text in ("rename 3 to d1", "delete everything", "delete 1")]
    async with serving(idle_slack, sqlite_url):
        assert "no open question" in (await ana.says("yes")).text
        assert "expired" in (await ana.clicks(bulk, "Delete")).text
        assert "Deleted 'a1'" in (await ana.clicks(single, "Delete")).text
        assert "already done" in (await ana.clicks(single, "Delete")).text
        assert "'c1'" in (await ana.clicks(renamed, "Undo")).text


async def test_a_reminder_can_be_answered_in_its_thread_after_a_restart(idle_slack, sqlite_url):
    ana = Person(idle_slack)
    async with serving(idle_slack, sqlite_url):
        await ana.says("add other\nremind me in 1 second to check the oven")
        reminder = await idle_slack.next_in(ana.dm, 1)
        assert labels(reminder.body) == ["Done", "Snooze 1 hour", "Tomorrow"]
        assert "Snoozed 'check the oven'" in (await ana.clicks(reminder, "Tomorrow")).text
    async with serving(idle_slack, sqlite_url):
        assert "Marked 'check the oven'" in (await ana.says("done", thread_ts=reminder.ts)).text


async def test_a_channels_reminder_names_its_assignee_and_hears_only_answers(slack, ana, ben):
    slack.members["C1"] = {ana.id, ben.id}
    await ana.mentions("C1", f"add ship it in 1 second\nassign #1 to {ben}")
    reminder = await slack.next_in("C1", 1)
    assert f"Reminder for {ben}: ship it" in reminder.text
    await slack.deliver(*ben.envelope(ben.message("looks fine to me", "C1", thread_ts=reminder.ts)))
    assert "Marked 'ship it'" in (await ben.says("done", "C1", thread_ts=reminder.ts)).text
    assert len(slack.shown["C1"]) == 3


async def test_a_rate_limited_reminder_comes_later(slack, ana):
    await ana.says("remind me in 1 second to check the oven")
    limited = []
    slack.trouble = lambda method, _: (
        None if limited or method != "chat.postMessage" else limited.append(1) or "ratelimited"
    )
    assert "check the oven" in (await slack.next_in(ana.dm, 1)).text
    assert limited == [1]


async def test_undo_after_a_reminders_button_reverts_that_click(slack, ana):
    await ana.says("remind me in 1 second to check the oven\nadd buy milk")
    await ana.clicks(await slack.next_in(ana.dm, 1), "Done")
    assert "put 'check the oven' back" in (await ana.says("undo")).text


async def test_a_button_for_a_todo_that_is_no_longer_pending_changes_nothing(slack, ana, ben):
    await ana.says(f"ask {ben} to sign")
    request = await slack.next_in(ben.dm, 0)
    await ben.says("done 1")
    assert "Current status: completed" in (await ben.clicks(request, "Decline")).text


async def test_a_day_alone_in_a_reminders_thread_snoozes(slack, ana):
    await ana.says("remind me in 1 second to check the oven")
    reminder = await slack.next_in(ana.dm, 1)
    assert "Snoozed 'check the oven'" in (await ana.says("tomorrow", thread_ts=reminder.ts)).text


async def test_a_refused_undo_button_leaves_undo_as_it_was(ana):
    added = await ana.says("add buy milk")
    await ana.says("rename it to buy oat milk")
    assert "removed" not in (await ana.clicks(added, "Undo")).text
    assert "'buy milk'" in (await ana.says("undo")).text
    assert "removed 'buy milk'" in (await ana.says("undo")).text


async def test_a_reminder_can_be_stopped_without_deleting_its_todo(ana):
    await ana.says("add water the ferns every day at 8am")
    prompt = await ana.says("stop reminding me about the ferns")
    assert "Turned off reminders" in (await ana.clicks(prompt, "Keep it, without reminders")).text
    assert "1 todo" in (await ana.says("list")).text
