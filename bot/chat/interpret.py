"""From typed text to an intent. Nothing else reads what a member types."""

import re
from dataclasses import replace
from typing import cast, get_args

from bot.chat.filters import take_filters, take_links
from bot.chat.intents import Act, Change, Channel, Context, Intent, Rating
from bot.chat.keys import holds_key
from bot.chat.languages import is_foreign
from bot.chat.operators import with_phrases
from bot.chat.options import options_of, whose_list
from bot.chat.particulars import read_change, read_listing
from bot.chat.possible import OF_PAPERS, POINTING, choose_act
from bot.chat.reader import BREAKS, reader
from bot.chat.references import only_references, take_references
from bot.chat.subjects import ASKING, is_bare, take_subject
from bot.chat.syntax import command_in_line
from bot.chat.titles import is_whole_title, title_in
from bot.chat.typed_commands import command_in_message
from bot.chat.values import (
    orcid_of,
    split_note,
    take_deadline,
    take_digest_name,
    take_tags,
)
from bot.chat.words import LINK, SLOTS, UNKNOWN, Word, blanked, listed, tidy, words_of
from bot.commands.arguments import MAX_QUERY, check_length
from bot.model.query import Query
from recommender.papers.identifiers import parse_identifier
from recommender.papers.text import fold
from recommender.ranking.index.words import STOP_WORDS

_TYPED_CHARACTERS, _TYPED_WORDS, _SHORTEST_DRAFT = 1000, 60, 15
_RATINGS, _CHANGES = get_args(Rating), get_args(Change)
_OF_A_DIGEST = (
    *("subscribe", "unsubscribe", "pause", "resume", "digest"),
    *("sources", "add_source", "remove_source"),
)
_RATING_VERB = r"(?:like|dislike|save|bookmark|unrate|upvote|downvote)"
_HEDGE = re.compile(r"(?i)\b(?:not|never|don'?t|should i|if)\b|n't\b")
_DRAFT = re.compile(
    r"(?is)[^:\n]{0,120}\b(?:related|prior work|cite|my (?:abstract|draft))\b[^:\n]{0,80}[:\n]+(.*)"
    r"|.*\brelated work (?:for|to) (?:my|this|our) (?:abstract|draft)\W*"
)
_NAMING = (
    *("citations", "references", "follow_paper", "unfollow_paper"),
    *("tag", "read", "nominate", "cast", "unrate"),
)
_MAY_NAME = re.compile(
    r"(?i)\b(?:cit(?:e|ing|at)|referenc|bibliograph|tag|label|note\b|read\b|unread|finished"
    r"|nominat|ballot|vote|unsave|reading list)"
)
_ASKS_FOR_NOTE = listed(
    "note add attach leave make write put save keep bookmark jot down change update set replace "
    "remove delete clear erase drop a an the my our this that it them these one ones paper number "
    "no first second third fourth fifth last 0 # and with to on for from of about self please pls "
    "can could would you i want like id also quick little short as under tag tags tagged list "
    "reading channel channels ok okay"
)
_THE_PAPER = re.compile(
    r"(?i:(?:find |show |get )?(?:me )?the) (?=\S*[A-Z])([^\W\d][\w.-]*) (?i:paper)\W*"
)
_CITING: dict[Act, re.Pattern[str]] = {
    "citations": re.compile(
        r"(?i)(?:who|what|which papers?)(?: has| have)? cite[sd]? \"?(?P<title>.+?)\W*"
    ),
    "references": re.compile(r"(?i)(?:who|what|which papers) does (?P<title>.+) cite\W*"),
}
_NO_TITLE = re.compile(r"(?i)^(?:me|my|us|our|it|this|that|these|them|the paper)\b")
_ENDING = re.compile(r"(?i)\b(?:clos|end|finish|stop|wrap|count|tally|call|declare|announce)")


