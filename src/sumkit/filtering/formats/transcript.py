"""Transcripts and chats: a speaker's label governs the turn."""

import re
from collections import Counter

import numpy as np

from sumkit.filtering.formats.logs import LEVEL
from sumkit.filtering.outline import CONTEXT, Outline

_DATE = r"\d{1,4}[-/.]\d\d?[-/.]\d{1,4},?[ T]"
_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_TITLE = r"Mrs?\.|Ms\.|Dr\.|Senator|Chair(?:man|woman)?|Secretary|The"
# A chat's sender may open with "~", "@" or a phone number and, after a time, with an emoji or a digit.
_OTHER_SENDER = (
    r"[\u200e\u202a]*(?:~\s?[^\s~]|@\w|\+\d|\(\d{3}\)\s\d{3})"
    r"|(?(time)(?<=\s)(?:[^\x00-\x7f\s]|\d[\d -]{6}|\d+[^\W\d])|(?!))"
)
# "Ana:", "**Ana:**", "[10:02] Ana:", "Ana (10:02):", "Ana 10:02" on a line of its own, "<v Ana>"
# or "10:02 <ana>". A date may stand before the time.
_LABEL = re.compile(
    rf"""\n[ \t\u200e]*+(?P<label> (?:(?:-|>>)\ )?
    (?P<time> [\[(]?(?:{_DATE})?{_TIME}(?:[ \u202f]?[APap](?:[Mm]|\.\s?m\.))?[\])]?[ \t-]* )?
    (?: <(?(time)(?:v[ .])?|v[ .])(?P<voice>[^>\n]{{1,80}})>
      | (?P<name>[*_\[]{{0,2}}(?:[^\W\d_]|{_OTHER_SENDER})[^:：\n]{{0,200}}+)
        (?: :(?=[*_]{{0,2}}\s) | ：
          | (?::\d\d){{1,2}} (?:\ ?[AP]M)? [\])]? (?:[*_]{{0,2}}:|(?=[ \t\r]*\n)) )
        [*_]{{0,2}} ))""",
    re.VERBOSE,
)
# "Q.", "A." or "Mr. RUIZ.", perhaps after a line number.
_HEARING_LABEL = re.compile(
    r"\n[ \t]*+(?P<label>(?:\d\d?[ \t]+)?"
    rf"(?P<name>[QA]|(?:{_TITLE}) [A-Z][A-Za-z]?[A-Z'’ -]{{2,40}}+(?:of [\w ]+)?)\.)(?=\s)"
)
# "Ana Ruiz" or "Ana Ruiz -- Treasurer" on a line of its own, or "Ana Ruiz - " before her words.
_BARE_LABEL = re.compile(
    r"""\n[ \t]*+(?P<label>
    (?P<name>[^\W\d_a-z][\w.'’-]{0,20}+(?P<surname>\ [^\W_a-z][\w.'’-]{0,20}+){0,3}+)(?<!\.)
    (?: (?:(?:(?(surname),|(?!))|\ [-–—]{1,2})\ [^\n]{0,100}[^\s.!?,;:"”])? (?=[ \t\r]*\n)
      | \ [-–—](?=\ ) ))""",
    re.VERBOSE,
)
# "[doctor] " before the words.
_BRACKETED_LABEL = re.compile(r"\n[ \t]*+(?P<label>\[(?P<name>[^\W\d_][\w .'’-]{1,30})\])(?=[ \t]+\S)")
# In a report these recur like speakers, but each labels its own line only.
_CAPTION = re.compile(
    r"(?i)[*_]*(?:notes?|sources?|legend|examples?|tip|warning|caution|important|reasons?|conditions?"
    r"|conclusions?|results?|methods?|background|summary|objectives?|purpose|(?-i:The\s[a-z].*)"
    r"|(?:fig\.|figure|table|chart|exhibit|appendix|box|example|step|passage)\s[\w.-]{1,6})"
)
_MOST_LINES_A_QUESTION = 40
_SOME_LINES, _MANY_LINES, _NEARLY_ALL = 0.1, 0.25, 0.8  # shares
_MOST_NAME_WORDS, _MOST_NAME_LETTERS = 5, 40
_LONGEST_NAME = 80  # in characters, for one that recurs
_FEWEST_BARE_LABELS = 4
_LINE = re.compile(r"\n[^\S\n]*\S")
_TIME_AFTER_NAME = re.compile(rf"(?:,?\s*[(\[]|\s[-–—]\s.*?|\s+)(?:{_DATE})?\d\d?$")
# A chat's handle and the hour, which may be all that marks it: "bob  10:03", "bob — Today at 10:03".
_STAMPED_HANDLE = re.compile(rf"[\w.-]+(?:  +| — (?:\w+ at |{_DATE}))\d\d?")
_TIMED_LINE = re.compile(r"\n[ \t\u200e>-]*+[\[(]?\d")
_HOUR = re.compile(r"(?:\s*[(\[]|\s\s+|\s(?=0))\d\d?$")


