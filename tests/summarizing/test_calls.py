"""Many documents through a service or a function: at once, past a failure, and paid for once."""

import asyncio
import io
import json
import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from types import SimpleNamespace

import pytest
from mock_service import completion, error, first_sentence

from sumkit import Summarizer, summarize_dataset
from sumkit.errors import DocumentError, IncompleteError, ModelError


def log_of(ship, weeks=30):
    return " ".join(
        f"Ship {ship} made {n} crossings of the northern sound in week {n}." for n in range(weeks)
    )


ROWS = [{"id": f"ship-{ship}", "text": log_of(ship)} for ship in range(12)]
TEXTS = [row["text"] for row in ROWS]
FIRSTS = [text.partition(".")[0] + "." for text in TEXTS]


def first(text):
    return text.partition(".")[0] + "."


def failing_ship_3(request):
    return error(500, "Oops") if "Ship 3 " in request.message else first_sentence(request)


@pytest.fixture
def dataset(tmp_path):
    (path := tmp_path / "rows.jsonl").write_text("\n".join(map(json.dumps, ROWS)))
    return path


def test_a_slow_row_does_not_hold_up_the_rest(serve):
    rest_done = threading.Event()

    def reply(request):
        if request.number == 39:
            rest_done.set()
        is_late = "Ship 0 " in request.message and not rest_done.wait(30)
        return error(400, "Stalled") if is_late else first_sentence(request)

    service, rows = serve(reply), [{"text": log_of(ship)} for ship in range(40)]
    outcome = summarize_dataset(rows, model="tiny", endpoint=service.url, concurrency=2)
    assert outcome.table["prediction"].to_pylist() == [first(row["text"]) for row in rows]
    assert service.most_active == 2 and outcome.usage["requests"] == 40


def test_a_failing_row_is_listed_and_a_rerun_asks_only_for_it(serve, run, dataset, tmp_path, answers):
    service, output = serve(failing_ship_3), tmp_path / "out.jsonl"
    command = [
        "summarize",
        dataset,
        "--endpoint",
        service.url,
        "--model",
        "tiny",
        "--retries",
        1,
        "-o",
        output,
    ]
    done = run(*command, "--json")
    assert done.returncode == 4 and "row 4 (ship-3): " in done.stderr and "500: Oops" in done.stderr
    assert "tokens in 11 requests" in done.stderr and "ship-3" in json.loads(done.stdout)["failed"][0]
    written = [json.loads(line).get("prediction") for line in output.read_text().splitlines()]
    assert written == [*FIRSTS[:3], None, *FIRSTS[4:]] and answers.stat().st_mode & 0o077 == 0

    service.reply, service.requests = first_sentence, []
    stream = io.BytesIO()
    outcome = summarize_dataset(dataset, model="tiny", endpoint=service.url, output=stream)
    assert [json.loads(line)["prediction"] for line in stream.getvalue().splitlines()] == FIRSTS
    assert len(service.requests) == 1 and (outcome.usage["reused"], outcome.failed) == (11, [])
    assert not list(answers.iterdir())


def test_a_firewall_that_forbids_one_text_costs_only_that_row(serve):
    service = serve(
        lambda request: (403, "Blocked", {}) if "Ship 3 " in request.message else first_sentence(request)
    )
    outcome = summarize_dataset(ROWS, model="tiny", endpoint=service.url)
    assert outcome.rows == 11 and "403: Blocked" in outcome.failed[0]


def test_mending_an_unreadable_row_costs_only_that_row(serve, dataset):
    service, whole = serve(), dataset.read_text()
    dataset.write_text(whole[:-9])
    for _ in range(2):
        outcome = summarize_dataset(dataset, model="tiny", endpoint=service.url, skip_bad_rows=True)
        dataset.write_text(whole)
    assert outcome.rows == len(service.requests) == 12


