"""Summarizing news beside bare CTranslate2, papers beside transformers' `generate`, and int8's ROUGE.

    python benchmarks/summarize_speed.py news [--documents 1 24 200] [--split test]
    python benchmarks/summarize_speed.py speed [--documents 1 8]
    python benchmarks/summarize_speed.py int8 [--documents 40]

CTranslate2 gets the same stories and the model's own decoding, in int8, in batches of 6 on two workers.
`generate` gets the same model and decoding settings, in float32, on the first 1,024 tokens.
sumkit gets whole documents, and its time includes filtering. Both have loaded and run once before.
"""

import argparse

import numpy as np
from harness import corpus, print_table, seconds, with_interval

import sumkit
from sumkit.measures.significance import bootstrap_interval
from sumkit.models.checkpoint import Checkpoint
from sumkit.models.conversion import converted

MODEL = "facebook/bart-large-cnn"


def bare_ctranslate2(workers):
    import ctranslate2

    checkpoint = Checkpoint(MODEL)
    subwords, folder = checkpoint.subwords, converted(checkpoint, "int8")
    model = ctranslate2.Translator(str(folder), inter_threads=workers, intra_threads=2 // workers)
    decoding = {"beam_size": 4, "length_penalty": 2, "no_repeat_ngram_size": 3}
    decoding |= {"min_decoding_length": 55, "max_decoding_length": 140}

    def summarize(texts):
        tokens = [list(map(str, subwords.framed(subwords.plain(text)))) for text in texts]
        results = model.translate_batch(tokens, [["0"]] * len(texts), max_batch_size=6, **decoding)
        return [subwords.text(list(map(int, result.hypotheses[0]))) for result in results]

    return summarize


def news(counts, split):
    columns = corpus(f"cnndm/{split}")
    pairs = zip(columns["document"], columns["summary"], strict=True)
    pairs = [pair for pair in pairs if 300 <= len(pair[0].split()) <= 600]
    warm_up = [text[:300] for text, _ in pairs[-2:]]
    summarizer = sumkit.Summarizer(device="cpu", threads=2)

    def ours(texts):
        return [summary.text for summary in summarizer.summarize_many(texts)]

    def measure(summarize, count):
        # One story is too noisy a sample, so four are timed, each in a call of its own.
        documents, references = map(list, zip(*pairs[: count if count > 1 else 4], strict=True))
        calls = [documents] if count > 1 else [[text] for text in documents]
        summarize(warm_up[:count])
        texts = []
        taken = seconds(lambda: texts.extend(text for call in calls for text in summarize(call)))
        scores = sumkit.rouge(predictions=texts, references=references)
        return taken / len(documents), 100 * scores.columns["rouge1"]

    def row(count):
        peer_time, peer_rouge = measure(bare_ctranslate2(min(count, 2)), count)
        our_time, our_rouge = measure(ours, count)
        rouge = float(our_rouge.mean()), float(peer_rouge.mean()), with_interval(our_rouge - peer_rouge)
        return count, our_time, peer_time, peer_time / our_time, *rouge

    header = [
        "stories a call",
        "sumkit, s each",
        "CTranslate2",
        "ratio",
        "ROUGE-1",
        "its ROUGE-1",
        "difference",
    ]
    print_table(header, map(row, counts))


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
    """Both precisions run on one engine and read the same selections, so precision alone differs."""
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
    print(f"\n{sum(map(str.__eq__, *outputs, strict=True))} of {len(documents)} summaries are identical.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("part", choices=["news", "speed", "int8"])
    parser.add_argument("--split", default="test", help="of the news")
    parser.add_argument("--documents", type=int, nargs="+")
    parser.add_argument("--peer-batch", type=int, default=1, help="on a CPU, more made generate slower")
    arguments = parser.parse_args()
    if arguments.part == "news":
        news(arguments.documents or [1, 24], arguments.split)
    elif arguments.part == "speed":
        speed(arguments.documents or [1, 8], arguments.peer_batch)
    else:
        int8(max(arguments.documents or [40]))