def read_speakers(outline: Outline) -> None:
    view = outline.view
    labels = list(_LABEL.finditer(view)) if ":" in view or "：" in view else []
    if len(labels) <= _MANY_LINES * view.count("\n"):
        labels = [label for label in labels if not _CAPTION.fullmatch(label["name"] or "")]
        labels = _with_other_layouts(outline, labels)
    if len(labels) < 2:
        return
    written = [label["name"] or label["voice"] for label in labels]
    name_of = {name: _HOUR.sub("", name) for name in set(written)}
    turns = Counter(name_of[name] for name in written)
    if 2 * sum(count for name, count in turns.items() if LEVEL.search(name)) > len(labels):
        return  # a log, whose lines stay whole
    has_time = _TIMED_LINE.search(view)
    timed = (
        {name_of[label["name"] or label["voice"]] for label in labels if _is_timed(label)}
        if has_time
        else set()
    )
    stamped = {name_of[name] for name in name_of if _STAMPED_HANDLE.fullmatch(name)}
    speakers = stamped | {
        name
        for name, count in turns.items()
        if _looks_like_a_name(name)
        or (count > 1 and len(name) < _LONGEST_NAME)
        or (name in timed and len(name.split()) <= _MOST_NAME_WORDS)
    }
    lines = len(_LINE.findall(view))
    # Where nearly every line has a label, all are speakers. Amid other lines, only those that recur or
    # read as names are, and only if they take turns.
    if len(labels) < _NEARLY_ALL * lines or sum(turns[name] for name in speakers) < lines / 2:
        labels = [label for label, name in zip(labels, written, strict=True) if name_of[name] in speakers]
        written = [name for name in written if name_of[name] in speakers]
        alternate = _take_turns([turns[name] for name in speakers], len(labels))
        if len(labels) < 2 or not (
            alternate or len(timed) > 1 or len(labels) >= _SOME_LINES * lines or outline.timed
        ):
            return
    spans = [label.span("label") for label in labels]
    # One word that occurs once, such as "Risk:", may be part of a turn, so that turn's speaker stays.
    doubtful = (
        {name for name, count in turns.items() if count == 1 and " " not in name.strip()} - timed - stamped
    )
    _govern_turns(outline, spans, [name_of[name] in doubtful for name in written])
    bare_names = {name: _bare_name(name, ends_in_hour=False) for name in name_of}
    for name, (start, end) in zip(written, spans, strict=True):
        ends_in_hour = name[-1].isdigit() and view[view.find(name, start) + len(name) + 1 : end][:1].isdigit()
        outline.speakers[start] = _bare_name(name, ends_in_hour=True) if ends_in_hour else bare_names[name]
    outline.claim([(start, end, CONTEXT) for start, end in spans])
    outline.is_interview = "Q" in turns and "A" in turns


def _is_timed(label: re.Match[str]) -> bool:
    return label.re is _LABEL and label.start("time") >= 0


