"""One polite HTTP client for all sources."""

import gzip
import io
import logging
import threading
import time
import zlib
from collections.abc import Callable, Mapping
from concurrent.futures import Future
from typing import NamedTuple

import httpx
from tenacity import Retrying, retry_if_exception_type, stop_after_attempt

from recommender.sources.base import SourceError
from recommender.sources.destinations import is_loopback, redirected, web_address
from recommender.sources.pacing import Pacer
from recommender.sources.statuses import (
    PassingError,
    Reply,
    ThrottledError,
    failure_of,
    retry_after,
)

ARXIV = "arXiv"
ARXIV_QUERY = "arXiv's query API"
ARXIV_PAUSE = 3.0
ARXIV_QUERY_REST = 1800.0
"""Seconds for which the query API is left alone once it throttles. OAI-PMH stays in use."""
HOST_PAUSE = 1.0
BACK_OFF = (5.0, 15.0, 45.0)
MAX_REDIRECTS = 5
_ARXIV_THROTTLING = (406, 429)
_REDIRECTS = frozenset({301, 302, 303, 307, 308})


class _Request(NamedTuple):
    url: httpx.URL
    headers: Mapping[str, str] | None = None
    json: object = None


class HttpClient:
    """GET with pacing, time-outs, retries and a size cap. Safe to share between threads.

    ``pace`` scales every pause. ``deadline`` bounds one whole request in seconds, and
    ``hurried_deadline`` a whole call with ``patient=False``, its wait for a turn included.
    """

    def __init__(
        self,
        *,
        offline: bool = False,
        contact: str = "",
        pace: float = 1.0,
        deadline: float = 300.0,
        hurried_deadline: float = 10.0,
        max_bytes: int = 100_000_000,
        transport: httpx.BaseTransport | None = None,
        clock: Callable[[], float] = time.monotonic,
        sleep: Callable[[float], object] | None = None,
    ) -> None:
        # httpx logs every address in full, and a feed's address can hold a key.
        logging.getLogger("httpx").setLevel(logging.WARNING)
        self.contact = "".join(c for c in contact if "!" <= c <= "~").removeprefix("mailto:")
        self._offline = offline
        self._pace = pace
        self._deadline = deadline
        self._hurried_deadline = hurried_deadline
        self._max_bytes = max_bytes
        self._transport = transport
        self._pacer = Pacer(clock, sleep)
        self._clients: dict[bool, httpx.Client] = {}
        self._clients_lock = threading.Lock()

    def get(
        self,
        address: str,
        params: Mapping[str, str] | None = None,
        *,
        service: str,
        patient: bool = True,
    ) -> bytes:
        """The body of a successful reply. Errors name ``service``, never the address."""
        self._check_online(service)
        if service == ARXIV_QUERY and self._pacer.is_held_off(service):
            raise ThrottledError(f"{service} is limiting requests; try again later.")
        url = web_address(address, service)
        if params:
            url = url.copy_merge_params(params)
        if not patient:
            return self._follow(url, service, time.monotonic() + self._hurried_deadline, 0.0)
        # The pacer does the waiting, so that it holds for every caller and ends at ``close``.
        back_offs = iter(BACK_OFF)
        retrying = Retrying(
            retry=retry_if_exception_type(PassingError),
            stop=stop_after_attempt(len(BACK_OFF) + 1),
            sleep=lambda _: None,
            reraise=True,
        )
        return retrying(lambda: self._follow(url, service, None, next(back_offs, 0.0)))

    def send(
        self,
        address: str,
        params: Mapping[str, str] | None = None,
        *,
        service: str,
        seconds: float,
        pause: float = HOST_PAUSE,
        headers: Mapping[str, str] | None = None,
        json: object = None,
    ) -> Reply:
        """One try, for an API whose statuses and headers the caller reads. With ``json``, a POST.

        ``seconds`` includes the wait for a turn. A redirect is not followed, since it would
        carry the headers elsewhere.
        """
        self._check_online(service)
        url = web_address(address, service)
        if params:
            url = url.copy_merge_params(params)
        deadline = time.monotonic() + seconds
        with self._pacer.turn(service, pause * self._pace, service, deadline):
            return self._exchange(_Request(url, headers, json), service, deadline)

    def close(self) -> None:
        """Make running and later calls raise SourceError at once. Call it from any thread."""
        self._pacer.close()
        with self._clients_lock:
            for client in self._clients.values():
                client.close()

    def _check_online(self, service: str) -> None:
        if self._offline:
            raise SourceError(
                f"{service} was not asked because Paperowl is offline; "
                "unset PAPEROWL_OFFLINE to allow it."
            )

    def _follow(
        self, url: httpx.URL, service: str, deadline: float | None, back_off: float
    ) -> bytes:
        """One try, through its redirects. A passing failure holds the host off for everyone."""
        for _ in range(MAX_REDIRECTS + 1):
            is_arxiv = service in (ARXIV, ARXIV_QUERY) or f".{url.host}".endswith(".arxiv.org")
            lane, pause = (ARXIV, ARXIV_PAUSE) if is_arxiv else (url.host, HOST_PAUSE)
            with self._pacer.turn(lane, pause * self._pace, service, deadline):
                try:
                    reply = self._exchange(_Request(url), service, deadline)
                    if reply.status == httpx.codes.OK:
                        return reply.body
                    if reply.status not in _REDIRECTS or "location" not in reply.headers:
                        raise self._failure(reply, service, is_arxiv)
                except PassingError as error:
                    self._pacer.hold_off(lane, max(back_off, error.retry_after) * self._pace)
                    raise
            url = redirected(url, reply.headers["location"], service)
        raise SourceError(f"{service} redirects in circles; check its address.")

    def _failure(self, reply: Reply, service: str, is_arxiv: bool) -> SourceError:
        error = failure_of(reply, service, _ARXIV_THROTTLING if is_arxiv else (429,))
        if service == ARXIV_QUERY and reply.status in _ARXIV_THROTTLING:
            self._pacer.hold_off(service, max(ARXIV_QUERY_REST, retry_after(reply.headers)))
            return ThrottledError(str(error))
        return error

    def _exchange(self, request: _Request, service: str, deadline: float | None) -> Reply:
        """Download in a thread, since neither a blocked read nor a name look-up can be woken."""
        seconds = self._deadline if deadline is None else max(deadline - time.monotonic(), 0.01)
        outcome: Future[Reply] = Future()
        abandoned = threading.Event()

        def download() -> None:
            try:
                outcome.set_result(self._download(request, service, seconds, abandoned))
            except Exception as error:
                outcome.set_exception(error)
            self._pacer.wake()

        threading.Thread(target=download, name="paperowl-http", daemon=True).start()
        try:
            if not self._pacer.wait_for(outcome.done, seconds, service):
                raise httpx.TimeoutException("deadline")
            return outcome.result()
        # The causes are dropped because httpx's messages can hold the address, and so a key.
        except httpx.TimeoutException:
            raise PassingError(f"{service} did not answer in time; try again later.") from None
        except (httpx.ConnectError, httpx.ProxyError) as error:
            cause = (
                "has a certificate that is not trusted; check its address and SSL_CERT_FILE"
                if "CERTIFICATE_VERIFY_FAILED" in str(error)
                else "could not be reached; check the network and its address"
            )
            raise PassingError(f"{service} {cause}.") from None
        except (httpx.HTTPError, OSError, EOFError, zlib.error):
            raise PassingError(f"{service} sent a broken reply; try again later.") from None
        except (httpx.InvalidURL, ValueError):
            raise SourceError(f"{service} has an address that is not valid; check it.") from None
        finally:
            abandoned.set()

    def _download(
        self, request: _Request, service: str, seconds: float, abandoned: threading.Event
    ) -> Reply:
        timeout = httpx.Timeout(min(seconds, 120.0), connect=min(seconds, 15.0))
        url, headers, json = request
        with self._client(url, service).stream(
            "GET" if json is None else "POST", url, headers=headers, json=json, timeout=timeout
        ) as response:
            # A refusal's page tells a bot check from a lack of rights.
            if response.status_code not in (httpx.codes.OK, httpx.codes.FORBIDDEN):
                return Reply(response.status_code, response.headers)
            assert isinstance(response.stream, httpx.SyncByteStream)
            received = bytearray()
            # The raw stream, because httpx would unpack each chunk with no bound on its size.
            for chunk in response.stream:
                if abandoned.is_set():
                    raise httpx.TimeoutException("abandoned")
                received += chunk
                self._check_size(len(received), service)
        body = bytes(received)
        if "gzip" in response.headers.get("content-encoding", "").lower():
            body = gzip.GzipFile(fileobj=io.BytesIO(body)).read(self._max_bytes + 1)
            self._check_size(len(body), service)
        return Reply(response.status_code, response.headers, body)

    def _check_size(self, size: int, service: str) -> None:
        if size > self._max_bytes:
            raise SourceError(
                f"{service} sent more than {self._max_bytes / 1e6:g} MB in one reply; "
                "check its address."
            )

    def _client(self, url: httpx.URL, service: str) -> httpx.Client:
        direct = is_loopback(url.host)
        contact = f"; mailto:{self.contact}" if self.contact else ""
        with self._clients_lock:
            self._pacer.check_open(service)
            if direct not in self._clients:
                try:
                    self._clients[direct] = httpx.Client(
                        headers={
                            "User-Agent": f"Paperowl (a research paper bot{contact})",
                            "Accept-Encoding": "gzip",
                        },
                        # No idle connection stays open, so arXiv never sees two.
                        limits=httpx.Limits(max_keepalive_connections=0),
                        transport=self._transport,
                        trust_env=not direct,
                    )
                except (ImportError, ValueError, OSError, httpx.InvalidURL):
                    raise SourceError(
                        f"{service} cannot be reached with these proxy or certificate settings; "
                        "check HTTPS_PROXY, ALL_PROXY and SSL_CERT_FILE."
                    ) from None
            return self._clients[direct]
