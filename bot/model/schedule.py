"""When something recurs, and times and days as people type them."""

import re
from dataclasses import dataclass
from datetime import UTC, date, datetime, time, timedelta

from bot.model.errors import Refusal
from bot.model.zones import zone_info, zone_label
from recommender.papers.text import shorten

DAY_NAMES = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
EVERY_DAY = frozenset(range(7))
WEEKDAYS = frozenset(range(5))
MONTHLY: frozenset[int] = frozenset()
"""No day of the week, but the first of each month."""

_DAY_SETS = {
    **dict.fromkeys(("daily", "everyday", "day", "all"), EVERY_DAY),
    **dict.fromkeys(("weekday", "weekdays", "workdays"), WEEKDAYS),
    **dict.fromkeys(("weekend", "weekends"), EVERY_DAY - WEEKDAYS),
    "weekly": frozenset({0}),
}
_IN_WORDS = {EVERY_DAY: "daily", WEEKDAYS: "on weekdays", MONTHLY: "monthly, on the 1st"}
_TIME = re.compile(r"(\d{1,2})(?:[:.h]?(\d\d))?(?::00)?\s*(?:([ap])\.? ?m?\.?|h|uhr|o'?clock)?")


@dataclass(frozen=True, slots=True)
class Schedule:
    """A time on the local clock, on some days of the week (0 is Monday) or ``MONTHLY``."""

    at: time = time(9)
    zone: str = "UTC"
    days: frozenset[int] = EVERY_DAY

    @property
    def is_monthly(self) -> bool:
        return self.days == MONTHLY

    def includes(self, day: date) -> bool:
        return day.day == 1 if self.is_monthly else day.weekday() in self.days

    def on(self, day: date) -> datetime:
        """That day's one instant: the first of a repeated hour, or just after a skipped one."""
        return datetime.combine(day, self.at, zone_info(self.zone)).astimezone(UTC)

    def next_after(self, moment: datetime, served: date | None = None) -> datetime:
        """The first instant after ``moment`` whose day is later than ``served``."""
        day = self.local(moment).date() - timedelta(days=1)
        if served:
            day = max(day, served + timedelta(days=1))
        while not self.includes(day) or self.on(day) <= moment:
            day += timedelta(days=1)
        return self.on(day)

    def latest_day(self, moment: datetime) -> date:
        """The last scheduled day whose instant has come."""
        day = self.local(moment).date()
        while not self.includes(day) or self.on(day) > moment:
            day -= timedelta(days=1)
        return day

    def local(self, moment: datetime) -> datetime:
        return moment.astimezone(zone_info(self.zone))

    def __str__(self) -> str:
        names = ", ".join(DAY_NAMES[day][:3].title() for day in sorted(self.days))
        days = _IN_WORDS.get(self.days, f"on {names}")
        return f"{days} at {self.at:%H:%M} ({zone_label(self.zone)})"


def describe_moment(moment: datetime, zone: str) -> str:
    local = moment.astimezone(zone_info(zone))
    return f"{local:%a} {local.day} {local:%b} at {local:%H:%M} ({zone_label(zone)})"


def parse_time(text: str) -> time:
    typed = text.strip().lower()
    typed = {"noon": "12:00", "12 noon": "12:00", "midday": "12:00", "midnight": "0:00"}.get(
        typed, typed
    )
    if match := _TIME.fullmatch(typed):
        hour, minute, half = int(match[1]), int(match[2] or 0), match[3]
        if minute < 60 and (1 <= hour <= 12 if half else hour < 24):
            return time(hour % 12 + 12 * (half == "p") if half else hour, minute)
    raise Refusal(f"“{shorten(text, 40)}” is not a time of day; write it like 9am or 17:30.")


def parse_days(text: str) -> frozenset[int]:
    if re.fullmatch(r"monthly|(?:every |each |once a )?month", text.strip().lower()):
        return MONTHLY
    typed = re.sub(r"\s*(?:-|–|\bto\b|\bthrough\b)\s*", "-", text.lower())
    days: set[int] = set()
    for word in re.findall(r"[^\s,;/&+.]+", typed):
        if word in _DAY_SETS:
            days |= _DAY_SETS[word]
        elif word not in ("and", "every", "on"):
            first, last = weekday(word.partition("-")[0]), weekday(word.rpartition("-")[2])
            if first is None or last is None:
                days.clear()
                break
            days |= {(first + step) % 7 for step in range((last - first) % 7 + 1)}
    if not days:
        raise Refusal(
            f"“{shorten(text, 40)}” is not a set of days; "
            "write daily, weekdays, monthly or mon,thu."
        )
    return frozenset(days)


def weekday(word: str) -> int | None:
    """The day that ``word`` names or abbreviates."""
    for day, name in enumerate(DAY_NAMES):
        if len(word) >= 2 and ((name + "s").startswith(word) or word == name[:3] + "s"):
            return day
    return None
