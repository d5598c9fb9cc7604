"""Email threads: a sender's line governs the message, and quoted text keeps its quote marks."""

import re

from sumkit.filtering.outline import CONTEXT, WHOLE, Outline

_SENDER = "From|Von|De|Da|Van|От"
_SUBJECT = "Subject|Betreff|Objet|Asunto|Oggetto|Onderwerp|Тема"
_OTHER = "To|Cc|Bcc|Date|Sent|Reply-To|An|Gesendet|Datum|À|Envoyé|Para|Enviado|Fecha|Кому|Дата"
_FIELD = rf"\n[ \t>]*(?P<line>\**(?:(?P<sender>{_SENDER})|(?P<subject>{_SUBJECT})|{_OTHER}) ?:.*)"
_FIELDS = re.compile(_FIELD)
_HEADER = re.compile(rf"(?:\n[ \t>]*\**(?:{_SENDER}|{_SUBJECT}|{_OTHER}) ?:.*){{2,}}")
_ATTRIBUTION = re.compile(
    r"\n(?P<marks>[ \t>]*+)(?P<line>(?:On .{4,200}\n(?=.{0,100}wrote:))?.{0,200}?"
    r"\b(?:wrote|writes|a écrit ?|escribió|ha scritto|schrieb .{1,100}|schreef .{1,100}):)[ \t\r]*(?=\n)"
)
_QUOTED = re.compile(r"\n[ \t]{0,3}(>(?: ?>)*)")
_VERBS = ("wrote:", "writes:", "a écrit", "escribió:", "ha scritto:", " schrieb ", " schreef ")


def read_email(outline: Outline) -> None:
    _read_headers(outline)
    view = outline.view
    attributions = list(_ATTRIBUTION.finditer(view)) if any(verb in view for verb in _VERBS) else []
    # Without a date or an address, "She wrote:" is ordinary prose.
    attributions = [found for found in attributions if re.search(r"[\d@]", found["line"])]
    outline.claim((*found.span("line"), CONTEXT) for found in attributions)
    quotes = list(_QUOTED.finditer(view))
    outline.margins += [quote.span(1) for quote in quotes]

    authors: dict[int, int] = {}  # by depth of quotation
    for found in sorted([*quotes, *attributions], key=lambda found: found.end()):
        if found.re is _QUOTED:
            if (author := authors.get(found[1].count(">"))) is not None:
                outline.govern(author, found.start(1), _line_end(view, found.end()))
            continue
        authors[found["marks"].count(">") + 1] = found.end("line") - 1
        if not view[found.end() : found.end() + 20].lstrip().startswith(">"):
            outline.govern(found.end("line") - 1, found.end(), len(view))


def _read_headers(outline: Outline) -> None:
    view = outline.view
    blocks, senders = [], []
    for header in _HEADER.finditer(view):
        fields = list(_FIELDS.finditer(view, *header.span()))
        if sender := next((field for field in fields if field["sender"]), None):
            blocks += [
                (*field.span("line"), WHOLE if field["subject"] else WHOLE | CONTEXT) for field in fields
            ]
            senders.append((header.start(), sender.start("line")))
    ends = [*(start for start, _ in senders[1:]), len(view)]
    for (start, sender_line), end in zip(senders, ends, strict=False):
        outline.govern(sender_line, start, end)
    outline.claim(blocks)


def _line_end(view: str, position: int) -> int:
    end = view.find("\n", position)
    return len(view) if end < 0 else end
