"""Discord's REST API and gateway on loopback, for tests of the whole process.

async with DiscordStandIn(clock) as discord:
    papers = discord.add_channel(discord.add_guild(), "papers", embed_links=False)
    discord.fail("send", Fault(503, stored=True))  # Routes are named in discord_rest.
    ...  # Start the bot with discord.environment.
    answer = await discord.command(ANN, papers, "subscribe", topics="coral")
"""

import asyncio
import json
from collections import Counter, defaultdict, deque
from dataclasses import dataclass
from functools import partial

import discord as library
from aiohttp import web

from bot.model.clock import system_clock
from tests.support.discord_gateway import Gateway
from tests.support.discord_rest import ROUTES, Refused, Rest
from tests.support.discord_world import (
    DM,
    GROUP_DM,
    INVITED,
    TEXT,
    THREAD,
    Channel,
    Guild,
    Interaction,
    Message,
    member_json,
)
from tests.support.loopback import LoopbackServer, until

TOKEN = "made-up-discord-token.0123456789"
ANN, BEN = 101, 102


@dataclass(frozen=True)
class Fault:
    """``how`` is a status, "drop" for a cut connection, or "delay" for a late true answer."""

    how: int | str
    stored: bool = False
    """Whether the request takes effect first."""
    seconds: float = 0.05
    """The delay, or a 429's ``retry_after``."""
    everywhere: bool = False
    """Whether a 429 is the global limit."""


class DiscordStandIn(LoopbackServer):
    def __init__(self, clock=system_clock):
        self.now = clock
        self.guilds, self.channels, self.interactions = {}, {}, {}
        self.closed_dms = set()
        self.commands = []
        self.installs = self.installs_told = (0, 1)
        """The kinds of install that the application allows, to a server and to a member."""
        self.calls = Counter()
        self.gateway = Gateway(TOKEN, self.guilds)
        self.choose_fault = lambda route: None
        """Asked about each request for which ``fail`` has queued nothing."""
        self._faults = defaultdict(deque)
        self._dms = {}
        self._rest = Rest(self)
        self._last_id = 0

    @property
    def settings(self):
        return {
            name.removeprefix("PAPEROWL_").lower(): value
            for name, value in self.environment.items()
        }

    @property
    def environment(self):
        return {
            "DISCORD_TOKEN": TOKEN,
            "PAPEROWL_DISCORD_API_URL": f"http://{self.address}/api/v10",
            "PAPEROWL_DISCORD_GATEWAY_URL": f"ws://{self.address}/gateway",
        }

    def fail(self, route, *faults):
        """Spoil the next requests to a route. None lets one through."""
        assert route in ROUTES
        self._faults[route].extend(faults)

    def add_guild(self, name="Lab", permissions=INVITED):
        """Guilds made one after another lie on one shard after another."""
        guild = Guild((1_000_000 + len(self.guilds)) << 22, name, permissions)
        self.guilds[guild.id] = guild
        return guild

    def remove_guild(self, guild):
        del self.guilds[guild.id]
        self.gateway.dispatch("GUILD_DELETE", {"id": str(guild.id)}, guild)

    def add_channel(self, guild, name="papers", type=TEXT, **permissions):
        channel = self._add(Channel(self.new_id(), type, name, guild), "CHANNEL_CREATE")
        self.permit(channel, **permissions)
        return channel

    def add_thread(self, parent, name, id=None):
        thread = Channel(id or self.new_id(), THREAD, name, parent.guild, parent)
        parent.threads.append(thread)
        return self._add(thread, "THREAD_CREATE")

    def permit(self, channel, **permissions):
        """Deny the bot the permissions given as False, and no others."""
        channel.denied = library.Permissions(**{k: not v for k, v in permissions.items()}).value
        self.gateway.dispatch("CHANNEL_UPDATE", channel.json(), channel.guild)

    def delete_channel(self, channel):
        del self.channels[channel.id]
        channel.guild.channels.remove(channel)
        self.gateway.dispatch("CHANNEL_DELETE", channel.json(), channel.guild)

    def dm(self, user):
        if user not in self._dms:
            channel = self._dms[user] = Channel(self.new_id(), DM, recipient=user)
            self.channels[channel.id] = channel
        return self._dms[user]

    def elsewhere(self, in_server=True):
        """A server's channel, or a group chat, of which the bot is told nothing."""
        if in_server:
            return Channel(self.new_id(), TEXT, "general", Guild(self.new_id(), "Another lab"))
        return Channel(self.new_id(), GROUP_DM, "friends")

    def say(self, user, channel, text):
        return self.store(channel, user, {"content": text})

    def mention_role(self, user, channel, role):
        """Discord tells the bot of the mention, and withholds the text."""
        return self.store(channel, user, {"mention_roles": [str(role)]})

    def react(self, user, message, emoji, added=True):
        users, guild = message.reactions.setdefault(emoji, set()), message.channel.guild
        if (user in users) == added:
            return
        users ^= {user}
        event = {
            "user_id": str(user),
            "channel_id": str(message.channel.id),
            "message_id": str(message.id),
            "emoji": {"id": None, "name": emoji},
            "type": 0,
        }
        if guild:
            event |= {"guild_id": str(guild.id)} | ({"member": member_json(user)} if added else {})
        self.gateway.dispatch(f"MESSAGE_REACTION_{'ADD' if added else 'REMOVE'}", event, guild)

    def begin_command(self, user, channel, name, /, manager=True, **options):
        interaction = Interaction(self.new_id(), channel, asyncio.get_running_loop().time())
        self.interactions[interaction.id] = interaction
        interaction.bot_absent = channel.id not in self.channels
        target = options.pop("on", None)
        event = interaction.json(user, name, options, manager)
        if target:
            resolved = {"messages": {str(target.id): target.json()}}
            event["data"] = {
                "id": "1",
                "type": 3,
                "name": name,
                "target_id": str(target.id),
                "resolved": resolved,
            }
        if interaction.bot_absent:
            known = next(c for c in self.commands if c["name"] == event["data"]["name"])
            is_offered = 1 in known["integration_types"] and event["context"] in known["contexts"]
            assert is_offered, "Discord does not offer the command there"
        guild = None if interaction.bot_absent else channel.guild
        self.gateway.dispatch("INTERACTION_CREATE", event, guild)
        return interaction

    async def command(self, user, channel, name, /, **options):
        """Use a slash command, or an action ``on`` a message, and wait for its first answer."""
        interaction = self.begin_command(user, channel, name, **options)
        await until(lambda: interaction.answers, what=f"for an answer to /{name}")
        return interaction

    def new_id(self):
        self._last_id = max(self._last_id + 1, library.utils.time_snowflake(self.now()))
        return self._last_id

    def store(self, channel, author, body, id=None):
        message = Message(id or self.new_id(), channel, author, body)
        channel.messages.append(message)
        self.gateway.dispatch("MESSAGE_CREATE", message.json(), channel.guild)
        return message

    def routes(self):
        found = [web.get("/gateway", self.gateway.serve)]
        for name, route in ROUTES.items():
            method, path = route.split()
            found.append(web.route(method, f"/api/v10{path}", partial(_handle, self, name)))
        return found

    def _add(self, channel, event):
        self.channels[channel.id] = channel
        channel.guild.channels.append(channel)
        self.gateway.dispatch(event, channel.json(), channel.guild)
        return channel

    def _perform(self, route, at, body):
        try:
            result = getattr(self._rest, route)(at, body)
        except Refused as refused:
            return _json({"message": refused.message, "code": refused.code}, refused.status)
        return web.Response(status=204) if result is None else _json(result)


