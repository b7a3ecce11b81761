"""A change asked for in plain words: what would be done, as a question."""

import re
from typing import cast

from bot.chat.intents import Context, Intent
from bot.commands import digest_options, rules
from bot.commands.arguments import checked
from bot.commands.interests import interests_named, topics_in
from bot.commands.proposals import propose
from bot.commands.registry import COMMANDS
from bot.commands.request import Request, whom, whose
from bot.commands.which_digest import MAX_NAME, meant, name_given, own_subscription, titled
from bot.model.errors import Refusal
from bot.model.places import Place
from bot.model.replies import Line, Reply, command, counted, line, strong
from bot.store.conversations import Call
from bot.store.interests import Action
from bot.store.watches import WATCHED_KINDS
from recommender.papers.text import shorten


def subscribe(request: Request, intent: Intent, context: Context) -> Reply:
    query, options = intent.query, dict(intent.options)
    if query.authors and not query.text:
        return rule(request, Intent("follow", query, options={"kind": "author"}), context)
    replaces = options.pop("replace", "")
    if options.pop("further", "") and query.text:
        options.setdefault("name", shorten(query.text.replace('"', ""), MAX_NAME))
    options["to"] = to_of(request, options, is_new=bool(query.text))
    if int(options.get("count", 0)) > digest_options.MAX_SIZE:
        options["layout"] = "thread"
    place = prepared(request, "subscribe", options)
    wanted = digest_options.as_changed(request, place)
    old = request.store.subscriptions.get(place, wanted.name)
    if old and not place.is_channel:
        request.confide()
    unnamed = request.store.interests.topics(place, only_subscribed=True)
    had = list(wanted.topics) if wanted.name else [topic.text for topic in unnamed]
    new = [topic.text for topic in topics_in(_listed(query.text, context))]
    topics = list(dict.fromkeys(new if new and replaces else [*had, *new]))
    if new:
        options["topics"] = ", ".join(topics)

    on = (" on ", strong(shorten(", ".join(topics), 300))) if topics else ()
    verb = "post here" if place.is_channel else "send you"
    size = counted(wanted.size, "paper")
    how = f" {wanted.schedule}" + ", in a thread" * ("layout" in options)
    how += f", as the {wanted.label}" * bool(wanted.name)
    lines = [line(f"{'From now on ' * bool(old)}I will {verb} {size}", *on, f"{how}.")]
    if dropped := [topic for topic in had if topic not in topics]:
        lines.append(line(f"That drops: {shorten(', '.join(dropped), 300)}."))
    if unmet := [n for n in (*query.filters(), query.prefer) if n and not n.startswith("in ")]:
        lines.append(line(f"A digest can't keep to “{', '.join(unmet)}”, so I leave that out."))
    return ask(request, lines, Call("subscribe", options))


def digest(request: Request, intent: Intent, context: Context) -> Reply:
    """Unsubscribe, pause or resume: the member's own digest, unless they have none."""
    options = dict(intent.options)
    request.arguments = options | {"to": to_of(request, options, otherwise="")}
    old = own_subscription(request)
    options["to"] = _to(old.place)
    if old.name and not old.place.is_channel:
        request.confide()
    verb = "end" if intent.act == "unsubscribe" else intent.act
    said = line("I will ", strong(f"{verb} {titled(old)}"), ".")
    others = [("Only pause it", "pause", Call("pause", options))] if verb == "end" else []
    return ask(request, [said], Call(intent.act, options), *others)


def rule(request: Request, intent: Intent, context: Context) -> Reply:
    who = intent.query.text or ", ".join(intent.query.authors)
    who = who if intent.options.get("kind") == "journal" else _listed(who, context)
    if not who:
        raise Refusal(f"Say whom or what to {intent.act}, as in “{intent.act} Ada Lovelace”.")
    options = {**intent.options, "who": who}
    if (
        options.get("kind") == "author" and " " not in who
    ):  # A family name alone, which is asked about.
        del options["kind"]
    return rule_question(request, intent.act, options)


def rule_question(request: Request, verb: str, options: dict[str, str]) -> Reply:
    action, who = cast(Action, verb.removeprefix("un")), options["who"]
    place = prepared(request, verb, options)
    if verb in ("mute", "unfollow") and interests_named(request, place, who):
        said = line("I will drop ", strong(who), f" from {whose(place)} interests.")
        return ask(request, [said], Call("interests remove", {"name": who, "to": _to(place)}))
    if verb != action:
        names = ", ".join(map(rules.named, rules.rules_to_drop(action, request)))
        lines = [line(f"I will {verb} ", strong(names), f" for {whom(place)}.")]
    elif isinstance(wanted := rules.meant(action, request), Reply):
        return wanted
    else:
        lines = [rules.effect(place, one, "will ") for one in wanted]
        needs_digest = verb == "follow" and wanted[0].kind not in WATCHED_KINDS
        if needs_digest and not request.store.subscriptions.at(place):
            start = command("subscribe")
            lines.append(line("To be told, you also need a digest; ", start, " starts one."))
    return ask(request, lines, Call(verb, options))


def to_of(
    request: Request, options: dict[str, str], is_new: bool = False, otherwise: str = "me"
) -> str:
    """Whose digest is meant: the member's own, unless only the channel has such a one."""
    request.arguments = options
    if "to" in options:
        return options["to"]
    member = request.caller.member
    if request.store.subscriptions.get(member, name_given(request, member)):
        return "me"
    other = None if is_new and "name" not in options else meant(request)
    return _to(other.place) if other else otherwise


def prepared(request: Request, name: str, options: dict[str, str]) -> Place:
    """Check now what the command would check, so that nobody agrees to what must fail."""
    request.arguments = checked(COMMANDS[name], options)
    return request.changeable_place()


def ask(request: Request, lines: list[Line], call: Call, *others: tuple[str, str, Call]) -> Reply:
    return propose(request, [*lines, line("Shall I?")], [("Yes", "yes", call), *others])


def _listed(subject: str, context: Context) -> str:
    """ "And" parts two subjects, unless papers use the whole as one."""
    return ", ".join(
        part if context.is_phrase(part) else re.sub(r"(?:^| )(?:and|or|&) ", ", ", part)
        for part in subject.split(", ")
    ).replace(", , ", ", ")


def _to(place: Place) -> str:
    return "channel" if place.is_channel else "me"
