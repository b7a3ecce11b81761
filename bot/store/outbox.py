"""The delivery outbox: every message is written here before it is sent, and confirmed after."""

import secrets
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field, fields
from datetime import datetime
from functools import cache

from pydantic import TypeAdapter
from sqlalchemy import ColumnElement, Connection, case, delete, exists, insert, select, update

from bot.model.places import MessageRef, Place
from bot.model.replies import Line, Reply
from bot.store.database import Database, insert_new, insert_unless_there
from bot.store.records import current_ids
from bot.store.tables import conference_notes, deliveries, messages, posts, ratings


@dataclass(frozen=True, slots=True)
class Draft:
    """Messages to post in order. A place gets each ``key`` once.

    A message that is one card and nothing else can be rated by reaction, and its paper counts
    as delivered.
    """

    place: Place
    key: str
    replies: Sequence[Reply]
    kind: str = "notice"
    title: str = "Paperowl"
    threaded: bool = False
    noted: Sequence[str] = ()
    """Papers whose acceptance at a conference it mentions."""
    digest: str = ""
    """The name of the digest that it is an issue of."""
    topics: Mapping[str, str] = field(default_factory=dict)
    """By paper, the topic for which it was chosen."""

    @property
    def cards(self) -> list[str]:
        """For each message, its paper if it is a card."""
        return [
            r.cards[0].paper_id if len(r.cards) == 1 and not r.lines else "" for r in self.replies
        ]


def notice(place: Place, key: str, *lines: Line) -> Draft:
    return Draft(place, key, [Reply(lines, private=False)])


def edit(place: Place, key: str, reply: Reply) -> Draft:
    """New content for the first message of the post that has ``key``."""
    return Draft(place, f"edit:{secrets.token_hex(8)}", [reply], kind="edit", title=key)


@dataclass(frozen=True, slots=True)
class Posted:
    """The cards of a post that are out, by their numbers."""

    id: int
    papers: dict[int, str]
    at: datetime


@dataclass(frozen=True, slots=True)
class Post:
    id: int
    place: Place
    kind: str
    title: str
    threaded: bool
    state: str
    holder: str
    failures: int
    retry_at: datetime


@dataclass(frozen=True, slots=True)
class Message:
    token: str
    reply: Reply | None
    """None once nothing is left to do."""
    is_card: bool
    attempted_at: datetime | None
    ref: MessageRef | None


@cache
def _payload() -> TypeAdapter[Reply]:
    return TypeAdapter(Reply)


