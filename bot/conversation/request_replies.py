"""What came of chasing a request, or of handing a todo over."""

from collections.abc import Sequence
from dataclasses import dataclass

from bot.commands import When
from todo_mcp.models import Delegation, Delegations, Todo


class Owed(Delegations):
    """A page of requests, with the question that it answers."""

    person: str | None = None
    overdue: bool = False
    offset: int = 0


@dataclass(frozen=True)
class Nudged:
    """Requests, or a channel's assigned todos."""

    sent: Sequence[Delegation | Todo]
    too_soon: Sequence[Delegation | Todo] = ()


@dataclass(frozen=True)
class RequestMoved:
    requests: Sequence[Delegation]
    undecided: When | None = None  # if set, nothing has moved: the asker is to pick the one that moves to then


@dataclass(frozen=True)
class HandedOver:
    requests: Sequence[Delegation]
    originals: Sequence[Todo]  # one for each, as it was before it was archived
