"""The options of a command, as far as a request's wording gives them."""

import re

from bot.chat.values import source_in, zotero_options

_THE_CHANNEL = re.compile(
    r"(?i)\b(?:(?:this|the|our) channel|(?<!over )here\b(?!'| is)|(?-i:us)|our digest)\b"
)
_OURS = re.compile(r"(?i)\b(?:we|our|(?:the|this) (?:group|team|lab)'s)\b")
_OUR_LIST = re.compile(
    r"(?i)\b(?:(?:our|channel|group|team|lab|shared)(?:'?s)? (?:[\w-]+ )?list"
    r"|(?:for|to|from|of) (?:the|this) channel)\b"
)
_UNREAD = re.compile(
    r"(?i)unread|\b(?:not|never|yet to|left to|still (?:have |need )?to)(?: \w+){0,2} read"
    r"|n'?t(?: \w+){0,2} (?:read|finished)|not (?:yet )?(?:done|finished)"
)
_READ = re.compile(
    r"(?i)\b(?:(?:already|have i|did i|i have|i've|ive|we've|have we|marked(?: as)?|my) read"
    r"|i read|finished|done reading|read (?:papers|ones))\b(?! later| list)"
)
_LISTS = {
    "saved": r"\bsav(?:e|ing)|bookmark|reading list|\bmy list|unread|aside|🔖",
    "liked": r"\blike[ds]\b|\b(?:i|we) like|upvot|thumb|👍",
    "sent": r"\bsen[dt]|digest|\byou (?:show|post|recommend|gave|have)|\bgot\b|receiv",
}
_FORMATS = {"ris": r"ris|endnote", "csv": r"csv|spreadsheet|excel", "bibtex": r"bib\w*"}
_FOR_A_PLACE = ("zotero", "imports", "unimport", "sources", "add_source", "remove_source")


def whom_for(text: str) -> dict[str, str]:
    if _THE_CHANNEL.search(text):
        return {"to": "channel"}
    return {"to": "me"} if re.search(r"(?i)\b(?:me|my|i)\b", text) else {}


def whose_list(text: str) -> dict[str, str]:
    return {"to": "channel"} if _OUR_LIST.search(text) else {}


def options_of(act: str, text: str) -> dict[str, str]:
    if act in ("saved", "liked", "sent"):
        return _of_list(act, text)
    if act in _FOR_A_PLACE:
        return _of_place(act, text)
    if act == "export":
        one = re.search(r"(?i)\b(?:it|this|that)\b(?! list)", text)
        return {"format": _format(text) or "bibtex"} | ({"one": "yes"} if one else {})
    if act == "unrate" and re.search(r"(?i)list|save|bookmark|library", text):
        return {"only": "save"} | whose_list(text)
    if act in ("save", "tag", "read"):
        is_unread = act == "read" and _UNREAD.search(text)
        return whose_list(text) | ({"state": "unread"} if is_unread else {})
    if act in ("follow_paper", "unfollow_paper"):
        return whom_for(text)
    if act == "top" and "month" in text.lower():
        return {"period": "month"}
    if act == "more" and (page := re.search(r"(?i)\bpage (\d\d?)\b", text)):
        return {"page": page[1]}
    return {}


def _format(text: str) -> str:
    return next((f for f, said in _FORMATS.items() if re.search(rf"(?i)\b(?:{said})\b", text)), "")


def _of_list(act: str, text: str) -> dict[str, str]:
    state = "unread" if _UNREAD.search(text) else "read" if _READ.search(text) else ""
    named = [which for which, said in _LISTS.items() if re.search(f"(?i){said}", text)]
    which = act if act in named else next(iter(named), "saved" if act == "saved" else "any")
    is_mine = re.search(r"(?i)\b(?:my|i|i've)\b", text)
    is_ours = not is_mine and (_OURS.search(text) or _THE_CHANNEL.search(text))
    options = {
        "show": state if which == "saved" else which,
        "format": _format(text) or "bibtex" * bool(re.search("(?i)export|download", text)),
        "to": "channel" if is_ours or _OUR_LIST.search(text) else "",
    }
    return {name: value for name, value in options.items() if value}


def _of_place(act: str, text: str) -> dict[str, str]:
    # Whose Zotero library it is says nothing of whom it should teach.
    is_mine = re.search(r"(?i)\b(?:my|for me)\b", text)
    is_ours = _THE_CHANNEL.search(text) or (act != "zotero" and _OURS.search(text) and not is_mine)
    options = {"to": "channel"} if is_ours else {"to": "me"} if is_mine else {}
    if act == "zotero":
        return options | zotero_options(text)
    if act == "imports":
        asks_how = re.search(r"(?i)^import\b(?! history)|\b(?:how|want to|like to|can i)\b", text)
        return options | ({} if asks_how else {"undo": "list"})
    if act == "unimport":
        name = re.search(r'"([^"]+)"|(\S+\.[a-z]{3,5})\b|\bimport (?:number |#)?(\d\d?)\b', text)
        return options | {"undo": next(filter(None, name.groups())) if name else "last"}
    return options | ({"source": source_in(text)} if act.endswith("_source") else {})
