"""Older papers for the stand-ins of the citation indexes, and an app that asks only those."""

from datetime import date

from recommender import Paper
from recommender.sources import HttpClient
from tests.support.harvesting import AMPLE_SECONDS
from tests.support.papers import make_paper
from tests.support.unreachable import unreachable_settings

ORCID_ID = "0000-0002-1825-0097"
"""ORCID's own example."""


def older(number, title, abstract="", year=2015, authors=None):
    doi = f"10.5555/older.{number}"
    return Paper(
        doi,
        title,
        abstract,
        authors=authors or (f"Ida Example{chr(97 + number % 26)}",),
        identifiers=(f"doi:{doi}",),
        date=date(year, 6, 17),
        venue="Journal of Examples",
    )


ORIGINAL = older(
    1, "TiDE: Tidal Decomposition of Estuaries", "We propose TiDE, which decomposes tides.", 2012
)
SURVEY = older(2, "A Survey of Estuary Models", "We review TiDE and its many successors.", 2018)
NAMESAKE = older(3, "TIdE: A Toolkit for Identifier Editing", "TIdE edits identifiers.", 2001)
FAMOUS = older(4, "Statistical Methods for Everyone", "A textbook. It treats variance.", 1990)


def citing(subject, number, day=date(2026, 2, 1)):
    return make_paper(subject, 500 + number, date=day)


def with_classics(standins):
    """The much cited ones match "TiDE" too, and are not about it. Gives the original's entry."""
    standins.add(FAMOUS, 90_000, full_text="TiDE estuaries coral")
    standins.add(NAMESAKE, 20_000)
    standins.add(SURVEY, 8000)
    return standins.add(ORIGINAL, 5000)


def opener(open_app, standins):
    """Opens the app online, with no source and no pause between requests."""
    nowhere = unreachable_settings()["openalex_url"]
    usual = {"offline": False, "arxiv_categories": (), "conferences": (), **standins.settings}
    usual |= dict.fromkeys(("arxiv_oai_url", "arxiv_api_url", "crossref_url"), nowhere)

    def open_(**changes):
        app = open_app(HttpClient(pace=0), **(usual | changes))
        app.services.outside.seconds = AMPLE_SECONDS
        return app

    return open_
