"""A study's TOML file. Every mistake names its place in the file."""

import difflib
import os
import tomllib
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated, Any, Self

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    ValidationError,
    ValidationInfo,
    model_validator,
)

from sumkit.documents.reading import read_document
from sumkit.errors import InputError, SumkitError
from sumkit.options import Options, declarations

# pydantic's names for a wrong type, in TOML's words.
_WANTED = {
    "string_type": "text in quotes",
    "int_type": "a whole number",
    "bool_type": "true or false",
    "dict_type": "a table",
    "model_type": "a table",
}


def _located(name: str, info: ValidationInfo) -> str:
    """A path counts from the file's folder, and $VARIABLES are filled in. A hub name stays as it is."""
    expanded = os.path.expandvars(name)
    if "$" in expanded:
        raise InputError(f"{name} names an environment variable that is not set.")
    beside = Path(str(info.context), Path(expanded).expanduser())
    return str(beside) if beside.exists() else expanded


def _with_paths(settings: dict[str, Any], info: ValidationInfo) -> dict[str, Any]:
    paths = (key for key in ("model", "scorer") if isinstance(settings.get(key), str))
    return settings | {key: _located(settings[key], info) for key in paths}


def _distinct(values: Any, info: ValidationInfo) -> list[Any]:
    """One value stands for a list of it."""
    values = values if isinstance(values, list) else [values]
    if not values or any(values.count(value) > 1 for value in values):
        raise InputError(f"{info.field_name} must list one or more distinct values.")
    return values


Count = Annotated[int, Field(ge=1)]
Located = Annotated[str, AfterValidator(_located)]
type Several[Item] = Annotated[list[Item], BeforeValidator(_distinct)]
# Keywords for the library, which checks them itself.
Settings = Annotated[dict[str, Any], AfterValidator(_with_paths)]


class Section(BaseModel, strict=True, extra="forbid"):
    """A table of the file."""

    @classmethod
    def read(cls, file: Path) -> Self:
        try:
            return cls.model_validate(tomllib.loads(read_document(file)), context=file.parent)
        except tomllib.TOMLDecodeError as error:
            raise InputError(f"{file} is not valid TOML: {error}.") from error
        except ValidationError as error:
            raise InputError(f"{file}: {_explained(error.errors()[0])}") from None

    @model_validator(mode="before")
    @classmethod
    def _has_known_keys(cls, values: Any) -> Any:
        if isinstance(values, dict) and cls.model_config["extra"] == "forbid":
            check_keys(values, cls.model_fields)
        return values


def check_keys(given: Iterable[str], known: Collection[str]) -> None:
    for key in given:
        if key not in known:
            near = difflib.get_close_matches(key, known, 1)
            hint = f"Did you mean {near[0]}?" if near else f"Choose from {', '.join(known)}."
            raise InputError(f"{key} is not a setting here. {hint}")


def check_keywords(given: Collection[str], kind: type[Options], reserved: Collection[str]) -> None:
    """`given` may name any option of `kind` but those that the study sets."""
    if taken := [key for key in given if key in reserved]:
        raise InputError(f"{taken[0]} is set by the study. Leave it out here.")
    check_keys(given, [declared.name for declared in declarations(kind) if declared.name not in reserved])


@contextmanager
def blamed(place: object) -> Iterator[None]:
    """An error in the block is about this file or table, whose keys the command must not print as flags."""
    try:
        yield
    except SumkitError as error:
        raise InputError(f"{place}: {str(error).replace('`', '')}") from error


def _explained(error: Any) -> str:
    # A position in a list, and the arm of a union, are no part of a key's name.
    path = [part for part in error["loc"] if isinstance(part, str) and part not in ("bool", "int", "str")]
    kind, value = error["type"], error["input"]
    key = "" if kind == "value_error" and isinstance(value, dict) else path.pop()
    if kind == "value_error":
        message = str(error["ctx"]["error"]).replace("`", "")
    elif kind in ("missing", "too_short"):
        message = f"{key} is missing."
    else:
        wanted = _WANTED.get(kind) or error["msg"].removeprefix("Input should be ")
        message = f"{key} is {value!r}, but it must be {wanted}."
    return f"[{'.'.join(path)}]: {message}" if path else message
