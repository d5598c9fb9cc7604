"""Ge et al.'s section 4: a plain model, three kinds of copy head, and a head trained with copy labels."""

from typing import Annotated, Any

import numpy as np
from pydantic import AfterValidator

from sumkit.checking.checker import Checker
from sumkit.checking.measures import Support
from sumkit.checking.options import DEFAULT_MODEL, LEXICAL
from sumkit.copying.options import FORMS, FormOptions
from sumkit.measures.catalogue import named
from sumkit.reports.tables import Cell, Rows, Table, number
from sumkit.studies.config import Located, Several, blamed
from sumkit.studies.fine_tuning import CHARTED, FineTuningStudy
from sumkit.studies.lab import Lab
from sumkit.studies.report import Study

_QUALITY = named("rouge1 rouge2 rougeLsum bertscore words")
_COPYING = [*named("coverage continuity salience span_salience long_fragments"), *Support.metrics]
# Past this mean gate, a head gives under 1% of the probability, and its model is all but the plain one.
_SHUT_GATE = 0.99
_BASELINES = {"plain": "none", "AttnCopy": "attention", "SAGCopy": "sagcopy", "CoCoNet": "coconet"}
_HEAD = {"nll": "NLL", "gold": "Attention on gold", "gate": "Gate", "copied": "Copied"}


class CopyingStudy(FineTuningStudy):
    forms: Several[Annotated[str, AfterValidator(lambda form: FormOptions(form=form).form)]] = list(FORMS)
    support: bool | Located = LEXICAL

    def measures(self) -> dict[str, Any]:
        checker = DEFAULT_MODEL if self.support is True else self.support or None
        return super().measures() | {"check_model": checker}

    def check(self) -> None:
        super().check()
        if isinstance(self.support, str):
            with blamed("support"):
                _ = Checker(self.support).signature

    def varied(self) -> dict[str, dict[str, Any]]:
        labels = {f"labels, {form}": {"copy": "labels", "form": form} for form in self.forms}
        return {name: {"copy": copy} for name, copy in _BASELINES.items()} | labels

    def fixed_decoding(self) -> dict[str, Any]:
        """A copy head runs only on torch, and engines differ in their beam search."""
        return super().fixed_decoding() | {"engine": "torch"}

    def run(self, lab: Lab) -> Study:
        study = Study("Copying study", facts={"runs": {}})
        for model in self.models:
            title, comparison, by_seed = self.compare(
                lab, study, model, dict.fromkeys(self.varied(), lab.corpus.train)
            )
            study.tables += [
                comparison.table(f"{title}: the paper's Tables 3 and 5, quality", _QUALITY, by_seed),
                comparison.table(f"{title}: the paper's Tables 4 and 6, copying", _COPYING, {}),
                _head_table(title, study.facts["runs"][title]),
            ]
            study.findings += _shut_gates(title, study.facts["runs"][title])
            study.charts += [comparison.chart(title, measure) for measure in CHARTED]
        if self.support == LEXICAL:
            study.findings.append(
                "Support only compares words here. Set support = true for an entailment model."
            )
        return study


def _shut_gates(title: str, conditions: dict[str, Any]) -> list[str]:
    shut = [
        name
        for name, facts in conditions.items()
        if any(run.get("gate", 0) > _SHUT_GATE for run in facts["validation_by_seed"])
    ]
    finding = (
        f"On {title}, the gate stayed shut in a run of {'; '.join(shut)}. Such a run hardly copies, so it "
        "says little about its head. Train for longer, or at a higher learning_rate."
    )
    return [finding] if shut else []


def _head_table(title: str, conditions: dict[str, Any]) -> Table:
    def cell(runs: list[dict[str, float]], measure: str) -> Cell:
        if measure not in runs[0]:
            return Cell("–")
        values = np.array([run[measure] for run in runs])
        mean, low, high = (
            number(value, 3) if measure == "nll" else number(value, 1, share=True)
            for value in (values.mean(), values.min(), values.max())
        )
        return Cell(mean, f"{low} to {high}" if len(runs) > 1 else "")

    rows: Rows = [
        [name, *(cell(facts["validation_by_seed"], measure) for measure in _HEAD)]
        for name, facts in conditions.items()
    ]
    note = (
        "On the validation pairs, with the range over seeds. Attention on gold: the copy attention's mass "
        "on a token's fragment. Gate: the share of probability given to the vocabulary. Copied: the share "
        "of the right token's probability that came from copying. Shares are ×100."
    )
    return Table(f"{title}: the copy head", ["System", *_HEAD.values()], rows, note)
