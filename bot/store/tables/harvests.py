"""Where papers come from."""

from sqlalchemy import BigInteger, Boolean, Column, Date, Integer, Table, Text, UniqueConstraint

from bot.store.tables.columns import Instant, metadata, paper, text, theirs

sources = Table(
    "sources",
    metadata,
    Column("name", Text, primary_key=True),
    Column("complete_until", Date, nullable=False),
    Column("succeeded_at", Instant),
    Column("failed_at", Instant),
    Column("failing_since", Instant),
    text("error"),
    Column("asked_by", Text, nullable=False, server_default="settings"),
    # Rises with each page, also if the page changes no paper and so no revision.
    Column("pages", BigInteger, nullable=False, server_default="0"),
)

paper_sources = Table(
    "paper_sources",
    metadata,
    # Empty for an import, and for what was stored before sources were recorded.
    Column("source", Text, primary_key=True),
    # Whether the source listed it as new.
    Column("is_new", Boolean, primary_key=True),
    paper("beside", primary_key=True),
    sqlite_with_rowid=False,
)

chosen_sources = Table(
    "chosen_sources",
    metadata,
    Column("id", Integer, primary_key=True),
    theirs("place", "sources"),
    text("digest"),
    text("source"),
    text("label"),
    text("server"),
    UniqueConstraint("place", "digest", "source"),
)

backfills = Table(
    "backfills",
    metadata,
    Column("source", Text, primary_key=True),
    Column("began_on", Date, nullable=False),
    Column("earliest", Date, nullable=False),
    Column("goal", Date, nullable=False),
    Column("reached", Date, nullable=False),
    Column("failed_at", Instant),
    text("error"),
)
