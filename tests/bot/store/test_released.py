"""An installation that release 57cd9e6 made and used, with a digest half sent.

``released/`` holds its SQLite file, its backup, and what it had posted and offered as buttons.
"""

import gzip
import json
from datetime import datetime
from pathlib import Path

import pytest
from sqlalchemy import MetaData, NullPool, create_engine, delete, func, insert, select

from bot.commands.request import Caller
from bot.model.places import MessageRef, Place
from bot.model.replies import plain
from bot.settings import Settings
from bot.store import backup, schema
from bot.store.ratings import Reaction
from tests.support.databases import BACKENDS, postgres_database
from tests.support.fake_sender import OWNER, FakeSender, channel, connect, tick

FOLDER = Path(__file__).parent / "released"
THEN = json.loads((FOLDER / "0001.json").read_text(encoding="utf-8"))
BEN = Caller(Place("fake", "lab", "member", "ben"), channel())
ANN = Caller(OWNER, channel(), rights="manage")


class Sender(FakeSender):
    """It has not seen the messages that went out before."""

    async def edit(self, message, reply):
        self.calls["edit"] += 1

    async def offer_reactions(self, card):
        self.calls["offer"] += 1

    async def reactions(self, card):
        return None

    async def send(self, message):
        await super().send(message)
        return MessageRef(self.platform, message.place.id, message.token)


def released_file(folder):
    file = folder / "0001.db"
    file.write_bytes(gzip.decompress((FOLDER / "0001.db.gz").read_bytes()))
    return create_engine(f"sqlite:///{file}", poolclass=NullPool)


def shape_of(engine):
    shape = MetaData()
    shape.reflect(engine)
    return [table for table in shape.sorted_tables if table.name != "alembic_version"]


def put_on_server(file, url):
    with file.connect() as source, create_engine(url, poolclass=NullPool).begin() as target:
        schema.migrate(target, "0001")
        for table in shape_of(file):
            target.execute(delete(table))
            if rows := source.execute(select(table)).mappings().all():
                target.execute(insert(table), rows)
            if (number := table.autoincrement_column) is not None:
                sequence = func.pg_get_serial_sequence(table.name, number.name)
                target.execute(select(func.setval(sequence, func.max(number))))


@pytest.fixture(params=["file", *BACKENDS, *["server" for name in BACKENDS if name == "postgres"]])
def database_url(request, tmp_path):
    """The file as it was left, its backup restored to each kind of database, or its rows on a
    server that still has their schema."""
    home, saved = tmp_path / "home", tmp_path / "0001.backup"
    home.mkdir()
    saved.write_bytes(gzip.decompress((FOLDER / "0001.backup.gz").read_bytes()))
    if request.param == "file":
        (home / "paperowl.db").write_bytes(gzip.decompress((FOLDER / "0001.db.gz").read_bytes()))
        yield ""
    elif request.param == "sqlite":
        backup.restore(Settings(home=home).database, saved, home, starters=())
        yield ""
    elif request.param == "server":
        with postgres_database() as url:
            put_on_server(released_file(tmp_path), url)
            yield url
    else:
        with postgres_database() as url:
            backup.restore(url, saved, home, starters=())
            yield url


@pytest.fixture
def sender(clock):
    clock.now = datetime.fromisoformat(THEN["now"])
    clock.advance(minutes=1)
    return Sender(clock)


@pytest.fixture
def bot(sender, open_app):
    return connect(open_app(), sender)


async def said(bot, caller, method, text):
    replies = []

    async def keep(reply):
        replies.append(reply)

    await getattr(bot.backend.chat, method)(caller, text, keep)
    return "\n".join(map(plain, replies[0].lines))


def test_every_row_keeps_every_value(sender, open_app, tmp_path):
    file = released_file(tmp_path)
    with file.connect() as before, open_app().store.database.read() as after:
        for query in (select(table) for table in shape_of(file) if table.name != "counters"):
            assert set(after.execute(query)) == set(before.execute(query)), query


async def test_everything_that_was_stored_is_there(bot):
    status = await said(bot, BEN, "line", "status")
    interests = await said(bot, BEN, "line", "interests")

    assert "3 papers daily at 09:00 (Europe/Berlin)" in status and "coral, glacier" in status
    assert "1 paper on Mon, Thu" in status and "Paused" in status
    assert "👍 3  👎 1  🔖 1" in status
    assert all(part in interests for part in ("Bees", "Flo Example", "avalanche"))
    assert "number 2" in await said(bot, BEN, "line", "vote")
    assert bot.store.papers.count(BEN.member) == len(bot.store.subscriptions.weekly(channel())) == 1


async def test_the_half_sent_digest_is_finished_and_nothing_is_doubled(bot, sender):
    await tick(bot)

    rest = [posted.paper for posted in sender.posted[channel()]]
    assert len({*THEN["cards_posted"], *rest}) == len(THEN["cards_posted"] + rest) == 6
    assert bot.store.outbox.open_posts() == []


async def test_every_old_button_and_card_still_works(bot):
    card = MessageRef.from_key(THEN["card"])
    await bot.backend.reactions.changed(card, Reaction(OWNER, "save", "🔖"), added=True)
    assert [opinion.paper_id for opinion in bot.store.ratings.of(OWNER)] == THEN["cards_posted"][:1]

    for name, actions in THEN["actions"].items():
        for action in actions:
            await said(bot, ANN if name == "preview" else BEN, "press", action)

    assert bot.backend.chat.counts == {"answered": sum(map(len, THEN["actions"].values()))}
