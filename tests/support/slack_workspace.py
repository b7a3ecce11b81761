"""The state of a made-up Slack workspace, and the Web API methods that act on it."""

import itertools
import time

from tests.support.slack_limits import message_problems, unfurl_problems, view_problems
from tests.support.slack_messages import Channel, Message

TEAM, BOT_USER, BOT_ID = "T0LAB", "U0OWL", "B0OWL"

METHOD_SCOPES = {
    "chat.postMessage": "chat:write",
    "chat.postEphemeral": "chat:write",
    "chat.update": "chat:write",
    "chat.unfurl": "links:write",
    "conversations.open": "im:write",
    "files.getUploadURLExternal": "files:write",
    "files.completeUploadExternal": "files:write",
    "reactions.add": "reactions:write",
    "reactions.get": "reactions:read",
    "users.info": "users:read",
}


class SlackError(Exception):
    def __init__(self, code, **more):
        super().__init__(code)
        self.body = {"ok": False, "error": code, **more}


class Workspace:
    """A method named ``api_x_y`` serves ``x.y``."""

    def __init__(self, scopes):
        self.scopes = set(scopes)
        self.users = {}
        self.channels = {}
        self.homes = {}
        self.modals = {}
        """By member, the window that is open."""
        self.shown = []
        """The bot's messages, again each time that one is replaced."""
        self.violations = []
        """Every breach of Block Kit's limits."""
        self.url = ""
        self.enterprise = None
        self._triggers = {}
        self._files = {}
        self._numbers = itertools.count(1)
        self._last_ts = 0

    def new_id(self, prefix):
        return f"{prefix}{next(self._numbers):08d}"

    def add_member(self, name, admin=False, tz="UTC", team=TEAM):
        id_ = self.new_id("U")
        self.users[id_] = {"id": id_, "name": name, "team_id": team, "is_admin": admin, "tz": tz}
        return id_

    def add_channel(self, name, kind="channels", has_bot=True):
        channel = Channel(self.new_id("D" if kind == "im" else "C"), name, kind, has_bot)
        self.channels[channel.id] = channel
        return channel.id

    def direct(self, user):
        """The id of a member's direct message with the bot."""
        found = (c.id for c in self.channels.values() if (c.kind, c.name) == ("im", user))
        return next(found, None) or self.add_channel(user, "im")

    def posts(self, channel):
        """What the bot has posted for all to see, threads included, oldest first."""
        messages = self.channels[channel].messages
        return [m for m in messages if m.user == BOT_USER and not m.only_for]

    def store(self, channel, user, **fields):
        self._last_ts = max(self._last_ts + 1, time.time_ns() // 1000)
        message = Message(
            channel, "{}.{:06d}".format(*divmod(self._last_ts, 10**6)), user, **fields
        )
        self.channels[channel].messages.append(message)
        if user == BOT_USER:
            self.shown.append(message)
        return message

    def post(self, channel, given, **fields):
        self.check(message_problems(given), "invalid_blocks")
        fields |= {key: given[key] for key in ("text", "blocks", "thread_ts") if given.get(key)}
        unfurls = given.get("unfurl_links") is not False or given.get("unfurl_media") is not False
        return self.store(channel, BOT_USER, unfurls=unfurls, **fields)

    def check(self, problems, code):
        self.violations += problems
        if problems:
            raise SlackError(code, errors=problems)

    def need(self, scope):
        if scope and scope not in self.scopes:
            raise SlackError("missing_scope", needed=scope, provided=",".join(self.scopes))

    def new_trigger(self, user):
        trigger = self.new_id("trigger")
        self._triggers[trigger] = (user, time.monotonic() + 3)
        return trigger

    def as_json(self, message, with_metadata=False):
        shown = {"type": "message", "ts": message.ts, "user": message.user, "text": message.text}
        replies = [m.ts for m in self._listed(message.channel) if m.thread_ts == message.ts]
        metadata = message.metadata
        optional = {
            "bot_id": BOT_ID if message.user == BOT_USER else None,
            "blocks": message.blocks,
            "attachments": [
                {"is_app_unfurl": True, "bot_id": BOT_ID, "app_unfurl_url": url, "blocks": c.blocks}
                for url, c in message.cards.items()
            ],
            "thread_ts": message.thread_ts or (replies and message.ts),
            "latest_reply": replies and replies[-1],
            "metadata": metadata
            and (metadata if with_metadata else {"event_type": metadata["event_type"]}),
            "reactions": [
                {"name": name, "users": users, "count": len(users)}
                for name, users in message.reactions.items()
                if users
            ],
        }
        return shown | {key: value for key, value in optional.items() if value}

    def announce(self, event):
        """The bot's own acts come back to it as events; the server overrides this."""

    def reaction_event(self, user, message, name, added=True):
        users = message.reactions.setdefault(name, [])
        users[:] = [other for other in users if other != user] + [user] * added
        return {
            "type": "reaction_added" if added else "reaction_removed",
            "user": user,
            "reaction": name,
            "item_user": message.user,
            "item": {"type": "message", "channel": message.channel, "ts": message.ts},
        }

    def api_auth_test(self, given):
        me = {"user": "paperowl", "user_id": BOT_USER, "bot_id": BOT_ID}
        me |= {"enterprise_id": self.enterprise} if self.enterprise else {}
        return {"url": "https://lab.example/", "team": "Lab", "team_id": TEAM, **me}

    def api_users_info(self, given):
        if given["user"] not in self.users:
            raise SlackError("user_not_found")
        return {"user": self.users[given["user"]]}

    def api_conversations_open(self, given):
        if self.api_users_info({"user": given["users"]})["user"].get("deleted"):
            raise SlackError("user_disabled")
        return {"channel": {"id": self.direct(given["users"])}}

    def api_conversations_info(self, given):
        channel = self._channel(given["channel"], as_member=False)
        self.need(f"{channel.kind}:read")
        return {"channel": {"id": channel.id, "name": channel.name, "is_member": channel.has_bot}}

    def api_conversations_history(self, given):
        channel = self._channel(given["channel"])
        self.need(f"{channel.kind}:history")
        return self._page([m for m in self._listed(channel.id)[::-1] if not m.thread_ts], given)

    def api_conversations_replies(self, given):
        channel = self._channel(given["channel"])
        self.need(f"{channel.kind}:history")
        self._message(channel.id, given["ts"], "thread_not_found")
        thread = [m for m in self._listed(channel.id) if given["ts"] in (m.ts, m.thread_ts)]
        return self._page(thread, given)

    def api_chat_postMessage(self, given):
        channel = self._writable(given["channel"])
        if given.get("thread_ts"):
            self._message(channel.id, given["thread_ts"], "cannot_reply_to_message")
        message = self.post(channel.id, given, metadata=given.get("metadata"))
        shown = self.as_json(message, with_metadata=True)
        if channel.kind == "im":
            self.announce(shown | {"channel": channel.id, "channel_type": "im"})
        return {"channel": channel.id, "ts": message.ts, "message": shown}

    def api_chat_postEphemeral(self, given):
        channel = self._writable(given["channel"])
        return {"message_ts": self.post(channel.id, given, only_for=given["user"]).ts}

    def api_chat_update(self, given):
        message = self._message(given["channel"], given["ts"])
        self.check(message_problems(given), "invalid_blocks")
        message.text, message.blocks = given["text"], given["blocks"]
        return {"channel": message.channel, "ts": message.ts}

    def api_chat_unfurl(self, given):
        """It needs no membership. A second call changes a link's card, and adds none."""
        if (channel := self.channels.get(given["channel"])) is None:
            raise SlackError("cannot_find_channel")
        message = next((m for m in channel.messages if m.ts == given["ts"]), None)
        if message is None:
            raise SlackError("cannot_find_message")
        for url, unfurl in given["unfurls"].items():
            if f"<{url}>" not in message.text and f"<{url}|" not in message.text:
                self.check([f"{url} is not in the message"], "cannot_unfurl_message")
            self.check(unfurl_problems(unfurl["blocks"]), "invalid_blocks")
            card = Message(channel.id, message.ts, BOT_USER, thread_ts=message.thread_ts, link=url)
            card.blocks, message.cards[url] = unfurl["blocks"], card
            self.shown.append(card)
        return {}

    def api_reactions_add(self, given):
        message = self._message(given["channel"], given["timestamp"])
        if BOT_USER in message.reactions.get(given["name"], []):
            raise SlackError("already_reacted")
        self.announce(self.reaction_event(BOT_USER, message, given["name"]))
        return {}

    def api_reactions_get(self, given):
        message = self._message(given["channel"], given["timestamp"])
        return {"type": "message", "channel": message.channel, "message": self.as_json(message)}

    def api_views_publish(self, given):
        self.homes[given["user_id"]] = self._view(given)
        return {}

    def api_views_open(self, given):
        user, expires = self._triggers.pop(given["trigger_id"], (None, 0))
        if time.monotonic() > expires:
            raise SlackError("expired_trigger_id")
        self.modals[user] = self._view(given)
        return {"view": self.modals[user]}

    def api_views_update(self, given):
        for user, view in self.modals.items():
            if view["id"] == given["view_id"]:
                self.modals[user] = self._view(given) | {"id": view["id"]}
                return {"view": self.modals[user]}
        raise SlackError("not_found")

    def api_files_getUploadURLExternal(self, given):
        if not int(given["length"]):
            raise SlackError("missing_argument")
        id_ = self.new_id("F")
        self._files[id_] = (given["filename"], None)
        return {"file_id": id_, "upload_url": f"{self.url}/upload/{id_}"}

    def api_files_completeUploadExternal(self, given):
        channel = self._writable(given["channel_id"])
        self.store(channel.id, BOT_USER, files=dict(self._files[f["id"]] for f in given["files"]))
        return {"files": given["files"]}

    def _view(self, given):
        self.check(view_problems(given["view"]), "invalid_arguments")
        blocks = [{"block_id": self.new_id("b")} | block for block in given["view"]["blocks"]]
        return given["view"] | {"id": self.new_id("V"), "team_id": TEAM, "blocks": blocks}

    def _listed(self, channel):
        return [m for m in self.channels[channel].messages if not m.only_for]

    def _channel(self, id_, as_member=True):
        channel = self.channels.get(self.direct(id_) if id_ in self.users else id_)
        if channel is None or (channel.kind != "channels" and not channel.has_bot):
            raise SlackError("channel_not_found")
        if as_member and not channel.has_bot:
            raise SlackError("not_in_channel")
        return channel

    def _writable(self, id_):
        channel = self._channel(id_)
        if channel.refusal:
            raise SlackError(channel.refusal)
        return channel

    def _message(self, channel, ts, otherwise="message_not_found"):
        for message in reversed(self._listed(self._channel(channel).id)):
            if message.ts == ts:
                return message
        raise SlackError(otherwise)

    def _page(self, messages, given):
        messages = [m for m in messages if float(m.ts) > float(given.get("oldest", 0))]
        start = int(given.get("cursor") or 0)
        end = start + min(int(given.get("limit", 100)), 999)
        with_metadata = given.get("include_all_metadata") in (True, "1", "true")
        page = {"messages": [self.as_json(m, with_metadata) for m in messages[start:end]]}
        if end < len(messages):
            return page | {"has_more": True, "response_metadata": {"next_cursor": str(end)}}
        return page | {"has_more": False}
