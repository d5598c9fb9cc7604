"""An option is declared once, with its type, default, check and help. Python and the command both read it.

    @options("Sampling")
    class SampleOptions(Options):
        seed: int = option(default=0, at_least=0, help="Fixes the sample.")

    @takes(SampleOptions)
    def sample(options: SampleOptions) -> Sample: ...

A message names an option in backticks, as Python spells it: `seed`, `tokenizer="words"`, `rescale=False`.
The command prints those as its flags. Declarations import nothing heavy, since --help reads them all.
"""

import inspect
import math
import os
import textwrap
from collections.abc import Callable, Mapping, Sequence
from dataclasses import MISSING, dataclass, field, fields, replace
from functools import update_wrapper
from numbers import Integral, Real
from types import NoneType, UnionType
from typing import Any, Union, cast, dataclass_transform, get_args, get_origin

from sumkit.errors import InputError

PathLike = str | os.PathLike[str]

_DOCSTRING_WIDTH = 100


@dataclass
class Declaration:
    """What `option` was told, and what its class adds: the name, type, default and group."""

    help: str
    metavar: str | None
    flags: Sequence[str]
    choices: Sequence[str]
    at_least: float
    at_most: float
    check: Callable[[Any], object] | None
    parse: Callable[[Any], Any] | None
    repeat: bool
    is_argument: bool
    python_only: bool
    if_unset: str | None
    group: str | None
    name: str = ""
    default: Any = None  # MISSING if it is required
    plain_type: type = str  # bool, int or float where the annotation allows nothing else

    @property
    def is_required(self) -> bool:
        return self.default is MISSING

    def verify(self, value: Any) -> None:
        if value is None:
            return
        if self.choices and value not in self.choices:
            raise InputError(f"`{self.name}` cannot be {value!r}. Choose from {', '.join(self.choices)}.")
        if self.plain_type in (int, float):
            whole = self.plain_type is int
            check_number(self.name, value, at_least=self.at_least, at_most=self.at_most, whole=whole)
        if self.check:
            self.check(value)


def option(
    *,
    help: str,
    default: Any = MISSING,
    kw_only: bool = True,
    choices: Sequence[str] = (),
    at_least: float = -math.inf,
    at_most: float = math.inf,
    check: Callable[[Any], object] | None = None,
    if_unset: str | None = None,
    changes_result: bool = True,
    is_secret: bool = False,
    metavar: str | None = None,
    flags: Sequence[str] = (),
    group: str | None = None,
    is_argument: bool = False,
    repeat: bool = False,
    parse: Callable[[Any], Any] | None = None,
    python_only: bool = False,
) -> Any:
    """Declare a field of an `Options` class.

    check: raises InputError for a wrong value. None, which means "not set", is never checked.
    if_unset: what a default of None comes to, for the help.
    changes_result: false keeps it out of a job's fingerprint, so that a run can resume with another value.
    is_secret: it may hold a key, so it stays out of the fingerprint and of `repr`.
    flags: the command's spellings, if not the name with hyphens.
    group: its heading in --help, if not its class's.
    is_argument: the command takes it by position.
    repeat: the command takes it several times, as a list.
    parse: turns what the command was given into the value.
    """
    command = (parse, repeat, is_argument, python_only, if_unset, group)
    declaration = Declaration(help, metavar, flags, choices, at_least, at_most, check, *command)
    compare, metadata = changes_result and not is_secret, {"option": declaration}
    return field(default=default, kw_only=kw_only, repr=not is_secret, compare=compare, metadata=metadata)


def redeclared(kind: type[Options], name: str, **changes: Any) -> Any:
    """The option `name` of `kind` again, with another default or other parts of its `Declaration`."""
    declared = cast(Any, kind).__dataclass_fields__[name]
    declaration = replace(declared.metadata["option"], name="", **changes)
    metadata = {"option": declaration}
    return field(
        default=declaration.default, kw_only=declared.kw_only, compare=declared.compare, metadata=metadata
    )


