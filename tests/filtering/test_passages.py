"""Several texts to one budget, and what comes back for each. The texts are made up."""

import json
import pickle
import random

import pytest
import samples

from sumkit import Filter, SumkitError

TEXTS = [
    "\n  " + samples.paragraphs(6) + "\n",
    "",
    samples.README,
    "the tide table is wrong and",
    " \n",
    "This shows that gulls nest on the crane. Nobody minds them",
    samples.transcript()[0],
]


def across(texts, budget, scorer=None, **options):
    return Filter(scorer).select_across(texts, budget=budget, tokenizer="words", **options)


def visible(text):
    return "".join(text.split())


@pytest.mark.parametrize("seed", range(24))
def test_each_passage_has_its_kept_text_and_offsets_into_itself(seed):
    draw = random.Random(seed)
    texts, budget = draw.sample(TEXTS, draw.randint(1, len(TEXTS))), draw.choice([6, 20, 60, 150, 5000])
    given = {f"file {index}": text for index, text in enumerate(texts)} if seed % 2 else texts
    kept = across(given, budget, query=draw.choice([None, "where do gulls nest?"]))
    assert [passage.name for passage in kept.passages] == list(given if seed % 2 else range(len(texts)))
    assert sum(len(passage.text.split()) for passage in kept.passages) <= kept.tokens <= budget
    for passage, text in zip(kept.passages, texts, strict=True):
        assert visible("".join(text[s.start : s.end] for s in passage.sentences)) == visible(text)
        chosen = "".join(text[s.start : s.end] for s in passage.sentences if s.kept)
        assert visible(passage.text.replace("[…]", "")) == visible(chosen)
    assert len(kept.sentences) == sum(len(passage.sentences) for passage in kept.passages)
    if given is texts:
        assert kept.text == "\n\n".join(passage.text for passage in kept.passages if passage.text)


def test_a_list_that_fits_exactly_comes_back_unchanged():
    texts = ["Rain fell.\n", " Roads closed."]
    assert [passage.text for passage in across(iter(texts), 4).passages] == texts
    assert across([], 4).passages == []


def test_a_sentence_does_not_lean_on_another_passage():
    texts = ["The council met on Monday and agreed the following:", "This crane is home to gulls."]
    assert [passage.text for passage in across(texts, 9, query="gulls").passages] == ["", texts[1]]
    assert [passage.text for passage in across(texts, 9, query="council").passages] == [texts[0], ""]


def test_passages_survive_pickling():
    kept = across(TEXTS, 40)
    assert pickle.loads(pickle.dumps(kept)).passages == kept.passages


@pytest.mark.parametrize(("texts", "message"), [("Rain.", "Use select"), (["Rain.", None], "Text 2 is None")])
def test_what_is_no_list_of_texts_is_refused(texts, message):
    with pytest.raises(SumkitError, match=message):
        across(texts, 5)


def test_the_commands_offsets_fit_its_files_and_its_count_has_no_labels(run, tmp_path):
    texts = {"a.txt": "Rain fell all night. The river rose by a metre.", "b.txt": "Gulls nest on the crane."}
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    done = run(
        "filter",
        tmp_path,
        "--shared-budget",
        "--budget",
        7,
        "--tokenizer",
        "words",
        "--query",
        "gulls",
        "--json",
    )
    result = json.loads(done.stdout)
    assert [passage["text"] for passage in result["passages"]] == ["", texts["b.txt"]]
    spans = [texts[s["name"]][s["start"] : s["end"]] for s in result["sentences"]]
    assert " ".join(spans) == " ".join(texts.values())
    assert "Kept 1 of 3 sentences" in done.stderr


def test_an_empty_result_says_why(run, tmp_path):
    code = (
        "def clear(path):\n    if not is_backed_up(path):\n        raise ValueError(path)\n    remove(path)\n"
    )
    kept = Filter().select(code, budget=4, tokenizer="words")
    assert (kept.text, kept.nothing_fits) == ("", True)
    assert not Filter().select(" ", budget=4, tokenizer="words").notes
    (tmp_path / "a.py").write_text(code)
    assert "Raise --budget" in run("filter", tmp_path / "a.py", "--budget", 4, "--tokenizer", "words").stderr
    (tmp_path / "a.jsonl").write_text(json.dumps({"document": code}))
    assert "nothing fits" in run("filter", tmp_path / "a.jsonl", "--budget", 4, "--tokenizer", "words").stderr
