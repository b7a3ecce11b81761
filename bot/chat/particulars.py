"""The subject and options of a request for a list or for a change, once its act is known."""

import re
from dataclasses import replace

from bot.chat.filters import take_filters
from bot.chat.intents import Context, Intent
from bot.chat.options import options_of, whom_for
from bot.chat.schedules import take_count, take_schedule
from bot.chat.subjects import take_subject
from bot.chat.values import (
    take_tag_filter,
)
from bot.chat.words import SLOTS
from bot.model.query import Query

_RULES = ("follow", "unfollow", "mute", "unmute")
_JOURNAL = re.compile(
    r"\b(?i:the journal) ([A-Z][^,?!]*?)(?: (?:here|for me|for us|please))*[.?!]*$"
)
_ABOUT = re.compile(
    r"(?i)(?:\babout|\b(?:papers?|anything|something) on|^search .* for) "
    r"(?!(?:my|our|the|this|these|that|me|us|it|here|there|hugging ?face|right|now|today)\b)"
    rf"([^\W{SLOTS}][\w -]*?)[\s?.!{SLOTS}]*$"
)


def read_listing(text: str, intent: Intent, context: Context) -> Intent:
    """One of the lists that the bot keeps, narrowed by a subject, a period or a tag."""
    untagged, tag = take_tag_filter(text) if intent.act == "saved" else (text, {})
    rest, filters = take_filters(untagged, context.today)
    rest, query = take_subject(rest, intent.act, context)
    if query == Query() and (about := _ABOUT.search(rest)):  # A subject in everyday words.
        query = Query(about[1].strip())
    act = "saved" if intent.act in ("liked", "sent") else intent.act
    return replace(
        intent, act=act, query=query | filters, options=options_of(intent.act, rest) | tag
    )


def read_change(text: str, intent: Intent, context: Context) -> Intent:
    options = whom_for(text)
    rest, filters = take_filters(text, context.today)
    rest, query = take_subject(rest, intent.act, context)
    if intent.act == "subscribe":
        if re.search(r"(?i)\b(?:instead|only|replace|switch|change)\b", text):
            options["replace"] = "yes"
        if re.search(
            r"(?i)\b(?:another|second|third|separate|extra|additional) (?:\w+ )?digest", text
        ):
            options["further"] = "yes"
        rest, schedule = take_schedule(rest)
        options |= schedule | take_count(rest)
        if filters.categories:
            options["categories"] = ",".join(filters.categories)
    elif intent.act in _RULES:
        options |= {"kind": "author"} if query.authors and not query.text else {}
        if journal := _JOURNAL.search(text):
            return replace(intent, query=Query(journal[1]), options=options | {"kind": "journal"})
        phrases = [f'"{phrase}"' for phrase in query.phrases] or [query.text]
        query = Query(", ".join(filter(None, (*query.authors, *phrases, *query.without))))
    return replace(intent, query=query | replace(filters, since=None, until=None), options=options)
