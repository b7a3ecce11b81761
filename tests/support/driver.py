"""What the behaviour suite needs of a platform, so that one suite serves them all.

A driver is an async context manager made from a function that opens the app. It has one
channel and three members: ``ann`` may manage the channel, ``ben`` and ``cat`` may not. Each
call returns when the bot has finished reacting.
"""

from dataclasses import dataclass, field
from typing import Any, Protocol

from bot.app import App
from tests.support.clock import FakeClock
from tests.support.papers import subject_of


@dataclass
class Seen:
    """A message, or all those that answered one request, as a member sees it."""

    text: str = ""
    """All visible text, with the platform's escapes undone."""
    titles: list[str] = field(default_factory=list)
    """The cards' titles, without their numbers."""
    actions: list[str] = field(default_factory=list)
    """The actions of the menu's options and the buttons."""
    files: dict[str, bytes] = field(default_factory=dict)
    private: bool = True
    handle: Any = None
    """The driver's own way to press a button on it, or react to it."""


class Driver(Protocol):
    name: str
    app: App

    async def command(self, who: str, name: str, words: str = "", /, **options: Any) -> Seen:
        """A command in the channel. ``words`` is its positional option."""

    async def ask(self, who: str, text: str, direct: bool = False) -> Seen:
        """Mention the bot in the channel, or write to it directly."""

    async def reply(self, who: str, card: Seen, text: str) -> Seen:
        """Write to the bot about a message: as a reply to it, or in its thread."""

    async def press(self, who: str, seen: Seen, action: str) -> Seen:
        """Press the first button whose action starts so; gives the edited or the new message."""

    async def enter_secret(self, who: str, seen: Seen, key: str) -> Seen:
        """Give the key that a reply asks for, in the platform's private way."""

    async def posts(self, who: str | None = None) -> list[Seen]:
        """What the bot has posted in the channel and its threads, or to a member directly."""

    async def react(self, who: str, card: Seen, kind: str, added: bool = True) -> None: ...

    async def upload(self, who: str, name: str, content: bytes) -> Seen:
        """Import a library file in the platform's way."""

    async def share(self, who: str, text: str) -> Seen:
        """Use the message action on a message with this text, written by someone else."""

    async def tick(self) -> None:
        """Let the scheduler's tick run, and the posting that follows it end."""

    async def restart(self) -> None:
        """Close the app and open it again; the platform keeps its messages."""


def subjects(*seen: Seen) -> list[str]:
    """The subject of each made-up paper shown."""
    return [subject_of(title) for message in seen for title in message.titles]


def cards(posts: list[Seen]) -> list[Seen]:
    return [post for post in posts if post.titles]


async def next_day(bot: Driver, clock: FakeClock, who: str | None = None) -> list[Seen]:
    """What is posted when a day has passed."""
    before = len(await bot.posts(who))
    clock.advance(days=1)
    await bot.tick()
    return (await bot.posts(who))[before:]
