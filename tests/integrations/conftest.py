import os
import socket
from pathlib import Path

import pytest

os.environ |= {"LANGSMITH_TRACING": "false", "LANGCHAIN_TRACING_V2": "false", "OTEL_SDK_DISABLED": "true"}


@pytest.fixture(autouse=True)
def no_network(monkeypatch):
    """A library may swallow the refusal, so the attempt itself fails the test."""
    attempts = []

    def refuse(*arguments, **keywords):
        attempts.append(arguments)
        raise OSError("These tests use no network.")

    monkeypatch.setattr(socket, "getaddrinfo", refuse)
    if os.name != "nt":  # There, an event loop connects to itself.
        monkeypatch.setattr(socket.socket, "connect", refuse)
    yield
    assert attempts == []


@pytest.fixture(scope="session")
def report():
    return (Path(__file__).parents[2] / "examples" / "harbour-report.md").read_text(encoding="utf-8")


@pytest.fixture(scope="session")
def sections(report):
    return [section.partition("\n\n")[2].strip() for section in report.split("\n## ")[1:]]
