"""Copy labels on a model's subword tokens, stored as spans and a sentence matrix (equations 2 and 3)."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from sumkit.copying.matching import Match, Side, match_pairs
from sumkit.copying.options import MAX_SOURCE_TOKENS, MAX_TARGET_TOKENS
from sumkit.errors import InputError
from sumkit.jit import Ints, kernel
from sumkit.jobs.ragged import Example
from sumkit.measures.batch import Batch
from sumkit.text.subwords import Subwords

GOLD_WEIGHT, SILVER_WEIGHT = 5, 2  # the paper's


def gold_tokens(labels: Mapping[str, Any], form: str, arange: Callable[[int], Any]) -> Any:
    """batch × target × source flags. This and `label_scores` take padded NumPy arrays or torch tensors."""
    positions = arange(labels["input_ids"].shape[1])
    return (labels[f"{form}_start"][..., None] <= positions) & (positions < labels[f"{form}_end"][..., None])


def label_scores(labels: Mapping[str, Any], form: str, arange: Callable[[int], Any]) -> Any:
    """Equation 2, whose softmax over the source is M."""
    sentences = labels["source_sentences"][:, None, :]
    examples = arange(len(sentences))[:, None, None]
    rouge = labels["similarity"][examples, labels["similarity_rows"][..., None] + sentences]
    silver = labels["silver_sentences"][..., None] == sentences
    return GOLD_WEIGHT * gold_tokens(labels, form, arange) + SILVER_WEIGHT * silver + rouge


class _Encoded(NamedTuple):
    """The part of a text that fits its limit, and its tokens. Special and prefix tokens have no span."""

    text: str
    ids: Ints
    spans: Ints  # tokens × 2


@dataclass(frozen=True)
class Labeller:
    """Gives each pair these arrays.

    input_ids, labels                   the model's source and target
    source_sentences                    for each source token, from 1; 0 for a token in none
    similarity, similarity_rows         R, flat, with a row and column of zeros first; each target token's row
    silver_sentences                    for each target token, its fragment's sentence, or -1
    paper_start … aligned_end           for each target token, its gold source tokens in the two forms
    With `evidence`, also the character offsets of the tokens, sentences and fragments.
    """

    subwords: Subwords
    source_limit: int
    target_limit: int
    prefix: str = ""
    language: str | None = None
    evidence: bool = False

    def __post_init__(self) -> None:
        for name, most in (("source_limit", MAX_SOURCE_TOKENS), ("target_limit", MAX_TARGET_TOKENS)):
            least = len(self.subwords.framed([0]))
            if not isinstance(limit := getattr(self, name), Integral) or not least <= int(limit) <= most:
                raise InputError(f"`{name}` is {limit}. Give a number of tokens from {least} to {most:,}.")

    def __call__(self, documents: Sequence[str], summaries: Sequence[str]) -> list[Example]:
        sources = self._encode(documents, self.prefix, self.source_limit)
        targets = self._encode(summaries, "", self.target_limit)
        batch = Batch([source.text for source in sources], [target.text for target in targets], verbatim=True)
        return list(map(self._example, sources, targets, match_pairs(batch, self.language), strict=True))

    def _encode(self, texts: Sequence[str], prefix: str, limit: int) -> list[_Encoded]:
        subwords, encoded = self.subwords, []
        before, room = len(subwords.opening), limit - len(subwords.framed([]))
        for text, tokens in zip(
            texts, subwords.openings([prefix + text for text in texts], room, True), strict=True
        ):
            ids, offsets = tokens.ids, tokens.offsets
            framed = np.array(subwords.framed(ids[:room]), np.int32)
            flat = np.fromiter(chain.from_iterable(offsets[:room]), np.int64)
            spans = np.zeros((len(framed), 2), np.int64)
            spans[before : before + len(flat) // 2] = np.maximum(flat - len(prefix), 0).reshape(-1, 2)
            encoded.append(_Encoded(text if len(ids) <= room else text[: spans.max()], framed, spans))
        return encoded

    def _example(self, source: _Encoded, target: _Encoded, match: Match) -> Example:
        source_sentences, target_sentences = (
            _sentences(source, match.document),
            _sentences(target, match.summary),
        )
        similarity = np.zeros(np.add(match.similarity.shape, 1), np.float32)
        similarity[1:, 1:] = match.similarity
        of_source = _subwords_of(match.document.starts, match.document.ends, source.spans)
        of_target = _subwords_of(match.summary.starts, match.summary.ends, target.spans)
        gold = _gold(match.fragments, of_source, of_target, source.ids, target.ids)
        names = ("silver_sentences", "paper_start", "paper_end", "aligned_start", "aligned_end")
        example = dict(zip(names, gold, strict=True)) | {
            "input_ids": source.ids,
            "labels": target.ids,
            "source_sentences": source_sentences.astype(np.uint16),
            "similarity": similarity.ravel(),
            "similarity_rows": (target_sentences * np.size(similarity, 1)).astype(np.int32),
        }
        return example | _evidence(source, target, match) if self.evidence else example


def _sentences(encoded: _Encoded, side: Side) -> Ints:
    """A token is in the sentence that its last character is in or follows."""
    return side.sentence_starts.searchsorted(encoded.spans[:, 1])


def _evidence(source: _Encoded, target: _Encoded, match: Match) -> dict[str, Any]:
    in_summary, in_document, lengths, sentences = match.fragments.T
    edges = [
        edge
        for side, first in ((match.summary, in_summary), (match.document, in_document))
        for edge in (side.starts[first], side.ends[first + lengths - 1])
    ]
    arrays = {
        "chosen": match.chosen,
        "fragments": np.column_stack([*edges, sentences]),
        "sentence_spans": np.column_stack([match.document.sentence_starts, match.document.sentence_ends]),
        "source_spans": source.spans,
        "target_spans": target.spans,
    }
    return {name: array.ravel().astype(np.int32) for name, array in arrays.items()}


@kernel
def _subwords_of(starts: Ints, ends: Ints, spans: Ints) -> Ints:
    """For each word, the range of subwords that overlap it. Subwords may be empty or overlap each other."""
    ranges, word = np.zeros((len(starts), 2), np.int64), 0
    for token in range(len(spans)):
        while word < len(starts) and ends[word] <= spans[token, 0]:
            word += 1
        overlapped = word
        while overlapped < len(starts) and max(starts[overlapped], spans[token, 0]) < spans[token, 1]:
            if not ranges[overlapped, 1]:
                ranges[overlapped, 0] = token
            ranges[overlapped, 1] = token + 1
            overlapped += 1
    return ranges


@kernel
def _gold(fragments: Ints, of_source: Ints, of_target: Ints, source_ids: Ints, target_ids: Ints) -> Ints:
    """For each target token: its silver sentence, and its gold range in the paper's and the aligned form."""
    gold = np.zeros((5, len(target_ids)), np.int32)
    gold[0] = -1
    for fragment in range(len(fragments)):
        in_summary, in_document, length = (
            fragments[fragment, 0],
            fragments[fragment, 1],
            fragments[fragment, 2],
        )
        first, last = len(source_ids), 0
        for word in range(in_document, in_document + length):
            if of_source[word, 1]:  # A tokenizer may drop a character altogether.
                first, last = min(first, of_source[word, 0]), of_source[word, 1]
        for step in range(length if last else 0):
            target_word, source_word = of_target[in_summary + step], of_source[in_document + step]
            for token in range(target_word[0], target_word[1]):
                start, end = source_word[0], source_word[1]
                # The word's subwords are tried from the matching position on, in case one repeats.
                for shift in range(end - start):
                    at = source_word[0] + (token - target_word[0] + shift) % (source_word[1] - source_word[0])
                    if source_ids[at] == target_ids[token]:
                        start, end = at, at + 1
                        break
                gold[0, token], gold[1, token], gold[2, token] = fragments[fragment, 3] + 1, first, last
                gold[3, token], gold[4, token] = start, end
    return gold