async def _handle(discord, route, request):
    at = {**request.query, **request.match_info}
    if "token" not in at and request.headers.get("Authorization") != f"Bot {TOKEN}":
        return _json({"message": "401: Unauthorized", "code": 0}, 401)
    try:
        body = await _body(request)
    except ConnectionError:  # The sender died in mid-request.
        return web.Response(status=400)
    discord.calls[route] += 1
    queued = discord._faults[route]
    fault = queued.popleft() if queued else discord.choose_fault(route)
    perform = partial(discord._perform, route, at, body)
    if fault is None:
        return perform()
    done = perform() if fault.stored else None
    if fault.how == "delay":
        await asyncio.sleep(fault.seconds)
        return done if fault.stored else perform()
    if fault.how == "drop":
        if request.transport:
            request.transport.abort()
        return web.Response(status=500)
    said = {
        "message": "A fault",
        "code": 0,
        "retry_after": fault.seconds,
        "global": fault.everywhere,
    }
    return _json(said, fault.how)


async def _body(request):
    if request.content_type == "multipart/form-data":
        return json.loads((await request.post())["payload_json"])
    return json.loads(await request.read() or "{}")


def _json(data, status=200):
    # discord.py takes no charset here, and retries a 429 only when it has a Via.
    headers = {"Content-Type": "application/json", "Via": "1.1 stand-in"}
    return web.Response(body=json.dumps(data).encode(), status=status, headers=headers)
