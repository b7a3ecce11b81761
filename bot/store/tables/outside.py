"""What outside services have supplied, what they have cost, and whose citations are watched."""

from sqlalchemy import Column, Date, Integer, Table, Text

from bot.store.tables.columns import Instant, metadata, paper, text, theirs

# Papers that came from a citation index and from no source. A merge with a source's record ends it.
outside_papers = Table(
    "outside_papers",
    metadata,
    paper("derived", primary_key=True, index=False),
    text("service"),
)

outside_spending = Table(
    "outside_spending",
    metadata,
    Column("service", Text, primary_key=True),
    Column("day", Date, primary_key=True),
    # A hash of the server's name; empty in the row for the day's total.
    Column("server", Text, primary_key=True),
    Column("units", Integer, nullable=False),
)

citation_watches = Table(
    "citation_watches",
    metadata,
    theirs("place", "citation_watches", primary_key=True),
    # What the follow names: a paper's id at that time, or an ORCID.
    Column("subject", Text, primary_key=True),
    paper("keeps", nullable=True),
    Column("started", Date, nullable=False),
    Column("due_at", Instant, nullable=False, index=True),
    # JSON: the counts at the last check, and the citing works seen so far.
    text("state"),
)

new_citers = Table(
    "new_citers",
    metadata,
    theirs("place", "citing_papers", primary_key=True),
    Column("subject", Text, primary_key=True),
    paper("beside", primary_key=True),
    Column("found_at", Instant, nullable=False),
)
