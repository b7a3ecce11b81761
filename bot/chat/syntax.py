"""Commands that arrive as one line of text."""

import difflib
import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from typing import get_args

from bot.chat.filters import take_links
from bot.chat.intents import Change, Context, Intent, Rating
from bot.chat.reader import reader
from bot.chat.references import only_references, take_references
from bot.chat.schedules import check_time
from bot.chat.words import TAKEN
from bot.commands.arguments import MAX_QUERY, MAX_TEXT, check_length
from bot.commands.registry import COMMANDS
from bot.commands.request import TO, Command, Option
from bot.model.errors import Refusal
from bot.model.replies import command
from bot.model.schedule import parse_days
from bot.model.zones import parse_zone
from recommender.papers.text import shorten

_NAMED = re.compile(r'"[^"]*"|(?:^|(?<=\s))(?:--)?([A-Za-z]+)[:=](?!//)')
_ALIASES = {"tz": "timezone", "zone": "timezone", "topic": "topics", "deadline": "closes"}
_ALIASES |= {"tag": "tags", "tags": "tag", "notes": "note", "add": "nominate"}
OF_LISTS = ("save", "unsave", "read", "saved")
SENTENCE_OPENING = re.compile(
    r"(?i)(?:me|us|my(?! citations$)|our|to|some|something|anything|papers|a few|this channel) "
)
_ALSO_BEGIN_SUBJECTS = ("read", "citations", "references")
_GOES_ON = {
    "vote": r"(?:for|on|between) ",
    "trending": r"(?:in|on|about|papers|this|now|today|right)\b",
    **dict.fromkeys(("follow", "unfollow"), r"(?:it|this|that)(?: one| paper)?$|the journal "),
}
_TITLES_TRIED = 6
_BUTTON_WORDS = ("more", "back", "undo", "yes", "no", "bibtex")
_DEFAULT_SUBCOMMAND = {"interests": "interests list", "sources": "sources list"}
_READABLE: dict[str, Callable[[str], object]] = {
    "time": check_time,
    "timezone": parse_zone,
    "days": parse_days,
}


def command_in_line(text: str, context: Context) -> Intent | None:
    """A line is a command unless it goes on like a sentence, as "like the second but for…" does."""
    first, _, rest = text.removeprefix("/").partition(" ")
    name = first.lower()
    if f"{name}{rest}" in _BUTTON_WORDS or _goes_on_as_sentence(
        name, rest, context, text.startswith("/")
    ):
        return None
    parsed = parse_line(text, None if text.startswith("/") else context.is_word, context.is_title)
    return parsed and Intent("command", command=parsed[0].name, options=parsed[1])


def has_list_options(name: str, rest: str) -> bool:
    """Whether it is a command for a reading list, with an option as the help writes it."""
    options = {option.name for option in COMMANDS[name].options} if name in OF_LISTS else ()
    is_sentence = re.search(r"(?i)^[^:]*\b(?:an?|the|with|and) (?:note|tags?): ", rest)
    return not is_sentence and any(match[1] in options for match in _NAMED.finditer(rest))


def _goes_on_as_sentence(name: str, rest: str, context: Context, has_slash: bool) -> bool:
    if name not in COMMANDS or len(rest) > MAX_TEXT or re.search(r"\w:\S", rest):
        return False
    if has_list_options(name, rest):
        return False
    if name in _ALSO_BEGIN_SUBJECTS and rest[:1].islower() and not has_slash:
        return not (
            only_references(rest, context.on_page) or take_links(rest)[1] or context.is_title(rest)
        )
    if re.match(_GOES_ON.get(name, "(?!)"), rest):
        return True
    if name in (*get_args(Rating), *_ALSO_BEGIN_SUBJECTS, "unsave", "similar", "paper"):
        if only_references(rest, context.on_page):
            return False
        outline = take_references(rest, context.on_page)[0]
        pointing = rf"(?i)(?:to |both )?(?:{TAKEN}|(?:it|this|that)(?: one| paper)?(?: but |$))"
        return (
            bool(context.on_page or context.has_paper)
            and bool(re.match(pointing, outline))
            and not context.is_title(rest)
        )
    is_vague = name == "recommend" and SENTENCE_OPENING.fullmatch(f"{rest} ")
    return name in (*get_args(Change), "recommend") and bool(
        SENTENCE_OPENING.match(rest) or is_vague
    )


