"""Values that a message spells out and that are taken as typed: tags, notes, names, sources."""

import re
from collections.abc import Sequence
from contextlib import suppress
from datetime import UTC, date, datetime, time

from bot.chat.deadlines import parse_deadline
from bot.chat.words import TAKEN, blanked
from bot.model.errors import Refusal

_POLITE = r"(?:,? (?:please|pls|plz|thanks|thank you|for me|too|as well|also))*[\s.!?]*$"
_PAPERS = (
    r"(?:(?:(?:the|both|all|of|and|no\.?|numbers?|papers?|ones?|it|this|that|them|these|those|first"
    r"|second|third|fourth|fifth|last|#?\d\d?(?:-\d\d?)?(?:st|nd|rd|th)?|Ⓛ)(?![\w-])|,) *)+"
)
_TAGS = [
    re.compile(pattern, re.IGNORECASE)
    for pattern in (
        r"\b(?:tag|label|file|put|save|keep|bookmark)\b.*? (?:as|with|under) "
        rf"(?:(?:the|a) )?(?:(?:tags?|labels?):? )?(?P<tags>.+?)(?: tags?)?{_POLITE}",
        r"\b(?:the|an?) (?P<tags>(?:(?!the |an? )\S+ ){0,2}?(?!the |an? )\S+) (?:tag|label)s?\b",
        rf"\b(?:tag(?:s|ged)?|label(?:s|led)?):? (?:{_PAPERS})?:? *(?P<tags>.+?)"
        rf"(?: (?:to|on|from|off|for) {_PAPERS})?{_POLITE}",
        r"(?P<tags>(?:#[^\W\d][\w-]*[ ,]*)+)",
    )
]
_UNTAGGING = re.compile(r"(?i)\b(?:untag|remove|delete|drop|clear|off|rid)\b")
_NOTE = re.compile(
    r"""(?P<head>[^:"]{0,200}?\bnote\b[^:"]{0,120}?)
    (?::\s+|:(?=")|\s[-–—]\s|\ (?=")
        |,?\ (?:saying(?:\ that)?|that\ says|(?P<that>that)(?!\ (?:one|paper)\b)):?\ )
    (?P<note>.+)""",
    re.IGNORECASE | re.DOTALL | re.VERBOSE,
)
_NO_NOTE = re.compile(r"(?i)\b(?:remove|delete|clear|erase|drop) (?:my|the) note\b")
_TAGGED = re.compile(
    r"(?i)(?:\b(?:tagged|labell?ed|did (?:I|we) tag|filed under"
    r"|(?:with|under) (?:the |my )?(?:tag|label))"
    r"(?: as| with)?:? |\btag: ?|#(?=[^\W\d]))(?P<tag>\"[^\"]+\"|.+?)"
    rf"(?= (?:as|in|on|about|that|from|since|which|last|this|to a)\b|,|{_POLITE})"
    r"|\b(?:my|the|our) (?P<named>\S+) tag\b"
)
_ORCID = re.compile(r"(?<![\w-])\d{4}-\d{4}-\d{4}-\d{3}[\dXx](?![\w-])")
_NEW_DIGEST = re.compile(
    r"(?i),? (?:(?:and )?(?:call|name) it|called|named) (?:\"(?P<quoted>[^\"]+)\"|(?P<name>.+?))"
    r"(?=[,:]| (?:on|about|for|with|every|each|at|that|to|in|here|daily|weekly|monthly|once)\b"
    rf"|{_POLITE})"
)
_DIGEST = r"(?:digest|subscription|newsletter|round-?up|feed)"
_DESTINATION = re.compile(
    r"(?i),? (?:(?:to|from|in|into|among|off|out of|for|as|on) (?:one of )?"
    r"(?:an?|my|our|the|your|this)(?: channel's| channel| list of| new| extra)* "
    rf"(?:sources?|{_DIGEST}s?|channel|mix)|here|for (?:me|us)|any ?(?:more|longer)|from now on)\b"
)
_SOURCE_VERB = re.compile(
    r"(?i)\b(?:add|includ|watch|monitor|track|cover|pull|draw|us(?=e|ing)|fetch|harvest|scan|check"
    r"|remov|drop|delet|tak|get|need|want|look|search|read|bring|put|ditch)(?:e|\w?ing)? "
    r"(?:(?:to|add|also|in|on|at|rid of|from|out|the|an?|new|papers|preprints|source:?) )*"
)
_PUBMED = re.compile(r"(?i)pubmed(?: (?:search|query|alert))?(?::| for| on| about)? (.+)")
_LIBRARY = re.compile(r"(?i)\S*zotero\.org/[^\s,]+|\b(?:group|user)s?[/: ] ?\d+(?:/\S*)?")
_COLLECTION = re.compile(
    r"(?i)\bcollection (?:called |named )?(?!(?:to|for|in|on|from|of|with|here)\b)"
    rf"(\"[^\"]+\"|\S.*?)(?= (?:to|in|for|from|on|of) |{_POLITE})"
    r"|\b(?:the|my|our) (?!zotero )(\"[^\"]+\"|(?:(?!the |my |our )\S+ ){0,2}?\S+)"
    r" (?:zotero )?collection"
)
_BEFORE_DEADLINE = re.compile(r"(?i)\b(to|until|till|for|on|by|at|in|closes?|closing|ends?|it) ")
_DEADLINE_WORDS = 6


