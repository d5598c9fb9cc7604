"""Files as people save them. Every row here is made up."""

import csv
import datetime
import gzip
import io
import json

import openpyxl
import pandas as pd
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from sumkit.datasets.columns import find_columns, text_lists, texts
from sumkit.datasets.files import read_lines
from sumkit.datasets.sources import open_dataset, open_splits
from sumkit.documents import decoding
from sumkit.errors import InputError

HEADER = ["id", "article", "highlights"]
ROWS = [
    ["1.10", "The café closed on Monday, said José; “we are sorry”.", "Café closed."],
    ["1.1", 'He said "no".\nThen he left, angry, for Zürich.', "03/04/2024"],
    ["T-9", "Rain fell all night.", "NA"],
]
RECORDS = [dict(zip(HEADER, row, strict=True)) for row in ROWS]


def read(data, **options):
    dataset = open_dataset(data, **options)
    columns, rows = find_columns(dataset), []
    for batch in dataset.batches():
        cells = columns.ids(batch, len(rows)), columns.documents(batch), columns.summaries(batch)
        rows += map(list, zip(*cells, strict=True))
    return rows


def as_csv(rows, **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows(rows)
    return text.getvalue()


def as_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


@pytest.fixture
def save(tmp_path):
    def save_file(name, content):
        path = tmp_path / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(content.encode() if isinstance(content, str) else content)
        return path

    return save_file


CLEAN = as_csv([HEADER, *ROWS])
SEMICOLONS = as_csv([HEADER, *ROWS], delimiter=";")
SAME_ROWS = {
    "clean.csv": CLEAN,
    "UPPER.CSV": CLEAN,
    "packed.csv.gz": gzip.compress(CLEAN.encode()),
    "bom.csv": SEMICOLONS.encode("utf-8-sig"),
    "cp1252.csv": SEMICOLONS.encode("cp1252"),
    "utf16.csv": as_csv([HEADER, *ROWS], delimiter="\t").encode("utf-16"),
    "title.csv": "Summary;;\r\nExported;May;\r\n;;\r\n" + SEMICOLONS + ";;\r\n\r\n",
    "sep-line.csv": "sep=;\n" + SEMICOLONS,
    "headers.csv": as_csv([["ID", "Article ", " HIGHLIGHTS"], *ROWS]),
    "padded.csv": as_csv([*row, "", ""] for row in [HEADER, *ROWS]),
    "spaced.csv": "id, article, highlights\n"
    + "".join(", ".join(as_csv([[c]]).strip() for c in row) + "\n" for row in ROWS),
    "tabs.tsv": as_csv([HEADER, *ROWS], delimiter="\t"),
    "rows.jsonl": as_lines(RECORDS),
    "rows.jsonl.gz": gzip.compress(as_lines(RECORDS).encode()),
    "utf16.jsonl": (as_lines(RECORDS) + "\n").encode("utf-16"),
    "lines.json": as_lines(RECORDS),
    "array.json": json.dumps(RECORDS, indent=2),
    "wrapped.json": json.dumps({"version": 1, "data": RECORDS}),
    "pandas.json": pd.DataFrame(RECORDS).to_json(),
    "by-id.json": json.dumps({row[0]: {"article": row[1], "highlights": row[2]} for row in ROWS}),
}


@pytest.mark.parametrize("name", SAME_ROWS)
def test_saved_forms_give_the_same_rows(save, name):
    assert read(save(name, SAME_ROWS[name])) == ROWS
    assert read(save(name, SAME_ROWS[name]), limit=2) == ROWS[:2]


@pytest.mark.parametrize("make", [list, iter, pd.DataFrame, pl.DataFrame, pa.Table.from_pylist])
def test_python_objects(make):
    assert read(make(RECORDS)) == ROWS


def test_pandas_gaps_mixed_ids_and_a_named_index():
    frame = pd.DataFrame({"id": [7, "T-9"], "text": ["a", float("nan")], "summary": [None, "b"]})
    assert read(frame.set_index("id")) == [["7", "a", ""], ["T-9", "", "b"]]


def test_excel_picks_the_sheet_and_the_header(tmp_path):
    book = openpyxl.Workbook()
    book.active.append(["Notes on this export"])
    sheet = book.create_sheet("Pairs")
    for row in [["Report"], [], HEADER, *ROWS, [], [7, "Text.", datetime.date(2024, 3, 4)]]:
        sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    assert read(tmp_path / "a.xlsx") == [*ROWS, ["7", "Text.", "2024-03-04"]]
    assert open_dataset(tmp_path / "a.xlsx", split="Sheet").column_names == ["Notes on this export"]


@pytest.mark.parametrize("name", ["late.csv", "late.jsonl"])
def test_a_text_id_after_50000_numbers(save, name):
    records = [{"id": i, "text": "a", "summary": "b"} for i in [*range(50_000), "T-9"]]
    content = (
        as_lines(records) if name == "late.jsonl" else as_csv([records[0], *(r.values() for r in records)])
    )
    assert [row[0] for row in read(save(name, content))[-2:]] == ["49999", "T-9"]


def test_json_numbers_keep_their_spelling(save):
    ids = ["1.10", "1.1", "7", "123456789012345678901234567890"]
    path = save("a.jsonl", "".join(f'{{"id": {i}, "text": "a", "summary": "b"}}\n' for i in ids))
    assert [row[0] for row in read(path)] == ids


def test_a_key_first_seen_at_row_30001(save):
    path = save("a.jsonl", as_lines([{"text": "a"}] * 30_000 + [{"text": "a", "summary": "late"}]))
    assert read(path)[-2:] == [["30000", "a", ""], ["30001", "a", "late"]]


@pytest.mark.parametrize("suffix", [".csv", ".tsv", ".jsonl"])
def test_a_3_mb_cell(save, suffix):
    row = ["1", "Many words, here. " * 170_000, "b"]
    table = as_csv([HEADER, row], delimiter="," if suffix == ".csv" else "\t")
    content = as_lines([dict(zip(HEADER, row, strict=True))]) if suffix == ".jsonl" else table
    assert read(save("a" + suffix, content)) == [row]


def test_a_name_is_not_a_pattern(save):
    save("a1.csv", "text,summary\nwrong,file\n")
    assert read(save("a[1].csv", CLEAN)) == ROWS


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "text,summary\na,b\nstray, comma,x\nc,d\n", "line 3 has 3 fields"),
        ("a.csv", "text,summary\na,b\nshort\nc,d\n", "line 3 has 1 field,"),
        ("a.csv", 'text,summary\na,b\n"Hi" he said,x\nc,d\n', "line 3 has a quotation mark"),
        (
            "a.jsonl",
            '{"text":"a","summary":"b"}\n\n{"text":\n{"text":"c","summary":"d"}',
            "line 3 is not valid",
        ),
        (
            "a.jsonl",
            '{"text":"a","summary":"b"}\n[1]\n{"text":"c","summary":"d"}',
            "line 2 is not a JSON object",
        ),
    ],
)
def test_a_bad_row_is_an_error_or_is_listed_once(save, caplog, name, content, cause):
    path = save(name, content)
    with pytest.raises(InputError, match=f"{cause}.*`skip_bad_rows"):
        read(path)
    dataset = open_dataset(path, skip_bad_rows=True)
    assert read(dataset) == read(dataset) == [["1", "a", "b"], ["2", "c", "d"]]
    assert len(dataset.skipped) == caplog.text.count(cause) == 1


