from datetime import UTC, datetime

import pytest

from bot.chat.deadlines import parse_deadline
from bot.chat.syntax import parse_line
from bot.commands.arguments import checked
from bot.model.errors import Refusal


def read(text, is_word=None):
    parsed = parse_line(text, is_word)
    return parsed and (parsed[0].name, checked(*parsed))


def forgiving(text):
    return read(text, is_word=lambda word: word in ("similarity", "voting"))


@pytest.mark.parametrize(
    ("text", "name", "arguments"),
    [
        ("/help", "help", {}),
        ("", "help", {}),
        ("/Search a:b “c d”", "search", {"query": 'a:b "c d"'}),
        (
            "/subscribe ice, lava time:5:30 pm timezone:New York count:3",
            "subscribe",
            {"topics": "ice, lava", "time": "5:30 pm", "timezone": "New York", "count": 3},
        ),
        (
            "/subscribe to:me ice time: 9am",
            "subscribe",
            {"to": "me", "topics": "ice", "time": "9am"},
        ),
        ("/subscribe time:9am Berlin", "subscribe", {"time": "9am Berlin"}),
        ("/subscribe time:9am ice", "subscribe", {"time": "9am", "topics": "ice"}),
        ("/subscribe tz:Asia/Tokyo ice", "subscribe", {"timezone": "Asia/Tokyo", "topics": "ice"}),
        ("/subscribe days:mon, thu ice", "subscribe", {"days": "mon, thu", "topics": "ice"}),
        (
            '/interests add name:"Hot rock" lava',
            "interests add",
            {"name": "Hot rock", "words": "lava"},
        ),
        ("/interests", "interests list", {}),
        ("/pause me", "pause", {"to": "me"}),
        ("/saved bib", "saved", {"format": "bibtex"}),
        ("/like arXiv:2401.00001", "like", {"paper": "arXiv:2401.00001"}),
        ("/like Paper: a study of paper", "like", {"paper": "Paper: a study of paper"}),
        ("/like https://x.org/a?paper=1", "like", {"paper": "https://x.org/a?paper=1"}),
    ],
)
def test_a_line_is_read_as_a_command(text, name, arguments):
    assert read(text) == (name, arguments)


@pytest.mark.parametrize(
    "text", ["coral reefs", "similarity learning", "top down attention", "help me find ice papers"]
)
def test_words_that_are_no_command_are_left_to_the_interpreter(text):
    assert forgiving(text) is None


@pytest.mark.parametrize(
    ("text", "remedy"),
    [
        ("serach coral", "did you mean /search"),
        ("subscibe", "did you mean /subscribe"),
        ("subscribe ice timezon:UTC", "did you mean timezone:"),
        ("subscribe tme:9am", "did you mean time:"),
        ("interests ad ice", "/interests add"),
        ("mydata", "export or delete"),
        ("subscribe count:99", "from 1 to 20"),
        ("subscribe count:²", "from 1 to 20"),
        ("subscribe layout:grid", "cards or thread"),
        ("like", "/like PAPER"),
    ],
)
def test_a_mistake_suggests_what_was_meant(text, remedy):
    with pytest.raises(Refusal, match=remedy):
        forgiving(text)


@pytest.mark.parametrize(
    ("typed", "day", "hour"),
    [("2d", 4, 8), ("in 3 hours", 2, 11), ("friday 5pm", 6, 16), ("2026-03-15 12:00", 15, 11)],
)
def test_a_deadline_is_read_in_the_local_zone(typed, day, hour):
    deadline = parse_deadline(typed, datetime(2026, 3, 2, 8, tzinfo=UTC), "Europe/Berlin")

    assert (deadline.day, deadline.hour) == (day, hour)


@pytest.mark.parametrize(
    ("typed", "moment"),
    [
        *(("friday", "12-25 23:59"), ("next friday", "01-01 23:59"), ("5pm friday", "12-25 17:00")),
        *(
            ("next Monday at 9:30am", "12-28 09:30"),
            ("Dec 30", "12-30 23:59"),
            ("17", "12-25 17:00"),
        ),
        *(("2nd of January, noon", "01-02 12:00"), ("Wed 30 Dec 5pm EST", "12-30 22:00")),
        *(
            ("tomorrow morning", "12-26 09:00"),
            ("a week", "01-01 10:00"),
            ("friday 17", "12-25 17:00"),
        ),
        *(("midnight on sunday", "12-27 23:59"), ("2026-12-31T08:00", "12-31 08:00")),
    ],
)
def test_a_deadline_typed_on_a_friday(typed, moment):
    deadline = parse_deadline(typed, datetime(2026, 12, 25, 10, tzinfo=UTC), "UTC")

    assert f"{deadline:%m-%d %H:%M}" == moment


@pytest.mark.parametrize("typed", ["3/4", "Feb 30", "soon", "2020-01-01", "99999w", "2026-02-30"])
def test_a_deadline_that_cannot_be_kept_is_refused(typed):
    with pytest.raises(Refusal, match="deadline"):
        parse_deadline(typed, datetime(2026, 3, 2, 8, tzinfo=UTC), "UTC")
