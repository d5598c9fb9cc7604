"""Real faults in the real command: the output equals an unbroken run's, or there is none."""

import json
import os
import random
import signal
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest

import sumkit
from sumkit.auditing.profile import ProfileJob
from sumkit.evaluation.scoring import ScoringJob
from sumkit.jobs import runner
from sumkit.jobs.journal import Journal

resource = pytest.importorskip("resource")
FILTER = ["filter", "in.jsonl", "--budget", "30", "--tokenizer", "words"]


def made_up_rows(count, seed=0):
    draw = random.Random(seed)
    words = ["".join(draw.choices("abcdefghij", k=6)) for _ in range(500)]
    sentences = [" ".join(["Then", *draw.choices(words, k=10)]) + "." for _ in range(2000)]
    chosen = (draw.choices(sentences, k=12) for _ in range(count))
    return [{"document": " ".join(lines), "summary": lines[3], "prediction": lines[5]} for lines in chosen]


def write(path, rows):
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))


@pytest.fixture(scope="module")
def unbroken():
    rows = made_up_rows(6000)
    return rows, sumkit.filter_dataset(rows, budget=30, tokenizer="words", workers=1).table.to_pylist()


@pytest.fixture
def folder(unbroken, tmp_path):
    write(tmp_path / "in.jsonl", unbroken[0])
    return tmp_path


def start(folder, *more, **options):
    command = [sys.executable, "-m", "sumkit", *FILTER, "-o", "out.jsonl", *more]
    return subprocess.Popen(command, cwd=folder, stderr=subprocess.PIPE, text=True, **options)


def wait_for_progress(process, folder, size):
    """Until this run's partial output is past `size` bytes."""
    stale = set(folder.glob(".*.partial"))
    while not any(file.stat().st_size > size for file in set(folder.glob(".*.partial")) - stale):
        assert process.poll() is None, process.stderr.read()
        time.sleep(0.002)


def finish(folder, *more):
    process = start(folder, *more)
    errors = process.communicate()[1]
    assert process.returncode == 0, errors
    assert sorted(file.name for file in folder.iterdir()) == ["in.jsonl", "out.jsonl"]
    return list(map(json.loads, (folder / "out.jsonl").read_text().splitlines())), errors


@pytest.mark.slow
def test_kills_and_ctrl_c_at_random_moments(folder, unbroken):
    draw = random.Random(0)
    for turn, fault in enumerate([signal.SIGKILL, signal.SIGINT, signal.SIGKILL]):
        process = start(folder, "--workers", str(turn + 1))
        wait_for_progress(process, folder, (turn + draw.random()) * 1_200_000)
        time.sleep(draw.random() / 20)
        process.send_signal(fault)
        errors = process.communicate()[1]
        assert process.returncode != 0
        assert "Traceback" not in errors
        assert not (folder / "out.jsonl").exists()
    rows, errors = finish(folder)
    assert rows == unbroken[1]
    assert "Resuming" in errors
    assert "of 6,000 documents" in errors


@pytest.mark.skipif(sys.platform != "linux", reason="finds the workers in /proc")
def test_a_dead_worker(folder, unbroken):
    process = start(folder, "--workers", "2")
    wait_for_progress(process, folder, 1_000_000)
    threads = Path(f"/proc/{process.pid}/task").iterdir()
    children = [child for thread in threads for child in (thread / "children").read_text().split()]
    workers = [pid for pid in children if b"LokyProcess" in Path(f"/proc/{pid}/cmdline").read_bytes()]
    os.kill(int(workers[0]), signal.SIGKILL)
    errors = process.communicate()[1]
    assert "A worker process died" in errors
    assert "Traceback" not in errors
    assert not (folder / "out.jsonl").exists()
    assert finish(folder)[0] == unbroken[1]


@pytest.mark.slow
def test_a_script_without_a_main_guard_runs_once_and_a_worker_names_the_row(folder):
    with (folder / "in.jsonl").open("a") as file:
        file.write(json.dumps({"document": "Pinned " * 40}))
    (folder / "script.py").write_text(
        "import sumkit\nprint('started')\n"
        "try: sumkit.filter_dataset('in.jsonl', budget=30, tokenizer='words', keep='Pinned', workers=2)\n"
        "except sumkit.SumkitError as error: print(error)"
    )
    done = subprocess.run([sys.executable, "script.py"], cwd=folder, capture_output=True, text=True)
    assert done.stdout.count("started") == 1
    assert "row 6,001" in done.stdout


