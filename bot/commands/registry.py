"""Every command and button action. A command listed here reaches every platform."""

from bot.commands import (
    account,
    conference,
    details,
    group,
    interests,
    library,
    lists,
    own_papers,
    rating,
    recommending,
    rules,
    saving,
    searching,
    sources,
    status,
    subscribing,
    trending,
    undo,
    voting,
    zotero,
)
from bot.commands.request import Actions, Command, Option, Request
from bot.digests.compose import ARXIV_THANKS, HOW_TO_REACT
from bot.model.errors import Refusal
from bot.model.replies import OPEN_FORM, Button, Line, Reply, command, line, strong
from recommender.papers.text import shorten

_MODULES = {
    "Ask": (searching, recommending, details, trending),
    "Teach": (rating, library, own_papers, zotero),
    "Keep": (saving,),
    "Digests": (subscribing, sources),
    "Steer": (interests, rules),
    "Together": (group, voting, conference),
    "More": (status, account),
}
SECTIONS: dict[str, list[Command]] = {
    title: [known for module in modules for known in module.COMMANDS]
    for title, modules in _MODULES.items()
}


def help_(request: Request) -> Reply:
    if name := request.text("command").lower().lstrip("/"):
        found = [c for c in COMMANDS.values() if name in (c.name, c.name.partition(" ")[0])]
        if not found:
            raise Refusal(
                f"There is no command “{shorten(name, 40)}”; ", command("help"), " lists them."
            )
        return Reply(tuple(row for known in found for row in _explained(known)))
    lines = [
        line("🦉 ", strong("I find research papers, and learn what you like.")),
        line(
            "Write to me in plain words: “what's new in diffusion LLMs this week”, "
            "then “save the second”, or “send me 3 papers on robotics every Monday”."
        ),
        line(HOW_TO_REACT),
    ]
    for title, commands in SECTIONS.items():
        first, *others = dict.fromkeys(known.name.partition(" ")[0] for known in commands)
        lines.append(line(strong(f"{title}:"), " ", command(first), *(f", {n}" for n in others)))
    lines.append(line(command("help subscribe"), " explains any of them."))
    starts = (Button("My picks", "recommend"), Button("Set up a digest", OPEN_FORM))
    return Reply(tuple(lines), footer=line(ARXIV_THANKS), buttons=starts)


def _explained(known: Command) -> list[Line]:
    rows = [line(command(known.usage), f" {known.help}")]
    for option in known.options:
        choices = f" ({', '.join(option.choices)})" if option.choices else ""
        name = option.name.upper() if option.positional else option.name
        rows.append(line("• ", strong(f"{name}:"), f" {option.help}{choices}"))
    return rows


HELP = Command(
    "help", "What I can do", help_, (Option("command", "A command to explain", positional=True),)
)
COMMANDS: dict[str, Command] = {
    known.name: known for known in (*(c for section in SECTIONS.values() for c in section), HELP)
}

# An action is a name and its arguments, separated by spaces. Old messages keep their buttons
# for good, so an action's shape never changes.
ACTIONS: Actions = {
    **lists.ACTIONS,
    **recommending.ACTIONS,
    **details.ACTIONS,
    **library.ACTIONS,
    **zotero.ACTIONS,
    **own_papers.ACTIONS,
    **trending.ACTIONS,
    **undo.ACTIONS,
    **rating.ACTIONS,
    **voting.ACTIONS,
    **account.ACTIONS,
}
