from .sentences import split_lines as split_lines
from .sentences import split_sentences as split_sentences
from .texts import Spans as Spans
from .texts import Texts as Texts
from .words import Vocabulary as Vocabulary
from .words import WordRule as WordRule
from .words import Words as Words
from .words import split_words as split_words
