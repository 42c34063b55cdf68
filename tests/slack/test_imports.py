import asyncio

import pytest
from aiohttp import web
from yarl import URL

from bot.files import items
from bot.slack import turns
from bot.slack.downloads import is_slacks
from tests.loopback import LoopbackSlack, eventually
from tests.people import Person
from tests.slack.conftest import serving
from todo_mcp.arguments import Filter

TASKS = b"- [ ] renew the lease\n- [x] order toner\n"


@pytest.fixture
def titles(todos_of, ana):
    async def titles():
        return sorted(todo.title for todo in await todos_of(ana).select(Filter(status="all")))

    return titles


async def test_a_file_is_previewed_imported_once_and_undone(ana, titles):
    preview = await ana.shares(ana.file("tasks.md", TASKS))
    assert "Import 2 todos (1 pending, 1 completed)" in preview.text
    assert "renew the lease" in preview.text
    assert await titles() == []
    report = await ana.clicks(preview, "Import")
    assert "Imported 2 todos" in report.text
    assert "already answered" in (await ana.clicks(preview, "Import")).text
    assert "nothing new" in (await ana.shares(ana.file("tasks.md", TASKS))).text
    assert await titles() == ["order toner", "renew the lease"]
    assert "Removed 2 imported todos" in (await ana.clicks(report, "Undo")).text
    assert await titles() == []


@pytest.mark.parametrize("answer", ["yes", "import it"])
async def test_an_import_can_be_confirmed_and_undone_by_typing(ana, titles, answer):
    await ana.says("add buy milk")
    await ana.shares(ana.file("tasks.md", TASKS), text="here are my old tasks")
    assert "Imported 2 todos" in (await ana.says(answer)).text
    await ana.says("undo")
    assert await titles() == ["buy milk"]


async def test_a_cancelled_import_stores_nothing(ana, titles):
    await ana.clicks(await ana.shares(ana.file("tasks.md", TASKS)), "Cancel")
    assert "no open question" in (await ana.says("yes")).text
    assert await titles() == []


async def test_undo_spares_an_import_that_has_changed(ana, titles):
    await ana.shares(ana.file("tasks.md", TASKS))
    report = await ana.says("yes")
    await ana.says("make #1 urgent")
    refusal = await ana.clicks(report, "Undo")
    assert "I removed nothing: 'renew the lease' (#1) has changed" in refusal.text
    assert len(await titles()) == 2
    assert "Removed 1 imported todo, and kept" in (await ana.clicks(refusal, "Remove the rest")).text
    assert await titles() == ["renew the lease"]


async def test_a_typed_undo_of_a_changed_import_asks_too(ana, titles, todos_of):
    await ana.shares(ana.file("tasks.md", TASKS))
    await ana.says("yes")
    await todos_of(ana).update([{"id": 2, "priority": "high"}])
    assert "remove the rest of the import?" in (await ana.says("undo")).text
    await ana.says("yes")
    assert await titles() == ["order toner"]


async def test_a_restart_forgets_a_preview_but_not_an_undo(idle_slack, sqlite_url):
    ana = Person(idle_slack)
    async with serving(idle_slack, sqlite_url):
        report = await ana.clicks(await ana.shares(ana.file("tasks.md", TASKS)), "Import")
        preview = await ana.shares(ana.file("more.md", b"- [ ] book a van"))
    async with serving(idle_slack, sqlite_url):
        assert "expired" in (await ana.clicks(preview, "Import")).text
        assert "Removed 2" in (await ana.clicks(report, "Undo")).text


async def test_several_files_are_one_import_that_skips_what_is_there(ana, titles):
    await ana.clicks(await ana.shares(ana.file("tasks.md", TASKS)), "Import")
    preview = await ana.shares(ana.file("tasks.md", TASKS), ana.file("more.md", b"- [ ] book a van"))
    assert "Import 1 todo " in preview.text
    assert "2 todos are already on the list" in preview.text
    await ana.says("yes")
    assert len(await titles()) == 3


