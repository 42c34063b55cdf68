"""Who is calling, and when."""

from dataclasses import dataclass
from datetime import UTC, datetime, tzinfo
from zoneinfo import ZoneInfo

from pydantic import AwareDatetime
from sqlalchemy import Connection

from todo_mcp.values import Model, Name, ZoneName

CALLER_KEY = "todo/caller"
REQUEST_KEY = "todo/request"
MOST_KEYS = 20  # for one write
LOCAL = "local"  # the team and user of someone at a terminal


class Caller(Model):
    team: Name
    user: Name
    timezone: ZoneName = "UTC"
    channel: Name | None = None
    now: AwareDatetime | None = None


@dataclass(frozen=True, slots=True)
class Call:
    """One tool call inside its transaction. `owner` is the person or channel whose list it acts on."""

    db: Connection
    team: str
    user: str
    owner: str
    zone: tzinfo
    now: datetime

    @classmethod
    def by(cls, caller: Caller, db: Connection) -> Call:
        zone = ZoneInfo(caller.timezone)
        now = (caller.now or datetime.now(UTC)).astimezone(zone)
        return cls(db, caller.team, caller.user, caller.channel or caller.user, zone, now)

    @property
    def scope(self) -> dict[str, str]:
        """The values for `tables.on_list`."""
        return {"list_team": self.team, "list_owner": self.owner}
