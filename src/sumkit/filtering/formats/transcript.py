"""Transcripts and subtitles: a speaker's label governs the turn, and a cue's timing its text."""

import re
from collections import Counter

import numpy as np

from sumkit.filtering.outline import CONTEXT, MUTE, WHOLE, Outline

_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_CUE = re.compile(
    rf"\n(?P<header>(?:(?<=[\n]\n).{{1,80}}\n|\d+\r?\n)?{_TIME} +--> +{_TIME}.*)(?:\n[^\S\n]*\S.*)*"
)
# "Ana:", "**Ana:**", "[10:02] Ana:", "Ana (10:02):", "Ana 10:02" on a line of its own, or "<v Ana>".
_LABEL = re.compile(
    rf"""\n[ \t]*+(?P<label> (?:(?:-|>>)\ )? (?:[\[(]?{_TIME}(?:\ ?[AP]M)?[\])]?[ \t-]*)?
    (?: <v[ .](?P<voice>[^>\n]{{1,80}})>
      | (?P<name>[*_\[]{{0,2}}[^\W\d_][^:：\n]{{0,200}}+)
        (?: :(?=[*_]{{0,2}}\s) | ：
          | (?::\d\d){{1,2}} (?:\ ?[AP]M)? [\])]? (?:[*_]{{0,2}}:|(?=[ \t\r]*\n)) )
        [*_]{{0,2}} ))""",
    re.VERBOSE,
)
_LINE = re.compile(r"\n[^\S\n]*\S")
_HOUR = re.compile(r"(?:\s*[(\[]|\s\s+|\s(?=0))\d\d?$")


def read_subtitles(outline: Outline) -> None:
    if "-->" not in outline.view:
        return
    cues = list(_CUE.finditer(outline.view))
    blocks = [(*outline.trimmed(*cue.span("header")), CONTEXT | WHOLE | MUTE) for cue in cues]
    for cue in cues:
        outline.govern(cue.end("header") - 1, cue.end("header"), cue.end())
    if cues and outline.view[: cues[0].start()].lstrip("\n\ufeff").startswith("WEBVTT"):
        start, end = outline.trimmed(0, outline.view.index("\n", outline.view.index("WEBVTT")))
        blocks.insert(0, (start, end, CONTEXT | WHOLE | MUTE))
        outline.govern(start, end, len(outline.view))
    outline.timed = bool(cues)
    outline.claim(blocks)


def read_speakers(outline: Outline) -> None:
    view = outline.view
    labels = list(_LABEL.finditer(view)) if ":" in view or "：" in view else []
    if len(labels) < 2:
        return
    written = [label["name"] or label["voice"] for label in labels]
    name_of = {name: _HOUR.sub("", name) for name in set(written)}
    turns = Counter(name_of[name] for name in written)
    speakers = {
        name for name, count in turns.items() if _looks_like_a_name(name) or (count > 1 and len(name) < 80)
    }
    lines = len(_LINE.findall(view))
    # Where nearly every line has a label, all are speakers. Amid other lines, only those that recur or
    # read as names are, and only if they take turns.
    if len(labels) < 0.8 * lines or sum(turns[name] for name in speakers) < lines / 2:
        labels = [label for label, name in zip(labels, written, strict=True) if name_of[name] in speakers]
        recurring = [turns[name] for name in speakers if turns[name] > 1]
        alternate = len(recurring) > 1 and sum(recurring) > len(labels) / 2
        if len(labels) < 2 or not (alternate or len(labels) >= lines / 10 or outline.timed):
            return
    spans = [label.span("label") for label in labels]
    # One word that occurs once, such as "Risk:", may be part of a turn, so that turn's speaker stays.
    doubtful = {own for own, name in name_of.items() if turns[name] == 1 and " " not in name.strip()}
    _govern_turns(
        outline, spans, [bool(doubtful) and (own["name"] or own["voice"]) in doubtful for own in labels]
    )
    outline.claim([(start, end, CONTEXT) for start, end in spans])


def _govern_turns(outline: Outline, labels: list[tuple[int, int]], doubtful: list[bool]) -> None:
    """A turn lasts until the next label, or until a heading like the one that the first label is under."""
    above = [level for start, level in outline.sections if start < labels[0][0]]
    headings = [start for start, level in outline.sections if above and level <= above[-1]]
    headings.append(len(outline.view))
    starts, ends = map(np.array, zip(*labels, strict=True))
    next_label = np.array([*(outline.last_visible(start) + 1 for start, _ in labels[1:]), len(outline.view)])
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
        0 < len(words) <= 5 and len("".join(words)) <= 40 and not (words[0].islower() or words[-1].islower())
    )
