"""Running a command or a button's action, once numbers and loose words have been read."""

import inspect
import re
from collections.abc import Mapping
from dataclasses import replace

from bot.catalogue.resolver import by_id
from bot.chat.conversation import InView
from bot.chat.deadlines import parse_deadline
from bot.chat.periods import parse_day
from bot.chat.references import only_references
from bot.chat.schedules import with_settings_apart
from bot.commands.arguments import checked
from bot.commands.registry import ACTIONS, COMMANDS
from bot.commands.request import Actions, Command, Request, Value
from bot.model.errors import Refusal
from bot.model.replies import Reply, say
from bot.model.zones import zone_info

PAPER_OPTIONS = ("paper", "papers", "nominate", "who", "links")


def run(request: Request, name: str, given: Mapping[str, Value] | None = None) -> Reply:
    request.arguments = checked(COMMANDS[name], given or {})
    return COMMANDS[name].handler(request)


def with_words_read(
    request: Request, view: InView, known: Command, given: Mapping[str, Value]
) -> Mapping[str, Value]:
    """The options with the last list's numbers as ids, a deadline as a moment, and so on."""
    given = checked(known, given)
    if known.name == "subscribe":
        return with_settings_apart({name: str(value) for name, value in given.items()})
    if known.name == "vote" and (closes := str(given.get("closes", ""))).lower() not in ("", "now"):
        given = {**given, "closes": parse_deadline(closes, request.now, request.zone).isoformat()}
    if known.name == "saved":
        return {**given, **_period_of(request, given)}
    for option in PAPER_OPTIONS:
        text = str(given.get(option, ""))
        casts_vote = option == "papers" and text.isdecimal()
        is_phrase = option == "who" and not (
            known.name.endswith("follow") and re.fullmatch(r"#?\d\d?", text)
        )
        if text and not (casts_vote or is_phrase):
            given = {**given, option: _with_ids(request, view, text)}
    return given


def _with_ids(request: Request, view: InView, text: str) -> str:
    if view.paper and re.fullmatch(r"(?i)it|(?:this|that)(?: one| paper)?", text):
        return by_id(view.paper)
    parts: list[str] = []
    for part in [text] if only_references(text, view.on_page) else text.split("; "):
        numbers = only_references(part, view.on_page)
        parts += map(by_id, view.numbered(request, numbers)) if numbers else [part]
    return "; ".join(parts)


def _period_of(request: Request, given: Mapping[str, Value]) -> dict[str, str]:
    today = request.now.astimezone(zone_info(request.zone)).date()
    ends = (end for end in ("since", "until") if end in given)
    return {end: parse_day(end, str(given[end]), today).isoformat() for end in ends}


def press(request: Request, action: str) -> Reply:
    name, *words = action.split(" ")
    try:
        handler = _ANSWERS.get(name) or ACTIONS[name]
        call = inspect.signature(handler).bind(request, *words)
    except (KeyError, TypeError):
        raise Refusal("That button no longer works; use the command again.") from None
    return handler(*call.args)


def _confirm(request: Request, token: str, number: str) -> Reply:
    """The command checks its permissions now, as if it had been typed."""
    caller = request.caller
    proposal = request.store.conversations.take_proposal(token, caller.member)
    if proposal is None:
        raise Refusal("That question is answered, is old, or was not put to you; ask again.")
    call, here = proposal.choices[int(number)], caller.channel.key if caller.channel else ""
    if call.options.get("to") == "channel" and proposal.channel != here:
        raise Refusal("That is for another channel; ask me there.")
    return replace(run(request, call.command, call.options), replaces=True)


def _cancel(request: Request, token: str) -> Reply:
    if request.store.conversations.take_proposal(token, request.caller.member) is None:
        raise Refusal("That question is answered, is old, or was not put to you.")
    return replace(say("All right, nothing has changed."), replaces=True)


_ANSWERS: Actions = {"confirm": _confirm, "cancel": _cancel}
