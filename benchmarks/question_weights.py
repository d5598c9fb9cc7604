"""Fits the weights of the signals that rank sentences for a query, and prints them for `answers.py`.

A softmax over each text's sentences learns to pick those with the answer. No test split is read.
"""

import numpy as np
from harness import corpus
from scipy.optimize import minimize

from sumkit.filtering.coverage.model import built_in_model
from sumkit.filtering.coverage.statistics import COMMONNESS
from sumkit.filtering.coverage.terms import find_terms, terms_shared_with
from sumkit.filtering.questions.answers import kinds_of_text
from sumkit.filtering.questions.matching import match
from sumkit.filtering.questions.signals import Signals, find_signals
from sumkit.filtering.reading import parse_documents

# The penalty on the shared weights, and on how far those of each kind of text differ from them.
RIDGE = 0.002
MEETING_STEP, MEETING_TARGETS = 7, 5


def rows(name):
    columns = corpus(name)
    return [dict(zip(columns, values, strict=True)) for values in zip(*columns.values(), strict=True)]


def examples():
    """Each has a weight, a question, its texts, and what marks an answer: quotations, or free text."""
    for row in rows("qa_hotpot/validation") + rows("qa_nq20/validation"):
        titled = [f"{title}\n{text}" for title, text in zip(row["titles"], row["passages"], strict=True)]
        gold = [row["passages"][index] for index in row["gold"]]
        for weight, texts in ((1, titled), (0.5, row["passages"])):
            yield weight, row["question"], texts, (row.get("evidence") or [], gold, row["answers"])
    for row in rows("qa_qasper/validation"):
        marks = (row["evidence"], [], []) if row["evidence"] else " ".join(row["answers"])
        yield 1.5, row["question"], [row["document"]], marks
    meetings = {row["id"]: row["document"] for row in rows("qmsum/train")}
    for row in rows("qmsum_queries/train")[::MEETING_STEP]:
        yield 1, row["query"], [meetings[row["meeting"]]], row["answer"]


def targets(document, terms, commonness, marks):
    if isinstance(marks, str):
        shared = terms_shared_with(terms, marks) * (1.1 - commonness)
        overlap = np.bincount(terms.owners, shared[terms.members], len(document)) / np.sqrt(
            document.sizes + 20
        )
        return overlap**2 * (overlap >= np.sort(overlap)[-MEETING_TARGETS:][0])
    evidence, gold, answers = marks
    sentences = [document.text[start:end] for start, end in document.units.local(document.texts, 0)]
    quoted = np.array([len(text) > 25 and any(text in quote for quote in evidence) for text in sentences])
    answering = np.array(
        [
            any(text in passage for passage in gold) and any(one.lower() in text.lower() for one in answers)
            for text in sentences
        ]
    )
    return quoted / max(quoted.sum(), 1) + answering / max(answering.sum(), 1)


def described():
    """For each example, its sentences' features and their shares of its weight."""
    statistics = built_in_model().statistics
    for weight, query, texts, marks in examples():
        document = parse_documents(texts)
        terms = find_terms(document)
        commonness = statistics.look_up(terms.hashes)[:, COMMONNESS]
        wanted = targets(document, terms, commonness, marks)[document.is_content]
        matches = match(document, terms, statistics, query)
        if wanted.sum() and matches.held.any():
            signals = np.array(find_signals(document, terms, matches, query)[0]).T
            # A long sentence holds more answers but costs more. This column takes that up, and is dropped.
            features = np.column_stack([signals, np.log(document.sizes + 3)])[document.is_content]
            by_kind = [features * share for share in kinds_of_text(document)]
            yield np.hstack([features, *by_kind]), weight * wanted / wanted.sum()


def fit(groups):
    features, wanted = np.vstack([one for one, _ in groups]), np.concatenate([one for _, one in groups])
    sizes, weights = np.array([(len(one), one.sum()) for _, one in groups]).T
    sizes, observed = sizes.astype(int), wanted @ features

    def loss(coefficients):
        odds = np.exp(features @ coefficients)
        totals = np.add.reduceat(odds, sizes.cumsum() - sizes)
        value = (weights @ np.log(totals) - observed @ coefficients) / weights.sum()
        slope = ((odds * np.repeat(weights / totals, sizes)) @ features - observed) / weights.sum()
        return value + RIDGE * coefficients @ coefficients / 2, slope + RIDGE * coefficients

    return minimize(loss, np.zeros(features.shape[1]), jac=True, method="L-BFGS-B", tol=1e-6).x.reshape(4, -1)


if __name__ == "__main__":
    shared, *changes = fit(list(described()))
    for name, weights in zip(Signals._fields, (shared + changes).T.round(1).tolist(), strict=False):
        if name != "section":
            print(f'    "{name}": {tuple(weights)},')
