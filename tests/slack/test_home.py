import asyncio
from datetime import timedelta

import pytest

from tests.block_kit import walk
from tests.loopback import eventually


async def test_a_first_visit_teaches_three_things(ana):
    assert (await ana.opens_home()).text.count("• ") == 3


async def test_sections(ana, ben):
    await ana.says(
        f"add late due yesterday\nadd first today\nadd soon tomorrow\nadd someday\nadd old\ndone 5\nask {ben} to sign"
    )
    text = (await ana.opens_home()).text
    order = ["Overdue", "late", "Today", "first", "Tomorrow", "soon", "No date", "someday", "Waiting on others", "sign"]
    places = [text.index(word) for word in [*order, "Recently done", "old"]]
    assert places == sorted(places)


async def test_quick_add_and_each_rows_menu(ana):
    home = await ana.enters(await ana.opens_home(), "call the bank #work")
    assert "Created 'call the bank'" in home.text
    assert "Snoozed" in (await ana.clicks(home, "Snooze until tomorrow")).text
    home = await ana.clicks(home, "Complete")
    assert "Recently done" in home.text
    home = await ana.clicks(home, "Reopen")
    prompt = await ana.clicks(home, "Delete", opens="modal")
    assert "Delete 'call the bank'? This cannot be undone." in prompt.text
    assert "Deleted 'call the bank'" in (await ana.clicks(prompt, "Delete")).text


async def test_tags_filter_and_long_sections_page(ana):
    await ana.says("\n".join(f'add "*chore* x{n}" #{"odd" if n % 2 else "even"}' for n in range(50)))
    home = await ana.clicks(await ana.opens_home(), "Show all")
    home = await ana.clicks(home, "Next")
    assert "Showing 26 to 50 of 50" in home.text
    home = await ana.clicks(home, "#odd")
    assert "x49" in home.text
    assert "x48" not in home.text


async def test_a_burst_of_changes_refreshes_home_once_and_only_for_those_looking(slack, ana, ben):
    await ana.opens_home()
    await asyncio.gather(
        *(slack.deliver(*who.envelope(who.message(f"add x{n}"))) for n in range(10) for who in (ana, ben))
    )
    assert "No date  ·  10" in (await slack.next_in(f"home:{ana.id}", 1)).text
    assert slack.calls["views.publish"] == 2


async def test_an_assigned_todo_shows_only_while_they_are_in_the_channel(slack, ana, ben):
    slack.members["C1"] = {ana.id, ben.id}
    await ana.mentions("C1", f"add ship the build\nassign #1 to {ben}")
    home = await ben.opens_home()
    assert "#1 in <#C1>" in home.text
    assert "ship the build" in home.text
    assert "no todos" in (await ben.says("delete everything")).text
    await ben.leaves("C1")
    after = await ben.clicks(home, "Complete")
    assert "couldn't confirm that you are in" in after.text
    assert "ship the build" not in after.text
    assert f"assigned to @{ben.id}" in (await ana.mentions("C1", "list")).text


@pytest.mark.parametrize(("today", "title"), [(12, "job"), (60, "job"), (60, "*job*"), (200, "*job*")])
async def test_home_shows_all_of_today(ana, todos_of, today, title):
    todos = todos_of(ana)
    day, midnight = todos.now.date(), todos.now.replace(hour=0, minute=0, second=0, microsecond=0)
    dues = [day - timedelta(3), day + timedelta(3), None] * 12
    await todos.create_many([{"title": "*other*", "due_date": due} for due in dues])
    await todos.create({"title": "early bird", "due_date": midnight})
    for start in range(1, today, 50):
        numbers = range(start, min(start + 50, today))
        await todos.create_many([{"title": f"{title} x{n}x", "due_date": day} for n in numbers])
    home = await ana.opens_home()
    assert all(words in home.text for words in ["early bird", *(f"x{n}x" for n in range(1, today))])
    assert all(section in home.text for section in ("Overdue", "Later", "No date"))
    assert ("Show with menus" in home.text) == (title != "job")


