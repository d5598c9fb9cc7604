"""Why a call failed, and so what to do: try again, send less, give up on the document, or stop the job."""

import math
import os
import re
import time
from collections.abc import Iterable, Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from http import HTTPStatus
from typing import Any

from sumkit.errors import DocumentError, ModelError
from sumkit.summarizing.backends.endpoint import without_secrets

_LONGEST_QUOTE = 300
_OF_THE_ACCOUNT = (HTTPStatus.UNAUTHORIZED, HTTPStatus.PAYMENT_REQUIRED)
_OF_THE_ADDRESS = (
    *(HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED, HTTPStatus.NOT_IMPLEMENTED),
    HTTPStatus.PROXY_AUTHENTICATION_REQUIRED,
)
_PASSING = (HTTPStatus.REQUEST_TIMEOUT, HTTPStatus.CONFLICT, HTTPStatus.TOO_MANY_REQUESTS)

# Only the status is standard. These are the words and codes that the servers use.
_TOO_LONG = re.compile(
    r"context[ _](?:length|size|window)|max(?:imum)?[ _-]model[ _-]len|(?:prompt|input) is too long"
    r"|too many (?:input )?tokens"
    r"|\b(?:prompt|inputs?)\b.{0,60}\btokens?\b.{0,60}(?:exceed|at most|must be <)",
    re.IGNORECASE,
)
_STATED_WINDOW = re.compile(
    r"(?:n_ctx\W+|context (?:length|size|window) (?:is |of )?(?:only )?\(?"
    r"|max_model_len\W+|takes at most )(\d{3,})"
)
_FILTERED = re.compile(r"content[ _](?:filter|policy|management)|moderation|flagged", re.IGNORECASE)
_NO_CREDIT = re.compile(r"insufficient_quota|credit[ _]balance", re.IGNORECASE)
_BAD_KEY = re.compile(r"(?:invalid|incorrect|valid)[ _]api[ _]key|api[ _]key[ _](?:not valid|invalid)", re.I)
_NO_SUCH_MODEL = re.compile(
    r"model_not_found|(?:invalid|unknown)[ _]model|not a valid model|is pinned to"
    r"|\bmodel\b.{0,100}\b(?:not found|not exist)",
    re.IGNORECASE,
)


class TransientError(DocumentError):
    """Another try may work. `wait` is the seconds that the service asked for."""

    def __init__(self, message: str, wait: float | None = None) -> None:
        super().__init__(message)
        self.wait = wait


class UnreachableError(TransientError):
    """Nothing listens. That passes only if a service that has been answering is restarting."""


class ForbiddenError(DocumentError):
    """Either the key lacks a right, or a firewall dislikes this one text."""


class RefusalError(DocumentError):
    """The model will not, or does not, answer about this text."""


class WindowError(DocumentError):
    """The request was too long. `window` is the model's, if the service said."""

    def __init__(self, message: str, window: int | None = None) -> None:
        super().__init__(message)
        self.window = window


def http_fault(message: str, status: int, body: str, headers: Mapping[str, str]) -> ModelError:
    """The error for a failed request. A plain ModelError would hit every document."""
    is_busy = status == HTTPStatus.TOO_MANY_REQUESTS
    if status == HTTPStatus.REQUEST_ENTITY_TOO_LARGE or (_TOO_LONG.search(body) and not is_busy):
        stated = _STATED_WINDOW.search(body)
        return WindowError(message, int(stated[1]) if stated else None)
    if status < HTTPStatus.INTERNAL_SERVER_ERROR and _FILTERED.search(body):
        return RefusalError(message)
    if status in (*_OF_THE_ACCOUNT, *_OF_THE_ADDRESS) or _NO_CREDIT.search(body):
        return ModelError(message)
    if is_about_the_key(status, body) or lacks_the_model(body):
        return ModelError(message)
    if status == HTTPStatus.FORBIDDEN:
        return ForbiddenError(message)
    if status in _PASSING or status >= HTTPStatus.INTERNAL_SERVER_ERROR:
        return TransientError(message, retry_after(headers))
    return DocumentError(message)


def is_about_the_key(status: int, body: str) -> bool:
    return status == HTTPStatus.UNAUTHORIZED or bool(_BAD_KEY.search(body))


def lacks_the_model(body: str) -> bool:
    return bool(_NO_SUCH_MODEL.search(body))


def retry_after(headers: Mapping[str, str]) -> float | None:
    """Seconds, from Retry-After as a number or a date, or from OpenAI's finer retry-after-ms."""
    stated = {str(name).lower(): str(value) for name, value in headers.items()}
    for name, unit in (("retry-after-ms", 0.001), ("retry-after", 1)):
        with suppress(KeyError, ValueError):
            if math.isfinite(seconds := float(stated[name]) * unit):
                return max(seconds, 0)
    with suppress(KeyError, ValueError):
        return max(parsedate_to_datetime(stated["retry-after"]).timestamp() - time.time(), 0)
    return None


def quoted(text: Any, secrets: Iterable[str] = ()) -> str:
    """Someone else's words, fit for a message: one short line, with no key and no terminal codes."""
    text = without_secrets(str(text), [*secrets, os.environ.get("OPENAI_API_KEY", "").strip()])
    text = re.sub(r"\bsk-[\w*.-]{8,}|(?<=://)[^/\s]+(?=@)", "[hidden]", text)
    line = "".join(filter(str.isprintable, " ".join(text.split())))
    return line[:_LONGEST_QUOTE] + "…" if len(line) > _LONGEST_QUOTE else line.removesuffix(".")
