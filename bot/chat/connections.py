"""Zotero, imports, sources and citation alerts in plain words."""

from dataclasses import replace

from bot.catalogue.resolver import by_id
from bot.chat.changes import ask, prepared, rule_question, to_of
from bot.chat.conversation import InView
from bot.chat.follow_ups import meant, meant_for_channel, personal
from bot.chat.intents import Intent
from bot.commands.library import described, import_named
from bot.commands.request import Request, whom, whose
from bot.commands.which_digest import name_given
from bot.model.errors import Refusal
from bot.model.replies import Reply, command, line, strong
from bot.store.conversations import Call
from recommender.papers.text import shorten


def key(request: Request, intent: Intent, view: InView) -> Reply:
    """The intent does not hold the key, so nothing here can pass it on."""
    lines = [line("🔑 That looks like a Zotero key, so I have neither used nor kept your message.")]
    if request.caller.overheard:
        lines.append(line("Others can read it here: delete it on zotero.org, and make a new one."))
    how = personal(request, "zotero link")
    return replace(how, lines=(*lines, *how.lines))


def zotero(request: Request, intent: Intent, view: InView) -> Reply:
    options = dict(intent.options)
    name = f"zotero {options.pop('do')}"
    _confide_own(request, intent)
    if name == "zotero sync" or (name == "zotero link" and options.keys() <= {"to"}):
        return personal(request, name, options)  # Neither changes what is linked.
    if name == "zotero unlink":
        request.arguments = options
        place = request.place()
        if (library := request.store.zotero.of(place)) is None:
            return personal(request, name, options)
        said = line(
            "I will unlink ", strong(library.name), f", and drop its likes for {whom(place)}."
        )
        return ask(request, [said], Call(name, options))
    place = prepared(request, name, options)
    lines = []
    if "library" in options or "collection" in options:
        which = (
            f"the collection “{options['collection']}”"
            if "collection" in options
            else "that library"
        )
        lines.append(
            line(f"I will link {which} from Zotero; its papers become likes for {whom(place)}.")
        )
    if "saves" in options:
        lines.append(
            line("🔖 will add papers to the Zotero collection ", strong(options["saves"]), ".")
        )
    return ask(request, lines, Call(name, options))


def unimport(request: Request, intent: Intent, view: InView) -> Reply:
    _confide_own(request, intent)
    request.arguments = intent.options
    made = import_named(request, intent.options["undo"])
    said = line(f"I will undo the import of {described(request, made)}.")
    # By its token, since another import may come before the answer.
    return ask(request, [said], Call("import", {**intent.options, "undo": made.token}))


def source(request: Request, intent: Intent, view: InView) -> Reply:
    is_added, options = intent.act == "add_source", dict(intent.options)
    if not options.get("source"):
        raise Refusal("Say which source; ", command("help sources"), " gives the kinds.")
    name = "sources add" if is_added else "sources remove"
    options["to"] = to_of(request, options)
    place = prepared(request, name, options)
    digest = name_given(request, place)
    whose_sources = f"the sources of {whose(place)} digest" + f" “{digest}”" * bool(digest)
    verb, where = ("add", "to") if is_added else ("remove", "from")
    said = line(
        f"I will {verb} ", strong(shorten(options["source"], 200)), f" {where} {whose_sources}."
    )
    return ask(request, [said], Call(name, options))


def citation_alert(request: Request, intent: Intent, view: InView) -> Reply:
    verb, _, what = intent.act.partition("_")
    if what == "cited":
        request.confide()
        return rule_question(request, verb, {"who": "my citations", "to": "me"})
    find = meant_for_channel if intent.options.get("to") == "channel" else meant
    who = "; ".join(by_id(paper.id) for paper in find(request, intent, view))
    kind = {"kind": "paper"} if verb == "follow" else {}
    return rule_question(request, verb, {**intent.options, **kind, "who": who})


def _confide_own(request: Request, intent: Intent) -> None:
    """A question about the channel stays there, since a direct message cannot answer it."""
    if intent.options.get("to") != "channel":
        request.confide()
