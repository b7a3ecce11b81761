"""Which acts a message can be, given its words and the conversation."""

import re
from typing import get_args

from bot.chat.intents import Change, Context, OfList, OfPapers, Rating
from bot.chat.subjects import is_bare
from bot.chat.words import LINK, UNKNOWN, Word

OF_PAPERS = (
    *(*get_args(Rating), *get_args(OfPapers), "paper"),
    *("tag", "read", "nominate", "follow_paper", "unfollow_paper"),
)
POINTING = re.compile(
    r"(?i)\b(?:it|its|this|that|these|those|they|their|them|the (?:paper|authors?|study)|here)\b"
)

_VOTING = r"vot|poll\b|ballot|reading group|journal club"
_CITING = r"\bcit(?:e|ing|at)"
_SOURCE = (
    r"source|feeds?\b|rxiv|pubmed|journal|issn|\b[a-z-]+\.[a-z]{2}\b|(?-i:\b[A-Z]{3,}\b)"
    r"|neurips|proceedings|conference|categor"
)
# The classifier alone could take an unfamiliar subject for one of these rare acts.
_NEEDS = {
    "tag": r"tag|label|\bunder\b|#[a-z]",
    "read": r"read\b|finish|done|through|tick",
    "citations": rf"{_CITING}|buil[dt]s? (?:up)?on|follow.?up",
    "references": rf"{_CITING}|referenc|\brefs\b|bibliograph|buil[dt]s? (?:up)?on",
    "follow_paper": rf"{_CITING}|follow|watch|track",
    "unfollow_paper": rf"{_CITING}|follow|watch|track",
    "follow_cited": _CITING,
    "unfollow_cited": _CITING,
    "shared": r"shar(?:e|ing)|post|link|past(?:e|ing)|drop|mention|discuss",
    "trending": r"trend|\bhot|buzz|hyp|popular|talk|attention|upvot|hugging|\bhf\b|viral|matter"
    r"|blow|waves|excit|everyone|everybody|\bbig",
    "vote": _VOTING,
    "ballot": _VOTING,
    "cast": _VOTING,
    "deadline": rf"{_VOTING}|deadline",
    "nominate": rf"{_VOTING}|nominat|candidate",
    "winners": rf"{_VOTING}|\bwon\b|winn",
    "zotero": r"zotero",
    "imports": r"import|upload",
    "unimport": r"import|upload",
    "sources": r"source|feeds?\b|where|journals|categories|rxiv|pubmed|conferences",
    "add_source": _SOURCE,
    "remove_source": _SOURCE,
}
RARE_ACTS = (*_NEEDS, "liked", "sent")
_HEAD_START = 0.5
"""Added to the margin of an act whose own word is in the message."""
_OPPOSITES = (
    ("follow_paper", "unfollow_paper"),
    ("follow_cited", "unfollow_cited"),
    ("add_source", "remove_source"),
)
_AGAINST = re.compile(
    r"\b(?i:stop|quit|no|don'?t|do not|rather not|enough|cancel|unfollow|remove|delete|drop|ditch"
    r"|rid|without|off|out of|any ?more)\b"
)


def choose_act(
    margins: dict[str, float], text: str, words: list[Word], has_numbers: bool, context: Context
) -> str:
    """Two opposite acts have most words in common, so a word of negation decides between them."""
    ranked = sorted(margins, key=lambda act: -margins[act] - _HEAD_START * (act in _NEEDS))
    act = next(a for a in ranked if _is_possible(a, text, words, has_numbers, context))
    pair = next((pair for pair in _OPPOSITES if act in pair), None)
    return pair[bool(_AGAINST.search(text))] if pair else act


def _is_possible(
    act: str, text: str, words: list[Word], has_numbers: bool, context: Context
) -> bool:
    """Without a link, a search always is."""
    if not re.search(f"(?i){_NEEDS.get(act, '')}", text):
        return False
    if LINK in text:
        return act in (*OF_PAPERS, "vote", "cast", "shared", "zotero")
    has_unknown = any(word.known == UNKNOWN for word in words)
    if act == "search":
        return True
    if act in (*RARE_ACTS, "saved") and has_unknown and _is_term(words, context):
        return False
    if act in get_args(Change):
        # "Mute swan migration" is a subject, if papers speak of mute swans.
        opening = " ".join(word.typed for word in words[:2])
        is_term = words[1:] and words[1].known == UNKNOWN and words[1].typed.islower()
        return not (is_term and context.is_phrase(opening))
    if act in ("yes", "no"):
        return context.has_question or not has_unknown
    if act in get_args(OfList):
        return bool(context.on_page) or not (has_unknown or act == "refine")
    if act in ("citations", "references") and not is_bare(words):
        return True  # The unknown words may name the paper.
    if act in OF_PAPERS and has_unknown:
        is_pointing = bool(POINTING.search(text))
        is_of_paper = context.has_paper and (context.under_card or is_pointing)
        return is_of_paper or bool(
            context.on_page and (has_numbers or (is_pointing and act != "question"))
        )
    return True


def _is_term(words: list[Word], context: Context) -> bool:
    """Keywords that papers use as they stand, such as "source separation"."""
    return is_bare(words) and context.is_phrase(" ".join(word.typed for word in words))
