"""Email threads: a sender's line governs the message, and quoted text keeps its quote marks."""

import re

from sumkit.filtering.outline import CONTEXT, WHOLE, Outline

_SENDER = "From|Von|De|Da|Van|От"
_SUBJECT = "Subject|Betreff|Objet|Asunto|Oggetto|Onderwerp|Тема"
_OTHER = (
    "To|Cc|Bcc|Date|Sent|Reply-To|An|Gesendet|Datum|À|Envoyé|Para|Enviado|Fecha|Кому|Дата"
    r"|Message-I[Dd]|In-Reply-To|MIME-Version|(?:Content|X)-[\w-]{1,40}"
)
_FIELD = rf"\n[ \t>]*(?P<line>\**(?:(?P<sender>{_SENDER})|(?P<subject>{_SUBJECT})|{_OTHER}) ?:.*)"
_FIELDS = re.compile(_FIELD)
_SENDER_FIELD = re.compile(rf"\n[ \t>]*+\**+(?:{_SENDER}) ?:")
_KNOWN_LINE = rf"\n[ \t>]*\**(?:{_SENDER}|{_SUBJECT}|{_OTHER}) ?:.*"
# Between known fields there may be others, and the folded ends of long ones.
_HEADER = re.compile(
    rf"{_KNOWN_LINE}(?:(?:\n[ \t>]*+[\w-]{{1,40}}:.*|\n[ \t]++[^\s>].*){{0,20}}?{_KNOWN_LINE})+"
)
_ATTRIBUTION = re.compile(
    r"\n(?P<marks>[ \t>]*+)(?P<line>(?:On .{4,200}\n(?=.{0,100}wrote:))?.{0,200}?"
    r"\b(?:wrote|writes|a écrit ?|escribió|ha scritto|schrieb .{1,100}|schreef .{1,100}):)[ \t\r]*(?=\n)"
)
# In "On 3 May at 10:02, Ana wrote:", the date and the verb.
_AROUND_AUTHOR = re.compile(
    r"(?s)^.*\b(?:schrieb|schreef) |^[^<@]*\b\d+(?:\s?[AP]M)?,?\s"
    r"|\s*(?:wrote|writes|a écrit ?|escribió|ha scritto)?:$"
)
_QUOTED = re.compile(r"\n[ \t]{0,3}(>(?: ?>)*)")
_REQUEST = re.compile(
    r"(?i)\b(?:please|(?:can|could|would|will)\s+you|(?:i|we)\s+need|deadline|urgent|bitte|merci\s+de|por\s+favor)\b"
)
_FOOTER = re.compile(
    r"(?i)\b(?:intended\s+(?:recipient|solely|only)|addressee|unsubscribe|sent\s+from\s+my|notify\s+the\s+sender"
    r"|(?:message|e-?mail)\s+in\s+error|before\s+printing|(?:is|are|be|contains?)\s+(?:\w+\s+){0,2}privileged)"
)
_CLOSING_COLON = re.compile(r":[ \t\r]*+\n")
_VERBS = ("wrote:", "writes:", "a écrit", "escribió:", "ha scritto:", " schrieb ", " schreef ")


def read_email(outline: Outline) -> None:
    has_headers = _read_headers(outline)
    view = outline.view
    is_likely = _CLOSING_COLON.search(view) and any(verb in view for verb in _VERBS)
    attributions = list(_ATTRIBUTION.finditer(view)) if is_likely else []
    # Without a date or an address, "She wrote:" is ordinary prose.
    attributions = [found for found in attributions if re.search(r"[\d@]", found["line"])]
    outline.claim([(*found.span("line"), CONTEXT) for found in attributions])
    for found in attributions:
        outline.speakers[found.start("line")] = _bare_name(_AROUND_AUTHOR.sub("", found["line"]))
    if has_headers or attributions:
        outline.emphasize(_REQUEST, 5.0)
        outline.emphasize(_FOOTER, 0.02)
    quotes = list(_QUOTED.finditer(view)) if ">" in view else []
    outline.margins += [quote.span(1) for quote in quotes]

    authors: dict[int, int] = {}  # by depth of quotation
    for found in sorted([*quotes, *attributions], key=lambda found: found.end()):
        if found.re is _QUOTED:
            if (author := authors.get(found[1].count(">"))) is not None:
                outline.govern(author, *found.span(1))
            continue
        authors[found["marks"].count(">") + 1] = found.end("line") - 1
        if not view[found.end() : found.end() + 20].lstrip().startswith(">"):
            outline.govern(found.end("line") - 1, found.end(), len(view))


def _bare_name(sender: str) -> str:
    """The name before an address, or the address where it stands alone."""
    name, _, address = sender.replace("[mailto:", "<").partition("<")
    return " ".join(name.strip(' \t\r\n*",').split()) or address.partition(">")[0]


def _read_headers(outline: Outline) -> bool:
    view = outline.view
    if not _SENDER_FIELD.search(view):
        return False
    blocks, senders = [], []
    subjects: set[str | None] = {None}
    for header in _HEADER.finditer(view):
        fields = list(_FIELDS.finditer(view, *header.span()))
        if sender := next((field for field in fields if field["sender"]), None):
            for field in fields:
                # Of a header, only a subject that the thread has not had yet is worth keeping for itself.
                subject = field["subject"] and field["line"].rpartition(":")[2].strip()
                blocks.append(
                    (*outline.trimmed(*field.span("line")), WHOLE | CONTEXT * (subject in subjects))
                )
                subjects.add(subject)
            outline.speakers[sender.start("line")] = _bare_name(sender["line"].partition(":")[2])
            senders.append((header.start(), sender.start("line")))
    ends = [*(start for start, _ in senders[1:]), len(view)]
    for (start, sender_line), end in zip(senders, ends, strict=False):
        outline.govern(sender_line, start, end)
    outline.claim(blocks)
    return bool(senders)
