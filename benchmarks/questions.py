"""How often the answer to a question is in 150 kept words, beside BM25 and a reranker on every sentence.

python benchmarks/questions.py [default] [reranker] [unrelated] [paraphrases] [--split validation] [--most N]
"""

import argparse
import re
import time
from collections import Counter
from pathlib import Path
from typing import NamedTuple

import numpy as np
import peers
from harness import corpus, print_table, with_interval

import sumkit

BUDGET = 150
RERANKER = "cross-encoder/ms-marco-MiniLM-L6-v2"
# Words, and single characters of Chinese and Thai, which have no spaces to count.
_UNSPACED = "\u0e00-\u0e7f\u3000-\u9fff\uff00-\uffef"
_COUNTED = re.compile(f"[{_UNSPACED}]|[^\\s{_UNSPACED}]+")
_TERM = re.compile(f"[{_UNSPACED}]|[^\\W{_UNSPACED}]+")
_BM25_WORD = r"[\w\u0900-\u0963]{2,}"  # Its own pattern cuts Hindi words at their vowel signs.

REPORT = Path(__file__).parents[1] / "examples/harbour-report.md"
# Model-written, to avoid the words of the answering sentence. No weight was fitted on these.
PARAPHRASES = {
    "How long was the road shut?": "47 days",
    "What sound did the worker notice?": "loud crack",
    "Was the metal defective?": "no fault in the steel",
    "Why did no one spot the seepage?": "stopped inspecting",
    "What delayed the lifting equipment?": "storms held it",
    "Which physician covered the cut-off side?": "a doctor and a midwife",
    "How many passengers used the temporary boat?": "3,000 people",
    "Which industries support the local economy?": "cold store, a college",
    "Who inaugurated the structure?": "duchess",
    "What colours has it been painted?": "green, grey",
    "Were the suggestions approved?": "accepted all four",
    "Did electricity consumption increase?": "drew more current",
    "Which animals were recorded?": "porpoises",
    "How far away is the closest alternative route?": "nineteen miles",
    "Where can mistakes be reported?": "corrections may be left",
    "When is the sailing race?": "regatta",
}


class Question(NamedTuple):
    query: str
    titles: list[str]  # empty strings where the set has none
    passages: list[str]
    answers: list[str]

    @property
    def texts(self):
        """Each passage under its title, as a retriever would hand it on."""
        return [f"{title}\n{text}".strip() for title, text in zip(self.titles, self.passages, strict=True)]


def count(text):
    return len(_COUNTED.findall(text))


def normalized(text):
    return f" {' '.join(_TERM.findall(text.lower()))} "


def holds_answer(question, kept):
    kept = normalized(kept)
    return any(normalized(answer) in kept for answer in question.answers)


def questions(name, split):
    """Those whose answer is in the text. For a paper, any of the evidence sentences counts as one."""
    columns = corpus(f"{name.partition(':')[0]}/{split}")
    for values in zip(*columns.values(), strict=True):
        row = dict(zip(columns, values, strict=True))
        passages, answers = row.get("passages") or [row["document"]], row["answers"]
        if "document" in row:
            evidence = [sentence for text in row["evidence"] or () for sentence in peers.sentences_of(text)]
            answers = [sentence for sentence in evidence if len(sentence.split()) > 4]
        answers = [answer for answer in answers if normalized(answer).strip() not in ("yes", "no", "")]
        question = Question(row["question"], row.get("titles") or [""] * len(passages), passages, answers)
        if row.get("language", "") == name.partition(":")[2] and holds_answer(question, " ".join(passages)):
            yield question


def by_sentence(question, score):
    """The peers score each sentence after its title, and pay for the sentence alone."""
    pairs = zip(question.titles, question.passages, strict=True)
    found = [(title, sentence) for title, text in pairs for sentence in peers.sentences_of(text)]
    scores = score(question.query, [f"{title} {sentence}".strip() for title, sentence in found])
    kept, room = [], BUDGET
    for index in np.argsort(-np.asarray(scores), kind="stable"):
        if count(found[index][1]) <= room:
            kept.append(index)
            room -= count(found[index][1])
    return " ".join(found[index][1] for index in sorted(kept))


