"""A short text beside the documents that it comes from, with each sentence linked to its sources."""

import re
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import accumulate
from pathlib import PurePath
from typing import Any, NamedTuple

from sumkit.documents.decoding import replace_surrogates
from sumkit.reports.folds import excerpt, folded
from sumkit.reports.highlight import Highlight
from sumkit.reports.page import data_name, render_page

_THINNEST_BAR = 0.003  # of the strip's width


class Citation(NamedTuple):
    document: Any  # a key of `SourcedText.documents`
    start: int
    end: int
    place: str  # such as "page 3, Ana". The page adds the document's name.


class Statement(NamedTuple):
    """A sentence of the short text. One that is `captioned` is followed by its places and its `problem`."""

    start: int
    end: int
    citations: Sequence[Citation]
    note: str = ""  # shown on hovering
    problem: str | None = None
    missing: Sequence[str] = ()  # its words that the problem is about
    captioned: bool = True


@dataclass(frozen=True)
class SourcedText:
    heading: str
    text: str
    statements: Sequence[Statement]  # in order
    documents: Mapping[Any, str]  # by name or index. A single one has the name None.


def sourced_page(
    sourced: SourcedText,
    *,
    title: str,
    facts: Sequence[tuple[str, str]],
    signature: str,
    query: str | None = None,
    notes: Sequence[str] = (),
    appendices: Sequence[tuple[str, str]] = (),
) -> str:
    """`facts` are (value, label) pairs, and `appendices` are (heading, text) pairs, which start closed."""
    names = _shown_names(list(sourced.documents))
    marks: dict[Any, list[Highlight]] = {key: [] for key in names}
    for index, statement in enumerate(sourced.statements):
        kind = "closest" if statement.problem else "kept"
        for number, cited in enumerate(statement.citations):
            mark = Highlight(cited.start, cited.end, kind, f"{index}.{number}", statement.note)
            marks[cited.document].append(mark)
    *starts, total = accumulate(map(len, sourced.documents.values()), initial=0)
    origins, total = dict(zip(names, starts, strict=True)), max(total, 1)
    unread = [
        f"Not read{f' in {names[key]}' if names[key] else ''}: {part}."
        for key, text in sourced.documents.items()
        for part in getattr(text, "unread", ())
    ]
    page = render_page(
        "sourced.html",
        title=title,
        scripts=("sourced.js",),
        facts=facts,
        query=query,
        notes=[*notes, *unread],
        heading=sourced.heading,
        has_problems=any(statement.problem for statement in sourced.statements),
        blocks=list(_blocks(sourced, names)),
        documents=[
            {"name": names[key], "stretches": folded(text, marks[key]), "origin": origins[key]}
            for key, text in sourced.documents.items()
        ],
        total=total,
        borders=starts[1:],
        bars=list(_bars(sourced, names, origins, total)),
        appendices=appendices,
        signature=signature,
    )
    return replace_surrogates(page)[0]


def _shown_names(keys: list[Any]) -> dict[Any, str]:
    """Without local paths, but with as many folders as tell two files apart."""
    if keys == list(range(len(keys))):
        return {key: f"Text {key + 1}" for key in keys}
    names = {key: "" if key is None else data_name(str(key)) for key in keys}
    paths = {key: PurePath(str(key)).parts for key in keys}
    for depth in range(2, max(map(len, paths.values()), default=0) + 1):
        if len(set(names.values())) < len(keys):
            names = {key: str(PurePath(*parts[-depth:])) for key, parts in paths.items()}
    return names


def _place(cited: Citation, names: Mapping[Any, str]) -> str:
    return ", ".join(filter(None, [names[cited.document], cited.place]))


def _bars(
    sourced: SourcedText, names: Mapping[Any, str], origins: Mapping[Any, int], total: int
) -> Iterator[dict[str, Any]]:
    for index, statement in enumerate(sourced.statements):
        for number, cited in enumerate(statement.citations):
            width = max(cited.end - cited.start, total * _THINNEST_BAR)
            yield {
                "x": round(min(origins[cited.document] + cited.start, total - width), 1),
                "width": round(width, 1),
                "link": f"{index}.{number}",
                "place": _place(cited, names),
                "has_problem": bool(statement.problem),
            }


def _blocks(sourced: SourcedText, names: Mapping[Any, str]) -> Iterator[dict[str, Any]]:
    """The short text, cut after each sentence that has a caption."""
    text, done, marks = sourced.text, 0, []
    for index, statement in enumerate(sourced.statements):
        kind = "statement fault" if statement.problem else "statement"
        marks.append(Highlight(statement.start, statement.end, kind, str(index), statement.note))
        for words in statement.missing:
            # Not \b, which finds no edge in scripts without spaces.
            edge = "[0-9]" if words[:1].isdigit() else "[A-Za-z]"
            whole = re.compile(f"(?<!{edge}){re.escape(words)}(?!{edge})")
            found = whole.finditer(text, statement.start, statement.end)
            marks += [Highlight(*match.span(), "missing") for match in found]
        if statement.captioned:
            places: dict[str, str] = {}
            for number, cited in enumerate(statement.citations):
                places.setdefault(_place(cited, names), f"{index}.{number}")
            yield {
                "html": excerpt(text, _after_blanks(text, done), statement.end, marks),
                "places": places,
                "problem": statement.problem,
            }
            done, marks = statement.end, []
    if not done or text[done:].strip():
        yield {
            "html": excerpt(text, _after_blanks(text, done), len(text), marks),
            "places": {},
            "problem": "",
        }


def _after_blanks(text: str, position: int) -> int:
    """Past the space or the line breaks at a cut. Indentation stays."""
    blanks = re.compile(r"\s*\n| *").match(text, position)
    return blanks.end() if blanks and position else position