class Options:
    """Checked, frozen settings. A rule that joins several goes in `__post_init__`, after this one's."""

    def __post_init__(self) -> None:
        for declaration in declarations(type(self)):
            declaration.verify(getattr(self, declaration.name))

    def check_order(self, lower: str, upper: str) -> None:
        least, most = getattr(self, lower), getattr(self, upper)
        if least is not None and most is not None and least > most:
            raise InputError(f"`{lower}` ({least}) is above `{upper}` ({most}). Swap them.")

    def values(self, kind: type[Options] | None = None) -> dict[str, Any]:
        """The settings by name: all of them, or those that the base class `kind` declares."""
        return {declared.name: getattr(self, declared.name) for declared in declarations(kind or type(self))}

    def changed(self, kind: type[Options] | None = None) -> dict[str, Any]:
        """Those of `values` that are not at their defaults."""
        defaults = {declared.name: declared.default for declared in declarations(kind or type(self))}
        return {
            name: value
            for name, value in self.values(kind).items()
            if value is not None and not (isinstance(value, str | Real | tuple) and value == defaults[name])
        }

    def only[Kind: Options](self, kind: type[Kind], **changes: Any) -> Kind:
        """A `kind` with these settings, such as the small, picklable part that a job needs."""
        return kind(**self.values(kind) | changes)


@dataclass_transform(kw_only_default=True, frozen_default=True, field_specifiers=(option,))
def options[Kind: Options](group: str = "Options") -> Callable[[type[Kind]], type[Kind]]:
    """Make a frozen dataclass of `option` fields, which --help lists under `group`."""

    def declare(kind: type[Kind]) -> type[Kind]:
        kind = dataclass(frozen=True, eq=False)(kind)
        del kind.__init__.__annotations__["return"]  # help() would say that a function returns None.
        for declared in fields(cast(Any, kind)):
            declaration = declared.metadata["option"]
            if not declaration.name:
                declaration.name, declaration.default = declared.name, declared.default
                declaration.group = declaration.group or group
                is_union = get_origin(declared.type) in (UnionType, Union)
                types = set(get_args(declared.type) if is_union else [declared.type]) - {NoneType}
                declaration.plain_type = types.pop() if types in ({bool}, {int}, {float}) else str
        return kind

    return declare


def declarations(kind: type[Options]) -> list[Declaration]:
    return [declared.metadata["option"] for declared in fields(cast(Any, kind))]


def takes[**Keywords, Result, Kind: Options](
    kind: Callable[Keywords, Kind],
) -> Callable[[Callable[[Kind], Result]], Callable[Keywords, Result]]:
    """Turn a function of one `kind` of options into a function of its keywords."""

    def decorate(function: Callable[[Kind], Result]) -> Callable[Keywords, Result]:
        def call(*arguments: Keywords.args, **keywords: Keywords.kwargs) -> Result:
            return function(kind(*arguments, **keywords))

        update_wrapper(call, kind, assigned=(), updated=())  # The arguments are those of `kind`.
        call.__module__, call.__qualname__ = function.__module__, function.__qualname__
        call.__name__, call.__doc__ = function.__name__, _docstring(function, cast(Any, kind))
        return call

    return decorate


def documented[Kind: Options](kind: type[Kind]) -> type[Kind]:
    """Add each option's help to the docstring of a public class that inherits its options."""
    kind.__doc__ = _docstring(kind, kind)
    return kind


def _docstring(owner: Any, kind: type[Options]) -> str:
    def line(declared: Declaration) -> str:
        choices = f" One of {', '.join(map(repr, declared.choices))}." if declared.choices else ""
        unset = f" Default: {declared.if_unset}." if declared.if_unset else ""
        text = f"{declared.name}: {declared.help}{choices}{unset}"
        return textwrap.fill(text, _DOCSTRING_WIDTH, subsequent_indent="    ")

    return "\n".join([inspect.cleandoc(owner.__doc__ or ""), "", *map(line, declarations(kind))])


def check_number(
    name: str, value: Any, *, at_least: float = -math.inf, at_most: float = math.inf, whole: bool = True
) -> None:
    """Refuse a setting that is outside its range. None, which means "not set", passes."""
    if value is None:
        return
    if isinstance(value, bool) or not isinstance(value, Integral if whole else Real):
        raise InputError(f"`{name}` is {value!r}, but it must be a {'whole ' if whole else ''}number.")
    if not math.isfinite(value):
        raise InputError(f"`{name}` is {value}, but it must be finite.")
    if not at_least <= float(value) <= at_most:
        bound = f"at least {at_least:g}" if value < at_least else f"at most {at_most:g}"
        raise InputError(f"`{name}` is {value}, but it must be {bound}.")


def paths_in(data: object) -> list[PathLike]:
    """The paths among what was given as data: itself, or the items of a list or a dict."""
    if isinstance(data, Mapping):
        data = list(data.values())
    items = data if isinstance(data, list | tuple) else [data]
    return [item for item in items if isinstance(item, str | os.PathLike)]


def one_or_several(given: Sequence[str]) -> str | list[str]:
    """For a repeated argument whose single value means more than a list of one, as a folder's name does."""
    return given[0] if len(given) == 1 else list(given)
