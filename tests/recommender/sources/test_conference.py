import datetime as dt

import pytest

from recommender.papers.record import Presentation
from recommender.sources import SourceError
from recommender.sources.registry import can_fetch_conference

STARTS = "2026-04-23T10:30:00-03:00"


def event(id, **changes):
    return {
        "id": id,
        "name": f"Owls {id}",
        "authors": [{"fullname": "Bo O&#x27;Wren", "institution": "Owl Institute"}],
        "decision": "Accept (Poster)",
        "eventtype": "Poster",
        "topic": "Applications->Birds",
        "paper_url": f"https://openreview.net/forum?id=forum{id}",
        "virtualsite_url": f"/virtual/2026/poster/{id}",
        "sourceurl": "https://openreview.net/group?id=ICLR.cc/2026/Conference",
        "session": "Poster Session 1",
        "poster_position": "#12",
        "starttime": STARTS,
    } | changes


def programme(*events):
    return {"count": len(events), "results": list(events)}


def test_a_programme_is_joined_with_its_abstracts(service):
    mock = service(programme(event(1)), {"1": "We count **owls**."})
    (paper,), _ = mock.fetch("iclr-2026")
    assert [str(request.url) for request in mock.requests] == [
        f"https://iclr.cc/static/virtual/data/iclr-2026-{part}.json"
        for part in ("orals-posters", "abstracts")
    ]
    assert (paper.id, paper.abstract) == ("forum1", "We count owls.")
    assert (paper.venue, paper.decision, paper.authors) == ("ICLR 2026", "poster", ("Bo O'Wren",))
    assert paper.links == ("https://iclr.cc/virtual/2026/poster/1",)
    assert paper.presentations == (
        Presentation("poster", "Poster Session 1", "#12", dt.datetime.fromisoformat(STARTS)),
    )


def test_abstracts_in_the_events_need_no_second_file(service):
    mock = service(programme(event(1, abstract="We count.")))
    assert mock.fetch("icml-2024", conference="https://mirror.example/")[0][0].abstract
    assert [request.url.host for request in mock.requests] == ["mirror.example"]


@pytest.mark.parametrize(
    ("poster", "talk"),
    [
        ({"related_events_ids": [2]}, {}),
        ({}, {"related_events_ids": [1], "paper_url": None, "sourceurl": None}),
        ({}, {"name": "OWLS 1"}),
    ],
)
def test_an_oral_is_one_paper_with_both_presentations(service, poster, talk):
    events = programme(event(2, eventtype="Oral", **talk), event(1, **poster))
    (paper,), _ = service(events, {"2": "We count."}).fetch("iclr-2026")
    assert (paper.identifiers, paper.decision) == (("openreview:forum1",), "oral")
    assert [shown.kind for shown in paper.presentations] == ["poster", "oral"]
    assert paper.abstract == "We count."


def test_only_the_main_track_is_kept_and_bad_events_stop_nothing(service):
    events = programme(
        event(1, sourceurl="https://openreview.net/group?id=ICLR.cc/2026/BlogPosts"),
        event(2, sourceurl="TMLR-2026"),
        event(3, name=None),
        event(4, authors=7),
        None,
        event(5, name="Same"),
        event(6, name="Same", starttime="2026-04-23T10:30:00"),
        {"id": 7, "name": "Bare"},
    )
    papers, skipped = service(events, {}).fetch("iclr-2026")
    assert [paper.title for paper in papers] == ["Same", "Same", "Bare"]
    assert papers[1].presentations[0].starts is None
    assert [reason.partition(":")[0] for reason in skipped] == ["event 3", "event 4", "an event"]


def test_unpublished_abstracts_are_noted(service):
    papers, skipped = service(programme(event(1)), 404).fetch("iclr-2026")
    assert (len(papers), skipped) == (1, ["the abstracts: they are not published yet"])


@pytest.mark.parametrize(
    ("replies", "cause"),
    [
        ([404], "has not published"),
        ([programme()], "has not published"),
        (["<html>"], "web page"),
        ([programme(event(1)), 503], "HTTP 503"),
        ([programme(event(1)) | {"count": 200}, {}], "only 1 of its 200"),
    ],
)
def test_an_incomplete_programme_is_a_failure(service, replies, cause):
    with pytest.raises(SourceError, match=cause):
        service(*replies).fetch("iclr-2026")


def test_a_programme_of_repeated_rows_is_a_failure_but_a_few_repeats_are_not(service):
    rows = [event(n, abstract="We count.") for n in range(20)]
    renumbered = [rows[0] | {"id": n} for n in range(20)]
    for repeated in (programme(*rows[:5] * 4), {"results": rows[:5] * 4}, programme(*renumbered)):
        with pytest.raises(SourceError, match=r"repeated its rows.* of its 20 events"):
            service(repeated).fetch("iclr-2026")
    for whole in (programme(*rows, rows[0]), programme(*rows * 2) | {"count": 20}):
        assert len(service(whole).fetch("iclr-2026")[0]) == 20


@pytest.mark.parametrize("placeholder", ["2026-Oral--7-0a1b2c3d", "2026-Oral--shared"])
def test_a_placeholder_forum_is_no_identifier_and_joins_nothing(service, placeholder):
    talk = {"eventtype": "Oral", "paper_url": f"https://openreview.net/forum?id={placeholder}"}
    events = programme(
        event(11, name="Owls 1", **talk),
        event(12, name="Owls 2", **talk),
        event(13, **talk),
        event(14, **talk),
        event(1),
        event(2, paper_url=None),
    )
    papers, _ = service(events, {}).fetch("iclr-2026")
    assert [(paper.title, paper.identifiers, paper.decision) for paper in papers] == [
        ("Owls 1", ("openreview:forum1",), "oral"),
        ("Owls 2", (), "oral"),
        ("Owls 13", (), "oral"),
        ("Owls 14", (), "oral"),
    ]
    assert papers[2].url == "https://iclr.cc/virtual/2026/poster/13"


def test_a_poster_whose_first_row_is_a_satellite_sites_is_kept(service):
    satellite = event(1, sourceurl="second-city-posters", session="Second City 1") | {"id": 9}
    papers, _ = service(programme(satellite, event(1), event(2)), {}).fetch("iclr-2026")
    assert [paper.id for paper in papers] == ["forum1", "forum2"]
    assert [p.session for p in papers[0].presentations] == ["Poster Session 1", "Second City 1"]


def test_a_programme_without_a_readable_event_is_a_failure(service):
    with pytest.raises(SourceError, match="no paper that could be read"):
        service(programme(event(1, name=""), event(2, name="")), {}).fetch("iclr-2026")


def test_nobody_is_told_to_wait_for_a_past_years_programme(service):
    with pytest.raises(SourceError, match="paperowl import"):
        service(404).fetch("iclr-2015")


@pytest.mark.parametrize(
    ("name", "can"),
    [
        ("iclr-2026", True),
        ("NIPS 2023", True),
        ("cvpr-2026", True),
        ("EMNLP 2025", True),
        ("iccv-2024", False),
        ("eccv-2024", True),
        ("aaai-2026", False),
        ("iclr-2015", False),
        ("icml-2031", False),
        ("iclr", False),
        ("", False),
    ],
)
def test_which_conferences_can_be_fetched(name, can):
    assert can_fetch_conference(name, dt.date(2026, 3, 4)) is can
