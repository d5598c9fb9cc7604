"""Summaries of long documents: their length, ROUGE beside map-reduce, and whether their sources support them.

    python benchmarks/long_summaries.py lengths|quality|rewording|support|speed [DOCUMENTS OF EACH SET]

A model's outputs are kept in benchmarks/.cache, so a run can be stopped and resumed.
"""

import hashlib
import json
import re
import sys
from collections.abc import Callable, Sequence
from functools import cache
from pathlib import Path

import numpy as np
from harness import corpus, print_table, seconds, with_interval

import sumkit
from sumkit.summarizing.options import DEFAULT_MODEL
from sumkit.text import Texts, split_sentences, split_words
from sumkit.text.tokens import token_counter

SETS = ["gov_reports/test", "sumpubmed/validation", "uk_judgments/test", "qmsum/test", "squality/test"]
OTHER_LANGUAGES = ["klexikon_de/test", "orangesum_fr/test", "wikihow_ja/test", "vcsum_zh/test"]
LENGTH, CHUNK_TOKENS = 250, 950
JUDGE = "cross-encoder/nli-deberta-v3-small"  # not the model that `check` uses
CACHE = Path(__file__).parent / ".cache"


def cached(name: str, texts: Sequence[str], write: Callable[[list[str]], list[str]]) -> list[str]:
    file = CACHE / f"{name}.jsonl"
    lines = file.read_text().splitlines() if file.exists() else []
    known = {row["key"]: row["text"] for row in map(json.loads, lines)}
    keys = [hashlib.sha256(text.encode()).hexdigest() for text in texts]
    if new := {key: text for key, text in zip(keys, texts, strict=True) if key not in known}:
        CACHE.mkdir(exist_ok=True)
        with file.open("a") as out:
            for key, summary in zip(new, write(list(new.values())), strict=True):
                known[key] = summary
                print(json.dumps({"key": key, "text": summary}), file=out)
    return [known[key] for key in keys]


def texts_of(summarizer: sumkit.Summarizer, documents: Sequence[str]) -> list[str]:
    return [summary.text for summary in summarizer.summarize_many(documents)]


def chunks(text: str) -> list[str]:
    texts = Texts([text])
    sentences = [" ".join(text[start:end].split()) for start, end in split_sentences(texts).local(texts, 0)]
    groups, size = [[]], 0
    for sentence, tokens in zip(
        sentences, token_counter().count_many([" " + s for s in sentences]), strict=True
    ):
        if size + tokens > CHUNK_TOKENS and groups[-1]:
            groups, size = [*groups, []], 0
        groups[-1].append(sentence)
        size += tokens
    return [" ".join(group) for group in groups]


@cache
def summarizer(model: str | None = None, **options: object) -> sumkit.Summarizer:
    return sumkit.Summarizer(model, **options)


def summarize_chunks(parts: list[str]) -> list[str]:
    return texts_of(summarizer(scorer="lead", raw=True, batch_size=8), parts)


def map_reduce(document: str, remember: bool = True) -> str:
    """The model on every chunk, then an extract of what it wrote, which scores higher than a second pass."""
    parts = chunks(document)
    summaries = cached("chunk-summaries", parts, summarize_chunks) if remember else summarize_chunks(parts)
    return summarizer("extractive", length=LENGTH).summarize("\n\n".join(summaries)).text


def reworded(documents: list[str]) -> list[str]:
    planned = summarizer(DEFAULT_MODEL, length=LENGTH)
    # The key holds the evidence, so that a change to the plan is not hidden by the cache.
    evidence = texts_of(summarizer(length=LENGTH), documents)
    return [
        cached("reworded", [key], lambda _, text=text: texts_of(planned, [text]))[0]
        for key, text in zip(evidence, documents, strict=True)
    ]


