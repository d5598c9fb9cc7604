"""What summarizing through a service costs, and how busy it keeps one. No model is needed.

python benchmarks/service.py tokens      input tokens against map-reduce
python benchmarks/service.py estimate    the built-in token estimate against a real tokenizer
python benchmarks/service.py rate        the command against a mock with a fixed delay
"""

import json
import math
import os
import sys
import tempfile
from itertools import cycle, islice
from pathlib import Path

from harness import command, corpus, print_table

from sumkit import Summarizer
from sumkit.summarizing.backends.backend import Passage
from sumkit.summarizing.backends.instructions import Instructions
from sumkit.summarizing.backends.usage import estimating_counter
from sumkit.text.tokens import token_counter

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from mock_service import MockService, completion

SETS = ("gov_reports/test", "sumpubmed/validation", "uk_judgments/test", "qmsum/test", "squality/test")
TOKENIZER = "HuggingFaceTB/SmolLM2-135M-Instruct"
DOCUMENTS, WORDS, CONCURRENCY = 30, 250, 16
CHUNKS = (1000, 3000, 7000)  # tokens; the last fills the default window


def documents(name: str) -> list[str]:
    """Some sets repeat a document for each of its questions."""
    return list(dict.fromkeys(corpus(name)["document"]))[:DOCUMENTS]


def map_reduce_tokens(text: str, tokens: int, chunk: int, instruction: int) -> float:
    """A summary of each chunk, with no overlap, and then one call on those. One chunk needs no more."""
    chunks = math.ceil(tokens / chunk)
    reduce = chunks * WORDS * tokens / len(text.split()) + instruction if chunks > 1 else 0
    return tokens + chunks * instruction + reduce


def tokens() -> None:
    counter = token_counter(TOKENIZER)
    instruction = counter(Instructions().message(Passage("", words=WORDS)))
    summarizer = Summarizer(
        "any", endpoint="http://127.0.0.1/v1", length=WORDS, tokenizer=counter, dry_run=True
    )
    rows = []
    for name in SETS:
        texts = documents(name)
        sizes = list(map(counter.count_long, texts))
        sent = sum(summary.usage.tokens_sent for summary in summarizer.summarize_many(texts))
        theirs = [
            sum(map_reduce_tokens(*pair, chunk, instruction) for pair in zip(texts, sizes, strict=True))
            for chunk in CHUNKS
        ]
        rows.append([name, len(texts), sum(sizes), sent, *theirs])
    rows.append(["all", *map(sum, list(zip(*rows, strict=True))[1:])])
    print_table(
        [
            "set",
            "documents",
            "tokens each",
            "sent",
            *(f"of map-reduce, chunks of {size:,}" for size in CHUNKS),
        ],
        (
            [
                name,
                count,
                f"{size / count:,.0f}",
                f"{sent / count:,.0f}",
                *(f"{sent / one:.1%}" for one in theirs),
            ]
            for name, count, size, sent, *theirs in rows
        ),
    )


def estimate() -> None:
    real, ours = token_counter(TOKENIZER), estimating_counter()
    print_table(
        ["set", "estimate / SmolLM2's count"],
        (
            [name, sum(map(ours, texts := documents(name))) / sum(map(real.count_long, texts))]
            for name in SETS
        ),
    )


def rate(rows: int = 480, delay: float = 2.0) -> None:
    def copy_a_line(request):
        return completion(" ".join(max(request.message.splitlines(), key=len).split()[:WORDS]))

    texts = [text for texts in zip(*map(documents, SETS), strict=False) for text in texts]
    with tempfile.TemporaryDirectory() as folder, MockService(copy_a_line, delay) as service:
        os.environ["SUMKIT_ANSWERS"], data = f"{folder}/answers", Path(folder) / "rows.jsonl"
        data.write_text("\n".join(json.dumps({"document": text}) for text in islice(cycle(texts), rows)))
        where = ["--endpoint", service.url, "--model", "mock", "--concurrency", CONCURRENCY]
        command("summarize", data, *where, "--limit", 2)  # Kernels compile on first use.
        service.requests.clear()
        before = sum(os.times()[2:4])
        wall, megabytes = command("summarize", data, *where, "--length", WORDS, "-o", f"{folder}/out.jsonl")
        cpu, requests = sum(os.times()[2:4]) - before, service.requests
    ideal, busy = len(requests) * delay / CONCURRENCY, requests[-1].time + delay - requests[0].time
    print_table(
        ["rows", "requests", "delay", "ideal s", "wall s", "of ideal", "after start-up", "CPU s", "peak MB"],
        [
            [
                rows,
                len(requests),
                delay,
                ideal,
                wall,
                f"{ideal / wall:.1%}",
                f"{ideal / busy:.1%}",
                cpu,
                megabytes,
            ]
        ],
    )


if __name__ == "__main__":
    {"tokens": tokens, "estimate": estimate, "rate": rate}[sys.argv[1]](*map(json.loads, sys.argv[2:]))
