"""Chosen sentences as paragraphs, bullets or lines, each under the labels that its meaning depends on."""

import re
from collections import Counter
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from sumkit.checking.sentences import CheckedSentence
from sumkit.filtering.document import BEFORE, GOVERNOR, SAME_LINE
from sumkit.filtering.outline import MUTE
from sumkit.summarizing.extracting.evidence import Evidence
from sumkit.summarizing.pieces import CheckedText, Piece

# These name a part of any paper or report, and say nothing about what stands under them.
_GENERIC_HEADING = re.compile(
    r"""(?ix) (?:[\d.]+|[IVX]+\.)?\s* (?: (?:
        (?:executive\s)?summary|abstract|introduction|background|overview|materials?|method(?:s|ology)?
        |results?|discussion|conclusions?|findings|analysis|experiments?|(?:the\s)?facts|in\sbrief
        |(?:detailed\s)?description|recommendations|(?:what|why|about)\s(?!.*(?:not?|never|avoid)\b).*
        |related\swork|(?:chapter|part|section|slide)\s\w{1,5} ) (?:,?\sand\s|/|$) )*"""
)
_WORD = re.compile(r"[^\W_]{2,}|[^\W\d_]")
_STEM_LETTERS, _NEARLY_EVERY_TENTH = 5, 8
# A longer heading is a title, over prose that names its own subject.
_MOST_LABEL_WORDS = 4
_SHORT_SECTION, _SECTION_SAMPLE = 1500, 4000  # characters
# A paragraph ends with its section once it has the first of these, and anywhere once it has the second.
_SHORT_PARAGRAPH, _LONG_PARAGRAPH = 40, 90


