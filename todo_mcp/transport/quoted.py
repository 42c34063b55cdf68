"""Reads values that a host sent as strings: "1" for 1, or a list as its JSON."""

from contextlib import suppress
from typing import Any

import orjson

from todo_mcp.transport.schemas import Schema

_TYPES = {dict: "object", list: "array", int: "integer", bool: "boolean", type(None): "null"}


def unquoted(value: Any, schema: Schema) -> Any:
    """Only where the schema asks for that type, so a title that looks like JSON stays text."""
    options = {each.get("type"): each for each in schema.get("anyOf", [schema])}
    if isinstance(value, str) and options.keys() - {"string"}:
        with suppress(orjson.JSONDecodeError):
            read = orjson.loads(value)
            if _TYPES.get(type(read)) in options and ("string" not in options or isinstance(read, list | dict)):
                value = read
    if isinstance(value, dict) and (known := options.get("object", {}).get("properties")):
        return {name: unquoted(each, known.get(name, {})) for name, each in value.items()}
    if isinstance(value, list) and (array := options.get("array")) and len(value) <= array.get("maxItems", len(value)):
        return [unquoted(each, array.get("items", {})) for each in value]
    return value
