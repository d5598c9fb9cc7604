"""Every feature through Python and through the command, with peak memory and a peer where there is one.

    python benchmarks/all_features.py [sizes] [files] [models] [trainers] [unusual] [limits]

sizes, models, trainers: one document, a usual dataset and ten times that, from wikihow/train.
files: a made-up file of each format, by its paragraphs. The command is `filter`.
unusual: the commands on other languages, transcripts and extreme shapes.
limits: input past the stated limits, which must be refused under a 2 GB memory cap.

Python's time is that of a warm call; the command's includes starting up. A peer's time is scaled up from
its first rows. Every figure comes from a process of its own.
"""

import gzip
import multiprocessing
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from functools import cache, partial
from pathlib import Path
from typing import NamedTuple

import peers
import pyarrow as pa
import pyarrow.parquet as pq
from harness import command, corpus, peak_megabytes, print_table, seconds

import sumkit

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from mock_service import MockService, completion

QUERY, RERANKER = "How long does it take?", "cross-encoder/ms-marco-MiniLM-L6-v2"
T5, MINILM = "google-t5/t5-small", "sentence-transformers/all-MiniLM-L6-v2"


class Feature(NamedTuple):
    """`python` and `peer` take the columns, and the first also a path to write to."""

    python: Callable
    arguments: str | None = None
    peer: Callable | None = None
    usual: int = 1200
    fewest: int = 1
    file: str | None = None  # It reads a file of this name, whose path is the only document.


def training(function, arguments, **settings):
    flags = " ".join(f"--{name.replace('_', '-')} {value}" for name, value in settings.items())
    return Feature(
        lambda d, out: getattr(sumkit, function)(d, out, epochs=1, source_limit=64, **settings),
        f"train {arguments} DATA -o OUT --epochs 1 --source-limit 64 {flags}",
        usual=4,
        fewest=4,
    )


def formats():
    from document_reading import FORMATS  # Its libraries would count in every feature's memory.

    return FORMATS


def reading(name):
    return Feature(
        lambda d, out: sumkit.read_document(d["document"][0]),
        "filter FILE --budget 256",
        lambda d: formats()[name][1](Path(d["document"][0])),
        usual=400,
        fewest=20,
        file=name,
    )


def through_langchain(columns, _):
    from langchain_core.documents import Document

    from sumkit.integrations.langchain import SumkitCompressor

    SumkitCompressor(budget=256).compress_documents(list(map(Document, columns["document"])), QUERY)


def through_llamaindex(columns, _):
    from llama_index.core.schema import NodeWithScore, TextNode

    from sumkit.integrations.llamaindex import SumkitPostprocessor

    nodes = [NodeWithScore(node=TextNode(text=text)) for text in columns["document"]]
    SumkitPostprocessor(budget=256, tokenizer="words").postprocess_nodes(nodes, query_str=QUERY)


@cache
def service_url():
    """A mock that answers at once, until this process ends."""
    service = MockService(lambda request: completion(max(request.message.splitlines(), key=len)[:400]))
    return service.url


@cache
def reranking_filter():
    return sumkit.Filter(reranker=RERANKER)


@cache
def summarizer(model):
    return sumkit.Summarizer(model)


