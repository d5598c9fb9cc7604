"""Checking the texts and queries that a caller gives, for filtering and summarizing alike."""

from collections.abc import Iterable, Mapping
from typing import Any

from sumkit.documents.decoding import replace_surrogates
from sumkit.errors import InputError

MOST_CHARACTERS = 50_000_000


def checked_text(text: object, name: str) -> str:
    if not isinstance(text, str):
        raise InputError(f"{name} is {type(text).__name__}, not a string.")
    if len(text) > MOST_CHARACTERS:
        raise InputError(
            f"{name} has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. Split it into parts."
        )
    return text


def with_queries(texts: Any, query: Any, method: str) -> tuple[list[str], list[str | None]]:
    """The texts as a list, and a query or None for each. `method` is the one that takes a single text."""
    if isinstance(texts, str | Mapping) or hasattr(texts, "columns") or not isinstance(texts, Iterable):
        raise InputError(
            f"{method}_many takes a list of texts, not {type(texts).__name__}. "
            f"Use {method} for one, or {method}_across for a dict."
        )
    texts = texts.to_pylist() if hasattr(texts, "to_pylist") else list(texts)
    queries = [query] * len(texts) if query is None or isinstance(query, str) else list(query)
    if len(queries) != len(texts):
        raise InputError(
            f"There are {len(texts)} texts but {len(queries)} queries. Give one, or one for each."
        )
    for number, text in enumerate(texts, 1):
        checked_text(text, f"Text {number}" if len(texts) > 1 else "The text")
    return texts, [
        None if query is None else replace_surrogates(checked_text(query, "The query"))[0].strip() or None
        for query in queries
    ]
