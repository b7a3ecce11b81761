"""import: teaching the bot from papers that a member already knows, and taking that back."""

from dataclasses import replace
from datetime import timedelta

from bot.commands.coverage import field_not_covered
from bot.commands.library_lines import TEACHES_CHANNEL, check_may_remove, taken_back
from bot.commands.lists import LENGTH, show
from bot.commands.request import TO, Actions, Command, Option, Request, whom
from bot.model.errors import Refusal
from bot.model.picks import pick
from bot.model.places import Place
from bot.model.replies import Button, File, Line, Reply, Span, command, counted, line, say, strong
from bot.model.zones import describe_day
from bot.store.imports import Import
from recommender import Paper
from recommender.formats import UPLOAD_LIMITS, Reading, read_bytes
from recommender.papers.text import shorten

MAX_PRIVATE = 20_000
MAX_IMPORTS = 100
_SKIPPED_SHOWN = 5
_LISTED = 10
_WITH_BUTTONS = 5
_FILE_AWAITED = timedelta(minutes=10)
_HOW_TO_SEND = {
    "slack": line("Send me the file in a direct message"),
    "discord": line("Attach the file to ", command("import")),
    "terminal": line("Write ", command("import PATH")),
}
_FORMATS = ": BibTeX, RIS, .nbib, a sheet or a list of links."


def import_library(request: Request) -> Reply:
    request.confide()
    if isinstance(file := request.arguments.get("file"), File):
        return _import(request, file, _place_for_file(request))
    place, member = request.place(), request.caller.member
    verb, _, rest = request.text("file").partition(" ")  # In a line, the colon may be left out.
    which = request.text("undo") or ((rest or "list") if verb.lower() == "undo" else "")
    if which.lower() == "list":
        return _listed(request, place, [])
    if which:
        return _undo(request, import_named(request, which))
    how = [line(*_HOW_TO_SEND[member.platform], _FORMATS)]
    if place.is_channel and member.platform == "slack":
        request.check_may_change(place)
        request.store.scratch.replace([_awaited(member)], _FILE_AWAITED, place.key, member)
        how.append(line("The next one that you send, within ten minutes, is for this channel."))
    return _listed(request, place, how)


def undo_pressed(request: Request, token: str) -> Reply:
    made = request.store.imports.get(token)
    if made is None or (
        made.member != request.caller.member and made.place != request.caller.channel
    ):
        raise Refusal("That import is undone already, or was not yours.")
    request.confide()
    return replace(_undo(request, made), replaces=True)


def _place_for_file(request: Request) -> Place:
    """On Slack a file comes by direct message, after the command that names the channel."""
    member = request.caller.member
    awaited = request.store.scratch.take(_awaited(member), member)
    if awaited and not request.text("to"):
        return Place.from_key(awaited)
    return request.changeable_place()


def _awaited(member: Place) -> str:
    return f"import-for:{member.key}"


def _import(request: Request, file: File, place: Place) -> Reply:
    store, name = request.store, shorten(file.name, 80)
    alone = "the channel alone" if place.is_channel else "you alone"
    way_out = (_undoing("list", place), " lists those to undo.")
    if (held := store.papers.count(place)) >= MAX_PRIVATE:
        raise Refusal(
            f"I hold {counted(held, 'paper')} for {alone}, and take no more files from ",
            *(f"{MAX_PRIVATE:,} on; ", *way_out),
        )
    if len(store.imports.of(place)) >= MAX_IMPORTS:
        raise Refusal(f"I keep up to {MAX_IMPORTS} imports, and take no more files; ", *way_out)
    reading = read_bytes(file.content, name, UPLOAD_LIMITS)
    ids = list(dict.fromkeys(store.intake.add(reading.papers, owner=place).ids))
    repeats = len(reading.papers) - len(ids)
    member = request.caller.member
    made, liked = store.imports.add(member, place, file.name, ids) if ids else (None, 0)
    public = store.papers.visible(ids, None)
    matched = sum(id_ in public for id_ in ids)
    heading = [
        line(
            "📚 ",
            strong(name),
            f": {matched:,} matched in the catalogue, {len(ids) - matched:,} added for {alone}, ",
            f"{len(reading.skipped):,} skipped. That makes {counted(liked, 'new like')}.",
        ),
        *([TEACHES_CHANNEL] if place.is_channel else []),
        *([line(f"• {counted(repeats, 'entry', 'entries')} repeated another.")] if repeats else []),
        *_skipped(reading),
    ]
    added = list(store.papers.fetch([id_ for id_ in ids if id_ not in public]).values())
    if bare := sum(bool(paper.identifiers) and not paper.abstract for paper in added):
        when = "once I am online" if request.services.settings.offline else "in the background"
        heading.append(line(f"• I will look up {counted(bare, 'missing abstract')} {when}."))
    reply = _with_picks(request, place, heading, [] if matched else added)
    if made:
        undo = Button("Undo import", f"undo-import {made.token}", word="undo")
        reply = replace(reply, buttons=(*reply.buttons, undo))
    if len(reading.skipped) <= _SKIPPED_SHOWN:
        return reply
    report = "".join(f"{skip.entry}: {skip.reason}\n" for skip in reading.skipped)
    return replace(reply, files=(File("skipped.txt", report.encode()),))


