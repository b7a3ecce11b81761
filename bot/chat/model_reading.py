"""A language model's reading of a message that the examples do not bear out.

It yields the same intents, through the same checks. None of them is sure, so the bot asks before
it rates, as it does before any other change.
"""

import re
from dataclasses import replace
from typing import get_args

from pydantic import BaseModel, Field

from bot.catalogue.language_model import LanguageModel
from bot.chat.filters import take_filters
from bot.chat.intents import Act, Connecting, Context, Intent, Marking, Voting
from bot.chat.schedules import take_count, take_schedule
from bot.model.query import Query

READ_BY_RULES = (*get_args(Marking), *get_args(Connecting), *get_args(Voting))
"""Acts whose values are taken as typed. The model neither gives them nor is asked about them."""
_NEVER = (
    *("yes", "no", "undo", "command", "related", "erase", "liked", "sent", "share"),
    *READ_BY_RULES,
)
_ACTS = [act for act in get_args(Act) if act not in _NEVER]
_INSTRUCTIONS = (
    "You classify messages to a bot that finds research papers. Reply with one JSON object and "
    'nothing else: {"act": "...", "subject": "...", "numbers": []}. '
    f"act is one of: {', '.join(_ACTS)}. Use search to find papers on a subject, recommend for "
    "personal picks, subscribe for a regular digest, and cannot for anything that is not about "
    "papers. subject is the topic or the author's name in a few words, or empty. numbers are "
    "those of the listed papers that the message refers to."
)


class _Reading(BaseModel):
    act: Act
    subject: str | None = Field(None, max_length=200)
    numbers: list[int] | None = Field(None, max_length=10)


def ask_model(model: LanguageModel, text: str, context: Context) -> Intent | None:
    said = re.search(r"(?s)\{.*\}", model.ask(_INSTRUCTIONS, text))
    try:
        reading = _Reading.model_validate_json(said[0] if said else "")
    except ValueError:
        return None
    subject = " ".join((reading.subject or "").split())
    if reading.act in _NEVER or (reading.act == "search" and not subject):
        return None
    query = replace(take_filters(text, context.today)[1], text=subject)
    options: dict[str, str] = {}
    if reading.act == "subscribe":
        rest, options = take_schedule(text)
        options |= take_count(rest)
    return Intent(
        reading.act,
        Query(text) if reading.act == "question" else query,
        tuple(reading.numbers or ()),
        options=options,
        sure=False,
    )
