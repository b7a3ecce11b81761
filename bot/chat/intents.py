"""What a message asks for, and what reading it may depend on."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from datetime import date
from typing import Literal

from bot.model.query import Query

Finding = Literal["search", "related", "paper", "recommend"]
Rating = Literal["like", "dislike", "save", "unrate"]
Marking = Literal["tag", "note", "read"]
OfPapers = Literal[
    "similar", "code", "authors", "summary", "question", "export", "citations", "references"
]
OfList = Literal["more", "back", "refine"]
Change = Literal[
    "subscribe", "unsubscribe", "pause", "resume", "follow", "unfollow", "mute", "unmute"
]
Alert = Literal["follow_paper", "unfollow_paper", "follow_cited", "unfollow_cited"]
Connecting = Literal["zotero", "key", "iam", "unimport", "add_source", "remove_source"]
Voting = Literal["vote", "cast", "nominate", "deadline"]
Asking = Literal[
    "saved",
    "liked",
    "sent",
    "shared",
    "trending",
    "top",
    "ballot",
    "winners",
    "status",
    "interests",
    "digest",
    "sources",
    "imports",
    "erase",
    "mydata",
    "help",
]
Other = Literal["yes", "no", "undo", "thanks", "cannot", "foreign", "command", "share"]
Act = Literal[
    Finding, Rating, Marking, OfPapers, OfList, Change, Alert, Connecting, Voting, Asking, Other
]

Channel = Literal["message", "line", "box"]
"""How text arrives: as talk, as a line that may be a command, or in the search box."""


@dataclass(frozen=True, slots=True)
class Intent:
    act: Act
    query: Query = field(default_factory=Query)
    """The subject, with any filters."""
    numbers: tuple[int, ...] = ()
    """Of papers on the last list."""
    named: str = ""
    """Links, or a title."""
    options: Mapping[str, str] = field(default_factory=dict)
    """As the command takes them."""
    command: str = ""
    sure: bool = True
    """If not, nothing is rated without asking."""
    then: "Intent | None" = None
    """A second rating in the same message."""


def _unknown(text: str) -> bool:
    return False


@dataclass(frozen=True, slots=True)
class Context:
    """The conversation so far, and what the catalogue can tell of a few words."""

    today: date
    on_page: tuple[int, ...] = ()
    """The numbers of the papers in view."""
    has_paper: bool = False
    """Whether "it" names a paper."""
    under_card: bool = False
    """Whether the message replies to that paper's card, or is in its thread."""
    has_question: bool = False
    digests: tuple[str, ...] = ()
    """The names of the member's digests, and of the channel's."""
    is_word: Callable[[str], bool] = _unknown
    is_phrase: Callable[[str], bool] = _unknown
    is_author: Callable[[str], bool] = _unknown
    is_title: Callable[[str], bool] = _unknown
