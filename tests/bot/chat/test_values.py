"""The acts of lists, votes, libraries and sources, and the values that they spell out."""

import random
import string
from dataclasses import replace
from datetime import date

import pytest

from bot.chat.intents import Context
from bot.chat.interpret import interpret
from bot.chat.keys import holds_key
from bot.chat.periods import parse_day

TODAY = date(2026, 12, 25)
FRESH = Context(TODAY, digests=("robotics",), is_title=lambda text: text == "Tag and Read")
LISTED = replace(FRESH, on_page=(1, 2, 3, 4, 5))
CARD = replace(FRESH, has_paper=True, under_card=True)


@pytest.mark.parametrize("context", [FRESH, LISTED, CARD], ids=["fresh", "listed", "card"])
@pytest.mark.parametrize(
    "subject",
    [
        *("citation recommendation", "source separation", "trend detection", "voting theory"),
        *("reading comprehension", "parameter sharing", "POS tagging", "classical planning"),
        *("semantic tagging", "sharing economy", "ballot stuffing", "seminal fluid proteins"),
    ],
)
def test_a_subject_in_the_words_of_a_command_is_searched_for(subject, context):
    for text, channel in (
        *((subject, channel) for channel in ("message", "line", "box")),
        (f"papers on {subject}", "message"),
        (f"find {subject} papers", "message"),
    ):
        intent = interpret(text, context, channel)
        assert (intent.act, intent.query.text, intent.query.prefer) == ("search", subject, "")


@pytest.mark.parametrize(
    ("text", "act", "options"),
    [
        ('tag the second "to cite" and methods', "tag", {"tags": "to cite, methods"}),
        ("remove the tag thesis from 2", "tag", {"tags": "-thesis"}),
        ("save 1 with the note: unsubscribe me", "note", {"note": "unsubscribe me"}),
        (
            "save 2 tagged rl with a note: see table 3",
            "note",
            {"note": "see table 3", "tags": "rl"},
        ),
        ("remove my note from 2", "note", {"note": "none"}),
        ("mark 3 unread", "read", {"state": "unread"}),
        ("take 2 off our reading list", "unrate", {"only": "save", "to": "channel"}),
        ("show my unread papers tagged thesis", "saved", {"show": "unread", "tag": "thesis"}),
        ("move the deadline to monday at 5pm", "deadline", {"closes": "monday at 5pm"}),
        ("extend the vote by 2 days", "deadline", {"closes": "2 days", "by": "yes"}),
        ("sources add cs.RO to:channel", "add_source", {"source": "cs.RO", "to": "channel"}),
        ("pause robotics", "pause", {"name": "robotics"}),
        ("undo the import of refs.bib", "unimport", {"undo": "refs.bib"}),
        ("watch PubMed for CRISPR AND fish", "add_source", {"source": "pubmed: CRISPR AND fish"}),
        (
            "add q-bio.NC to my robotics digest",
            "add_source",
            {"source": "q-bio.NC", "name": "robotics", "to": "me"},
        ),
        (
            "link my Zotero collection Thesis to this channel",
            "zotero",
            {"do": "link", "collection": "Thesis", "to": "channel"},
        ),
        ("follow the journal Cell and Tissue Research", "follow", {"kind": "journal"}),
    ],
)
def test_values_are_taken_as_typed(text, act, options):
    intent = interpret(text, LISTED)
    assert (intent.act, intent.options) == (act, options)


@pytest.mark.parametrize(
    ("text", "act", "named"),
    [
        ("mark Tag and Read as read", "read", "Tag and Read"),
        ("who cites attention is all you need?", "citations", "attention is all you need"),
        ("what does the Adam paper cite", "references", "Adam"),
    ],
)
def test_a_titles_words_are_no_request(text, act, named):
    intent = interpret(text, FRESH)
    assert (intent.act, intent.named) == (act, named)


@pytest.mark.parametrize(
    ("text", "subject", "prefer"),
    [
        ("the original TiDE paper", "TiDE", "original"),
        ("the paper that introduced dropout", "dropout", "original"),
        ("classic papers on dropout", "dropout", "classic"),
        ("most cited work on diffusion models", "diffusion models", "most cited"),
        ("papers on original antigenic sin", "original antigenic sin", ""),
    ],
)
def test_a_wish_for_established_work_is_no_part_of_the_subject(text, subject, prefer):
    query = interpret(text, LISTED).query
    assert (query.text, query.prefer) == (subject, prefer)


def test_random_keys_are_told_from_long_words():
    chance = random.Random(0)
    keys = (
        "".join(chance.choices(string.ascii_letters + string.digits, k=24)) for _ in range(5000)
    )
    assert sum(not holds_key(f"try {key}.") for key in keys) <= 2
    for word in (
        "AutoModelForSequenceRank",
        "immunoelectrophoretogram",
        "0123456789abcdef01234567",
    ):
        assert (len(word), holds_key(f"papers on {word}")) == (24, False)


@pytest.mark.parametrize(
    ("end", "text", "day"),
    [
        ("since", "last week", date(2026, 12, 14)),
        ("until", "last week", date(2026, 12, 20)),
        ("since", "monday", date(2026, 12, 21)),
        ("since", "2w", date(2026, 12, 11)),
        ("since", "March", date(2026, 3, 1)),
        ("until", "2026-03", date(2026, 3, 31)),
        ("until", "2025", date(2025, 12, 31)),
    ],
)
def test_a_period_begins_and_ends_on_its_own_days(end, text, day):
    assert parse_day(end, text, TODAY) == day
