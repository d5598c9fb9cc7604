"""Reading and writing each dataset format, beside pandas. Speeds are MB of text a second, on one core."""

import tempfile
from pathlib import Path

import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
from harness import corpus_path, print_table, seconds

from sumkit.datasets.columns import find_columns
from sumkit.datasets.sources import open_dataset
from sumkit.datasets.writers import open_writer

PANDAS = {
    "parquet": pd.read_parquet,
    "csv": lambda path: pd.read_csv(path, dtype=str),
    "tsv": lambda path: pd.read_csv(path, dtype=str, sep="\t"),
    "jsonl": lambda path: pd.read_json(path, lines=True, dtype=False),
}


def write(table, path):
    with open_writer(path, table.schema) as writer:
        for batch in open_dataset(table).batches():
            writer.write(batch)


def read(path):
    dataset = open_dataset(path)
    columns = find_columns(dataset)
    for batch in dataset.batches():
        columns.documents(batch), columns.summaries(batch)


def read_with_pandas(path):
    frame = PANDAS[path.suffix[1:]](path)
    frame["document"].tolist(), frame["summary"].tolist()


def measure(name, table, path):
    megabytes = table.nbytes / 1e6
    times = [seconds(lambda: write(table, path)), seconds(lambda: read(path), 2)]
    times.append(seconds(lambda: read_with_pandas(path), 2))
    return [name, path.suffix, megabytes, *(megabytes / time for time in times)]


def main():
    numbers = [str(number) for number in range(200_000)]
    tables = {
        "wikihow/train": pq.read_table(corpus_path("wikihow/train")),
        "200,000 tiny rows": pa.table(
            {"id": numbers, "document": [f"Road {n} closed." for n in numbers], "summary": numbers}
        ),
    }
    with tempfile.TemporaryDirectory() as folder:
        rows = (measure(name, tables[name], Path(folder, f"data.{s}")) for name in tables for s in PANDAS)
        print_table(["data", "format", "MB", "write", "read", "pandas read"], rows)


if __name__ == "__main__":
    main()