def _bare_name(written: str, ends_in_hour: bool) -> str:
    name = _TIME_AFTER_NAME.sub("", written) if ends_in_hour else written
    return name.strip("*_[]~ \t\u00a0\u202f\u200e\u202a\u202c")


def _take_turns(counts: list[int], total: int) -> bool:
    recurring = [count for count in counts if count > 1]
    return len(recurring) > 1 and sum(recurring) > total / 2


def _with_other_layouts(outline: Outline, labels: list[re.Match[str]]) -> list[re.Match[str]]:
    """Without a colon, a label looks like an initial or a heading, so it takes more evidence."""
    others = _hearing_labels(outline.view) or _bracketed_labels(outline.view)
    others = others or ([] if outline.sections else _bare_labels(outline.view))
    # Of two labels on one line, the one without a colon is the shorter.
    return sorted({label.start(): label for label in [*labels, *others]}.values(), key=re.Match.start)


def _hearing_labels(view: str) -> list[re.Match[str]]:
    labels = list(_HEARING_LABEL.finditer(view))
    if _MOST_LINES_A_QUESTION * sum(label["name"] == "Q" for label in labels) < view.count("\n"):
        labels = [label for label in labels if label["name"] not in ("Q", "A")]
    return labels if len(labels) > 1 else []


def _bracketed_labels(view: str) -> list[re.Match[str]]:
    labels = list(_BRACKETED_LABEL.finditer(view))
    turns = Counter(label["name"] for label in labels)
    is_dense = len(labels) > _MANY_LINES * view.count("\n")
    return labels if is_dense and _take_turns(list(turns.values()), len(labels)) else []


def _bare_labels(view: str) -> list[re.Match[str]]:
    found = list(_BARE_LABEL.finditer(view))
    ends = [*(label.start() for label in found[1:]), len(view)]
    openings = (view[label.end() : end].lstrip()[:1] for label, end in zip(found, ends, strict=False))
    # A name in a list has no words after it, and one that a sentence runs through has no capital.
    labels = [
        label
        for label, first in zip(found, openings, strict=True)
        if first not in ".,;" and not first.islower()
    ]
    if len(labels) < max(_NEARLY_ALL * len(found), _FEWEST_BARE_LABELS):
        return []
    # Single words also recur as headings, such as "Returns", but not on every third line.
    is_dense = 3 * len(labels) >= len(_LINE.findall(view))
    turns = Counter(label["name"] for label in labels if is_dense or " " in label["name"])
    return labels if _take_turns(list(turns.values()), len(labels)) else []


def _govern_turns(outline: Outline, labels: list[tuple[int, int]], doubtful: list[bool]) -> None:
    """A turn lasts until the next label, or until a heading like the one that the first label is under."""
    above = [level for start, level in outline.sections if start < labels[0][0]]
    headings = [start for start, level in outline.sections if above and level <= above[-1]]
    headings.append(len(outline.view))
    starts, ends = map(np.array, zip(*labels, strict=True))
    # A heading or timing just above a label is no part of the turn before.
    turn_ends = [outline.last_visible(start) + 1 for start, _ in labels[1:]] if outline.blocks else starts[1:]
    next_label = np.append(turn_ends, len(outline.view))
    next_sure_label = np.minimum.accumulate(
        np.where([*doubtful[1:], False], len(outline.view), next_label)[::-1]
    )
    stops = np.where(doubtful, next_label, next_sure_label[::-1])
    stops = np.minimum(stops, np.take(headings, np.searchsorted(headings, starts)))
    outline.scopes += zip(ends.tolist(), stops.tolist(), (ends - 1).tolist(), strict=True)


def _looks_like_a_name(name: str) -> bool:
    """A few words, the first and last capitalized, before any title in brackets or after a comma."""
    words = re.split(r"[(,]| - ", name.strip("*_[]"))[0].split()
    return (
        0 < len(words) <= _MOST_NAME_WORDS
        and len("".join(words)) <= _MOST_NAME_LETTERS
        and not (words[0].islower() or words[-1].islower())
    )
