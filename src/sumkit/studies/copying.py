"""Ge et al.'s section 4: a plain model, one with a copy head, and one trained with copy labels too."""

import numpy as np

from sumkit.copying.labels import check_form
from sumkit.measures.catalogue import named
from sumkit.reports.tables import Cell, Rows, Table, number
from sumkit.studies.config import Section
from sumkit.studies.fine_tuning import FineTuning, Pooled, short_name
from sumkit.studies.lab import Lab
from sumkit.studies.report import Comparison, Study

_QUALITY = named("rouge1 rouge2 rougeLsum bertscore words")
_COPYING = named("coverage continuity salience span_salience long_fragments")
_HEAD = {"nll": "NLL", "gold": "Attention on gold", "gate": "Gate", "copied": "Copied"}


class CopyingStudy:
    def __init__(self, config: Section) -> None:
        self._conditions = {"plain": {"copy": "none"}, "AttnCopy": {"copy": "attention"}}
        for form in config.items("forms", str, default=["aligned", "paper"]):
            with config.blamed():
                check_form(form)
            self._conditions[f"labels, {form}"] = {"copy": "labels", "form": form}
        # A copy head runs only on torch, and engines differ in their beam search.
        self._tuning = FineTuning(config, list(self._conditions.values()), engine="torch")

    def run(self, lab: Lab) -> Study:
        study = Study("Copying study", facts={"runs": {}})
        for model in self._tuning.models:
            title = short_name(model)
            pooled = {
                name: self._tuning.run(lab, study, model, name, own) for name, own in self._conditions.items()
            }
            study.facts["runs"][title] = {name: own.facts() for name, own in pooled.items()}
            comparison = study.comparisons[title] = Comparison(
                {name: own.columns for name, own in pooled.items()}
            )
            by_seed = {"ROUGE-1 by seed": {name: own.seeds_cell for name, own in pooled.items()}}
            study.tables += [
                comparison.table(f"{title}: the paper's Tables 3 and 5, quality", _QUALITY, by_seed),
                comparison.table(f"{title}: the paper's Tables 4 and 6, copying", _COPYING, {}),
                _head_table(title, pooled),
            ]
            study.charts += [
                comparison.chart(title, own) for own in named("rouge1 coverage continuity salience")
            ]
        return study


def _head_table(title: str, pooled: dict[str, Pooled]) -> Table:
    def cell(runs: list[dict[str, float]], measure: str) -> Cell:
        if measure not in runs[0]:
            return Cell("–")
        values = np.array([run[measure] for run in runs])
        mean, low, high = (
            number(own, 3) if measure == "nll" else number(own, 1, share=True)
            for own in (values.mean(), values.min(), values.max())
        )
        return Cell(mean, f"{low} to {high}" if len(runs) > 1 else "")

    rows: Rows = [
        [name, *(cell(own.validation_by_seed, measure) for measure in _HEAD)] for name, own in pooled.items()
    ]
    note = (
        "On the validation pairs, with the range over seeds. Attention on gold: the copy attention's mass "
        "on a token's fragment. Gate: the share of probability given to the vocabulary. Copied: the share "
        "of the right token's probability that came from copying. Shares are ×100."
    )
    return Table(f"{title}: the copy head", ["System", *_HEAD.values()], rows, note)
