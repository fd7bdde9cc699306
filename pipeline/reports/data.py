"""The outputs for programs: `results.json`, `metrics.json`, `mistakes.csv` and `junit.xml`."""

import csv
import io
from collections.abc import Iterator
from pathlib import Path
from xml.etree import ElementTree

from pydantic_core import to_json

from ..common.names import printable
from ..results.document import StoredDocument
from ..results.evaluation import Evaluation
from ..results.gate import Gate
from .content.gate import as_in_config, message
from .metrics import distinct, metrics

# Without this mark, Excel reads Chinese names in the local code page.
BOM = "\ufeff"


def results_json(document: StoredDocument) -> Iterator[bytes]:
    """A line for each top-level key: indenting 5,000 lots' matrices would triple the file."""
    for index, (key, value) in enumerate(document.items()):
        yield b'%s\n  "%s": ' % (b"," if index else b"{", key.encode())
        yield to_json(value)
    yield b"\n}\n"


def metrics_json(evaluation: Evaluation) -> bytes:
    return to_json(metrics(evaluation.run), indent=2) + b"\n"


def mistakes_csv(evaluation: Evaluation) -> Iterator[str | Path]:
    header = io.StringIO()
    csv.writer(header, lineterminator="\n").writerow(evaluation.found.header)
    yield BOM + header.getvalue()
    if evaluation.found.file:
        yield evaluation.found.file


def junit_xml(evaluation: Evaluation) -> bytes:
    cases = list(map(_test_case, evaluation.run.gates))
    if evaluation.run.verdict == "ungated":
        # Jenkins fails a file with no test.
        # no message: junit.xml stays English.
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
    content: bytes = ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True)
    return content + b"\n"


def _test_case(gate: Gate) -> tuple[str, str | None, str]:
    """A gate's name, the tag of its outcome (none for a pass) and its message."""
    outcome = None if gate.status == "pass" else "failure" if gate.blocks else "skipped"
    return printable(as_in_config(gate)), outcome, printable(message(gate)) if outcome else ""
