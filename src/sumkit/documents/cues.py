"""The spoken lines of WebVTT, SRT and SBV captions, each once, with their times and speakers."""

import html
import re
from collections import Counter
from dataclasses import dataclass
from itertools import pairwise

_TIME = r"(?:\d{1,3}:)?\d\d?:\d\d?(?:[.,]\d{1,3})?"
TIMING = rf"[ \t]*+({_TIME})(?:[ \t]*-->[ \t]*|,(?=\d+:\d\d:\d\d\.))({_TIME})"
_TIMING_LINE = re.compile(rf"^{TIMING}.*\n?", re.MULTILINE)
_NOT_A_CUE = re.compile(r"\n\n(?:NOTE|STYLE|REGION|WEBVTT)(?=\s)(?:.|\n(?!\n))*")
_CUE_ID = re.compile(r"\d+|[\da-fA-F-]{20,}(?:/[\d-]+)?")
_VOICE = re.compile(r"<v(?:\.[^\s<>]*)?\s++([^<>\n]*+)>")
_TAG = re.compile(
    r"<rt>[^<]*|</?(?:[cibuv]|font|lang|ruby|rt|span)\b[^<>\n]*>|<\d[\d:.]*>|\{\\[^{}\n]*\}", re.I
)
_LINE_BREAK = re.compile(r"<br\s*/?>|\\N|\[br\]")
_SOUND = re.compile(r"(?i)[\[(] ?(?:music|applause|laughter|laughs|silence|blank_audio) ?[\])]|[♪♫]")
_NEW_SPEAKER = re.compile(r">>+ ?|[-–—] ?(?=[^\d-])")
_LABEL = re.compile(r"\[?([^:：\[\]?!]{1,60}?)\]?(?:: |:$|：)")
_ROLLING_SHARE = 0.3  # of the cues, which must repeat the one before
_LONGEST_ROLLING_GAP, _LONGEST_FLASH = 1.0, 0.05  # seconds. YouTube shows each finished line for 10 ms.
_MOST_ROLLING_LINES = 4


@dataclass(slots=True)
class Line:
    start: float
    end: float
    text: str
    speaker: str | None  # None where the last one goes on, and "" for a new one without a name


def spoken_lines(captions: str) -> list[Line]:
    cues = _without_rolling_repeats(_cues(captions.replace("\r\n", "\n").replace("\r", "\n")))
    _read_labels(cues)
    return [line for cue in cues for line in cue]


def _cues(captions: str) -> list[list[Line]]:
    parts = _TIMING_LINE.split(captions)[1:]
    cues = []
    for index in range(0, len(parts), 3):
        start, end, body = _seconds(parts[index]), _seconds(parts[index + 1]), parts[index + 2]
        rows = _NOT_A_CUE.sub("", "\n" + body).split("\n")
        if index + 3 < len(parts) and _ends_in_an_id(rows):
            del rows[-2]
        lines, speaker = [], None
        for row in filter(None, rows):
            for place, text in enumerate(_VOICE.split(row)):
                if place % 2:
                    speaker = html.unescape(text).strip()
                elif text := _plain(text):
                    lines.append(Line(start, end, text, speaker))
        if lines:
            cues.append(lines)
    return cues


def _ends_in_an_id(rows: list[str]) -> bool:
    """The row above the next timing is that cue's id, if its form or an empty row above it says so."""
    if len(rows) < 3:  # The first and the last are always empty.
        return False
    is_set_apart = not rows[-3].strip() and any(map(str.strip, rows[:-3]))
    return is_set_apart or _CUE_ID.fullmatch(rows[-2].strip()) is not None


def _seconds(time: str) -> float:
    seconds = 0.0
    for part in time.replace(",", ".").split(":"):
        seconds = 60 * seconds + float(part)
    return round(seconds, 3)


def _plain(text: str) -> str:
    return " ".join(_SOUND.sub("", html.unescape(_TAG.sub("", _LINE_BREAK.sub(" ", text)))).split())


def _without_rolling_repeats(cues: list[list[Line]]) -> list[list[Line]]:
    """Live captions show a line again above the next one. In other captions, a repeat was said twice."""
    repeats = [0, *(_repeated_characters(before, cue) for before, cue in pairwise(cues))]
    growing = sum(0 < size < len(_joined(cue)) for size, cue in zip(repeats, cues, strict=False))
    has_flashes = any(cue[0].end - cue[0].start < _LONGEST_FLASH for cue in cues)
    count = sum(map(bool, repeats))
    if count < _ROLLING_SHARE * len(cues) or not (has_flashes or (growing and count > 1)):
        return cues
    for size, cue in zip(repeats, cues, strict=True):
        for line in cue:
            line.text, size = line.text[size:].lstrip(), max(size - len(line.text) - 1, 0)
    return [new for cue in cues if (new := [line for line in cue if line.text])]


def _repeated_characters(before: list[Line], cue: list[Line]) -> int:
    if cue[0].start - before[-1].end > _LONGEST_ROLLING_GAP and len(cue) == 1:
        return 0
    text = _joined(cue) + " "
    for first in range(max(len(before) - _MOST_ROLLING_LINES, 0), len(before)):
        if before[first].speaker == cue[0].speaker and text.startswith(
            (shown := _joined(before[first:])) + " "
        ):
            return len(shown)
    return 0


def _joined(lines: list[Line]) -> str:
    return " ".join([line.text for line in lines])


def _read_labels(cues: list[list[Line]]) -> None:
    """Zoom starts every cue with "Name:". Elsewhere a name is in capitals, recurs, or follows ">>"."""
    labels = Counter(label[1] for cue in cues if (label := _LABEL.match(cue[0].text)))
    is_always_labelled = labels.total() >= 0.8 * len(cues)
    for cue in cues:
        for line in cue:
            if line.speaker is not None:
                continue
            if mark := _NEW_SPEAKER.match(line.text):
                line.speaker, line.text = "", line.text[mark.end() :]
            if label := _LABEL.match(line.text):
                name = label[1].strip()
                is_a_name = len(name.split()) <= 4 and (name.isupper() or name.istitle())
                is_marked = name.isupper() or " " in name or labels[label[1]] > 1 or mark
                if (is_always_labelled and line is cue[0]) or (is_a_name and is_marked):
                    line.speaker, line.text = name, line.text[label.end() :]
