"""Made-up pairs of nonsense words, for the audit, clean and split tests."""

import random
from itertools import product

import pytest

WORDS = ["".join(letters) for letters in product("bdgklmnprt", "aiou", "bdgklmnprt", "aou")]


@pytest.fixture
def pairs():
    """pairs(n) gives n sound rows, whose summaries copy part of a sentence and add some words."""

    def make(count, name="a"):
        rng, rows = random.Random(name), []
        for i in range(count):
            sentences = [rng.choices(WORDS, k=12) for _ in range(10)]
            summary = rng.choice(sentences)[: rng.randint(3, 12)] + rng.choices(WORDS, k=rng.randint(0, 8))
            document = " ".join(" ".join(words).capitalize() + "." for words in sentences)
            rows.append({"id": f"{name}{i}", "document": document, "summary": " ".join(summary)})
        return rows

    return make


@pytest.fixture
def planted(pairs):
    """Two splits with every kind of fault. A faulty row's id says what is wrong with it."""
    train, spare = pairs(20), pairs(12, "spare")
    faults = {
        "no-document": {"document": " … "},
        "no-summary": {"summary": None},
        "same": {"summary": spare[2]["document"].upper()},
        "long": {"summary": pairs(1, "other")[0]["document"] + " More."},
        "swapped": {"document": spare[4]["document"][:60], "summary": spare[4]["document"]},
        "copy": {"document": train[1]["document"].replace(". ", ".\n").lower()},
        "edited": {"document": f"Breaking news. {train[2]['document'][:-20]}"},
        "number": {"summary": "It cost 1,200 crowns."},
        **{f"canned-{i}": {"summary": "Click here to read more."} for i in range(3)},
    }
    train += [row | change | {"id": name} for row, (name, change) in zip(spare, faults.items(), strict=False)]
    leaked = spare[-1] | {"id": "leaked", "document": train[3]["document"] + " Updated at noon."}
    return {"train": train, "test": [*pairs(10, "b"), leaked]}
