"""Text in, integer arrays with character offsets out.

    texts = Texts(strings)                  # one array of code points for the whole batch
    words = split_words(texts)              # .ids, .starts, .ends; text i owns offsets[i]:offsets[i + 1]
    sentences = split_sentences(texts)      # .starts, .ends, .offsets likewise
    words.grouped_by(sentences)             # sentence j owns words [j]:[j + 1] of the result

Character positions count from the start of the batch: subtract `texts.offsets[i]` to index string i.
"""

import lazy_loader

# The names in __init__.pyi load on first use, since --help imports this folder's options.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
