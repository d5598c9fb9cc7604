"""Mail as each message's sender, date, subject and body, and a web page that was saved as mail (.mht)."""

import re
from collections.abc import Iterator
from email import message_from_bytes, policy
from email.message import EmailMessage, Message
from typing import cast

from sumkit.documents.archives import damaged, encrypted
from sumkit.documents.decoding import decode, replace_surrogates
from sumkit.documents.text import DocumentText
from sumkit.documents.web.html_text import html_text

_FIELDS = ("From", "To", "Cc", "Date", "Subject")
_MAILBOX_SEPARATOR = re.compile(rb"^From \S++ .{0,80}\d\d:\d\d.{0,40}\n(?=[\w-]+:)", re.MULTILINE)
# Servers may pad lines (RFC 2045), and the standard library then misses the "=" that joins two.
_PADDED_SOFT_BREAK = re.compile(rb"=[ \t]++(?=\r?\n)")
_ENCRYPTED = ("multipart/encrypted", "application/pkcs7-mime", "application/x-pkcs7-mime")
_LOST_IN_PLAIN_TEXT = re.compile(r"<(?:s|del|strike|sup)[\s>]|line-through", re.IGNORECASE)
_NOT_TEXT = re.compile(r"<style.*?(?:</style>|\Z)|<[^<>]*>|\s+", re.IGNORECASE | re.DOTALL)
_LONGEST_STUB = 300  # characters of a plain part that only says where to read the message
_LONGEST_FIELD = 10_000  # The standard library's parser is quadratic in a field's length.


class _Policy(policy.EmailPolicy):
    def header_fetch_parse(self, name: str, value: str) -> str:
        """Addresses and dates stay as they were written, malformed or not."""
        as_text = name.title() in _FIELDS
        return super().header_fetch_parse("Subject" if as_text else name, value[:_LONGEST_FIELD])


def mail_text(data: bytes, name: str, whole_page: bool) -> DocumentText:
    if b"\0" in data[:100] or data.startswith(b"\xef\xbb\xbf"):  # An editor saved it with a byte order mark.
        data = decode(data, name).encode()
    if b"\n" not in data:
        data = data.replace(b"\r", b"\n")
    if b"quoted-printable" in data.lower():
        data = _PADDED_SOFT_BREAK.sub(b"=", data)
    reader = _Reader(name, whole_page)
    sources = _MAILBOX_SEPARATOR.split(data) if data.startswith(b"From ") else [data]
    try:
        messages = (message_from_bytes(raw.lstrip(), policy=_Policy()) for raw in sources)
        text = "\n\n".join(block for message in messages for block in reader.message(message) if block)
    except RecursionError as error:
        raise damaged(name, "mail", "its parts are nested too deeply") from error
    return DocumentText(replace_surrogates(text)[0], unread=reader.unread)


class _Reader:
    def __init__(self, name: str, whole_page: bool) -> None:
        self._name, self._whole_page = name, whole_page
        self.unread: list[str] = []

    def message(self, message: Message) -> Iterator[str]:
        root = next((part for part in message.walk() if not part.is_multipart()), message)
        is_a_page = message.get_content_type() == "multipart/related" and "Content-Location" in root
        if is_a_page and "To" not in message:
            yield html_text(self._decoded(root), self._name, self._whole_page)
            return
        fields = ((field, " ".join(str(message.get(field, "")).split())) for field in _FIELDS)
        yield "\n".join(f"{field}: {value}" for field, value in fields if value)
        yield from self._part(message)

    def _part(self, part: Message) -> Iterator[str]:
        kind, is_attached = part.get_content_type(), part.get_content_disposition() == "attachment"
        if kind in _ENCRYPTED:
            raise encrypted(self._name)
        if part.is_multipart():
            inner = cast(list[EmailMessage], part.get_payload())
            if any(type(defect).__name__ == "CloseBoundaryNotFoundDefect" for defect in part.defects):
                self.unread.append("the end of the message is missing")
            for child in self._best_alternative(inner) if kind == "multipart/alternative" else inner:
                yield from self.message(child) if kind.startswith("message/") else self._part(child)
        elif kind.startswith("multipart/"):
            raise damaged(self._name, "mail", "its parts are not marked as its header says")
        elif kind == "text/html" and not is_attached:
            yield html_text(self._decoded(part), self._name, whole_page=True)
        elif kind == "text/plain" and not is_attached:
            yield _plain_body(self._decoded(part), part)
        elif "signature" not in kind and (
            is_attached or not ("Content-ID" in part and kind.startswith("image/"))
        ):
            self.unread.append(replace_surrogates(f"the attachment {part.get_filename() or kind}")[0])

    def _best_alternative(self, parts: list[EmailMessage]) -> list[EmailMessage]:
        """The plain text, unless it says less than the formatted one."""
        plain = [part for part in parts if part.get_content_type() == "text/plain"][:1]
        rich = [part for part in parts if part.get_content_type() == "text/html" or part.is_multipart()][-1:]
        if not (plain and rich):
            return plain or rich or parts
        pages = (part for part in rich[0].walk() if part.get_content_type() == "text/html")
        html, size = "".join(map(self._decoded, pages)), len(self._decoded(plain[0]).strip())
        is_a_stub = size < _LONGEST_STUB and 2 * size < len(_NOT_TEXT.sub("", html))
        return rich if is_a_stub or _LOST_IN_PLAIN_TEXT.search(html) else plain

    def _decoded(self, part: Message) -> str:
        data = cast(bytes, part.get_payload(decode=True) or b"")
        charset = part.get_content_charset("ascii")
        try:  # As in browsers, Latin-1 means Windows's superset of it.
            return data.decode("cp1252" if charset == "iso-8859-1" else charset)
        except LookupError, ValueError:
            return decode(data, self._name)


def _plain_body(text: str, part: Message) -> str:
    text = text.replace("\r\n", "\n")
    if str(part.get_param("format")).lower() != "flowed":
        return text.strip("\n").rstrip()
    # RFC 3676: a line that ends in a space goes on in the next one, if that is quoted as deeply.
    drops_space = str(part.get_param("delsp")).lower() == "yes"
    pieces, open_depth = [], None
    for line in text.split("\n"):
        depth = len(line) - len(line.lstrip(">"))
        words = line[depth:].removeprefix(" ")
        if depth != open_depth or not words:
            pieces.append("\n" + ">" * depth + " " * bool(depth and words))
        open_depth = depth if words.endswith(" ") and words != "-- " else None
        pieces.append(words[:-1] if drops_space and open_depth is not None else words)
    return "".join(pieces).strip()
