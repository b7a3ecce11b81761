"""follow and mute: authors, phrases and citations that always come, or never."""

import re
from dataclasses import replace
from functools import partial

from bot.catalogue.citers import what_is_cited
from bot.catalogue.outside.search import is_like_a_title
from bot.commands import citation_rules
from bot.commands.journals import followed_journal
from bot.commands.proposals import propose
from bot.commands.request import TO, Command, Option, Request, whom, whose
from bot.commands.undo import undoably
from bot.digests import citation_alerts
from bot.model.errors import Refusal
from bot.model.places import Place
from bot.model.replies import Line, Reply, command, counted, line, say, strong
from bot.store.chosen_sources import from_rule
from bot.store.conversations import Call
from bot.store.interests import Action, Rule
from bot.store.watches import WATCHED_KINDS
from recommender.papers.names import display_name, same_person
from recommender.papers.text import fold, shorten

MAX_RULES = 200
MAX_RULE_LENGTH = 80
_AT_ONCE = 10
_AUTHORS_OFFERED = 5


def add(action: Action, request: Request) -> Reply:
    place = request.changeable_place()
    if isinstance(wanted := meant(action, request), Reply):
        return wanted
    reply = undoably(request, place, partial(_add, request, place, wanted))
    if wanted[0].kind in WATCHED_KINDS:
        citation_alerts.begin(request.services.outside, place, request.now)
    return reply


def meant(action: Action, request: Request) -> list[Rule] | Reply:
    """The rules that are asked for, or a question that must be answered first."""
    if action == "follow" and (citations := citation_rules.to_follow(request)):
        return citations
    if action == "follow" and (journal := followed_journal(request)):
        return journal if isinstance(journal, Reply) else [journal]
    items = _items(request)
    return _which_author(action, request, items) or [_rule(action, request, t) for t in items]


def effect(place: Place, rule: Rule, tense: str = "") -> Line:
    """What a rule does or, with the tense "will ", would do."""
    if rule.kind in WATCHED_KINDS:
        does = "will come" if tense else "come"
        return line(
            "New papers that cite ", strong(what_is_cited(rule)), f" {does} to {whom(place)}."
        )
    what = {"author": "by", "journal": "in"}.get(rule.kind, "that mention")
    follows = ("New papers", "will always be in" if tense else "are always in")
    which, does = follows if rule.action == "follow" else ("Papers", f"{tense}stay out of")
    return line(
        f"{which} {what} ", strong(named(rule)), f" {does} {whose(place)} digests and picks."
    )


def _which_author(action: Action, request: Request, items: list[str]) -> Reply | None:
    """A surname alone would match the word, and none of the people who have it."""
    for at, text in enumerate(items):
        if not (authors := _authors_called(request, text)):
            continue
        top = sorted(authors, key=lambda name: (-authors[name], name))[:_AUTHORS_OFFERED]
        meanings = {shorten(name, 60): f'"{name}"' for name in top}
        meanings[f"The word “{shorten(text, 40)}”"] = f'"{text}"'
        choices, lines = [], [line(f"Which {shorten(text, 40)} do you want to {action}?")]
        for number, (label, meaning) in enumerate(meanings.items(), 1):
            who = "; ".join([*items[:at], meaning, *items[at + 1 :]])
            call = Call(action, {"who": who, "to": request.text("to")})
            choices.append((label, "yes" if number == len(top) == 1 else str(number), call))
            papers = f" · {counted(authors[label], 'paper')}" if label in authors else ""
            lines.append(line(f"{number}. ", strong(label), papers))
        if others := len(authors) - len(top):
            lines.append(
                line(f"I know {others:,} more of that name; give the whole name for those.")
            )
        return propose(request, lines, choices)
    return None


def drop(action: Action, request: Request) -> Reply:
    place, state = request.changeable_place(), "followed" if action == "follow" else "muted"
    found = rules_to_drop(action, request)

    def change() -> Reply:
        request.store.interests.change_rules(place, found)
        verb = "is" if len(found) == 1 else "are"
        names = strong(", ".join(map(named, found)))
        return say(names, f" {verb} no longer {state} for {whom(place)}.")

    return undoably(request, place, change)


def rules_to_drop(action: Action, request: Request) -> list[Rule]:
    place, state = request.place(), "followed" if action == "follow" else "muted"
    rules = [rule for rule in request.store.interests.rules(place) if rule.action == action]

    def matching(text: str) -> list[Rule]:
        return [rule for rule in rules if fold(text) in map(fold, _spellings(rule))] or [
            rule
            for rule in rules
            if rule.kind == "author"
            and (same_person(rule.text, text) or fold(rule.text).endswith(f" {fold(text)}"))
        ]

    whole = request.text("who")
    if len(matching(whole)) != 1 and (watched := citation_rules.to_unfollow(request, rules)):
        return watched
    items = [whole] if len(matching(whole)) == 1 else _split(whole)
    for text in items:
        if len(found := matching(text)) != 1:
            current = shorten(", ".join(map(named, found or rules)), 400) or "nothing"
            is_not = f"“{shorten(text, 80)}” is not one of those {state} for {whom(place)}"
            raise Refusal(f"{is_not}." if request.caller.overheard else f"{is_not}: {current}.")
    return list(dict.fromkeys(matching(text)[0] for text in items))


def named(rule: Rule) -> str:
    if rule.kind in WATCHED_KINDS:
        return f"citations of {what_is_cited(rule)}"
    if rule.kind == "journal":
        return from_rule(rule.text).label
    return rule.text if rule.kind == "author" else f"“{rule.text}”"


