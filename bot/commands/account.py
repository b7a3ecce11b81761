"""mydata."""

import json
from collections.abc import Iterator
from dataclasses import replace
from typing import Any

from bot.commands.request import Actions, Command, Request
from bot.model.errors import Refusal
from bot.model.replies import (
    Button,
    File,
    Reply,
    command,
    line,
    say,
    strong,
)
from bot.store.conversations import Conversation

_CONFIRM_SECONDS = 600
PART_BYTES = 8_000_000
"""Discord takes files of up to 10 MB."""


def export_data(request: Request) -> Reply:
    member = request.caller.member
    held = request.store.personal.export(member)
    rows = [row for table in held.values() for row in table if row.get("paper_id")]
    papers = request.store.papers.visible((row["paper_id"] for row in rows), member)
    for row in rows:
        if paper := papers.get(row["paper_id"]):
            row |= {"title": paper.title, "url": paper.url}
    parts = [_as_json({"member": member.key, **part}) for part in _parts(held)]
    if len(parts) == 1:
        files = [File("paperowl-data.json", parts[0])]
    else:
        files = [File(f"paperowl-data-{n}-of-{len(parts)}.json", p) for n, p in enumerate(parts, 1)]
    return replace(say("This is everything that I hold on you."), files=tuple(files))


def _parts(held: dict[str, list[Any]]) -> Iterator[dict[str, list[Any]]]:
    """Each has every table's name, and as many of the rows as fit a file."""
    part: dict[str, list[Any]] = {name: [] for name in held}
    size = 0
    for name, rows in held.items():
        for row in rows:
            more = len(_as_json([[row]]))  # As deeply indented as it will be.
            if size and size + more > PART_BYTES:
                yield part
                part, size = {name: [] for name in held}, 0
            part[name].append(row)
            size += more
    yield part


def _as_json(value: object) -> bytes:
    return json.dumps(value, indent=1, ensure_ascii=False, default=str).encode()


def ask_to_delete(request: Request) -> Reply:
    asked = f"{request.caller.member.id} {int(request.now.timestamp())}"
    return Reply(
        (
            line(strong("Erase everything that I hold on you?")),
            line(
                "Your ratings, reading list, uploads, Zotero links, interests, follows, sources, ",
                "votes and own digests go for good, and channels forget what you taught them.",
            ),
        ),
        buttons=(
            Button("Erase my data", f"erase {asked}", danger=True, word="yes"),
            Button("Keep it", "keep", word="no"),
        ),
    )


def erase(request: Request, member_id: str, asked_at: str) -> Reply:
    stale = request.now.timestamp() - int(asked_at) > _CONFIRM_SECONDS
    if stale or member_id != request.caller.member.id:
        raise Refusal(
            "That question is old, or was not put to you; use ", command("mydata delete"), "."
        )
    request.store.personal.erase(request.caller.member)
    request.store.listings.forget(request.caller.member)
    request.conversation = Conversation()
    return replace(say("Everything that I held on you is erased."), replaces=True)


def keep(request: Request) -> Reply:
    return replace(say("Nothing was erased."), replaces=True)


COMMANDS = (
    Command("mydata export", "A file of everything that is held on you", export_data),
    Command("mydata delete", "Erase everything that is held on you, after asking", ask_to_delete),
)
ACTIONS: Actions = {"erase": erase, "keep": keep}
