"""Other ways to pick sentences for a budget. Each gets sumkit's sentences and tokenizer."""

import re
from functools import cache
from types import SimpleNamespace

import numpy as np

from sumkit.filtering.tokens import token_counter
from sumkit.text import Texts, split_sentences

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
