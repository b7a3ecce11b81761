"""Keeping what refers to a record attached when records merge or go."""

from collections.abc import Sequence
from typing import Any

from sqlalchemy import (
    Column,
    Connection,
    PrimaryKeyConstraint,
    UniqueConstraint,
    delete,
    exists,
    select,
    update,
)

from bot.store.database import advance, chunks, insert_new
from bot.store.records import key
from bot.store.tables import conference_notes, paper_keys, papers, ratings
from bot.store.tables.columns import PaperRole, marked


def paper_columns(*roles: PaperRole) -> list[Column[Any]]:
    return [column for column in marked("paper") if column.info["paper"] in roles]


def absorb(connection: Connection, kept: str, gone: str, take_keys: bool) -> None:
    """Move everything from one record to another. A private record's keys stay out."""
    rows = connection.execute(select(papers).where(papers.c.id.in_([kept, gone]))).all()
    if any(row.conference and not row.owner for row in rows):
        for row in rows:
            if not row.conference:
                note_conference(connection, row.id)
    for column in [*paper_columns("keeps", "beside"), *[paper_keys.c.paper_id] * take_keys]:
        table = column.table
        for unique in _unique_with(column):
            twin = table.alias()
            alike = [twin.c[other.name] == (kept if other is column else other) for other in unique]
            connection.execute(delete(table).where(column == gone, exists().where(*alike)))
        connection.execute(update(table).where(column == gone).values({column: kept}))
    remove(connection, [gone])
    insert_new(connection, paper_keys, key=key("was", gone), paper_id=kept)


def remove(connection: Connection, ids: Sequence[str]) -> None:
    """Delete records that no row keeps."""
    for part in chunks(ids):
        for column in paper_columns("beside", "derived"):
            connection.execute(delete(column.table).where(column.in_(part)))
        connection.execute(delete(papers).where(papers.c.id.in_(part)))
        advance(connection, "removals")


def note_conference(connection: Connection, paper_id: str) -> None:
    """Remember to tell whoever saved a preprint, and the channel where, that it was accepted."""
    saves = select(ratings.c.member, ratings.c.channel).where(
        ratings.c.paper_id == paper_id, ratings.c.kind == "save", ~ratings.c.withdrawn
    )
    for place in {place for row in connection.execute(saves) for place in row if place}:
        insert_new(connection, conference_notes, place=place, paper_id=paper_id)


def _unique_with(column: Column[Any]) -> list[list[Column[Any]]]:
    """Each set of columns, this one among them, in which no two rows are alike."""
    kinds = (PrimaryKeyConstraint, UniqueConstraint)
    sets = (rule.columns for rule in column.table.constraints if isinstance(rule, kinds))
    return [list(columns) for columns in sets if columns.contains_column(column)]