async def test_a_long_pasted_list_is_previewed(ana, titles):
    assert "Import 60 todos" in (await ana.says("\n".join(f"- pack box {n}" for n in range(60)))).text
    await ana.says("yes")
    assert len(await titles()) == 60


async def test_import_alone_says_how(ana):
    every, one = await ana.says("import"), await ana.says("import my tasks from todoist")
    assert all(words in every.text for words in ("Todoist", "Trello", "direct message"))
    assert "Todoist: export" in one.text
    assert "Trello" not in one.text


async def test_an_image_is_not_fetched_and_its_command_still_runs(ana, slack, titles):
    image = ana.file("screen.png", b"\x89PNG", mimetype="image/png")
    assert "I can't import 'screen.png'. It is an image" in (await ana.shares(image)).text
    assert "Created 'fix the footer'" in (await ana.shares(image, text="add fix the footer")).text
    assert await titles() == ["fix the footer"]
    assert not slack.calls["download"]


async def test_an_oversize_file_is_refused_before_or_while_it_is_fetched(ana, slack, monkeypatch):
    async def without_a_length(request):
        await (response := web.StreamResponse()).prepare(request)
        await response.write(TASKS * 30_000)
        await asyncio.sleep(60)

    monkeypatch.setattr(items, "MOST_BYTES", items.MEGABYTE)
    assert "over 1 MB" in (await ana.shares(ana.file("big.md", TASKS, size=items.MEGABYTE + 1))).text
    assert not slack.calls["download"]
    assert "over 1 MB" in (await ana.shares(ana.file("big.md", without_a_length))).text


async def test_the_token_follows_no_link_or_redirect_away_from_slack(ana, slack):
    def redirect(url):
        async def answer(request):
            raise web.HTTPFound(url)

        return ana.file("tasks.md", answer)

    async with LoopbackSlack() as other:
        away = Person(other).file("tasks.md", TASKS)
        for file in (away, redirect(away["url_private"])):
            assert "Slack doesn't hold that file" in (await ana.shares(file)).text
        assert not other.calls
    assert "Import 2 todos" in (await ana.shares(redirect(ana.file("tasks.md", TASKS)["url_private"]))).text


@pytest.mark.parametrize(
    ("url", "expected"),
    [
        ("https://files.slack.com/a", True),
        ("https://files.slack-gov.com/a", True),
        ("https://proxy.example/a", True),
        ("http://proxy.example/a", False),
        ("http://files.slack.com/a", False),
        ("https://files.slack.com:8443/a", False),
        ("https://notslack.com/a", False),
        ("https://slack.com.example/a", False),
        ("https://files.slack.com@other.example/a", False),
    ],
)
def test_which_addresses_are_slacks(url, expected):
    assert is_slacks(URL(url), URL("https://proxy.example/api/")) is expected


async def test_a_slow_file_is_acknowledged_and_holds_up_nobody_else(ana, slack, monkeypatch):
    arrives = asyncio.Event()

    async def slowly(request):
        await arrives.wait()
        return web.Response(body=TASKS)

    monkeypatch.setattr(turns, "ACK_WITHIN", 0.01)
    await slack.deliver(*ana.envelope(ana.message("", subtype="file_share", files=[ana.file("tasks.md", slowly)])))
    assert "Created" in (await Person(slack).says("add buy milk")).text
    assert not ana.inbox
    arrives.set()
    assert "Import 2 todos" in (await eventually(lambda: ana.inbox))[0].text


async def test_a_sign_in_page_is_not_imported(ana, slack):
    slack.scopes.remove("files:read")
    assert "sign-in page" in (await ana.shares(ana.file("tasks.md", TASKS))).text


async def test_an_install_that_cannot_read_files_starts_and_says_so(idle_slack, sqlite_url, caplog):
    idle_slack.scopes.remove("files:read")
    ana = Person(idle_slack)
    async with serving(idle_slack, sqlite_url):
        assert "files:read" in (await ana.shares(ana.file("tasks.md", TASKS))).text
    assert caplog.text.count("Imports of files are off") == 1
    assert not idle_slack.calls["download"]
