"""Conference presentations as an iCalendar file."""

import datetime as dt
import hashlib
from collections.abc import Iterable
from typing import TYPE_CHECKING

from recommender.formats.entry import SUMMARY_MARK
from recommender.formats.library import one_line
from recommender.papers.identifiers import safe_url
from recommender.papers.record import Paper, Presentation

if TYPE_CHECKING:
    import icalendar


def write_calendar(papers: Iterable[Paper], now: dt.datetime) -> str:
    """One event for each presentation that has a time. Lines end in CRLF, as the format asks."""
    import icalendar  # slow to import, and seldom needed

    calendar = icalendar.Calendar()
    calendar.add("prodid", "-//Paperowl//Shortlist//EN")
    calendar.add("version", "2.0")
    events = {
        _uid(paper, shown): _event(paper, shown, shown.starts, now)
        for paper in papers
        for shown in paper.presentations
        if shown.starts
    }
    for event in events.values():
        calendar.add_component(event)
    text: str = calendar.to_ical().decode()
    return text


def _uid(paper: Paper, shown: Presentation) -> str:
    """The same in every export, so that importing twice doubles nothing."""
    moment = shown.starts.timestamp() if shown.starts else 0
    key = f"{paper.id}\n{shown.kind}\n{moment}".encode(errors="replace")
    return f"{hashlib.sha256(key).hexdigest()[:32]}@paperowl"


def _event(
    paper: Paper, shown: Presentation, starts: dt.datetime, now: dt.datetime
) -> "icalendar.Event":
    import icalendar

    event = icalendar.Event()
    event.add("uid", _uid(paper, shown))
    event.add("dtstamp", now.astimezone(dt.UTC))
    event.add("dtstart", starts.astimezone(dt.UTC))
    if shown.ends and shown.ends > starts:
        event.add("dtend", shown.ends.astimezone(dt.UTC))
    title = f"[untitled] {paper.title}" if paper.title_is_label else paper.title
    event.add("summary", one_line(f"{shown.kind.capitalize()}: {title}"))
    if place := ", ".join(filter(None, [shown.session, shown.position])):
        event.add("location", one_line(place))
    if url := safe_url(paper.url):
        event.add("url", url)
    text = SUMMARY_MARK + paper.abstract if paper.abstract_is_summary else paper.abstract
    parts = [", ".join(paper.authors), paper.venue, url, text]
    event.add("description", "\n\n".join(one_line(part) for part in parts if part))
    return event