class Outbox:
    def __init__(self, database: Database) -> None:
        self._db = database

    def add(self, draft: Draft) -> bool:
        with self._db.write() as connection:
            return enqueue(connection, draft, self._db.now())

    def delivered(self, place: Place) -> set[str]:
        with self._db.read() as connection:
            query = select(deliveries.c.paper_id).where(deliveries.c.place == place.key)
            return set(connection.scalars(query))

    def posted_by(self, place: Place, digest: str) -> set[str]:
        """The papers that one of a place's digests has brought."""
        query = select(messages.c.paper_id).join_from(posts, messages)
        query = query.where(posts.c.place == place.key, posts.c.digest == digest)
        with self._db.read() as connection:
            return set(filter(None, connection.scalars(query)))

    def untold(self, place: Place) -> list[str]:
        """Saved preprints whose acceptance the place has yet to hear of."""
        notes = conference_notes.c
        with self._db.read() as connection:
            query = select(notes.paper_id).where(notes.place == place.key, ~notes.told)
            return list(connection.scalars(query))

    def open_posts(self, place: Place | None = None) -> list[Post]:
        return self._posts("open", place)

    def reacting_posts(self, place: Place | None = None) -> list[Post]:
        """Those that are out, with cards that have yet to get the bot's reactions."""
        return self._posts("reacting", place)

    def claim(self, post: Post, worker: str) -> list[Message] | None:
        """Take a post as it was read, unless someone was quicker."""
        unchanged = (
            posts.c.id == post.id,
            posts.c.state == post.state,
            posts.c.holder == post.holder,
            posts.c.retry_at == post.retry_at,
        )
        query = select(messages).where(messages.c.post_id == post.id).order_by(messages.c.position)
        with self._db.write() as connection:
            if not connection.execute(
                update(posts).where(*unchanged).values(holder=worker)
            ).rowcount:
                return None
            return [
                Message(
                    row.token,
                    _payload().validate_json(row.payload) if row.payload else None,
                    row.paper_id is not None,
                    row.attempted_at,
                    MessageRef.from_key(row.ref) if row.ref else None,
                )
                for row in connection.execute(query)
            ]

    def attempting(self, message: Message, worker: str) -> bool:
        """Note that a send begins. False if the post is no longer this worker's to send."""
        held = exists().where(
            posts.c.id == messages.c.post_id, posts.c.holder == worker, posts.c.state == "open"
        )
        untouched = (messages.c.ref.is_(None), messages.c.attempted_at == message.attempted_at)
        return self._set(message.token, held, *untouched, attempted_at=self._db.now())

    def not_sent(self, token: str) -> None:
        self._set(token, messages.c.ref.is_(None), attempted_at=None)

    def confirm(self, token: str, ref: MessageRef) -> None:
        self._set(token, ref=ref.key)

    def finish_message(self, token: str) -> None:
        self._set(token, payload="")

    def confirmed(self, refs: Collection[MessageRef]) -> set[MessageRef]:
        query = select(messages.c.ref).where(messages.c.ref.in_([ref.key for ref in refs]))
        with self._db.read() as connection:
            return {MessageRef.from_key(key) for key in connection.scalars(query)}

    def finish(self, post: Post) -> None:
        with self._db.write() as connection:
            _finish(connection, post.id)

    def retry(self, post: Post, worker: str, when: datetime, failures: int) -> None:
        mine = update(posts).where(posts.c.id == post.id, posts.c.holder == worker)
        with self._db.write() as connection:
            connection.execute(mine.values(holder="", retry_at=when, failures=failures))

    def release(self, post: Post, worker: str) -> None:
        """Let any process go on with a post, if this worker holds it."""
        mine = update(posts).where(posts.c.id == post.id, posts.c.holder == worker)
        with self._db.write() as connection:
            connection.execute(mine.values(holder=""))

    def give_up(self, post: Post) -> None:
        with self._db.write() as connection:
            abandon(connection, posts.c.id == post.id)

    def recent_cards(self, platform: str, since: datetime) -> list[tuple[MessageRef, datetime]]:
        """Cards sent since a time, newest first, each with when."""
        query = (
            select(messages.c.ref, messages.c.attempted_at)
            .where(messages.c.attempted_at >= since, messages.c.paper_id.is_not(None))
            .where(messages.c.ref.startswith(f"{platform}:"))
            .order_by(messages.c.attempted_at.desc())
        )
        with self._db.read() as connection:
            return [(MessageRef.from_key(ref), at) for ref, at in connection.execute(query)]

    def last_digest(self, places: Collection[Place]) -> Posted | None:
        query = select(posts).where(
            posts.c.place.in_([place.key for place in places]), posts.c.kind == "digest"
        )
        with self._db.read() as connection:
            post = connection.execute(query.order_by(posts.c.id.desc()).limit(1)).first()
            return _posted(connection, post.id) if post else None

    def shown_by(self, ref: MessageRef) -> tuple[Posted, str] | None:
        """The post that a message belongs to, and the message's own paper if it is a card."""
        query = select(messages.c.post_id, messages.c.paper_id).where(messages.c.ref == ref.key)
        with self._db.read() as connection:
            row = connection.execute(query).first()
            posted = row and _posted(connection, row.post_id)
        return (posted, row.paper_id or "") if row and posted else None

    def first_message(self, place: Place, key: str) -> MessageRef | None:
        query = select(messages.c.ref).join_from(messages, posts)
        query = query.where(
            posts.c.place == place.key, posts.c.key == key, messages.c.position == 0
        )
        with self._db.read() as connection:
            ref = connection.scalar(query)
        return MessageRef.from_key(ref) if ref else None

    def reactions_on(self, card: MessageRef) -> set[tuple[Place, str]]:
        """The members and emoji that are stored for a card."""
        query = select(ratings.c.member, ratings.c.emoji).where(ratings.c.message == card.key)
        with self._db.read() as connection:
            return {(Place.from_key(member), emoji) for member, emoji in connection.execute(query)}

    def places_told(self, key_prefix: str, since: datetime) -> set[Place]:
        """Where a post whose key starts so has been recorded since a time."""
        query = select(posts.c.place).where(
            posts.c.created_at >= since, posts.c.key.startswith(key_prefix, autoescape=True)
        )
        with self._db.read() as connection:
            return set(map(Place.from_key, connection.scalars(query)))

    def _posts(self, state: str, place: Place | None) -> list[Post]:
        columns = [posts.c[column.name] for column in fields(Post)]
        query = select(*columns).where(posts.c.state == state).order_by(posts.c.id)
        with self._db.read() as connection:
            rows = connection.execute(query.where(posts.c.place == place.key) if place else query)
            return [Post(id_, Place.from_key(key), *rest) for id_, key, *rest in rows]

    def _set(self, token: str, *conditions: ColumnElement[bool], **values: object) -> bool:
        statement = update(messages).where(messages.c.token == token, *conditions).values(values)
        with self._db.write() as connection:
            return bool(connection.execute(statement).rowcount)


