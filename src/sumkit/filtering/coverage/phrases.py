"""Set phrases that say what a sentence is for, and how many of each kind a document's units hold."""

from functools import cache

import numpy as np

from sumkit.filtering.document import Document
from sumkit.jit import Bools, Ints, kernel
from sumkit.text import Texts, split_words
from sumkit.text.hashing import hash_pair

# The columns of `count_phrases`. Those before CAPTION may stand anywhere.
RULING, DECISION, FINDING, SIGNPOST, FILLER, SMALL_TALK, CREDIT, CITATION = range(8)
# A caption's label opens its unit, and a number follows. A heading is the whole unit, but for a number.
CAPTION, MATTER_HEADING, KEY_HEADING, SIDE_HEADING, _KINDS = range(8, 13)

# Phrases are matched by their stems, whatever their case.
_PHRASES = {
    RULING: """dismiss the appeal, dismiss this appeal, allow the appeal, allow this appeal,
        i would dismiss, i would allow the, i would allow this, would therefore dismiss,
        would therefore allow, would accordingly dismiss, would accordingly allow, appeal is dismissed,
        appeal is allowed, appeal must be dismissed, appeal should be dismissed, appeal must be allowed,
        appeal should be allowed, judgment is affirmed, judgment is reversed, we affirm the judgment,
        we therefore affirm, we therefore reverse, we reverse and remand""",
    DECISION: """we decided, we've decided, we have decided, we agreed, we've agreed, we have agreed,
        it was agreed, it is agreed, it was decided, resolved that, the decision is, our decision,
        final decision, the consensus, we'll go with, we'll go for, let's go with, let's go for,
        we're going with, we're going for, we're gonna go with, we're gonna go for, we settled on,
        motion carried, motion passed, motion is carried, voted to, action item, we conclude,
        in conclusion, we recommend, we hold that""",
    FINDING: """decided to, decided that, decided on, agreed to, agreed that, unanimously, the deadline,
        the plan is, the idea is, the goal is, the problem is, the main thing, the next step,
        it turns out, we need to, i suggest, i propose, i recommend, we found, we show, we demonstrate,
        we propose, concluded that, found that, results show, results suggest, results indicate,
        results demonstrate, experiments show, our results, our findings, these findings, in summary,
        to sum up, taken together, outperforms, recommends that, i conclude, for these reasons,
        the issue in this, the question in this, this appeal concerns, this appeal raises,
        this case concerns""",
    SIGNPOST: """is organized as follows, is organised as follows, is structured as follows,
        the rest of this, the remainder of this, in the next section, in this section,
        the following section, see section, see table, see figure, see appendix, shown in table,
        shown in figure, presented in table, listed in table, for more information, for more details,
        for further information, click here, read more, as you can see, you can see here, over here,
        up here, this one, that one, on the screen, the whiteboard, white board, i don't know,
        i don't really know, i'm not sure, i would like to ask, if we decide, whether we decide""",
    FILLER: """uh, um, uhm, erm, mm, hmm, huh, oh, ah, yeah, yep, okay, ok, you know, i mean,
        disfmarker, vocalsound""",
    SMALL_TALK: """can you hear, hear me, can everyone hear, on mute, you're muted, unmute, my mike,
        my mic, my microphone, your mike, your mic, your microphone, mic check, what channel,
        i'm on channel, see my screen, share my screen, next slide, we're recording, are we recording,
        good morning, good afternoon, good evening, hello, hi everyone, welcome to, welcome back,
        welcome everyone, thank you, thanks for, i thank, my name is, my name's, how are you,
        how was your, your weekend, nice to meet, good to see you, see you next, see you later, bye,
        goodbye, have a good, sorry i'm late, introduce yourself, introduce ourselves, the agenda,
        our agenda, my presentation, your presentation, minutes from the last, minutes of the last,
        minutes left, conclude today's, next question, let's get started""",
    CREDIT: """we thank, we also thank, authors thank, like to thank, wish to thank, are grateful,
        am grateful, gratefully acknowledge, we acknowledge the support, anonymous reviewers,
        work was supported, work is supported, research was supported, research is supported,
        study was supported, work was funded, study was funded, research was funded,
        supported in part by, no competing interests, authors declare, corresponding author,
        contributed equally, equal contribution, all rights reserved, creative commons attribution,
        transcriber's note, proofreading team, this etext, this ebook is for, this ebook, project gutenberg,
        indicate by check mark, site uses cookies, our newsletter, getty images""",
    CITATION: """in proceedings of, proceedings of the, conference on, journal of, transactions on,
        arxiv, doi, isbn, issn, pmid, pp, vol, eds, retrieved from, university press, http, https,
        www""",
    CAPTION: """figure, fig, table, exhibit, chart, photo, plate, supplementary figure,
        supplementary table, abbildung, abb, tabelle, tableau, figura, tabla, 图, 表, 図""",
    MATTER_HEADING: """references, references and notes, bibliography, works cited, literature cited,
        further reading, external links, see also, footnotes, endnotes, acknowledgments,
        acknowledgements, funding, author contributions, competing interests, conflict of interest,
        data availability, about the author, contents, table of contents, list of figures,
        list of tables, index, signatures, literatur, literaturverzeichnis, einzelnachweise, weblinks,
        danksagung, inhaltsverzeichnis, références, bibliographie, remerciements, sommaire,
        table des matières, referencias, bibliografía, agradecimientos, índice, литература,
        список литературы, содержание, 参考文献, 致谢, 謝辞, 目录, 目次""",
    KEY_HEADING: """abstract, summary, executive summary, highlights, key points, key findings,
        main findings, findings, conclusions, summary and conclusions, conclusions and future work,
        conclusions and recommendations, concluding remarks, recommendations, decisions, action items,
        outcome, disposition, zusammenfassung, fazit, résumé, resumen, conclusiones, 摘要, 结论""",
    SIDE_HEADING: """related work, previous work, methods, materials and methods, methodology,
        experimental setup, implementation details, appendix, glossary, abbreviations,
        forward looking statements, disclaimer, about this report, about this document, a note on sources""",
}
_SLOTS = 4096  # of the hash table; several times the phrases and their beginnings


