"""A real OpenAI-compatible server: `transformers serve` with a small chat model, on loopback."""

import os
import socket
import subprocess
import sys
import time
from pathlib import Path

import pytest

from sumkit import Summarizer, summarize_dataset
from sumkit.errors import ModelError
from sumkit.models.checkpoint import Checkpoint

MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
REPORT = (Path(__file__).parents[2] / "examples" / "harbour-report.md").read_text(encoding="utf-8")
WINDOW = 512


@pytest.fixture(scope="module")
def endpoint(tmp_path_factory):
    for module in ("openai", "torch", "transformers", "fastapi", "uvicorn"):
        pytest.importorskip(module)
    Checkpoint(MODEL)  # It is downloaded here, so that the server needs no network.
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log = tmp_path_factory.mktemp("server") / "log"
    # Its usual entry point would look online for a newer version.
    command = [sys.executable, "-c", "from transformers.cli.transformers import app; app()"]
    command += ["serve", MODEL, "--host", "127.0.0.1"]
    command += ["--port", str(port), "--device", "cpu", "--dtype", "float32", "--max-model-len", str(WINDOW)]
    offline = {"HF_HUB_OFFLINE": "1", "HF_HUB_DISABLE_TELEMETRY": "1"}
    with (
        log.open("wb") as output,
        subprocess.Popen(command, env=os.environ | offline, stdout=output, stderr=output) as server,
    ):
        try:
            deadline = time.monotonic() + 300
            while b"Uvicorn running" not in log.read_bytes():
                assert server.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.2)
            yield f"http://127.0.0.1:{port}/v1"
        finally:
            server.kill()


def test_rows_are_summarized_and_their_tokens_counted(endpoint):
    rows = [{"text": REPORT[:700]}, {"text": REPORT[700:1400]}]
    settings = {"model": MODEL, "endpoint": endpoint, "length": 15, "raw": True}
    outcome = summarize_dataset(rows, **settings)
    assert all(len(text.split()) > 3 for text in outcome.table["prediction"].to_pylist())
    assert outcome.usage["requests"] == 2 and 10 < outcome.usage["tokens_received"] <= 2 * 64
    estimate = summarize_dataset(rows, dry_run=True, **settings).usage["tokens_sent"]
    assert estimate != outcome.usage["tokens_sent"] == pytest.approx(estimate, rel=0.15)


def test_its_window_is_found_from_its_error(endpoint):
    summary = Summarizer(MODEL, endpoint=endpoint, length=20).summarize(REPORT)
    assert summary.text and not any(sentence.missing for sentence in summary.sentences)
    assert "`window`" in summary.notes[-1] and summary.usage.tokens_sent < WINDOW * summary.usage.requests


def test_a_model_that_it_does_not_serve(endpoint):
    with pytest.raises(ModelError, match="Check `model`") as raised:
        Summarizer("another", endpoint=endpoint).summarize(REPORT)
    assert type(raised.value) is ModelError
