"""What members have rated."""

from sqlalchemy import Boolean, Column, Integer, Table, UniqueConstraint

from bot.store.tables.columns import Instant, metadata, paper, text, theirs

ratings = Table(
    "ratings",
    metadata,
    Column("id", Integer, primary_key=True),
    theirs("member", "ratings"),
    paper("keeps"),
    text("kind"),
    # The channel that it teaches, if any.
    text("channel", index=True),
    # The message and emoji, when it is a reaction. An imported like names its library here.
    text("message", index=True),
    text("emoji"),
    # Taken back by a command while the reaction is still on its message.
    Column("withdrawn", Boolean, nullable=False, default=False),
    Column("at", Instant, nullable=False),
    UniqueConstraint(
        "member", "paper_id", "kind", "channel", "message", "emoji", name="uq_ratings"
    ),
)

LIBRARY_MARK = "library:"
IMPORTED = ratings.c.message.startswith(LIBRARY_MARK)
"""Whether a like comes from an imported file or a Zotero library."""
