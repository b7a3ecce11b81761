"""A row in every table, whatever tables there are."""

from datetime import date, time

from sqlalchemy import Boolean, Date, Integer, LargeBinary, Text, Time, insert, select

from bot.store.tables import metadata
from tests.support.clock import START

SAMPLES = {
    Text: "Zoë’s 🦉",
    Integer: 7,
    Boolean: True,
    Date: date(2026, 3, 1),
    Time: time(9, 30),
    LargeBinary: b"\0\xff",
}


def fill_empty_tables(app, **values):
    """``values`` are for the columns of those names, in any table."""
    with app.store.database.write() as connection:
        for table in metadata.sorted_tables:
            if connection.execute(select(table)).first() is None:
                row = {c.name: values.get(c.name) or sample(connection, c) for c in table.columns}
                connection.execute(insert(table).values(row))


def sample(connection, column):
    for key in column.foreign_keys:
        return connection.scalar(select(key.column))
    return next((v for kind, v in SAMPLES.items() if isinstance(column.type, kind)), START)
