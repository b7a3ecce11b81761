"""Commands typed into a message, where there is no slash to mark them.

Talk changes nothing unasked. So a command counts only where it cannot be a sentence, and one that
changes something becomes the intent that its plain words would be, which is asked about first.
"""

import re
from typing import cast, get_args

from bot.chat.filters import take_links
from bot.chat.intents import Act, Change, Context, Intent
from bot.chat.references import only_references
from bot.chat.schedules import with_settings_apart
from bot.chat.syntax import OF_LISTS, SENTENCE_OPENING, has_list_options, parse_line
from bot.commands.registry import COMMANDS
from bot.model.query import Query

_NEED_AN_ARGUMENT = ("import", "iam", "share", "vote", "conference", "search")
_KNOWN_BY_OPTIONS = (*get_args(Change), "digest", "import", "share", "sources", "vote", "zotero")
_KNOWN_BY_FORM = re.compile(
    r"(?i)sources (?:add|remove) \S|zotero link (?:(?:user|group)s?[/:]|\d)|vote \S+; \S"
    r"|conference \w+[ -]\d{4}$"
)
_WITH_THE_CHANNEL = re.compile(
    r"(?i)(?: here| (?:with|to|in) (?:the|this|our) (?:channel|lab|group|team))?"
    r"(?:,? please)?[.!]?$"
)
_ACTS: dict[str, Act] = {
    "digest": "digest",
    "sources list": "sources",
    "sources add": "add_source",
    "sources remove": "remove_source",
}


def command_in_message(text: str, context: Context) -> Intent | None:
    first, _, rest = text.removeprefix("/").partition(" ")
    name = first.lower()
    if name in _NEED_AN_ARGUMENT and not rest:
        return Intent("command", command="help", options={"command": name})
    if name == "share" and (sharing := _share(rest, context)):
        return sharing
    if name == "subscribe" and _has_options(name, rest):
        rest = re.sub(r"(?i)^(?:me )?to ", "", rest)
        text = f"{first} {rest}"
    if not _is_command(name, rest, context):
        return None
    parsed = parse_line(text, None if text.startswith("/") else context.is_word, context.is_title)
    return parsed and _as_intent(parsed[0].name, parsed[1], context)


def _is_command(name: str, rest: str, context: Context) -> bool:
    if name == "help":
        return rest.lower() in COMMANDS
    if name == "read" and (only_references(rest, context.on_page) or _is_one_link(rest)):
        return True
    if name in OF_LISTS:
        return has_list_options(name, rest)
    if _KNOWN_BY_FORM.match(f"{name} {rest}"):
        return True
    return (
        name in _KNOWN_BY_OPTIONS and _has_options(name, rest) and not SENTENCE_OPENING.match(rest)
    )


def _has_options(name: str, rest: str) -> bool:
    family = (known for known in COMMANDS.values() if known.name.split()[0] == name)
    options = "|".join(option.name for known in family for option in known.options)
    return bool(re.search(rf"(?:^| )(?:{options}):\S", rest))


def _is_one_link(text: str) -> bool:
    return " " not in text and bool(take_links(text)[1])


def _as_intent(name: str, options: dict[str, str], context: Context) -> Intent | None:
    if name in _ACTS:
        return Intent(_ACTS[name], options=options)
    if "key" in options:  # A question would store it.
        return Intent("key")
    if name.startswith("zotero "):
        return Intent("zotero", options=options | {"do": name.removeprefix("zotero ")})
    if name == "import":
        undoes = options.get("undo", "").lower() not in ("", "list")
        return Intent("unimport" if undoes else "imports", options=options)
    if name == "share":
        return None if "links" in options else Intent("shared", named=options["search"])
    if name == "vote":
        return _vote(options, context)
    if name == "subscribe":
        options = with_settings_apart(options) | {"replace": "yes"}
    if name in get_args(Change):
        subject = options.pop("topics", "") or options.pop("who", "")
        return Intent(cast(Act, name), Query(subject), options=options)
    return Intent("command", command=name, options=options)


def _share(rest: str, context: Context) -> Intent | None:
    """Of links, of numbers on the last list, or of the paper in view."""
    what = _WITH_THE_CHANNEL.sub("", rest)
    if numbers := only_references(what, context.on_page):
        return Intent("share", numbers=numbers)
    if all(map(_is_one_link, words := what.replace(";", " ").split())) and words:
        return Intent("share", named="; ".join(words))
    is_in_view = re.fullmatch(r"(?i)it|(?:this|that)(?: one| paper)?", what)
    return Intent("share") if is_in_view else None


def _vote(options: dict[str, str], context: Context) -> Intent:
    if show := options.get("show"):
        return Intent("winners" if show.lower() == "winners" else "ballot")
    papers = options.get("papers") or options.get("nominate", "")
    if options.get("papers", "").isdecimal() and len(papers) <= 2:
        return Intent("cast", numbers=(int(papers),))
    numbers = only_references(papers, context.on_page) if papers else ()
    act: Act = "vote" if "papers" in options else "nominate" if papers else "deadline"
    return Intent(act, numbers=numbers, named="" if numbers else papers, options=options)
