"""The outputs for programs: `results.json`, `metrics.json`, `mistakes.csv` and `junit.xml`."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from xml.etree import ElementTree

from pydantic_core import to_json

from ..common.names import printable
from ..gates.verdict import blocks
from . import gate_text
from .evaluation import Evaluation

_COUNTS = ("samples", "good", "defective", "overkilled", "missed", "mistyped", "reviewed")
_RATES = ("overkill_rate", "miss_kill_rate", "review_rate", "accuracy", "defect_f1", "macro_f1")


def results_json(results: Evaluation) -> Iterator[bytes]:
    """A line for each top-level key: indenting 5,000 lots' matrices would triple the file."""
    for index, (key, value) in enumerate(results.document.items()):
        yield b'%s\n  "%s": ' % (b"," if index else b"{", key.encode())
        yield to_json(value)
    yield b"\n}\n"


def metrics_json(results: Evaluation) -> Iterator[bytes]:
    metrics: dict[str, Any] = {key: results[key] for key in ("verdict", *_COUNTS, *_RATES)}
    # DVC shows five decimals, so a small rate would read as 0.
    for kill in ("overkill", "miss_kill"):
        exact = results.figures[f"{kill}_rate"].exact
        metrics[f"{kill}_ppm"] = None if exact is None else float(exact * 10**6)
    metrics["classes"] = {
        name: {
            key: figures[key] for key in ("overkill_rate", "miss_kill_rate", "f1") if key in figures
        }
        for name, figures in results["classes"].items()
    }
    yield to_json(metrics, indent=2) + b"\n"


def mistakes_csv(results: Evaluation) -> Iterator[str | Path]:
    # Without the byte-order mark, Excel reads Chinese names in the local code page.
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(results.tally.mistakes.header)
    yield "\ufeff" + header.getvalue()
    if results.tally.mistakes.file:
        yield results.tally.mistakes.file


def junit_xml(results: Evaluation) -> Iterator[bytes]:
    suite = ElementTree.Element("testsuite", name="killgate")
    for gate in results["gates"]:
        name = printable(f"{gate_text.name(gate)} {gate_text.limit(gate)}")
        case = ElementTree.SubElement(suite, "testcase", classname="killgate.gates", name=name)
        said = "; ".join(
            filter(None, [f"{gate['status']}: {gate_text.value(gate)}", gate_text.remark(gate)])
        )
        if gate["status"] != "pass":
            outcome = "failure" if blocks(gate["status"], gate["blocking"]) else "skipped"
            ElementTree.SubElement(case, outcome, message=said).text = said
    for key, path in {"tests": "testcase", "failures": "*/failure", "skipped": "*/skipped"}.items():
        suite.set(key, str(len(suite.findall(path))))
    suite.set("errors", "0")
    suites = ElementTree.Element("testsuites")
    suites.append(suite)
    ElementTree.indent(suites)
    yield ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True) + b"\n"
