"""One request to a chat completions endpoint, through the `openai` client."""

import json
from http import HTTPStatus
from typing import Any

from sumkit.errors import DocumentError, ModelError, require
from sumkit.summarizing.backends.endpoint import Credentials, Endpoint
from sumkit.summarizing.backends.faults import (
    TransientError,
    UnreachableError,
    http_fault,
    is_about_the_key,
    lacks_the_model,
    quoted,
)

_CONNECT_SECONDS = 10
# The client adds headers from several OPENAI_ variables. Any other host gets only these.
_PLAIN_HEADERS = {
    "host",
    "accept",
    "accept-encoding",
    "connection",
    "content-length",
    "content-type",
    "user-agent",
}
_CANNOT_CONNECT = ("ConnectError", "ConnectTimeout", "ProxyError")


class RejectedSettingError(ModelError):
    def __init__(self, message: str, setting: str) -> None:
        super().__init__(message)
        self.setting = setting


class Connection:
    def __init__(self, endpoint: Endpoint, credentials: Credentials, timeout: float) -> None:
        self.endpoint, self.credentials, self._timeout = endpoint, credentials, timeout
        self._gets_openai_variables = endpoint.gets_openai_variables
        self._openai = require("openai", "llm")
        self._client = self._openai.OpenAI(
            api_key="unused",  # The real one is added last, so the client has none to log.
            base_url=endpoint.url,
            default_query=endpoint.query,
            max_retries=0,  # `Calls` retries, for functions too.
            timeout=self._openai.Timeout(timeout, connect=min(timeout, _CONNECT_SECONDS)),
            http_client=self._openai.DefaultHttpxClient(
                # A redirect or a proxy would take the text and the key to a host that nobody named.
                follow_redirects=False,
                trust_env=not endpoint.is_loopback,
                event_hooks={"request": [self._set_headers]},
            ),
        )

    def complete(self, body: dict[str, Any]) -> dict[str, Any]:
        """The reply, which has a choice. An error is raised unchained: the client's holds the key."""
        fault: ModelError
        try:
            reply = self._client.post("/chat/completions", body=body, cast_to=object)
        except self._openai.APIStatusError as error:
            fault = self._status_fault(error.status_code, error.response.text, error.response.headers, body)
        except self._openai.APIConnectionError as error:
            fault = self._connection_fault(error.__cause__ or error)
        except ValueError:
            fault = TransientError(f"{self.endpoint.url} answered with broken JSON.")
        else:
            match reply:
                case {"choices": [dict(), *_]}:
                    return reply
                # A gateway that has begun its reply can report an error only in the body.
                case {"error": {"code": int(status)}} if status >= HTTPStatus.BAD_REQUEST:
                    fault = self._status_fault(status, json.dumps(reply), {}, body)
                case {"choices": _} | {"error": _}:
                    fault = TransientError(
                        f"{self.endpoint.url} gave no answer: {self._said(json.dumps(reply))}."
                    )
                case _:
                    fault = ModelError(
                        f"{self.endpoint.url} did not answer as an OpenAI-compatible service does. "
                        "Check `endpoint`, which usually ends in /v1."
                    )
        raise fault

    def _set_headers(self, request: Any) -> None:
        for name in list(request.headers):
            if name == "authorization" or not (self._gets_openai_variables or name in _PLAIN_HEADERS):
                del request.headers[name]
        if self.credentials.header:
            request.headers["Authorization"] = self.credentials.header

    def _connection_fault(self, cause: BaseException) -> ModelError:
        # By name, since the HTTP library is another package in each major version of the client.
        url, kind = self.endpoint.url, type(cause).__name__
        said = quoted(cause, self.credentials.secrets) or kind
        if kind in _CANNOT_CONNECT:
            return UnreachableError(
                f"Cannot connect to {url}: {said}. Start the service, or check `endpoint`."
            )
        if "Timeout" in kind:
            return TransientError(f"No answer came within `timeout={self._timeout:g}` seconds.")
        return TransientError(f"The connection to {url} broke: {said}.")

    def _status_fault(self, status: int, text: str, headers: Any, body: dict[str, Any]) -> ModelError:
        url, credentials = self.endpoint.url, self.credentials
        if status < HTTPStatus.BAD_REQUEST:
            place = quoted(headers.get("location", "").partition("?")[0], credentials.secrets)
            return ModelError(
                f"{url} redirects to {place}. If the text may go there, give that as `endpoint`."
            )
        message = f"{url} answered {status}: {self._said(text) or 'no reason given'}."
        if is_about_the_key(status, text):
            # Its own words are left out, since they often quote a part of the key.
            message = f"{url} does not accept {credentials.source} ({status}). Check it."
            if not credentials.header:
                message = (
                    f"{url} needs a key ({status}). Name the variable that holds it with `api_key_env`. "
                    "OPENAI_API_KEY goes only to OpenAI and to the host of OPENAI_BASE_URL."
                )
        elif lacks_the_model(text):
            message += f" Check `model`, which is '{body['model']}'."
        elif status in (HTTPStatus.NOT_FOUND, HTTPStatus.METHOD_NOT_ALLOWED):
            message += " Check `model`, and `endpoint`, which usually ends in /v1."
        fault = http_fault(message, status, text, headers)
        is_invalid = status in (HTTPStatus.BAD_REQUEST, HTTPStatus.UNPROCESSABLE_ENTITY)
        if is_invalid and type(fault) is DocumentError:
            settings = [name for name in body if name not in ("model", "messages") and name in text]
            if settings:
                return RejectedSettingError(message, min(settings, key=text.index))
        return fault

    def _said(self, text: str) -> str:
        """The message in an error's body, wherever this server puts it."""
        try:
            said = json.loads(text)
        except ValueError:
            said = text
        for name in ("error", "detail", "message"):
            said = said.get(name) or said if isinstance(said, dict) else said
        return quoted(said, self.credentials.secrets)
