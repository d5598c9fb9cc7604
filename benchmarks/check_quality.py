"""The checker beside its peers. Run one part, or all: lexical, sources, labels, peers, negation, length.

Parts measure on the test halves. Put `validation` first to tune. With SUMKIT_SCORES naming a folder, model
scores and their CPU time are kept there, so a stopped run resumes.
"""

import os
import pickle
import random
import re
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np
from harness import corpus, print_table
from planted import cut, fuse, negate, plant_address, plant_name, plant_number, reword, sentences_of
from scipy.stats import rankdata

import sumkit
from sumkit.checking.checker import Checker
from sumkit.checking.options import DEFAULT_MODEL
from sumkit.checking.scores import support_columns
from sumkit.models.entailment import EntailmentModel

SETS = ("qags", "summeval", "summedits", "diasumfact", "ragtruth")
# The most summaries of each label from each set.
LABELS_SAMPLE = 120
PEERS_SAMPLE = dict.fromkeys(SETS, 25) | {"ragtruth": 15}  # Its summaries are the longest by far.
CHUNK_TOKENS = 350
PREAMBLE = re.compile(r"\A.*summary.*:\s+")  # "Here is the summary in 80 words:" is no place for a plant.


def labelled(name, half, most=None):
    """Documents, summaries and labels: a seeded sample with up to `most` of each label."""
    columns = corpus(f"faith_{name}/{half}")
    order = random.Random(0).sample(range(len(columns["faithful"])), len(columns["faithful"]))
    rows = [
        row for label in (0, 1) for row in [row for row in order if columns["faithful"][row] == label][:most]
    ]
    documents, summaries, labels = (
        [columns[key][row] for row in rows] for key in ("document", "summary", "faithful")
    )
    return documents, summaries, np.array(labels) == 1


def auc(labels, scores):
    return (rankdata(scores)[labels].mean() - (labels.sum() + 1) / 2) / (~labels).sum()


def passes(summaries):
    return np.array([all(sentence.supported for sentence in sentences) for sentences in summaries])


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), time.process_time() - start


def kept(name, work, *arguments):
    if "SUMKIT_SCORES" not in os.environ:
        return work(*arguments)
    file = Path(os.environ["SUMKIT_SCORES"], name)
    if not file.exists():
        file.write_bytes(pickle.dumps(work(*arguments)))
    return pickle.loads(file.read_bytes())


def ready_checker():
    checker = Checker()
    checker.check_many(["The road is shut."], ["The road closed."])
    return checker


def word_overlap(documents, summaries):
    """The share of the summary's word pairs that its document has."""
    novel = sumkit.extractivity(documents=documents, summaries=summaries).columns["novel_2grams"]
    return 1 - np.nan_to_num(novel, nan=1)


def with_mean(rows):
    done = []
    for row in rows:
        done.append(row[2:])
        yield [*row[:2], *(f"{value:.3f}" for value in row[2:])]
    yield ["mean", "", *(f"{value:.3f}" for value in np.mean(done, axis=0))]


def labels(half):
    checker = ready_checker()

    def row(name):
        documents, summaries, faithful = labelled(name, half, LABELS_SAMPLE)
        ours = kept(f"labels {name} {half}", checker.check_many, documents, summaries)
        lexical = Checker("lexical").check_many(documents, summaries)
        scores = [
            word_overlap(documents, summaries),
            *(support_columns(found)["support"] for found in (lexical, ours)),
        ]
        passed = passes(ours)
        balanced = (passed[faithful].mean() + (~passed[~faithful]).mean()) / 2
        verdicts = [sentence.supported for row in faithful.nonzero()[0] for sentence in ours[row]]
        alarms = [1 - passed[faithful].mean(), 1 - np.mean(verdicts)]
        return [name, len(faithful), *(auc(faithful, values) for values in scores), balanced, *alarms]

    header = ["set", "summaries", "AUC, word pairs", "AUC, lexical", "AUC, default", "balanced accuracy"]
    print_table([*header, "faithful summaries flagged", "their sentences flagged"], with_mean(map(row, SETS)))


def best_premise_scores(model, premises_of, documents, summaries):
    """Each summary sentence against every premise: the mean over sentences of the best entailment."""
    scores = []
    for document, summary in zip(documents, summaries, strict=True):
        premises, claims = premises_of(document), sentences_of(summary)
        entailed = model.entailment([(premise, claim) for claim in claims for premise in premises])
        scores.append(entailed.reshape(len(claims), -1).max(axis=1))
    return scores


def chunks_of(model, document):
    """Whole sentences, in even chunks of about 350 tokens."""
    sentences = sentences_of(document)
    count = len(model.checkpoint.subwords.plain(document)) // CHUNK_TOKENS + 1
    return [" ".join(part) for part in np.array_split(sentences, min(count, len(sentences)))]


