"""Time and memory over the arXiv papers, beside the peers, on one thread.

The vectors of the 100,000 papers are random, which costs the same as real ones. Queries go
through the real encoder.
"""

import multiprocessing
import tempfile
import threading
import time
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import psutil
from threadpoolctl import threadpool_limits

from benchmarks.ranking import systems
from benchmarks.ranking.data import arguments, arxiv_records, paper_of, records
from recommender import Paper, load_encoder
from recommender.ranking import Engine, Rating, Taste, Topic

SIZE = 100_000
DAY = 1_000
QUERIES = (
    "sparse autoencoders",
    "jailbreak attacks on vision-language models",
    "3D Gaussian splatting",
    "retrieval-augmented generation for medical question answering",
    "diffusion",
    "speculative decoding",
    "reinforcement learning with verifiable rewards",
    "low-resource machine translation",
    "KV cache compression for long context",
    "federated learning privacy",
    "how do language models represent numbers",
    "GPT-4 as a judge",
)


def seconds(work: Callable[[], Any]) -> float:
    """Processor time, which other programs on the machine disturb least."""
    start = time.process_time()
    work()
    return time.process_time() - start


def median_seconds(work: Callable[[], Any]) -> float:
    return float(np.median([seconds(work) for _ in range(3)]))


def build_growth(papers: Sequence[Paper]) -> list[float]:
    """The time for all papers over the mean time for a tenth of them, taken in turns."""
    size, ratios = len(papers) // 10, []
    tenths = [papers[start : start + size] for start in range(0, 10 * size, size)]
    for _ in range(5):
        small = np.mean([seconds(partial(engine_of, tenth, {})) for tenth in tenths])
        ratios.append(seconds(partial(engine_of, papers, {})) / float(small))
    return sorted(ratios)


def medians(works: dict[str, Callable[[Any], Any]], inputs: Sequence[Any]) -> dict[str, float]:
    """Milliseconds. Each system answers all the inputs in a row, so its caches are warm."""
    times = [[seconds(partial(work, item)) for item in inputs] for work in works.values()]
    return dict(zip(works, (1000 * np.median(times, axis=1)).tolist(), strict=True))


def engine_of(papers: Sequence[Paper], known: dict[str, Paper]) -> Engine:
    engine = Engine(lambda ids: {id_: known[id_] for id_ in ids})
    engine.add(papers)
    return engine


def add_random_vectors(engine: Engine, width: int) -> None:
    ids, random = engine.ids(), np.random.default_rng(0)
    for start in range(0, len(ids), DAY):
        some = ids[start : start + DAY]
        engine.set_vectors(some, random.standard_normal((len(some), width), np.float32))


def libraries(engine: Engine) -> list[list[str]]:
    """Twenty likes each, on two subjects."""
    found = [[hit.paper.id for hit in engine.search(query, limit=10)] for query in QUERIES]
    return [found[at - 1] + found[at] for at in range(len(found))]


def taste_of(liked: Iterable[str]) -> Taste:
    return Taste(tuple(Rating(id_, "like") for id_ in liked))


def memory(data: Path, size: int, encoded: bool) -> tuple[float, float]:
    """Megabytes that a fresh process gains by building and asking: at the end, and at the peak."""
    stub = Paper("", "")
    engine = Engine(lambda ids: dict.fromkeys(ids, stub))
    engine.add([Paper("a", "warm up"), Paper("b", "warm up")])
    engine.recommend(taste_of("a"))
    process, done = psutil.Process(), threading.Event()
    samples = [process.memory_info().rss]

    def watch() -> None:
        while not done.wait(0.002):
            samples.append(process.memory_info().rss)

    watcher = threading.Thread(target=watch)
    watcher.start()
    engine.add(map(paper_of, islice(arxiv_records(data), size)))
    if encoded:
        engine.encoder = load_encoder(threads=1)
        add_random_vectors(engine, engine.encoder.encode(["paper " * 300]).shape[1])
    for query in QUERIES:
        engine.search(query)
        engine.recommend(taste_of(engine.ids()[:20]))
    done.set()
    watcher.join()
    return (samples[-1] - samples[0]) / 1e6, (max(samples) - samples[0]) / 1e6


def keyword_queries(data: Path) -> list[str]:
    """The first two keywords of 200 ICLR papers."""
    given = (record.get("keywords", ()) for record in records(data / "iclr2026.jsonl.gz"))
    return [" ".join(keywords[:2]) for keywords in given if len(keywords) > 1][:200]


