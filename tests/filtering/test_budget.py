"""The promises of every selection: within budget, verbatim, in order, the same each time."""

import re

import pytest
import samples
import tiktoken
from hypothesis import given, settings
from hypothesis import strategies as st
from tokenizers import Tokenizer

from sumkit import Filter, SumkitError
from sumkit.hub import find_file
from sumkit.text.tokens import token_counter

BART, T5, MINILM = "facebook/bart-large-cnn", "google-t5/t5-small", "sentence-transformers/all-MiniLM-L6-v2"
SCORERS = ["coverage", "lead", "head-tail", "random"]


def recounter(name):
    tokenizer = Tokenizer.from_file(str(find_file(name, "tokenizer.json")))
    tokenizer.no_padding()
    tokenizer.no_truncation()
    return lambda text: len(tokenizer.encode(text, add_special_tokens=False))


@pytest.fixture(scope="module")
def recount():
    return {name: recounter(name) for name in (BART, T5, MINILM)} | {
        "words": lambda t: len(t.split()),
        len: len,
    }


def assert_sound(selection, count):
    document, sentences = selection.document, selection.sentences
    assert count(selection.text) <= selection.tokens <= selection.budget
    assert "".join("".join(document[s.start : s.end] for s in sentences).split()) == "".join(document.split())
    assert all(0 <= sentence.score <= 1 for sentence in sentences)
    # The kept sentences in order, with a mark exactly where others were left out between them.
    kept = [index for index, sentence in enumerate(sentences) if sentence.kept]
    rest = selection.text
    for previous, index in zip([None, *kept], kept, strict=False):
        words = document[sentences[index].start : sentences[index].end]
        if previous is not None and previous + 1 < index:
            assert rest.lstrip().startswith("[…]")
            rest = rest.lstrip().removeprefix("[…]")
        assert rest.lstrip().startswith(words)
        rest = rest.lstrip().removeprefix(words)
    assert not rest.strip()


pieces = st.sampled_from(
    [
        *samples.sentences(6),
        *[
            " ",
            " ",
            "\n",
            "\n",
            "\n\n",
            "\r\n",
            "\r",
            "\t",
            "    ",
            "# ",
            "- ",
            "1. ",
            "> ",
            "```",
            "---",
            "| a | b |",
        ],
        *[
            "|---|---|",
            "Ana: ",
            "Ben:",
            "This ",
            "From: a\nTo: b",
            "On 3 May, Al wrote:",
            "00:01.000 --> 00:02.000",
        ],
        *[
            "WEBVTT",
            "</s>",
            "<mask>",
            "♨",
            "\ud83d",
            "橋は閉鎖された。",
            "สะพานปิด",
            "x" * 90,
            ").",
            ":",
            "\0",
            "\x85",
        ],
    ]
)


@settings(deadline=None, derandomize=True, max_examples=600)
@given(
    text=st.lists(pieces, min_size=5, max_size=60).map("".join),
    budget=st.integers(1, 70),
    scorer=st.sampled_from(SCORERS),
    tokenizer=st.sampled_from([BART, T5, MINILM, "words", len]),
)
def test_generated_documents(recount, text, budget, scorer, tokenizer):
    selection = Filter(scorer).select(text, budget=budget, tokenizer=tokenizer)
    assert_sound(selection, recount[tokenizer])
    assert (
        Filter(scorer).select_many(["Another. Text.", text], budget=budget, tokenizer=tokenizer)[1]
        == selection
    )


@pytest.mark.parametrize("scorer", SCORERS)
@pytest.mark.parametrize(
    "name", ["pubmed/test", "qmsum/test", "klexikon_de/test", "wikihow_ja/test", "squality/test"]
)
def test_real_documents_use_their_budget(corpus, recount, name, scorer):
    selections = Filter(scorer).select_many(corpus(name)["document"][:12], budget=400)
    for selection in selections:
        assert_sound(selection, recount[BART])
        assert selection.document_tokens == recount[BART](selection.document)
    assert sum(selection.tokens for selection in selections) > 0.85 * 400 * len(selections)


def test_the_final_string_is_what_counts(recount):
    text = "Rain fell.\n\nSunderland won."
    assert recount[BART](text) > 8
    assert Filter("lead").select(text, budget=8).text == "Rain fell."
    assert (
        Filter("lead").select("Rain fell. Sunderland won. Fans sang.", budget=6).text
        == "Rain fell. Sunderland won."
    )


def test_text_that_fits_is_unchanged():
    for text in ("", " \n", "  Again. Again.\r\n\r\n\tAgain.  \n"):
        selection = Filter().select(text, budget=50)
        assert selection.text == text
        assert all(sentence.kept for sentence in selection.sentences)


@pytest.mark.parametrize("words", [150, 5000])
def test_text_without_punctuation_is_cut_between_words(words):
    text = " ".join(samples.paragraphs(150).lower().replace(".", "").split()[:words])
    selection = Filter().select(text, budget=60)
    assert 30 < selection.tokens <= 60
    assert all(f" {piece} " in f" {text} " for piece in selection.text.split(" […] "))


