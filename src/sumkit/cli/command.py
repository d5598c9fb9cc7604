"""A command from its declared options: parsing, grouped help, and messages that name flags."""

import inspect
import json
import logging
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import MISSING
from typing import Any

import click
from click.core import ParameterSource

from sumkit.errors import UNREADABLE
from sumkit.options import Declaration, Options, declarations, option, options

Settings = dict[str, Any]

UNREADABLE_STATUS = 4  # An error is 1, a wrong command line 2, and an unsupported sentence 3.
_COMMON = "Options"
# `name` or `name=value`, which is how the library's messages name an option.
_KEYWORD = re.compile(r"""`([a-z_]+)(?:=["']?([^`]*?)["']?)?`""")
_flags: dict[str, str] = {}


@options()
class JsonOptions(Options):
    as_json: bool = option(default=False, flags=["--json"], help="Print one JSON value and nothing else.")


def command(
    name: str, library: type[Options], printing: type[Options] = JsonOptions
) -> Callable[[Callable[[Settings, Any], None]], click.Command]:
    """Make a command of `function(settings, printing)`.

    `settings` holds the keywords of `library` that the user gave. `printing` has the command's own options.
    """

    def build(function: Callable[[Settings, Any], None]) -> click.Command:
        by_name = {declared.name: declared for declared in declarations(library) if not declared.python_only}
        # The options that the class itself adds are the common ones, so they come before those it inherits.
        added = [by_name[name] for name in inspect.get_annotations(library) if name in by_name]
        ordered = [*added, *by_name.values(), *declarations(printing)]
        declared = {declaration.name: declaration for declaration in ordered}

        def run(**parsed: Any) -> None:
            source = click.get_current_context().get_parameter_source
            given = {
                name: _value(declared[name], value)
                for name, value in parsed.items()
                if source(name) is not ParameterSource.DEFAULT
            }
            names = [declaration.name for declaration in declarations(printing)]
            how_to_print = printing(**{name: given.pop(name) for name in names if name in given})
            with _status_of_unreadable_inputs():
                function(given, how_to_print)

        return _GroupedCommand(name, list(declared.values()), run, function.__doc__)

    return build


@contextmanager
def _status_of_unreadable_inputs() -> Iterator[None]:
    """A command does the rest of its work when an input cannot be read, but does not claim success."""
    unreadable: list[logging.LogRecord] = []

    def note(record: logging.LogRecord) -> bool:
        if getattr(record, UNREADABLE, False):
            unreadable.append(record)
        return True

    logger = logging.getLogger("sumkit")
    logger.addFilter(note)
    try:
        yield
    finally:
        logger.removeFilter(note)
    if unreadable:
        logger.warning("Inputs that could not be read: %s. The rest is done.", f"{len(unreadable):,}")
        sys.exit(UNREADABLE_STATUS)


def with_flags(message: str) -> str:
    """The message with each keyword spelled as the command takes it."""

    def flag(keyword: re.Match[str]) -> str:
        name, value = keyword.groups()
        if name not in _flags:
            return keyword[0]
        if value in ("False", "None"):
            return f"--no-{_flags[name][2:]}"
        return _flags[name] if value in (None, "True") else f"{_flags[name]} {value}"

    return _KEYWORD.sub(flag, message)


def print_text(text: str) -> None:
    """Write UTF-8 in any locale, with no newline translation."""
    sys.stdout.buffer.write(text.encode())
    sys.stdout.buffer.flush()


def print_json(value: Any, indent: int | None = 2) -> None:
    print_text(json.dumps(value, ensure_ascii=False, indent=indent) + "\n")


class _GroupedCommand(click.Command):
    def __init__(
        self, name: str, declared: list[Declaration], callback: Callable[..., None], help: str | None
    ) -> None:
        super().__init__(name, params=list(map(_parameter, declared)), callback=callback, help=help)
        self._declared = {declaration.name: declaration for declaration in declared}

    def format_options(self, ctx: click.Context, formatter: click.HelpFormatter) -> None:
        groups: dict[str, list[tuple[str, str]]] = {"Arguments": [], _COMMON: []}
        for parameter in self.get_params(ctx):
            declaration = self._declared.get(parameter.name or "")
            if declaration and declaration.is_argument:
                groups["Arguments"].append((parameter.make_metavar(ctx), with_flags(declaration.help)))
            elif record := parameter.get_help_record(ctx):
                group = declaration.group if declaration else None
                groups.setdefault(group or _COMMON, []).append((record[0], with_flags(record[1])))
        for title, records in groups.items():
            with formatter.section(title):
                formatter.write_dl(records)


def _parameter(declared: Declaration) -> click.Parameter:
    kind, is_required = declared.plain_type, declared.default is MISSING
    metavar = declared.metavar or {int: "N", float: "X"}.get(kind, "NAME")
    if declared.is_argument:
        count = -1 if declared.repeat else 1
        return click.Argument([declared.name], metavar=metavar, nargs=count, required=is_required)
    flags = list(declared.flags or [f"--{declared.name.replace('_', '-')}"])
    _flags[declared.name] = flags[-1]
    if kind is bool:
        if declared.default:
            flags[-1] += f"/--no-{flags[-1][2:]}"
        return click.Option([*flags, declared.name], is_flag=True, help=_help(declared))
    return click.Option(
        [*flags, declared.name],
        type=kind,
        metavar=metavar,
        multiple=declared.repeat,
        required=is_required,
        help=_help(declared),
    )


def _help(declared: Declaration) -> str:
    choices = f" One of {', '.join(declared.choices)}." if declared.choices else ""
    default = declared.if_unset or declared.default
    if isinstance(default, bool):
        default = "on" if default else ""
    has_default = isinstance(default, str | int | float) and default != ""
    return declared.help + choices + (f" [default: {default}]" if has_default else "")


def _value(declared: Declaration, given: Any) -> Any:
    given = list(given) if declared.repeat else given
    return declared.parse(given) if declared.parse else given