def measure(
    papers: list[Paper], queries: list[str], encoded: bool, peers: bool
) -> Iterator[tuple[str, str]]:
    known = {paper.id: paper for paper in papers}
    built: dict[str, Any] = {}
    build = median_seconds(lambda: built.update(engine=engine_of(papers, known)))
    engine: Engine = built["engine"]
    searches: dict[str, Callable[[Any], Any]] = {"TF-IDF": engine.search}
    tastes: dict[str, Callable[[Any], Any]] = {
        "TF-IDF": lambda ids: engine.recommend(taste_of(ids))
    }
    yield "Full build", f"{build:.2f} s"
    if peers:
        theirs = median_seconds(lambda: built.update(bm25s=systems.Bm25s(papers)))
        yield "Full build, bm25s", f"{theirs:.2f} s (Paperowl: {build / theirs:.2f} times that)"
        searches["bm25s"] = partial(built["bm25s"].search, limit=10)

    with tempfile.TemporaryDirectory() as folder:
        path, fetch = Path(folder) / "index", lambda ids: {id_: known[id_] for id_ in ids}
        engine.save(path, "")
        restart = median_seconds(lambda: Engine.load(path, fetch))
        yield "Restart from the cache", f"{restart:.2f} s ({restart / build:.3f} of a build)"
        other, _ = Engine.load(path, fetch)
    other.remove(paper.id for paper in papers[-5 * DAY :])
    days = [papers[-day * DAY :][:DAY] for day in range(5, 0, -1)]
    adding = np.median([seconds(partial(other.add, day)) for day in days])
    yield f"Adding {DAY:,} papers", f"{adding:.2f} s ({adding / build:.3f} of a build)"

    engines = {"TF-IDF": engine}
    if encoded:
        other.encoder = load_encoder(threads=1)
        add_random_vectors(other, other.encoder.encode([""]).shape[1])
        engines["encoder"], searches["encoder"] = other, other.search
        tastes["encoder"] = lambda ids: other.recommend(taste_of(ids))
    liked = libraries(engine)
    # In turns, since the machine's speed drifts. Trailing spaces make each query new to the
    # engine's memory of encoded texts.
    turns = [medians(searches, [query + " " * turn for query in queries]) for turn in range(5)]
    found = {name: float(np.median([turn[name] for turn in turns])) for name in searches}
    for name, figure in found.items():
        ratio = f" (TF-IDF: {found['TF-IDF'] / figure:.2f} times that)" if name == "bm25s" else ""
        yield f"Search, {name}", f"{figure:.2f} ms{ratio}"
    picked = medians(tastes, liked * 5)
    for name, figure in picked.items():
        yield f"Recommend from 20 likes, {name}", f"{figure:.1f} ms"
    for name, some in engines.items():
        pool = some.pool(paper.id for paper in papers[-len(papers) // 10 :])
        topics = (Topic("stated", "model merging"),)
        digests = [Taste(taste_of(ids).ratings, topics) for ids in liked] * 3
        figure = medians({name: partial(some.recommend, among=pool, limit=25)}, digests)[name]
        yield f"25 from the newest tenth, 20 likes and a topic, {name}", f"{figure:.1f} ms"
    library = taste_of(paper.id for paper in papers[::10])
    figure = medians({"": engine.recommend}, [library] * 5)[""]
    yield "Recommend with a tenth of the papers liked, TF-IDF", f"{figure:.1f} ms"
    if peers:
        sanity = partial(systems.ArxivSanity(papers).recommend, disliked=[], limit=10)
        sanity(liked[0])  # The first call builds its matrix.
        figure = medians({"": sanity}, liked[:7])[""]
        ratio = f"TF-IDF: {figure / picked['TF-IDF']:.0f} times faster"
        yield "Recommend from 20 likes, arxiv-sanity-lite", f"{figure:.0f} ms ({ratio})"


def main() -> None:
    parser = arguments(__doc__, vectors=False)
    parser.add_argument("--no-peers", action="store_true", help="Paperowl alone")
    options = parser.parse_args()
    papers = [paper_of(record) for record in islice(arxiv_records(options.data), SIZE)]
    queries = keyword_queries(options.data)
    for size in (len(papers) // 10, len(papers)):
        print(f"\n| {size:,} papers | Median |\n|---|---|")
        peers = size == len(papers) and not options.no_peers
        with threadpool_limits(1):
            for name, figure in measure(papers[:size], queries, not options.no_encoder, peers):
                print(f"| {name} | {figure} |", flush=True)
        for encoded in (False,) if options.no_encoder else (False, True):
            with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as fresh:
                held, peak = fresh.submit(memory, options.data, size, encoded).result()
            name = "encoder" if encoded else "TF-IDF"
            print(f"| Memory, {name} | {held:.0f} MB (peak {peak:.0f} MB) |", flush=True)
    with threadpool_limits(1):
        least, _, middle, _, most = build_growth(papers)
    print(f"\nTen times the papers: {middle:.1f} times the build ({least:.1f} to {most:.1f})")


if __name__ == "__main__":
    main()
