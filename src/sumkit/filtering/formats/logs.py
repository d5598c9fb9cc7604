"""Logs: a line that reports a failure outweighs the routine ones."""

import re

from sumkit.filtering.outline import Outline

_LEVELS = ("ERROR", "FATAL", "CRITICAL", "SEVERE", "PANIC")
_FAILURE = re.compile(rf"\b(?:{'|'.join(_LEVELS)})\b")
LEVEL = re.compile(rf"\b(?:TRACE|DEBUG|INFO|NOTICE|WARN|WARNING|{'|'.join(_LEVELS)})\b")


def read_log(outline: Outline) -> None:
    if any(level in outline.view for level in _LEVELS):
        outline.emphasize(_FAILURE, 20.0)
