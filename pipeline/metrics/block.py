"""A block of metrics. The whole run, each value of a slice and the baseline all get theirs here."""

from dataclasses import dataclass, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np

from ..common.language import tr_later
from ..tally.classes import Axes
from ..tally.model import Counts, DefectCount
from ..tally.ranking import Ints, Ranking
from .matrices import crosstab
from .measurement import ByName
from .series import Plain, Series, Stack, StackEntry, Undefined, count, rate, with_intervals

_PARTLY_TYPED = tr_later(
    "Some of this model's rejects have no defect type. So accuracy checks only the verdicts "
    "(accept or reject), and would hide wrong defect types. Put limits on overkill_rate and "
    "miss_kill_rate instead, or give every reject a defect type."
)


@dataclass(frozen=True)
class _Totals:
    """Sums over a stack of matrices. A name in the plural has a column for each true class."""

    matrices: Ints
    axes: Axes

    @property
    def split(self) -> int:
        """Where the defects start, in rows and in columns."""
        return len(self.axes.classes.good)

    @cached_property
    def sizes(self) -> Ints:
        return _sum(self.matrices)

    @cached_property
    def passes(self) -> Ints:
        return _sum(self.matrices[:, :, : self.split])

    @cached_property
    def rejects(self) -> Ints:
        return _sum(self.matrices[:, :, self.split : len(self.axes.columns) - self.axes.has_review])

    @cached_property
    def hits(self) -> Ints:
        """Predicted as their own class; for an untyped model, given the right verdict."""
        if self.axes.typed:
            return np.diagonal(self.matrices, axis1=1, axis2=2)
        return np.hstack([self.passes[:, : self.split], self.rejects[:, self.split :]])

    @cached_property
    def calls(self) -> Ints:
        """Predicted as each class."""
        if not self.axes.typed:
            return self.hits
        return _sum(self.matrices.transpose(0, 2, 1))[:, : len(self.axes.rows)]

    @cached_property
    def total(self) -> Ints:
        return _sum(self.sizes)

    def of_good(self, by_class: Ints) -> Ints:
        return _sum(by_class[:, : self.split])

    def of_defects(self, by_class: Ints) -> Ints:
        return _sum(by_class[:, self.split :])


def _sum(array: Ints) -> Ints:
    summed: Ints = array.sum(axis=-1)
    return summed


def blocks(counts: Counts, tree: dict[str, Any] | None = None) -> dict[str, StackEntry]:
    """A block for each slice value, by its name. `tree` takes the place of the plain metrics."""
    stack = Stack(tree or metric_tree(counts), len(counts.slice_values))
    return {name: stack[index] for index, name in enumerate(counts.slice_values.values())}


def metric_tree(counts: Counts) -> dict[str, Any]:
    """The metrics of all the slice values, each as one series."""
    axes = counts.axes
    slice_values = {place: index for index, place in enumerate(counts.slice_values)}
    rows = {code: index for index, code in enumerate(axes.classes.names)}
    cells = [
        (slice_values[m], rows[label], axes.column_of[p], n) for m, label, p, n in counts.cells
    ]
    matrices = crosstab(cells, (len(slice_values), len(axes.rows), len(axes.columns)))
    totals = _Totals(matrices, axes)

    metrics = _verdict_metrics(totals) | _typed(axes, _agreement(totals))
    rankings = [(counts.rankings or {}).get(name) for name in slice_values]
    metrics |= _ranking_metrics(totals, rankings, counts.rankings is not None)
    if counts.lucky is not None:
        lucky = np.array([counts.lucky.get(name, 0) for name in slice_values])
        metrics["lucky_catches"] = count(lucky, metrics["defective"].top)

    defects, groups = _escapes(totals, counts, slice_values)
    return with_intervals(metrics) | {
        "matrix": Plain(
            lambda: [
                {"rows": axes.rows, "columns": axes.columns, "counts": m} for m in matrices.tolist()
            ]
        ),
        "classes": ByName({name: _class(totals, i, defects) for i, name in enumerate(axes.rows)}),
        "groups": ByName(
            {
                name: with_intervals(group)
                for name, group in zip(axes.classes.groups, groups, strict=True)
            }
        ),
    }


def _verdict_metrics(totals: _Totals) -> dict[str, Series]:
    good, defective = totals.of_good(totals.sizes), totals.of_defects(totals.sizes)
    overkilled, missed, caught = (
        totals.of_good(totals.rejects),
        totals.of_defects(totals.passes),
        totals.of_defects(totals.rejects),
    )
    reviewed = totals.total - _sum(totals.passes + totals.rejects)
    return {
        "samples": count(totals.total, totals.total),
        "good": count(good, totals.total),
        "defective": count(defective, totals.total),
        "overkilled": count(overkilled, good),
        "overkill_rate": rate(overkilled, good),
        "missed": count(missed, defective),
        "miss_kill_rate": rate(missed, defective),
        **_typed(
            totals.axes, {"mistyped": count(caught - totals.of_defects(totals.hits), defective)}
        ),
        "reviewed": count(reviewed, totals.total),
        "review_rate": rate(reviewed, totals.total),
        "reject_rate": rate(overkilled + caught, totals.total),
        "accuracy": replace(
            rate(_sum(totals.hits), totals.total),
            caveat=_PARTLY_TYPED if totals.axes.partly_typed else "",
        ),
        "defect_precision": rate(caught, caught + overkilled),
        "defect_recall": rate(caught, defective),
        "defect_f1": _f1(caught, defective, caught + overkilled),
    }


