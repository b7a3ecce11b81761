"""ACL, EMNLP and NAACL, from the ACL Anthology's volumes in MODS."""

import datetime as dt
import re
from collections.abc import Iterator
from xml.etree.ElementTree import Element

from recommender.formats.entry import Entry
from recommender.papers.record import Paper
from recommender.sources.base import Batch, Endpoints, LeftOut, NotFoundError, SourceError
from recommender.sources.genres import check_is_paper
from recommender.sources.http import HttpClient
from recommender.sources.listing import batch_of, readable
from recommender.sources.replies import parse_xml, text_at

SERVICE = "The ACL Anthology"
SERIES = {"acl": "ACL", "emnlp": "EMNLP", "naacl": "NAACL"}
_MAIN_VOLUMES = ("long", "short", "main")
"""A year has either the first two or the last."""


class Anthology:
    """One year's main conference, without Findings, demonstrations and workshops."""

    announces = False

    def __init__(self, series: str, year: int, http: HttpClient, endpoints: Endpoints) -> None:
        self.name = f"{series}-{year}"
        self._year = year
        self._venue = f"{SERIES[series]} {year}"
        self._http = http
        is_moved = endpoints.acl_anthology != Endpoints().acl_anthology
        base = endpoints.acl_anthology if is_moved else endpoints.conference
        self._volumes = f"{(base or endpoints.acl_anthology).rstrip('/')}/volumes/{year}.{series}"

    def batches(self, since: dt.date, until: dt.date) -> Iterator[Batch]:
        """All its papers, whatever the period."""
        return readable(self._parts(), SERVICE)

    def _parts(self) -> Iterator[Batch]:
        is_published = False
        for volume in _MAIN_VOLUMES:
            try:
                body = self._http.get(f"{self._volumes}-{volume}.xml", service=SERVICE)
            except NotFoundError:
                continue
            records = parse_xml(body, "modsCollection", SERVICE).findall("mods")
            is_published |= bool(records)
            named = ((r.get("ID") or f"record {n}", r) for n, r in enumerate(records, 1))
            yield batch_of(named, self._paper)
        if not is_published:
            raise SourceError(
                f"{SERVICE} has no volume of {self._venue}; check the year or try again later."
            )

    def _paper(self, record: Element) -> Paper:
        page, people = text_at(record, "location/url"), record.findall("name")
        authors = [p for p in people if text_at(p, "role/roleTerm").lower() in ("author", "")]
        if re.search(r"\.0/?$", page) or (people and not authors):
            raise LeftOut("it is front matter")
        parts = (text_at(record, f"titleInfo/{part}") for part in ("title", "subTitle"))
        paper = Entry(
            title=": ".join(filter(None, parts)),
            abstract=text_at(record, "abstract"),
            authors=list(map(_name, authors)),
            identifiers=[text_at(record, "identifier[@type='doi']")],
            links=[page],
            year=self._year,
            venue=self._venue,
        ).to_titled_paper()
        check_is_paper(paper, ())
        return paper


def _name(person: Element) -> str:
    parts = sorted(person.iterfind("namePart"), key=lambda part: part.get("type") != "given")
    return " ".join(map(text_at, parts))