class Labels:
    """Which headings and other context a sentence must be shown under."""

    def __init__(self, evidence: Evidence) -> None:
        self._evidence, self._document = evidence, evidence.document

    def above(self, unit: int) -> list[int]:
        """Outermost first. "Take 5 mg" needs "Warfarin", but not "Results" or a title that it repeats."""
        evidence, shown, needs_heading = self._evidence, [], True
        is_bare = evidence.is_item[unit] or evidence.is_block[unit]
        for governor in self._governors(unit):
            if evidence.is_statement[governor]:
                is_bare = evidence.is_item[governor] or evidence.is_block[governor]
            elif not evidence.is_heading[governor]:
                shown += [governor] * self._is_context_to_show(governor)
            elif needs_heading:
                title = self.text(governor)
                shown += [governor] * self._tells_more(governor, evidence.sentences[unit], is_bare)
                # "Side effects" may stand under two drugs.
                needs_heading, is_bare = self._title_counts[title.casefold()] > 1, False
        return shown[::-1]

    def words(self, units: Collection[int]) -> int:
        """What the labels and speakers' names add to these units."""
        evidence = self._evidence
        statements = [unit for unit in units if evidence.is_statement[unit]]
        labels = {label for unit in statements for label in self.above(unit) if label in units}
        names = {evidence.speakers[unit] or "" for unit in statements}
        return sum(evidence.words[label] for label in labels) + sum(len(name.split()) for name in names)

    def text(self, label: int) -> str:
        start = int(self._document.units.starts[label])
        return self._document.headings.get(start) or self._evidence.written[label]

    def _governors(self, unit: int) -> list[int]:
        found: list[int] = []
        while (unit := int(self._document.requires[unit, GOVERNOR])) >= 0 and unit not in found:
            found.append(unit)
        return found

    def _is_context_to_show(self, unit: int) -> bool:
        """A table's header, a list's label or a document's name. A speaker is shown on each turn instead."""
        is_speaker = int(self._document.units.starts[unit]) in self._document.speakers
        return self._evidence.words[unit] > 0 and not is_speaker and not self._document.roles[unit] & MUTE

    @cached_property
    def _title_counts(self) -> Counter[str]:
        return Counter(title.casefold() for title in self._document.headings.values())

    def _tells_more(self, heading: int, sentence: str, is_bare: bool) -> bool:
        title = self.text(heading).casefold()
        if is_bare or _GENERIC_HEADING.fullmatch(title) or len(title.split()) > _MOST_LABEL_WORDS:
            return bool(is_bare)
        stems = {
            word[:_STEM_LETTERS] for word in _WORD.findall(title) if not _GENERIC_HEADING.fullmatch(word)
        }
        unsaid = [stem for stem in stems if stem not in sentence.casefold() and not self._is_everywhere(stem)]
        # Over a long section that never speaks of it, such as "Dear Chairman", it is not the subject.
        section = self._section(heading) if unsaid else ""
        return any(len(section) < _SHORT_SECTION or stem in section for stem in unsaid)

    def _section(self, heading: int) -> str:
        """The start of the text under a heading."""
        starts, is_heading = self._document.units.starts, self._evidence.is_heading
        start = int(self._document.units.ends[heading])
        later = is_heading[heading + 1 : starts.searchsorted(start + _SECTION_SAMPLE)].nonzero()[0]
        end = int(starts[heading + 1 + later[0]]) if len(later) else start + _SECTION_SAMPLE
        return self._document.text[start:end].casefold()

    def _is_everywhere(self, stem: str) -> bool:
        """The subject of the whole document goes without saying."""
        return sum(stem in part for part in self._tenths) >= _NEARLY_EVERY_TENTH

    @cached_property
    def _tenths(self) -> list[str]:
        text = self._document.text.casefold()
        return [text[len(text) * part // 10 : len(text) * (part + 1) // 10] for part in range(10)]


def lay_out(evidence: Evidence, sentences: Mapping[int, CheckedSentence], style: str) -> CheckedText:
    """`sentences` are by the unit that each stands for."""
    labels, document = Labels(evidence), evidence.document
    pieces: list[Piece] = []
    open_labels: list[int] = []
    last, paragraph_words = -1, 0
    for unit, sentence in sorted(
        sentences.items(), key=lambda item: (item[0] != evidence.main_point, item[0])
    ):
        above = labels.above(unit)
        is_same_section = last >= 0 and document.heading_of(unit) == document.heading_of(last)
        if is_same_section and set(above) <= set(open_labels) and not evidence.is_block[last]:
            above = open_labels
        leans = document.requires[unit, BEFORE] >= 0
        if above != open_labels:
            before = "\n\n" + "".join(
                f"{labels.text(label)}\n" for label in above if label not in open_labels
            )
        elif last == evidence.main_point and style == "paragraphs":
            before = "\n\n"
        elif last >= 0 and _needs_a_line(evidence, last, unit):
            before = "\n\n" if style == "paragraphs" and _ends_a_list(evidence, last, unit) else "\n"
        elif style == "paragraphs":
            is_full = paragraph_words >= (_LONG_PARAGRAPH if is_same_section else _SHORT_PARAGRAPH)
            before = "\n\n" if is_full and not leans else _joint(pieces)
        else:
            before = " " if style == "bullets" and leans else "\n"
        if "\n" in before or not pieces:
            before = (before if pieces else before.lstrip()) + _line_opening(evidence, unit, style)
            paragraph_words = 0
        pieces.append(Piece(before, sentence))
        open_labels, last, paragraph_words = above, unit, paragraph_words + evidence.words[unit]
    return CheckedText(pieces)


def _needs_a_line(evidence: Evidence, last: int, unit: int) -> bool:
    speakers, is_quoted = evidence.speakers, evidence.document.is_quoted
    is_new_turn = speakers[unit] != speakers[last] or (speakers[unit] is not None and unit > last + 1)
    is_laid_out = evidence.is_item[unit] or evidence.is_block[unit] or _ends_a_list(evidence, last, unit)
    return bool(is_new_turn or is_laid_out or is_quoted[unit] != is_quoted[last])


def _ends_a_list(evidence: Evidence, last: int, unit: int) -> bool:
    is_rest_of_item = unit == last + 1 and evidence.document.breaks[unit] == SAME_LINE
    return not evidence.is_prose(last) and evidence.is_prose(unit) and not is_rest_of_item


def _line_opening(evidence: Evidence, unit: int, style: str) -> str:
    speaker = evidence.speakers[unit]
    bullet = "- " * (style == "bullets" and evidence.is_prose(unit))
    return bullet + "> " * bool(evidence.document.is_quoted[unit]) + f"{speaker}: " * bool(speaker)


def _joint(pieces: Sequence[Piece]) -> str:
    """A sentence with no stop would run into the next, and Chinese and Japanese take no space."""
    ending = pieces[-1].sentence.text[-1:] if pieces else "."
    return "" if ending in "。！？" else "\n" if ending.isalnum() else " "
