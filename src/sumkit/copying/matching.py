"""A pair's fragments, each placed in one of the fewest source sentences that hold them all."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from sumkit.copying.cover import minimum_cover
from sumkit.jit import Floats, Ints, kernel
from sumkit.measures.batch import Batch
from sumkit.measures.extractivity import Extractivity
from sumkit.measures.ngrams import chain_names, clipped_overlap, name_longer, name_words


class Side(NamedTuple):
    """One text's tokens (words and marks) and sentences, as character offsets in that text."""

    starts: Ints
    ends: Ints
    sentence_starts: Ints
    sentence_ends: Ints


class Match(NamedTuple):
    document: Side
    summary: Side
    fragments: Ints  # fragments × 4: first token in the summary, first in the document, length, sentence
    chosen: Ints
    similarity: Floats  # ROUGE-2 F1, summary sentences × document sentences


def match_pairs(batch: Batch, language: str | None) -> Iterator[Match]:
    """`batch` has a column of documents and one of summaries."""
    documents, summaries = batch.columns
    rows, in_summary, in_document, lengths = Extractivity().token_fragments(batch, documents, summaries)[1]
    tokens, stems, sentences = batch.tokens(), batch.words(), batch.sentences(language)
    token_cuts, stem_cuts = tokens.grouped_by(sentences), batch.sentence_words(language=language)
    scratch = np.zeros(len(tokens.vocabulary), np.uint32)
    firsts = rows.searchsorted(np.arange(len(documents)))

    def cuts_of(text: int, cuts: Ints) -> Ints:
        return cuts[sentences.offsets[text] : sentences.offsets[text + 1] + 1]

    def side(text: int) -> Side:
        spans = [(spans, slice(*spans.offsets[text : text + 2])) for spans in (tokens, sentences)]
        origin = batch.texts.offsets[text]
        return Side(*(edge[part] - origin for spans, part in spans for edge in (spans.starts, spans.ends)))

    for row, (document, summary) in enumerate(zip(documents[:-1], summaries[:-1], strict=True)):
        found = slice(firsts[row], firsts[row + 1])
        cuts, origin = cuts_of(document, token_cuts), tokens.offsets[summary]
        names = name_words(
            tokens.ids[origin : tokens.offsets[summary + 1]], tokens.ids[cuts[0] : cuts[-1]], scratch
        )
        fragments = _cut(
            in_summary[found] - origin, in_document[found] - cuts[0], lengths[found], cuts - cuts[0]
        )
        places = _places(fragments, *names, cuts - cuts[0])
        chosen = minimum_cover(places >= 0)
        _move_to_chosen(fragments, places, chosen)
        similarity = _similarity(
            stems.ids, cuts_of(summary, stem_cuts), cuts_of(document, stem_cuts), scratch
        )
        yield Match(side(document), side(summary), fragments, chosen, similarity)


@kernel
def _cut(in_summary: Ints, in_document: Ints, lengths: Ints, cuts: Ints) -> Ints:
    """The fragments, cut at the document's sentence ends. Uncut, some would lie in no single sentence."""
    pieces, count = np.empty((lengths.sum(), 4), np.int64), 0
    for fragment in range(len(lengths)):
        start, end = in_document[fragment], in_document[fragment] + lengths[fragment]
        sentence = 0
        while start < end:
            while cuts[sentence + 1] <= start:
                sentence += 1
            pieces[count, 0], pieces[count, 1] = in_summary[fragment] + start - in_document[fragment], start
            pieces[count, 2], pieces[count, 3] = min(end, cuts[sentence + 1]) - start, sentence
            start, count = start + pieces[count, 2], count + 1
    return pieces[:count]


@kernel
def _places(fragments: Ints, summary: Ints, document: Ints, cuts: Ints) -> Ints:
    """Where each fragment first occurs in each sentence, or -1. The paper's matrix A is `places >= 0`."""
    places = np.full((len(fragments), len(cuts) - 1), -1, np.int32)
    first, following = chain_names(document, len(summary))
    for fragment in range(len(fragments)):
        start, length = fragments[fragment, 0], fragments[fragment, 2]
        at, sentence = first[summary[start]], 0
        while at >= 0:
            while cuts[sentence + 1] <= at:
                sentence += 1
            if places[fragment, sentence] < 0 and at + length <= cuts[sentence + 1]:
                same = 1
                while same < length and document[at + same] == summary[start + same]:
                    same += 1
                if same == length:
                    places[fragment, sentence] = at
            at = following[at]
    return places


@kernel
def _move_to_chosen(fragments: Ints, places: Ints, chosen: Ints) -> None:
    """A fragment that several chosen sentences hold goes to the earliest."""
    for fragment in range(len(fragments)):
        for sentence in chosen:
            if places[fragment, sentence] >= 0:
                fragments[fragment, 1], fragments[fragment, 3] = places[fragment, sentence], sentence
                break


@kernel
def _similarity(ids: Ints, summary_cuts: Ints, document_cuts: Ints, scratch: Ints) -> Floats:
    scores = np.zeros((len(summary_cuts) - 1, len(document_cuts) - 1), np.float32)
    for row in range(len(scores)):
        sentence, document = (
            ids[summary_cuts[row] : summary_cuts[row + 1]],
            ids[document_cuts[0] : document_cuts[-1]],
        )
        words, document_words = name_words(sentence, document, scratch)
        pairs, document_pairs = name_longer(words, document_words)
        for column in range(scores.shape[1]):
            start, end = (
                document_cuts[column] - document_cuts[0],
                document_cuts[column + 1] - document_cuts[0],
            )
            if len(pairs) and end - start > 1:
                hits = clipped_overlap(pairs, document_pairs[start : end - 1])
                scores[row, column] = 2 * hits / (len(pairs) + end - start - 1)
    return scores
