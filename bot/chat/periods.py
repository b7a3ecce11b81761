"""Periods in plain words: "this week", "since March", "from 2025", "the past 3 months"."""

import calendar
import re
from datetime import date, timedelta

from bot.chat.operators import days_in, parse_since
from bot.chat.references import COUNTS, count_of
from bot.chat.words import PERIOD, in_place_of, listed
from bot.model.query import Query
from bot.model.schedule import DAY_NAMES

_MONTHS = listed(
    "january february march april may june july august september october november december"
)
MONTH = "|".join([*_MONTHS, "sept", *(month[:3] for month in _MONTHS)])
_YEAR = r"(?:19|20)\d\d"
_VAGUE = {"few": 3, "several": 4, "couple": 2, "couple of": 2, "a": 1, "twelve": 12, "eighteen": 18}
_COUNT = "|".join([r"\d{1,3}", *COUNTS, *sorted(_VAGUE, key=len, reverse=True)])
_UNIT = "day|week|fortnight|month|year"
_PERIOD = re.compile(
    rf"""(?<![\w-])(?:(?P<lead>since|after|from|in|within|over|during|before|until|up\ to|between|of
        |(?:no|not|nothing)\ (?:older\ than|before)|newer\ than|older\ than|prior\ to)\ )?
    (?:(?P<the>the\ )?(?P<which>this|last|past|previous|current)\ (?:(?P<count>{_COUNT})\ )?
        (?P<unit>{_UNIT})s?
    |(?:(?P<hours>\d\d)\ hours|the\ (?:last|past)\ (?P<past_hours>\d\d)\ ?h(?:ours)?)
    |(?P<span>{_COUNT})\ (?P<span_unit>{_UNIT})s?(?P<ago>\ ago|\ old)?
    |(?P<day>today|yesterday)
    |(?P<weekday>{"|".join(DAY_NAMES)})
    |(?P<iso>{_YEAR}-\d\d-\d\d)
    |(?:the\ (?:start|beginning)\ of\ |early\ )?
        (?:(?P<month>{MONTH})(?:,?\ (?P<month_year>{_YEAR}))?
        |(?P<year>{_YEAR})(?:\ ?(?:-|–|to|and|or)\ ?(?P<last_year>{_YEAR}))?)
    )(?:'?s)?(?P<on>\ (?:onwards?|on$|(?:or|and)\ (?:later|newer|after))|\+)?(?![\w-]|\.\d)""",
    re.IGNORECASE | re.VERBOSE,
)
_OPEN_END = ("since", "after", "newer than", "no", "not", "nothing")
_OPEN_START = ("before", "until", "up to", "older than", "prior to")
_AROUND_YEAR = re.compile(r"(?i)\s*(?:$|[,.?!)]|(?:papers?|work|only|please|on|about)\b)")


def take_period(text: str, today: date) -> tuple[str, Query]:
    query = Query()

    def read(match: re.Match[str]) -> str:
        nonlocal query
        lead = (match["lead"] or "").lower()
        try:
            days = _days(match, lead, today)
        except (ValueError, OverflowError):
            days = None
        if days is None:
            return match[0]
        first, last = days
        if lead.startswith(_OPEN_START):
            until = last if last and lead in ("until", "up to") else first - timedelta(days=1)
            query = Query(since=query.since, until=until)
        elif lead.startswith(_OPEN_END) or match["on"]:
            query = Query(since=last + timedelta(days=1) if last and lead == "after" else first)
        else:
            query = Query(since=first, until=last)
        return in_place_of(match, PERIOD)

    return _PERIOD.sub(read, text), query


def parse_day(end: str, text: str, today: date) -> date:
    """The first day of a period for ``since``, and its last for ``until``."""
    typed = text.strip().lower().removeprefix(f"{end} ")
    if typed in ("today", "yesterday"):
        return parse_since(typed, today)
    if month := re.fullmatch(r"(\d{4})[-/](0?[1-9]|1[0-2])", typed):
        typed = f"{_MONTHS[int(month[2]) - 1]} {month[1]}"
    if typed == "last week" and end == "until":
        return today - timedelta(days=today.weekday() + 1)
    rest, period = take_period(f"{'since' if typed in DAY_NAMES else 'from'} {typed}", today)
    if period.since is None or rest.strip() != PERIOD:
        return parse_since(text, today)
    return period.since if end == "since" else period.until or period.since


def month_of(name: str) -> int:
    return [month[:3] for month in _MONTHS].index(name[:3].lower()) + 1


def _days(match: re.Match[str], lead: str, today: date) -> tuple[date, date | None] | None:
    """The first and the last day named, or None if the words name no period after all."""
    if match["which"]:
        return _recent(match, today), None
    if match["past_hours"]:
        return today - timedelta(days=-(-int(match["past_hours"]) // 24)), None
    if match["span"] and (match["ago"] or lead.endswith("than")):
        return today - _length(match["span"], match["span_unit"]), None
    if match["day"]:  # A paper bears the day of its submission, before its announcement.
        return today - timedelta(days=1 if match["day"].lower() == "today" else 2), None
    if match["weekday"] and lead == "since":
        behind = (today.weekday() - DAY_NAMES.index(match["weekday"].lower())) % 7
        return today - timedelta(days=behind), None
    if match["iso"]:
        return date.fromisoformat(match["iso"]), date.fromisoformat(match["iso"])
    if match["month"] and (match["month_year"] or lead in ("since", "after", "from", "in")):
        month = month_of(match["month"])
        year = int(match["month_year"] or today.year - (month > today.month))
        return date(year, month, 1), date(year, month, calendar.monthrange(year, month)[1])
    if match["year"] and int(match["year"]) <= today.year:
        # "The 2008 crisis" and "ImageNet 2012 accuracy" are subjects.
        is_lately = int(match["year"]) >= today.year - 5
        if lead not in ("", "of") or (is_lately and _AROUND_YEAR.match(match.string, match.end())):
            return date(int(match["year"]), 1, 1), date(
                int(match["last_year"] or match["year"]), 12, 31
            )
    return None


def _recent(match: re.Match[str], today: date) -> date:
    """Where "last year" may be the calendar's or the past twelve months, both are covered."""
    which, unit = match["which"].lower(), match["unit"].lower()
    starts = {"month": today.replace(day=1), "year": today.replace(month=1, day=1)}
    if match["count"] or match["the"] or which == "past" or unit not in starts:
        is_week_before = (which, unit) == ("last", "week") and not (match["the"] or match["count"])
        extra = timedelta(days=today.weekday() if is_week_before else 0)
        return today - _length(match["count"] or "a", unit) - extra
    if which in ("this", "current"):
        return starts[unit]
    before = starts[unit] - timedelta(days=1)
    return before.replace(day=1, month=1 if unit == "year" else before.month)


def _length(count: str, unit: str) -> timedelta:
    number = _VAGUE.get(count.lower()) or count_of(count)
    return days_in(2 * number, "week") if unit.lower() == "fortnight" else days_in(number, unit)
