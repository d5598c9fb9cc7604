"""A query finds its answer by meaning, and says when there is none. The texts are made up."""

import json
import pickle
from pathlib import Path

import pytest
import samples

from sumkit import Filter, SumkitError, filter_dataset
from sumkit.filtering.coverage.model import BUILT_IN
from sumkit.filtering.questions.vectors import VECTORS

REPORT_FILE = Path(__file__).parents[2] / "examples/harbour-report.md"
REPORT = REPORT_FILE.read_text(encoding="utf-8")
STORED = Path(__file__).parents[1] / "stored/v1"
UNRELATED = "Which enzyme breaks down lactose?"


def ask(query, text=REPORT, budget=80, **options):
    return Filter(**options).select(text, query=query, budget=budget, tokenizer="words")


@pytest.mark.parametrize(
    ("query", "answer"),
    [
        ("Was anyone injured?", "Nobody was hurt"),
        ("Were any infants delivered?", "Two babies"),
        ("How did the movie theatre fare?", "The cinema"),
    ],
)
def test_a_paraphrase_finds_its_answer(query, answer):
    assert answer in ask(query).text
    assert answer not in ask(None).text


def test_a_second_hop_follows_a_name():
    towns = {"Ilse Varga": "Tarnow", "Piet Okoro": "Ghent", "Mara Lindqvist": "Umea", "Jon Abara": "Leeds"}
    people = [f"{name} was born in {town} and trained as a surveyor." for name, town in towns.items()]
    for name, town in towns.items():
        texts = [*people, samples.paragraphs(3), f"The Copper Lantern is a novel by {name}."]
        query = "Where was the author of The Copper Lantern born?"
        assert town in Filter().select_across(texts, query=query, budget=22, tokenizer="words").text


def test_another_form_of_a_word_matches_in_other_languages():
    text = (
        "Утром шёл сильный дождь. Рынок открылся поздно. Инженеры осмотрели подшипники. Школа была закрыта."
    )
    assert ask("Что с подшипником?", text, 4).text == "Инженеры осмотрели подшипники."


@pytest.mark.parametrize("heading", ["## Limitations", "## 5. Limitations", "**Limitations**"])
@pytest.mark.parametrize("query", ["limitations", "What are the limitations of this study?"])
def test_a_heading_brings_its_section(heading, query):
    section = "We saw two ports.\n\nWinter was left out. Nobody checked the gauge.\n\nOne diver did it all."
    rival = "This study began in May. The study has a long history, and its limitations are listed below."
    parts = [
        "## Background",
        rival,
        samples.paragraphs(9),
        heading,
        section,
        "## Thanks",
        "We thank the crew.",
    ]
    text = "\n\n".join(parts)
    assert f"{heading}\n\n{section}" in ask(query, text, 45).text


def test_so_does_a_bare_line_between_paragraphs():
    section = "We saw only two ports. Winter was left out."
    lines = [*samples.paragraphs(9).split("\n\n"), "Limitations", section, "Thanks", "We thank the crew."]
    assert section in ask("What are the limitations?", "\n".join(lines), 14).text


@pytest.mark.parametrize("budget", [80, 5000])
def test_the_result_says_whether_anything_bears_on_the_query(budget):
    kept = ask(UNRELATED, budget=budget)
    assert kept.text and kept.relevant is False and "bear on the query" in kept.notes[0]
    assert pickle.loads(pickle.dumps(kept)).to_dict()["relevant"] is False
    assert ask("Why did the bearing fail?", budget=budget).relevant is True
    assert ask(None, budget=budget).relevant is None


@pytest.mark.parametrize("selector", ["greedy", "knapsack"])
@pytest.mark.parametrize("budget", [800, 5000])
def test_only_relevant_leaves_the_budget_unspent(budget, selector):
    settings = {"budget": budget, "only_relevant": True, "selector": selector}
    kept = ask(UNRELATED, **settings)
    assert (kept.text, kept.nothing_fits, len(kept.notes)) == ("", False, 1)
    kept = ask("How long did ambulances take to reach the hospital?", **settings)
    assert "41 minutes" in kept.text and kept.tokens < 300


def test_pins_stay_when_nothing_is_relevant():
    kept = Filter(only_relevant=True).select(
        REPORT, query=UNRELATED, budget=80, tokenizer="words", keep="duchess"
    )
    assert "duchess" in kept.text


@pytest.mark.parametrize("query", ["?", "what", "how many", "1931", "橋", "word " * 500])
@pytest.mark.parametrize("text", [REPORT, "!!! ??? ... --- ***", "# A\n\n# B\n\n# C d e"])
def test_odd_queries_and_texts_keep_the_budget(query, text):
    assert len(ask(query, text, 3).text.split()) <= 3


def test_the_command_says_so_too(run):
    done = run(
        "filter", REPORT_FILE, "--budget", 80, "--tokenizer", "words", "--query", UNRELATED, "--only-relevant"
    )
    assert (done.returncode, done.stdout) == (0, "")
    assert "Nothing in the text seems to bear on the query." in done.stderr
    with pytest.raises(SumkitError, match="Give `query`"):
        filter_dataset(REPORT_FILE, budget=80, only_relevant=True)


def test_a_filter_of_format_1_follows_a_query_as_release_0_1_0_did():
    recorded = json.loads((Path(__file__).parent / "cases/format-1-queries.json").read_bytes())
    document = json.loads((STORED / "expected.json").read_bytes())["document"]
    assert {
        query: ask(query, document, 40, scorer=STORED / "coverage").text for query in recorded
    } == recorded


def test_all_that_ships_is_under_15_megabytes():
    assert sum(file.stat().st_size for file in [VECTORS, *BUILT_IN.iterdir()]) < 15e6
