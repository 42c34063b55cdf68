"""A Slack on 127.0.0.1: the Web API, Socket Mode and response URLs. It holds the app to its manifest's scopes."""

import asyncio
import itertools
import json
import time
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from pathlib import Path

import yaml
from aiohttp import WSMsgType, web

from tests.block_kit import faults, visible

TEAM, BOT = "T1", "UBOT"
BOT_TOKEN, APP_TOKEN = "xoxb-loopback", "xapp-loopback"
MANIFEST = yaml.safe_load((Path(__file__).parent.parent / "manifest.yml").read_text())
# What Slack asks for each method that the bot calls, in the kinds of conversation where it calls it.
SCOPES = {
    "auth.test": [],
    "apps.connections.open": [],
    "chat.getPermalink": [],
    "chat.postEphemeral": ["chat:write"],
    "chat.postMessage": ["chat:write"],
    "chat.update": ["chat:write"],
    "conversations.history": ["channels:history", "groups:history", "im:history"],
    "conversations.info": ["channels:read", "groups:read"],
    "conversations.members": ["channels:read", "groups:read"],
    "conversations.open": ["im:write"],
    "conversations.replies": ["channels:history", "groups:history", "im:history"],
    "files.completeUploadExternal": ["files:write"],
    "files.getUploadURLExternal": ["files:write"],
    "reactions.get": ["reactions:read"],
    "users.info": ["users:read"],
    "views.open": [],
    "views.publish": [],
    "views.update": [],
}


@dataclass
class Shown:
    """Something that the app put in front of people."""

    how: str
    channel: str
    body: dict
    only_for: str | None = None
    ts: str = ""
    at: float = field(default_factory=time.perf_counter)

    @property
    def text(self):
        return visible(self.body.get("blocks")) or self.body.get("text", "")


async def eventually(condition, seconds=10):
    async with asyncio.timeout(seconds):
        while not (result := condition()):  # noqa: ASYNC110
            await asyncio.sleep(0.005)
    return result


