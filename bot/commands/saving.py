"""save, unsave and read: changes to a reading list."""

from collections.abc import Callable, Sequence
from dataclasses import replace

from bot.commands import rating
from bot.commands.reading_list import MAX_NOTE, tags_in, tags_of
from bot.commands.request import PAPER, TO, Command, Option, Request, whose
from bot.commands.saved import SAVED
from bot.commands.undo import with_undo
from bot.model.cards import title_link
from bot.model.errors import Refusal
from bot.model.places import Place
from bot.model.replies import Line, Reply, command, line
from bot.store.reading_lists import Entry, Mark, MarkKind, MarksChanged
from bot.store.undo import EarlierRatings
from recommender import Paper
from recommender.papers.text import shorten

MAX_TAGS = 20
MAX_TAG = 40
_CLEARS = ("none", "-")


def save(request: Request) -> Reply:
    return rating.with_papers(request, "save", _save)


def unsave(request: Request) -> Reply:
    return rating.with_papers(request, "unsave", _unsave)


def read(request: Request) -> Reply:
    return rating.with_papers(request, "read", _read)


def _save(request: Request, papers: list[Paper]) -> Reply:
    """Tagging a paper that is on the list is no second save, so it teaches nothing."""
    place, ids = _list_for(request, papers), [paper.id for paper in papers]
    annotates = bool(request.text("tags") or request.text("note"))
    taught = None if request.text("to") else request.rates_for or request.caller.channel
    if not (annotates or place.is_channel):
        return rating.rated(request, papers, "save", taught)
    listed = _listed(request, place, ids)
    if annotates and _only_removes(request) and len(listed) < len(ids):
        raise Refusal(f"That is not on {whose(place)} reading list, so it has no tag or note.")

    def edit(id_: str, entry: Entry) -> list[Mark]:
        marks = _with_note(request, id_, _with_tags(request, id_, entry.marks))
        is_theirs = any(m.member == request.caller.member.key for m in entry.of_kind("listed"))
        return marks + [_mark(request, id_, "listed")] * (place.is_channel and not is_theirs)

    changed = request.store.reading_lists.change(place, ids, edit)
    new = [] if place.is_channel else [paper for paper in papers if paper.id not in listed]
    earlier = request.store.undo.ratings(request.caller.member, ids, ["save"] if new else [])
    effect = rating.record(request, new, "save", taught) if new else ""
    entries = request.store.reading_lists.entries(place, ids)
    lines: list[Line] = []
    for paper in papers:
        entry = entries.get(paper.id, Entry())
        lines.append(line(f"🔖 {'Updated' if paper.id in listed else 'Saved'} ", title_link(paper)))
        if entry.tags or request.text("tags"):
            lines.append(line(shorten(tags_of(entry.tags), 150) or "No tags."))
    if note := request.text("note"):
        lines.append(line("Your note is gone." if note.lower() in _CLEARS else f"Note: {note}"))
    footer = line(effect or f"That is on {whose(place)} reading list.")
    return with_undo(request, Reply(tuple(lines), footer=footer), replace(earlier, marks=changed))


def _unsave(request: Request, papers: list[Paper]) -> Reply:
    place, member = request.place(), request.caller.member.key
    if not place.is_channel:
        reply, here = rating.take_back(request, papers, ["save"]), request.caller.channel
        if not (here and _listed(request, here, [paper.id for paper in papers])):
            return reply
        how = command("unsave PAPER to:channel")
        return replace(
            reply, footer=line("It is still on this channel's list; ", how, " takes it off.")
        )
    may_remove_any, ids = request.may_change(place), [paper.id for paper in papers]
    listed = _listed(request, place, ids)

    def edit(id_: str, entry: Entry) -> list[Mark]:
        others = {*entry.added, *(mark.member for mark in entry.of_kind("note"))} - {member}
        if others and not may_remove_any:
            raise Refusal(
                "Others put that on this channel's list or wrote a note on it, so taking it off "
                "is for whoever manages the channel."
            )
        return [Mark(id_, "removed", "", "", request.now)] if entry.saves else []

    def said(paper: Paper) -> Line:
        state = "is off" if paper.id in listed else "is not on"
        return line(title_link(paper), f" {state} this channel's reading list.")

    changed = request.store.reading_lists.change(place, [i for i in ids if i in listed], edit)
    return _undoable(request, papers, said, changed)


