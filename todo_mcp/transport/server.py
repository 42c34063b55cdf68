"""The MCP server: finds the caller, checks the arguments, and runs the tool in one transaction."""

import asyncio
import logging
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from typing import Any, cast

import orjson
from mcp import types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from pydantic import TypeAdapter, ValidationError
from sqlalchemy import Connection

from todo_mcp.arguments import Filter
from todo_mcp.caller import CALLER_KEY, REQUEST_KEY, Call, Caller
from todo_mcp.models import Failure, Refusal, Todo, ToolError
from todo_mcp.store import request_keys
from todo_mcp.store.database import Database
from todo_mcp.tools.catalog import IN_PROCESS, PUBLIC, Tool
from todo_mcp.version import version

Json = dict[str, Any]
Identify = Callable[[Mapping[str, Any]], Caller]
log = logging.getLogger(__name__)

_PRUNE_EVERY = 3600  # seconds
_REPLAYED = {"type": "object", "required": ["replayed"]}


def from_meta(default: Caller | None = None) -> Identify:
    """For a client that is trusted to say who is calling."""
    return lambda meta: Caller.model_validate(meta.get(CALLER_KEY, default))


def build_server(
    database: Database, identify: Identify, *, in_process: bool = False, underscores: bool = False
) -> Server[None]:
    offered = PUBLIC | IN_PROCESS if in_process else PUBLIC
    tools = {name.replace(".", "_") if underscores else name: tool for name, tool in offered.items()}

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=[_describe(name, tool) for name, tool in tools.items()])

    async def call_tool(context: ServerRequestContext[None], params: types.CallToolRequestParams) -> Json:
        failed = False
        try:
            if params.name not in tools:
                raise ToolError("not_found", "There is no such tool.")
            result = await _run(
                database, tools[params.name], params.arguments or {}, context.meta or {}, identify, in_process
            )
        except ToolError as error:
            reason = error.reason if isinstance(error, Refusal) else None
            failure = Failure(code=error.code, message=error.message, todo=error.todo, reason=reason)
            failed, result = True, failure.model_dump(mode="json", exclude=None if error.todo else {"todo"})
        # Some clients read only the text. The bot needs neither that nor the fields that are null.
        text = [] if in_process else [{"type": "text", "text": orjson.dumps(result).decode()}]
        return {"resultType": "complete", "content": text, "structuredContent": result, "isError": failed}

    server: Server[None] = Server(
        "todos",
        version=version(),
        lifespan=lambda _: _pruning(database),
        get_tool_input_schema=lambda name: {"type": "object"},  # spares HTTP calls a listing; no argument is a header
        on_list_tools=list_tools,
        on_call_tool=cast(Any, call_tool),  # the SDK takes the wire form too, and then has less to convert
    )
    server.middleware.clear()  # tracing that nothing collects, at a third of a call's cost
    return server


async def _run(
    database: Database, tool: Tool, raw: Json, meta: Mapping[str, Any], identify: Identify, in_process: bool
) -> Json:
    try:
        caller = identify(meta)
        if tool.prepare:
            arguments = await asyncio.to_thread(_prepared, tool, caller, raw)
        else:
            arguments = tool.arguments.model_validate(raw)
    except ValidationError as error:
        problems = (f"{'.'.join(map(str, each['loc'])) or error.title}: {each['msg']}" for each in error.errors()[:3])
        raise ToolError("validation_error", "; ".join(problems)) from None
    if isinstance(arguments, Filter) and arguments.my_work and not in_process:  # only the bot knows who is in a channel
        raise ToolError("validation_error", "my_work: Extra inputs are not permitted")
    writes = tool.effect != "reads" and not raw.get("dry_run")
    keys = request_keys.checked(meta.get(REQUEST_KEY)) if writes else []

    # A repeat is rare, so it is not looked for first: the tool runs, its key is refused, and all is rolled back.
    def work(db: Connection) -> Json:
        call = Call.by(caller, db)
        result = tool.run(call, arguments)
        if not request_keys.record(call, keys, result.id if isinstance(result, Todo) else None):
            raise ToolError("conflict", "That request was made before.")
        return result.model_dump(mode="json", exclude_defaults=in_process)

    try:
        return await database.run(work, writes=writes, slow=tool.slow)
    except ToolError as error:
        # A repeat can fail in many ways (its todo is gone, or has moved on), so the key has the last word.
        if keys and error.code != "unavailable":
            with suppress(ToolError):
                if replayed := await database.run(lambda db: request_keys.replay(Call.by(caller, db), keys)):
                    return replayed
        raise
    except Exception:
        log.exception("tool failed")
        raise ToolError("internal", "The server hit an error. Nothing was saved.") from None


def _prepared(tool: Tool, caller: Caller, raw: Json) -> object:
    assert tool.prepare
    no_database = cast(Connection, None)
    return tool.prepare(Call.by(caller, no_database), tool.arguments.model_validate(raw))


def _describe(name: str, tool: Tool) -> types.Tool:
    # Strict clients check errors and replays against the output schema too.
    results = TypeAdapter[Any](cast(Any, tool.result | Failure)).json_schema(mode="serialization")
    return types.Tool(
        name=name,
        description=tool.description,
        input_schema=tool.arguments.model_json_schema(),
        output_schema={**results, "type": "object", "anyOf": [*results["anyOf"], _REPLAYED]},
        annotations=types.ToolAnnotations(
            read_only_hint=tool.effect == "reads",
            destructive_hint=tool.effect in ("changes", "removes"),
            idempotent_hint=tool.effect in ("reads", "removes"),
            open_world_hint=False,
        ),
    )


@asynccontextmanager
async def _pruning(database: Database) -> AsyncIterator[None]:
    async def prune() -> None:
        while True:
            with suppress(ToolError):
                await database.run(request_keys.prune, writes=True, slow=True)
            await asyncio.sleep(_PRUNE_EVERY)

    task = asyncio.create_task(prune())
    try:
        yield
    finally:
        task.cancel()
