"""Answers on disk, so that a run that was killed or failed pays for none of them again.

Each is a file, named by a hash of its question. They are in the user's cache and not beside an output, since
there may be none, and a rerun may name another.
"""

import hashlib
import json
import logging
import os
import threading
import time
from collections import Counter
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

_DAYS_KEPT, _DIGEST_LENGTH = 30, 64


class Answer(NamedTuple):
    """`sent` and `received` are in tokens, and None where the model does not say."""

    text: str
    finished: bool = True
    sent: int | None = None
    received: int | None = None


def answers_folder() -> Path:
    cache = Path(os.environ.get("XDG_CACHE_HOME") or "~/.cache")
    return Path(os.environ.get("SUMKIT_ANSWERS") or cache / "sumkit" / "answers").expanduser()


class Answers:
    """Those of one run."""

    def __init__(self) -> None:
        self._lock, self._asked = threading.Lock(), Counter[str]()
        self._is_open = True

    def file_for(self, question: Any) -> Path:
        """A question that a run repeats has an answer for each time, as samples must."""
        digest = hashlib.sha256(json.dumps(question, sort_keys=True).encode()).hexdigest()
        with self._lock:
            if not self._asked:
                _remove_abandoned()
            self._asked[digest] += 1
            return _file(digest, self._asked[digest])

    def get(self, file: Path) -> Answer | None:
        try:
            return Answer(**json.loads(file.read_bytes()))
        except OSError, ValueError, TypeError:  # A kill can cut a file short.
            return None

    def put(self, file: Path, answer: Answer) -> None:
        if not self._is_open:
            return
        try:
            file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
            file.touch(mode=0o600)
            file.write_bytes(json.dumps(answer._asdict()).encode())
        except OSError as error:
            self._is_open = False
            logging.getLogger("sumkit").warning(
                "Answers cannot be kept in %s (%s), so this run could not be resumed. "
                "Set SUMKIT_ANSWERS to a writable folder.",
                file.parent,
                error.strerror,
            )

    def discard(self) -> None:
        """The results are delivered."""
        self._is_open = False
        for digest, count in self._asked.items():
            for number in range(1, count + 1):
                with suppress(OSError):
                    _file(digest, number).unlink()


def _file(digest: str, number: int) -> Path:
    return answers_folder() / f"{digest}-{number}.json"


def _remove_abandoned() -> None:
    oldest = time.time() - _DAYS_KEPT * 24 * 60 * 60
    with suppress(OSError):
        for file in answers_folder().glob(f"{'[0-9a-f]' * _DIGEST_LENGTH}-*.json"):
            if file.stat().st_mtime < oldest:
                file.unlink()