def test_a_failing_file_gets_no_output_file(serve, tmp_path):
    (folder := tmp_path / "logs").mkdir()
    for ship in (2, 3):
        (folder / f"{ship}.txt").write_text(log_of(ship))
    settings = {"model": "tiny", "endpoint": serve(failing_ship_3).url, "retries": 0}
    outcome = summarize_dataset(folder, output=tmp_path / "out", **settings)
    assert [file.name for file in (tmp_path / "out").glob("*.txt")] == ["2.txt"] and len(outcome.failed) == 1
    summarize_dataset(folder, output=(stream := io.BytesIO()), **settings)
    assert stream.getvalue().decode() == f"==> 2.txt <==\n{FIRSTS[2]}\n\n"


@pytest.mark.skipif(os.name == "nt", reason="needs signals")
@pytest.mark.parametrize("ending", ["SIGKILL", "SIGINT"])
def test_a_killed_run_to_standard_output_pays_for_nothing_twice(serve, dataset, ending):
    has_stalled, may_go_on = threading.Event(), threading.Event()

    def reply(request):
        if request.number == 6:
            has_stalled.set()
        if request.number >= 5:
            may_go_on.wait(60)
        return first_sentence(request)

    service = serve(reply)
    line = [
        sys.executable,
        "-m",
        "sumkit",
        "summarize",
        dataset,
        "--endpoint",
        service.url,
        "--model",
        "tiny",
    ]
    with subprocess.Popen(
        [*line, "--concurrency", "2"], stdout=subprocess.PIPE, stderr=subprocess.PIPE
    ) as job:
        assert has_stalled.wait(120)
        job.send_signal(getattr(signal, ending))
        notice = job.stderr.readline()
        may_go_on.set()
        assert b"Traceback" not in job.communicate()[1]
    assert len(service.requests) == 7 and (b"Waiting" in notice) == (ending == "SIGINT")
    outcome = summarize_dataset(dataset, model="tiny", endpoint=service.url)
    assert outcome.table["prediction"].to_pylist() == FIRSTS
    assert outcome.usage["reused"] == (7 if ending == "SIGINT" else 5) == 12 - len(service.requests[7:])


def test_one_document_in_several_calls_resumes_at_the_one_that_failed(serve):
    service = serve(lambda request: error(500, "Oops") if request.number == 1 else first_sentence(request))
    summarizer = Summarizer("tiny", endpoint=service.url, window=900, length=250, retries=0)
    with pytest.raises(DocumentError):
        summarizer.summarize(log_of(1, weeks=400))
    parts = len(service.requests)
    usage = summarizer.summarize(log_of(1, weeks=400)).usage
    assert parts > 2 and (usage.requests, usage.reused, len(service.requests)) == (1, parts - 1, parts + 1)


def test_a_changed_question_is_asked_anew_and_a_repeated_one_sampled_again(serve):
    service = serve(
        lambda request: error(500, "") if request.number == 2 else completion(f"{request.number}")
    )
    settings = {"endpoint": service.url, "raw": True, "retries": 0, "concurrency": 1}
    with pytest.raises(IncompleteError, match=r"1 of 3 texts failed.*text 3") as raised:
        Summarizer("tiny", **settings).summarize_many([TEXTS[0]] * 3)
    assert [summary and summary.text for summary in raised.value.summaries] == ["0", "1", None]
    assert Summarizer("other", **settings).summarize(TEXTS[0]).text == "3"
    assert Summarizer("tiny", prompt="Be brief.", **settings).summarize(TEXTS[0]).text == "4"
    again = Summarizer("tiny", **settings).summarize_many([TEXTS[0]] * 3)
    assert [summary.text for summary in again] == ["0", "1", "5"]


def test_a_job_in_which_everything_fails_stops_early(serve):
    service = serve(lambda request: error(400, "No chat template"))
    with pytest.raises(ModelError, match=r"first documents all failed.*No chat template"):
        summarize_dataset(ROWS * 20, model="tiny", endpoint=service.url, concurrency=2)
    assert len(service.requests) < 16


