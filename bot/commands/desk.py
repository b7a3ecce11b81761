"""Where the platforms hand in what members do. The one place that turns errors into replies."""

import asyncio
import inspect
import logging
import re
from collections import Counter, deque
from collections.abc import Awaitable, Callable, Mapping
from dataclasses import replace
from datetime import datetime, timedelta
from functools import partial

from bot.catalogue.finder import Ambiguous
from bot.commands.asking import choose_among
from bot.commands.group import SHARE
from bot.commands.parsing import MAX_QUERY, check_length, checked, parse_line
from bot.commands.registry import ACTIONS, COMMANDS
from bot.commands.request import Caller, Command, Option, Request, Services, Upload, Value
from bot.digests import compose
from bot.digests.courier import Courier
from bot.digests.postman import Postman
from bot.digests.reactions import Reactions
from bot.errors import Refusal, StoreError
from bot.places import Place
from bot.replies import File, Reply, command, line, say
from bot.schedule import suggest_zones
from recommender import PaperowlError
from recommender.formats import UPLOAD_LIMITS
from recommender.papers.identifiers import find_identifiers
from recommender.papers.text import shorten

log = logging.getLogger(__name__)

Respond = Callable[[Reply], Awaitable[None]]
Handler = Callable[[Request], Reply]

REQUESTS_PER_MINUTE = 60
_SUGGESTIONS = 25
_STILL_INDEXING = line("⏳ I am still indexing new papers, so lists may lack some for a moment.")
_GREETING = re.compile(
    r"((hi|hello|hey)( there)?\W*)?(help( me)?|thanks|thank you|what (can|do) you do"
    r"|(who|what) are you|how (do you|does (this|it)) work|how do i (start|use (this|it|you)))?\W*",
    re.IGNORECASE,
)


