"""Other tools for the same jobs. Those that pick sentences get sumkit's sentences and tokenizer."""

import re
from functools import cache
from itertools import groupby
from types import SimpleNamespace

import numpy as np

from sumkit.text import Texts, split_sentences
from sumkit.text.tokens import token_counter

KINDS = ["rouge1", "rouge2", "rougeL", "rougeLsum"]
_WORDS = re.compile(r"[^\W\d_]+")


def sentences_of(text):
    texts = Texts([text])
    return [text[start:end] for start, end in split_sentences(texts).local(texts, 0)]


def fill(sentences, scores, budget):
    """The best-scored sentences that fit, in the document's order."""
    costs = token_counter().count_many([f" {sentence}" for sentence in sentences])
    kept = []
    for index in np.argsort(-np.asarray(scores), kind="stable"):
        if costs[index] <= budget:
            kept.append(index)
            budget -= costs[index]
    return " ".join(sentences[index] for index in sorted(kept))


def lexrank(text, budget):
    """sumy's LexRank, with its English stemmer and stop words."""
    from sumy.models.dom import ObjectDocumentModel, Paragraph, Sentence
    from sumy.nlp.stemmers import Stemmer
    from sumy.summarizers.lex_rank import LexRankSummarizer
    from sumy.utils import get_stop_words

    sentences = sentences_of(text)
    tokenizer = SimpleNamespace(to_words=_WORDS.findall)
    document = ObjectDocumentModel([Paragraph([Sentence(sentence, tokenizer) for sentence in sentences])])
    summarizer = LexRankSummarizer(Stemmer("english"))
    summarizer.stop_words = get_stop_words("english")
    scores = np.zeros(len(sentences))

    def note_ratings(rated):
        scores[[entry.order for entry in rated]] = [entry.rating for entry in rated]
        return rated

    summarizer(document, note_ratings)
    return fill(sentences, scores, budget)


@cache
def _bm25_index(text):
    import bm25s

    sentences = sentences_of(text)
    index = bm25s.BM25()
    index.index(_bm25_words(sentences), show_progress=False)
    return sentences, index


def _bm25_words(texts):
    import bm25s
    from Stemmer import Stemmer

    return bm25s.tokenize(
        texts, stopwords="en", stemmer=Stemmer("english"), return_ids=False, show_progress=False
    )


def bm25(text, query, budget):
    """bm25s over the sentences, with English stemming and stop words."""
    sentences, index = _bm25_index(text)
    return fill(sentences, index.get_scores(_bm25_words([query])[0]), budget)


def rust_rouge(kinds=KINDS):
    from rouge_score_rs.rouge_scorer import RougeScorer

    return RougeScorer(kinds, use_stemmer=True)


def published_coverage(document, summary):
    """The algorithm of Grusky et al. (2018), given the cheapest tokenizer there is."""
    document, summary = document.lower().split(), summary.lower().split()
    copied = i = 0
    while i < len(summary):
        best = j = 0
        while j < len(document):
            if summary[i] == document[j]:
                length = 1
                while i + length < len(summary) and j + length < len(document):
                    if summary[i + length] != document[j + length]:
                        break
                    length += 1
                best = max(best, length)
                j += length
            else:
                j += 1
        copied += best
        i += max(best, 1)
    return copied / max(len(summary), 1)


def continuity_on_rust(documents, summaries, references):
    """sentencex for the sentences, and one rouge-score-rs batch each for the mapping and for salience."""
    from sentencex import segment

    scorer = rust_rouge(["rouge2"])
    rows = [(segment("en", d), segment("en", s)) for d, s in zip(documents, summaries, strict=True)]
    pairs = [(source, own) for sources, owns in rows for own in owns for source in sources]
    scores = iter(scorer.score_batch([pair[0] for pair in pairs], [pair[1] for pair in pairs]))
    shares, copied, against = [], [], []
    for (sources, owns), reference in zip(rows, references, strict=True):
        run, previous, mapped = 0, -2, []
        for _ in owns:
            f1, source = max((next(scores)["rouge2"].fmeasure, i) for i in range(len(sources)))
            source = source if f1 > 0.6 else -2
            run += source - previous not in (0, 1)
            mapped.append((run, previous := source))
        runs = [[source for _, source in group] for _, group in groupby(mapped, lambda item: item[0])]
        spans = [run for run in runs if run[0] != run[-1]]
        shares.append(sum(map(len, spans)) / len(owns))
        copied += [" ".join(sources[span[0] : span[-1] + 1]) for span in spans]
        against += [reference] * len(spans)
    return shares, scorer.score_batch(against, copied)
