"""The MCP server: finds the caller, checks the arguments, and runs the tool in one transaction."""

import asyncio
import logging
import re
from collections.abc import AsyncIterator, Callable, Mapping
from contextlib import asynccontextmanager, suppress
from functools import cache
from typing import Any, cast

import orjson
from mcp import MCPError, types
from mcp.server.context import ServerRequestContext
from mcp.server.lowlevel import Server
from pydantic import ValidationError
from sqlalchemy import Connection

from todo_mcp.arguments import Filter, ListTags, Paged
from todo_mcp.caller import CALLER_KEY, REQUEST_KEY, Call, Caller
from todo_mcp.models import Failure, Refusal, Todo, ToolError
from todo_mcp.store import request_keys
from todo_mcp.store.database import Database
from todo_mcp.tools.catalog import IN_PROCESS, PUBLIC, Tool
from todo_mcp.transport import guidance, schemas
from todo_mcp.transport.quoted import unquoted
from todo_mcp.version import version

Json = dict[str, Any]
Identify = Callable[[Mapping[str, Any]], Caller]
log = logging.getLogger(__name__)

_PRUNE_EVERY = 3600  # seconds
_BEARINGS = {"now": {"type": "string"}, "timezone": {"type": "string"}, "next_offset": {"type": "integer"}}
_TOOL_NAME = re.compile("|".join(map(re.escape, PUBLIC | IN_PROCESS)))


def from_meta(default: Caller | None = None) -> Identify:
    """For a client that is trusted to say who is calling."""
    return lambda meta: Caller.model_validate(meta.get(CALLER_KEY, default))


def build_server(
    database: Database, identify: Identify, *, in_process: bool = False, underscores: bool = False
) -> Server[None]:
    offered = PUBLIC | IN_PROCESS if in_process else PUBLIC
    tools = offered | {_underscored(name): tool for name, tool in offered.items()}
    spelled = _underscored if underscores else str

    @cache
    def described() -> list[types.Tool]:
        return [_describe(name, tool, spelled) for name, tool in offered.items()]

    async def list_tools(context: object, params: object) -> types.ListToolsResult:
        return types.ListToolsResult(tools=described())

    async def call_tool(context: ServerRequestContext[None], params: types.CallToolRequestParams) -> Json:
        if not (tool := tools.get(params.name)):
            raise MCPError(types.INVALID_PARAMS, spelled(f"Unknown tool. Use one of: {', '.join(offered)}"))
        failed = False
        try:
            result = await _run(database, tool, params.arguments or {}, context.meta or {}, identify, in_process)
        except ToolError as error:
            failed, result = True, _failure(error, error.message if in_process else spelled(guidance.with_cure(error)))
        # Some clients read only the text. The bot needs neither that nor the fields that are null.
        text = [] if in_process else [{"type": "text", "text": orjson.dumps(result).decode()}]
        return {"resultType": "complete", "content": text, "structuredContent": result, "isError": failed}

    server: Server[None] = Server(
        "todos",
        version=version(),
        instructions=spelled(guidance.INSTRUCTIONS),
        lifespan=lambda _: _pruning(database),
        get_tool_input_schema=lambda name: {"type": "object"},  # spares HTTP calls a listing; no argument is a header
        on_list_tools=list_tools,
        on_call_tool=cast(Any, call_tool),  # the SDK takes the wire form too, and then has less to convert
    )
    return server


def _underscored(text: str) -> str:
    """Respells the names of tools, wherever they are in it."""
    return _TOOL_NAME.sub(lambda name: name[0].replace(".", "_"), text)


def _failure(error: ToolError, message: str) -> Json:
    reason = error.reason if isinstance(error, Refusal) else None
    failure = Failure(code=error.code, message=message, todo=error.todo, reason=reason)
    return failure.model_dump(mode="json", exclude=None if error.todo else {"todo"})


async def _run(
    database: Database, tool: Tool, raw: Json, meta: Mapping[str, Any], identify: Identify, in_process: bool
) -> Json:
    try:
        caller = identify(meta)
        if tool.prepare:
            arguments = await asyncio.to_thread(_prepared, tool, caller, raw)
        else:
            arguments = tool.arguments.model_validate(raw) if in_process else _forgiven(tool, raw)
    except ValidationError as error:
        raise guidance.invalid(error) from None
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
        dumped = result.model_dump(mode="json", exclude_defaults=in_process)
        return _bearings(call, arguments, dumped["total"]) | dumped if tool.listing and not in_process else dumped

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


def _forgiven(tool: Tool, raw: Json) -> object:
    with suppress(ValidationError):
        return tool.arguments.model_validate(raw)
    schema = schemas.accepted(tool.arguments)
    try:
        return tool.arguments.model_validate(unquoted(raw, schema))
    except ValidationError as error:
        raise guidance.invalid(error, schema) from None


def _bearings(call: Call, arguments: object, total: int) -> Json:
    """A model has no clock, and may not notice that a page is not the last."""
    bearings: Json = {"now": call.now.isoformat(timespec="seconds"), "timezone": str(call.zone)}
    if isinstance(arguments, Paged | ListTags) and arguments.limit and arguments.offset + arguments.limit < total:
        bearings["next_offset"] = arguments.offset + arguments.limit
    return bearings


def _prepared(tool: Tool, caller: Caller, raw: Json) -> object:
    assert tool.prepare
    no_database = cast(Connection, None)
    return tool.prepare(Call.by(caller, no_database), tool.arguments.model_validate(raw))


def _describe(name: str, tool: Tool, spelled: Callable[[str], str]) -> types.Tool:
    return types.Tool(
        name=spelled(name),
        description=spelled(tool.description),
        input_schema=schemas.for_input(tool.arguments, brief=tool.brief),
        output_schema=schemas.for_output(tool.result, _BEARINGS if tool.listing else {}),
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
