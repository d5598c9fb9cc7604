"""A long list of short texts is shared among processes."""

from sumkit import Filter
from sumkit.filtering.choosing import Chooser


def test_processes_give_what_one_thread_gives(prose, monkeypatch):
    texts = [prose(seed % 30, seed) + "\ud83d" * (seed % 7 == 0) for seed in range(90)]
    queries = ["the ferry" if seed % 3 else None for seed in range(90)]
    settings = {"budget": 60, "tokenizer": "words", "query": queries, "keep": "^The storm"}
    sieve = Filter(gap="~")
    expected = [kept.to_dict() for kept in sieve.select_many(texts, workers=1, **settings)]

    for name in ("_TEXTS_PER_PROCESS", "_CHARACTERS_PER_PROCESS", "_BATCH_CHARACTERS"):
        monkeypatch.setattr(f"sumkit.filtering.filter.{name}", 10)
    chosen_here, choose = [], Chooser.choose
    monkeypatch.setattr(Chooser, "choose", lambda *arguments: chosen_here.append(1) or choose(*arguments))
    found = sieve.select_many(texts, workers=2, **settings)
    assert [kept.to_dict() for kept in found] == expected
    assert 0 < len(chosen_here) < sum(kept.text != kept.document for kept in found)