def interpret(text: str, context: Context, channel: Channel = "message") -> Intent:
    check_length(text, MAX_QUERY)
    text = tidy(text)
    if holds_key(text) and not (channel == "line" and re.match(r"(?i)/?zotero link\b", text)):
        return Intent("key")
    command_in = command_in_message if channel == "message" else command_in_line
    if channel != "box" and (typed := command_in(text, context)):
        return typed
    text = text.removeprefix("/")
    draft = _DRAFT.fullmatch(text) if len(text) <= _TYPED_CHARACTERS else None
    if draft and (not draft[1] or len(draft[1].split()) >= _SHORTEST_DRAFT):
        return Intent("related", Query(draft[1] or ""))
    if _is_pasted(text):
        return Intent("related", Query(text))
    if not fold(text) and not re.search("[👍👎🔖❤🙏]", text):
        return Intent("search" if channel == "box" else "help")
    if orcid := orcid_of(text):
        is_anothers = re.search(r"(?i)\b(?:by|of|follow|who|his|her|their)\b", text)
        is_own = not is_anothers or re.search(r"(?i)\b(?:my|i am|i'm)\b", text)
        return Intent("iam", options={"name": orcid}) if is_own else Intent("cannot")
    if re.search(r"(?i)\bzotero\.org/", text):
        return Intent("zotero", options=options_of("zotero", text))
    if link := parse_identifier(text):
        return Intent("paper", named=link)
    if is_foreign(text) and not context.is_phrase(text):
        return Intent("foreign")
    if channel == "box" and _is_keyword(text, context):
        return Intent("search", with_phrases(text))
    if titled := _about_one_paper(text, context) or _with_title(text, context):
        return titled
    unnamed, name = take_digest_name(text, context.digests)
    if name and (of_digest := _read(unnamed, context)).act in _OF_A_DIGEST:
        return replace(of_digest, options={**of_digest.options, **name})
    first, *second = re.split(rf"(?i)(?:,| and| then| but)+ (?={_RATING_VERB}\b)", text, maxsplit=1)
    if second and (one := _read(first, context)).act in _RATINGS and one.numbers:
        other = _read(second[0], context)
        if other.act in _RATINGS and (other.act != one.act or other.numbers):
            return replace(one, then=replace(other, numbers=other.numbers or one.numbers))
    return _read(text, context)


def read_query(text: str, context: Context) -> Query:
    """The text as a search, whatever else it may sound like."""
    text = tidy(text)
    if _is_pasted(text):
        return Query(text)
    rest, filters = take_filters(text, context.today)
    query = take_subject(rest, "search", context)[1] | filters
    if filters == Query() and not query.authors and is_whole_title(text, context):
        return Query(text)
    if named := _THE_PAPER.fullmatch(text):
        query = query if query.authors else Query(named[1], prefer="original")
    elif query.prefer and not (query.text or query.authors):  # A name may be any word.
        words = words_of(rest, reader().vocabulary)
        names = [w.typed for w in words[1:] if w.known == UNKNOWN or not w.typed.islower()]
        query |= Query(
            " ".join(name for name in names if name.isalnum() and name not in ("I", *SLOTS))
        )
    return query if query != Query() or rest != text else with_phrases(text)


def _is_pasted(text: str) -> bool:
    """Whether it is prose, such as an abstract, whose quotes and dashes are no operators."""
    return len(text) > _TYPED_CHARACTERS or len(text.split()) > _TYPED_WORDS


def _is_keyword(text: str, context: Context) -> bool:
    """In the search box a single word is looked for, unless it answers what came before."""
    word = fold(text)
    follows = word in ("more", "back", "next", "bibtex") and bool(context.on_page)
    is_single = text.replace("-", "").isalpha() and not text.startswith("-")
    return is_single and not (follows or word in ("undo", "thanks"))


def _with_title(text: str, context: Context) -> Intent | None:
    """A rating of a paper by its title, whose own words could mean anything."""
    match = re.fullmatch(r"(?i)(?:please )?(like|dislike|save|unrate) (.+)", text)
    if not match or take_links(text)[1]:
        return None
    verb, title = cast(Act, match[1].lower()), match[2]
    if numbers := only_references(title, context.on_page):
        return Intent(verb, numbers=numbers)
    if context.is_title(title):
        return Intent(verb, named=title)
    rest, numbers = take_references(title, context.on_page)
    is_named = any(word.known == UNKNOWN for word in words_of(rest, reader().vocabulary))
    if not is_named or POINTING.match(title) or context.is_phrase(text):
        return None
    if numbers and re.match(r"(?i)(?:both |the )?\W", rest):
        return None
    # "Save energy in data centres" is a subject. A title is in quotes or has a capital.
    return Intent(verb, named=title) if verb != "save" or not title[0].islower() else None


