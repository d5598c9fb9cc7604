"""Code and settings outside fences: a function stays whole, and a line brings those that enclose it."""

import re

from sumkit.filtering.formats.statements import CLOSER, COMMENT, CONTROL, KEY, Line, read_lines, statement_end
from sumkit.filtering.outline import CONTEXT, WHOLE, Outline

# A quick test for a text that may hold code.
_SIGNS = re.compile(
    rf"""(?mx) \n (?: (?<=[{{\[(]\n) | (?<=[{{\[(]\r\n) | [ \t]*+
    (?: [{{}}] | (?:async|def|class|module)\ \w | (?:end|fi|done|esac)\r?$ | (?:{CONTROL})\b.*:\r?$
      | {KEY} .* \s*? \n[ \t]*+ (?:(?<=[ \t])|(?=-\ )) {KEY} ))"""
)
_CLOSING_LINE = re.compile(r"\n(?:\}|fi\b|done\b)")
_OPENER = re.compile(
    r"(?:async +)?def [\w.]+[?!]? ?(?:[(\[]|$)|(?:class|module) \w+(?:[(\[:]| < |$)"
    r"|.*(?:\{|(?:^|[=:] ?|import )[\[(]|\w\()(?: *(?://|#).*)?$"
)
_CONTROL_OPENER = re.compile(rf"(?:{CONTROL})\b.*:(?: *#.*)?$")
_SYNTAX = re.compile(r"\w[(\[]|[=_{}$]|[a-z]\.[a-z]{2}|^(?:return|raise|pass|break|continue|import|else)\b")
_KEY = re.compile(KEY)
_SIMPLE = re.compile(
    r"""(?:import|package|using|use|require|export|const|let|var|echo|set)\ .*[^.:]$|from\ \S+\ import
    |\#\w|@\w|---$|[\w.\[\]]+(?::\ \S+)?\ ?[-+:]?=|[\w.:]+\(.*[(),;]$|[a-z_][\w.-]*:(?:\ .*[^.?!])?$""",
    re.VERBOSE,
)
_DECORATOR = re.compile(r"@\w|#\[|\[\w.*\]$|(?:static|template)\b[^;{(]*$")
# Statements whose parts each mean something alone, and a function that only wraps a file.
_CONTAINER = re.compile(
    r"(?:[a-z]+(?:\(crate\))? +)*(?:class|namespace|module|impl|interface|trait|object|resource)\b[^=]*$"
    r"|;?\(+(?:async )?(?:function\b|\(\) *=>)|(?:describe|define)\(|@media\b"
)
_PROCEDURE = re.compile(
    rf"(?:{CONTROL}|def|async|function|func|fn|sub|get|set)\b(?!:\s*[^\s#]|[.-])|[^#]*(?:\(|=>|->)"
)
_BLOCK_SCALAR = re.compile(r":\s+[|>][+-]?$")
# Up to its semicolon, with no blank line on the way.
_SQL = re.compile(
    r"\n[ \t]*+(?P<statement>(?:SELECT|INSERT INTO|UPDATE|ALTER TABLE|(?i:delete from|update \S+\s+set))\b"
    r"(?:[^;\n\0]*+\n(?![ \t\r]*\n)){1,100}+[^;\n\0]*+;)"
)
# A longer line is prose in a string, and is split into sentences.
_LONGEST_LINE = 400
_MOST_NESTING = 50
_MOST_HEADER_COMMENTS = 200  # characters


def read_code(outline: Outline, *, indented: bool = False) -> None:
    """Read the statements that open at the margin or, with `indented`, anywhere."""
    if not ((outline.has_indentation or _CLOSING_LINE.search(outline.view)) and _SIGNS.search(outline.view)):
        return
    lines = read_lines(outline.view)
    regions = _regions(outline, lines, indented)
    for first, end in regions:
        outline.introduce(lines[first].start, lines[end - 1].end)
        _add_statements(outline, lines, first, end, 0)
    outline.hide([(lines[first].start, lines[end - 1].end, WHOLE) for first, end in regions])


def read_sql(outline: Outline) -> None:
    """A DELETE keeps its WHERE."""
    if ";" in outline.view:
        spans = (found.span("statement") for found in _SQL.finditer(outline.view))
        outline.claim([(*span, WHOLE) for span in spans if outline.is_unclaimed(*span)])


