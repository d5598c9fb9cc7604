"""Whether a model's vocabulary can hold a text."""

from collections import Counter

from sumkit.text.subwords import Subwords

# A few foreign names or symbols do no harm: the check catches a sentence that loses them.
_MOST_UNKNOWN_SHARE = 0.02
# Bytes can spell anything, but at about a token a letter the model has never learned the script.
_MOST_TOKENS_A_LETTER = 0.9
_SAMPLE_CHARACTERS, _SHOWN_LETTERS = 4000, 8


def unreadable_letters(subwords: Subwords, text: str, needs_words: bool) -> str:
    """Some of the letters that it lacks, or "" if it can read the text.

    needs_words: spelling by bytes is not enough, as for a model that was trained on one language.
    """
    sample = text[:_SAMPLE_CHARACTERS]
    letters = Counter(filter(str.isalpha, sample))
    lacking = subwords.unknown_characters("".join(letters))
    if needs_words and subwords.is_byte_level:
        foreign = [letter for letter in letters if not letter.isascii()]
        is_foreign = sum(letters[letter] for letter in foreign) > letters.total() / 2
        is_spelled = is_foreign and len(subwords.plain(sample)) > _MOST_TOKENS_A_LETTER * len(sample)
        lacking = foreign if is_spelled else []
    if sum(letters[letter] for letter in lacking) <= _MOST_UNKNOWN_SHARE * letters.total():
        return ""
    return " ".join(lacking[:_SHOWN_LETTERS])
