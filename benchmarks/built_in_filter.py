"""Rebuilds the built-in filter and its card from the training parts of openly licensed corpora."""

import math
import random
import string
from collections import defaultdict
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

import peers
from harness import corpus

from sumkit.filtering.coverage.examples import label
from sumkit.filtering.coverage.model import BUILT_IN
from sumkit.filtering.coverage.training import train_coverage
from sumkit.training.cards import filter_card
from sumkit.training.filter_trial import FilterTraining, TrainingSet

CREDITS = {
    "reddit_tldr": "Reddit posts and their TL;DR lines, collected by Chris Dary, 2013. PDDL.",
    "scisummnet": "ScisummNet: papers on computational linguistics. Yasunaga et al. 2019. CC BY 4.0.",
    "plos": "Papers from PLOS journals, by each article's authors. CC BY or public domain.",
    "qmsum": "QMSum: meeting transcripts, with the answers to its queries. Zhong et al. 2021. MIT.",
    "squality": "SQuALITY: short stories. Wang et al. 2022. CC BY 4.0.",
    "klexikon_de": "Klexikon: German encyclopedia articles. Aumiller and Gertz 2022. CC BY-SA.",
    "us_bills": "US bills with their Congressional Research Service summaries. US Congress. Public domain.",
    "patents": "Patent descriptions and abstracts, from Pap2Pat. Knappich et al. 2025. CC BY 4.0.",
    "gov_reports": "CRS and GAO reports, some via GovReport. Huang et al. 2021. US government works.",
    "aci_bench": "ACI-Bench: acted doctor visits and their notes. Yim et al. 2023. CC BY 4.0.",
    "wikipedia_en": "Articles and their lead sections, by Wikipedia's contributors. CC BY-SA.",
    "vcsum_zh": "VCSum: Chinese meeting segments. Wu et al. 2023. MIT.",
}
NOTES = """This is the filter that ships with sumkit. Rebuild it with `python benchmarks/built_in_filter.py`.
Besides these pairs it saw excerpts of them, and Wikipedia's articles with their lead sections put back and
made-up summaries drawn from their openings. docs/performance.md has its results. It has seen English, German
and Chinese. In other languages it relies on counts and positions within the document.

### Credits

""" + "\n".join(f"- `{name}`: {credit}" for name, credit in CREDITS.items())

# Posts teach the most about short, everyday writing. The two sets of dialogues carry over to little else.
WEIGHTS = {"reddit_tldr": 2.5, "vcsum_zh": 0.7, "aci_bench": 0.7}
SHORT = (2500, 9000)  # characters, as in a news story or a post
_LETTERS = string.ascii_lowercase
_CIPHER = str.maketrans(_LETTERS, _LETTERS[13:] + _LETTERS[:13])


def excerpt(row, draw):
    """Lines from the middle, so that the model does not take every short text for a post or for news."""
    text, length = row["document"], draw.randint(*SHORT)
    start = text.find("\n", draw.randint(500, len(text) - length)) + 1
    return first_lines(text[start:], length), row["summary"]


def front_loaded(row, draw):
    """An article under its lead section. It opens with its point as news does, which no open corpus has."""
    text = first_lines(f"{row['summary']}\n\n{row['document']}", draw.randint(*SHORT))
    sentences, chosen, words = peers.sentences_of(text), [], 0
    for sentence in sentences:
        if draw.random() < 0.01 + 0.7 * math.exp(-words / 100):
            chosen.append(sentence)
        words += len(sentence.split())
    return text, " ".join(chosen or sentences[:1])


def foreign(*texts):
    """The texts in a made-up language without capitals, where only counts and positions tell the genre."""
    return [text.lower().translate(_CIPHER) for text in texts]


def first_lines(text, length):
    return text[:length] + text[length:].partition("\n")[0]


@cache
def answers():
    """What QMSum's authors wrote about each meeting's topics. Its summaries alone name few decisions."""
    queries, found = corpus("qmsum_queries/train"), defaultdict(list)
    for meeting, answer in zip(queries["meeting"], queries["answer"], strict=True):
        found[meeting].append(answer)
    return found


def example(name, row):
    draw, weight, variants = random.Random(row["document"]), WEIGHTS.get(name, 1), []

    def add(text, summary, share):
        variants.append(replace(label(text, summary), weight=weight * share))

    if len(row["document"]) > SHORT[1] + 500 and draw.random() < 0.4:
        pair = excerpt(row, draw)
        add(*(foreign(*pair) if draw.random() < 0.1 else pair), 0.6)
    if name == "wikipedia_en":
        add(*front_loaded(row, draw), 0.8)
        add(*foreign(*front_loaded(row, draw)), 0.25)
    summaries = [row["summary"], *(answers()[row["id"]] if name == "qmsum" else ())]
    labelled = label(row["document"], "\n".join(summaries))
    usable = tuple(variant for variant in variants if variant.in_summary.sum() > 10)
    return replace(labelled, weight=weight, variants=usable)


@cache
def domain(name):
    """The corpus's examples, one for each distinct document, and its line in the card."""
    columns = corpus(f"{name}/train")
    rows = [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]
    examples = [example(name, row) for row in {row["document"]: row for row in rows}.values()]
    return examples, TrainingSet(f"{name}/train", len(rows), len(examples), 0)


def build(folder, names):
    domains, sources = zip(*map(domain, names), strict=True)
    train_coverage(domains).save(folder)
    card = filter_card(FilterTraining(folder, list(sources), [], None, 0), NOTES)
    (folder / "README.md").write_text(card, encoding="utf-8")


def cached(title, train):
    """The folder that `train` fills, which is done again once the built-in filter is newer."""
    folder, built_in = Path(__file__).parent / ".cache" / title, BUILT_IN / "filter.safetensors"
    weights = folder / built_in.name
    if not weights.exists() or weights.stat().st_mtime < built_in.stat().st_mtime:
        folder.mkdir(parents=True, exist_ok=True)
        train(folder)
    return str(folder)


def unseen_by(name):
    """A scorer made like the built-in one that has never seen the corpus."""
    if name not in CREDITS:
        return "coverage"
    return cached(f"without-{name}", partial(build, names=[other for other in CREDITS if other != name]))


def trained_on(name):
    """A scorer made as `sumkit train filter` makes one, from all of the corpus's training part alone."""

    def train(folder):
        columns = corpus(f"{name}/train")
        pairs = dict(zip(columns["document"], columns["summary"], strict=True))
        train_coverage([[label(*pair) for pair in pairs.items()]]).save(folder)

    return cached(f"only-{name}", train)


if __name__ == "__main__":
    build(BUILT_IN, CREDITS)
