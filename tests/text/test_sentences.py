import json
import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sumkit import SumkitError
from sumkit.text import Texts, split_lines, split_sentences


def sentences_of(text, language=None):
    texts = Texts([text])
    return [text[start:end] for start, end in split_sentences(texts, language).local(texts, 0)]


@pytest.mark.parametrize(
    "marked",
    [
        "Prices ♨ rose. |Then fell.",
        "Brush it daily.|You can help.",
        "the cells grew . |we saw it in fig . 2 , as did lee et al . in mice . |it held .",
        "it broke. |i left. |mr. lee stayed.",
        "Write to jo.Smith@example.com or call System.IO.File now. |See https://example.com/a.Html today.",
        "Er kam am 3. Oktober an. |Im 19. Jahrhundert war z. B. Tee teuer.",
        "Dr. Beispiel leitet lt. Plan die Arbeiten. |Am 3. März bzw. 4. April ist zu.",
        "Gem. Vertrag zahlt die Fa. Roth 3 Tsd. Euro einschl. Wasser u. Strom bzgl. Halle 2. |Das reicht.",
        "It opened on April 4. |Police came. |The hall is a gem. |It took 5 s. |Nobody minded.",
        "I am 30. |Bob is 31.",
        "Dr. Lee met J. A. Park in the U.S. on Jan. 5. |It took 5 ms. |Nobody minded.",
        'She said, "Stop." |He did.[2] |"Why?" he asked.',
        "Council votes to close the old harbour bridge\n|Ferry service will double in May\n|Tolls stay",
        "council votes to close the old bridge\n|ferry service will double in may\n|tolls stay",
        "Pack these:\n|- a tent\n|- two ropes\n|1. Leave early.\n|2. Rest often.",
        "A heading\r\n\r\n|Some text here. |More text.",
        "NO PART OF THIS DOCK MAY BE\nUSED BY ANY VESSEL THAT HAS\nNOT PAID ITS DUES IN FULL BY\n"
        "THE END OF MARCH.",
        "A sentence that is\ncut in the middle.",
        "橋は閉鎖された。|「本当ですか。」と彼は言った。|はい！",
        "पुल बंद है। |लोग रुके।",
        "Мост закрыт с 2020 г. из-за ремонта. |Паром ходит.",
        "Half an emoji \ud83d here. |Next one.",
        "12:00:01 INFO worker 1 took job 17\n|12:00:02 INFO worker 2 took job 18\n|12:00:03 ERROR no disk.",
    ],
)
def test_boundaries(marked):
    assert sentences_of(marked.replace("|", "")) == [part.strip() for part in marked.split("|")]


def test_language_decides_ordinals():
    text = "Sie wurde 2. Siegerin. Er nicht."
    assert sentences_of(text, "de-AT") == ["Sie wurde 2. Siegerin.", "Er nicht."]
    assert len(sentences_of(text, "en")) == 3
    assert len(sentences_of("Die Preise stehen fest, s. Anlage B dazu. Er zahlt.", "de")) == 2
    with pytest.raises(SumkitError, match="language code"):
        sentences_of(text, "German")


@settings(deadline=None, derandomize=True, max_examples=500)
@given(st.lists(st.text(st.sampled_from([*"aaBB1  ..!?\n\n\r\"')([]-•,…。東\u0301"])), max_size=3))
def test_spans_cover_the_text_whatever_the_batch(strings):
    texts = Texts(strings)
    sentences, lines = split_sentences(texts), split_lines(texts)
    for index, text in enumerate(strings):
        found = [text[start:end] for start, end in sentences.local(texts, index)]
        assert found == sentences_of(text)
        assert all(sentence and sentence == sentence.strip() for sentence in found)
        assert "".join("".join(found).split()) == "".join(text.split())
        expected_lines = [line.strip() for line in text.split("\n") if line.strip()]
        assert [text[start:end] for start, end in lines.local(texts, index)] == expected_lines


def test_many_bullets():
    assert len(sentences_of("- check the pump\n" * 50_000)) == 50_000


@pytest.mark.parametrize("width", [50, 70, 100])
def test_wrapped_prose_gives_the_sentences_of_the_unwrapped(corpus, width):
    documents = corpus("cnndm/validation")["document"][:200] + corpus("plos/train")["document"][:5]
    paragraphs = [" ".join(line.split()) for document in documents for line in document.split("\n")]
    same = 0
    for paragraph in paragraphs:
        wrapped = textwrap.fill(paragraph, width, break_on_hyphens=False, break_long_words=False)
        same += [" ".join(s.split()) for s in sentences_of(wrapped)] == sentences_of(paragraph)
    assert same / len(paragraphs) > 0.98


def test_golden_rules(corpora):
    lines = (corpora.parent / "expected/sentences_golden_rules.jsonl").read_text("utf-8").splitlines()
    cases = [json.loads(line) for line in lines]
    failed = {case["rule"] for case in cases if sentences_of(case["text"]) != case["sentences"]}
    assert failed == {18, 48}  # "6 P.M. Mr. Smith", and an ellipsis that opens a sentence