def _about_one_paper(text: str, context: Context) -> Intent | None:
    """A note, or a request with a title in it. Neither's own words are read as the request."""
    head, note = split_note(text) or (text, "")
    span = title_in(head, context) if _MAY_NAME.search(head) else None
    title = head[slice(*span)].strip('"') if span else ""
    head = blanked(head, *span, LINK) if span else head
    if note and (noted := _note(head, note, context)):
        return replace(noted, named=title or noted.named)
    if span and (intent := _read(head + text[len(head) :], context)).act in _NAMING and intent.sure:
        return replace(intent, named=title)
    for act, pattern in _CITING.items():
        if (asked := pattern.fullmatch(text)) and not _NO_TITLE.search(asked["title"]):
            outline, numbers = take_references(take_links(asked["title"])[0], context.on_page)
            if not (numbers or LINK in outline):
                return Intent(act, named=re.sub(r"(?i)^the (.+) paper$", r"\1", asked["title"]))
    return None


def _note(head: str, note: str, context: Context) -> Intent | None:
    """ "Clinical note generation: any surveys?" is a search, and "note that…" may be mere talk."""
    linked, links = take_links(head)
    rest, tags = take_tags(
        re.sub(r"(?i)(?: and)?(?: with| add)?(?: a| the)? note(?: that)?$", "", linked)
    )
    numbers = take_references(rest, context.on_page)[1]
    words = words_of(rest, reader().vocabulary)
    if any(word.plain not in (*_ASKS_FOR_NOTE, *SLOTS, *BREAKS) for word in words):
        return None
    if not (LINK in linked or numbers or context.has_paper or context.on_page):
        return None
    options = {"note": note} | tags | whose_list(head)
    is_talk = re.fullmatch(r"(?i)(?:please |also )?note that", head.strip())
    return Intent(
        "note", numbers=numbers, named="; ".join(links), options=options, sure=not is_talk
    )


def _read(typed: str, context: Context) -> Intent:
    text, links = take_links(typed)
    rest, filters = take_filters(text, context.today)
    words = words_of(rest, reader().vocabulary, context.is_word)
    margins = reader().margins(words)
    has_numbers = bool(take_references(rest, context.on_page)[1])
    act = choose_act(margins, text, words, has_numbers, context)
    if filters.prefer and not (links or act in (*_CHANGES, "refine", "similar")):
        return Intent("search", read_query(text, context))
    intent = Intent(cast(Act, act), named="; ".join(links), sure=margins[act] > 0)
    if act == "search":
        return _search(text, words, context, intent.sure)
    if act in _CHANGES:
        return read_change(text, intent, context)
    if act in ("saved", "liked", "sent", "shared", "trending"):
        return read_listing(text, intent, context)
    if act == "recommend":
        is_new = filters.since or re.search(r"(?i)\b(?:new|latest|recent|fresh|miss)", text)
        return replace(intent, query=filters, options={"new": "yes"} if is_new else {})
    options = options_of(act, typed if act == "zotero" else text)
    if act in ("similar", "refine"):
        rest, query = take_subject(rest, act, context)
        intent = replace(intent, query=query | filters)
    elif act == "tag":
        rest, tags = take_tags(text)
        options |= tags
    elif act in ("vote", "deadline"):
        rest, closes = take_deadline(text, context.today)
        is_ending = act == "deadline" and _ENDING.search(text)
        options |= closes or ({"closes": "now"} if is_ending else {})
    if act in (*OF_PAPERS, "vote", "cast"):
        on_page = () if act == "cast" else context.on_page
        intent = replace(intent, numbers=take_references(rest, on_page)[1])
    if act in ("citations", "references") and not (links or intent.numbers):
        intent = replace(intent, named=take_subject(rest, act, context)[1].text)
    if act == "question":
        return replace(intent, query=Query(typed))
    is_hedged = act in ("like", "save", "read") and "state" not in options and _HEDGE.search(text)
    return replace(intent, options=options, sure=intent.sure and not is_hedged)


def _search(text: str, words: list[Word], context: Context, sure: bool) -> Intent:
    asks_for_papers = any(word.plain in ASKING for word in words)
    if context.under_card and text.endswith("?") and not (asks_for_papers or is_bare(words)):
        return Intent("question", Query(text), sure=sure)
    query = read_query(text, context)
    is_all_asking = all(word.plain in (*ASKING, *STOP_WORDS, *BREAKS) for word in words)
    if asks_for_papers and is_all_asking:
        return Intent("recommend", sure=False)
    return Intent("search", query, sure=sure)
