"""Fragments against the published algorithm in plain Python. Examples are made up."""

import random

import pytest

import sumkit


def published_fragments(document, summary):
    fragments, i = [], 0
    while i < len(summary):
        best, j = (i, 0, 0), 0
        while j < len(document):
            length = 0
            while i + length < len(summary) and document[j + length : j + length + 1] == [
                summary[i + length]
            ]:
                length += 1
            if length > best[2]:
                best = (i, j, length)
            j += max(length, 1)
        if best[2]:
            fragments.append(best)
        i += max(best[2], 1)
    return fragments


def assert_equals_published(documents, summaries):
    scores = sumkit.extractivity(
        documents=documents, summaries=summaries, words="whitespace", long_fragment=3
    )
    for row, found, *texts in zip(
        scores.rows.to_pylist(), scores.fragments, documents, summaries, strict=True
    ):
        document, summary = (text.lower().split() for text in texts)
        expected = published_fragments(document, summary)
        located = [
            (len(texts[1][: f.summary_start].split()), len(texts[0][: f.document_start].split()), f.tokens)
            for f in found
        ]
        assert located == expected
        lengths, size = [length for *_, length in expected], max(len(summary), 1)
        wanted = {
            "coverage": sum(lengths) / size,
            "density": sum(length**2 for length in lengths) / size,
            "compression": len(document) / size if summary else 0,
            "long_fragments": sum(length for length in lengths if length >= 3) / size,
        }
        for n in (1, 2, 3):
            own, other = ([tuple(t[i : i + n]) for i in range(len(t) - n + 1)] for t in (summary, document))
            wanted[f"novel_{n}grams"] = len(set(own) - set(other)) / len(set(own)) if own else None
            wanted[f"repeated_{n}grams"] = 1 - len(set(own)) / len(own) if own else None
        assert row == pytest.approx(wanted)


@pytest.mark.parametrize("alphabet", ["ab", "aAbc", "abcdefgh"])
def test_equals_the_published_algorithm(alphabet):
    rng = random.Random(0)
    texts = [" ".join(rng.choices(alphabet, k=rng.randint(0, most))) for most in (40, 14) * 500]
    assert_equals_published(texts[::2], texts[1::2])


def test_equals_the_published_algorithm_on_news(corpus):
    news = corpus("summeval/test")
    assert_equals_published(news["document"][:30], news["M22"][:30])


def test_the_scan_resumes_after_a_match():
    scores = sumkit.extractivity(documents=["very very very good"], summaries=["very very good"])
    assert [fragment.tokens for fragment in scores.fragments[0]] == [2, 1]


def test_offsets_slice_both_strings_in_every_batch():
    document, summary = "🌧 Rain fell, and the Straße closed.", "Then RAIN fell,<n>and 🚧 straße closed"
    scores = sumkit.extractivity(documents=["x " * 300_000, document] * 2, summaries=["", summary] * 2)
    assert scores.fragments[0] == scores.fragments[2] == []
    assert [
        (summary[f.summary_start : f.summary_end], document[f.document_start : f.document_end])
        for f in scores.fragments[3]
    ] == [("RAIN fell,<n>and", "Rain fell, and"), ("straße closed", "Straße closed")]


@pytest.mark.parametrize(("name", "coverage"), [("xsum/test", 0.67), ("dailymail/test", 0.89)])
def test_known_coverage(corpus, name, coverage):
    columns = corpus(name)
    scores = sumkit.extractivity(documents=columns["document"], summaries=columns["summary"])
    assert scores.mean["coverage"] == pytest.approx(coverage, abs=0.015)
