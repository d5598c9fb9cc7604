"""Lead and the greedy oracle. Examples are made up."""

import random
from collections import Counter
from fractions import Fraction
from itertools import pairwise

import pytest

import sumkit


def score(sentences, reference):
    words = Counter(word for sentence in sentences for word in sentence)
    pairs = Counter(pair for sentence in sentences for pair in pairwise(sentence))
    total = words.total() + len(reference)
    hits, pair_hits = (words & Counter(reference)).total(), (pairs & Counter(pairwise(reference))).total()
    return Fraction(hits, total) + Fraction(pair_hits, max(total - 2, 1))


def plain_greedy(document, reference, most):
    chosen = []
    while len(chosen) < (most or len(document)):
        options = [chosen] + [sorted([*chosen, i]) for i in range(len(document)) if i not in chosen]
        best = max(options, key=lambda option: score([document[i] for i in option], reference))
        if best == chosen:
            break
        chosen = best
    return chosen


@pytest.mark.parametrize("most", [None, 2])
def test_oracle_equals_plain_greedy(most):
    rng = random.Random(0)
    words = [f"w{i}" for i in range(9)]
    documents = [
        [rng.choices(words, k=rng.randint(1, 6)) for _ in range(rng.randint(0, 8))] for _ in range(300)
    ]
    references = [rng.choices(words, k=rng.randint(1, 15)) for _ in documents]
    extracts = sumkit.oracle(
        documents=["\n\n".join(map(" ".join, document)) for document in documents],
        references=list(map(" ".join, references)),
        sentences=most,
    )
    for extract, document, reference in zip(extracts, documents, references, strict=True):
        assert extract.sentences == plain_greedy(document, reference, most)
        assert extract.text == "\n".join(" ".join(document[i]) for i in extract.sentences)


def test_oracle_serves_the_reference_it_can_match_best():
    references = [["Rain and hail and snow.", "Roads closed."]]
    assert sumkit.oracle(documents=["Rain fell. Roads closed."], references=references) == [
        ([1], "Roads closed.")
    ]


def test_lead_gives_one_sentence_a_line():
    first = "The river rose through the night and by morning it had reached the old bridge."
    wrapped = first.replace("by ", "by\n") + "\nIt held. We left. Bye."
    assert sumkit.lead(documents=["", wrapped, "Only one."]) == [
        ([], ""),
        (
            [0, 1, 2],
            f"{first}\nIt held.\nWe left.",
        ),
        ([0], "Only one."),
    ]
