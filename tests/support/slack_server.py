"""The loopback server behind the Slack stand-in: Web API, sockets, response URLs and faults."""

import asyncio
import json
import time
from collections import defaultdict, deque
from contextlib import suppress
from dataclasses import dataclass, field

from aiohttp import web

from tests.support.slack_limits import message_problems
from tests.support.slack_rates import Rates
from tests.support.slack_workspace import METHOD_SCOPES, SlackError, Workspace

BOT_TOKEN, APP_TOKEN = "xoxb-made-up", "xapp-made-up"

FAULTS = (
    "rate_limited",
    "server_error",
    "dropped",
    "hang",
    "server_error_after",
    "internal_error_after",
    "dropped_after",
    "hang_after",
)
"""One that ends in ``_after`` strikes when the method has done its work."""


@dataclass(eq=False)
class Envelope:
    id: str
    type: str
    payload: dict
    attempt: int = 0
    sent_at: float | None = None
    """None if no socket was open."""
    ack_seconds: float | None = None
    ack_payload: dict | None = None
    answers: list = field(default_factory=list)
    """The messages that came through its response_url."""

    @property
    def acknowledged(self):
        return self.ack_seconds is not None


class SlackServer(Workspace):
    def __init__(self, scopes, port=0):
        super().__init__(scopes)
        self.bot_token, self.app_token = BOT_TOKEN, APP_TOKEN
        self.rates = Rates()
        self.file_origin = ""
        """Where a file's address redirects to, as on Enterprise Grid."""
        self.retry_after = 1
        self.hang_seconds = 3600
        self.chaos = lambda method: None
        """Asked at each call that has no fault waiting; returns a fault or None."""
        self.calls = []
        """Each call's method, and the fault that it met."""
        self.envelopes = {}
        self.sockets = []
        self.connections = 0
        self._port = port
        self._faults = defaultdict(deque)
        self._tickets = set()
        self._responses = {}
        self._changed = asyncio.Event()
        self._tasks = set()

    async def __aenter__(self):
        app = web.Application(client_max_size=64 << 20)
        app.router.add_route("*", "/api/{method}", self._api)
        app.router.add_get("/socket", self._socket)
        app.router.add_post("/respond/{id}", self._respond)
        app.router.add_post("/upload/{id}", self._upload)
        app.router.add_get("/files/{id}", self._download)
        app.router.add_get("/files-origin/{id}", self._download)
        app.router.add_get("/login", _sign_in_page)
        self._runner = web.AppRunner(app, access_log=None, shutdown_timeout=0.05)
        await self._runner.setup()
        await web.TCPSite(self._runner, "127.0.0.1", self._port).start()
        self.url = f"http://127.0.0.1:{self._runner.addresses[0][1]}"
        return self

    async def __aexit__(self, *error):
        await self.disconnect("dropped")
        await self._runner.cleanup()

    def fail(self, method, fault, times=1, skip=0):
        """After ``skip`` calls, let the next meet one of ``FAULTS`` or any Slack error code.

        Besides the API's methods there are ``response_url`` and ``download``.
        """
        self._faults[method] += [None] * skip + [fault] * times

    async def until(self, condition, seconds=30):
        """Wait for something that the bot does, and return the condition's value."""
        async with asyncio.timeout(seconds):
            while not (value := condition()):
                self._changed.clear()
                with suppress(TimeoutError):
                    async with asyncio.timeout(0.02):
                        await self._changed.wait()
        return value

    async def disconnect(self, how="refresh_requested"):
        """``dropped`` cuts each socket and ``closed`` closes it; anything else is a warning."""
        for socket, transport in list(self.sockets):
            if how in ("dropped", "closed"):
                self.sockets.remove((socket, transport))
                transport.abort() if how == "dropped" else await socket.close()
            else:
                await socket.send_json({"type": "disconnect", "reason": how})

    async def deliver(self, envelope):
        """Send it down one socket, and wait until it is acknowledged or that is too late."""
        self.envelopes[envelope.id] = envelope
        if not self.sockets:
            return envelope
        link = self.sockets[len(self.envelopes) % len(self.sockets)]
        frame = {"envelope_id": envelope.id, "type": envelope.type, "payload": envelope.payload}
        frame["accepts_response_payload"] = envelope.type != "events_api"
        if envelope.type == "events_api":
            frame |= {"retry_attempt": envelope.attempt}
            frame |= {"retry_reason": "timeout" if envelope.attempt else ""}
        envelope.sent_at = time.monotonic()
        with suppress(TimeoutError, ConnectionError):
            await link[0].send_json(frame)
            await self.until(lambda: envelope.acknowledged or link not in self.sockets, 3)
        return envelope

    def response_url(self, envelope, user, channel, source=None):
        self._responses[envelope.id] = (envelope, user, channel, source)
        return f"{self.url}/respond/{envelope.id}"

    def in_background(self, job):
        task = asyncio.create_task(job)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)

    def api_apps_connections_open(self, given):
        self._tickets.add(ticket := self.new_id("ticket"))
        return {"url": f"{self.url.replace('http', 'ws')}/socket?ticket={ticket}"}

    async def _api(self, request):
        method, given = request.match_info["method"], dict(request.query)
        if request.content_type == "application/json" and request.can_read_body:
            given |= await request.json()
        else:
            given |= await request.post()
        for key in ("blocks", "files", "metadata", "unfurls", "view"):
            if isinstance(given.get(key), str):
                given[key] = json.loads(given[key])
        token = given.get("token") or request.headers.get("Authorization", "").split(" ")[-1]

        def act():
            if token != (self.app_token if method == "apps.connections.open" else self.bot_token):
                other = token in (self.app_token, self.bot_token)
                raise SlackError("not_allowed_token_type" if other else "invalid_auth")
            if not (serve := getattr(self, f"api_{method.replace('.', '_')}", None)):
                raise SlackError("unknown_method")
            self.need(METHOD_SCOPES.get(method))
            if wait := self.rates.wait(method, given.get("channel")):
                return _rate_limited(wait)
            headers = {"x-oauth-scopes": ",".join(sorted(self.scopes))}
            return web.json_response({"ok": True, **serve(given)}, headers=headers)

        return await self._with_faults(request, method, act)

    async def _with_faults(self, request, method, act, error_status=200):
        fault = self._faults[method].popleft() if self._faults[method] else self.chaos(method)
        self.calls.append((method, fault))
        try:
            response = act() if not fault or fault.endswith("_after") else None
        except SlackError as error:
            response = web.json_response(error.body, status=error_status)
        self._changed.set()
        match fault and fault.removesuffix("_after"):
            case None:
                return response
            case "rate_limited":
                return _rate_limited(self.retry_after)
            case "server_error":
                return web.Response(
                    status=503, text="<h1>Unavailable</h1>", content_type="text/html"
                )
            case "dropped" | "hang" as kind:
                await asyncio.sleep(self.hang_seconds if kind == "hang" else 0)
                if request.transport:
                    request.transport.abort()
                return web.Response(status=504)
            case code:
                return web.json_response(SlackError(code).body, status=error_status)

    async def _respond(self, request):
        envelope, user, channel, source = self._responses[request.match_info["id"]]
        given = await request.json()

        def act():
            if len(envelope.answers) >= 5:
                raise SlackError("used_url")
            if source and given.get("replace_original", True):  # It keeps its audience.
                self.check(message_problems(given), "invalid_blocks")
                message = source
                message.text, message.blocks = given["text"], given.get("blocks", [])
                self.shown.append(message)
            else:
                public = given.get("response_type") == "in_channel"
                message = self.post(channel, given, only_for=None if public else user)
            envelope.answers.append(message)
            return web.json_response({"ok": True})

        return await self._with_faults(request, "response_url", act, error_status=404)

    async def _upload(self, request):
        id_ = request.match_info["id"]
        self._files[id_] = (self._files[id_][0], await request.read())
        return web.Response(text="OK")

    async def _download(self, request):
        def act():
            signed = request.headers.get("Authorization") == f"Bearer {self.bot_token}"
            if not signed or "files:read" not in self.scopes:  # Slack sends it to its login page.
                return web.Response(status=302, headers={"Location": f"{self.url}/login"})
            id_ = request.match_info["id"]
            if self.file_origin and request.path.startswith("/files/"):
                return web.Response(status=302, headers={"Location": f"{self.file_origin}/{id_}"})
            return web.Response(body=self._files[id_][1])

        return await self._with_faults(request, "download", act, error_status=404)

    async def _socket(self, request):
        if request.query.get("ticket") not in self._tickets:
            return web.Response(status=401)
        self._tickets.remove(request.query["ticket"])
        socket = web.WebSocketResponse()
        with suppress(ConnectionError):
            await socket.prepare(request)
            await socket.send_json({"type": "hello", "num_connections": len(self.sockets) + 1})
            self.sockets.append(link := (socket, request.transport))
            self.connections += 1
            try:
                async for frame in socket:
                    if frame.type is web.WSMsgType.TEXT:
                        self._acknowledge(frame.json())
            finally:
                if link in self.sockets:
                    self.sockets.remove(link)
        return socket

    def _acknowledge(self, ack):
        envelope = self.envelopes[ack["envelope_id"]]
        envelope.ack_seconds = time.monotonic() - envelope.sent_at
        envelope.ack_payload = ack.get("payload")
        self._changed.set()


def _rate_limited(seconds):
    headers = {"Retry-After": str(seconds)}
    return web.json_response(SlackError("ratelimited").body, status=429, headers=headers)


async def _sign_in_page(request):
    return web.Response(text="<h1>Sign in</h1>", content_type="text/html")
