"""Taking a change back."""

import secrets
from collections.abc import Callable
from dataclasses import replace

from bot.commands.request import Actions, Request, whose
from bot.commands.which_digest import check_room, typed
from bot.model.cards import title_link
from bot.model.errors import Refusal
from bot.model.places import Place
from bot.model.replies import Button, Reply, command, counted, line, say
from bot.store.conversations import Conversation
from bot.store.outbox import notice
from bot.store.undo import Earlier, EarlierPreferences, EarlierRatings, Preferences


def with_undo(request: Request, reply: Reply, earlier: Earlier) -> Reply:
    token = request.store.undo.keep(request.caller.member, earlier)
    return replace(reply, buttons=(*reply.buttons, Button("Undo", f"undo {token}", word="undo")))


def remembering_undo(conversation: Conversation, reply: Reply) -> Conversation:
    """So that the word "undo" presses the reply's button for it, if it has one."""
    offered = (button.action for button in reply.buttons if button.word == "undo")
    return replace(conversation, undo=next(offered, conversation.undo))


def undoably(request: Request, place: Place, change: Callable[[], Reply], name: str = "") -> Reply:
    """Make a change to a place's digest, interests, follows or mutes."""
    before = request.store.undo.preferences(place, name)
    reply = change()
    after = request.store.undo.preferences(place, name)
    if before.chosen() == after.chosen():
        return reply
    _tell_channel(request, before, after)
    return with_undo(request, reply, EarlierPreferences(before, after))


def _tell_channel(
    request: Request, before: Preferences, after: Preferences, is_undone: bool = False
) -> None:
    """Others would wonder why a digest has stopped, or comes at another time."""
    old, new, place = before.subscription, after.subscription, after.place
    if not place.is_channel or (old and old.state == "suspended"):  # Nothing gets through there.
        return
    if new is None or new.state == "paused":
        if old is None or (new and old.state == "paused"):
            return
        state, again = ("is paused", "resume") if new else ("has ended", "subscribe")
        how = command(typed(again, old))
        said = line(f"🦉 This channel's {old.label} {state}; ", how, " starts it again.")
    elif (old and old.schedule != new.schedule) or (
        is_undone and not (old and old.state == "active")
    ):
        said = line(f"🦉 This channel's {new.label} now comes {new.schedule}.")
    else:
        return
    request.store.outbox.add(notice(place, f"changed:{secrets.token_hex(8)}", said))
    request.posts_to = place


def undo(request: Request, token: str) -> Reply:
    earlier = request.store.undo.take(request.caller.member, token)
    if earlier is None:
        raise Refusal("That is undone already, is over a day old, or was not your change.")
    request.conversation = replace(request.conversation, undo="")
    if isinstance(earlier, EarlierRatings):
        return replace(_ratings(request, earlier), replaces=True)
    return replace(_preferences(request, earlier), replaces=True)


def _ratings(request: Request, earlier: EarlierRatings) -> Reply:
    request.store.undo.restore_ratings(request.caller.member, earlier)
    if earlier.marks:
        request.store.reading_lists.restore(earlier.marks)
    papers = list(request.store.papers.visible(earlier.papers, request.viewer).values())
    if len(papers) == 1 and not request.caller.overheard:
        return say("↩️ Undone: ", title_link(papers[0]))
    return say(f"↩️ Undone, for {counted(len(earlier.papers), 'paper')}.")


def _preferences(request: Request, earlier: EarlierPreferences) -> Reply:
    wanted, place = earlier.before, earlier.before.place
    request.check_may_change(place)
    now = request.store.undo.preferences(place, wanted.name)
    if now.chosen() != earlier.after.chosen():
        raise Refusal(f"{whose(place).capitalize()} settings have changed since, so I leave them.")
    if old := wanted.subscription:
        if now.subscription is None:
            check_room(request, place)
        served = (now.subscription or old).served
        due_at = old.due_at if old.awaits_first else old.schedule.next_after(request.now, served)
        wanted = replace(wanted, subscription=replace(old, due_at=due_at))
    request.store.undo.restore_preferences(wanted)
    _tell_channel(request, now, wanted, is_undone=True)
    what = f"digest “{wanted.name}” is" if wanted.name else "digest and interests are"
    return say(f"↩️ Undone. {whose(place).capitalize()} {what} as before.")


ACTIONS: Actions = {"undo": undo}
