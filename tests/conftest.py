import os
import secrets
import signal
import subprocess
import sys
from pathlib import Path

import pyarrow.parquet as pq
import pytest

from sumkit.hub import LONGEST_TIMEOUT

pytest_plugins = ["tiny_models"]

# Ray reads these on import: it then stays on loopback, reports nothing, and admits only these tests.
os.environ |= {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_USAGE_STATS_ENABLED": "0"}
os.environ |= {"RAY_AUTH_MODE": "token", "RAY_AUTH_TOKEN": secrets.token_hex(16)}
# The tests' models are tiny. More threads only wait for each other, for minutes on a busy machine.
os.environ.setdefault("OMP_NUM_THREADS", "1")
# Some tests download through transformers, which does not bound this as sumkit does.
if int(os.environ.get("HF_HUB_ETAG_TIMEOUT", 0)) > LONGEST_TIMEOUT:
    os.environ["HF_HUB_ETAG_TIMEOUT"] = str(LONGEST_TIMEOUT)
# A shell's background job ignores Ctrl-C, and so would the commands that the tests interrupt.
signal.signal(signal.SIGINT, signal.default_int_handler)


@pytest.fixture(scope="session")
def corpora():
    """The folder of real corpora, laid out as NAME/SPLIT.parquet."""
    folder = os.environ.get("SUMKIT_CORPORA")
    if not folder:
        pytest.skip("set SUMKIT_CORPORA to test on real corpora")
    return Path(folder)


@pytest.fixture(scope="session")
def corpus(corpora):
    """corpus("cnndm/test") gives that split's columns as lists."""
    return lambda name: pq.read_table(corpora / f"{name}.parquet").to_pydict()


@pytest.fixture(scope="session")
def run():
    """Run the real command in a new process."""

    def run_command(*arguments, stdin="", **options):
        command = [sys.executable, "-m", "sumkit", *map(str, arguments)]
        return subprocess.run(command, input=stdin, capture_output=True, encoding="utf-8", **options)

    return run_command
