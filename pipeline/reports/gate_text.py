"""A gate of `results.json` in plain English, for the terminal and for JUnit."""

from collections.abc import Mapping
from typing import Any

from .numbers import figure_text, limit_text, out_of, short_percent

Entry = Mapping[str, Any]
_DENOMINATORS = {
    "miss_kill_rate": "defective",
    "defect_recall": "defective",
    "overkill_rate": "good",
}


def _side(gate: Entry) -> str:
    return "max" if "max" in gate else "min"


def name(gate: Entry) -> str:
    return ".".join(gate["figure"])


def limit(gate: Entry) -> str:
    proof = f" at {short_percent(gate['confidence'])}" if gate["confidence"] else ""
    return f"{_side(gate)} {limit_text(gate['kind'], gate[_side(gate)])}{proof}"


def value(gate: Entry) -> str:
    shown = figure_text(gate["kind"], gate["value"], [gate[_side(gate)]])
    if gate["kind"] == "count":
        return shown if None in (gate["n"], gate["value"]) else f"{shown} of {gate['n']:,}"
    counts = out_of(gate["k"], gate["n"])
    return f"{shown} ({counts})" if counts else shown


def _counted(gate: Entry) -> str:
    """Only samples in a rate's denominator help to prove it."""
    if "one_vs_rest" not in gate["figure"] and gate["figure"][-1] in _DENOMINATORS:
        return _DENOMINATORS[gate["figure"][-1]]
    return f"like these {gate['n']:,}"


def remark(gate: Entry) -> str:
    remarks = []
    if gate["bound"] is not None:
        remarks.append(
            f"one-sided bound {figure_text(gate['kind'], gate['bound'], [gate[_side(gate)]])}"
        )
    elif gate["status"] == "inconclusive":
        remarks.append("no evidence")
    if gate["more_needed"]:
        remarks.append(f"{gate['more_needed']} more {_counted(gate)}, all right, would prove it")
    if gate["status"] == "skipped":
        remarks.append("too few samples")
    if not gate["blocking"]:
        remarks.append("not blocking")
    return "; ".join(remarks)
