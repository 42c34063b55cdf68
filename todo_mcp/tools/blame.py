"""Says which item of a bulk call an error is about."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager

from todo_mcp.caller import Call
from todo_mcp.models import ToolError


def named(error: ToolError, item: str) -> ToolError:
    error.item = item
    return error


@contextmanager
def naming(item: str) -> Iterator[None]:
    try:
        yield
    except ToolError as error:
        raise named(error, item) from None


def check_all(check: Callable[[Call, Collection[int]], None], call: Call, ids: Collection[int], label: str) -> None:
    """In one statement. Only if that fails does it look for the id at fault, by halves."""
    try:
        check(call, ids)
    except ToolError as error:
        if len(ordered := sorted(ids)) == 1:
            raise named(error, f"{label} {ordered[0]}") from None
        for half in (ordered[: len(ordered) // 2], ordered[len(ordered) // 2 :]):
            check_all(check, call, half, label)
        raise
