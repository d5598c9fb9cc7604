"""The numbers of each kind of plot. A chart's size does not depend on how many rows it describes.

The page draws them with Chart.js, which costs the command no import and a page 226 KB.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray


@dataclass(frozen=True)
class Chart:
    title: str
    note: str
    data: dict[str, Any]
    """What assets/charts.js reads. Its "kind" picks the drawing."""


def histogram(title: str, series: Mapping[str, ArrayLike], *, x_label: str = "", note: str = "") -> Chart:
    """How each named column of values is spread. A long tail is gathered into the last bar."""
    columns = {name: _finite(values) for name, values in series.items()}
    edges = _edges(np.concatenate([[], *columns.values()]), 30)
    shares = {
        name: np.histogram(np.clip(values, edges[0], edges[-1]), edges)[0] * 100 / max(len(values), 1)
        for name, values in columns.items()
    }
    if any((values > edges[-1]).any() for values in columns.values()):
        note = f"{note} The last bar includes all larger values.".strip()
    data = {"kind": "histogram", "edges": _listed(edges), "series": _series(shares)}
    return Chart(title, note, data | {"xLabel": x_label, "yLabel": "% of rows"})


def density(title: str, x: ArrayLike, y: ArrayLike, *, x_label: str, y_label: str, note: str = "") -> Chart:
    """Where rows lie on two measures, as a grid that is darker where more of them do."""
    points = np.column_stack([np.asarray(x, np.float64), np.asarray(y, np.float64)])
    points = points[np.isfinite(points).all(axis=1)]
    bins = int(np.clip(np.sqrt(len(points)), 12, 40))
    edges = [_edges(column, bins) for column in points.T]
    clipped = np.clip(points, [axis[0] for axis in edges], [axis[-1] for axis in edges])
    if (clipped != points).any():
        note = f"{note} Values beyond an axis are drawn at its end.".strip()
    counts = np.histogramdd(clipped, edges)[0].astype(int)
    cells = np.column_stack([*np.nonzero(counts), counts[counts > 0]]).tolist()
    data = {"kind": "density", "xEdges": _listed(edges[0]), "yEdges": _listed(edges[1]), "cells": cells}
    return Chart(title, note, data | {"xLabel": x_label, "yLabel": y_label})


def lines(
    title: str,
    x: ArrayLike,
    series: Mapping[str, ArrayLike],
    *,
    x_label: str,
    y_label: str,
    note: str = "",
    from_zero: bool = True,
) -> Chart:
    """A line for each name, with a value at each `x`: content by position, or quality by budget."""
    data = {"kind": "lines", "x": _listed(x), "series": _series(series), "fromZero": from_zero}
    return Chart(title, note, data | {"xLabel": x_label, "yLabel": y_label})


def intervals(
    title: str,
    rows: Mapping[str, Sequence[float]],
    *,
    x_label: str = "",
    reference: float | None = None,
    note: str = "",
) -> Chart:
    """A dot and a bar for each name's (mean, low, high), and a dashed line at `reference`."""
    data = {"kind": "intervals", "series": _series(rows), "reference": reference, "xLabel": x_label}
    return Chart(title, note, data)


def _finite(values: ArrayLike) -> NDArray[np.float64]:
    array = np.asarray(values, np.float64)
    return array[np.isfinite(array)]


def _edges(values: NDArray[np.float64], bins: int) -> NDArray[np.float64]:
    """About `bins` bins of a round width. Whole numbers get whole widths, or the bars would alternate."""
    if not len(values):
        return np.array([0.0, 1.0])
    low, usual, high = np.percentile(values, [0, 99, 100])
    if usual > low and high - low > 1.5 * (usual - low):
        high = usual
    rough = (high - low) / bins or 1.0
    scale = 10 ** np.floor(np.log10(rough))
    width = scale * next((step for step in (1, 2, 5) if step * scale >= rough * 0.8), 10)
    if (values == values.round()).all():
        width = max(width, 1)
    first = np.floor(low / width)
    return (np.arange(first, max(np.ceil(high / width), first + 1) + 1) * width).round(12)


def _listed(values: ArrayLike) -> list[float | None]:
    return [float(f"{value:.6g}") if np.isfinite(value) else None for value in np.asarray(values, np.float64)]


def _series(series: Mapping[str, ArrayLike]) -> list[dict[str, Any]]:
    return [{"name": name, "values": _listed(values)} for name, values in series.items()]
