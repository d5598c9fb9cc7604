"""A command replaces the file that -o names, or its earlier result, and nothing else."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import pytest

import sumkit
from sumkit.errors import InputError
from sumkit.output_folder import OutputFolder
from sumkit.studies.report import FILES, study_folder
from sumkit.training.destination import training_folder

NEWS = Path(__file__).parents[2] / "examples" / "news.jsonl"
STORED = Path(__file__).parents[1] / "stored" / "v1"
# Each command, writing to "out", with one of its files.
COMMANDS = {
    "filter": (
        lambda: sumkit.filter_dataset("notes", budget=5, tokenizer="words", output="out"),
        "out/a.txt",
    ),
    "summarize": (lambda: sumkit.summarize_dataset("notes", model="extractive", output="out"), "out/a.txt"),
    "split": (lambda data=NEWS: sumkit.split(data, "out", ratios="2,1,1"), "out/train.jsonl"),
    "clean": (lambda data=NEWS: sumkit.clean({"train": data, "test": NEWS}, "out"), "out/train.jsonl"),
    "rejected": (lambda data=NEWS: sumkit.clean(data, "out/a.jsonl"), "out/a.rejected.jsonl"),
    "audit": (lambda data=NEWS: sumkit.audit(data, tokenizer="words", output="out"), "out/audit.html"),
    "evaluate": (lambda data=NEWS: sumkit.evaluate(data, lead=True, output="out"), "out/tables.md"),
}
WITH_DATASETS = ["split", "clean", "rejected", "audit", "evaluate"]


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    save("notes/a.txt", "The bridge closed on Monday. Buses take a detour.")


def save(name, text="mine"):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text)


def contents(folder="."):
    return {path.as_posix(): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def forget():
    """Release 0.1.0 wrote the same files, with no record."""
    for record in Path().rglob(".*.sumkit"):
        record.unlink()


def assert_refused(call, name):
    before = contents()
    with pytest.raises(InputError, match=name):
        call()
    assert contents() == before


@pytest.mark.parametrize("name", COMMANDS)
def test_only_an_unedited_result_is_replaced(name):
    run, file = COMMANDS[name]
    save(file)
    assert_refused(run, file)
    Path(file).unlink()
    save("out/added.md")
    run()
    first = contents()
    run()
    assert contents() == first
    assert first["out/added.md"] == b"mine"
    Path(file).write_bytes(first[file] + b"\n")
    assert_refused(run, f"{file} .*changed since|{file} .*edited")


@pytest.mark.parametrize("name", WITH_DATASETS)
def test_the_refusal_comes_before_the_data_is_opened(name):
    run, file = COMMANDS[name]
    save(file)
    assert_refused(lambda: run("missing.jsonl"), file)


@pytest.mark.parametrize("name", WITH_DATASETS)
def test_a_result_without_a_record_is_recognised(name):
    run, _ = COMMANDS[name]
    run()
    first = contents()
    forget()
    run()
    assert contents() == first


def test_edits_to_a_result_without_a_record_are_seen():
    for name, edit in {
        "split": lambda file: file.write_text(file.read_text() * 2),
        "audit": lambda file: os.utime(file, (0, file.stat().st_mtime + 3600)),
    }.items():
        run, file = COMMANDS[name]
        run()
        forget()
        edit(Path(file))
        assert_refused(run, file)


def test_stale_parts_go_but_not_edited_ones():
    for name in ("deep/b.txt", "c.txt"):
        save(f"notes/{name}", "Rain fell.")
    COMMANDS["filter"][0]()
    shutil.rmtree("notes/deep")
    Path("notes/c.txt").unlink()
    save("out/c.txt")
    COMMANDS["filter"][0]()
    assert sorted(path.name for path in Path("out").iterdir()) == [".filter.sumkit", "a.txt", "c.txt"]
    assert_refused(COMMANDS["summarize"][0], "out/a.txt")


@pytest.mark.parametrize("has_record", [True, False])
def test_a_new_split_replaces_all_of_the_old_one(has_record):
    COMMANDS["split"][0]()
    if not has_record:
        forget()
    assert_refused(lambda: sumkit.split("out/validation.jsonl", "out", ratios="1,1"), "is an input")
    sumkit.split(NEWS, "out", ratios="1,1", format="csv")
    assert sorted(path.name for path in Path("out").glob("[!.]*")) == [
        "manifest.json",
        "test.csv",
        "train.csv",
    ]


@pytest.mark.parametrize(
    "file", ["validation.jsonl", "train.csv", "dev/a.parquet", "data/test-0-of-1.parquet"]
)
def test_the_users_split_would_overlap(file):
    save(f"out/{file}")
    assert_refused(lambda: sumkit.split(NEWS, "out", ratios="1,1"), f"out/{file} .*overlap")


def test_a_dataset_can_be_split_into_its_folder():
    shutil.copy(NEWS, "all.jsonl")
    assert sumkit.split("all.jsonl", ".", ratios="1,1").manifest["rows"] == 12


@pytest.mark.parametrize("method", ["coverage", "summarizer"])
def test_training_replaces_a_stored_result_whole(method):
    shutil.copytree(STORED / method, "out", copy_function=shutil.copyfile)
    save("out/notes.md")
    with training_folder("out", method, []).replace() as folder:
        save(folder / "README.md", "new")
    assert contents("out").keys() == {"out/.train.sumkit", "out/README.md", "out/notes.md"}
    save("out/README.md")
    assert_refused(lambda: training_folder("out", method, []), "out/README.md .*changed since")


def test_a_failure_leaves_nothing_and_a_record_reaches_no_other_folder():
    with pytest.raises(KeyError), OutputFolder(Path("out"), "filter").replace() as folder:
        save(folder / "a.txt")
        raise KeyError
    assert list(Path().iterdir()) == [Path("notes")]
    with OutputFolder(Path("out"), "filter").replace() as folder:
        shutil.copy("notes/a.txt", folder)
    record = Path("out/.filter.sumkit")
    record.write_text(record.read_text().replace("a.txt", "../notes/a.txt"))
    with OutputFolder(Path("out"), "filter").replace():
        pass
    assert Path("notes/a.txt").exists()


@pytest.mark.parametrize("output", ["out", "out.jsonl", "o" * 60 + ".jsonl"])
def test_a_killed_clean_leaves_nothing_after_the_rerun(output):
    data = str(NEWS) if "." in output else {"train": str(NEWS), "test": str(NEWS)}
    kill = "import os, sumkit.auditing.clean as m; m.judge = lambda *_: os._exit(9)"
    assert subprocess.run([sys.executable, "-c", f"{kill}; m.clean({data!r}, {output!r})"]).returncode == 9
    assert list(Path().rglob("*.partial"))
    sumkit.clean(data, output)
    assert not [path for path in Path().rglob(".*") if path.suffix != ".sumkit"]


def test_a_killed_filter_training_leaves_nothing_after_the_rerun():
    pairs = [
        {"document": f"Boat{n} landed at pier{n}. Gulls flew over the town.", "summary": f"Boat{n} landed."}
        for n in range(60)
    ]
    kill = "import os, sumkit, sumkit.training.coverage as m; m._sample = lambda *_: os._exit(9)"
    subprocess.run([sys.executable, "-c", f"{kill}; sumkit.train_filter({pairs!r}, 'out', holdout=0)"])
    assert list(Path().glob(".*.partial"))
    sumkit.train_filter(pairs, "out", holdout=0)
    assert sorted(path.name for path in Path().iterdir()) == ["notes", "out"]


def test_a_stored_study_is_replaced_unless_its_report_was_edited():
    shutil.copytree(STORED / "study" / "results", "out", copy_function=shutil.copyfile)
    assert {name for name, _ in study_folder(Path("out")).check(FILES)} == set(FILES)
    with study_folder(Path("out")).replace() as folder:
        save(folder / "tables.md", "new")
    assert Path("out/cache/cells.sqlite").exists()
    save("out/tables.md")
    assert_refused(lambda: sumkit.study("filtering", "missing.toml", "out"), "out/tables.md .*changed since")


DENIED = """
import os, sumkit
from sumkit.jobs.workspace import workspace
from sumkit.output_folder import OutputFolder
from sumkit.outputs import write_text
from pathlib import Path
if os.geteuid() == 0:
    os.seteuid(65534)
