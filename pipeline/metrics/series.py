"""The metrics of all a slice's values, computed at once. This keeps 5,000 lots as quick as five."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass, field, replace
from fractions import Fraction
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..tally.ranking import Ints
from . import statistics
from .measurement import ByName, LazyTree, Measurement
from .record import NumberKind


@dataclass(frozen=True)
class Series:
    """One metric for many blocks. It is `top` divided by `bottom`, or a count if `bottom` is None."""

    kind: NumberKind
    top: NDArray[Any]
    bottom: Ints | None
    n: Ints | None
    exact: Callable[[int], Fraction] | None = None
    caveat: str = ""

    def at(self, index: int) -> Measurement:
        if self.n is None:
            return Measurement(self.kind, None)
        top, n = self.top[index].item(), int(self.n[index])
        if self.bottom is None:
            return Measurement.count(top, n)
        k = top if self.kind == "rate" else None
        if not self.bottom[index]:
            return Measurement(self.kind, None, k, n)
        if self.exact:
            return Measurement(self.kind, self.exact(index), k, n)
        return Measurement(
            self.kind, Fraction(top) / int(self.bottom[index]), k, n, caveat=self.caveat
        )

    def values(self) -> list[Any]:
        if self.bottom is None:
            return list(self.top.tolist())
        return _where_defined((self.top / np.maximum(self.bottom, 1)).tolist(), self.bottom)

    @cached_property
    def listed_values(self) -> list[Any]:
        return self.values()

    def undefined(self) -> "Series":
        """For a metric that this model can't have, however many samples there are."""
        nothing = np.zeros_like(self.top, dtype=np.int64)
        return replace(self, top=nothing, bottom=nothing, n=None)


def count(k: Ints, n: Ints) -> Series:
    return Series("count", k, None, n)


def rate(k: Ints, n: Ints) -> Series:
    return Series("rate", k, n, n)


def _where_defined(values: list[Any], bottom: Ints) -> list[Any]:
    for index in np.flatnonzero(bottom == 0).tolist():
        values[index] = None
    return values


@dataclass(frozen=True)
class Plain:
    """Something that no gate can limit, such as a matrix, for many blocks. It is made when needed."""

    make: Callable[[], list[Any]]

    @cached_property
    def items(self) -> list[Any]:
        return self.make()


class Undefined(dict[str, Any]):
    """Metrics that this model can't have. A gate finds no evidence in them, and JSON shows null."""


def with_intervals(tree: dict[str, Any]) -> dict[str, Any]:
    def intervals(series: Series) -> Plain:
        k, n = series.top, series.bottom
        assert n is not None
        return Plain(lambda: _where_defined(statistics.intervals(k, n).tolist(), n))

    rates = {key: s for key, s in tree.items() if isinstance(s, Series) and s.kind == "rate"}
    return tree | {"intervals": {key: intervals(series) for key, series in rates.items()}}


def without_intervals(tree: dict[str, Any], size: int) -> dict[str, Any]:
    """The same tree of `size` blocks, with each interval null."""
    nothing = Plain(lambda: [None] * size)

    def child(key: str, node: Any) -> Any:
        if key == "intervals" and not isinstance(tree, ByName):
            return dict.fromkeys(node, nothing)
        return without_intervals(node, size) if isinstance(node, dict) else node

    return type(tree)({key: child(key, node) for key, node in tree.items()})


@dataclass(frozen=True, eq=False)
class Stack:
    """`size` blocks of metrics, held as one tree of series."""

    tree: dict[str, Any]
    size: int

    def __getitem__(self, index: int) -> "StackEntry":
        return StackEntry(self.tree, index, self)

    @cached_property
    def documents(self) -> list[Any]:
        return self.documents_of(self.tree)

    def documents_of(self, node: Any) -> list[Any]:
        if isinstance(node, Series):
            return node.listed_values
        if isinstance(node, Plain):
            return node.items
        if isinstance(node, Undefined) or not node:
            return [None if isinstance(node, Undefined) else {}] * self.size
        columns = zip(*map(self.documents_of, node.values()), strict=True)
        return [dict(zip(node, values, strict=True)) for values in columns]


@dataclass(frozen=True, eq=False)
class StackEntry(LazyTree):
    """One block of a `Stack`, or a part of that block, as a map with `Measurement` leaves."""

    node: dict[str, Any]
    index: int
    whole: Stack = field(repr=False)

    def __getitem__(self, key: str) -> Any:
        child = self.node[key]
        if isinstance(child, Series):
            return child.at(self.index)
        if isinstance(child, Plain):
            return child.items[self.index]
        if isinstance(child, ByName):
            return ByName(
                {name: StackEntry(tree, self.index, self.whole) for name, tree in child.items()}
            )
        return StackEntry(child, self.index, self.whole)

    def value(self, name: str) -> float | None:
        found: float | None = self.node[name].listed_values[self.index]
        return found

    def __iter__(self) -> Iterator[str]:
        return iter(self.node)

    def __contains__(self, key: object) -> bool:
        return key in self.node

    def __len__(self) -> int:
        return len(self.node)

    def document(self) -> Any:
        if self.node is self.whole.tree:
            return self.whole.documents[self.index]
        return self.whole.documents_of(self.node)[self.index]


def as_document(node: Any) -> Any:
    """Plain values, as `results.json` holds them."""
    if isinstance(node, Measurement):
        return node.value
    if isinstance(node, StackEntry):
        return node.document()
    if isinstance(node, dict):
        return {key: as_document(child) for key, child in node.items()}
    return node


def metric_paths(node: Any, path: tuple[str, ...] = ()) -> Iterator[tuple[str, ...]]:
    """The path of each metric in a tree. The values of a slice share one shape, so one stands for all."""
    if isinstance(node, Measurement | Series):
        yield path
    elif isinstance(node, StackEntry):
        if node.index == 0:
            yield from metric_paths(node.node, path)
    elif isinstance(node, dict):
        for key, child in node.items():
            yield from metric_paths(child, (*path, key))
