"""The whole `sumkit evaluate` command beside a rouge-score-rs script that scores the same Parquet file.

The script prints four means. The command also gives intervals and slices; "all measures" adds fragments,
continuity and a test against a second system, and the last column writes the page and every file too.
The predictions are each document's first sentences. Large inputs repeat a corpus.
"""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from harness import command, corpus, print_table, seconds

import sumkit

# A corpus, the sentences in a prediction, and the numbers of rows.
CASES = [("wikihow/train", 3, [1_000, 12_000, 120_000]), ("sumpubmed/train", 8, [600, 24_000])]
SAME_ROUGE = ["--no-copying", "--words", "rouge-score", "--sentences", "lines", "--json"]
PEER = """
import json, sys
import pyarrow.parquet as pq
from rouge_score_rs import RougeScorer
kinds = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
rows = pq.ParquetFile(sys.argv[1]).read(["summary", "a"]).to_pydict()
scores = RougeScorer(kinds, use_stemmer=True).score_batch(rows["summary"], rows["a"])
print(json.dumps({kind: sum(score[kind].fmeasure for score in scores) / len(scores) for kind in kinds}))
"""


def printed(*arguments: object) -> dict:
    return json.loads(
        subprocess.check_output([sys.executable, *map(str, arguments)], stderr=subprocess.DEVNULL)
    )


def measure(name: str, table: pa.Table, rows: int, folder: Path) -> list[object]:
    file = folder / "data.parquet"
    pq.write_table(pa.concat_tables([table] * -(-rows // len(table))).slice(0, rows), file)
    ours = printed("-m", "sumkit", "evaluate", file, "-p", "a", *SAME_ROUGE)["systems"]["a"]["mean"]
    for kind, mean in printed("-c", PEER, file).items():
        assert abs(ours[kind] - mean) < 1e-9, (kind, ours[kind], mean)
    peer = seconds(lambda: printed("-c", PEER, file))
    same, _ = command("evaluate", file, "-p", "a", *SAME_ROUGE)
    everything, _ = command("evaluate", file, "-p", "a", "-p", "b")
    saved, megabytes = command("evaluate", file, "-p", "a", "-p", "b", "-o", folder / "report")
    return [name, f"{rows:,}", peer, same, peer / same, everything, saved, megabytes]


def results(folder: Path):
    for name, sentences, sizes in CASES:
        if sys.argv[1:] and name not in sys.argv[1:]:
            continue
        data = corpus(name)
        for column, count in (("a", sentences), ("b", sentences - 1)):
            data[column] = [
                extract.text for extract in sumkit.lead(documents=data["document"], sentences=count)
            ]
        sumkit.evaluate(data, ["a", "b"], limit=10)  # Compiles the kernels, if this is the first run.
        for rows in sizes:
            yield measure(name, pa.table(data), rows, folder)


if __name__ == "__main__":
    header = ["corpus", "rows", "rouge-score-rs s", "same ROUGE s", "speed-up"]
    with tempfile.TemporaryDirectory() as temporary:
        print_table([*header, "all measures, 2 systems s", "with -o s", "peak MB"], results(Path(temporary)))
