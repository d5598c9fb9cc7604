"""Rewrites RTF so that its text is what a word processor shows."""

import re

from sumkit.documents.office.styles import Formatting, as_shown, changes_text

_SYMBOL_FONT = re.compile(r"\\f(\d+)(?:\\(?!f\d)[a-z]+-?\d* ?|\{[^{}]*\}|\s)*+(Symbol|Wingdings)\s*[;{]")
_FORMATTING_SIGN = re.compile(r"\\(?:v|deleted|super|sub|up\d+)(?![a-z])")
_STEP = re.compile(
    r"\\[\\{}]|[{}]|\\(v|deleted|super|nosupersub|sub|up|plain|f|uc|bin|fonttbl|stylesheet|pict|fldinst"
    r"|footnote|listtable|listtext|pntext)(?![a-z])(-?\d{1,9})? ?"
)
_ESCAPED_TEXT = ("\\\\", "\\{", "\\}")
_NO_TEXT = {"fonttbl", "stylesheet", "pict", "fldinst", "listtable", "listtext", "pntext"}
_TOKEN = re.compile(
    r"\\u(-?\d{1,5}) ?|\\'([0-9a-fA-F]{2})|(\\[a-zA-Z]+-?\d* ?|\\[^\\{}]|[\r\n]+)|(\\.|[^\\\r\n])"
)
# Word writes a character from Insert > Symbol as a field without a result.
_SYMBOL_FIELD = re.compile(
    r'\{\\field\s*\{\\\*\\fldinst\s*SYMBOL (\d{1,5}) \\\\f "([^"]*)"[^{}]*\}\s*\{\\fldrslt[^{}]*\}\}'
)


def rewrite_rtf(data: bytes) -> bytes:
    rtf = data.decode("latin-1").lstrip("ï»¿ \t\r\n")
    if not rtf.rstrip("\0 \t\r\n").endswith("}") or ("\\bin" not in rtf and _open_groups(rtf) > 0):
        raise ValueError("it is cut short")
    rtf = _SYMBOL_FIELD.sub(lambda field: _escaped(as_shown(chr(int(field[1])), {"font": field[2]})), rtf)
    fonts = dict(_SYMBOL_FONT.findall(rtf))
    if not _FORMATTING_SIGN.search(rtf) and not any(rtf.count(f"\\f{number}") > 1 for number in fonts):
        return rtf.encode("latin-1")
    written, position = [], 0
    groups: list[Formatting] = [{}]
    while step := _STEP.search(rtf, position):
        end = step.end() if step[0] in _ESCAPED_TEXT else step.start()
        written += [_shown(rtf[position:end], groups[-1]), rtf[end : step.end()]]
        position = step.end()
        if step[0] == "{":
            groups.append(groups[-1])
        elif step[0] == "}" and len(groups) > 1:
            groups.pop()
        elif step[1] == "bin":
            written.append(rtf[position : position + max(int(step[2] or 0), 0)])
            position += len(written[-1])
        elif step[1]:
            groups[-1] = groups[-1] | _stated(step[1], step[2], fonts)
    return "".join([*written, rtf[position:]]).encode("latin-1")


def _open_groups(rtf: str) -> int:
    rtf = rtf.replace("\\\\", "")
    return rtf.count("{") - rtf.count("\\{") - rtf.count("}") + rtf.count("\\}")


def _stated(word: str, number: str | None, fonts: dict[str, str]) -> Formatting:
    if word in ("plain", "footnote"):
        return {"v": False, "deleted": False, "raised": False, "lowered": False, "font": None}
    if word in ("v", "deleted"):
        return {word: number != "0"}
    if word == "f":
        return {"font": fonts.get(number or "")}
    if word == "uc":
        return {"fallback": int(number or 1)}
    if word in _NO_TEXT:
        return {"no_text": True}
    return {"raised": word in ("super", "up") and number != "0", "lowered": word == "sub"}


def _shown(rtf: str, group: Formatting) -> str:
    """Text and control words, all with one formatting."""
    if not rtf or group.get("no_text"):
        return rtf
    formatting = group | {"hidden": group.get("v") or group.get("deleted")}
    if not changes_text(formatting):
        return rtf
    written, to_skip = [], 0
    for token in _TOKEN.finditer(rtf):
        unicode, byte, control, plain = token.groups()
        if control:
            written.append(control)
        elif to_skip and not unicode:  # What follows \u is for programs that do not know it.
            to_skip -= 1
        elif byte and not formatting.get("font"):  # Only anydoc knows its code page.
            written.append("" if formatting["hidden"] else token[0])
        else:
            character = chr(int(unicode) % 0x10000) if unicode else chr(int(byte, 16)) if byte else plain[-1]
            written.append(_escaped(as_shown(character, formatting)))
            to_skip = group.get("fallback", 1) if unicode else 0
    return "".join(written)


def _escaped(text: str) -> str:
    """A group, which also ends the control word before it. RTF's numbers are signed and of 16 bits."""
    return "{\\uc1" + "".join(f"\\u{(ord(sign) + 0x8000) % 0x10000 - 0x8000}?" for sign in text) + "}"
