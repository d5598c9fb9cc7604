"""The filters beside their peers. Run a part, or all: seen, unseen, trained, query, structure, extracts."""

import sys
import tempfile

import numpy as np
import peers
from built_in_filter import CREDITS, trained_on, unseen_by
from harness import command, corpus, corpus_path, long_pairs, print_table, seconds, with_interval
from lexrank import lexrank_scores

import sumkit
from sumkit.filtering.choosing import Chooser
from sumkit.filtering.coverage.model import built_in_model
from sumkit.filtering.document import Document
from sumkit.filtering.reading import parse_document
from sumkit.filtering.retention import Oracle, retention
from sumkit.text import Texts, split_sentences, split_words
from sumkit.text.tokens import token_counter

NEWS = ["cnndm", "dailymail", "xsum", "mlsum_es", "orangesum_fr"]
SHORT_AND_UNSEEN = [*NEWS, "easc_ar", "wikihow", "wikihow_ja", "reddit_tifu"]
NEVER_TRAINED_ON = [*SHORT_AND_UNSEEN, "multi_news", "arxiv", "pubmed", "sumpubmed", "uk_judgments"]
SHORT = ["reddit_tldr", "us_bills", "aci_bench", *SHORT_AND_UNSEEN]
BUDGETS = {
    "wikihow/validation": 256,
    "reddit_tldr/validation": 256,
    "sumpubmed/validation": 512,
    "scisummnet/validation": 512,
    "wikihow/test": 256,
    "pubmed/test": 512,
    "qmsum/test": 512,
    "cnndm/test": 512,
}


def pairs(split):
    """The first 200 documents of over twice the budget."""
    return long_pairs(split, 2 * BUDGETS[split], 200)


def retained(scorer, documents, summaries, budget, **options):
    kept = sumkit.Filter(scorer, gap=None).select_many(documents, budget=budget, **options)
    return score([selection.text for selection in kept], summaries)


def score(kept, summaries):
    return 100 * retention(kept=kept, references=summaries)


def at_both_budgets(name):
    """For the small and the large budget: it, and held-out documents of over twice as many tokens."""
    split = "validation" if name in ("reddit_tldr", "scisummnet", "sumpubmed") else "test"
    budgets, most = ((128, 384), 150) if name in SHORT else ((256, 1024), 60)
    return [(budget, *long_pairs(f"{name}/{split}", 2 * budget, most)) for budget in budgets]


def seen():
    """The built-in filter beside one trained on each of its corpora alone."""

    def row(name):
        cells = [name]
        for budget, documents, summaries in at_both_budgets(name):
            ours, alone = (retained(s, documents, summaries, budget) for s in ("coverage", trained_on(name)))
            cells += [budget, len(documents), ours.mean(), alone.mean(), with_interval(ours - alone)]
        return cells

    print_table(
        ["corpus", *["budget", "documents", "built-in", "alone", "difference"] * 2], map(row, CREDITS)
    )


def unseen():
    """Every corpus, with a filter that was trained without it."""
    gains = []

    def row(name):
        cells = [name]
        for budget, documents, summaries in at_both_budgets(name):
            ours = retained(unseen_by(name), documents, summaries, budget)
            others = {rival: retained(rival, documents, summaries, budget) for rival in ("lead", "random")}
            split = map(peers.sentences_of, documents)
            others["LexRank"] = score([peers.fill(s, lexrank_scores(s), budget) for s in split], summaries)
            best = max(others, key=lambda rival: others[rival].mean())
            gains.append((ours - others[best]).mean())
            rival = f"{best} {others[best].mean():.1f}"
            cells += [budget, len(documents), rival, ours.mean(), with_interval(ours - others[best])]
        return cells

    header = ["corpus", *["budget", "documents", "best other", "sumkit", "gain"] * 2]
    print_table(header, map(row, [*CREDITS, *NEVER_TRAINED_ON]))
    small, large = np.reshape(gains, (-1, 2)).mean(axis=0)
    print(f"\nMean gain: {small:+.2f} at the small budget, and {large:+.2f} at the large.")


def trained():
    def row(name):
        split = f"{name}/validation"
        (documents, summaries), budget = pairs(split), BUDGETS[split]
        with tempfile.TemporaryDirectory() as folder:
            wall, megabytes = command("train", "filter", corpus_path(f"{name}/train"), "-o", folder)
            means = [
                retained(s, documents, summaries, budget).mean() for s in ("lead", unseen_by(name), folder)
            ]
        best = [
            sumkit.Filter(Oracle(summary), gap=None).select(text, budget=budget).text
            for text, summary in zip(documents, summaries, strict=True)
        ]
        return [split, budget, *means, score(best, summaries).mean(), wall, round(megabytes)]

    header = ["same domain", "budget", "lead", "unseen", "trained", "oracle", "training, s", "MB"]
    print_table(header, map(row, ["wikihow", "reddit_tldr", "sumpubmed", "scisummnet"]))


def query():
    meetings, asked = corpus("qmsum/test"), corpus("qmsum_queries/test")
    text_of = dict(zip(meetings["id"], meetings["document"], strict=True))
    documents, queries, answers = [text_of[key] for key in asked["meeting"]], asked["query"], asked["answer"]

    def row(budget):
        plain, ours = (
            retained(built_in_model(), documents, answers, budget, query=q) for q in (None, queries)
        )
        bm25 = score([peers.bm25(*pair, budget) for pair in zip(documents, queries, strict=True)], answers)
        return [budget, len(queries), plain.mean(), bm25.mean(), ours.mean(), with_interval(ours - bm25)]

    print_table(["budget", "queries", "no query", "BM25", "sumkit", "over BM25"], map(row, [256, 512, 1024]))


def structure():
    """What the structure rules cost: the same filter on bare sentences, with no format read."""
    chooser = Chooser(built_in_model(), token_counter())

    def bare(text):
        texts = Texts([text])
        sentences = split_sentences(texts)
        count = len(sentences)
        roles, requires = np.zeros(count, np.int64), np.full((count, 3), -1)
        return Document(
            texts, split_words(texts).stemmed(), sentences, roles, requires, np.ones(count), sentences.offsets
        )

    def row(split):
        (documents, summaries), budget = pairs(split), BUDGETS[split]

        def keep(read):
            return [chooser.choose(read(text), budget).packed.text for text in documents]

        without, with_rules = (score(keep(read), summaries) for read in (bare, parse_document))
        speed = seconds(lambda: keep(bare), 3) / seconds(lambda: keep(parse_document), 3)
        return [split, without.mean(), with_rules.mean(), with_interval(with_rules - without), f"{speed:.0%}"]

    splits = ["wikihow/test", "reddit_tldr/validation", "pubmed/test", "qmsum/test", "cnndm/test"]
    print_table(["data", "bare sentences", "with structure", "difference", "speed kept"], map(row, splits))


def extracts():
    """Extractive summaries of wikihow/test."""
    test = corpus("wikihow/test")
    with tempfile.TemporaryDirectory() as folder:
        sumkit.train_filter(corpus_path("wikihow/train"), folder, holdout=0)
        systems = {
            name: list(
                map(str, sumkit.Summarizer("extractive", scorer=scorer).summarize_many(test["document"]))
            )
            for name, scorer in (("built-in filter", "coverage"), ("trained filter", folder))
        }
    print(sumkit.evaluate(test, systems, lead=True, copying=False).to_markdown())


if __name__ == "__main__":
    parts = {part.__name__: part for part in (seen, unseen, trained, query, structure, extracts)}
    for part in sys.argv[1:] or parts:
        parts[part]()
