"""SRT and VTT subtitles: a cue's timing governs its text."""

import re

from sumkit.filtering.outline import CONTEXT, MUTE, WHOLE, Outline

_TIME = r"\d{1,2}:\d\d?(?::\d\d?)?(?:[.,]\d{1,3})?"
_TIMING = rf"{_TIME} +--> +{_TIME}"
_CUE = re.compile(
    rf"\n(?P<header>(?:(?<=[\n]\n)[^\s\0].{{0,79}}\n|\d+\r?\n)?{_TIMING}.*)"
    rf"(?:\n(?!(?:\d+\r?\n)?{_TIMING})[^\S\n]*\S.*)*"
)


def read_subtitles(outline: Outline) -> None:
    if ">" not in outline.view or "-->" not in outline.view:  # One character is found far faster.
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