def _read(request: Request, papers: list[Paper]) -> Reply:
    """A paper that is read joins the list without a save, since reading it is no praise."""
    place, is_read = _list_for(request, papers), request.text("state") != "unread"

    def edit(id_: str, entry: Entry) -> list[Mark]:
        marks = [mark for mark in entry.marks if is_read or mark.kind != "read"]
        marks += [_mark(request, id_, "read")] * (is_read and not entry.is_read)
        return marks + [_mark(request, id_, "listed")] * (not entry.added)

    def said(paper: Paper) -> Line:
        state = "✅ Read" if is_read else "🔖 Unread"
        return line(f"{state}, on {whose(place)} reading list: ", title_link(paper))

    changed = request.store.reading_lists.change(place, [paper.id for paper in papers], edit)
    return _undoable(request, papers, said, changed)


def _list_for(request: Request, papers: Sequence[Paper]) -> Place:
    place, ids = request.place(), [paper.id for paper in papers]
    if place.is_channel and len(request.store.papers.visible(ids, None)) < len(ids):
        raise Refusal("A paper that only your own upload knows can't go on a channel's list.")
    return place


def _listed(request: Request, place: Place, ids: Sequence[str]) -> set[str]:
    return {id_ for id_, e in request.store.reading_lists.entries(place, ids).items() if e.added}


def _undoable(
    request: Request, papers: Sequence[Paper], said: Callable[[Paper], Line], changed: MarksChanged
) -> Reply:
    reply = Reply(tuple(map(said, papers)))
    earlier = EarlierRatings(tuple(paper.id for paper in papers), (), (), marks=changed)
    return with_undo(request, reply, earlier) if changed.added or changed.removed else reply


def _mark(request: Request, paper_id: str, kind: MarkKind, text: str = "") -> Mark:
    return Mark(paper_id, kind, text, request.caller.member.key, request.now)


def _only_removes(request: Request) -> bool:
    tags = (tag.lower() for tag in tags_in(request.text("tags")))
    clears_note = request.text("note").lower() in ("", *_CLEARS)
    return clears_note and all(tag in _CLEARS or tag.startswith("-") for tag in tags)


def _with_tags(request: Request, paper_id: str, marks: list[Mark]) -> list[Mark]:
    tags = {mark.text.casefold(): mark for mark in marks if mark.kind == "tag"}
    for tag in tags_in(request.text("tags")):
        if tag.lower() in _CLEARS:
            tags = {}
        elif tag.startswith("-"):
            tags.pop(tag[1:].removeprefix("#").casefold(), None)
        elif len(tag) > MAX_TAG:
            raise Refusal(f"A tag has up to {MAX_TAG} characters; part several with commas.")
        else:
            tags.setdefault(tag.casefold(), _mark(request, paper_id, "tag", tag))
    others = [mark for mark in marks if mark.kind != "tag"]
    if len(tags) > max(MAX_TAGS, len(marks) - len(others)):  # A merge may have brought more.
        raise Refusal(f"A paper has up to {MAX_TAGS} tags; tags:-old takes one off.")
    return [*others, *tags.values()]


def _with_note(request: Request, paper_id: str, marks: list[Mark]) -> list[Mark]:
    """On a channel's list, each member has a note of their own."""
    note, member = request.text("note"), request.caller.member.key
    if len(note) > MAX_NOTE:
        raise Refusal(f"That note is {len(note):,} characters long; keep it to {MAX_NOTE}.")
    kept = [mark for mark in marks if not (note and (mark.kind, mark.member) == ("note", member))]
    return kept + [_mark(request, paper_id, "note", note)] * (note.lower() not in ("", *_CLEARS))


COMMANDS = (
    Command(
        "save",
        "Put a paper on your reading list, as 🔖 does, or give it tags and a note",
        save,
        (
            PAPER,
            Option("tags", "Tags to add, parted by commas; -tag takes one off, and none all"),
            Option("note", "A note, in place of your last; none removes it"),
            TO,
        ),
    ),
    Command("unsave", "Take a paper off your reading list", unsave, (PAPER, TO)),
    Command(
        "read",
        "Mark a paper as read",
        read,
        (PAPER, Option("state", "What it is (default read)", choices=("read", "unread")), TO),
    ),
    SAVED,
)
