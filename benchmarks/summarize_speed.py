"""Summarizing long papers beside transformers' `generate`, and what int8 does to ROUGE.

    python benchmarks/summarize_speed.py speed [--documents 1 8]
    python benchmarks/summarize_speed.py int8 [--documents 40]

`generate` gets the same model and decoding settings, in float32, on the first 1,024 tokens.
sumkit gets whole documents, and its time includes filtering. Both have loaded and run once before.
"""

import argparse

import numpy as np
from harness import corpus, print_table, seconds

import sumkit
from sumkit.measures.significance import bootstrap_interval

MODEL = "facebook/bart-large-cnn"


def speed(counts, peer_batch):
    import transformers

    warm_up, *papers = [text for text in corpus("plos/train")["document"] if len(text.split()) > 2000]
    tokenizer = transformers.AutoTokenizer.from_pretrained(MODEL)
    model = transformers.AutoModelForSeq2SeqLM.from_pretrained(MODEL)

    def generate(texts, **options):
        for start in range(0, len(texts), peer_batch):
            batch = texts[start : start + peer_batch]
            inputs = tokenizer(batch, truncation=True, max_length=1024, padding=True, return_tensors="pt")
            tokenizer.batch_decode(model.generate(**inputs, **options), skip_special_tokens=True)

    generate([warm_up[:200]], min_length=2, max_length=4)
    ours = {
        "sumkit": sumkit.Summarizer(MODEL, raw=True, device="cpu"),
        "sumkit, batch_size=8": sumkit.Summarizer(MODEL, raw=True, device="cpu", batch_size=8),
        "sumkit, truncation": sumkit.Summarizer(MODEL, raw=True, device="cpu", scorer="lead"),
    }

    def rows(count):
        # One document is too noisy a sample, so three are timed, each in a call of its own.
        calls = [papers[:count]] if count > 1 else [[paper] for paper in papers[:3]]

        def each(summarize):
            return seconds(lambda: list(map(summarize, calls))) / sum(map(len, calls))

        peer = each(generate)
        yield count, "generate", peer, 1.0
        for name, summarizer in ours.items():
            if count > 1 or "batch_size" not in name:
                summarizer.summarize_many([warm_up[:600]] * min(count, 2))
                taken = each(summarizer.summarize_many)
                yield count, name, taken, peer / taken

    ours["sumkit"].summarize(warm_up)
    header = ["documents a call", "method", "seconds a document", "times as fast"]
    print_table(header, (row for count in counts for row in rows(count)))


def int8(count):
    """Both precisions run on CTranslate2 and read the same selections, so precision alone differs."""
    papers = corpus("scisummnet/train")
    documents, references = papers["document"][:count], papers["summary"][:count]
    outputs = [
        [
            summary.text
            for summary in sumkit.Summarizer(MODEL, raw=True, device="cpu", precision=name).summarize_many(
                documents
            )
        ]
        for name in ("int8", "float32")
    ]
    quantized, exact = (sumkit.rouge(predictions=texts, references=references).columns for texts in outputs)

    def row(name):
        change = bootstrap_interval(100 * (quantized[name] - exact[name]))
        means = (float(100 * np.mean(columns[name])) for columns in (quantized, exact))
        return name, *means, f"{change.mean:+.2f} [{change.low:+.2f}, {change.high:+.2f}]"

    print_table(["", "int8", "float32", "difference [95%]"], map(row, ("rouge1", "rouge2", "rougeLsum")))
    print(f"\n{sum(map(str.__eq__, *outputs))} of {len(documents)} summaries are identical.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["speed", "int8"])
    parser.add_argument("--documents", type=int, nargs="+")
    parser.add_argument("--peer-batch", type=int, default=1, help="on a CPU, more made generate slower")
    arguments = parser.parse_args()
    if arguments.part == "speed":
        speed(arguments.documents or [1, 8], arguments.peer_batch)
    else:
        int8(max(arguments.documents or [40]))