def _spellings(rule: Rule) -> tuple[str, ...]:
    if rule.kind == "journal":
        return named(rule), *re.findall(r"\d{4}-\d{3}[\dX]", rule.text)
    return (what_is_cited(rule), named(rule)) if rule.kind in WATCHED_KINDS else (rule.text,)


def _add(request: Request, place: Place, wanted: list[Rule]) -> Reply:
    rules, texts = request.store.interests.rules(place), {fold(rule.text) for rule in wanted}
    alike = [old for old in rules if fold(old.text) in texts]
    # A follow lifts a mute. A mute only covers a follow, which counts again once it is lifted.
    replaced = [old for old in alike if wanted[0].action == "follow" or old.action == "mute"]
    if len(rules) - len(replaced) + len(texts) > MAX_RULES:
        raise Refusal(f"Up to {MAX_RULES} follows and mutes are allowed; remove one first.")
    request.store.interests.change_rules(place, replaced, wanted)
    said = []
    for rule in wanted[:_AT_ONCE]:
        said.append(effect(place, rule))
        if rule.kind == "author":
            papers = request.store.papers.ids_by_author(rule.text)
            said.append(line(f"The catalogue has {counted(len(papers), 'paper')} by that name."))
        elif rule.kind == "phrase" and not request.text("kind"):
            said += _other_kind(rule)
    if len(wanted) > _AT_ONCE:
        said.append(line(f"The same goes for {len(wanted) - _AT_ONCE} more."))
    for old in (old for old in alike if old.action != wanted[0].action):
        now = (
            "is no longer muted" if old.action == "mute" else "stays followed, for when you unmute"
        )
        said.append(line(f"{named(old)} {now}."))
    if wanted[0].action == "follow" and not request.store.subscriptions.at(place):
        start = command(f"subscribe to:{'channel' if place.is_channel else 'me'}")
        meanwhile = ", so they come as messages" * (wanted[0].kind in WATCHED_KINDS)
        lacks = f"There is no digest for {whom(place)} yet{meanwhile}; "
        said.append(line(lacks, start, " starts one."))
    return Reply(tuple(said))


def _other_kind(phrase: Rule) -> list[Line]:
    """For a phrase that is written as a title or a name is."""
    if phrase.action == "follow" and is_like_a_title(phrase.text):
        return [line("If that is a paper whose citations you want, add kind:paper.")]
    if phrase.text.istitle() and _is_name(phrase.text):
        return [line("I know no author of that name. If it is one, add kind:author.")]
    return []


def _items(request: Request) -> list[str]:
    """Commas part the items, except in quotes and in an author's "Last, First"."""
    text, kind = request.text("who"), request.text("kind")
    parts = _split(text)
    if len(parts) == 2 and kind != "phrase" and not re.search('[;"“”]', text):
        is_known = bool(request.store.papers.ids_by_author(text))
        if is_known or (kind == "author" and not all(map(_is_name, parts))):
            return [text]
    if not 0 < len(parts) <= _AT_ONCE:
        raise Refusal(f"Give from 1 to {_AT_ONCE} names or phrases, separated by commas.")
    return list({fold(part): part for part in parts}.values())


def _split(text: str) -> list[str]:
    parts = re.findall(r'["“][^"“”]*["”]|[^,;\s][^,;]*', text)
    return [re.sub(r"^(?:and|or) ", "", part.strip()) for part in parts]


def _rule(action: Action, request: Request, typed: str) -> Rule:
    text, kind = typed.strip('"“” '), request.text("kind")
    if not fold(text) or len(text) > MAX_RULE_LENGTH:
        raise Refusal(f"Give an author's name or a phrase, of up to {MAX_RULE_LENGTH} characters.")
    if kind == "author" and not _is_name(text):
        raise Refusal("Give the author's given name or initial as well as the family name.")
    may_be_author = kind != "phrase" and _is_name(text)
    if kind == "author" or (may_be_author and request.store.papers.ids_by_author(text)):
        return Rule(action, "author", display_name(text))
    return Rule(action, "phrase", text)


def _authors_called(request: Request, text: str) -> dict[str, int]:
    """With their numbers of papers. None for a word that papers use more than authors do."""
    if request.text("kind") == "phrase" or _is_name(text) or text[0] in '"“' or not fold(text):
        return {}
    authors = request.store.papers.authors(text)
    written = len(set().union(*authors.values()))
    may_be_word = not text.istitle() and not request.text("kind")
    if may_be_word and len(request.services.index.engine.holding(text)) > 2 * written:
        return {}
    return {name: len(ids) for name, ids in authors.items() if _is_name(name)}


def _is_name(text: str) -> bool:
    return " " in display_name(text)


_WHO = Option("who", "Authors or phrases, separated by commas", required=True, positional=True)
_KIND = Option("kind", "Say which it is, if I guess wrong", choices=("author", "phrase"))
_FOLLOWED = replace(
    _WHO, help="Authors or phrases, separated by commas, a journal, or a paper's link"
)

COMMANDS = (
    Command(
        "follow",
        "Always get new papers by an author, with a phrase, in a journal, or that cite a paper",
        partial(add, "follow"),
        (_FOLLOWED, replace(_KIND, choices=(*_KIND.choices, "paper", "journal")), TO),
    ),
    Command("unfollow", "Stop following", partial(drop, "follow"), (_FOLLOWED, TO)),
    Command(
        "mute",
        "Never get papers by an author, or with a phrase",
        partial(add, "mute"),
        (_WHO, _KIND, TO),
    ),
    Command("unmute", "Lift a mute", partial(drop, "mute"), (_WHO, TO)),
)
