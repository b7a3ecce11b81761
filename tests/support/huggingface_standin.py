"""Hugging Face's daily papers on loopback, with its limits, paging and errors."""

from collections import defaultdict
from datetime import date, timedelta

from aiohttp import web

from tests.support.loopback import LoopbackServer

_WINDOW = timedelta(minutes=5)
_USUAL_LIMIT, _LARGEST_LIMIT = 50, 100


def entry(paper, upvotes, **fields):
    """An entry of a daily list. ``fields`` go into its ``paper``."""
    number = paper.identifiers[0].removeprefix("arxiv:")
    inner = {
        "id": number,
        "authors": [{"name": name, "hidden": False} for name in paper.authors],
        "publishedAt": f"{paper.date}T00:00:00.000Z",
        "title": paper.title,
        "summary": paper.abstract,
        "ai_summary": "A model wrote this.",
        "upvotes": upvotes,
    }
    return {"paper": inner | fields, "title": paper.title, "numComments": 1}


class HuggingFaceStandIn(LoopbackServer):
    """``status`` makes it fail, and ``body`` replaces its answers.

    ``allowance`` is the number of requests in five minutes.
    """

    def __init__(self, clock):
        self.status, self.body, self.allowance = 200, None, 500
        self.requests = []
        self.lists = defaultdict(dict)
        self._now = clock
        self._window_ends, self._used = clock(), 0

    @property
    def url(self):
        return f"http://{self.address}"

    def feature(self, paper, upvotes, days_ago=0, **fields):
        day = self._now().date() - timedelta(days=days_ago)
        assert day.weekday() < 5, "Nothing is listed at weekends."
        self.lists[day][paper.id] = entry(paper, upvotes, **fields)
        return paper

    def routes(self):
        return [web.get("/api/daily_papers", self._daily)]

    async def _daily(self, request):
        self.requests.append(asked := dict(request.query))
        if (now := self._now()) >= self._window_ends:
            self._window_ends, self._used = now + _WINDOW, 0
        self._used += 1
        left, seconds = self.allowance - self._used, (self._window_ends - now).total_seconds()
        headers = {"RateLimit": f'"api";r={max(left, 0)};t={seconds:.0f}'}

        def refusal(status, reason):
            return web.json_response({"error": reason}, status=status, headers=headers)

        if left < 0:
            return refusal(429, "Too many requests")
        if self.status != 200:
            return refusal(self.status, "Failed")
        try:
            day = date.fromisoformat(asked.get("date", now.date().isoformat()))
            limit, page = int(asked.get("limit", _USUAL_LIMIT)), int(asked.get("p", 0))
        except ValueError:
            return refusal(400, "Invalid parameter")
        if day > now.date() or not 0 < limit <= _LARGEST_LIMIT or page < 0:
            return refusal(400, "Parameter out of range")
        if self.body is not None:
            return web.Response(text=self.body, headers=headers)
        listed = list(self.lists[day].values())[page * limit : (page + 1) * limit]
        return web.json_response(listed, headers=headers)
