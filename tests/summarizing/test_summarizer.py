import random

import pytest
from tokenizers import Tokenizer

from sumkit import Summarizer
from sumkit.errors import InputError, ModelError
from sumkit.summarizing.endings import count_words, end_cleanly

T5 = "google-t5/t5-small"
# Made up.
STORY = (
    "The council closed the Harbour Bridge on Monday after inspectors found cracks in two of its steel "
    "beams. Repairs will take four months and cost three million pounds, the city's chief engineer said. "
    "About nine thousand drivers use the bridge each day. They must now take the coast road, which adds "
    "twenty minutes to the trip. A free ferry will carry walkers and cyclists from six in the morning "
    "until ten at night. Shop owners on the south bank fear that they will lose much of their summer "
    "trade, and have asked the council to lower their rents. The mayor promised an answer by Friday. The "
    "bridge opened in 1962 and was last strengthened thirty years ago. An earlier report had warned that "
    "salt from winter roads was damaging it."
)


@pytest.mark.parametrize(
    ("kind", "window"), [("bart", 128), ("pegasus", 128), ("t5", 512), ("llama", 256 - 20)]
)
def test_the_input_is_never_over_the_window_and_holds_no_stray_control_token(
    tiny, prose, requests_of, kind, window
):
    draw = random.Random(0)
    oddities = ["<mask>", "</s>", "<s>", "<pad>", "\n\n", "橋", "\ud83d", "Sunderland"]
    documents = []
    for seed in range(40):
        words = prose(draw.randint(window // 20, window // 5), seed).split(" ")
        documents.append(" ".join(draw.choice(oddities) if draw.random() < 0.1 else word for word in words))
    for options in ({"scorer": "lead"}, {"scorer": "random", "budget": 10_000}, {"budget": "90%"}, {}):
        summarizer = Summarizer(tiny(kind), **options)
        seen = requests_of(summarizer)
        summarizer.summarize_many(documents, query="the </s> ferry" if kind == "llama" else None)
        assert window * 0.9 < max(len(request.ids) for request in seen) <= window
        frame = {"bart": [0, 2], "llama": [0, 2, 0]}.get(kind, [2])
        assert all([token for token in request.ids if token in (0, 1, 2, 4)] == frame for request in seen)


def test_the_window_comes_from_the_config_when_the_tokenizer_states_none(tiny, prose):
    summary = Summarizer(tiny("bart"), scorer="lead").summarize(prose(400))
    assert 110 < summary.selection.tokens <= 126
    assert summary.selection.document.startswith(summary.selection.text)


def test_a_document_that_fits_goes_in_whole_unless_there_is_a_budget(tiny, prose, requests_of):
    def select(text, **options):
        summarizer = Summarizer(tiny("bart"), **options)
        requests_of(summarizer)
        return summarizer.summarize(text).selection

    assert select(prose(10)).text == prose(10)
    assert select(prose(100), raw=True).budget == 126
    assert select(prose(10), budget=30).tokens <= 30


@pytest.mark.slow
def test_a_single_pass_reads_less_of_a_long_document_unless_it_truncates(prose):
    def budget(sentences, **options):
        text = "\n".join(prose(1, seed) for seed in range(sentences))
        return Summarizer(raw=True, **options).read_many([text])[0].budget

    assert [budget(sentences) for sentences in (50, 150, 400)] == [1022, 384, 256]
    assert budget(400, scorer="lead") == 1022


def test_a_chat_model_reads_the_query_and_gap_marks_but_no_mark_reaches_the_summary(tiny, prose, requests_of):
    summarizer = Summarizer(tiny("llama"), scorer="head-tail", max_words=12)
    seen = requests_of(summarizer, reply="The road […] closed. [...] A ferry crossed.")
    summary = summarizer.summarize(prose(100), query="ferry times")
    read = Tokenizer.from_file(str(tiny("llama") / "tokenizer.json")).decode(seen[0].ids, False)
    assert "[…]" in read
    assert read.endswith("Use at most 12 words. Focus on this: ferry times</s>\n<s>assistant\n")
    assert summary.text == "The road closed. A ferry crossed."


def test_an_encoder_decoder_never_sees_a_gap_mark(tiny, prose):
    assert "…" not in Summarizer(tiny("bart"), scorer="head-tail").summarize(prose(100)).selection.text


@pytest.mark.parametrize(("kind", "named"), [("bart", False), ("llama", True)])
def test_several_texts_share_the_window_and_only_a_chat_model_reads_their_names(
    tiny, prose, requests_of, kind, named
):
    summarizer = Summarizer(tiny(kind), budget=1000)
    seen = requests_of(summarizer)
    summary = summarizer.summarize_across({"north.txt": prose(60), "south.txt": prose(60, 1)})
    read = Tokenizer.from_file(str(tiny(kind) / "tokenizer.json")).decode(seen[0].ids)
    assert ".txt]" in summary.selection.text and (".txt]" in read) == named
    assert summary.text == "The road closed."
    assert summarizer.summarize_across({"north.txt": " "}).stop_reason == "empty"


def test_a_query_that_changes_nothing_is_reported(tiny, prose, requests_of):
    summarizer = Summarizer(tiny("bart"), budget=100)
    requests_of(summarizer)
    assert "The query had no effect" in summarizer.summarize(prose(5), query="ferry").notes[0]


def test_a_function_gets_filtered_text_and_the_query(prose):
    calls = []

    def echo(text, query):
        calls.append((text, query))
        return text

    summarizer = Summarizer(echo, budget=40, tokenizer="words")
    summary = summarizer.summarize(
        f"{prose(50)} Tolls end in May. {prose(50, 1)}", query="ferry", keep="Tolls"
    )
    assert calls == [(summary.selection.text, "ferry")]
    assert "[…]" in summary.selection.text and len(summary.selection.text.split()) <= 40
    assert "Tolls end in May." in summary.text and "…" not in summary.text
    assert summary.stop_reason == "finished"


def test_a_function_without_a_budget_reads_everything(prose):
    assert Summarizer(str.upper).summarize(prose(500)).text == prose(500).upper()
    with pytest.raises(ModelError, match="returned int"):
        Summarizer(len).summarize("Rain fell.")


@pytest.fixture(scope="module")
def t5():
    return Summarizer(T5)


def test_a_real_model_summarizes_and_keeps_the_order_of_its_inputs(t5):
    story, empty, short, blank = t5.summarize_many([STORY, "", "The bridge closed on Monday.", " \n"])
    assert "bridge" in story.text.lower() and len(story.text) < len(STORY) / 2
    assert story.stop_reason == "finished"
    assert (short.text, short.stop_reason) == ("The bridge closed on Monday.", "short")
    assert {(empty.text, empty.stop_reason), (blank.text, blank.stop_reason)} == {("", "empty")}
    assert t5.summarize_many([]) == []


def test_t5_gets_its_task_prefix_and_saved_settings(t5, requests_of):
    seen = requests_of(t5)
    t5.summarize(STORY)
    assert seen[0].ids[:2] == [21603, 10]  # "summarize:"
    assert (seen[0].decoding.num_beams, seen[0].decoding.min_new_tokens) == (4, 29)


def test_a_short_input_lowers_the_minimum_and_bounds_the_summary(t5, requests_of):
    text = STORY[: STORY.index(" A free")]
    seen = requests_of(t5, reply=STORY)
    summary = t5.summarize(text)
    assert seen[0].decoding.min_new_tokens <= summary.selection.tokens / 2
    assert (summary.text, summary.stop_reason) == (text, "length")


@pytest.mark.parametrize("engine", ["ctranslate2", "torch"])
def test_a_summary_that_reaches_the_cap_ends_on_a_sentence_and_says_so(engine):
    options = {"engine": engine, "min_new_tokens": 36, "max_new_tokens": 36, "num_beams": 1}
    raw, clean = (Summarizer(T5, raw=raw, **options).summarize(STORY) for raw in (True, False))
    assert raw.text.startswith(clean.text) and raw.text != clean.text
    assert clean.text.endswith(".") and clean.stop_reason == "length"


def test_lengths_in_words():
    assert 5 <= count_words(Summarizer(T5, max_words=20).summarize(STORY).text) <= 20
    assert 60 <= count_words(Summarizer(T5, min_words=60, max_words=90).summarize(STORY).text) <= 90


@pytest.mark.parametrize(
    ("draft", "finished", "max_words", "expected"),
    [
        ("Rain fell. Roads cl", False, None, "Rain fell."),
        ('Rain fell. "Roads closed."', False, None, 'Rain fell. "Roads closed."'),
        ("Rain fell. Roads closed", True, None, "Rain fell. Roads closed"),
        ("Rain fell. Roads closed.", True, 3, "Rain fell."),
        ("Rain fell. Roads closed.", True, 2, "Rain fell."),
        ("Rain fell on every road.", True, 3, "Rain fell on…"),
        ("Rain fell on ev", False, None, "Rain fell on…"),
        ("1. Rain fell.\n2.", False, None, "1. Rain fell."),
        ("橋が閉じた。道も閉", False, None, "橋が閉じた。"),
        ("橋が閉じた。道も閉じた。", True, 5, "橋が閉じた。"),
        ("橋が閉じた。", True, 2, "橋が…"),
        ("", False, None, ""),
    ],
)
def test_endings(draft, finished, max_words, expected):
    assert end_cleanly(draft, finished, max_words, None, None) == expected


def test_each_setting_that_moves_a_summary_moves_the_signature(tiny):
    choices = [{}, {"scorer": "lead"}, {"budget": 50}, {"num_beams": 2}, {"max_words": 9}, {"prompt": "go:"}]
    choices += [{"engine": "torch"}, {"precision": "float32"}, {"language": "de"}, {"raw": True}, {"seed": 3}]
    assert len({Summarizer(tiny("bart"), **options).signature for options in choices}) == len(choices)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"budget": 0}, "`budget` cannot be 0"),
        ({"min_words": 50, "max_words": 10}, "above `max_words`"),
        ({"max_words": 0}, "at least 1"),
        ({"num_beams": "4"}, "whole number"),
        ({"top_p": 0.9}, "temperature"),
        ({"tokenizer": "words"}, "`tokenizer` does not apply"),
        ({"model": str.upper, "num_beams": 2}, "inside the function"),
        ({"length": 300, "max_words": 200}, "above `max_words`"),
        ({"model": 7}, "Give a model's name"),
    ],
)
def test_bad_settings_are_refused_before_a_model_is_looked_for(options, message):
    with pytest.raises(InputError, match=message):
        Summarizer(**{"model": "./no/such/folder"} | options)


def test_bad_inputs(tiny, prose):
    summarizer = Summarizer(tiny("llama"))
    with pytest.raises(InputError, match="list of texts"):
        summarizer.summarize_many("Rain fell.")
    with pytest.raises(InputError, match="Text 2 is NoneType"):
        summarizer.summarize_many(["Rain fell.", None])
    with pytest.raises(InputError, match="leaves none for the document"):
        summarizer.summarize("Rain fell.", query=prose(100))
    with pytest.raises(ModelError, match="neither a folder nor a model"):
        Summarizer("./no/such/folder")


@pytest.mark.parametrize("model", [T5, "facebook/bart-large-cnn"])
@pytest.mark.parametrize(
    "text", ["橋は月曜日に閉鎖されました。", "Мост закрыли в понедельник после проверки. "]
)
def test_a_named_model_is_refused_on_text_outside_its_vocabulary(model, text):
    with pytest.raises(InputError, match="has no vocabulary for this text"):
        Summarizer(model).summarize(text * 20)
