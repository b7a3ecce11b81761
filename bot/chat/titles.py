"""Where a message may hold a paper's title, whose own words could mean anything."""

import re
from collections.abc import Iterator

from bot.catalogue.outside.search import is_like_a_title
from bot.chat.intents import Context

_BEFORE = re.compile(
    r"(?i)\b(?:cit(?:e[sd]?|ing)|of|for|in|on|to|does|has|is|when(?:ever)?|tag|label|mark|read"
    r"|finished|nominate|add|put|save|unsave|remove|take|(?:un)?follow(?:ing)?) (?=\S)"
)
_AFTER = re.compile(
    r"(?i) (?:as|with|to|for|on|from|off|under|and|cite|been|is|gets|has|have|please)\b|[?!.]*$"
)
_SMALL = r"(?:a|an|the|of|for|in|on|and|with|via|to|is|are)"
_HEADLINE = re.compile(rf"[A-Z]\S*(?: (?:{_SMALL} )*[A-Z]\S*){{2,}}")
_REQUEST = re.compile(
    r"(?i)\b(?:papers?|preprints|articles|please|pls|anything|any|me|my|i)\b|\""
    r"|^(?:find|show|search|get|what's|(?:new|recent|latest) (?:work|research|in|on))\b"
    r"|^(?:topics?|subject|question|query|q|keywords?|re|also|hi|hey):"
)
_PLACES_TRIED = 4
_LOWER_CASE_WORDS = 3


def title_in(text: str, context: Context) -> tuple[int, int] | None:
    """The longest title that the catalogue has, or else what is written like one."""
    spans = sorted(_spans(text), key=lambda span: span[0] - span[1])
    for start, end in spans:
        title = text[start:end].strip('"')
        is_marked = not title.islower() or len(title.split()) >= _LOWER_CASE_WORDS
        if is_marked and context.is_title(title):
            return start, end
    return next((span for span in spans if _HEADLINE.fullmatch(text[slice(*span)])), None)


def is_whole_title(text: str, context: Context) -> bool:
    """Whether all of it is a title that the catalogue has, or is written as titles are."""
    if len(text.split()) >= _LOWER_CASE_WORDS and context.is_title(text):
        return True
    return is_like_a_title(text) and not (text.isupper() or _REQUEST.search(text))


def _spans(text: str) -> Iterator[tuple[int, int]]:
    for before in [*_BEFORE.finditer(text)][:_PLACES_TRIED]:
        ends = [after.start() for after in _AFTER.finditer(text, before.end())]
        yield from ((before.end(), end) for end in sorted(set(ends))[-_PLACES_TRIED:])
