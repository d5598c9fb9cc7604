"""Finished results on disk, each under a hash of everything that it was made from.

Work from another input or setting has another key, so it can never be mixed in. Nothing is pickled.
"""

import dataclasses
import hashlib
import json
import os
import re
import sqlite3
import threading
from collections.abc import Iterator, Mapping, Set
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load, save

import sumkit

# In the JSON, an object with this key stands for an array. No real key has a null character.
_ARRAY = "\0array"


class Journal:
    """Results are nested dicts, lists, strings, numbers and arrays. A tuple comes back as a list."""

    def __init__(self, file: Path) -> None:
        self._file, self._lock = file, threading.Lock()
        self._database: sqlite3.Connection | None = None

    def get(self, key: str) -> Any:
        """The result, or None."""
        if self._database is None and not self._file.exists():
            return None
        with self._connection() as database:
            row = database.execute("SELECT nest, arrays FROM results WHERE key = ?", [key]).fetchone()
        if row is None:
            return None
        arrays = load(row[1])
        return json.loads(row[0], object_hook=lambda node: arrays[node[_ARRAY]] if _ARRAY in node else node)

    def put(self, key: str, result: Any) -> None:
        arrays: dict[str, Any] = {}

        def store_array(array: Any) -> dict[str, str]:
            arrays[name := str(len(arrays))] = np.ascontiguousarray(array)
            return {_ARRAY: name}

        structure = json.dumps(result, default=store_array)
        with self._connection() as database:
            database.execute(
                "INSERT OR REPLACE INTO results VALUES (?, ?, ?)", [key, structure, save(arrays)]
            )

    def close(self) -> None:
        if self._database is not None:
            self._database.close()
            self._database = None

    @contextmanager
    def _connection(self) -> Iterator[sqlite3.Connection]:
        with self._lock:
            try:
                if self._database is None:
                    self._file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
                    self._database = sqlite3.connect(
                        self._file, isolation_level=None, check_same_thread=False
                    )
                    self._database.executescript(
                        "PRAGMA locking_mode = EXCLUSIVE; PRAGMA page_size = 16384; "
                        "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; "
                        "CREATE TABLE IF NOT EXISTS results (key TEXT PRIMARY KEY, nest TEXT, arrays BLOB)"
                    )
                yield self._database
            except sqlite3.Error as error:
                raise OSError(
                    f"Cannot keep finished work in {self._file}: {error}. Free some disk space, or "
                    "let any other run that uses it end. If it is damaged, delete it."
                ) from error


class _NotPlainData(Exception):
    pass


def fingerprint(*settings: Any) -> str | None:
    """A hash of plain settings and of sumkit's version, or None if they hold something like a function."""
    try:
        text = json.dumps([sumkit.__version__, *settings], default=_plain, sort_keys=True)
    except _NotPlainData:
        return None
    return hashlib.sha256(text.encode()).hexdigest()


def state_of(name: Any) -> Any:
    """A name together with the sizes and times of its files, if it is a path. Those change with a model."""
    if not isinstance(name, str | os.PathLike) or not (path := Path(name).expanduser()).exists():
        return name
    files = sorted(path.rglob("*")) if path.is_dir() else [path]
    return [[file.name, file.stat().st_size, file.stat().st_mtime_ns] for file in files if file.is_file()]


def _plain(value: Any) -> Any:
    if dataclasses.is_dataclass(value):
        return [
            type(value).__name__,
            *(getattr(value, field.name) for field in dataclasses.fields(value) if field.compare),
        ]
    if isinstance(value, Mapping):
        return dict(value)
    if isinstance(value, Set):
        return sorted(value)
    if isinstance(value, re.Pattern):
        return [value.pattern, value.flags]
    if isinstance(value, os.PathLike):
        return os.fspath(value)
    raise _NotPlainData
