"""Transcripts and subtitles: a speaker's label governs the turn, and a cue's timing its text."""

import re
from collections import Counter

from sumkit.filtering.outline import CONTEXT, MUTE, WHOLE, Outline

_TIME = r"\d{1,2}:\d\d(?::\d\d)?(?:[.,]\d{1,3})?"
_CUE = re.compile(
    rf"\n(?P<header>(?:(?<=[\n]\n).{{1,80}}\n|\d+\r?\n)?{_TIME} +--> +{_TIME}.*)(?:\n[^\S\n]*\S.*)*"
)
_LABEL = re.compile(
    rf"""\n[ \t]*(?:(?:-|>>)\ )?(?P<stamp>[\[(]?{_TIME}(?:\ ?[AP]M)?[\])]?[ \t-]*)?
    (?: <v[ .](?P<voice>[^>\n]{{1,80}})>
      | (?P<name>[*_\[]{{0,2}}[^\W\d_][^:：\n]{{0,200}}+)
        (?: (?::\d\d){{1,2}}(?:[\])]?[*_]{{0,2}}:|[\])]?(?=[ \t\r]*\n)) | : (?=[*_]{{0,2}}\s) | ： ) [*_]{{0,2}} )""",
    re.VERBOSE,
)
_CLOCK = re.compile(r"[\s(\[]*\d+$")


def read_subtitles(outline: Outline) -> None:
    if "-->" not in outline.view:
        return
    cues = list(_CUE.finditer(outline.view))
    blocks = [(*cue.span("header"), CONTEXT | WHOLE | MUTE) for cue in cues]
    for cue in cues:
        outline.govern(cue.start("header"), cue.end("header"), cue.end())
    if cues and outline.view.lstrip("\n\ufeff").startswith("WEBVTT"):
        end = min(outline.view.index("\n", 1), cues[0].start())
        blocks.insert(0, (1, end, CONTEXT | WHOLE | MUTE))
        outline.govern(1, end, len(outline.view))
    outline.timed = bool(cues)
    outline.claim(blocks)


def read_speakers(outline: Outline) -> None:
    view = outline.view
    labels = list(_LABEL.finditer(view))
    if len(labels) < 2:
        return
    names = [label["voice"] or _CLOCK.sub("", label["name"]) for label in labels]
    turns = Counter(names)
    lines = sum(1 for line in view.split("\n") if line.strip())
    if (
        len(labels) < 0.8 * lines
        or sum(map(_looks_like_a_name, names)) + len(labels) - len(turns) < lines / 2
    ):
        # Amid other lines, only what recurs or reads as a name is a speaker, and only if they take turns.
        labels = [
            label
            for label, name in zip(labels, names, strict=True)
            if _looks_like_a_name(name) or (turns[name] > 1 and len(name) < 80)
        ]
        recurring = sum(count > 1 for count in turns.values())
        if len(labels) < 2 or not (recurring > 1 or len(labels) >= lines / 10 or outline.timed):
            return
    outline.claim((*label.span(), CONTEXT) for label in labels)
    ends = [*(outline.last_visible(label.start()) + 1 for label in labels[1:]), len(view)]
    for label, end in zip(labels, ends, strict=True):
        outline.govern(label.end() - 1, label.end(), end)


def _looks_like_a_name(name: str) -> bool:
    """A few words, the first and last capitalized, before any title in brackets or after a comma."""
    words = re.split(r"[(,]| - ", name.strip("*_[]"))[0].split()
    return (
        0 < len(words) <= 5 and len("".join(words)) <= 40 and not (words[0].islower() or words[-1].islower())
    )
