"""import: teaching the bot from papers that a member already knows."""

from dataclasses import replace

from bot.commands.coverage import field_not_covered
from bot.commands.lists import LENGTH, show
from bot.commands.request import Actions, Command, Option, Request
from bot.model.errors import Refusal
from bot.model.picks import pick
from bot.model.replies import File, Line, Reply, command, counted, line, strong
from recommender.formats import UPLOAD_LIMITS, Reading, read_bytes
from recommender.papers.text import shorten

MAX_PRIVATE = 20_000
_SKIPPED_SHOWN = 5


def import_library(request: Request) -> Reply:
    file, member = request.arguments["file"], request.caller.member
    if not isinstance(file, File):
        raise Refusal("Send the library as a file: BibTeX, RIS, .nbib, a sheet or a list of links.")
    if (held := request.store.papers.count(member)) >= MAX_PRIVATE:
        raise Refusal(
            f"I hold {counted(held, 'paper')} for you alone, and take no more files from ",
            *(f"{MAX_PRIVATE:,} on; ", command("mydata delete"), " lets you start afresh."),
        )
    reading = read_bytes(file.content, shorten(file.name, 80), UPLOAD_LIMITS)
    ids = list(dict.fromkeys(request.store.intake.add(reading.papers, owner=member).ids))
    repeats = len(reading.papers) - len(ids)
    liked = request.store.ratings.like_all(member, ids)
    public = request.store.papers.visible(ids, None)
    matched = sum(id_ in public for id_ in ids)
    heading = [
        line(
            "📚 ",
            strong(shorten(file.name, 80)),
            f": {matched:,} matched in the catalogue, {len(ids) - matched:,} added for you alone, ",
            f"{len(reading.skipped):,} skipped. That makes {counted(liked, 'new like')}.",
        ),
        *([line(f"• {counted(repeats, 'entry', 'entries')} repeated another.")] if repeats else []),
        *_skipped(reading),
    ]
    added = request.store.papers.fetch([id_ for id_ in ids if id_ not in public]).values()
    if bare := sum(bool(paper.identifiers) and not paper.abstract for paper in added):
        when = "once I am online" if request.services.settings.offline else "in the background"
        heading.append(line(f"• I will look up {counted(bare, 'missing abstract')} {when}."))
    picker = request.services.picker
    profile = picker.profile(member)
    picks = [pick(hit) for hit in picker.best(profile, LENGTH)] if profile.has_taste else []
    if picks:
        reply = show(request, [*heading, line(strong("Recommended for you"))], picks)
    elif (
        profile.has_taste and not matched and any(p.abstract or not p.title_is_label for p in added)
    ):
        reply = Reply((*heading, field_not_covered(request)))
    else:
        reply = Reply((*heading, line("No other paper here is close to your library yet.")))
    if len(reading.skipped) <= _SKIPPED_SHOWN:
        return reply
    report = "".join(f"{skip.entry}: {skip.reason}\n" for skip in reading.skipped)
    return replace(reply, files=(File("skipped.txt", report.encode()),))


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
        (Option("file", "Up to 10 MB and 10,000 entries", "file", required=True, positional=True),),
    ),
)
ACTIONS: Actions = {}
