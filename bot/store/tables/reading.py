"""Reading lists and the reading group."""

from sqlalchemy import Column, Integer, Table, Text

from bot.store.tables.columns import Instant, metadata, paper, part_of, started_by, text, theirs

# No two rows need differ, so that a merge of two records keeps the notes of both.
reading_marks = Table(
    "reading_marks",
    metadata,
    Column("id", Integer, primary_key=True),
    # Whose list it is, and who made the mark.
    text("place", index=True),
    theirs("member", "reading_list", index=True),
    paper("keeps"),
    text("kind"),
    text("text"),
    Column("at", Instant, nullable=False),
    sqlite_autoincrement=True,
)

ballots = Table(
    "ballots",
    metadata,
    Column("id", Integer, primary_key=True),
    text("place", index=True),
    started_by("owner", "ballots_started"),
    text("zone"),
    Column("closes_at", Instant, nullable=False),
    # The place again while the ballot is open, so that a channel has one at a time.
    Column("open_in", Text, unique=True),
    Column("winner", Integer),
    sqlite_autoincrement=True,
)

ballot_options = Table(
    "ballot_options",
    metadata,
    part_of("ballots", "ballot_id", primary_key=True),
    Column("number", Integer, primary_key=True),
    paper("keeps"),
)

ballot_votes = Table(
    "ballot_votes",
    metadata,
    part_of("ballots", "ballot_id", primary_key=True),
    theirs("member", "votes", primary_key=True),
    Column("number", Integer, nullable=False),
)