WITHOUT_MODELS = {
    "filter": Feature(
        lambda d, out: sumkit.Filter().select_many(d["document"], budget=256),
        "filter DATA --budget 256 -o OUT.parquet",
        lambda d: [peers.lexrank(text, 256) for text in d["document"]],
        usual=400,
    ),
    "summarize, extractive": Feature(
        lambda d, out: sumkit.Summarizer("extractive").summarize_many(d["document"]),
        "summarize DATA --model extractive --output-column new -o OUT.parquet",
        lambda d: [peers.lexrank(text, 90) for text in d["document"]],
        usual=400,
    ),
    "summarize, a service": Feature(
        lambda d, out: sumkit.Summarizer("mock", endpoint=service_url()).summarize_many(d["document"]),
        "summarize DATA --model mock --endpoint URL --output-column new -o OUT.parquet",
        usual=120,
    ),
    "check, lexical": Feature(
        lambda d, out: sumkit.check(documents=d["document"], summaries=d["summary"], model="lexical"),
        "check DATA --model lexical -o OUT.parquet",
    ),
    "LangChain": Feature(through_langchain, usual=20),
    "LlamaIndex": Feature(through_llamaindex, usual=20),
    "rouge": Feature(
        lambda d, out: sumkit.rouge(predictions=d["prediction"], references=d["summary"]),
        "evaluate DATA --no-copying",
        lambda d: peers.rust_rouge().score_batch(d["summary"], d["prediction"]),
    ),
    "extractivity": Feature(
        lambda d, out: sumkit.extractivity(documents=d["document"], summaries=d["summary"]),
        peer=lambda d: list(map(peers.published_coverage, d["document"], d["summary"], strict=True)),
    ),
    "continuity": Feature(
        lambda d, out: sumkit.continuity(
            documents=d["document"], summaries=d["prediction"], references=d["summary"]
        ),
        peer=lambda d: peers.continuity_on_rust(d["document"], d["prediction"], d["summary"]),
    ),
    "evaluate": Feature(lambda d, out: sumkit.evaluate(d, output=out), "evaluate DATA -o OUT"),
    "audit": Feature(lambda d, out: sumkit.audit(d, output=out), "audit DATA -o OUT"),
    "clean": Feature(lambda d, out: sumkit.clean(d, f"{out}.parquet"), "clean DATA -o OUT.parquet"),
    "split": Feature(
        lambda d, out: sumkit.split(d, out, by="coverage"), "split DATA --by coverage -o OUT", fewest=3
    ),
    "copy labels": Feature(
        lambda d, out: sumkit.copy_labels(documents=d["document"], summaries=d["summary"]), usual=400
    ),
    "train filter": Feature(
        lambda d, out: sumkit.train_filter(d, out), "train filter DATA -o OUT", usual=300, fewest=70
    ),
}
WITH_MODELS = {
    "summarize, t5-small": Feature(
        lambda d, out: summarizer(T5).summarize_many(d["document"]),
        f"summarize DATA --model {T5} --output-column new -o OUT.parquet",
        usual=3,
    ),
    "bertscore, roberta-base": Feature(
        lambda d, out: sumkit.bertscore(
            predictions=d["prediction"], references=d["summary"], model="FacebookAI/roberta-base"
        ),
        "evaluate DATA --no-copying --bertscore --bertscore-model FacebookAI/roberta-base",
        usual=8,
    ),
    "check, entailment": Feature(
        lambda d, out: sumkit.check(documents=d["document"], summaries=d["summary"]),
        "check DATA -o OUT.parquet",
        usual=2,
    ),
    "filter, reranker": Feature(
        lambda d, out: reranking_filter().select_many(d["document"], budget=128, query=QUERY),
        f"filter DATA --budget 128 --query QUERY --reranker {RERANKER} -o OUT.parquet",
        usual=8,
    ),
}
TRAINERS = {
    "train PureText": training("train_filter", "filter", method="puretext", model=MINILM),
    "train BERTSUM": training("train_bertsum", "bertsum", model=MINILM),
    "train summarizer": training("train_summarizer", "summarizer", model=T5, copy="labels", target_limit=32),
}
FILES = {name: reading(name) for name in ("a.pdf", "a.docx", "list.html", "a.eml", "a.vtt")}
FEATURES = WITHOUT_MODELS | WITH_MODELS | TRAINERS | FILES
PEER_ROWS = 200


def write(path, documents, summaries):
    predictions = [document[: len(summary)] for document, summary in zip(documents, summaries, strict=True)]
    pq.write_table(pa.table({"document": documents, "summary": summaries, "prediction": predictions}), path)
    return path


def in_python(name, path):
    feature, table = FEATURES[name], pq.read_table(path)
    with tempfile.TemporaryDirectory() as folder:
        columns = table.to_pydict()
        feature.python(table.slice(0, feature.fewest).to_pydict(), Path(folder) / "warm")
        ours, memory = seconds(lambda: feature.python(columns, Path(folder) / "out")), peak_megabytes()
    if feature.peer is None:
        return ours, memory, "–"
    few = table.slice(0, PEER_ROWS).to_pydict()
    return ours, memory, seconds(lambda: feature.peer(few), 2) * len(table) / len(few["document"]) / ours


