"""The real process with a Zotero library."""

import pytest

from tests.support import zotero_fixtures
from tests.support.discord_standin import ANN
from tests.support.loopback import until
from tests.support.papers import make_papers
from tests.support.zotero_standin import OWL, USER, WRITE_KEY

zotero = zotero_fixtures.zotero


@pytest.mark.parametrize("hours", [0, 13])
async def test_a_kill_between_a_write_and_its_confirmation_adds_the_paper_once(
    serve, discord, arxiv, zotero, channel, clock, hours
):
    first, second, *_ = papers = make_papers(1)
    arxiv.announce(papers)
    library = zotero.libraries[USER]
    environment = arxiv.environment | {
        "PAPEROWL_ZOTERO_URL": zotero.url,
        "PAPEROWL_LOG_LEVEL": "debug",
    }
    killed = await serve(environment)
    await killed.logs("4 records, 4 added")
    linked = await discord.command(ANN, channel, "zotero link", key=WRITE_KEY, saves=OWL)
    assert "From Paperowl" in linked.text

    zotero.confirming.clear()
    await discord.command(ANN, channel, "save", paper=first.id)
    await until(lambda: library.items)
    await killed.kill()
    zotero.confirming.set()

    clock.advance(hours=hours)
    bot = await serve(environment)
    await discord.command(ANN, channel, "save", paper=second.id)
    await until(lambda: second.title in library.titles(OWL))
    assert await bot.terminate() == 0
    assert library.titles(OWL) == [first.title, second.title]
    assert WRITE_KEY not in killed.log + bot.log