for call in (
    lambda: write_text("a.txt", ""),
    lambda: workspace("b.csv").__enter__(),
    lambda: OutputFolder(Path("c"), "split").replace().__enter__(),
):
    try:
        call()
    except PermissionError as error:
        print(error.filename)
"""


@pytest.mark.skipif(sys.platform == "win32", reason="needs POSIX permissions")
def test_a_permission_error_names_the_users_path():
    with tempfile.TemporaryDirectory() as folder:  # pytest's folders are closed to other users.
        Path(folder).chmod(0o555)
        done = subprocess.run([sys.executable, "-c", DENIED], cwd=folder, capture_output=True, text=True)
    assert done.stdout.split() == ["a.txt", "b.csv", "c"], done.stderr


def test_both_streams_are_utf8_under_cp1252(run):
    save(
        "橋.jsonl",
        json.dumps({"text": "Мост закрыт. Автобусы идут в объезд.", "summary": "Мост."}) + "\n[1]\n",
    )
    done = run(
        "audit",
        "橋.jsonl",
        "--tokenizer",
        "words",
        "--skip-bad-rows",
        env=os.environ | {"PYTHONIOENCODING": "cp1252"},
    )
    assert (done.returncode, "橋" in done.stdout, "橋.jsonl, line 2" in done.stderr) == (0, True, True)


def test_results_that_were_edited_or_moved_outlast_another_input(caplog):
    for name in ("notes/edited.txt", "notes/part/moved.txt", "others/b.txt"):
        save(name, "The bridge closed.")
    COMMANDS["filter"][0]()
    save("out/edited.txt")
    save("out/beside.txt")
    Path("out/part").rename("kept")
    Path("out/part").symlink_to("../kept")
    with caplog.at_level("INFO", "sumkit"):
        sumkit.filter_dataset("others", budget=5, tokenizer="words", output="out")
    assert {file.name for file in Path("out").glob("*.txt")} == {"b.txt", "beside.txt", "edited.txt"}
    assert Path("kept/moved.txt").exists() and Path("out/edited.txt").read_text() == "mine"
    assert "such as a.txt" in caplog.text