def parse_line(
    text: str,
    is_word: Callable[[str], bool] | None = None,
    is_title: Callable[[str], bool] = lambda text: False,
) -> tuple[Command, dict[str, str]] | None:
    """Read ``name words option:value``.

    With ``is_word``, which says whether papers use a word, text that is no command gives None.
    """
    check_length(text, MAX_QUERY)
    text = re.sub("[“”„]", '"', text).strip().removeprefix("/")
    words = text.split()
    if not words:
        return COMMANDS["help"], {}
    first, both = words[0].lower(), " ".join(words[:2]).lower()
    name = both if both in COMMANDS else first
    if name in COMMANDS:
        check_length(text, MAX_QUERY if name in ("search", "related") else MAX_TEXT)
        return _read(COMMANDS[name], _after(text, name), bool(is_word), is_title)
    if first in _DEFAULT_SUBCOMMAND and (len(words) == 1 or ":" in words[1]):
        return _read(COMMANDS[_DEFAULT_SUBCOMMAND[first]], _after(text, first), False, is_title)
    family = [known for known in COMMANDS if known.startswith(f"{first} ")]
    if family and (
        len(words) == 1 or ":" in words[1] or not is_word or _nearest(both, family, 0.85)
    ):
        meant = _nearest(both, family, 0.85) if len(words) > 1 else None
        others = "" if meant else "".join(f" or {known.partition(' ')[2]}" for known in family[1:])
        raise Refusal("Did you mean ", command(meant or family[0]), f"{others}?")
    meant = _nearest(first, _first_words(), 0.75)
    is_its_noun = len(words) > 1 and meant in (f"{first}s", f"{first}ing")  # "Trend detection".
    if is_word and (meant is None or is_its_noun or first in reader().vocabulary or is_word(first)):
        return None
    remedy = ("did you mean ", command(meant), "?") if meant else (command("help"), " lists them.")
    raise Refusal(f"There is no command “{shorten(first, 40)}”; ", *remedy)


def _after(text: str, name: str) -> str:
    parts = text.split(None, len(name.split()))
    return parts[-1] if len(parts) > len(name.split()) else ""


def _read(
    known: Command, rest: str, may_be_words: bool, is_title: Callable[[str], bool]
) -> tuple[Command, dict[str, str]] | None:
    positional = known.positional
    if positional and (known.name == "search" or len(known.options) == 1):
        # A search's filters are part of its query, and a title may hold any word and a colon.
        words, values = rest.removeprefix(f"{positional.name}:").strip(), dict[str, str]()
    else:
        title = _title_in(rest, is_title) if positional and positional.kind == "paper" else ""
        words, values = _split_options(known, rest[len(title) :])
        words = f"{title} {words}".strip()
    if not words:
        return known, values
    if positional and not (" " in words and _takes_one_word(known, positional, words)):
        return known, {positional.name: words, **values}
    if TO in known.options and words.lower() in TO.choices:
        return known, {"to": words, **values}
    if may_be_words and not values:  # “top down attention” is a subject, not a command.
        return None
    raise Refusal(
        f"I don't understand “{shorten(words, 60)}” after {known.name}; ",
        command(f"help {known.name}"),
        " lists its options.",
    )


def _title_in(rest: str, is_title: Callable[[str], bool]) -> str:
    """The longest start that is a title, though a part of it may look like an option."""
    ends = [match.start() for match in _NAMED.finditer(rest) if match[1]][:_TITLES_TRIED]
    starts = (rest[:end].rstrip() for end in reversed([*ends[1:], len(rest)] if ends else []))
    return next(filter(is_title, starts), "")


def _takes_one_word(known: Command, positional: Option, words: str) -> bool:
    return bool(positional.choices) or (known.name == "help" and words.lower() not in COMMANDS)


def _split_options(known: Command, rest: str) -> tuple[str, dict[str, str]]:
    """The words that belong to no option, and each option's value."""
    options = {option.name: option for option in known.options}
    takes_title = bool(known.positional and known.positional.kind == "paper")
    named: list[tuple[str, re.Match[str]]] = []
    for match in _NAMED.finditer(rest):
        word = (match[1] or "").lower()
        has_value = bool(rest[match.end() : match.end() + 1].strip())
        if takes_title and word and not (match[1].islower() or has_value):
            continue  # As in "Technical Note: …".
        name = word if word in options else _ALIASES.get(word, word)
        if name in options:
            named.append((name, match))
        elif word and has_value and (meant := _nearest(word, options, 0.75)):
            raise Refusal(f"{known.name} has no option “{word}”; did you mean {meant}:?")
    starts = [*(match.start() for _, match in named), len(rest)]
    loose, values = [rest[: starts[0]]], {}
    for (name, match), end in zip(named, starts[1:], strict=True):
        values[name], spare = _value(options[name], rest[match.end() : end].strip())
        loose.append(spare)
    return " ".join(part.strip() for part in loose if part.strip()), values


def _value(option: Option, text: str) -> tuple[str, str]:
    """An option's value, and any words left over after it."""
    if quoted := re.fullmatch(r'"([^"]*)"(.*)', text, re.DOTALL):
        return quoted[1], quoted[2]
    if option.choices or option.kind == "number":
        word, _, spare = text.partition(" ")
        return word, spare
    if parse := _READABLE.get(option.name):  # The value is as many words as make sense as one.
        words = text.split()
        for count in range(min(len(words), 12), 0, -1):
            with suppress(Refusal):
                parse(" ".join(words[:count]))
                return " ".join(words[:count]), " ".join(words[count:])
    return text, ""


def _first_words() -> set[str]:
    return {name.partition(" ")[0] for name in COMMANDS}


def _nearest(word: str, known: Iterable[str], cutoff: float) -> str | None:
    return next(iter(difflib.get_close_matches(word, sorted(known), n=1, cutoff=cutoff)), None)
