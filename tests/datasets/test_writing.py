import csv
import datetime
import json
import threading

import openpyxl
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import sumkit
from sumkit.datasets.sources import open_dataset
from sumkit.datasets.writers import open_writer
from sumkit.errors import InputError
from sumkit.jobs.runner import Runner

RECORDS = [
    {"id": "007", "text": '=1+1, "quoted"\nand\ta tab', "note": "03/04/2024"},
    {"id": "1.10", "text": " Мост 橋 ", "note": "https://example.com"},
]


def copy(data, path):
    dataset = open_dataset(data)
    with open_writer(path, dataset.schema, source=dataset) as writer:
        for batch in dataset.batches(max_rows=1):
            writer.write(batch)
    return path


AS_TEXT = {"dtype": str, "keep_default_na": False}
PANDAS = {
    "csv": lambda path: pd.read_csv(path, **AS_TEXT),
    "csv.gz": lambda path: pd.read_csv(path, **AS_TEXT),
    "tsv": lambda path: pd.read_csv(path, sep="\t", **AS_TEXT),
    "json": lambda path: pd.read_json(path, dtype=False),
    "jsonl.gz": lambda path: pd.read_json(path, lines=True, dtype=False),
    "parquet": pd.read_parquet,
    "xlsx": lambda path: pd.read_excel(path, engine="openpyxl", **AS_TEXT),
}


@pytest.mark.parametrize("suffix", PANDAS)
def test_we_and_pandas_read_back_what_was_written(tmp_path, suffix):
    path = copy(RECORDS, tmp_path / f"out.{suffix}")
    assert PANDAS[suffix](path).to_dict("records") == open_dataset(path).to_table().to_pylist() == RECORDS
    assert len(PANDAS[suffix](copy(pa.Table.from_pylist(RECORDS)[:0], path))) == 0


def test_json_lines_pass_through_byte_for_byte(tmp_path):
    lines = (
        '{"id": 1.10, "when": "2024-03-04", "n": 1, "meta": {"a": [1, 2.50]}, "tags": []}\n'
        '{"id": "T-9", "when": null, "n": 2.5, "meta": {"b": null}, "tags": ["x"], "late": true}\n'
    )
    (tmp_path / "in.jsonl").write_text(lines)
    assert copy(tmp_path / "in.jsonl", tmp_path / "out.jsonl").read_text() == lines
    assert list(pd.read_parquet(copy(tmp_path / "in.jsonl", tmp_path / "out.parquet"))["id"]) == [
        "1.10",
        "T-9",
    ]


JSON_VALUES = st.recursive(
    st.none() | st.booleans() | st.integers() | st.floats(allow_nan=False, allow_infinity=False) | st.text(),
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.text(max_size=2), inner, max_size=2),
    max_leaves=5,
)


@settings(deadline=None, derandomize=True)
@given(st.lists(st.builds(dict, a=JSON_VALUES, b=JSON_VALUES), min_size=2, max_size=4))
def test_any_json_values_pass_through(tmp_path_factory, records):
    source = tmp_path_factory.mktemp("json") / "in.jsonl"
    lines = "".join(json.dumps(record, ensure_ascii=False) + "\n" for record in records).encode()
    source.write_bytes(lines)
    assert copy(source, source.with_name("out.jsonl")).read_bytes() == lines


CELLS = st.text('aé ,;|\t\n"', max_size=6)


@settings(deadline=None, derandomize=True, max_examples=150)
@given(
    st.lists(st.fixed_dictionaries({"text": CELLS.map(lambda s: s + "a"), "x": CELLS}), min_size=1),
    st.booleans(),
)
def test_any_text_survives_csv_and_tsv(tmp_path_factory, records, tabs):
    path = copy(records, tmp_path_factory.mktemp("csv") / ("a.tsv" if tabs else "a.csv"))
    assert open_dataset(path).to_table().to_pylist() == records