def test_an_unclosed_quote_cannot_swallow_rows(save):
    with pytest.raises(InputError, match=r"line 2 \(to line 4\)"):
        read(save("a.csv", 'text,summary\na,"b\nc,d\ne,f\n'))


def test_a_wide_bad_row_does_not_become_the_header(save):
    dataset = open_dataset(save("a.csv", "q,a\n1,2,3,4,5,6\nx,y\nz,w\n"), skip_bad_rows=True)
    assert dataset.to_table().to_pydict() == {"q": ["x", "z"], "a": ["y", "w"]}


def test_one_column_with_other_separators_in_its_text(save):
    table = open_dataset(save("a.csv", 'text\none; two\nthree; four\n""\n')).to_table()
    assert table.to_pydict() == {"text": ["one; two", "three; four", ""]}


def test_tsv_that_quotes_nothing(save):
    rows = [["1", '"Stop, he said.', "a"], ["2", 'It measured 5"', "b"], ["3", '"Go"', "c"]]
    assert read(save("a.tsv", "".join("\t".join(row) + "\n" for row in [HEADER, *rows]))) == rows


def test_lone_surrogates_are_replaced_and_counted(save, caplog):
    records = [{"text": "a\ud83d \U0001f600", "summary": ["b\udc00"]}]
    for data in (records, save("a.jsonl", as_lines(records))):
        caplog.clear()
        assert read(data) == [["1", "a\ufffd \U0001f600", "b\ufffd"]]
        assert "U+FFFD: 2." in caplog.text


