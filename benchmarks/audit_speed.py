"""The whole `sumkit audit -o` command, with every default measure, at two sizes ten times apart.

    python benchmarks/audit_speed.py [news] [long] [short]

A corpus is enlarged by copies in which the consonants are swapped around, so that no copy repeats another.
"""

import random
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from harness import command, corpus, print_table

CONSONANTS = "bcdfghjklmnpqrtvwxz"
CASES = {
    "news": (["cnndm/train", "cnndm/validation", "cnndm/test"], 10, None),
    "long": (["sumpubmed/train", "sumpubmed/validation"], 3, None),
    "short": (["wikihow/train"], 25, 400),
}


def write_copies(path, splits, copies, characters):
    parts = list(map(corpus, splits))
    documents = [text[:characters] for part in parts for text in part["document"]]
    summaries = [text[: characters and characters // 5] for part in parts for text in part["summary"]]
    schema = pa.schema([("id", pa.string()), ("document", pa.string()), ("summary", pa.string())])
    with pq.ParquetWriter(path, schema) as writer:
        for copy in range(copies):
            swapped = "".join(random.Random(copy).sample(CONSONANTS, len(CONSONANTS)))
            table = bytes.maketrans(CONSONANTS.encode(), swapped.encode())
            columns = [
                [text.encode().translate(table) for text in column] for column in (documents, summaries)
            ]
            writer.write_table(
                pa.table([[f"{copy}-{i}" for i in range(len(documents))], *columns], schema=schema)
            )
    return copies * len(documents), copies * sum(len(text.encode()) for text in documents + summaries) / 1e6


def measure(names, folder):
    path = folder / "data.parquet"
    for name in names:
        splits, copies, characters = CASES[name]
        for times in (1, 10):
            rows, megabytes = write_copies(path, splits, copies * times, characters)
            if times == 1:
                command("audit", path, "--limit", 100)  # Compiles the kernels, if this is the first run.
            wall, peak = command("audit", path, "-o", folder / "audit")
            page = (folder / "audit" / "audit.html").stat().st_size / 1e6
            yield name, f"{rows:,}", megabytes, wall, megabytes / wall, peak, page


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as temporary:
        header = ["data", "rows", "MB of text", "seconds", "MB/s", "peak MB", "page MB"]
        print_table(header, measure(sys.argv[1:] or CASES, Path(temporary)))
