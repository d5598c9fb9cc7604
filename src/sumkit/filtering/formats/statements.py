"""Code and settings as lines and statements, by the habits that most languages share."""

import re
from itertools import accumulate
from typing import NamedTuple

# A fence, a block comment and a string in triple quotes each count as one line, whatever they hold.
FENCE = r"(?P<fence>`{3,}+(?!.*`)|~{3}(?!~))(?s:.*?)(?:\n[ \t]*+(?P=fence)|\Z).*"
_LINE = re.compile(
    rf"\n(?P<indent>[ \t]*+)(?P<text>{FENCE}|/\*[\s*](?s:.*?)(?:\*/|\Z).*"
    r"""|(?=\S)(?:[^\n"'#]++|#.*|\"{3}(?s:.*?)\"{3}|'{3}(?s:.*?)'{3}"""
    r"""|"(?:[^"\\\n]|\\.){0,200}+"|'(?:[^'\\\n]|\\.){0,200}+'|["'])++)"""
)
KEY = r"""(?:-\ +)?(?:[\w./$<-]++|"[^"\n]*+"|'[^'\n]*+')\ ?:(?=\s|\Z)"""
CONTROL = "if|for|foreach|while|until|with|try|switch|match|case|unless|loop|do|begin"
COMMENT = re.compile(r"#(?!include|define|pragma)|//|/\*|-- ")
CLOSER = re.compile(r"\}|(?:end|fi|done|esac)$")
_CONTINUATION = re.compile(
    r"(?!\},\s*\{)[)\]}]|\{$|</|(?:else|elif|elsif|elseif|except|finally|catch|rescue|ensure|when|case|default)\b"
    r"(?!: *[^\s#])|(?:end|fi|done|esac|then|do|where)\b[;)]?$"
)
_ACCESS = re.compile(r"(?:public|private|protected):$")


class Line(NamedTuple):
    start: int
    end: int
    depth: int  # twice the indentation, plus one for a line that belongs under its equals
    text: str
    is_fence: bool
    follows_blank: bool


def read_lines(view: str) -> list[Line]:
    lines, end = [], 0
    for found in _LINE.finditer(view):
        text = found["text"].rstrip()
        is_under = text.startswith("- ") or bool(_ACCESS.match(text))
        depth = 2 * len(found["indent"].expandtabs()) + is_under
        first = found.start("text")
        lines.append(Line(first, first + len(text), depth, text, bool(found["fence"]), found.start() > end))
        end = found.end()
    # A comment at the margin does not end the function that it stands in.
    for index in range(len(lines) - 2, -1, -1):
        line, following = lines[index : index + 2]
        if line.depth < following.depth and following.depth > 1 and COMMENT.match(line.text):
            lines[index] = line._replace(depth=following.depth & ~1)
    return _indented(lines)


def _indented(lines: list[Line]) -> list[Line]:
    """Code that was pasted without its indentation gets it back from its braces."""
    steps = [0] * len(lines)
    opened: list[int] = []
    for index, line in enumerate(lines):
        if opened and CLOSER.match(line.text):
            first = opened.pop()
            if lines[first].depth == lines[first + 1].depth == line.depth:
                steps[first + 1] += 2
                steps[index] -= 2
        if line.text.endswith(("{", "; then", "; do")) and not line.text.startswith(("elif ", "//", "#")):
            opened.append(index)
    if not any(steps):
        return lines
    return [
        line._replace(depth=line.depth + step) for line, step in zip(lines, accumulate(steps), strict=True)
    ]


def statement_end(lines: list[Line], first: int, limit: int) -> int:
    """The line after the statement at `first`, which takes in deeper lines, `else` branches and closers."""
    depth, index = lines[first].depth, first + 1
    is_stray = _CONTINUATION.match(lines[first].text) and lines[first].text != "{"
    while index < limit and lines[index].depth >= depth:
        line = lines[index]
        if line.depth == depth:
            opens_another = line.text == "{" and lines[index - 1].text[-1] in ",;}"
            # A stray `else` or brace takes in no further ones, or a run of them would take quadratic time.
            if is_stray or opens_another or not _CONTINUATION.match(line.text):
                break
        index += 1
    return index
