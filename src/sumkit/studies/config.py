"""A study's TOML file. Every mistake names its place in the file."""

import difflib
import os
import tomllib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from sumkit.documents.reading import read_document
from sumkit.errors import InputError, SumkitError

_REQUIRED: Any = object()
_KINDS = {
    str: "text in quotes",
    int: "a whole number",
    bool: "true or false",
    list: "a list",
    dict: "a table",
}


class Section:
    """A table of the file. Take each key that applies, then call `finish` or `rest`."""

    def __init__(self, values: dict[str, Any], file: Path, name: str = "") -> None:
        self._values, self._file, self._name = dict(values), file, name
        self._asked: list[str] = []

    @classmethod
    def read(cls, file: Path) -> "Section":
        try:
            return cls(tomllib.loads(read_document(file)), file)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{file} is not valid TOML: {error}.") from error

    def error(self, message: str) -> InputError:
        return InputError(f"{self._file}{f', [{self._name}]' if self._name else ''}: {message}")

    @contextmanager
    def blamed(self) -> Iterator[None]:
        """An error in the block is this table's."""
        try:
            yield
        except (SumkitError, TypeError) as error:
            raise self.error(str(error)) from error

    def take(self, key: str, *kinds: type, default: Any = _REQUIRED) -> Any:
        self._asked.append(key)
        if key not in self._values:
            if default is _REQUIRED:
                near = difflib.get_close_matches(key, self._values, 1)
                raise self.error(f"{key} is missing." + (f" Is {near[0]} meant to be it?" if near else ""))
            return default
        value = self._values.pop(key)
        if type(value) not in kinds:
            raise self.error(
                f"{key} is {value!r}, but it must be {' or '.join(map(_KINDS.__getitem__, kinds))}."
            )
        return value

    def count(self, key: str) -> int | None:
        value = self.take(key, int, default=None)
        if value is not None and value < 1:
            raise self.error(f"{key} is {value}, but it must be 1 or more.")
        return value

    def items(self, key: str, *kinds: type, default: Any = _REQUIRED) -> list[Any]:
        """A list of distinct values. One value stands for a list of it."""
        values = self.take(key, list, *kinds, default=default)
        values = values if isinstance(values, list) else [values]
        if not values or any(type(own) not in kinds or values.count(own) > 1 for own in values):
            raise self.error(
                f"{key} must list distinct values, each {' or '.join(map(_KINDS.__getitem__, kinds))}."
            )
        return values

    def table(self, key: str, required: bool = False) -> "Section":
        return self.inner(key, self.take(key, dict, default=_REQUIRED if required else {}))

    def inner(self, key: str, values: dict[str, Any]) -> "Section":
        return Section(values, self._file, f"{self._name}.{key}".lstrip("."))

    def tables(self, key: str) -> dict[str, "Section"]:
        """The tables [key.NAME], by name. There is at least one."""
        outer = self.table(key, required=True)
        if not outer._values:
            raise outer.error(f"Add at least one table, such as [{key}.mine].")
        return {name: outer.table(name) for name in list(outer._values)}

    def __contains__(self, key: str) -> bool:
        return key in self._values

    def located(self, name: str) -> str:
        """A path counts from the file's folder, and $VARIABLES are filled in. A hub name stays as it is."""
        expanded = os.path.expandvars(name)
        if "$" in expanded:
            raise self.error(f"{name} names an environment variable that is not set.")
        beside = self._file.parent / Path(expanded).expanduser()
        return str(beside) if beside.exists() else expanded

    def rest(self, *forbidden: str) -> dict[str, Any]:
        """The keys that are left, as settings for the library to check."""
        for key in forbidden:
            if key in self._values:
                raise self.error(f"{key} is set by the study. Leave it out here.")
        paths = ("model", "scorer")
        return {
            k: self.located(v) if k in paths and isinstance(v, str) else v for k, v in self._values.items()
        }

    def finish(self) -> None:
        for key in self._values:
            raise self.error(f"{key} is not a setting here. Choose from {', '.join(self._asked)}.")