@pytest.mark.parametrize(
    "cell",
    [["It's one.", "Two."], '["It\'s one.", "Two."]', "[\"It's one.\", 'Two.']", "[\"It's one.\"\n 'Two.']"],
)
def test_a_cell_may_be_a_list(cell):
    (batch,) = open_dataset([{"x": cell}, {"x": "[sic] Alone."}, {"x": None}]).batches()
    assert texts(batch, "x") == ["It's one.\nTwo.", "[sic] Alone.", ""]
    assert text_lists(batch, "x") == [["It's one.", "Two."], ["[sic] Alone."], []]


def test_unusual_columns_are_listed_with_the_flag():
    dataset = open_dataset([{"Story": "a", "gist": "b"}])
    with pytest.raises(InputError, match=r"'Story', 'gist'.*`document_column"):
        find_columns(dataset)
    with pytest.raises(InputError, match=r"no column 'short'.*`summary_column"):
        find_columns(dataset, document_column="story", summary_column="short")
    assert find_columns(dataset, document_column="story", need_summary=False).document == "Story"


def test_a_publisher_in_source_is_not_the_document():
    dataset = open_dataset([{"source": "BBC", "content": "Rain fell all night.", "summary": "Rain."}])
    assert find_columns(dataset).document == "content"


def test_parallel_files(save):
    source = save("val.source", "One\u2028line.\r\n\r\nThree.\r\n")
    save("val.target", "a\nb\nc\n\n")
    assert read(source) == [["1", "One\u2028line.", "a"], ["2", "", "b"], ["3", "Three.", "c"]]
    assert read_lines(source) == ["One\u2028line.", "", "Three."]
    save("val.target", "a\nb\n")
    with pytest.raises(InputError, match=r"val\.target has 2 lines"):
        read(source)


def test_a_folder_of_splits_and_shards(tmp_path, save):
    save("README.md", "About.")
    save("data/test.csv", CLEAN)
    for shard, records in enumerate([RECORDS[:1], RECORDS[1:]]):
        pq.write_table(pa.Table.from_pylist(records), tmp_path / f"data/train-0000{shard}-of-00002.parquet")
    assert [(name, read(split)) for name, split in open_splits(tmp_path).items()] == [
        ("train", ROWS),
        ("test", ROWS),
    ]
    assert read(tmp_path, split="train", limit=2) == ROWS[:2]
    with pytest.raises(InputError, match=r"train, test.*`split"):
        open_dataset(tmp_path)


def test_one_split_in_two_formats_is_not_read_twice(tmp_path, save):
    save("train.csv", CLEAN)
    save("train.jsonl", as_lines(RECORDS))
    assert {name: read(split) for name, split in open_splits(tmp_path).items()} == {
        "train.csv": ROWS,
        "train.jsonl": ROWS,
    }


def test_an_encoding_that_changes_late_is_refused(save):
    with pytest.raises(InputError, match="Save the whole file as UTF-8"):
        read(save("a.csv", b"text,summary\n" + b"plain words,here\n" * 70_000 + b"caf\xe9,x\n"))


def test_several_paths_with_one_name_stay_apart(save):
    paths = [save("a/test.csv", CLEAN), save("b/test.csv", CLEAN)]
    assert list(open_splits(paths)) == list(map(str, paths))
    assert list(open_splits({"x": RECORDS, "y": paths[0]})) == ["x", "y"]


