"""ROUGE, extractivity and continuity beside their peers.

    python benchmarks/metrics_speed.py [rouge] [extractivity] [continuity] [extremes] [exact]

Each side is warmed up on other texts than those it is timed on, and keeps nothing between calls.
"""

import sys
from itertools import groupby

import pyarrow.parquet as pq
from harness import corpus, corpus_path, print_table, seconds
from rouge_score.rouge_scorer import RougeScorer as GoogleScorer
from rouge_score_rs.rouge_scorer import RougeScorer
from sentencex import segment

import sumkit

KINDS = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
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
        [own.text for own in sumkit.lead(documents=texts, sentences=999)]
        for texts in (predictions, references)
    ]


def rouge():
    peer = RougeScorer(KINDS, use_stemmer=True)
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


def published_coverage(document, summary):
    """The algorithm of Grusky et al. (2018), given the cheapest tokenizer there is."""
    document, summary = document.lower().split(), summary.lower().split()
    copied = i = 0
    while i < len(summary):
        best = j = 0
        while j < len(document):
            if summary[i] == document[j]:
                length = 1
                while i + length < len(summary) and j + length < len(document):
                    if summary[i + length] != document[j + length]:
                        break
                    length += 1
                best = max(best, length)
                j += length
            else:
                j += 1
        copied += best
        i += max(best, 1)
    return copied / max(len(summary), 1)


def extractivity():
    splits = [corpus(f"cnndm/{split}") for split in ("train", "validation", "test")]
    yield race(
        "extractivity, cnndm",
        lambda d, s: sumkit.extractivity(documents=d, summaries=s),
        lambda d, s: list(map(published_coverage, d, s)),
        *[[text for split in splits for text in split[name]] for name in ("document", "summary")],
        peer_pairs=300,
    )


def continuity_on_rust(documents, summaries, references):
    """sentencex for the sentences, and one rouge-score-rs batch each for the mapping and for salience."""
    scorer = RougeScorer(["rouge2"], use_stemmer=True)
    rows = [(segment("en", d), segment("en", s)) for d, s in zip(documents, summaries, strict=True)]
    pairs = [(source, own) for sources, owns in rows for own in owns for source in sources]
    scores = iter(scorer.score_batch([pair[0] for pair in pairs], [pair[1] for pair in pairs]))
    shares, copied, against = [], [], []
    for (sources, owns), reference in zip(rows, references, strict=True):
        run, previous, mapped = 0, -2, []
        for _ in owns:
            f1, source = max((next(scores)["rouge2"].fmeasure, i) for i in range(len(sources)))
            source = source if f1 > 0.6 else -2
            run += source - previous not in (0, 1)
            mapped.append((run, previous := source))
        runs = [[source for _, source in group] for _, group in groupby(mapped, lambda item: item[0])]
        spans = [run for run in runs if run[0] != run[-1]]
        shares.append(sum(map(len, spans)) / len(owns))
        copied += [" ".join(sources[span[0] : span[-1] + 1]) for span in spans]
        against += [reference] * len(spans)
    return shares, scorer.score_batch(against, copied)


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
                for row, theirs in zip(ours, map(google.score, columns["summary"], predictions), strict=True)
                for kind in KINDS
                for part, value in zip(("_precision", "_recall", ""), theirs[kind], strict=True)
            )
            rows.append([name, system, len(ours), f"{worst:.0e}"])
    print_table(["corpus", "system", "pairs", "largest difference"], rows)


if __name__ == "__main__":
    chosen = sys.argv[1:] or ["rouge", "extractivity", "continuity", "extremes"]
    races = [own for own in (rouge, extractivity, continuity) if own.__name__ in chosen]
    if races:
        print_table(HEADER, (row for own in races for row in own()))
    for own in (extremes, exact):
        if own.__name__ in chosen:
            own()
