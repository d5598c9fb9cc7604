"""sumy's LexRank with its two quadratic loops as array operations, so that whole meetings can be ranked."""

import re
from functools import cache
from types import SimpleNamespace

import numpy as np
from scipy.sparse import csr_array
from sumy.nlp.stemmers import Stemmer
from sumy.summarizers.lex_rank import LexRankSummarizer
from sumy.utils import get_stop_words

# Scripts without spaces are read a character at a time. Otherwise no two of their sentences share a word.
_WORDS = re.compile(r"[\u3040-\u9fff]|[^\W\d_\u3040-\u9fff]+")
_SUMY = LexRankSummarizer(cache(Stemmer("english")))
_SUMY.stop_words = get_stop_words("english")


def lexrank_scores(sentences):
    words = [_SUMY._to_words_set(SimpleNamespace(words=_WORDS.findall(text))) for text in sentences]
    ids = {}
    columns = [ids.setdefault(word, len(ids)) for sentence in words for word in sentence]
    rows = np.repeat(np.arange(len(words)), list(map(len, words)))
    counts = csr_array((np.ones(len(rows)), (rows, columns)), shape=(len(words), max(len(ids), 1)))
    vectors = counts * np.log(len(words) / (1 + (counts > 0).sum(axis=0)))
    norms = np.sqrt((vectors * vectors).sum(axis=1))
    linked = (vectors @ vectors.T).toarray() > _SUMY.threshold * np.outer(norms, norms)
    if not linked.any():
        return np.zeros(len(sentences))
    return _SUMY.power_method(linked / linked.sum(axis=1, keepdims=True).clip(1), _SUMY.epsilon)
