"""A search's operators: "a phrase", -unwanted, and filters such as author:Bengio."""

import re
from datetime import date, timedelta

from bot.chat.words import FILTER, in_place_of
from bot.model.errors import Refusal
from bot.model.query import Query
from recommender.papers.text import fold, shorten

FILTERS = ("author", "category", "venue", "since")

_TERM = re.compile(
    rf"""(?P<minus>-(?=[^\s\d-]))?(?:(?P<filter>{"|".join(FILTERS)}):\ ?)?
    (?:"(?P<quoted>[^"]*)"|(?P<word>(?<=author:\ )(?-i:[A-Z]\w+\ [A-Z]\w+)|\S+))""",
    re.IGNORECASE | re.VERBOSE,
)
_SPANS = {"d": 1, "w": 7, "m": 30, "y": 365}


def take_operators(text: str, today: date) -> tuple[str, Query]:
    """The text with a slot for each filter and exclusion. A phrase stays in it, in quotes."""
    query = Query()

    def read(term: re.Match[str]) -> str:
        nonlocal query
        value = (term["word"] or term["quoted"]).strip('" ')
        if term["filter"] and term["minus"]:
            raise Refusal(f"A filter cannot be excluded; leave out the - before {term['filter']}:.")
        if term["filter"]:
            query |= named_filter(term["filter"].lower(), value.rstrip(",?"), today)
        elif term["minus"] and fold(value):
            query |= Query(without=(value,))
        else:
            return term[0]
        return in_place_of(term, FILTER)

    return _TERM.sub(read, text), query


def with_phrases(subject: str) -> Query:
    phrases = tuple(p.strip() for p in re.findall(r'"([^"]+)"', subject) if fold(p))
    words = " ".join(subject.replace('"', " ").split())
    return Query(words if fold(words) else "", phrases)


def named_filter(name: str, value: str, today: date) -> Query:
    """``name`` is one of ``FILTERS``."""
    if name == "since":
        return Query(since=parse_since(value, today))
    if not fold(value):
        raise Refusal(f'{name}: needs a value, as in {name}:word or {name}:"two words".')
    if name == "category":
        return Query(categories=tuple(part.strip() for part in value.split(",")))
    return Query(authors=(value,)) if name == "author" else Query(venues=(value,))


def days_in(count: int, unit: str) -> timedelta:
    return timedelta(days=count * _SPANS[unit[0].lower()])


def parse_since(text: str, today: date) -> date:
    typed = text.strip().lower().removeprefix("last").strip()
    typed = {"today": "0d", "yesterday": "1d"}.get(typed, typed)
    try:
        if match := re.fullmatch(r"(\d{0,4}) ?(d|w|m|y)(?:ays?|eeks?|onths?|ears?)?", typed):
            return today - days_in(int(match[1] or 1), match[2])
        if match := re.fullmatch(r"(\d{4})(?:[-/](\d\d?)(?:[-/](\d\d?))?)?", typed):
            return date(int(match[1]), int(match[2] or 1), int(match[3] or 1))
    except (ValueError, OverflowError):
        pass
    raise Refusal(
        f"“{shorten(text, 40)}” is not a date; write since:2026, since:2026-03-15 or since:2w."
    )
