import random
from dataclasses import replace
from datetime import date

import pytest

from bot.chat.intents import Context
from bot.chat.interpret import interpret
from bot.chat.schedules import with_settings_apart
from bot.model.errors import Refusal
from bot.model.query import Query

FRESH = Context(date(2026, 12, 25), is_author=lambda name: name in ("Bengio", "Chelsea Finn"))
LISTED = replace(FRESH, on_page=(1, 2, 3, 4, 5))
CARD = replace(FRESH, has_paper=True, under_card=True)


@pytest.mark.parametrize(
    ("text", "query"),
    [
        (
            "what's new in diffusion LLMs this week",
            Query("diffusion LLMs", since=date(2026, 12, 18)),
        ),
        ("papers by Bengio on GFlowNets", Query("GFlowNets", authors=("Bengio",))),
        ("papers by Pat Madeup", Query(authors=("Pat Madeup",))),
        ("Chelsea Finn's work on robots", Query("robots", authors=("Chelsea Finn",))),
        (
            "ICLR 2026 orals on protein design",
            Query("protein design", venues=("ICLR 2026",), decision="oral"),
        ),
        (
            "sparse autoencoders but not for vision",
            Query("sparse autoencoders", without=("vision",)),
        ),
        (
            "anything with code on RAG from last month",
            Query("RAG", since=date(2026, 11, 1), code=True),
        ),
        (
            "Hi! I'm looking for recent papers on federated learning for my thesis, can you help?",
            Query("federated learning"),
        ),
        ("Hey, can you find me some recent work about 3D avatars, please", Query("3D avatars")),
        ("owls in 2024", Query("owls", since=date(2024, 1, 1), until=date(2024, 12, 31))),
        ("owls before 2024", Query("owls", until=date(2023, 12, 31))),
        ("owls since March", Query("owls", since=date(2026, 3, 1))),
        ("owls from the past 3 weeks", Query("owls", since=date(2026, 12, 4))),
        (
            '"barn owls with code" -mice',
            Query("barn owls with code", ("barn owls with code",), ("mice",)),
        ),
        ("planning with Large Language Models", Query("planning with Large Language Models")),
        ("oral microbiome", Query("oral microbiome")),
        ("ACL injuries in athletes", Query("ACL injuries in athletes")),
    ],
)
def test_a_search_keeps_its_subject_and_its_filters(text, query):
    intent = interpret(text, FRESH)

    assert (intent.act, intent.query) == ("search", query)


@pytest.mark.parametrize("context", [FRESH, LISTED], ids=["fresh", "after a list"])
@pytest.mark.parametrize(
    "text",
    [
        *("stop words", "memory saving", "code generation", "Llama 3", "first order methods"),
        *("stop codon readthrough", "bandwidth saving", "author profiling", "pause frames"),
        *("help seeking in adolescents", "top quark mass", "back propagation", "von Mises stress"),
    ],
)
def test_a_subject_that_sounds_like_a_command_is_searched(text, context):
    intent = interpret(text, context)

    assert (intent.act, intent.query) == ("search", Query(text))


@pytest.mark.parametrize(
    ("text", "act", "numbers"),
    [
        ("more", "more", ()),
        ("save the second and third", "save", (2, 3)),
        ("like 3", "like", (3,)),
        ("save 2-4", "save", (2, 3, 4)),
        ("like all but 2", "like", (1, 3, 4, 5)),
        ("bookmark the last two", "save", (4, 5)),
        ("I don't like #4", "dislike", (4,)),
        ("like the second one but for video", "similar", (2,)),
        ("only this year's", "refine", ()),
        ("is there code for the first?", "code", (1,)),
        ("who wrote number five", "authors", (5,)),
        ("bibtex", "export", ()),
    ],
)
def test_a_follow_up_names_papers_by_their_places(text, act, numbers):
    intent = interpret(text, LISTED)

    assert (intent.act, intent.numbers) == (act, numbers)


def test_on_a_later_page_an_ordinal_counts_from_the_top_of_that_page():
    later = replace(FRESH, on_page=(6, 7, 8))

    assert interpret("save the second", later).numbers == (7,)
    assert interpret("save 2", later).numbers == (2,)


@pytest.mark.parametrize(
    ("text", "act"),
    [
        ("is there code?", "code"),
        ("who wrote it?", "authors"),
        ("summarise this", "summary"),
        ("what dataset do they use?", "question"),
        ("any papers on glaciers?", "search"),
    ],
)
def test_under_a_card(text, act):
    assert interpret(text, CARD).act == act


