"""Where papers come from."""

from sqlalchemy import Column, Date, Table, Text

from bot.store.tables.columns import Instant, metadata, text

sources = Table(
    "sources",
    metadata,
    Column("name", Text, primary_key=True),
    Column("complete_until", Date, nullable=False),
    Column("succeeded_at", Instant),
    Column("failed_at", Instant),
    Column("failing_since", Instant),
    text("error"),
)
