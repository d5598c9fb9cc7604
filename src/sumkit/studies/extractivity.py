"""Ge et al.'s sections 2 and 3: one model for each third of the training data by coverage."""

from itertools import compress

import numpy as np

from sumkit.auditing.assignment import by_rank
from sumkit.auditing.survey import find_splits, survey
from sumkit.datasets.sources import open_dataset
from sumkit.jobs.runner import Runner
from sumkit.measures.catalogue import named
from sumkit.reports import charts
from sumkit.reports.tables import Cell, number
from sumkit.studies.corpus import Split
from sumkit.studies.fine_tuning import CHARTED, FineTuningStudy
from sumkit.studies.lab import Lab
from sumkit.studies.report import Comparison, Study

THIRDS = ("T1", "T2", "T3")
_TABLES = {
    "Table 1, quality": named("rouge1 rouge2 rougeLsum bertscore words coverage"),
    "Table 2, continuity": named("continuity salience span_salience long_fragments"),
}


class ExtractivityStudy(FineTuningStudy):
    def run(self, lab: Lab) -> Study:
        subsets, extractivity = _subsets(lab.corpus.train)
        pairs = {name: split.rows for name, split in subsets.items()}
        facts = {"training_pairs": pairs, "training_coverage": extractivity, "runs": {}}
        study = Study("Extractivity study", facts=facts)
        described = {
            "Training pairs": {name: Cell(f"{rows:,}") for name, rows in pairs.items()},
            "Their coverage": {
                name: Cell(number(mean, 1, share=True)) for name, mean in extractivity.items()
            },
        }
        for model in self.models:
            title, comparison, by_seed = self.compare(lab, study, model, subsets)
            for (table, measures), more in zip(
                _TABLES.items(), (described | by_seed, described), strict=True
            ):
                study.tables.append(comparison.table(f"{title}: the paper's {table}", measures, more))
            study.charts += _charts(title, comparison, [100 * extractivity[name] for name in THIRDS])
        return study


def _subsets(train: Split) -> tuple[dict[str, Split], dict[str, float]]:
    """Each condition's training data, and its mean coverage. The control comes first, as the baseline."""
    coverage = survey(find_splits({"train": open_dataset(train.path)}), ["coverage"], Runner()).values[
        "coverage"
    ]
    thirds = by_rank(coverage, len(THIRDS))
    masks = {"random third": np.random.default_rng(0).permutation(thirds) == 0}
    masks |= {name: thirds == index for index, name in enumerate(THIRDS)}
    subsets = {
        name: Split.write(compress(train.pairs(), mask), train.path.parent, name.replace(" ", "-"))
        for name, mask in masks.items()
    }
    means = {name: float(np.nanmean(coverage[mask])) for name, mask in masks.items()}
    return subsets | {"whole": train}, means | {"whole": float(np.nanmean(coverage))}


def _charts(title: str, comparison: Comparison, extractivity: list[float]) -> list[charts.Chart]:
    plots = []
    for measure in CHARTED:
        scale, found = 100 if measure.share else 1, comparison.estimates
        series = {"thirds": [scale * found[name][measure.column].mean for name in THIRDS]}
        series["a random third"] = [scale * found[comparison.baseline][measure.column].mean] * len(THIRDS)
        plots += [
            charts.lines(
                f"{title}: {measure.label}",
                extractivity,
                series,
                x_label="coverage of the training pairs",
                y_label=measure.label,
                from_zero=False,
            ),
            comparison.chart(title, measure),
        ]
    return plots