def peers(half):
    checker, model = ready_checker(), EntailmentModel(DEFAULT_MODEL)
    model.entailment([("The road is shut.", "The road closed.")])

    schemes = {"pairs": sentences_of, "chunks": partial(chunks_of, model)}

    def row(name):
        documents, summaries, faithful = labelled(name, half, PEERS_SAMPLE[name])
        found, seconds = kept(f"ours {name} {half}", timed, checker.check_many, documents, summaries)
        aucs, times = [auc(faithful, support_columns(found)["support"])], [seconds]
        for scheme, premises_of in schemes.items():
            work = partial(best_premise_scores, model, premises_of, documents, summaries)
            scores, seconds = kept(f"{scheme} {name} {half}", timed, work)
            aucs += [auc(faithful, list(map(over_sentences, scores))) for over_sentences in (np.mean, np.min)]
            times.append(seconds)
        return [name, len(faithful), *aucs, *np.divide(times, len(faithful))]

    aucs = [f"{peer}, {kind}" for peer in ("all pairs", "chunks") for kind in ("mean", "weakest")]
    times = [f"CPU s, {name}" for name in ("sumkit", "all pairs", "chunks")]
    print_table(["set", "summaries", "AUC, sumkit", *aucs, *times], with_mean(map(row, SETS)))


def lexical(half):
    checker, draw, pairs = Checker("lexical"), random.Random(0), []
    news = corpus(f"cnndm/{half}")
    checker.check_many(news["document"][:50], news["summary"][:50])
    seconds = timed(checker.check_many, news["document"], news["summary"])[1]
    print(f"\n{len(news['document']) / seconds:,.0f} news pairs a CPU second")

    def false_alarms(name):
        documents, summaries, faithful = labelled(name, half)
        passed = passes(checker.check_many(documents, summaries))
        pairs.extend(
            (documents[row], PREAMBLE.sub("", summaries[row])) for row in (faithful & passed).nonzero()[0]
        )
        return [name, faithful.sum(), 1 - passed[faithful].mean(), 1 - passed[~faithful].mean()]

    print_table(
        ["set", "faithful", "faithful flagged", "unfaithful flagged"], with_mean(map(false_alarms, SETS))
    )

    def caught(name, plant):
        changed = [
            (document, plant(document, summary, draw.choice(pairs)[0], draw)) for document, summary in pairs
        ]
        documents, summaries = zip(*(pair for pair in changed if pair[1]), strict=True)
        return [name, len(summaries), f"{1 - passes(checker.check_many(documents, summaries)).mean():.3f}"]

    kinds = {
        "number that the document lacks": plant_number,
        "any other number": lambda _, *others: plant_number("", *others),
        "name": plant_name,
        "address": plant_address,
    }
    print_table(["planted", "summaries", "caught"], (caught(*kind) for kind in kinds.items()))


def sources(half):
    names = [
        f"{name}/{'test' if half == 'test' else 'train'}"
        for name in ("cnndm", "pubmed", "qmsum", "us_bills", "klexikon_de")
    ]

    def row(name):
        cells, draw = [name], random.Random(0)
        for change, count in ((cut, 1), (fuse, 2), (reword, 1)):
            right = cited = total = 0
            for document in corpus(name)["document"][:30]:
                sentences = [
                    text
                    for text in sentences_of(document)
                    if len(text.split()) >= 12 and document.count(text) == 1
                ]
                chosen = [draw.sample(sentences, count) for _ in range(5 * (len(sentences) > 1))]
                written = [change(*texts, draw) for texts in chosen]
                for texts, found in zip(
                    chosen, Checker("lexical").check_many([document] * len(chosen), written), strict=True
                ):
                    spans = {(span.start, span.end) for sentence in found for span in sentence.sources}
                    places = [(at := document.index(text), at + len(text)) for text in texts]
                    right += all(any(start < b and a < end for start, end in spans) for a, b in places)
                    cited, total = cited + len(spans), total + 1
            cells.append(f"{right / total:.3f} ({cited / total:.1f})")
        return cells

    print(
        "\nThe share of sentences whose every true source is cited, and in brackets the spans cited for each."
    )
    print_table(["corpus", "cut", "fused", "reworded"], map(row, names))


def negation(half):
    checker = ready_checker()

    def row(name):
        documents, summaries, faithful = labelled(name, half)
        pairs = [
            (documents[row], text) for row in faithful.nonzero()[0] for text in sentences_of(summaries[row])
        ]
        pairs = random.Random(0).sample(
            usable := sorted({pair for pair in pairs if negate(pair[1])}), min(len(usable), 30)
        )
        documents, sentences = zip(*pairs, strict=True)
        flagged = [
            1 - passes(checker.check_many(documents, texts)).mean()
            for texts in (sentences, list(map(negate, sentences)))
        ]
        return [name, len(pairs), *flagged]

    print_table(["set", "sentences", "flagged as written", 'flagged with a "not"'], with_mean(map(row, SETS)))


def length(half):
    """The same summaries, against their news stories alone and amid other stories."""
    checker, news = ready_checker(), corpus(f"cnndm/{half}")
    documents, summaries = news["document"][:20], news["summary"][:20]
    filler = re.findall(r"\S+\s*", "\n\n".join(news["document"][20:]))

    def padded(words):
        halves = ("".join(filler[row * 7000 :][: words // 2]) for row in range(2 * len(documents)))
        return [f"{next(halves)}\n\n{document}\n\n{next(halves)}" for document in documents]

    def row(texts):
        seconds = timed(checker.check_many, texts, summaries)[1]
        return [f"{np.mean([len(text.split()) for text in texts]):,.0f}", seconds / len(texts)]

    print_table(["words", "CPU s a summary"], map(row, (documents, padded(9400), padded(100_000))))


if __name__ == "__main__":
    parts = {part.__name__: part for part in (lexical, sources, labels, peers, negation, length)}
    for part in [name for name in sys.argv[1:] if name != "validation"] or parts:
        parts[part]("validation" if "validation" in sys.argv else "test")