def test_hugging_face_datasets(tmp_path, save, monkeypatch):
    datasets = pytest.importorskip("datasets")
    monkeypatch.setattr(datasets.config, "HF_DATASETS_CACHE", tmp_path / "cache")
    shuffled = datasets.Dataset.from_list(RECORDS).select([2, 0])
    assert read(shuffled) == [ROWS[2], ROWS[0]]
    both = datasets.DatasetDict(train=shuffled, test=shuffled.select([0]))
    both.save_to_disk(tmp_path / "saved")
    assert read(both, split="test") == read(tmp_path / "saved", split="test") == [ROWS[2]]

    save("repo/one.jsonl", as_lines(RECORDS[:1]))
    save("repo/all.jsonl", as_lines(RECORDS))
    configs = "".join(
        f"- config_name: {name}\n  data_files:\n  - split: test\n    path: {name}.jsonl\n"
        for name in ("one", "all")
    )
    save("repo/README.md", f"---\nconfigs:\n{configs}---\n")
    assert read(tmp_path / "repo", config="one", split="test") == ROWS[:1]
    with pytest.raises(InputError, match="`config"):
        open_dataset(tmp_path / "repo", config="none")


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("a.csv", "\n", "is empty"),
        ("a.csv", bytes(range(256)) * 9, "binary"),
        ("a.jsonl", "", "has no rows"),
        ("a.json", '[\n{"text": "a"},\n]', "line 2 is not valid JSON"),
        ("a.jsonl.gz", gzip.compress(as_lines(RECORDS).encode())[:-20], "not a whole gzip"),
        ("a.parquet", "text", "cannot be read as Parquet"),
        ("a.xlsx", "text", "cannot be read as a spreadsheet"),
        ("a.pickle", "text", "is not a dataset"),
    ],
    ids=lambda value: value if isinstance(value, str) else "bytes",
)
def test_unreadable_files(save, name, content, cause):
    with pytest.raises(InputError, match=cause):
        read(save(name, content))


def test_a_line_past_the_limit_is_refused(save):
    lines = decoding.open_lines(save("a.csv", "short\n" + "x" * 50), max_length=20)
    with pytest.raises(InputError, match="line 2 is over the limit"), lines as each:
        list(each)


def test_batches_are_bounded_by_bytes_and_rows():
    records = [{"text": "x" * size} for size in [10] * 300 + [5000] + [400] * 20]
    batches = list(open_dataset(records).batches(max_rows=50, max_bytes=1000))
    assert pa.Table.from_batches(batches).to_pylist() == records
    assert all(batch.num_rows == 1 or (batch.nbytes <= 1000 and batch.num_rows <= 50) for batch in batches)


def test_a_single_column_beside_the_index_of_pandas(tmp_path):
    (tmp_path / "one.csv").write_text(",review\n0,Bridge closed\n1,Ferry sank\n2,New school\n")
    dataset = open_dataset(tmp_path / "one.csv")
    assert dataset.column_names[1] == "review"
    assert sum(map(len, dataset.batches())) == 3


@pytest.mark.parametrize(
    "value",
    [
        {"document": ["Rain fell all night.", "Roads closed."], "summary": ["Rain.", "Roads."]},
        {"tags": ["a", "b"], "data": [{"document": "Rain fell all night."}, {"document": "Roads closed."}]},
        {"source": "Wire", "data": [{"document": "Rain fell all night."}, {"document": "Roads closed."}]},
    ],
)
def test_json_columns_and_rows_beside_a_note(save, value):
    batch = next(open_dataset(save("a.json", json.dumps(value))).batches())
    assert texts(batch, "document") == ["Rain fell all night.", "Roads closed."]


def test_a_row_with_annotations_is_one_row(save):
    row = {
        "text": "Rain fell all night.",
        "spans": [{"text": "A reader says that it rained all week."}, {"text": "night"}],
    }
    assert open_dataset(save("a.json", json.dumps(row))).num_rows == 1


def test_a_stray_carriage_return_ends_no_aligned_line(tmp_path):
    for content, lines in ((b"a\rb\r\nc\n", ["a\rb", "c"]), (b"a\rb\r", ["a", "b"])):
        (tmp_path / "a.txt").write_bytes(content)
        assert read_lines(tmp_path / "a.txt") == lines


def test_polars_columns_of_every_kind_can_be_filtered():
    frame = pl.DataFrame({"text": ["a", "b"], "bytes": [b"x", b"y"]}).with_columns(
        category=pl.col("text").cast(pl.Categorical),
        choice=pl.col("text").cast(pl.Enum(["a", "b"])),
        record=pl.struct("text"),
        pair=pl.concat_list("text", "text").list.to_array(2),
    )
    assert next(open_dataset(frame).batches()).filter([False, True]).to_pylist() == frame[1:].to_dicts()
