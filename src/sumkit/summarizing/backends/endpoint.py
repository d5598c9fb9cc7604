"""Where a service is, and which key it may be sent. An address can hold a password, so none is echoed."""

import base64
import ipaddress
import os
import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from urllib.parse import parse_qsl, unquote, urlsplit

from sumkit.errors import InputError

_PORTS = {"http": 80, "https": 443}
_OPENAI_HOST = re.compile(r"(\w+\.)?api\.openai\.com")  # with its regions
# A shorter secret is a placeholder such as "ollama", which may also be a part of an ordinary word.
_SHORTEST_KEY = 8


@dataclass(frozen=True)
class Endpoint:
    url: str  # Safe to show.
    origin: tuple[str, str, int]  # scheme, host and port
    query: dict[str, str]
    login: tuple[str, str] | None = field(repr=False)

    @property
    def is_loopback(self) -> bool:
        try:
            return ipaddress.ip_address(self.origin[1]).is_loopback
        except ValueError:
            return self.origin[1] == "localhost"

    @property
    def gets_openai_variables(self) -> bool:
        """Whether OPENAI_API_KEY and its like are meant for this host, at this port and by this scheme."""
        scheme, host, port = self.origin
        if (scheme, port) == ("https", _PORTS["https"]) and _OPENAI_HOST.fullmatch(host):
            return True
        return self.origin == _origin(os.environ.get("OPENAI_BASE_URL", ""))


def parse_endpoint(address: str) -> Endpoint:
    address = str(address).strip()
    origin = _origin(address)
    # An @ after the host is the end of a password that held a / or a #.
    if origin is None or address.count("@") > urlsplit(address).netloc.count("@"):
        raise InputError(
            "`endpoint` is not a web address. Give one such as http://localhost:11434/v1, "
            "with any password in it percent-encoded."
        )
    parts = urlsplit(address)
    query = dict(parse_qsl(parts.query, keep_blank_values=True))
    if query.keys() - {"api-version"}:
        raise InputError(
            "`endpoint` takes nothing after a ? but api-version, since HTTP libraries log addresses. "
            "Give a key with `api_key_env`."
        )
    path = parts.path.rstrip("/").removesuffix("/chat/completions")
    login = (unquote(parts.username or ""), unquote(parts.password or "")) if "@" in parts.netloc else None
    return Endpoint(f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{path}", origin, query, login)


def _origin(address: str) -> tuple[str, str, int] | None:
    try:
        parts = urlsplit(address.strip())
        if parts.scheme not in _PORTS or not parts.hostname or re.search(r"[\s\\]", address.strip()):
            return None
        return parts.scheme, parts.hostname, parts.port or _PORTS[parts.scheme]
    except ValueError:
        return None


class Credentials:
    """What proves to one endpoint who is asking."""

    def __init__(self, endpoint: Endpoint, key: str | None, variable: str | None) -> None:
        if sum(given is not None for given in (key, variable, endpoint.login)) > 1:
            raise InputError("Give only one of `api_key_env`, `api_key` and a login in `endpoint`.")
        self.source = "the key in `api_key`"
        if variable is not None:
            key, self.source = os.environ.get(variable), "the key in the variable of `api_key_env`"
            if not key:
                # The variable is not named, in case the key itself was given in its place.
                raise InputError("`api_key_env` takes the name of a variable, and that one is not set.")
        elif key is None and endpoint.login is None and endpoint.gets_openai_variables:
            key, self.source = os.environ.get("OPENAI_API_KEY"), "the key in OPENAI_API_KEY"
        key = str(key or "").strip()
        if not re.fullmatch(r"[!-~]*", key):
            raise InputError(f"There is a blank or a character that is not ASCII in {self.source}.")
        self.header = f"Bearer {key}" if key else None
        self.secrets = [key]
        if endpoint.login:
            token = base64.b64encode(":".join(endpoint.login).encode()).decode()
            self.header, self.source = f"Basic {token}", "the login in `endpoint`"
            self.secrets = [token, endpoint.login[1] or endpoint.login[0]]


def without_secrets(text: str, secrets: Iterable[str], *, keys_only: bool = False) -> str:
    for secret in filter(None, secrets):
        if len(secret) >= _SHORTEST_KEY:
            text = text.replace(secret, "[hidden]")
        elif not keys_only:
            text = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "[hidden]", text)
    return text
