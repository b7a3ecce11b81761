"""Papers that were shared in channels."""

from sqlalchemy import Column, Integer, Table, Text, UniqueConstraint

from bot.store.tables.columns import Instant, metadata, paper, started_by, text, theirs

shares = Table(
    "shares",
    metadata,
    Column("id", Integer, primary_key=True),
    text("channel"),
    paper("keeps"),
    started_by("member", "shares"),
    # The message that held the link, or the key of the post that the bot made.
    text("message"),
    Column("at", Instant, nullable=False),
    UniqueConstraint("channel", "paper_id", "message"),
)

# By channel, because a member may go by another name on each server.
sharer_names = Table(
    "sharer_names",
    metadata,
    theirs("member", "sharer_names", primary_key=True),
    Column("channel", Text, primary_key=True),
    text("name"),
)
