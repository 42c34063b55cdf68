"""What matters of a Slack account."""

from dataclasses import dataclass, field
from zoneinfo import ZoneInfo, ZoneInfoNotFoundError

from bot.slack.workspace import Json, Workspace

_MONTH_FIRST = ("en-US", "ja", "ko", "zh")
_DAY_FIRST_ZONES = ("Europe/", "Africa/", "Australia/")


@dataclass(frozen=True, slots=True)
class Profile:
    zone: ZoneInfo
    day_first: bool
    team: str | None = None
    in_our_organisation: bool = False  # by Enterprise Grid
    is_stranger: bool = False
    is_active: bool = True
    is_bot: bool = False
    name: str = field(default="", compare=False)


def read_profile(user: Json, workspace: Workspace, known: Profile | None) -> Profile:
    locale = user.get("locale")  # `user_change` events have none
    grid = (user.get("enterprise_user") or {}).get("enterprise_id")
    return Profile(
        zone=_zone(user.get("tz")),
        day_first=not locale.startswith(_MONTH_FIRST) if locale else bool(known and known.day_first),
        team=user.get("team_id"),
        in_our_organisation=bool(grid) and grid == workspace.enterprise,
        is_stranger=bool(user.get("is_stranger")),
        is_active=not user.get("deleted"),
        is_bot=bool(user.get("is_bot")) or user["id"] in ("USLACKBOT", "USLACK"),
        name=(user.get("profile") or {}).get("display_name") or user.get("real_name") or user.get("name") or "",
    )


def assumed_profile(zone: str) -> Profile:
    """For someone who was let in before, while Slack won't describe them. Their locale is not stored."""
    return Profile(_zone(zone), day_first=zone.startswith(_DAY_FIRST_ZONES))


def _zone(name: str | None) -> ZoneInfo:
    try:
        return ZoneInfo(name or "UTC")
    except ZoneInfoNotFoundError:
        return ZoneInfo("UTC")
