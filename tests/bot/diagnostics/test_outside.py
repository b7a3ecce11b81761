import pytest

from bot.settings import variable
from tests.support.outside_standins import ALEX, ORCID, OutsideStandIns

NAMES = ("OpenAlex", "Semantic Scholar", "ORCID")


@pytest.fixture
async def world():
    async with OutsideStandIns() as standins:
        standins.environment = {variable(name): url for name, url in standins.settings.items()} | {
            "PAPEROWL_OFFLINE": "0",
            "PAPEROWL_ARXIV_CATEGORIES": "none",
            "PAPEROWL_CONFERENCES": "none",
        }
        yield standins


def about(report, verdict):
    return [line for line in report.lines(verdict) if line.startswith(NAMES)]


async def test_each_service_is_asked_once_and_for_free(doctor, world):
    report = await doctor(world.environment, PAPEROWL_OPENALEX_KEY="alex-secret")
    assert about(report, "ok") == [
        "OpenAlex: It answers, with the key.",
        "Semantic Scholar: It answers, without a key.",
        "ORCID: It answers, without a key.",
    ]
    assert len(world.asked()) == 3 and world.spent == 0


async def test_an_outage_is_a_warning_and_a_wrong_key_a_failure(doctor, world):
    world.faults = {ALEX: "garbage", ORCID: 503}
    report = await doctor(world.environment, PAPEROWL_SEMANTIC_SCHOLAR_KEY="mistyped")
    alex, orcid = about(report, "warn")
    assert "web page" in alex and "limiting requests" in orcid
    (failure,) = about(report, "FAIL")
    assert "PAPEROWL_SEMANTIC_SCHOLAR_KEY" in failure and "mistyped" not in report.text