def count_phrases(document: Document, has_digit: Bools) -> Ints:
    """Units × kinds. `has_digit` is for each word of the vocabulary."""
    words = document.words
    return _count(words.ids, words.vocabulary.hashes, has_digit, document.word_offsets, *_table())


@cache
def _table() -> tuple[Ints, Ints]:
    """The hash of each phrase and of each of its beginnings, and its kinds as bits."""
    listed = [(kind, phrase) for kind, phrases in _PHRASES.items() for phrase in phrases.split(",")]
    words = split_words(Texts([phrase for _, phrase in listed])).stemmed()
    bits = np.array([1 << kind for kind, _ in listed])
    return _fill(words.vocabulary.hashes[words.ids], words.offsets, bits)


@kernel
def _slot(keys: Ints, key: np.uint64) -> int:
    slot = np.int64(key >> np.uint64(32)) & (_SLOTS - 1)
    while keys[slot] and keys[slot] != key:
        slot = (slot + 1) & (_SLOTS - 1)
    return int(slot)


@kernel
def _fill(hashes: Ints, offsets: Ints, bits: Ints) -> tuple[Ints, Ints]:
    keys, kinds = np.zeros(_SLOTS, np.uint64), np.zeros(_SLOTS, np.uint16)
    for phrase in range(len(bits)):
        key = np.uint64(0)
        for word in hashes[offsets[phrase] : offsets[phrase + 1]]:
            key = hash_pair(key, word)
            keys[_slot(keys, key)] = key
        kinds[_slot(keys, key)] |= bits[phrase]
    return keys, kinds


@kernel
def _count(ids: Ints, hashes: Ints, has_digit: Bools, offsets: Ints, keys: Ints, kinds: Ints) -> Ints:
    counts = np.zeros((len(offsets) - 1, _KINDS), np.int32)
    for unit in range(len(counts)):
        first, end = offsets[unit], offsets[unit + 1]
        while first < end and has_digit[ids[first]]:  # a section's number
            first += 1
        for start in range(first, end):
            key = np.uint64(0)
            for last in range(start, end):
                key = hash_pair(key, hashes[ids[last]])
                slot = _slot(keys, key)
                if not keys[slot]:
                    break
                for kind in range(CAPTION if kinds[slot] else 0):
                    counts[unit, kind] += (kinds[slot] >> kind) & 1
                if start == first and last + 1 == end:
                    for kind in range(MATTER_HEADING, _KINDS):
                        counts[unit, kind] = (kinds[slot] >> kind) & 1
                elif start == first and kinds[slot] >> CAPTION & 1 and has_digit[ids[last + 1]]:
                    counts[unit, CAPTION] = last + 1 - offsets[unit]  # the words before its number
    return counts