def _typed(axes: Axes, metrics: dict[str, Series]) -> dict[str, Series]:
    return metrics if axes.typed else {key: series.undefined() for key, series in metrics.items()}


def _f1(hits: Ints, size: Ints, calls: Ints) -> Series:
    return Series("share", 2 * hits, size + calls, size + calls - hits)


def _agreement(totals: _Totals) -> dict[str, Series]:
    spans = totals.sizes + totals.calls

    def mean_f1(weights: Ints) -> Series:
        def exact(index: int) -> Fraction:
            terms = zip(*(a[index].tolist() for a in (weights, totals.hits, spans)), strict=True)
            total = sum(
                (Fraction(2 * w * hits, span) for w, hits, span in terms if span), Fraction()
            )
            return total / int(weights[index].sum())

        top = (weights * (2 * totals.hits / np.maximum(spans, 1))).sum(axis=1)
        return Series("share", top, _sum(weights), totals.total, exact)

    chance = _sum(totals.sizes * totals.calls)
    return {
        "macro_f1": mean_f1((spans > 0).astype(np.int64)),
        "weighted_f1": mean_f1(totals.sizes),
        "kappa": Series(
            "signed",
            totals.total * _sum(totals.hits) - chance,
            totals.total**2 - chance,
            totals.total,
        ),
    }


def _ranking_metrics(
    totals: _Totals, rankings: list[Ranking | None], scored: bool
) -> dict[str, Series]:
    good, defective = totals.of_good(totals.sizes), totals.of_defects(totals.sizes)
    losses = np.array([ranking.losses() if ranking else 0 for ranking in rankings])
    precisions = np.array([ranking.precision_sum() if ranking else 0 for ranking in rankings])

    def mean_precision(index: int) -> Fraction:
        """The sum is good to 15 decimals, so 0.7 is found to be 0.7."""
        return round(Fraction(precisions[index].item()) / int(defective[index]), 14)

    metrics = {
        "auroc": Series("share", 2 * good * defective - losses, 2 * good * defective, totals.total),
        "average_precision": Series("share", precisions, defective, defective, mean_precision),
    }
    return metrics if scored else {key: s.undefined() for key, s in metrics.items()}


def _escapes(
    totals: _Totals, counts: Counts, slice_values: dict[int, int]
) -> tuple[list[dict[str, Series]], list[dict[str, Series]]]:
    """How many of each defect, and of each group, there were and got through."""
    classes = totals.axes.classes

    def table(found: list[DefectCount], width: int) -> tuple[Ints, Ints]:
        both = np.zeros((2, len(slice_values), width), dtype=totals.matrices.dtype)
        for slice_value, index, *numbers in found:
            both[:, slice_values[slice_value], index] += numbers
        return both[0], both[1]

    def metrics(sizes: Ints, missed: Ints) -> list[dict[str, Series]]:
        return [
            {"samples": count(n, totals.total), "missed": count(k, n), "miss_kill_rate": rate(k, n)}
            for n, k in zip(sizes.T, missed.T, strict=True)
        ]

    if counts.by_defect is not None and counts.by_group is not None:
        return (
            metrics(*table(counts.by_defect, len(classes.defects))),
            metrics(*table(counts.by_group, len(classes.groups))),
        )
    membership = np.zeros((len(classes.defects), len(classes.groups)), dtype=np.int64)
    for index, codes in enumerate(classes.groups.values()):
        membership[[classes.place[code] for code in codes], index] = 1
    sizes, missed = totals.sizes[:, totals.split :], totals.passes[:, totals.split :]
    return metrics(sizes, missed), metrics(sizes @ membership, missed @ membership)


def _class(totals: _Totals, index: int, defects: list[dict[str, Series]]) -> dict[str, Any]:
    size, hits, calls = totals.sizes[:, index], totals.hits[:, index], totals.calls[:, index]
    if index < totals.split:
        overkilled = totals.rejects[:, index]
        kills = {
            "samples": count(size, totals.total),
            "overkilled": count(overkilled, size),
            "overkill_rate": rate(overkilled, size),
        }
    else:
        kills = defects[index - totals.split]
    typed = {
        "precision": rate(hits, calls),
        "recall": rate(hits, size),
        "f1": _f1(hits, size, calls),
    }
    against_rest = _typed(
        totals.axes,
        _one_vs_rest(hits, size - hits, calls - hits, totals.total - size - calls + hits),
    )
    own = with_intervals(kills | _typed(totals.axes, typed))
    return own | {"one_vs_rest": against_rest if totals.axes.typed else Undefined(against_rest)}


def _one_vs_rest(tp: Ints, fn: Ints, fp: Ints, tn: Ints) -> dict[str, Series]:
    return {
        "tp": count(tp, tp + fn),
        "fn": count(fn, tp + fn),
        "fp": count(fp, fp + tn),
        "tn": count(tn, fp + tn),
        "accuracy": rate(tp + tn, tp + fn + fp + tn),
        "overkill_rate": rate(fn, tp + fn),
        "miss_kill_rate": rate(fp, fp + tn),
        "specificity": rate(tn, fp + tn),
        "npv": rate(tn, tn + fn),
        "fdr": rate(fp, fp + tp),
    }
