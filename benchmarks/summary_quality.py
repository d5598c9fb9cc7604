"""ROUGE of one pass of bart-large-cnn beside plain truncation, on domains that its filter has never seen.

Summaries are cached by the model's input and settings, so an interrupted run resumes.
"""

import hashlib
import json
import sys
from pathlib import Path

import numpy as np
from built_in_filter import unseen_by
from harness import long_pairs, print_table, with_interval

import sumkit
from sumkit.measures.significance import paired_test

SPLITS = [
    "wikihow/test",
    "scisummnet/validation",
    "pubmed/test",
    "reddit_tldr/validation",
    "cnndm/test",
]
WINDOW, DOCUMENTS, BATCH = 1022, 20, 5
CACHE = Path(__file__).parent / ".cache" / "summaries.jsonl"


def summarize(scorer, documents):
    summarizer = sumkit.Summarizer("facebook/bart-large-cnn", scorer=scorer, raw=True, threads=1)
    # The filter's weights and settings are not in the signature, but they decide what the model reads.
    inputs = summarizer.read_many(documents)
    keys = [hashlib.sha256(f"{summarizer.signature} {kept.text}".encode()).hexdigest() for kept in inputs]
    CACHE.parent.mkdir(exist_ok=True)
    CACHE.touch()
    done = dict(map(json.loads, CACHE.read_text().splitlines()))
    missing = [row for row, key in enumerate(keys) if key not in done]
    for start in range(0, len(missing), BATCH):
        rows = missing[start : start + BATCH]
        summaries = summarizer.write_many([inputs[row] for row in rows])
        done |= {keys[row]: summary.text for row, summary in zip(rows, summaries, strict=True)}
        with CACHE.open("a") as file:
            file.writelines(json.dumps([keys[row], done[keys[row]]]) + "\n" for row in rows)
    return [done[key] for key in keys]


def measure(split):
    """Per document: ROUGE-1, ROUGE-2 and words, for truncation and then for the filter."""
    documents, references = long_pairs(split, WINDOW, DOCUMENTS)
    columns = []
    for scorer in ("lead", unseen_by(split.split("/")[0])):
        summaries = summarize(scorer, documents)
        rows = sumkit.rouge(predictions=summaries, references=references).rows
        columns += [100 * rows[kind].to_numpy() for kind in ("rouge1", "rouge2")]
        columns.append([len(summary.split()) for summary in summaries])
    return np.array(columns)


def row(name, columns):
    old, old_2, old_words, new, new_2, new_words = columns
    changes = [with_interval(new - old), f"{paired_test(new, old):.3f}", with_interval(new_2 - old_2)]
    return [
        name,
        len(old),
        old.mean(),
        new.mean(),
        *changes,
        f"{old_words.mean():.0f} / {new_words.mean():.0f}",
    ]


def rows(splits):
    measured = []
    for split in splits:
        measured.append(measure(split))
        yield row(split, measured[-1])
    yield row("all", np.hstack(measured))


if __name__ == "__main__":
    header = ["domain", "documents", "truncation", "filter", "ROUGE-1 gain", "p", "ROUGE-2 gain", "words"]
    print_table(header, rows(sys.argv[1:] or SPLITS))