@pytest.mark.parametrize(
    ("text", "act"),
    [
        *(("what should I read?", "recommend"), ("what's new?", "recommend")),
        *(
            ("what have I saved?", "saved"),
            ("unsubscribe me", "unsubscribe"),
            ("stop", "unsubscribe"),
        ),
        *(("thanks!", "thanks"), ("hello", "help"), ("write my thesis for me", "cannot")),
        *(("¿hay artículos sobre robótica?", "foreign"), ("有关于机器人的论文吗", "foreign")),
        *(("Gibt es neue Arbeiten zu Diffusion?", "foreign"), ("α-synuclein", "search")),
        ("seen this? https://arxiv.org/abs/2401.00001 wild", "paper"),
    ],
)
def test_other_acts(text, act):
    assert interpret(text, FRESH).act == act


@pytest.mark.parametrize(
    ("text", "act", "subject", "options"),
    [
        (
            "send me 3 papers on protein design every Monday",
            "subscribe",
            "protein design",
            {"to": "me", "count": "3", "days": "Monday"},
        ),
        (
            "post two papers on owls here on weekdays at 8am EST",
            "subscribe",
            "owls",
            {"to": "channel", "count": "2", "days": "weekdays", "time": "8am", "timezone": "EST"},
        ),
        ("stop sending me surveys", "mute", "surveys", {"to": "me"}),
        (
            "tell me when Chelsea Finn publishes",
            "follow",
            "Chelsea Finn",
            {"to": "me", "kind": "author"},
        ),
    ],
)
def test_a_change_carries_its_options(text, act, subject, options):
    intent = interpret(text, FRESH)

    assert (intent.act, intent.query.text, intent.options) == (act, subject, options)


@pytest.mark.parametrize(
    ("given", "read"),
    [
        ({"time": "9am EST"}, {"time": "9am", "timezone": "EST"}),
        ({"time": "9am", "topics": "EST"}, {"time": "9am", "timezone": "EST", "topics": ""}),
        ({"time": "9:30 New York"}, {"time": "9:30", "timezone": "New York"}),
        ({"time": "9am CST"}, {"time": "9am", "timezone": "CST"}),
        (
            {"topics": "9am central nervous system"},
            {"topics": "central nervous system", "time": "9am"},
        ),
        ({"topics": "robotics 5pm"}, {"topics": "robotics", "time": "5pm"}),
        (
            {"topics": "owls, ice weekdays at 7:30 Tokyo"},
            {"topics": "owls, ice", "days": "weekdays", "time": "7:30", "timezone": "Tokyo"},
        ),
        ({"topics": "Europe/Berlin"}, {"topics": "", "timezone": "Europe/Berlin"}),
        ({"topics": "activities of daily living"}, {"topics": "activities of daily living"}),
        ({"topics": "CT, MT", "time": "9am"}, {"topics": "CT, MT", "time": "9am"}),
        ({"topics": "SAT, MNIST, AST"}, {"topics": "SAT, MNIST, AST"}),
    ],
)
def test_a_setting_without_its_name_is_no_topic(given, read):
    assert with_settings_apart(given) == read


def test_any_jumble_of_words_gives_an_intent_or_a_refusal():
    pieces = [
        "like",
        "save",
        "by",
        "not",
        "2",
        "99th",
        "the",
        '"',
        "-",
        "'s",
        "(",
        "Ⓕ",
        "ICLR",
        "\n",
    ]
    pieces += ["since", "0000", "2026", "last", "month", "X", "every", "9am", "İ", "👍", ",", "?"]
    pieces += [
        "author:",
        "https://",
        "follow",
        "send me",
        "papers",
        "on",
        "0-99",
        "top 0",
        "without",
    ]
    chance, acts = random.Random(0), set()
    for _ in range(1500):
        text = chance.choice([" ", " ", ""]).join(chance.choices(pieces, k=chance.randint(1, 9)))
        try:
            channel = chance.choice(["message", "line", "box"])
            acts.add(interpret(text, chance.choice([FRESH, LISTED, CARD]), channel).act)
        except Refusal:
            continue

    assert len(acts) > 10


@pytest.mark.parametrize(
    "title",
    [
        "Adam: A Method for Stochastic Optimization",
        "Why Most Published Research Findings Are False",
        "Let's Verify Step by Step",
        "attention is all you need",
    ],
)
def test_a_title_is_searched_whole(title):
    assert interpret(title, FRESH).query == Query(title)
