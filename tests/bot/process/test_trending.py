"""Upvotes in the real process: its job, ``fetch``, ``doctor``, ``status`` and the metrics."""

import json

import pytest

from tests.support.discord_standin import ANN
from tests.support.huggingface_standin import HuggingFaceStandIn
from tests.support.papers import make_paper, make_papers

HARVESTED, LACKING = make_paper("coral", 1), make_paper("coral", 50)


@pytest.fixture
async def hub(clock):
    async with HuggingFaceStandIn(clock) as standin:
        standin.feature(HARVESTED, 12)
        standin.feature(LACKING, 345, days_ago=3)
        yield standin


@pytest.fixture
def environment(arxiv, hub):
    arxiv.announce(make_papers(3))
    return arxiv.environment | {"PAPEROWL_HUGGINGFACE_URL": hub.url}


async def test_the_bot_fetches_upvotes_and_keeps_them_through_an_outage(
    serve, environment, hub, discord, channel, clock
):
    bot = await serve(environment)
    await bot.logs("upvotes of 2 papers")
    await bot.logs("12 records")
    answer = await discord.command(ANN, channel, "trending")
    assert answer.titles == [LACKING.title, HARVESTED.title]

    hub.status = 503
    clock.advance(hours=3)
    await bot.logs("Hugging Face is unavailable")
    answer = await discord.command(ANN, channel, "trending", topic="coral")
    assert "not answering" in answer.text and "345 upvotes" in answer.text
    assert await bot.terminate() == 0


async def test_fetch_brings_the_upvotes_and_status_and_doctor_tell_of_them(start, environment):
    async def output(*arguments):
        process = start(environment, *arguments)
        await process.ended()
        return process.log

    assert "upvotes of 2 papers, 1 of them added" in await output("fetch")
    facts = json.loads(await output("status", "--json"))
    assert facts["attention"]["papers"] == 2 and facts["last_30_days"]["posted"] == 0
    assert "Hugging Face: 2 papers this week" in await output("status")
    assert "Hugging Face: It answers" in await output("doctor")