async def test_a_channels_list_opens_by_owner_and_only_for_a_member(slack, ana, ben, todos_of):
    slack.members["C1"] = {ana.id, ben.id}
    owners = {"draft": ben.id, "loose end": None, "review": ana.id}
    await todos_of(ana, "C1").create_many([{"title": title, "assignee": who} for title, who in owners.items()])
    await todos_of(ana, "C1").create({"title": "outline", "parent": 1})
    home = await ben.opens_home()
    assert "review" not in home.text
    text = (await ben.clicks(home, "Open list")).text
    places = [
        text.index(words) for words in (str(ana), "review", str(ben), "draft", "outline", "Unassigned", "loose end")
    ]
    assert places == sorted(places)
    await ben.leaves("C1")
    assert "Nothing here yet" in (await ben.clicks(home, "Open list")).text


async def test_home_shows_progress_and_nudges(slack, ana, ben, todos_of):
    await todos_of(ana).create_many([{"title": "launch", "steps": [{"title": "draft"}, {"title": "send"}]}])
    await ana.says(f"done 2\nask {ben} to sign the lease")
    await slack.next_in(ben.dm, 0)
    home = await ana.opens_home()
    assert "1/2 steps" in home.text
    assert "Nudged" in (await ana.clicks(home, "Nudge")).text
    assert "sign the lease" in (await slack.next_in(ben.dm, 1)).text


async def test_the_form_edits_every_field_and_can_be_undone(slack, ana):
    form = await ana.clicks(await ana.says("add gym"), "Edit", opens="modal")
    fields = {"title": "swim", "description": "goggles", "date": "2030-01-01", "time": "07:30", "priority": "high"}
    assert await ana.submits(form, **fields, tags="#Health, fun", repeat="every other tuesday") is None
    saved = await slack.next_in(ana.dm, 1)
    assert (
        "due Tue, Jan 1, 2030 at 7:30 AM · repeats every 2 weeks on Tuesday · high priority · #health #fun"
        in saved.text
    )
    assert "'gym'" in (await ana.clicks(saved, "Undo")).text


async def test_saving_an_untouched_form_changes_nothing(slack, ana):
    form = await ana.clicks(await ana.says("add gym every 31st at 7am #fit, note: shoes"), "Edit", opens="modal")
    assert await ana.submits(form) is None
    assert "already" in (await slack.next_in(ana.dm, 1)).text


async def test_errors_show_on_their_fields(ana):
    form = await ana.uses_shortcut("new_todo")
    errors = await ana.submits(form, title=" ", time="09:00", tags="9lives")
    assert errors.keys() == {"title", "date", "tags"}
    assert (await ana.submits(form, title="a", repeat="whenever")).keys() == {"repeat"}
    assert await ana.submits(form, title="call mom tomorrow") is None
    assert "Created 'call mom tomorrow'" in (await eventually(lambda: ana.inbox))[0].text


async def test_an_edit_made_meanwhile_is_reported_not_overwritten(slack, ana, ben):
    slack.members["C1"] = {ana.id, ben.id}
    form = await ana.clicks(await ana.mentions("C1", "add ship it"), "Edit", opens="modal")
    await ben.mentions("C1", "rename #1 to ship it safely")
    assert "just modified" in (await ana.submits(form, title="ship it now"))["title"]
    assert "ship it safely" in (await ben.mentions("C1", "list")).text


async def test_a_repeat_keeps_a_date_and_must_occur(ana):
    form = await ana.clicks(await ana.says("add gym every monday"), "Edit", opens="modal")
    assert (await ana.submits(form, date=None)).keys() == {"date"}
    assert (await ana.submits(form, repeat="every friday until 2020-01-01")).keys() == {"repeat"}
    assert await ana.submits(form, date=None, repeat=None) is None


async def test_a_finished_occurrence_cannot_be_completed_again_from_recently_done(ana):
    await ana.says("add gym every day\ndone 1")
    *_, last_menu = (node for node in walk((await ana.opens_home()).body) if node.get("type") == "overflow")
    assert [option["text"]["text"] for option in last_menu["options"]] == ["Edit", "Delete"]
