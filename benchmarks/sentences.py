"""The sentence splitter beside sentencex: speed, and agreement with text that came one sentence a line."""

import numpy as np
import sentencex
from harness import corpus, print_table, seconds
from peers import sentences_of

from sumkit.text import Texts, split_sentences

SETS = [("scisummnet/validation", "summary", "en"), ("wikihow/test", "summary", "en"),
        ("klexikon_de/test", "document", "de"), ("pubmed/test", "summary", "en")]  # fmt: skip


def ends(sentences):
    return set(np.cumsum([len("".join(sentence.split())) for sentence in sentences])[:-1].tolist())


def f1(found, true):
    found, true = list(map(ends, found)), list(map(ends, true))
    return 200 * sum(len(a & b) for a, b in zip(found, true, strict=True)) / sum(map(len, found + true))


def row(split, column, language):
    lines = [
        [line for line in text.split("\n") if line.rstrip().endswith((".", "!", "?"))]
        for text in corpus(split)[column]
    ]
    lines = [true for true in lines if len(true) > 1]
    texts = [" ".join(true) for true in lines]

    def theirs():
        return [sentencex.segment(language, text) for text in texts]

    megabytes = sum(map(len, texts)) / 1e6
    speeds = [megabytes / seconds(work, 5) for work in (lambda: split_sentences(Texts(texts)), theirs)]
    return [f"{split} {column}", f1(map(sentences_of, texts), lines), f1(theirs(), lines), *speeds]


if __name__ == "__main__":
    header = ["text", "sumkit F1", "sentencex F1", "sumkit MB/s", "sentencex MB/s"]
    print_table(header, (row(*entry) for entry in SETS))