class LoopbackSlack:
    def __init__(self):
        self.users, self.members, self.messages, self.files = {}, defaultdict(set), {}, []
        self.shown, self.edits = defaultdict(list), []
        self.shared = {}  # by file id: its bytes, or what answers a request for it
        self.without_bot = set()  # channels
        self.sockets, self.unacknowledged = [], {}
        self.calls, self.refused, self.peers = Counter(), [], set()
        self.scopes = list(MANIFEST["oauth_config"]["scopes"]["bot"])
        self.trouble = lambda method, arguments: None  # may return an error's name, a status, or something to wait for
        self.lost_answer = lambda method: None  # may return a status to give, or "drop", after the call has worked
        self.checks_blocks, self.socket_generation = True, 0
        self._acks, self._arrivals, self._counter = {}, defaultdict(asyncio.Event), itertools.count(1)

    async def __aenter__(self):
        app = web.Application(client_max_size=2**27)
        app.router.add_route("*", "/api/{method}", self._api)
        app.router.add_post("/respond/{channel}/{user}/{ts}", self._respond)
        app.router.add_post("/upload", self._upload)
        app.router.add_get("/files/{id}", self._download)
        app.router.add_get("/socket/{generation}", self._socket)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.1)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", 0).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        self.users[BOT] = {"id": BOT, "team_id": TEAM, "is_bot": True, "locale": "en-US"}
        return self

    async def __aexit__(self, *_):
        await self._runner.cleanup()

    @property
    def environment(self):
        return {"SLACK_BOT_TOKEN": BOT_TOKEN, "SLACK_APP_TOKEN": APP_TOKEN, "SLACK_API_URL": f"{self.url}/api/"}

    def serial(self):
        return next(self._counter)

    def ts(self, when=None):
        return f"{when:.0f}.{self.serial() % 10**6:06}" if when else f"{time.time():.6f}"

    async def send(self, kind, payload):
        """Returns a future for the acknowledgement's payload."""
        id = str(self.serial())
        self._acks[id] = asyncio.get_running_loop().create_future()
        self.unacknowledged[id] = (kind, payload)
        acknowledged = self._acks[id]
        if self.sockets:
            await self.sockets[-1].send_json({"type": kind, "envelope_id": id, "payload": payload})
        return acknowledged

    async def deliver(self, kind, payload):
        return await asyncio.wait_for(await self.send(kind, payload), 10)

    async def redeliver_all(self):
        waiting, self.unacknowledged = list(self.unacknowledged.values()), {}
        await asyncio.gather(*[self.deliver(*envelope) for envelope in waiting])

    async def next_in(self, channel, seen, seconds=10):
        async with asyncio.timeout(seconds):
            while len(self.shown[channel]) <= seen:
                self._arrivals[channel].clear()
                await self._arrivals[channel].wait()
        return self.shown[channel][seen]

    def show(self, how, channel, body, only_for=None):
        shown = Shown(how, channel, body, only_for, f"1.{self.serial():06}")
        if not self._is_valid(how, body):
            return None
        self.shown[channel].append(shown)
        self._arrivals[channel].set()
        return shown

    def _is_valid(self, how, body):
        broken = faults(body) if self.checks_blocks else []
        self.refused += [f"{how}: {fault}" for fault in broken]
        return not broken

    async def _socket(self, request):
        if int(request.match_info["generation"]) != self.socket_generation:
            raise web.HTTPGone
        socket = web.WebSocketResponse()
        await socket.prepare(request)
        await socket.send_json({"type": "hello"})
        self.sockets.append(socket)
        try:
            async for frame in socket:
                if frame.type == WSMsgType.TEXT:
                    ack = frame.json()
                    self.unacknowledged.pop(ack["envelope_id"], None)
                    if not (waiting := self._acks.pop(ack["envelope_id"])).done():
                        waiting.set_result(ack.get("payload"))
        finally:
            self.sockets.remove(socket)
        return socket

    async def _respond(self, request):
        self.calls["response_url"] += 1
        body, where = await request.json(), request.match_info
        if (trouble := self.trouble("response_url", body)) == "invalid_blocks":
            return web.Response(status=400, text=trouble)
        if body.get("replace_original") and (where["channel"], where["ts"]) in self.messages:
            return web.Response(text="ok" if self._edit(where["channel"], where["ts"], body) else "invalid_blocks")
        self.show("response_url", where["channel"], body, where["user"])
        return web.Response(text="ok", status=self.lost_answer("response_url") or 200)

    def _edit(self, channel, ts, body):
        self.messages[channel, ts] = self.messages[channel, ts] | {"blocks": body["blocks"]}
        self.edits.append(Shown("edit", channel, body, ts=ts))
        return self._is_valid("edit", body)

    async def _upload(self, request):
        self.files.append(await request.read())
        return web.Response(text="OK")

    async def _download(self, request):
        self.calls["download"] += 1
        if request.headers.get("Authorization") != f"Bearer {BOT_TOKEN}" or "files:read" not in self.scopes:
            return web.Response(text="<html>Sign in</html>", content_type="text/html")
        shared = self.shared[request.match_info["id"]]
        return await shared(request) if callable(shared) else web.Response(body=shared)

    async def _api(self, request):
        method = request.match_info["method"]
        sent = await request.json() if request.content_type == "application/json" else await request.post()
        arguments = {**request.query, **(sent or {})}
        self.calls[method] += 1
        self.peers.add(request.transport.get_extra_info("peername"))
        trouble = self.trouble(method, arguments)
        if trouble == "ratelimited":
            return web.json_response({"ok": False, "error": trouble}, status=429, headers={"Retry-After": "1"})
        if isinstance(trouble, int):
            return web.Response(status=trouble)
        if trouble and not isinstance(trouble, str):
            trouble = await trouble
        token = APP_TOKEN if method == "apps.connections.open" else BOT_TOKEN
        if token not in (request.headers.get("Authorization", "").removeprefix("Bearer "), arguments.get("token")):
            trouble = "invalid_auth"
        elif not set(SCOPES[method]) <= set(self.scopes):
            trouble = "missing_scope"
        answer = {"error": trouble} if isinstance(trouble, str) else self._answer(method, arguments)
        if lost := self.lost_answer(method):
            if lost == "drop":
                request.transport.close()
            return web.Response(status=504 if lost == "drop" else lost)
        return web.json_response(
            {"ok": "error" not in answer, **answer}, headers={"X-OAuth-Scopes": ",".join(self.scopes)}
        )

    def _posted(self, channel, thread):
        posts = [each for (where, _), each in self.messages.items() if where == channel]
        return [each | {"bot_id": "B1"} for each in posts if each.get("thread_ts") == thread]

    def _answer(self, method, arguments):
        channel = arguments.get("channel", "")
        channel = f"D{channel}" if channel.startswith("U") else channel
        match method:
            case "auth.test":
                return {"team_id": TEAM, "team": "Loopback", "user_id": BOT, "bot_id": "B1"}
            case "apps.connections.open":
                return {"url": f"{self.url.replace('http', 'ws')}/socket/{self.socket_generation}"}
            case "users.info":
                user = self.users.get(arguments["user"])
                return {"user": user} if user else {"error": "user_not_found"}
            case "conversations.open":
                return {"channel": {"id": f"D{arguments['users']}"}}
            case "conversations.info":
                return {"channel": {"id": channel, "name": "launch", "is_member": channel not in self.without_bot}}
            case "conversations.members":
                return {"members": sorted(self.members[channel] | (set() if channel in self.without_bot else {BOT}))}
            case "reactions.get":
                message = self.messages.get((channel, arguments["timestamp"]))
                return {"message": message} if message else {"error": "message_not_found"}
            case "conversations.history":
                return {"messages": self._posted(channel, None)}
            case "conversations.replies" if "oldest" in arguments:
                return {"messages": self._posted(channel, arguments["ts"])}
            case "conversations.replies":
                parent = self.messages.get((channel, arguments["ts"]))
                return {"messages": [parent]} if parent else {"error": "thread_not_found"}
            case "chat.getPermalink":
                digits = arguments["message_ts"].replace(".", "")
                return {"permalink": f"https://loopback.slack.com/archives/{channel}/p{digits}"}
            case "chat.update":
                return {} if self._edit(channel, arguments["ts"], arguments) else {"error": "invalid_blocks"}
            case "chat.postMessage" | "chat.postEphemeral":
                if not (shown := self.show(method, channel, arguments, arguments.get("user"))):
                    return {"error": "invalid_blocks"}
                if not shown.only_for:
                    self.messages[channel, shown.ts] = arguments | {"user": BOT, "ts": shown.ts}
                return {"channel": channel, "ts": shown.ts}
            case "files.getUploadURLExternal":
                return {"upload_url": f"{self.url}/upload", "file_id": "F1"}
            case "files.completeUploadExternal":
                self.show(method, arguments["channel_id"], {"text": arguments["files"]})
                return {"files": [{"id": "F1"}]}
        view = json.loads(arguments["view"]) if isinstance(arguments["view"], str) else arguments["view"]
        owner = arguments.get("user_id") or (arguments.get("trigger_id") or arguments["view_id"]).split(".")[0]
        return {} if self.show(method, f"{view['type']}:{owner}", view, owner) else {"error": "invalid_arguments"}
