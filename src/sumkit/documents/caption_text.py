"""Captions as speakers' turns in whole sentences, or as paragraphs where nobody is named."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field

from sumkit.documents.archives import damaged
from sumkit.documents.cues import Line, spoken_lines
from sumkit.documents.text import DocumentText

_SENTENCE_END = re.compile(r"[.!?…。！？।؟][\"'”’)\]」]*(?:\s|$)|[。！？]")
_ENDS_A_SENTENCE = re.compile(r"[.!?…。！？।؟][\"'”’)\]」]*$")
_UNSPACED = re.compile("[\u3000-\u30ff\u4e00-\u9fff\uff00-\uffef]")
_PAUSE = 2.0  # seconds
_LONGEST_PARAGRAPH = 800  # characters, after which the next sentence starts another
_LONGEST_INTERRUPTION = 3  # turns
# Speech without punctuation is cut into pieces of about a sentence, so that they can be chosen.
_LONGEST_USUAL_SENTENCE, _SHORTEST_PIECE, _USUAL_PIECE = 400, 60, 100  # characters
_OPENING_WORD = re.compile(
    r" (?=(?:so|but|and (?:then|so|i|we|you|it|the|that|this)|now|okay|however) )", re.I
)
_OPEN_END = re.compile(r"\b(?:the|an?|of|to|in|for|and|or|is|are|will|that|with|its|not|no|i|we)$", re.I)


@dataclass
class _Turn:
    speaker: str
    lines: list[Line] = field(default_factory=list)


def caption_text(captions: str, name: str) -> DocumentText:
    lines = [line for line in spoken_lines(captions) if line.text]
    if (
        not lines
        and captions.strip()
        and "-->" not in captions
        and not captions.lstrip().startswith("WEBVTT")
    ):
        raise damaged(name, "captions", "it has no line such as 00:00:01,000 --> 00:00:04,000")
    size = sum(len(line.text) for line in lines)
    is_punctuated = (
        _LONGEST_USUAL_SENTENCE * sum(len(_SENTENCE_END.findall(line.text)) for line in lines) >= size
    )
    pieces: list[str] = []
    times: list[tuple[int, float]] = []
    offset = 0
    for turn in _turns(lines):
        for paragraph in _paragraphs(turn) if is_punctuated else _pieces(turn):
            opening = "\n\n" * bool(pieces) + f"{turn.speaker}: " * bool(turn.speaker)
            for line in paragraph:
                is_first = line is paragraph[0]
                is_unspaced = not is_first and _UNSPACED.match(pieces[-1][-1]) and _UNSPACED.match(line.text)
                pieces.append((opening if is_first else "" if is_unspaced else " ") + line.text)
                if not times or times[-1][1] != line.start:
                    times.append((offset + len(pieces[-1]) - len(pieces[-1].lstrip()), line.start))
                offset += len(pieces[-1])
    return DocumentText("".join(pieces), times=times)


def _turns(lines: list[Line]) -> list[_Turn]:
    turns: list[_Turn] = []
    current = None
    for line in lines:
        if current is None or line.speaker == "":
            turns.append(current := _Turn(line.speaker or ""))
        elif line.speaker is not None or current is not turns[-1]:
            speaker = line.speaker or current.speaker
            current = turns[-1] if turns[-1].speaker == speaker else _interrupted(turns, speaker, line)
            if current is None:
                turns.append(current := _Turn(speaker))
        current.lines.append(line)
    return turns


def _interrupted(turns: list[_Turn], speaker: str, line: Line) -> _Turn | None:
    """The turn whose sentence `line` goes on with, after someone else's "Right."."""
    for index in range(len(turns) - 2, max(len(turns) - 2 - _LONGEST_INTERRUPTION, -1), -1):
        if turns[index].speaker == speaker:
            last, other = turns[index].lines[-1], turns[-1].lines[-1]
            is_open = not _ENDS_A_SENTENCE.search(last.text) and _ENDS_A_SENTENCE.search(other.text)
            return (
                turns[index]
                if is_open and line.text[0].islower() and line.start - last.end <= _PAUSE
                else None
            )
    return None


def _paragraphs(turn: _Turn) -> Iterator[list[Line]]:
    paragraph: list[Line] = []
    size = 0
    for line in turn.lines:
        if paragraph and not turn.speaker:
            is_due = size > _LONGEST_PARAGRAPH or line.start - paragraph[-1].end >= _PAUSE
            if is_due and _ENDS_A_SENTENCE.search(paragraph[-1].text) and not line.text[0].islower():
                yield paragraph
                paragraph, size = [], 0
        paragraph.append(line)
        size += len(line.text)
    yield paragraph


def _pieces(turn: _Turn) -> Iterator[list[Line]]:
    """Cut at a pause, before a word that often opens a sentence, or failing those, between two lines."""
    piece: list[Line] = []
    size = 0
    for line in turn.lines:
        for number, text in enumerate(_OPENING_WORD.split(f" {line.text} ")):
            if not (text := text.strip()):
                continue
            can_end = number or size > 2 * _USUAL_PIECE or not (piece and _OPEN_END.search(piece[-1].text))
            is_due = can_end and size > (_SHORTEST_PIECE if number else _USUAL_PIECE)
            if piece and (is_due or line.start - piece[-1].end >= _PAUSE):
                yield piece
                piece, size = [], 0
            piece.append(Line(line.start, line.end, text, None))
            size += len(text)
    yield piece
