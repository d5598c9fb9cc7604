"""The entailment strength. The texts are made up."""

import logging
import shutil

import numpy as np
import pytest
from tokenizers import Tokenizer

import sumkit
from sumkit.checking.checker import Checker
from sumkit.errors import ModelError

torch, transformers = pytest.importorskip("torch"), pytest.importorskip("transformers")

from sumkit.models.entailment import EntailmentModel  # noqa: E402

STORY = (
    "The Harlow bridge closed on Monday after a barge struck it. Engineers found two cracked piers. "
    "They expect the repairs to last until October. A free ferry will run every hour."
)
GERMAN = "Die Brücke ist seit Montag gesperrt. Eine Fähre wird bis zum Herbst über den Fluss fahren."


@pytest.fixture
def asked(monkeypatch):
    """The pairs that reach a model, which finds everything entailed that has no "not"."""
    pairs = []

    def entailment(self, new):
        pairs.extend(new)
        return np.array([0.001 if " not " in hypothesis else 0.99 for _, hypothesis in new])

    monkeypatch.setattr(EntailmentModel, "entailment", entailment)
    return pairs


@pytest.mark.parametrize("kind", ["deberta-v2", "bert", "roberta", "bart"])
def test_a_batch_equals_transformers_on_each_pair_alone(tiny_nli, kind):
    folder = tiny_nli(kind)
    pairs = [("the bridge closed on monday . " * count, "a ferry will run") for count in (1, 14, 3, 1)]
    tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    network = transformers.AutoModelForSequenceClassification.from_pretrained(folder)

    def alone(pair):
        tokens = tokenizer.encode(*pair)
        types = {"token_type_ids": torch.tensor([tokens.type_ids])} if kind == "bert" else {}
        return network(torch.tensor([tokens.ids]), **types).logits.softmax(-1)[0, 1].item()

    expected = list(map(alone, pairs))
    assert np.ptp(expected) > 1e-3
    model = EntailmentModel(folder, precision="float32")
    assert model.entailment(pairs) == pytest.approx(expected, abs=1e-5)
    assert len(model.entailment([("the </s> " * 500, "a ferry " * 500), pairs[0]])) == 2


def test_only_the_sources_are_read_and_a_copy_is_not(tiny_nli, asked):
    summary = "A free ferry will run every hour. Repairs are expected to last until October."
    long = STORY + " Gulls circled the harbour." * 2000
    copy, reworded = Checker(tiny_nli()).check_many([long], [summary])[0]
    assert (copy.method, reworded.method, reworded.supported) == ("copy", "entailment", True)
    premise = "Engineers found two cracked piers. They expect the repairs to last until October."
    assert asked == [(premise, reworded.text)]


def test_a_doubtful_sentence_is_read_again_with_context(tiny_nli, asked):
    [sentence] = Checker(tiny_nli()).check_many([STORY], ["The ferry will not run."])[0]
    assert [premise for premise, _ in asked] == ["A free ferry will run every hour.", STORY]
    assert sentence.reason == "does not follow from its sources"


def test_a_missing_number_outweighs_the_model(tiny_nli, asked):
    [sentence] = Checker(tiny_nli()).check_many([STORY], ["Engineers found 7 cracked piers."])[0]
    assert (sentence.supported, sentence.missing) == (False, ("7",))


def test_the_end_of_a_very_long_sentence_counts(tiny_nli, asked):
    summary = "The ferry will run and " * 40 + "the bridge is not closed."
    [sentence] = Checker(tiny_nli()).check_many([STORY], [summary])[0]
    assert not sentence.supported and max(len(hypothesis.split()) for _, hypothesis in asked) < 100


def test_an_english_model_does_not_judge_other_languages(tiny_nli, asked, caplog):
    documents = [GERMAN, "橋は月曜日に閉鎖された。", STORY]
    summaries = ["Die Fähre wird fahren.", "橋は閉鎖された。", "Die Brücke ist seit Montag nicht mehr offen."]
    with caplog.at_level(logging.WARNING, "sumkit"):
        found = Checker(tiny_nli()).check_many(documents, summaries)
    assert [sentences[0].method for sentences in found] == ["lexical"] * 3 and not asked
    assert "knows only English" in caplog.text


def test_a_model_of_the_language_judges_it(tiny_nli, asked, tmp_path):
    english = tiny_nli(more_words="although government between because through whether")
    checkers = [Checker(english, language="de"), Checker(tiny_nli(), language="de")]
    checkers.append(Checker(shutil.copytree(english, tmp_path / "multilingual-nli")))
    methods = [checker.check_many([GERMAN], ["Die Fähre wird fahren."])[0][0].method for checker in checkers]
    assert methods == ["lexical", "entailment", "entailment"]


def test_a_model_without_an_entailment_label_is_refused(tiny_nli):
    with pytest.raises(ModelError, match=r"not an entailment \(NLI\) model: its labels are bad, good"):
        sumkit.check(tiny_nli(labels=("bad", "good")), documents=[STORY], summaries=[STORY])


def test_the_default_model_catches_a_negation():
    summary = "A barge hit the bridge on Monday. The ferry will not be free."
    scores = sumkit.check(documents=[STORY, GERMAN], summaries=[summary, "Die Fähre wird fahren."])
    assert scores.sentences[1][0].method == "lexical"
    assert [sentence.supported for sentence in scores.sentences[0]] == [True, False]
    assert "deberta" in scores.signature
