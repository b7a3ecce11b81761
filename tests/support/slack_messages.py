"""The channels and messages of a made-up Slack workspace."""

from dataclasses import dataclass, field


@dataclass(eq=False)
class Message:
    channel: str
    ts: str
    user: str
    text: str = ""
    blocks: list = field(default_factory=list)
    metadata: dict | None = None
    thread_ts: str | None = None
    only_for: str | None = None
    """The one member who sees it, if it is ephemeral."""
    unfurls: bool = False
    reactions: dict = field(default_factory=dict)
    """Each emoji's name, and who has put it on."""
    files: dict = field(default_factory=dict)
    cards: dict = field(default_factory=dict)
    """By link, what the bot has unfurled under a member's message."""
    link: str = ""
    """Set on such a card, which has its message's ``ts``."""


@dataclass(eq=False)
class Channel:
    id: str
    name: str
    kind: str = "channels"
    """As in the scopes' names: channels, groups (private) or im."""
    has_bot: bool = True
    refusal: str = ""
    """The error that posting meets, such as is_archived."""
    messages: list = field(default_factory=list)
