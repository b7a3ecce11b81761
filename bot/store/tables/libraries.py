"""Imported files and linked Zotero libraries.

Each is for a ``place``, and belongs to the ``member`` who brought it: a channel's goes with their
data too. Its likes are rows of ``ratings``.
"""

from sqlalchemy import BigInteger, Boolean, Column, ForeignKey, Integer, Table, Text

from bot.store.tables.columns import Instant, metadata, paper, text, theirs

imports = Table(
    "imports",
    metadata,
    Column("id", Integer, primary_key=True),
    # Names it in buttons and in its likes. Unlike the id, it is never used again.
    Column("token", Text, nullable=False, unique=True),
    theirs("member", "imports"),
    text("place", index=True),
    # Of the token and the file's name, which is the member's own text and so is not stored.
    text("name_hash"),
    Column("papers", Integer, nullable=False),
    Column("at", Instant, nullable=False),
)

zotero_libraries = Table(
    "zotero_libraries",
    metadata,
    Column("token", Text, primary_key=True),
    theirs("member", "zotero_libraries"),
    Column("place", Text, nullable=False, unique=True),
    # users/ID or groups/ID.
    text("path"),
    text("name"),
    Column("encrypted_key", Text, nullable=False, info={"secret": True}),
    # The one collection that counts, if not the whole library.
    text("collection"),
    text("collection_name"),
    # The collection that papers saved since then are added to, if any.
    text("saves_to"),
    text("saves_name"),
    Column("saves_since", Instant, nullable=False),
    # The version that is read to its end; and of a reading under way, its version and offset.
    Column("version", BigInteger, nullable=False),
    Column("reading_version", BigInteger, nullable=False),
    Column("reading_start", Integer, nullable=False),
    Column("due_at", Instant, nullable=False),
    text("problem"),
)


def _library() -> Column[str]:
    parent = ForeignKey("zotero_libraries.token", ondelete="CASCADE")
    return Column("library", parent, primary_key=True)


zotero_items = Table(
    "zotero_items",
    metadata,
    _library(),
    Column("key", Text, primary_key=True),
    theirs("member", "zotero_items"),
    # Only of an item that counts: not one in the trash, or outside the linked collection.
    paper("keeps", nullable=True),
    # Hashes of its identifiers and title, which tell whether the library holds a paper.
    text("hashes"),
    Column("trashed", Boolean, nullable=False),
)

zotero_additions = Table(
    "zotero_additions",
    metadata,
    _library(),
    paper("beside", primary_key=True),
    theirs("member", "zotero_additions"),
    text("write_token"),
    text("state"),
)
