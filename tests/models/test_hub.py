"""Downloads, from a stand-in for the hub on loopback."""

import hashlib
import shutil
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import unquote

import huggingface_hub
import pytest
from huggingface_hub import constants
from published_forms import summaries, take_weights, with_sentencepiece_only

from sumkit import Filter, Summarizer
from sumkit.errors import ModelError
from sumkit.measures.bertscore import resolve
from sumkit.models.checkpoint import Checkpoint
from sumkit.text.tokens import token_counter

torch = pytest.importorskip("torch")


def commit_of(revision):
    return hashlib.sha1(revision.encode()).hexdigest()


class Handler(BaseHTTPRequestHandler):
    """Serves `server.revisions`, each a folder, unless `server.status` or `server.drops` says to fail."""

    def do_GET(self):
        self.server.requests += 1
        revision, _, name = self.path.partition("/resolve/")[2].partition("/")
        folder = self.server.revisions.get(revision := unquote(revision))
        if self.server.status or folder is None:
            return self.reply(
                self.server.status or 404, {} if folder else {"X-Error-Code": "RevisionNotFound"}
            )
        headers = {"X-Repo-Commit": commit_of(revision)}
        if not (folder / name).is_file():
            return self.reply(404, headers | {"X-Error-Code": "EntryNotFound"})
        body = (folder / name).read_bytes()
        self.reply(200, headers | {"ETag": hashlib.sha1(body).hexdigest(), "Content-Length": len(body)})
        if self.command == "GET":
            self.wfile.write(body[:100] if name == self.server.drops else body)
        return None

    do_HEAD = do_CONNECT = do_GET

    def reply(self, status, headers):
        self.send_response(status)
        for name, value in headers.items():
            self.send_header(name, value)
        self.end_headers()

    def log_message(self, *_):
        pass


def point_at(endpoint, monkeypatch):
    monkeypatch.setattr(constants, "ENDPOINT", endpoint)
    monkeypatch.setattr(
        constants, "HUGGINGFACE_CO_URL_TEMPLATE", endpoint + "/{repo_id}/resolve/{revision}/{filename}"
    )
    huggingface_hub.close_session()


@pytest.fixture
def hub(tiny, tmp_path, monkeypatch):
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        server.revisions, server.status, server.drops, server.requests = {"main": tiny("bart")}, None, None, 0
        server.address = f"127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
        monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
        monkeypatch.setattr("time.sleep", lambda seconds: None)  # between the client's retries
        monkeypatch.setenv("no_proxy", "127.0.0.1")
        point_at(f"http://{server.address}", monkeypatch)
        yield server
        server.shutdown()
    huggingface_hub.close_session()


def test_a_revision_pins_the_model_and_its_tokenizer(hub, build, tmp_path, prose):
    old = hub.revisions["refs/pr/1"] = build("t5", tmp_path / "old", vocab_size=200)
    pieces = with_sentencepiece_only(old)
    torch.save(take_weights(old), old / "pytorch_model.bin")
    pinned = "team/model@refs/pr/1"
    assert summaries(pinned) == summaries(old) != summaries("team/model")
    asked = hub.requests
    assert f"model:team/model@{commit_of('refs/pr/1')[:12]}|" in Summarizer(pinned, scorer="lead").signature
    assert token_counter(pinned)(prose(9)) == len(pieces.encode(prose(9)))
    assert Checkpoint(f"team/model@{commit_of('refs/pr/1')}").model_type == "t5"
    assert hub.requests == asked
    with pytest.raises(ModelError, match="no revision 'v9'"):
        Checkpoint("team/model@v9")


def test_bertscore_knows_a_pinned_models_layer():
    assert resolve("roberta-large@v1", None, True)[:2] == ("FacebookAI/roberta-large@v1", 17)


def test_a_time_out_of_years_still_downloads(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 10**9)
    assert Checkpoint("team/model").weights


def test_safetensors_are_preferred(hub, tiny, tmp_path):
    both = hub.revisions["main"] = shutil.copytree(tiny("bart"), tmp_path / "both")
    (both / "pytorch_model.bin").write_bytes(b"unread")
    assert Checkpoint("team/model").file("pytorch_model.bin") is None
    assert Checkpoint(both).weights == "model.safetensors"


def test_a_folders_name_may_hold_an_at_sign(tiny, tmp_path):
    folder = shutil.copytree(tiny("bart"), tmp_path / "model@2")
    assert Checkpoint(folder).name == str(folder)


@pytest.mark.parametrize(
    ("status", "cause"),
    [(429, "too many requests"), (407, "proxy refused"), (503, "error 503"), (401, "Check the spelling")],
)
def test_a_refusal_names_its_cause(hub, status, cause):
    hub.status = status
    with pytest.raises(ModelError, match=cause):
        Checkpoint("team/model")


def test_a_proxy_that_refuses_a_tunnel_is_named(hub, monkeypatch):
    hub.status = 407
    monkeypatch.setenv("https_proxy", f"http://{hub.address}")
    monkeypatch.setenv("no_proxy", "")
    point_at(f"https://{hub.address}", monkeypatch)
    with pytest.raises(ModelError, match=r"proxy refused \(407"):
        Checkpoint("team/model")


def test_a_dropped_download_is_named_and_the_next_run_completes_it(hub):
    hub.drops = "model.safetensors"
    with pytest.raises(ModelError, match=r"model\.safetensors .* was interrupted"):
        Checkpoint("team/model")
    hub.drops = None
    assert summaries("team/model") == summaries(hub.revisions["main"])


def test_an_offline_filter_offers_to_count_words(hub, monkeypatch):
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", True)
    with pytest.raises(ModelError, match=r"cannot be reached.*`tokenizer='words'`"):
        Filter("lead").select("The road closed.", budget=2)
