"""Who is sent a key, and that nothing else ever holds one. Every request here goes to a mock on loopback."""

import base64
import json
import logging
import traceback

import pytest
from mock_service import completion, error

from sumkit import Summarizer, summarize_dataset
from sumkit.errors import InputError, ModelError, SumkitError
from sumkit.summarizing.backends.endpoint import parse_endpoint

TEXT = " ".join(f"The ferry made {n} crossings of the northern sound in week {n}." for n in range(1, 30))
KEY = "made-up-hush-0123"


@pytest.fixture
def openai_variables(monkeypatch):
    for name in ("API_KEY", "ADMIN_KEY", "ORG_ID", "PROJECT_ID"):
        monkeypatch.setenv(f"OPENAI_{name}", f"{KEY}-{name}")
    monkeypatch.setenv("OPENAI_CUSTOM_HEADERS", f"X-Token: {KEY}")


def test_openai_variables_go_only_to_the_base_url(serve, monkeypatch, openai_variables):
    named, other = serve(), serve()
    monkeypatch.setenv("OPENAI_BASE_URL", named.url)
    for service in (named, other):
        Summarizer("tiny", endpoint=service.url).summarize(TEXT)
    headers = named.requests[0].headers
    assert headers["authorization"] == f"Bearer {KEY}-API_KEY"
    assert (headers["openai-organization"], headers["openai-project"]) == (
        f"{KEY}-ORG_ID",
        f"{KEY}-PROJECT_ID",
    )
    assert KEY not in str(other.requests) and "authorization" not in other.requests[0].headers


@pytest.mark.parametrize(
    "address, gets_them",
    [
        ("https://api.openai.com/v1", True),
        ("https://EU.api.openai.com:443/v1/", True),
        ("https://gateway.example/other", True),
        ("http://api.openai.com/v1", False),
        ("https://api.openai.com.example/v1", False),
        ("https://api.openai.com@host.example/v1", False),
        ("https://host.example/api.openai.com", False),
        ("http://gateway.example/v1", False),
        ("https://gateway.example:8443/v1", False),
    ],
)
def test_which_addresses_those_are(monkeypatch, address, gets_them):
    monkeypatch.setenv("OPENAI_BASE_URL", "https://gateway.example/v1")
    assert parse_endpoint(address).gets_openai_variables == gets_them


def test_a_base_url_alone_names_no_endpoint(serve, monkeypatch):
    service = serve()
    monkeypatch.setenv("OPENAI_BASE_URL", service.url)
    assert Summarizer(length=30).summarize(TEXT).method == "extractive" and not service.requests


def test_neither_a_redirect_nor_a_proxy_takes_the_text_elsewhere(serve, monkeypatch, openai_variables):
    elsewhere = serve()
    service = serve(lambda request: (307, "", {"Location": f"{elsewhere.url}/chat/completions?key={KEY}"}))
    monkeypatch.setenv("OPENAI_BASE_URL", service.url)
    monkeypatch.setenv("http_proxy", elsewhere.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    with pytest.raises(ModelError, match=f"redirects to {elsewhere.url}") as raised:
        Summarizer("tiny", endpoint=service.url).summarize(TEXT)
    assert len(service.requests) == 1 and not elsewhere.requests and KEY not in str(raised.value)


@pytest.mark.parametrize("way", ["api_key", "api_key_env", "login"])
@pytest.mark.parametrize("status", [200, 400, 401, 500])
def test_a_key_reaches_the_service_and_nothing_else(serve, monkeypatch, caplog, answers, way, status):
    def echo(request):
        said = f"You sent {request.headers['authorization']} and {KEY}."
        return completion(said) if status == 200 or request.number == 0 else error(status, said)

    service, token = serve(echo), base64.b64encode(f"ann:{KEY}".encode()).decode()
    monkeypatch.setenv("ITS_KEY", f"{KEY}\n")
    settings = {"model": "tiny", "endpoint": service.url, "raw": True, "retries": 0, "concurrency": 1} | {
        "api_key": {"api_key": KEY},
        "api_key_env": {"api_key_env": "ITS_KEY"},
        "login": {"endpoint": service.url.replace("//", f"//ann:{KEY}@")},
    }[way]
    caplog.set_level(logging.DEBUG)
    summarizer = Summarizer(**settings)
    shown = [repr(summarizer), summarizer.signature]
    try:
        summary = summarizer.summarize_many([TEXT, TEXT])[0]
        shown += [repr(summary), json.dumps(summary.to_dict()), summary.to_html()]
    except SumkitError as raised:
        shown += traceback.format_exception(raised)
        shown += [file.read_text() for file in answers.iterdir()]
    if status != 401:
        shown.append(repr(summarize_dataset([{"text": TEXT}] * 2, **settings)))
    assert service.requests[0].headers["authorization"] == (
        f"Basic {token}" if way == "login" else f"Bearer {KEY}"
    )
    everything = "\n".join([*shown, caplog.text])
    assert "[hidden]" in everything and KEY not in everything and token not in everything


@pytest.mark.parametrize(
    "settings",
    [
        {"endpoint": f"http://127.0.0.1/v1?key={KEY}"},
        {"endpoint": f"ann:{KEY}@127.0.0.1/v1"},
        {"endpoint": f"http://ann:12/{KEY}@127.0.0.1/v1"},
        {"endpoint": "http://127.0.0.1/v1", "api_key_env": KEY},
        {"endpoint": "http://127.0.0.1/v1", "api_key": f"{KEY}\nmore"},
    ],
)
def test_a_misplaced_key_is_not_repeated(settings):
    with pytest.raises(InputError) as raised:
        Summarizer("tiny", **settings)
    assert KEY not in "".join(traceback.format_exception(raised.value))