def bm25(language):
    """bm25s, with the language's Snowball stemmer and stop words. Chinese and Thai add character pairs."""
    import bm25s
    import Stemmer

    def terms(texts):
        if language in ("zh", "th"):
            found = [_TERM.findall(text.lower()) for text in texts]
            return [[*words, *map(str.__add__, words, words[1:], strict=False)] for words in found]
        stemmer = Stemmer.Stemmer(language) if language != "vi" else None
        stop_words = language if language in ("en", "de", "es", "ru") else None
        return bm25s.tokenize(
            texts,
            token_pattern=_BM25_WORD,
            stopwords=stop_words,
            stemmer=stemmer,
            return_ids=False,
            show_progress=False,
        )

    def score(query, texts):
        index = bm25s.BM25()
        index.index(terms(texts), show_progress=False)
        return index.get_scores(terms([query])[0] or ["?"])

    return score


def filtered(sieve, question):
    """Titles and gap marks count against sumkit's budget."""
    return sieve.select_across(question.texts, query=question.query, budget=BUDGET, tokenizer=count).text


def measured(asked, keep):
    """For each question 100 or 0, and the CPU seconds of all."""
    keep(asked[0])
    start = time.process_time()
    kept = list(map(keep, asked))
    return 100.0 * np.array(list(map(holds_answer, asked, kept, strict=True))), time.process_time() - start


def default(split, most):
    def row(name):
        asked = list(questions(name, split))[:most]
        score, sieve = bm25(name.partition(":")[2] or "en"), sumkit.Filter()
        theirs, _ = measured(asked, lambda question: by_sentence(question, score))
        ours, _ = measured(asked, lambda question: filtered(sieve, question))
        return [name, len(asked), theirs.mean(), ours.mean(), with_interval(ours - theirs)]

    languages = Counter(corpus("qa_xquad/test")["language"]) if split == "test" else ()
    names = ["qa_hotpot", "qa_nq20", "qa_qasper", *(f"qa_xquad:{language}" for language in languages)]
    print_table(["data", "questions", "BM25", "sumkit", "difference"], map(row, names))


def reranker(split, most):
    from sumkit.models.reranker import open_reranker

    def row(name):
        asked = list(questions(name, split))[:most]
        score, sieve = open_reranker(RERANKER).scores, sumkit.Filter(reranker=RERANKER)
        theirs, slow = measured(asked, lambda question: by_sentence(question, score))
        ours, fast = measured(asked, lambda question: filtered(sieve, question))
        return [name, len(asked), theirs.mean(), ours.mean(), with_interval(ours - theirs), slow / fast]

    header = ["data", "questions", "on every sentence", "sumkit", "difference", "times as fast"]
    print_table(header, map(row, ["qa_hotpot", "qa_nq20"]))


def unrelated(split, most):
    """How often the result says that nothing bears on the question: on its text, and on another set's."""
    sets = {name: list(questions(name, split))[:most] for name in ("qa_hotpot", "qa_nq20", "qa_qasper")}

    def said(asked, sources):
        select = sumkit.Filter().select_across
        pairs = zip(asked, sources, strict=False)
        kept = [
            select(source.texts, query=one.query, budget=BUDGET, tokenizer=count) for one, source in pairs
        ]
        return 100 * np.mean([not selection.relevant for selection in kept])

    others = {"qa_hotpot": "qa_qasper", "qa_nq20": "qa_hotpot", "qa_qasper": "qa_nq20"}
    rows = (
        [name, said(sets[name], sets[name]), said(sets[name], sets[other])] for name, other in others.items()
    )
    print_table(["questions of", "on their own text, %", "on another text, %"], rows)


def paraphrases(split, most):
    text, score = REPORT.read_text(encoding="utf-8"), bm25("en")
    asked = [Question(query, [""], [text], [answer]) for query, answer in PARAPHRASES.items()]
    theirs, _ = measured(asked, lambda question: by_sentence(question, score))
    ours, _ = measured(asked, lambda question: filtered(sumkit.Filter(), question))
    kept = [sumkit.Filter().select(text, query=one.query, budget=BUDGET, tokenizer=count) for one in asked]
    missed = 100 * np.mean([not selection.relevant for selection in kept])
    print_table(
        ["questions", "BM25", "sumkit", "called unrelated"],
        [[len(asked), theirs.mean(), ours.mean(), missed]],
    )


if __name__ == "__main__":
    parts = {part.__name__: part for part in (default, reranker, unrelated, paraphrases)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", default=list(parts))
    parser.add_argument("--split", default="test")
    parser.add_argument("--most", type=int)
    arguments = parser.parse_args()
    for name in arguments.parts:
        parts[name](arguments.split, arguments.most)
