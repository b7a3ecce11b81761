"""Values that are kept for a limited time."""

from sqlalchemy import Column, Table, Text

from bot.store.tables.columns import Instant, metadata, text, theirs

scratch = Table(
    "scratch",
    metadata,
    Column("key", Text, primary_key=True),
    theirs("owner", "paged_lists", index=True),
    Column("expires_at", Instant, nullable=False, index=True),
    text("value"),
)