def enqueue(connection: Connection, draft: Draft, now: datetime) -> bool:
    """Record a draft as part of a larger transaction. False if its key was used before."""
    place = draft.place.key
    post_id = insert_new(
        connection,
        posts,
        place=place,
        key=draft.key,
        kind=draft.kind,
        digest=draft.digest,
        title=draft.title,
        threaded=draft.threaded,
        state="open",
        retry_at=now,
        created_at=now,
    )
    if post_id is None:
        return False
    cards = draft.cards
    current = current_ids(connection, filter(None, cards))
    unsent = _note_deliveries(connection, place, set(current.values()), now)
    rows = []
    for position, (reply, card) in enumerate(zip(draft.replies, cards, strict=True)):
        if paper_id := current.get(card):
            if paper_id not in unsent and draft.kind == "digest":
                continue  # It was merged with a delivered paper while the digest was planned.
            unsent.discard(paper_id)
        row = {"token": secrets.token_hex(12), "post_id": post_id, "position": position}
        payload = _payload().dump_json(reply, exclude_defaults=True).decode()
        topic = draft.topics.get(card, "")
        rows.append({**row, "paper_id": paper_id, "payload": payload, "topic": topic})
    connection.execute(insert(messages), rows)
    if draft.noted:
        notes = conference_notes.c
        told = update(conference_notes).where(notes.place == place, notes.paper_id.in_(draft.noted))
        connection.execute(told.values(told=True))
    return True


def _posted(connection: Connection, post_id: int) -> Posted | None:
    query = select(messages).where(messages.c.post_id == post_id).order_by(messages.c.position)
    rows = connection.execute(query).all()
    cards = [row for row in rows if row.paper_id and row.ref]
    if not cards:
        return None
    first = 1 if rows[0].paper_id else 0  # A digest's header has no number.
    return Posted(
        post_id, {row.position + first: row.paper_id for row in cards}, cards[-1].attempted_at
    )


def _note_deliveries(connection: Connection, place: str, ids: set[str], now: datetime) -> set[str]:
    """Count papers as delivered, and give those that were not before."""
    rows = [{"place": place, "paper_id": id_, "at": now} for id_ in sorted(ids)]
    statement = insert_unless_there(connection, deliveries).returning(deliveries.c.paper_id)
    return set(connection.scalars(statement, rows)) if rows else set()


def abandon(connection: Connection, *which: ColumnElement[bool]) -> None:
    """End unfinished posts. Papers that certainly never went out may be picked again."""
    unfinished = select(posts).where(posts.c.state.in_(["open", "held"]), *which)
    for post in connection.execute(unfinished).all():
        its = messages.c.post_id == post.id
        unsent = delete(messages).where(its, messages.c.attempted_at.is_(None))
        freed = connection.scalars(unsent.returning(messages.c.paper_id)).all()
        connection.execute(
            delete(deliveries).where(
                deliveries.c.place == post.place,
                deliveries.c.paper_id.in_(freed),
                deliveries.c.at == post.created_at,
            )
        )
        _finish(connection, post.id)


def _finish(connection: Connection, post_id: int) -> None:
    """Nothing more is sent. A card that is out keeps its payload until it has its reactions."""
    left = (messages.c.post_id == post_id, messages.c.payload != "")
    needs_none = messages.c.paper_id.is_(None) | messages.c.ref.is_(None)
    connection.execute(update(messages).where(*left, needs_none).values(payload=""))
    state = case((exists().where(*left), "reacting"), else_="done")
    connection.execute(update(posts).where(posts.c.id == post_id).values(state=state, failures=0))
