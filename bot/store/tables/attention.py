"""Dated signals of attention to papers."""

from sqlalchemy import Column, Date, Index, Integer, Table, Text

from bot.store.tables.columns import metadata, paper, text

# A row for each day on which a value was first seen or changed.
signals = Table(
    "signals",
    metadata,
    paper("beside", primary_key=True, index=False),
    Column("kind", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    Column("number", Integer),
    # The value, or for a number the service that counted it.
    text("text"),
    Index(None, "kind", "day"),
)