def _regions(outline: Outline, lines: list[Line], indented: bool) -> list[tuple[int, int]]:
    """Runs of statements. A line such as an import counts only beside unmistakable code."""
    regions = []
    index = run_start = 0
    has_code = False
    is_list_of_settings = next((_KEY.match(line.text) for line in lines if _says_something(line)), None)
    while index < len(lines):
        line = lines[index]
        end = statement_end(lines, index, len(lines))
        may_be_code = (
            (indented or line.depth < 2)
            and not line.is_fence
            and (is_list_of_settings or not line.text.startswith("- "))
            and outline.is_unclaimed(line.start, lines[end - 1].end)
        )
        if may_be_code and end > index + 1 and _is_code(lines[index:end]):
            has_code, index = True, end
        elif may_be_code and (_SIMPLE.match(line.text) or COMMENT.match(line.text)):
            index = index + 1 if COMMENT.match(line.text) or (_KEY.match(line.text) and not has_code) else end
        else:
            if has_code:
                regions.append(_without_headings(lines, run_start, index))
            has_code, run_start, index = False, index + 1, index + 1
    return [*regions, _without_headings(lines, run_start, index)] if has_code else regions


def _says_something(line: Line) -> bool:
    return line.text != "---" and not COMMENT.match(line.text)


def _without_headings(lines: list[Line], first: int, end: int) -> tuple[int, int]:
    """Between code and prose, "# Usage" is Markdown's."""
    while end < len(lines) and lines[end - 1].depth == 0 and lines[end - 1].text[0] == "#":
        end -= 1
    while lines[first].text.startswith("## ") and lines[first + 1].follows_blank:
        first += 1
    return first, end


def _is_code(statement: list[Line]) -> bool:
    header, body = statement[0].text, [line.text for line in statement[1:] if _says_something(line)]
    if header == "---" or COMMENT.match(header) or not body:
        return False
    if _OPENER.match(header) or (statement[-1].depth == statement[0].depth and CLOSER.match(body[-1])):
        return True
    if _CONTROL_OPENER.match(header) and 2 * sum(bool(_SYNTAX.search(text)) for text in body) >= len(body):
        return True
    # "Ana: I agree." has the form of a setting too.
    is_parent = _KEY.match(header) and (header[0] == "-" or header.partition(":")[2].strip()[:1] in "#&!")
    return bool(
        is_parent and _KEY.match(body[0]) and not (body[0].lstrip("- ")[0].isupper() and _is_speech(body))
    )


def _is_speech(body: list[str]) -> bool:
    return 2 * sum(text[-1] in ".?!" for text in body) >= len(body)


def _add_statements(outline: Outline, lines: list[Line], first: int, limit: int, nesting: int) -> None:
    index = first  # the lines from `first` to `index` are comments and decorators, which join what follows
    while index < limit:
        line = lines[index]
        is_comment = COMMENT.match(line.text)
        end = index + 1 if is_comment else statement_end(lines, index, limit)
        leads = end < limit and (is_comment or _DECORATOR.match(line.text))
        if leads and (index == first or not lines[end].follows_blank):
            index = end
            continue
        body = _body(lines, index, end) if nesting < _MOST_NESTING else None
        if body:
            if line.start - lines[first].start > _MOST_HEADER_COMMENTS:
                outline.blocks.append((lines[first].start, lines[index - 1].end, WHOLE))
                first = index
            _add_container(outline, lines, first, body, end)
            _add_statements(outline, lines, *body, nesting + 1)
        elif end == index + 1 and len(line.text) > _LONGEST_LINE and not is_comment:
            if key := _KEY.match(line.text):
                outline.blocks.append((lines[first].start, line.start + key.end(), CONTEXT | WHOLE))
                outline.govern(line.start, line.start + key.end(), line.end)
        else:
            outline.blocks.append((lines[first].start, lines[end - 1].end, WHOLE))
        first = index = end


def _body(lines: list[Line], first: int, end: int) -> tuple[int, int] | None:
    """The lines inside a class or a section of settings. None for a statement that must stay whole."""
    header, depth = lines[first].text, lines[first].depth
    is_setting = _KEY.match(header) and header != "try:"
    if _BLOCK_SCALAR.search(header) or (
        _PROCEDURE.match(header) and not _CONTAINER.match(header) and not (is_setting and header[-1] != "{")
    ):
        return None
    start, stop = first + 1, end - (lines[end - 1].depth == depth)
    for index in range(start, stop):
        if lines[index].depth == depth:  # the end of a header of several lines, or an `else`
            if lines[index].text[0] not in "){":
                return None
            start = index + 1
    # An object in an array has no name but its first entry.
    if header in ("{", "}, {") and depth and start < stop and statement_end(lines, start, stop) == start + 1:
        start += len(lines[start].text) <= _LONGEST_LINE
    return (start, stop) if start < stop else None


def _add_container(outline: Outline, lines: list[Line], first: int, body: tuple[int, int], end: int) -> None:
    start, header_end = lines[first].start, lines[body[0] - 1].end
    outline.blocks.append((start, header_end, CONTEXT | WHOLE))
    outline.govern(start, header_end, lines[end - 1].end)
    if body[1] < end:
        outline.blocks.append((lines[end - 1].start, lines[end - 1].end, CONTEXT | WHOLE))
        outline.closers.append((start, lines[end - 1].start))
