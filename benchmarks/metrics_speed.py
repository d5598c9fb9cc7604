"""ROUGE, extractivity and continuity beside their peers.

    python benchmarks/metrics_speed.py [rouge] [extractivity] [continuity] [extremes] [exact]

Each side is warmed up on other texts than those it is timed on, and keeps nothing between calls.
"""

import sys

import pyarrow.parquet as pq
from harness import corpus, corpus_path, print_table, seconds
from peers import KINDS, continuity_on_rust, published_coverage, rust_rouge
from rouge_score.rouge_scorer import RougeScorer as GoogleScorer

import sumkit

EXACT = {"words": "rouge-score", "sentences": "lines"}
HEADER = ["case", "pairs", "sumkit, pairs/s", "peer, pairs/s", "ratio"]


def race(case, ours, peer, *columns, peer_pairs=None):
    warm, timed = [column[:20] for column in columns], [column[20:] for column in columns]
    ours(*warm), peer(*warm)
    few = [column[:peer_pairs] for column in timed]
    times = [(seconds(lambda: ours(*timed)), seconds(lambda: peer(*few))) for _ in range(5)]
    our_rate, peer_rate = len(timed[0]) / min(t[0] for t in times), len(few[0]) / min(t[1] for t in times)
    return case, len(timed[0]), our_rate, peer_rate, our_rate / peer_rate


def lead_pairs(*names):
    """Each summary beside as much of the start of its document, both with one sentence a line."""
    predictions, references = [], []
    for name in names:
        columns = corpus(name)
        for document, summary in zip(columns["document"], columns["summary"], strict=True):
            predictions.append(document[: len(summary)])
            references.append(summary)
    return [
        [extract.text for extract in sumkit.lead(documents=texts, sentences=999)]
        for texts in (predictions, references)
    ]


def rouge():
    peer = rust_rouge()
    for name, split in (("wikihow", "test"), ("sumpubmed", "validation")):
        pairs = lead_pairs(f"{name}/{split}", f"{name}/train")
        for mode, settings in (("defaults", {}), ("rouge-score mode", EXACT)):
            yield race(
                f"ROUGE, {name}, {mode}",
                lambda p, r, settings=settings: sumkit.rouge(predictions=p, references=r, **settings),
                lambda p, r: peer.score_batch(r, p),
                *pairs,
            )
        yield race(
            f"ROUGE, {name}, one pair a call",
            lambda *both: [
                sumkit.rouge(predictions=[p], references=[r]).mean for p, r in zip(*both, strict=True)
            ],
            lambda *both: [peer.score(r, p) for p, r in zip(*both, strict=True)],
            *[column[:2020] for column in pairs],
        )


def extractivity():
    splits = [corpus(f"cnndm/{split}") for split in ("train", "validation", "test")]
    yield race(
        "extractivity, cnndm",
        lambda d, s: sumkit.extractivity(documents=d, summaries=s),
        lambda d, s: list(map(published_coverage, d, s, strict=True)),
        *[[text for split in splits for text in split[name]] for name in ("document", "summary")],
        peer_pairs=300,
    )


def continuity():
    news = corpus("cnndm/test")
    yield race(
        "continuity, cnndm",
        lambda d, s, r: sumkit.continuity(documents=d, summaries=s, references=r),
        continuity_on_rust,
        *[news[name] for name in ("document", "bart", "summary")],
    )


def extremes():
    prose = "\n\n".join(corpus("cnndm/test")["document"])[:1_000_000]
    measures = {
        "rouge": lambda t: sumkit.rouge(predictions=t, references=t),
        "extractivity": lambda t: sumkit.extractivity(documents=t, summaries=t),
        "continuity": lambda t: sumkit.continuity(documents=t, summaries=t, references=t),
        "oracle": lambda t: sumkit.oracle(documents=t, references=t),
    }
    for measure in measures.values():
        measure(["Rain fell. Roads closed."])
    texts = {
        "1 MB of news": prose,
        "the same as one sentence": " ".join(filter(str.isalnum, prose.lower().split())),
        "one word 100,000 times": "word " * 100_000,
    }
    print_table(
        ["seconds against itself", *measures],
        ([name, *(seconds(lambda m=m, t=t: m([t])) for m in measures.values())] for name, t in texts.items()),
    )


def exact():
    """Every output column of the corpora against Google's rouge-score."""
    google, rows = GoogleScorer(KINDS, use_stemmer=True), []
    for name in ("cnndm/test", "xsum/test", "summeval/test", "orangesum_fr/test"):
        columns = pq.read_table(corpus_path(name)).to_pydict()
        for system in sorted(columns.keys() - {"id", "document", "summary", "references"}):
            predictions = [text or "" for text in columns[system]]
            ours = sumkit.rouge(
                predictions=predictions, references=columns["summary"], **EXACT
            ).rows.to_pylist()
            worst = max(
                abs(row[kind + part] - value)
                for row, theirs in zip(
                    ours, map(google.score, columns["summary"], predictions, strict=True), strict=True
                )
                for kind in KINDS
                for part, value in zip(("_precision", "_recall", ""), theirs[kind], strict=True)
            )
            rows.append([name, system, len(ours), f"{worst:.0e}"])
    print_table(["corpus", "system", "pairs", "largest difference"], rows)


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["rouge", "extractivity", "continuity", "extremes"]
    races = [part for part in (rouge, extractivity, continuity) if part.__name__ in chosen]
    if races:
        print_table(HEADER, (row for part in races for row in part()))
    for part in (extremes, exact):
        if part.__name__ in chosen:
            part()
