"""Filtering speed, in Python and through the command.

For LLMLingua-2 beside it, pass the Python of an environment with `llmlingua` and `transformers<5`.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

from harness import command, corpus, corpus_path, long_pairs, print_table, seconds

import sumkit
from sumkit.text.tokens import token_counter

LLMLINGUA = """
import json, sys, time, types, tiktoken
from llmlingua import PromptCompressor
# It would download OpenAI's vocabulary to count with. Counting words instead only saves it time.
tiktoken.encoding_for_model = lambda name: types.SimpleNamespace(encode=str.split)
model = "microsoft/llmlingua-2-bert-base-multilingual-cased-meetingbank"
safe = {"trust_remote_code": False}
compressor = PromptCompressor(model, use_llmlingua2=True, device_map="cpu", model_config=safe)
texts = json.load(sys.stdin)
compressor.compress_prompt("A short warm-up.", rate=0.5)
start = time.perf_counter()
for text in texts:
    compressor.compress_prompt(text, target_token=512)
print(time.perf_counter() - start)
"""


def tokens_in(texts):
    return sum(map(token_counter().count_long, texts))


def rate(texts, budget, **options):
    return tokens_in(texts) / seconds(lambda: sumkit.Filter().select_many(texts, budget=budget, **options), 3)


def batches():
    long = dict.fromkeys(["arxiv/test", "sumpubmed/validation", "qmsum/test", "klexikon_de/test"], 512)
    for split, budget in (
        long | dict.fromkeys(["wikihow/test", "cnndm/test", "wikihow_ja/test"], 256)
    ).items():
        texts = corpus(split)["document"]
        yield [split, budget, len(texts), tokens_in(texts) // len(texts), rate(texts, budget)]
    texts = corpus("qmsum/test")["document"]
    yield [
        "qmsum/test with a query",
        512,
        len(texts),
        tokens_in(texts) // len(texts),
        rate(texts, 512, query="the cost"),
    ]


def commands(folder):
    papers = "\n\n".join(corpus("scisummnet/train")["document"][:200])
    documents = {
        "5,000 words": (" ".join(papers.split(" ")[:5000]), 512),
        "a long document": (papers, 4000),
        "the same, large budget": (papers, 100_000),
        "one line, repeated": ("The pump ran for 10 minutes.\n" * 125_000, 4000),
    }
    yield ["sumkit --help", "", *min(command("--help") for _ in range(5))]
    for name, (text, budget) in documents.items():
        (folder / "input.txt").write_text(text, encoding="utf-8")
        runs = (command("filter", folder / "input.txt", "--budget", budget) for _ in range(2))
        yield [f"{name}, budget {budget:,}", f"{tokens_in([text]):,}", *min(runs)]
    whole = command("filter", corpus_path("wikihow/train"), "--budget", 256, "-o", folder / "out.parquet")
    yield [
        "wikihow/train to Parquet, budget 256",
        f"{tokens_in(corpus('wikihow/train')['document']):,}",
        *whole,
    ]


def beside_llmlingua(python):
    texts = long_pairs("sumpubmed/validation", 1024, 100)[0]
    done = subprocess.run(
        [python, "-c", LLMLINGUA], input=json.dumps(texts[:4]), stdout=subprocess.PIPE, text=True, check=True
    )
    ours, theirs = rate(texts, 512), tokens_in(texts[:4]) / float(done.stdout.split()[-1])
    print_table(["sumkit, tokens/s", "LLMLingua-2, tokens/s", "ratio"], [[ours, theirs, ours / theirs]])


if __name__ == "__main__":
    print_table(["select_many", "budget", "documents", "mean tokens", "tokens/s"], batches())
    with tempfile.TemporaryDirectory() as scratch:
        print_table(["command", "tokens", "seconds", "peak MB"], commands(Path(scratch)))
    if sys.argv[1:]:
        beside_llmlingua(sys.argv[1])