def _with_picks(
    request: Request, place: Place, heading: list[Line], unmatched: list[Paper]
) -> Reply:
    """``unmatched`` holds the library's papers, if none of them is in the catalogue."""
    picker = request.services.picker
    profile = picker.profile(place)
    picks = [pick(hit) for hit in picker.best(profile, LENGTH)] if profile.has_taste else []
    if picks:
        title = line(strong(f"Recommended for {'the channel' if place.is_channel else 'you'}"))
        return show(request, [*heading, title], picks, teaches=place if place.is_channel else None)
    if profile.has_taste and any(p.abstract or not p.title_is_label for p in unmatched):
        return Reply((*heading, field_not_covered(request)))
    return Reply((*heading, line("No other paper here is close to your library yet.")))


def _listed(request: Request, place: Place, lines: list[Line]) -> Reply:
    made = request.store.imports.of(place)
    if not made:
        return Reply(tuple(lines)) if lines else _none(place)
    lines = [*lines, line(strong(f"Imported for {whom(place)}"))]
    lines += [line(f"{n}. {described(request, one)}") for n, one in enumerate(made[:_LISTED], 1)]
    buttons = [
        Button(f"Undo {number}", f"undo-import {one.token}")
        for number, one in enumerate(made[:_WITH_BUTTONS], 1)
    ]
    more = f"And {len(made) - _LISTED} earlier. " * (len(made) > _LISTED)
    how = _undoing("1", place)
    footer = line(more, how, " takes one back, by its number or its file's name.")
    return Reply(tuple(lines), footer=footer, buttons=tuple(buttons))


def _undoing(which: str, place: Place) -> Span:
    return command(f"import undo:{which}" + " to:channel" * place.is_channel)


def _none(place: Place) -> Reply:
    return say(f"I know of no import for {whom(place)} that can be undone.")


def described(request: Request, made: Import) -> str:
    first = request.store.imports.first_paper(made)
    paper = first and request.store.papers.fetch([first]).get(first)
    example = f", starting with “{shorten(paper.title, 50)}”" if paper else ""
    return f"{counted(made.papers, 'paper')} on {describe_day(made.at, request.zone)}{example}"


def import_named(request: Request, which: str) -> Import:
    """By number, ``last``, token or file name. Of several with one name, the latest."""
    made = request.store.imports.of(place := request.place())
    if not made:
        raise Refusal(*_none(place).lines[0])
    for number, one in enumerate(made, 1):
        if which.lower() in ("last", str(number), one.token) or one.is_named(which):
            return one
    listing = _undoing("list", place)
    raise Refusal(f"There is no import “{shorten(which, 80)}”; ", listing, " lists them.")


def _undo(request: Request, made: Import) -> Reply:
    check_may_remove(request, made)
    said = line(f"↩️ Undone: the import of {described(request, made)}.")
    gone = request.store.imports.take_back(made)
    if request.conversation.undo.endswith(made.token):
        request.conversation = replace(request.conversation, undo="")
    return Reply((said, *taken_back(gone)))


def _skipped(reading: Reading) -> list[Line]:
    lines = [
        line(f"• Skipped {shorten(skip.entry, 60)}: {shorten(skip.reason, 120)}")
        for skip in reading.skipped[:_SKIPPED_SHOWN]
    ]
    if len(reading.skipped) > _SKIPPED_SHOWN:
        lines.append(line("• skipped.txt lists them all."))
    return lines


COMMANDS = (
    Command(
        "import",
        "Teach me from your library: BibTeX, RIS, EndNote, .nbib, JSON, a sheet or links",
        import_library,
        (
            Option("file", "Up to 10 MB and 10,000 entries", "file", positional=True),
            Option(
                "undo", "Take an import back: its number, its file's name or last; list shows them"
            ),
            TO,
        ),
    ),
)
ACTIONS: Actions = {"undo-import": undo_pressed}