def test_a_dry_run_sends_and_writes_nothing(serve, run, dataset, tmp_path):
    service, output = serve(), tmp_path / "out.jsonl"
    output.write_text("earlier")
    done = run("summarize", dataset, "--endpoint", service.url, "--model", "tiny", "--dry-run", "-o", output)
    planned = summarize_dataset(dataset, model="tiny", endpoint=service.url, dry_run=True, output=output)
    assert not service.requests and output.read_text() == "earlier"
    sent = summarize_dataset(dataset, model="tiny", endpoint=service.url).usage["tokens_sent"]
    assert planned.usage["tokens_sent"] == sent and f"about {sent:,} tokens in 12 requests" in done.stdout


def test_answers_that_cannot_be_kept_do_not_stop_the_run(answers, caplog):
    answers.write_text("a file")
    assert len(Summarizer(first, model_name="first").summarize_many(TEXTS)) == 12
    assert caplog.text.count("SUMKIT_ANSWERS") == 1


@pytest.mark.parametrize("setting", ["workers", "concurrency"])
def test_a_function_runs_side_by_side(setting):
    all_six = threading.Barrier(6, timeout=30)

    def model(text):
        all_six.wait()
        return first(text)

    assert summarize_dataset(ROWS, model=model, **{setting: 6}).table["prediction"].to_pylist() == FIRSTS


def test_a_plain_function_stays_on_the_callers_thread_by_default():
    threads = set()
    summarize_dataset(ROWS, model=lambda text: threads.add(threading.current_thread()) or "")
    assert threads == {threading.current_thread()}


def test_an_async_function_works_inside_a_running_loop():
    all_four = asyncio.Barrier(4)  # It binds to one loop, as an async client does.

    async def model(text):
        await asyncio.wait_for(all_four.wait(), 30)
        return first(text)

    async def notebook():
        return Summarizer(model, concurrency=4).summarize_many(TEXTS)

    for summaries in (
        asyncio.run(notebook()),
        Summarizer(lambda text: model(text), concurrency=4).summarize_many(TEXTS),
    ):
        assert [summary.text for summary in summaries] == FIRSTS


@pytest.mark.parametrize("name, calls_again", [("ships", 1), (None, 12)])
def test_a_function_is_retried_and_resumes_if_named(name, calls_again):
    calls, is_broken = Counter(), True

    def model(text):
        calls[text] += 1
        if is_broken and (calls[text] == 1 or text == TEXTS[3]):
            raise ConnectionError("Dropped")
        return first(text)

    outcome = summarize_dataset(ROWS, model=model, model_name=name, retries=2)
    assert (outcome.rows, calls[TEXTS[3]], calls.total()) == (11, 3, 25) and "Dropped" in outcome.failed[0]
    is_broken = False
    assert summarize_dataset(ROWS, model=model, model_name=name).rows == 12
    assert calls.total() == 25 + calls_again


def test_a_functions_http_errors_are_read_as_a_services():
    times = []

    def model(text):
        times.append(time.monotonic())
        raised = RuntimeError("Key sk-0123456789 is no good")
        raised.response = SimpleNamespace(
            status_code=[429, 401][len(times) - 1], headers={"Retry-After": "0.3"}
        )
        raise raised

    with pytest.raises(ModelError, match=r"Key \[hidden\] is no good"):
        Summarizer(model).summarize_many(TEXTS)
    assert len(times) == 2 and times[1] - times[0] >= 0.3


@pytest.mark.parametrize("model", [lambda text: time.sleep(5), lambda text: asyncio.sleep(5)])
def test_a_function_times_out(model):
    with pytest.raises(DocumentError, match=r"(?i)timeout"):
        Summarizer(model, timeout=0.05, retries=0).summarize(TEXTS[0])
