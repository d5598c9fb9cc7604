"""Continuity against its definition in plain Python. Examples are made up."""

import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import pytest

import sumkit

SOURCE = [f"Alpha{i} beta{i} gamma{i} delta{i}." for i in range(8)]


def rouge2(one, other):
    ours, theirs = Counter(pairwise(one)), Counter(pairwise(other))
    return Fraction(2 * (ours & theirs).total(), max(ours.total() + theirs.total(), 1))


def by_definition(document, summary, references, threshold):
    runs = [[]]
    for sentence in summary:
        score, source = max(
            ((rouge2(sentence, candidate), i) for i, candidate in enumerate(document)), default=(0, 0)
        )
        if score <= threshold or not runs[-1] or source - runs[-1][-1][0] not in (0, 1):
            runs.append([])
        if score > threshold:
            runs[-1].append((source, len(sentence)))
    spans = [run for run in runs if run and run[0][0] != run[-1][0]]
    saliences = []
    for span in spans:
        copied = [word for copy in document[span[0][0] : span[-1][0] + 1] for word in copy]
        best = max(rouge2(copied, reference) for reference in references)
        saliences.append(float(100 * best / sum(length for _, length in span)))
    salience = sum(saliences) / len(spans) if spans else None
    share = sum(map(len, spans)) / max(len(summary), 1)
    return {"continuity": share, "salience": salience or 0, "span_salience": salience}


@pytest.mark.parametrize("threshold", ["0.6", "0.25"])
def test_equals_the_definition(threshold):
    rng = random.Random(0)

    def sentences(most):
        return [rng.choices(["xa", "xb", "xc"], k=rng.randint(1, 7)) for _ in range(rng.randint(0, most))]

    def text(own):
        return "\n\n".join(" ".join(words) for words in own)

    documents = [sentences(4) for _ in range(1000)]
    cases = [
        (document, sentences(5) + document[1:3] + sentences(2), [*sentences(2), ["xa", "xb"]])
        for document in documents
    ]
    rows = sumkit.continuity(
        documents=[text(case[0]) for case in cases],
        summaries=[text(case[1]) for case in cases],
        references=[[" ".join(words) for words in case[2]] for case in cases],
        threshold=float(threshold),
    ).rows.to_pylist()
    assert sum(row["continuity"] > 0 for row in rows) > 20
    for row, case in zip(rows, cases, strict=True):
        assert row == pytest.approx(by_definition(*case, Fraction(threshold)))


@pytest.mark.parametrize(
    ("sources", "share"), [([None, 5, 5, 6, 1], 0.6), ([None, 5, 5, 5, 1], 0), ([0, 1, None, 6, 7], 0.8)]
)
def test_runs(sources, share):
    summary = " ".join("Nothing like it." if i is None else SOURCE[i] for i in sources)
    assert sumkit.continuity(documents=[" ".join(SOURCE)], summaries=[summary]).mean == {"continuity": share}


def test_spans_slice_both_strings():
    document, summary = " ".join(SOURCE), " ".join(["Nothing like it.", SOURCE[5], *SOURCE[5:7], SOURCE[1]])
    nothing, (span,) = sumkit.continuity(documents=["", document], summaries=["", summary]).spans
    assert nothing == []
    assert summary[span.summary_start : span.summary_end] == " ".join([SOURCE[5], *SOURCE[5:7]])
    assert document[span.document_start : span.document_end] == " ".join(SOURCE[5:7])
    assert (span.summary_sentences, span.document_sentences) == (3, 2)


def test_scale_on_bart_outputs(corpus):
    news = corpus("cnndm/test")
    mean = sumkit.continuity(
        documents=news["document"], summaries=news["bart"], references=news["summary"]
    ).mean
    assert mean == pytest.approx({"continuity": 0.144, "salience": 0.082, "span_salience": 0.39}, rel=0.05)