class Desk:
    """Acknowledge first, then call this. ``respond`` is awaited once or twice."""

    def __init__(self, services: Services, postman: Postman, reactions: Reactions) -> None:
        self.services = services
        self.postman = postman
        self.reactions = reactions
        self.counts: Counter[str] = Counter()
        self._recent: dict[Place, deque[datetime]] = {}

    async def command(
        self, caller: Caller, known: Command, given: Mapping[str, Value | Upload], respond: Respond
    ) -> None:
        """A command whose options the platform has taken apart."""

        async def prepare() -> Handler:
            values = {name: await _received(value) for name, value in given.items()}
            return partial(_run, known, values)

        await self._serve(caller, prepare, respond)

    async def line(self, caller: Caller, text: str, respond: Respond) -> None:
        """A command as one line of text. Words that are no command search."""

        def handle(request: Request) -> Reply:
            holding = self.services.index.engine.containing
            # A misspelt command may stand in a paper or two; a real word stands in more.
            return _run(*parse_line(text, lambda word: len(holding(word)) > 2), request)

        await self.handle(caller, handle, respond)

    async def message(self, caller: Caller, text: str, respond: Respond) -> None:
        """Plain words addressed to the bot."""

        def handle(request: Request) -> Reply:
            check_length(text, MAX_QUERY)
            if _GREETING.fullmatch(text.strip()):
                return _run(COMMANDS["help"], {}, request)
            if (name := text.strip().lower().lstrip("/")) in COMMANDS:
                return _run(COMMANDS["help"], {"command": name}, request)
            return _run(COMMANDS["search"], {"query": text}, request)

        await self.handle(caller, handle, respond)

    async def share(self, caller: Caller, text: str, respond: Respond) -> None:
        """The message action. Only the links in the text are used."""
        links = " ".join(find_identifiers(text)[:20]) or "none"
        await self.command(caller, SHARE, {"links": links}, respond)

    async def press(self, caller: Caller, action: str, respond: Respond) -> None:
        def handle(request: Request) -> Reply:
            name, *words = action.split(" ")
            try:
                call = inspect.signature(ACTIONS[name]).bind(request, *words)
            except (KeyError, TypeError):
                raise Refusal("That button no longer works; use the command again.") from None
            return ACTIONS[name](*call.args)

        await self.handle(caller, handle, respond)

    async def handle(self, caller: Caller, handler: Handler, respond: Respond) -> None:
        """Run any handler off the event loop, within the caller's limit."""

        async def prepare() -> Handler:
            return handler

        await self._serve(caller, prepare, respond)

    async def suggest(self, member: Place, option: Option, typed: str) -> list[tuple[str, str]]:
        """Labels and values to autocomplete an option with."""
        typed = typed[:200]
        if option.kind == "zone":
            zones = await asyncio.to_thread(suggest_zones, typed, _SUGGESTIONS)
            return [(zone, zone) for zone in zones]
        titled = self.services.store.papers.with_title_words
        papers = await asyncio.to_thread(titled, typed, member, _SUGGESTIONS)
        return [(shorten(paper.title, 95), paper.id) for paper in papers]

    async def first_sight(self, event: str) -> bool:
        """False if this or another process has had the event before."""
        put = self.services.store.scratch.put
        try:
            return await asyncio.to_thread(put, f"event:{event}", timedelta(days=2))
        except StoreError:
            return True  # The handler will meet the same fault, and say so.

    async def greet(self, place: Place) -> None:
        """Introduce the bot where it has just been added, the first time only."""
        draft = compose.welcome(place)
        if await asyncio.to_thread(self.services.store.outbox.add, draft):
            await self.postman.deliver(place)

    async def tick(self) -> None:
        """Plan what is due, and begin to post it."""
        await asyncio.to_thread(self.services.planner.run_due, self.postman.serves)
        await self.postman.start_round()

    async def connected(self, courier: Courier) -> None:
        """Take up what was left unsent, and the reactions that were missed."""
        self.postman.attach(courier)
        for step in (self.postman.start_round, partial(self.reactions.catch_up, courier)):
            try:
                await step()
            except StoreError as error:
                log.error("Catching up failed: %s", error)

    async def _serve(
        self, caller: Caller, prepare: Callable[[], Awaitable[Handler]], respond: Respond
    ) -> None:
        request, outcome = Request(self.services, caller), "answered"
        try:
            self._admit(caller)
            reply = await asyncio.to_thread(_answer, await prepare(), request)
        except Refusal as refusal:
            reply, outcome = Reply((refusal.line,)), "refused"
        except StoreError as error:
            log.error("%s", error)
            reply, outcome = say(f"⚠️ {error}"), "failed"
        except PaperowlError as error:
            reply, outcome = say(shorten(str(error), 600)), "refused"
        except Exception:
            log.exception("A request failed")
            reply, outcome = (
                say("Something went wrong on my side; the log has the cause."),
                "failed",
            )
        self.counts[outcome] += 1
        await respond(reply)
        if request.posts_to and (problem := await self.postman.deliver(request.posts_to)):
            lines = [line(f"⚠️ I could not post. {problem}")]
            if await asyncio.to_thread(self.services.store.subscriptions.get, request.posts_to):
                lines.append(line("The digest waits; ", command("resume"), " tries again."))
            await respond(Reply(tuple(lines)))

    def _admit(self, caller: Caller) -> None:
        if caller.local:
            return
        now = self.services.clock()
        horizon = now - timedelta(minutes=1)
        if len(self._recent) > 1000:
            self._recent = {who: at for who, at in self._recent.items() if at[-1] > horizon}
        times = self._recent.setdefault(caller.member, deque(maxlen=REQUESTS_PER_MINUTE))
        if len(times) == REQUESTS_PER_MINUTE and times[0] > horizon:
            raise Refusal(f"That is over {REQUESTS_PER_MINUTE} requests a minute; wait a moment.")
        times.append(now)


def _run(known: Command, given: Mapping[str, Value], request: Request) -> Reply:
    request.arguments = checked(known, given)
    return known.handler(request)


def _answer(handler: Handler, request: Request) -> Reply:
    is_current = request.services.index.catch_up()
    try:
        reply = handler(request)
    except Ambiguous as several:
        reply = choose_among(request, several)
    return reply if is_current else replace(reply, lines=(*reply.lines, _STILL_INDEXING))


async def _received(value: Value | Upload) -> Value:
    if not isinstance(value, Upload):
        return value
    if value.size > UPLOAD_LIMITS.max_bytes:
        raise Refusal("That file is over the limit of 10 MB; split it, or export fewer fields.")
    return File(value.name, await value.read())
