"""The same results on a real Ray instance, which these tests start on loopback."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
from pathlib import Path

import numpy as np
import pytest
from huggingface_hub import constants

import sumkit

ray = pytest.importorskip("ray")
NEWS = Path(__file__).parents[2] / "examples" / "news.jsonl"
# The GPU is only declared, under an id that no machine has, so every job must spread over the CPUs.
CLUSTER = """
import ray, sys
cluster = ray.init("local", num_cpus=2, num_gpus=1, include_dashboard=False, object_store_memory=2**28)
print(cluster.address_info["address"], flush=True)
sys.stdin.read()
ray.shutdown()
"""


@pytest.fixture(scope="module")
def address(tmp_path_factory):
    # Even with its statistics off, Ray asks cloud metadata servers where it runs, unless this file says so.
    home = tmp_path_factory.mktemp("home")
    (home / "ray_bootstrap_config.yaml").write_text("provider: {type: local}\n")
    environment = os.environ | {"HOME": str(home), "HF_HOME": constants.HF_HOME, "CUDA_VISIBLE_DEVICES": "99"}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE}
    with subprocess.Popen([sys.executable, "-c", CLUSTER], env=environment, text=True, **pipes) as cluster:
        found = cluster.stdout.readline().strip()
        assert found.startswith("127.0.0.1:")
        yield found
        ray.shutdown()


@pytest.fixture
def connected(address):
    """A program's own connection, which saves each call from making one."""
    ray.init(address, ignore_reinit_error=True, log_to_driver=False)
    return address


@pytest.fixture(scope="module")
def rows():
    """Enough for several batches."""
    stories = list(map(json.loads, NEWS.read_text(encoding="utf-8").splitlines()))
    return [story | {"id": f"{copy}-{story['id']}"} for copy in range(100) for story in stories]


def test_the_filter_command(address, rows, run, tmp_path):
    (tmp_path / "in.jsonl").write_text("\n".join(map(json.dumps, rows)))
    done = run("filter", tmp_path / "in.jsonl", "--budget", 40, "--ray", address)
    assert done.returncode == 0, done.stderr
    assert (
        list(map(json.loads, done.stdout.splitlines()))
        == sumkit.filter_dataset(rows, budget=40).table.to_pylist()
    )


@pytest.mark.slow
def test_audit_evaluate_and_copy_labels(connected, rows):
    assert sumkit.audit(rows, ray=connected).to_dict() == sumkit.audit(rows).to_dict()
    systems = ["copier", "rewriter"]
    assert sumkit.evaluate(rows, systems, ray=connected).to_dict() == sumkit.evaluate(rows, systems).to_dict()
    texts = {"documents": [row["document"] for row in rows], "summaries": [row["summary"] for row in rows]}
    for theirs, ours in zip(
        sumkit.copy_labels(**texts, ray=connected), sumkit.copy_labels(**texts), strict=True
    ):
        np.testing.assert_array_equal(theirs.matrix(), ours.matrix())


@pytest.mark.slow
def test_summarize_with_a_real_model(connected, rows):
    settings = {"model": "google-t5/t5-small", "limit": 3, "num_beams": 1, "max_new_tokens": 20}
    assert (
        sumkit.summarize_dataset(rows, ray=connected, **settings).table
        == sumkit.summarize_dataset(rows, **settings).table
    )


@pytest.mark.slow
def test_a_killed_worker_is_replaced_and_each_worker_loads_the_model_once(connected, rows, tmp_path):
    class Model:
        """Ends its own process once, part of the way through, and notes each process that it runs in."""

        calls = 0

        def __call__(self, text):
            self.calls += 1
            if self.calls == 1:
                with (tmp_path / "loads").open("a") as loads:
                    print(os.getpid(), file=loads)
            if self.calls == 50 and not (tmp_path / "killed").exists():
                (tmp_path / "killed").touch()
                os.kill(os.getpid(), signal.SIGKILL)
            return text[:30]

    outcome = sumkit.summarize_dataset(rows, model=Model(), limit=320, ray=connected)
    assert (tmp_path / "killed").exists()
    assert outcome.table["prediction"].to_pylist() == [row["document"][:30].strip() for row in rows[:320]]
    loads = (tmp_path / "loads").read_text().split()
    assert len(loads) == len(set(loads)) > 1


def test_a_rows_fault_is_one_message_and_ends_the_job(connected, rows):
    # A thread that outlives the call would end the whole process at `ray.shutdown()`.
    threads = set(threading.enumerate())
    with pytest.raises(sumkit.SumkitError) as fault:  # This keeps the call's frames alive.
        sumkit.filter_dataset(rows, budget=3, tokenizer="words", keep=".", ray=connected)
    assert [thread.name for thread in set(threading.enumerate()) - threads] == []
    assert fault.match(r"row 1 .*`keep` matches")


@pytest.mark.slow
def test_no_worker_goes_on_after_a_failure(connected, rows, tmp_path):
    class WrongKeyError(Exception):
        status_code = 401  # This ends the job, where most errors cost only their row.

    def model(text):
        """The first batch fails once another worker is busy. That one keeps writing to a file."""
        while text != "Fail here.":
            assert time.time() < deadline
            with (tmp_path / "busy").open("a") as file:
                file.write(".")
            time.sleep(0.01)
        while not (tmp_path / "busy").exists():
            time.sleep(0.01)
        raise WrongKeyError

    deadline = time.time() + 120
    with pytest.raises(sumkit.SumkitError, match="WrongKeyError"):
        failing = [rows[0] | {"id": "first", "document": "Fail here."}, *rows]
        sumkit.summarize_dataset(failing, model=model, raw=True, ray=connected)
    assert time.time() < deadline
    written = (tmp_path / "busy").read_text()
    time.sleep(0.5)
    assert (tmp_path / "busy").read_text() == written


def test_a_job_that_uses_no_gpu_gets_every_cpu(connected, rows, tmp_path):
    def model(text):
        """Waits until a second worker has joined it."""
        (tmp_path / str(os.getpid())).touch()
        deadline = time.monotonic() + 60
        while len(list(tmp_path.iterdir())) < 2:
            assert time.monotonic() < deadline
            time.sleep(0.01)
        return text[:30]

    sumkit.summarize_dataset(rows, model=model, limit=64, ray=connected)
    assert len(list(tmp_path.iterdir())) == 2


@pytest.mark.slow
def test_an_error_in_the_users_function_is_named(connected, rows):
    outcome = sumkit.summarize_dataset(rows, model=lambda text: str(1 / 0), limit=2, ray=connected)
    assert ["ZeroDivisionError" in failure for failure in outcome.failed] == [True, True]


def test_a_wrong_token_is_named(address, run):
    done = run("filter", NEWS, "--budget", 9, "--ray", address, env=os.environ | {"RAY_AUTH_TOKEN": "other"})
    assert "wants its token" in done.stderr


def test_a_word_that_is_no_address_starts_no_cluster(run):
    assert "No Ray cluster answers" in run("filter", NEWS, "--budget", 9, "--ray", "local").stderr


def test_check(connected, rows):
    local = sumkit.check_dataset(rows, "lexical", workers=1)
    assert sumkit.check_dataset(rows, "lexical", ray=connected) == local