def test_excel_keeps_text_as_text_and_numbers_as_numbers(tmp_path):
    row = {"a": "=1+1", "b": 7, "c": 10**17 + 1, "d": datetime.date(2024, 3, 4)}
    cells = openpyxl.load_workbook(copy([row], tmp_path / "a.xlsx")).active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        ("=1+1", "s"),
        (7, "n"),
        ("100000000000000001", "s"),
        (datetime.datetime(2024, 3, 4), "d"),
    ]


def test_a_failed_write_leaves_the_old_file_and_nothing_else(tmp_path):
    path = copy(RECORDS, tmp_path / "a.xlsx")
    before = path.read_bytes()
    with pytest.raises(InputError, match="Row 2 has 40,000 characters"):
        copy([{"text": "a"}, {"text": "x" * 40_000}], path)
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (before, [path])


def test_inputs_are_never_overwritten(tmp_path):
    path = copy(RECORDS, tmp_path / "a.csv")
    (tmp_path / "link.csv").hardlink_to(path)
    with pytest.raises(InputError, match="is an input"):
        copy(path, tmp_path / "link.csv")
    assert open_dataset(path).to_table().to_pylist() == RECORDS


@pytest.mark.parametrize(("suffix", "delimiter"), [("csv", ","), ("tsv", "\t")])
def test_our_cells_stay_text_and_the_users_pass_through(tmp_path, suffix, delimiter):
    rows = [{"id": "-1", "note": "=1+1", "text": "=HYPERLINK(A1) is the link."}]
    (tmp_path / "notes").mkdir()
    (tmp_path / "notes" / "@a.txt").write_text("+44 is the code.")

    def written(data):
        sumkit.filter_dataset(data, budget=50, tokenizer="words", output=(path := tmp_path / f"o.{suffix}"))
        return list(csv.reader(path.read_text().splitlines(), delimiter=delimiter))[1]

    assert written(rows) == [*rows[0].values(), "'=HYPERLINK(A1) is the link."]
    assert written(tmp_path / "notes") == ["'@a.txt", "'+44 is the code.", "'+44 is the code."]
    assert written(tmp_path / "notes" / "@a.txt")[1:] == ["'+44 is the code."] * 2


def test_nanoseconds_zones_and_infinity_are_valid_json(tmp_path):
    fine, whole = 1_700_000_000_123_456_789, 1_700_000_000_000_000_000
    columns = {
        "ns": pa.array([fine, None], pa.timestamp("ns")),
        "zone": pa.array([fine, whole], pa.timestamp("ns", "Europe/Paris")),
        "nested": pa.array([[{"t": 1}], []], pa.list_(pa.struct([("t", pa.time64("ns"))]))),
        "took": pa.array([1_000_000_001, 10**9], pa.duration("ns")),
        "x": [float("inf"), float("nan")],
        "xs": [[float("-inf")], [1.5]],
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet")
    written = json.loads(
        copy(tmp_path / "a.parquet", tmp_path / "a.json").read_text(), parse_constant=pytest.fail
    )
    assert {name: [row[name] for row in written] for name in columns} == {
        "ns": ["2023-11-14 22:13:20.123456789", None],
        "zone": ["2023-11-14 23:13:20.123456789+01:00", "2023-11-14 23:13:20+01:00"],
        "nested": [[{"t": "00:00:00.000000001"}], []],
        "took": ["0:00:01.000000001", "0:00:01"],
        "x": ["Infinity", None],
        "xs": [["-Infinity"], [1.5]],
    }
    for suffix in ("csv", "xlsx"):
        table = open_dataset(copy(tmp_path / "a.parquet", tmp_path / f"a.{suffix}")).to_table()
        assert table["zone"].to_pylist() == [row["zone"] for row in written]


def test_the_runner_builds_once_overlaps_and_keeps_order():
    second_is_done, builds = threading.Event(), []

    class Job:
        def build(self):
            builds.append(1)

            def work(batch, start):
                if start == 0:
                    assert second_is_done.wait(30)
                second_is_done.set()
                return start

            return work

    done = Runner(workers=2).map(Job(), open_dataset([{"n": n} for n in range(100)]), max_rows=7)
    assert [(batch["n"][0].as_py(), start) for batch, _, start in done] == [(n, n) for n in range(0, 100, 7)]
    assert builds == [1]
