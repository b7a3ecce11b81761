"""For test modules whose installation talks to the Zotero stand-in."""

import asyncio

import pytest

from tests.support.zotero_standin import ZoteroStandIn


@pytest.fixture
async def zotero(clock):
    async with ZoteroStandIn(clock) as standin:
        yield standin
    assert standin.offences == []


@pytest.fixture
def open_app(open_app, zotero):
    def open_(**changes):
        return open_app(zotero.client(), **{"offline": False, "zotero_url": zotero.url} | changes)

    return open_


async def background(app):
    await asyncio.to_thread(app.services.zotero.run_due)


def liked(app, place):
    """The titles of the papers whose likes teach a place's taste."""
    ids = [r.paper_id for r in app.services.picker.profile(place).taste.ratings if r.kind == "like"]
    return {paper.title for paper in app.store.papers.fetch(ids).values()}