@pytest.mark.parametrize(
    "text",
    [
        " ".join(f"Мост номер {n} закрыт на ремонт до весны." for n in range(50)),
        " ".join(f"สะพานหมายเลข{n}ปิดซ่อมแซมจนถึงฤดูใบไม้ผลิ" for n in range(50)),
        "```\n" + "".join(f"total += weight_{n}\n" for n in range(200)) + "```",
        "\n".join(f"# Heading number {n}" for n in range(100)),
        "QUJD" * 5000,
        "?! " * 500,
    ],
    ids=["russian", "thai", "code", "headings", "blob", "punctuation"],
)
def test_something_is_always_kept(text):
    assert 0 < Filter().select(text, budget=120).tokens <= 120


def test_baselines():
    made = samples.sentences(40)
    first, last = (len(sentence.split()) for sentence in (made[0], made[-1]))

    def kept(scorer, budget, **options):
        return Filter(scorer, **options).select(" ".join(made), budget=budget, tokenizer="words").text

    assert kept("lead", first + 3) == made[0]
    assert kept("head-tail", first + last + 3) == f"{made[0]} […] {made[-1]}"
    assert kept("head-tail", first + last + 3, gap=None) == f"{made[0]} {made[-1]}"
    assert kept("random", 50, seed=1) == kept("random", 50, seed=1) != kept("random", 50, seed=2)


def test_a_share_as_the_budget():
    text = samples.paragraphs(20)
    for share in ("30%", 0.3):
        assert Filter().select(text, budget=share, tokenizer="words").budget == len(text.split()) * 3 // 10
    assert Filter().select(text, budget="100%").text == text


def test_half_an_emoji_is_replaced_and_counted():
    selection = Filter().select("Broken \ud83d here.", budget=50)
    assert (selection.text, selection.replaced_characters) == ("Broken \ufffd here.", 1)


def test_a_padding_tokenizer_gives_true_counts_and_is_left_alone(recount):
    tokenizer = Tokenizer.from_file(str(find_file(MINILM, "tokenizer.json")))
    before, text = tokenizer.to_str(), samples.paragraphs(10)
    assert len(tokenizer.encode(text)) == len(tokenizer.encode("Rain.")) == 128
    for given_as in (tokenizer, MINILM, find_file(MINILM, "tokenizer.json").parent):
        assert token_counter(given_as)(text) == recount[MINILM](text) > 128
    assert tokenizer.to_str() == before


@settings(deadline=None, max_examples=60, derandomize=True)
@given(
    texts=st.lists(st.text(" \n.aé橋😀\u200b1", max_size=12), max_size=6),
    name=st.sampled_from([BART, T5, MINILM]),
)
def test_texts_counted_together_count_as_they_do_alone(recount, texts, name):
    assert token_counter(name).count_many(texts) == [recount[name](text) for text in texts]


def test_a_transformers_tokenizer(recount):
    tokenizer = pytest.importorskip("transformers").AutoTokenizer.from_pretrained(T5)
    assert_sound(Filter().select(samples.README, budget=60, tokenizer=tokenizer), recount[T5])


def test_a_tiktoken_encoding():
    ranks = {bytes([byte]): byte for byte in range(256)} | {b"he": 256}
    encoding = tiktoken.Encoding(
        "tiny", pat_str=r"\s?\S+|\s+", mergeable_ranks=ranks, special_tokens={"<|end|>": 257}
    )
    selection = Filter().select("<|end|> " + samples.paragraphs(9), budget=200, tokenizer=encoding)
    assert 100 < len(encoding.encode_ordinary(selection.text)) == selection.tokens <= 200


@pytest.mark.parametrize(
    ("call", "message"),
    [
        *[
            (lambda b=b: Filter().select("A.", budget=b), "`budget` cannot be")
            for b in (0, -5, "0%", "120%", 1.5, True)
        ],
        (lambda: Filter("lexrank"), "Choose from coverage, lead"),
        (lambda: Filter().select(None, budget=5), "NoneType, not a string"),
        (lambda: Filter().select_many("One text.", budget=5), "list of texts"),
        (lambda: Filter().select_many(["A.", "B."], budget=5, query=["a"]), "2 texts but 1 queries"),
        (lambda: Filter("lead").select("A.", budget=5, query="a"), "can follow a query"),
        (lambda: Filter().select("A.", budget=5, tokenizer=str.split), "number of tokens"),
        (
            lambda: Filter().select("A.", budget=5, tokenizer="./no/such/folder"),
            "neither a folder nor a model",
        ),
        (lambda: Filter().select("a" * 50_000_001, budget=5), "the limit is 50,000,000"),
    ],
)
def test_mistakes_are_named(call, message):
    with pytest.raises(SumkitError, match=re.escape(message)):
        call()
