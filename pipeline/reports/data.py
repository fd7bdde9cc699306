"""The outputs for programs: `results.json`, `metrics.json`, `mistakes.csv` and `junit.xml`."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from pydantic_core import to_json

from ..common.names import printable
from ..gates.verdict import blocks
from ..release.stored import Document
from . import gate_text
from .evaluation import Evaluation
from .metrics import distinct, metrics


def results_json(document: Document) -> Iterator[bytes]:
    """A line for each top-level key: indenting 5,000 lots' matrices would triple the file."""
    for index, (key, value) in enumerate(document.items()):
        yield b'%s\n  "%s": ' % (b"," if index else b"{", key.encode())
        yield to_json(value)
    yield b"\n}\n"


def metrics_json(results: Evaluation) -> Iterator[bytes]:
    yield to_json(metrics(results.document), indent=2) + b"\n"


def mistakes_csv(results: Evaluation) -> Iterator[str | Path]:
    # Without the byte-order mark, Excel reads Chinese names in the local code page.
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(results.tally.mistakes.header)
    yield "\ufeff" + header.getvalue()
    if results.tally.mistakes.file:
        yield results.tally.mistakes.file


def junit_xml(results: Evaluation) -> Iterator[bytes]:
    cases = list(map(_test_case, results.document["gates"]))
    if results.document["verdict"] == "ungated":
        # Jenkins fails a file with no test.
        cases.append(("a blocking gate", "skipped", "ungated: nothing is approved"))
    suite = ElementTree.Element("testsuite", name="killgate")
    # Of tests with one name, GitLab keeps only one.
    names = distinct(name for name, _, _ in cases)
    for name, (_, outcome, said) in zip(names, cases, strict=True):
        case = ElementTree.SubElement(suite, "testcase", classname="killgate.gates", name=name)
        if outcome:
            ElementTree.SubElement(case, outcome, message=said).text = said
    for key, path in {"tests": "testcase", "failures": "*/failure", "skipped": "*/skipped"}.items():
        suite.set(key, str(len(suite.findall(path))))
    suite.set("errors", "0")
    suites = ElementTree.Element("testsuites")
    suites.append(suite)
    ElementTree.indent(suites)
    yield ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True) + b"\n"


def _test_case(gate: Document) -> tuple[str, str | None, str]:
    """A gate's name, the tag of its outcome (none for a pass) and its message."""
    name = f"{gate_text.name(gate)} {gate_text.limit(gate)}"
    said = [f"{gate['status']}: {gate_text.value(gate)}", gate_text.remark(gate)]
    outcome = "failure" if blocks(gate["status"], gate["blocking"]) else "skipped"
    return (
        printable(name),
        None if gate["status"] == "pass" else outcome,
        printable("; ".join(filter(None, said))),
    )