@pytest.mark.slow
def test_a_full_disk(folder, unbroken):
    process = start(folder, preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2_000_000,) * 2))
    errors = process.communicate()[1]
    assert process.returncode == 1
    assert "Traceback" not in errors
    assert not (folder / "out.jsonl").exists()
    assert finish(folder)[0] == unbroken[1]


@pytest.mark.slow
def test_a_second_run_on_one_output_is_refused(folder, unbroken):
    first = start(folder)
    wait_for_progress(first, folder, 0)
    first.send_signal(signal.SIGSTOP)
    try:
        assert "Another run is writing out.jsonl" in start(folder).communicate()[1]
    finally:
        first.send_signal(signal.SIGCONT)
    first.communicate()
    assert list(map(json.loads, (folder / "out.jsonl").read_text().splitlines())) == unbroken[1]


@pytest.fixture
def interrupted(monkeypatch):
    """Runs a function until it has kept two batches."""

    def run(function):
        put, kept = Journal.put, []

        def put_and_count(self, key, result):
            if len(kept) == 2:
                raise KeyboardInterrupt
            kept.append(put(self, key, result))

        with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
            patch.setattr(Journal, "put", put_and_count)
            function()

    return run


@pytest.mark.parametrize("change", ["row", "budget", "keep", "scorer's files"])
def test_work_from_another_input_or_setting_is_not_mixed_in(tmp_path, interrupted, change):
    from sumkit.filtering.coverage.model import built_in_model

    rows, settings = made_up_rows(900), {"budget": 30, "tokenizer": "words", "scorer": tmp_path / "mine"}
    settings["scorer"].mkdir()
    built_in_model().save(settings["scorer"])
    before = sumkit.filter_dataset(rows, **settings).table.to_pylist()
    interrupted(lambda: sumkit.filter_dataset(rows, output=tmp_path / "out.jsonl", **settings))
    if change == "row":
        rows[0]["document"] = rows[0]["document"].replace("Then", "When")
    elif change == "scorer's files":
        manifest = settings["scorer"] / "sumkit.json"
        manifest.write_text(manifest.read_text().replace('"quality_power": ', '"quality_power": -'))
    else:
        settings |= {"budget": 15} if change == "budget" else {"keep": rows[0]["summary"]}
    sumkit.filter_dataset(rows, output=tmp_path / "out.jsonl", **settings)
    after = list(map(json.loads, (tmp_path / "out.jsonl").read_text().splitlines()))
    assert before != after == sumkit.filter_dataset(rows, **settings).table.to_pylist()


@pytest.mark.parametrize(
    ("function", "job", "step"), [("audit", ProfileJob, "_profile"), ("evaluate", ScoringJob, "_score")]
)
def test_audit_and_evaluate_resume(tmp_path, interrupted, monkeypatch, function, job, step):
    rows, function = made_up_rows(3500), getattr(sumkit, function)
    settings = {"tokenizer": "words"} if job is ProfileJob else {"lead": True}
    expected = function(rows, **settings).to_dict()
    interrupted(lambda: function(rows, output=tmp_path / "out", **settings))
    work, starts = getattr(job, step), []
    monkeypatch.setattr(job, step, lambda *arguments: starts.append(arguments[-1]) or work(*arguments))
    assert function(rows, output=tmp_path / "out", **settings).to_dict() == expected
    assert min(starts) > 0


def test_the_journal_gives_back_what_it_got(tmp_path):
    with runner.cached_runner(None, None, tmp_path) as cached:
        cached.journal.put(
            "key", ({"z": np.eye(3, dtype=np.float16)[:, 1:], "a": np.array([True])}, ["é\n"], None)
        )
        arrays, *rest = cached.journal.get("key")
    assert rest == [["é\n"], None]
    assert list(arrays) == ["z", "a"]
    np.testing.assert_array_equal(arrays["z"], np.eye(3, dtype=np.float16)[:, 1:], strict=True)