def take_tags(text: str) -> tuple[str, dict[str, str]]:
    """The text without the tags that it gives or takes off, and those as the option of ``save``."""
    if re.search(
        r"(?i)\b(?:remove|clear|delete) (?:all )?(?:(?:the|my|its) )?tags(?: |$)(?:o|f|$)", text
    ):
        return text, {"tags": "none"}
    match = next(filter(None, (p.search(re.sub("(?i)untag", "  tag", text)) for p in _TAGS)), None)
    if match is None or re.fullmatch(f"(?i){_PAPERS}", match["tags"]):
        return text, {}
    rest = blanked(text, *match.span("tags"), TAKEN)
    tags = [tag.strip("\"#' ") for tag in re.split(r",| and | (?=#)", match["tags"])]
    sign = "-" * bool(_UNTAGGING.search(rest))
    return rest, {"tags": ", ".join(sign + tag for tag in tags if tag)}


def split_note(text: str) -> tuple[str, str] | None:
    """The words that ask for a note, and the note."""
    if match := _NOTE.fullmatch(text):
        return match["head"] + " that" * bool(match["that"]), re.sub(
            r'^"([^"]*)"\W*$', r"\1", match["note"].strip()
        )
    return (text, "none") if _NO_NOTE.search(text) else None


def take_tag_filter(text: str) -> tuple[str, dict[str, str]]:
    if match := _TAGGED.search(text):
        tag = (match["tag"] or match["named"]).strip('"')
        return blanked(text, *match.span(), " "), {"tag": tag.replace(" and ", ", ")}
    return text, {}


def orcid_of(text: str) -> str:
    return found[0].upper() if (found := _ORCID.search(text)) else ""


def take_digest_name(text: str, names: Sequence[str]) -> tuple[str, dict[str, str]]:
    """The text as if it spoke of the only digest. A name is new only if it is given as one."""
    if re.search(rf"(?i)\b{_DIGEST}\b|\b(?:call|name) it\b", text) and (
        new := _NEW_DIGEST.search(text)
    ):
        return text[: new.start()] + text[new.end() :], {"name": new["quoted"] or new["name"]}
    for name in sorted(names, key=len, reverse=True):
        said = rf'"?{re.escape(name)}"?'
        known = re.search(
            rf"(?i)(?<!\ba )(?<!\ban )(?<!\w){said} (?:{_DIGEST}|one)\b|\b{_DIGEST} {said}(?!\w)"
            rf"|(?:(?<=pause )|(?<=resume )|(?<=unsubscribe from )){said}(?={_POLITE})",
            text,
        )
        if known:
            return f"{text[: known.start()]}digest{text[known.end() :]}", {"name": name}
    return text, {}


def source_in(text: str) -> str:
    """As ``sources add`` takes it."""
    text = re.sub(f"(?i){_POLITE}", "", _DESTINATION.sub("", text))
    if query := _PUBMED.search(text):
        return f"pubmed: {query[1]}"
    verb = _SOURCE_VERB.search(text)
    source = re.split(r"[,;?!] | (?:because|since|so) ", text[verb.end() if verb else 0 :])[0]
    return re.sub(
        r"(?i) (?:papers|preprints|category|proceedings|added|removed|out|off)$", "", source
    )


def take_deadline(text: str, today: date) -> tuple[str, dict[str, str]]:
    """The longest words that name a moment. With ``by``, they count from the deadline."""
    start_of_day, found = datetime.combine(today, time(0), UTC), []
    for lead in _BEFORE_DEADLINE.finditer(text):
        words = [*re.finditer(r"[^\s,?!]+", text[lead.end() :])][:_DEADLINE_WORDS]
        for end in (lead.end() + word.end() for word in words):
            typed = text[lead.end() : end].rstrip(".")
            said = re.sub(r"(?i)\banother (?=\d)|\b(?:more|extra) ", "", typed).replace(
                "another", "a"
            )
            with suppress(Refusal):
                if not re.fullmatch(r"[\d\s,]+", said) or lead[1].lower() == "at":
                    parse_deadline(said, start_of_day, "UTC")
                    is_added = said != typed or bool(
                        re.search(r"(?i)\b(?:by|extend.*for) $", text[: lead.end()])
                    )
                    found.append((end - lead.end(), lead.end(), said, is_added))
    if not found:
        return text, {}
    length, start, said, is_added = max(found)
    is_span = re.search(r"(?i)(?:\b|\d)(?:minute|hour|day|week|[hdw])s?$", said)
    options = {"closes": said} | ({"by": "yes"} if is_added and is_span else {})
    return blanked(text, start, start + length, TAKEN), options


def zotero_options(text: str) -> dict[str, str]:
    """``do`` names the subcommand."""
    if re.search(
        r"(?i)\b(?:unlink|disconnect|unhook|detach|forget|remove|stop|off|no longer|don'?t)\b",
        text,
    ):
        return {"do": "unlink"}
    address = _LIBRARY.search(text)
    options = {"library": address[0].rstrip(".?!")} if address else {}
    named = _COLLECTION.search(_LIBRARY.sub("", text))
    if named:
        is_for_saves = re.search(r"(?i)\bsave|bookmark|🔖", text)
        options["saves" if is_for_saves else "collection"] = (named[1] or named[2]).strip('"')
    is_sync = re.search(r"(?i)sync|refresh|update|pull|fetch|check|re-?read|reload|catch up", text)
    is_link = options or re.search(r"(?i)\b(?:link|connect|hook|set up|keep)\b", text)
    return options | {"do": "sync" if is_sync and not is_link else "link"}
