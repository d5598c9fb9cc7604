import os
from contextlib import ExitStack

import pytest
from mock_service import MockService


@pytest.fixture(autouse=True)
def answers(tmp_path, monkeypatch):
    """The folder of kept answers. No test sees the user's own, or their keys."""
    monkeypatch.setattr("sumkit.summarizing.backends.calls._FIRST_WAIT", 0.01)
    for name in [name for name in os.environ if name.startswith("OPENAI_")]:
        monkeypatch.delenv(name)
    monkeypatch.setenv("SUMKIT_ANSWERS", str(tmp_path / "answers"))
    return tmp_path / "answers"


@pytest.fixture
def serve():
    pytest.importorskip("openai")
    with ExitStack() as stack:
        yield lambda *arguments, **keywords: stack.enter_context(MockService(*arguments, **keywords))
