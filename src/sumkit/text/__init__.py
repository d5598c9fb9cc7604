"""Text in, integer arrays with character offsets out.

    texts = Texts(strings)                  # one array of code points for the whole batch
    words = split_words(texts)              # .ids, .starts, .ends; text i owns offsets[i]:offsets[i + 1]
    sentences = split_sentences(texts)      # .starts, .ends, .offsets likewise
    words.grouped_by(sentences)             # sentence j owns words [j]:[j + 1] of the result

Character positions count from the start of the batch: subtract `texts.offsets[i]` to index string i.
"""

from sumkit.text.sentences import split_lines, split_sentences
from sumkit.text.texts import Spans, Texts
from sumkit.text.words import Vocabulary, WordRule, Words, split_words

__all__ = [
    "Spans",
    "Texts",
    "Vocabulary",
    "WordRule",
    "Words",
    "split_lines",
    "split_sentences",
    "split_words",
]
