"""An iCalendar file's components, one at a time.

icalendar reads the lines and the values. Its `Calendar.from_ical` is not used: it holds the whole file as objects,
gives up at one bad date, and keeps the zones that one person's file defines for everyone's after it.
"""

from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

from icalendar import vDDDTypes
from icalendar.parser import Contentlines, split_on_unescaped_comma, unescape_backslash
from icalendar.timezone import tzp

from bot.files.items import Unreadable, check_nesting

_LONGEST_ZONE_NAME = 200
_CURE = "Export it again."


class Property(NamedTuple):
    raw: str
    parameters: dict[str, str]

    @property
    def text(self) -> str:
        return str(unescape_backslash(self.raw)).strip()

    @property
    def texts(self) -> list[str]:
        return split_on_unescaped_comma(self.raw)

    def parameter(self, name: str, default: str) -> str:
        return self.parameters.get(name, default).upper()

    def value(self, text: str | None = None) -> date | timedelta | None:
        """The date, time or duration. A time in an unknown zone has none."""
        with suppress(ValueError, OverflowError):
            written = (self.raw if text is None else text).strip()
            value = vDDDTypes.from_ical(written)  # type: ignore[no-untyped-call]
            if isinstance(value, datetime) and not value.tzinfo:
                return value.replace(tzinfo=zone_named(self.parameters.get("TZID", "")))
            return value if isinstance(value, date | timedelta) else None
        return None

    def moment(self, text: str | None = None) -> date | None:
        value = self.value(text)
        return value if isinstance(value, date) else None


@dataclass(slots=True)
class Component:
    name: str
    properties: dict[str, list[Property]] = field(default_factory=dict)
    children: list[Component] = field(default_factory=list)

    def all(self, name: str) -> list[Property]:
        return self.properties.get(name, [])

    def first(self, name: str) -> Property | None:
        return self.properties[name][0] if name in self.properties else None

    def text(self, name: str) -> str:
        return self.properties[name][0].text if name in self.properties else ""


def components(text: str) -> Iterator[tuple[Component, Component]]:
    """Each component that a calendar holds, with that calendar as far as it has been read."""
    inside: list[Component] = []
    text = text if "\n" in text else text.replace("\r", "\n")
    lines = Contentlines.from_ical(text.lstrip())  # type: ignore[no-untyped-call]
    for line in (each for each in lines if each.strip()):
        try:
            name, parameters, value = line.raw_parts()
        except ValueError:
            raise Unreadable(f"The calendar has a line that isn't iCalendar: {line[:40]!r}. {_CURE}") from None
        name = name.upper()
        if name == "BEGIN":
            inside.append(Component(value.strip().upper()))
            check_nesting(len(inside))
        elif not inside or (name == "END" and value.strip().upper() != inside[-1].name):
            raise Unreadable(f"The calendar has a line out of place: {line[:40]!r}. {_CURE}")
        elif name != "END":
            plain = {key: str(each) for key, each in parameters.items()}
            inside[-1].properties.setdefault(name, []).append(Property(value, plain))
        elif (ended := inside.pop()).name != "VCALENDAR":
            if inside and inside[-1].name != "VCALENDAR":
                inside[-1].children.append(ended)
            else:
                yield ended, inside[-1] if inside else Component("VCALENDAR")
    if inside:
        raise Unreadable(f"The calendar is cut short. {_CURE}")


@lru_cache(maxsize=256)
def zone_named(name: str) -> tzinfo | None:
    """An IANA or Windows name, perhaps after a vendor's prefix such as /mozilla.org/20050126_1/."""
    words = name[-_LONGEST_ZONE_NAME:].strip("/").split("/")
    for candidate in filter(None, ("/".join(words[at:]).lstrip("/") for at in range(len(words)))):
        with suppress(ValueError, OSError):
            if zone := tzp.timezone(candidate):
                return zone
    return None