def by_command(feature, path):
    if feature.arguments is None:
        return "–", "–"
    with tempfile.TemporaryDirectory() as folder:
        words = feature.arguments.split()
        given = {"DATA": path, "FILE": path.with_name(feature.file or "none"), "QUERY": QUERY}
        given |= {"URL": service_url()} if "URL" in words else {}
        wall, memory = command(*(given.get(word) or word.replace("OUT", f"{folder}/o") for word in words))
    return wall, round(memory)


def sizes(folder, features=WITHOUT_MODELS):
    guides = corpus("wikihow/train")

    def row(name, rows):
        documents, summaries = guides["document"][:rows], guides["summary"][:rows]
        if file := features[name].file:
            (folder / file).write_bytes(formats()[file][0](rows))
            documents, summaries = [str(folder / file)], [""]
        path = write(folder / "data.parquet", documents, summaries)
        with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
            taken, memory, ratio = pool.submit(in_python, name, path).result()
        return name, f"{rows:,}", f"{taken:.3g}", round(memory), ratio, *by_command(features[name], path)

    cases = (
        (name, rows) for name, f in features.items() for rows in sorted({f.fewest, f.usual, 10 * f.usual})
    )
    header = ["feature", "rows", "Python, s", "MB", "times the peer", "command, s", "MB"]
    print_table(header, (row(*case) for case in cases))


def files(folder):
    sizes(folder, FILES)


def trainers(folder):
    sizes(folder, TRAINERS)


def models(folder):
    sizes(folder, WITH_MODELS)


def unusual(folder):
    def real(split):
        return corpus(split)["document"], corpus(split)["summary"]

    papers, abstracts = real("arxiv/train")
    shapes = {
        "German": real("klexikon_de/train"),
        "French": real("orangesum_fr/test"),
        "Japanese": real("wikihow_ja/test"),
        "transcripts": real("qmsum/train"),
        "one huge document": (["\n\n".join(papers)], abstracts[:1]),
        "one line, repeated": (["The pump ran for 10 minutes.\n" * 200_000], ["The pump ran. " * 20]),
        "a million tiny rows": (
            [f"Pump {row} ran all day. It then stopped." for row in range(10**6)],
            [f"Pump {row} ran." for row in range(10**6)],
        ),
    }
    names = ["filter", "evaluate", "audit", "clean"]

    def row(shape):
        path = write(folder / "data.parquet", *shapes[shape])
        megabytes = sum(len(text.encode()) for text in shapes[shape][0]) / 1e6
        return shape, megabytes, *("{:.1f} s, {} MB".format(*by_command(FEATURES[n], path)) for n in names)

    print_table(["input", "MB", *names], map(row, shapes))


def limits(folder):
    def capped():
        resource.setrlimit(resource.RLIMIT_DATA, (2**31, 2**31))

    def row(name, opening, piece, megabytes):
        with (partial(gzip.open, compresslevel=1) if name.endswith(".gz") else open)(
            folder / name, "wb"
        ) as file:
            file.writelines([opening, *[piece * (10**6 // len(piece))] * megabytes])
        line, start = [sys.executable, "-m", "sumkit", "filter", name, "--budget", "99"], time.perf_counter()
        done = subprocess.run(line, cwd=folder, capture_output=True, text=True, preexec_fn=capped)
        assert done.returncode and "Traceback" not in done.stderr, done.stderr
        return name, megabytes, time.perf_counter() - start, done.stderr.splitlines()[-1]

    cases = [
        ("long.txt", b"", b"The pump ran. ", 60),
        ("packed.txt.gz", b"", b"a", 2100),
        ("line.jsonl.gz", b'{"document": "', b"a", 2100),
        ("cell.csv.gz", b'id,document\n1,"', b"a", 2100),
        ("page.html", b"", b"<p>Rain.</p>", 60),
    ]
    print_table(["file", "MB unpacked", "seconds", "message"], (row(*case) for case in cases))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (sizes, files, models, trainers, unusual, limits)}
    with tempfile.TemporaryDirectory() as scratch:
        for part in sys.argv[1:] or parts:
            parts[part](Path(scratch))
