import random
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from nltk.stem.porter import PorterStemmer
from rouge_score.tokenize import tokenize

from sumkit import SumkitError
from sumkit.text import Texts, split_words

quick = settings(deadline=None, derandomize=True, max_examples=200)
awkward_text = st.text(st.one_of(st.sampled_from("aZ9 _.\nİK\u0301\u200d\ud83dß東"), st.characters()))


def spelled(words):
    tokens = [words.vocabulary.spelling(word) for word in words.ids]
    return [tokens[start:end] for start, end in zip(words.offsets, words.offsets[1:], strict=False)]


def words_of(text, *rule, **options):
    return spelled(split_words(Texts([text]), *rule, **options))[0]


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("Don't stop_now, 3.5%!", ["don", "t", "stop", "now", "3", "5"]),
        ("Мост ЗАКРЫТ", ["мост", "закрыт"]),
        ("cafe\u0301 café ﬁn", ["café", "café", "fin"]),
        ("東京へGo2回", ["東", "京", "へ", "go2", "回"]),
        ("हिन्दी भाषा", ["हिन्दी", "भाषा"]),
        ("ที่นี่", ["ที่", "นี่"]),
        ("\ufeffco\u00adop a\u200bb", ["coop", "a", "b"]),
        ("", []),
    ],
)
def test_words_of_any_script(text, expected):
    assert words_of(text) == expected


@quick
@given(st.lists(awkward_text, max_size=4))
def test_other_rules_equal_their_references(texts):
    assert spelled(split_words(Texts(texts), "rouge-score")) == [tokenize(text, None) for text in texts]
    assert spelled(split_words(Texts(texts), "whitespace")) == [text.lower().split() for text in texts]


@quick
@given(st.lists(st.text("abAB12 .,'\n"), max_size=4))
def test_spans_slice_the_original(strings):
    texts = Texts(strings)
    words = split_words(texts, punctuation=True)
    for index, text in enumerate(strings):
        assert words.local(texts, index) == [match.span() for match in re.finditer(r"\w+|\S", text)]
    assert spelled(words.without_punctuation()) == spelled(split_words(texts))


def test_hashes_are_the_same_in_every_batch_and_release():
    words = split_words(Texts(["b A"]))
    assert words.vocabulary.hashes[words.ids[1]] == 0xAF63DC4C8601EC8C  # the published FNV-1a value of "a"


def assert_stems_equal_nltk(words):
    stem = PorterStemmer().stem
    ours = spelled(split_words(Texts([" ".join(words)])).stemmed())[0]
    assert ours == [stem(word) if len(word) > 3 else word for word in words]


def test_stems_of_generated_words():
    parts = """a e i o u y b l s t w x z ll ss ed eed ied ies ing at bl iz alli ational tional enci izer
        bli eli ization ation alism iveness ful ness aliti biliti fulli logi icate ative ical ement ent ion
        ou ous 7"""
    generator = random.Random(0)
    words = ["".join(generator.choices(parts.split(), k=generator.randint(1, 4))) for _ in range(30_000)]
    assert_stems_equal_nltk([*words, "skies", "dying", "news", "innings", "howe", "succeed"])


def test_stems_of_real_words(corpus):
    text = " ".join(corpus("plos/train")["document"] + corpus("cnndm/train")["document"])
    assert_stems_equal_nltk(sorted(set(re.findall("[a-z0-9]+", text.lower()))))


def test_unknown_rule():
    with pytest.raises(SumkitError, match="unicode, rouge-score, whitespace"):
        split_words(Texts(["a"]), "spacy")
