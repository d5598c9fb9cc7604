"""`sumkit.evaluate`: score named systems on one dataset, compare them, and write the tables and the page."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from sumkit.errors import InputError
from sumkit.evaluation.inputs import join, listed_sources, name_systems, open_data, usual_system
from sumkit.evaluation.pairing import listed
from sumkit.evaluation.results import Results
from sumkit.evaluation.run import CorpusMeasure, run_evaluation
from sumkit.evaluation.scoring import LEAD, ORACLE, Scoring
from sumkit.evaluation.tables import all_tables, tidy_table, write_rows_csv
from sumkit.jobs.runner import open_runner
from sumkit.measures.continuity import Continuity
from sumkit.measures.extractivity import Extractivity
from sumkit.measures.rouge import Rouge, SentenceRule
from sumkit.options import PathLike
from sumkit.outputs import atomic_folder
from sumkit.reports import tables
from sumkit.text import WordRule


class Evaluation(Results):
    """The results, and the forms that they are printed and saved in."""

    def __repr__(self) -> str:
        return self.to_text()

    def to_text(self, *, width: int | None = None, color: bool = False) -> str:
        parts = [tables.to_terminal(table, width=width, color=color) for table in all_tables(self)]
        return "\n".join([*parts, f"Signature: {self.signature}\n"])

    def to_markdown(self) -> str:
        return "\n".join([*map(tables.to_markdown, all_tables(self)), f"Signature: `{self.signature}`\n"])

    def to_latex(self) -> str:
        top = f"% Needs \\usepackage{{booktabs,graphicx}}.\n% Signature: {self.signature}\n"
        return "\n".join([top, *map(tables.to_latex, all_tables(self))])

    def to_csv(self) -> str:
        """A row for each system and measure."""
        return tables.to_csv(tidy_table(self))

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False, indent=2, allow_nan=False) + "\n"

    def to_html(self) -> str:
        from sumkit.evaluation.page import evaluation_page

        return evaluation_page(self)

    def save(self, folder: PathLike) -> None:
        """Write report.html, results.json, tables.md, tables.tex, scores.csv, rows.csv and rows.parquet."""
        import pyarrow.parquet as pq

        forms = {
            "report.html": self.to_html,
            "results.json": self.to_json,
            "tables.md": self.to_markdown,
            "tables.tex": self.to_latex,
            "scores.csv": self.to_csv,
        }
        with atomic_folder(folder, inputs=self.inputs) as temporary:
            for name, form in forms.items():
                (temporary / name).write_bytes(form().encode())
            with (temporary / "rows.parquet").open("wb") as file:
                pq.write_table(self.rows.replace_schema_metadata({"signature": self.signature}), file)
            with (temporary / "rows.csv").open("wb") as file:
                write_rows_csv(self, file)


def evaluate(
    data: Any,
    predictions: Mapping[str, Any] | Sequence[PathLike] | PathLike = (),
    *,
    references: Sequence[PathLike] | PathLike = (),
    baseline: str | None = None,
    lead: bool = False,
    oracle: bool = False,
    copying: bool = True,
    bertscore: bool | str = False,
    layer: int | None = None,
    idf: bool = False,
    rescale: bool = True,
    stem: bool = True,
    words: WordRule = "unicode",
    sentences: SentenceRule = "auto",
    language: str | None = None,
    seed: int = 0,
    output: PathLike | None = None,
    document_column: str | None = None,
    summary_column: str | None = None,
    id_column: str | None = None,
    limit: int | None = None,
    skip_bad_rows: bool = False,
    config: str | None = None,
    split: str | None = None,
    workers: int | None = None,
    ray: str | None = None,
) -> Evaluation:
    """Score each system's summaries of `data`, and test each against `baseline` (the first, if not named).

    `predictions` maps each system's name to a column, a file, a list of texts, a dict from id to text or a
    frame. `references` names columns or files to use in place of the summary column; each row scores against
    its best. `lead` and `oracle` add those built-in systems, and `bertscore` may name a model.
    With `output`, the result is also saved to that folder.
    """
    if seed < 0:
        raise InputError(f"The seed is {seed}. Give a whole number, 0 or more.")
    if output is not None and Path(output).is_file():
        raise InputError(f"{output} is a file, but an evaluation is saved to a folder. Choose another name.")
    if not bertscore and (idf or not rescale or layer is not None):
        raise InputError("--layer, --idf and --no-rescale are BERTScore's settings. Add --bertscore.")
    rouge = Rouge(stem=stem, words=words, sentences=sentences, language=language)

    source = open_data(data, limit=limit, skip_bad_rows=skip_bad_rows, config=config, split=split)
    systems = name_systems(predictions) or usual_system(source)
    built_in = (LEAD,) * lead + (ORACLE,) * oracle
    if not systems and not built_in:
        raise InputError(
            f"There is nothing to score. Name each system's column or file with --predictions. "
            f"The columns of {source.name} are {listed(source.column_names, 50)}."
        )
    baseline = _checked_baseline([*systems, *built_in], baseline)
    joined, layout = join(
        source,
        systems,
        listed_sources(references),
        document_column=document_column,
        summary_column=summary_column,
        id_column=id_column,
        limit=limit,
        skip_bad_rows=skip_bad_rows,
        with_documents=copying or bool(built_in),
    )
    if built_in and not layout.document:
        raise InputError(
            f"{built_in[0]} is made from documents, but {source.name} has none. See --document-column."
        )
    # rouge-score's rule is for matching that package, and would blind the other measures to most scripts.
    rule: WordRule = "unicode" if words == "rouge-score" else words
    copying = copying and layout.document is not None
    scoring = Scoring(
        layout, rouge, Extractivity(rule), Continuity(0.6, stem, rule, language), copying, built_in
    )
    measure = _bertscore(bertscore, layer=layer, idf=idf, rescale=rescale) if bertscore else None
    settings: dict[str, Any] = {"baseline": baseline, "seed": seed, "corpus_measure": measure}
    with open_runner(workers, ray, output) as runner:
        results = run_evaluation(source, joined, scoring, list(systems), runner=runner, **settings)
        evaluation = Evaluation(**vars(results))
        if output is not None:
            evaluation.save(output)
    return evaluation


def _checked_baseline(names: list[str], baseline: str | None) -> str:
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(
            f"{repeated[0]!r} is the name of a built-in system. Give yours another, as NAME=SOURCE."
        )
    if baseline is not None and baseline not in names:
        raise InputError(
            f"The baseline {baseline!r} is not a system. Choose from {', '.join(map(repr, names))}."
        )
    return names[0] if baseline is None else baseline


def _bertscore(model: bool | str, **settings: Any) -> CorpusMeasure:
    from sumkit.measures.bertscore import DEFAULT_MODEL, bertscore_systems

    settings["model"] = DEFAULT_MODEL if model is True else model
    return lambda systems, references: bertscore_systems(systems=systems, references=references, **settings)
