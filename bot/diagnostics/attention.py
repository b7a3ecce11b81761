"""The check of Hugging Face, where the upvotes come from."""

from collections.abc import Iterator
from contextlib import closing
from datetime import UTC, timedelta

from bot.model.clock import Clock
from bot.model.findings import Finding
from bot.settings import Settings
from recommender.sources import HttpClient, SourceError
from recommender.sources.huggingface import HUGGING_FACE, daily_papers


def check_attention(settings: Settings, clock: Clock) -> Iterator[Finding]:
    """A failure is a warning, since digests and search go on without it."""
    if settings.offline:
        yield Finding("skip", HUGGING_FACE, "Not contacted, because PAPEROWL_OFFLINE is set.")
        return
    yesterday = clock().astimezone(UTC).date() - timedelta(days=1)
    with closing(HttpClient(contact=settings.contact_email)) as http:
        try:
            next(daily_papers(yesterday, http, settings.endpoints))
        except SourceError as error:
            text = f"{error} Its address is PAPEROWL_HUGGINGFACE_URL; `trending` depends on it."
            yield Finding("warn", HUGGING_FACE, text)
        else:
            yield Finding("ok", HUGGING_FACE, "It answers.")