def lengths(count: int) -> None:
    def row(name: str) -> list[object]:
        documents, cells, absent = corpus(name)["document"][:count], [], 0
        for length in (100, 250, 500):
            long = [text for text in documents if len(split_words(Texts([text]))) > length]
            summaries = summarizer(length=length).summarize_many(long)
            cells.append(f"{sum(abs(s.words / length - 1) <= 0.15 for s in summaries)} of {len(long)}")
            checked = sumkit.check(documents=long, summaries=[s.text for s in summaries], model="lexical")
            absent += sum(len(sentence.missing) for found in checked.sentences for sentence in found)
            for text, summary in zip(long, summaries, strict=True):  # independent of the checker
                absent += len(set(re.findall(r"\d+", summary.text)) - set(re.findall(r"\d+", text)))
        return [name, *cells, absent]

    header = ["within 15% of", "100", "250", "500", "names and numbers not in the document"]
    print_table(header, map(row, SETS + OTHER_LANGUAGES))


def quality(count: int, with_model: bool = False) -> None:
    gains: list[float] = []

    def row(name: str) -> list[object]:
        columns = corpus(name)
        documents, references = (
            columns["document"][:count],
            columns.get("references", columns["summary"])[:count],
        )
        systems = {
            "default": texts_of(summarizer(length=LENGTH), documents),
            "lead": texts_of(summarizer("extractive", scorer="lead", length=LENGTH), documents),
            "map-reduce": list(map(map_reduce, documents)),
        }
        if with_model:
            systems["model"] = reworded(documents)
        scores = {
            key: sumkit.rouge(predictions=texts, references=references) for key, texts in systems.items()
        }
        cells = [f"{100 * s.mean['rouge1']:.1f} / {100 * s.mean['rouge2']:.1f}" for s in scores.values()]
        other = scores["model" if with_model else "map-reduce"]
        gain = 100 * (scores["default"].columns["rouge2"] - other.columns["rouge2"])
        gains.extend(gain)
        return [name, *cells, with_interval(gain)]

    names = ["default", "first words", "map-reduce", *["named model"] * with_model]
    print_table(["ROUGE-1 / ROUGE-2", *names, f"ROUGE-2 over {names[-1]}"], map(row, SETS))
    print("\nMean gain:", with_interval(gains))


def support(count: int) -> None:
    """The judge reads each sentence beside the sources that it cites, whether or not it is a copy."""
    from transformers import pipeline

    judge = pipeline("text-classification", JUDGE, device="cpu")

    def share(documents: list[str], found: list[list]) -> str:
        pairs = [
            {
                "text": " ".join(" ".join(text[s.start : s.end] for s in sentence.sources).split()),
                "text_pair": sentence.text,
            }
            for text, sentences in zip(documents, found, strict=True)
            for sentence in sentences
        ]
        labels = [result["label"].lower() for result in judge(pairs, truncation=True, max_length=512)]
        return f"{labels.count('entailment') / len(labels):.1%} of {len(labels)}"

    def row(name: str) -> list[object]:
        documents = corpus(name)["document"][:count]
        default = [summary.sentences for summary in summarizer(length=LENGTH).summarize_many(documents)]
        one_call = cached("one-call", documents, lambda texts: texts_of(summarizer(raw=True), texts))
        unrepaired = sumkit.check(documents=documents, summaries=one_call, model="lexical").sentences
        return [name, share(documents, default), share(documents, unrepaired)]

    print_table(["sentences entailed", "default", "one unchecked call of the model"], map(row, SETS))


def speed(count: int) -> None:
    """On the documents nearest to 10,000 words, with the models already loaded."""
    everything = [text for name in SETS[:3] for text in corpus(name)["document"]]
    documents = sorted(everything, key=lambda text: abs(len(text.split()) - 10_000))[:count]
    methods = {
        "default": summarizer(length=LENGTH).summarize,
        "named model": summarizer(DEFAULT_MODEL, length=LENGTH).summarize,
        "map-reduce": lambda text: map_reduce(text, remember=False),
    }

    def row(name: str) -> list[object]:
        methods[name](documents[0][:8000])
        return [name, float(np.mean([seconds(lambda text=text: methods[name](text)) for text in documents]))]

    print_table([f"{LENGTH} words of 10,000", "seconds"], map(row, methods))


if __name__ == "__main__":
    parts = {"lengths": lengths, "quality": quality, "support": support, "speed": speed}
    parts["rewording"] = lambda count: quality(count, with_model=True)
    parts[sys.argv[1]](int(sys.argv[2]) if len(sys.argv) > 2 else 30)
