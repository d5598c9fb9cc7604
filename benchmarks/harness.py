"""What the benchmarks share: the corpora, a clock and a table."""

import os
import re
import subprocess
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from itertools import islice
from pathlib import Path

import pyarrow.parquet as pq

from sumkit.measures.significance import bootstrap_interval
from sumkit.text.tokens import token_counter


def corpus_path(name: str) -> Path:
    """The Parquet file of a split such as "wikihow/test"."""
    folder = os.environ.get("SUMKIT_CORPORA") or sys.exit("Set SUMKIT_CORPORA: see docs/performance.md.")
    return Path(folder) / f"{name}.parquet"


def corpus(name: str) -> dict[str, list]:
    return pq.read_table(corpus_path(name)).to_pydict()


def long_pairs(name: str, tokens: int, most: int) -> tuple[list[str], list[str]]:
    """The first documents of over `tokens` BART tokens, and their summaries."""
    columns, counter = corpus(name), token_counter()
    long = (row for row, text in enumerate(columns["document"]) if counter.count_within(text, tokens) is None)
    rows = list(islice(long, most))
    return [columns["document"][row] for row in rows], [columns["summary"][row] for row in rows]


def with_interval(differences: Sequence[float]) -> str:
    return "{:+.2f} ({:+.2f} to {:+.2f})".format(*bootstrap_interval(differences))


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The shortest wall time of `repeats` runs."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)


def peak_megabytes() -> float:
    """This process's own peak, on Linux. `getrusage` would start from its parent's."""
    return int(re.findall(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[0]) / 2**10


# A child's peak memory starts from its parent's, so a small launcher stands between.
_LAUNCHER = """
import resource, subprocess, sys, time
start = time.perf_counter()
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss
print(time.perf_counter() - start, peak / (2**20 if sys.platform == "darwin" else 2**10))
"""


def command(*arguments: object) -> tuple[float, float]:
    """Wall seconds and peak megabytes of one run of `sumkit ARGUMENTS`."""
    line = [sys.executable, "-c", _LAUNCHER, sys.executable, "-m", "sumkit", *map(str, arguments)]
    done = subprocess.run(line, capture_output=True, text=True)
    if done.returncode:
        sys.exit(done.stderr)
    wall, megabytes = done.stdout.split()
    return float(wall), float(megabytes)


def print_table(header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """A Markdown table, printed a row at a time as the results arrive."""
    print("\n| " + " | ".join(header) + " |\n" + "|---" * len(header) + "|")
    for row in rows:
        cells = (
            f"{cell:,.{0 if abs(cell) >= 1000 else 2}f}" if isinstance(cell, float) else str(cell)
            for cell in row
        )
        print("| " + " | ".join(cells) + " |", flush=True)
