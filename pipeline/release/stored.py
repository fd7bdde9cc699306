"""Reading a `results.json` back, whichever release of killgate wrote it."""

from pathlib import Path
from typing import Any

from pydantic_core import from_json

from ..common.errors import KillgateError, explained_os_errors
from ..common.version import RESULTS_FORMAT
from ..gates.verdict import verdict
from . import storage

Document = dict[str, Any]
RUN_AGAIN = "Make them with `killgate run`, with the same config and options."
# What mistakes.csv puts before a cell that a spreadsheet would run.
FORMULA_GUARD = "^'(?=[=+@-])"
_REQUIRED = {"title", "metadata", "samples", "intervals", "matrix", "classes", "groups", "audit"}


def read_results(folder: Path) -> Document:
    path = folder / storage.RESULTS
    if not path.is_file():
        raise KillgateError(f"There are no results at {path.as_posix()}. {RUN_AGAIN}")
    with explained_os_errors():
        return parse_results(path.read_bytes(), path.as_posix())


def parse_results(content: bytes, name: str) -> Document:
    try:
        stored: Document = from_json(content)
        if stored["format_version"] > RESULTS_FORMAT:
            raise KillgateError(f"The results in {name} are from a newer killgate. Upgrade it.")
        whole = {"killgate", "config", "files", "images"} <= stored["fingerprint"].keys()
        statuses = (gate["status"] for gate in stored["gates"] if gate["blocking"])
        if whole and stored.keys() >= _REQUIRED and stored["verdict"] == verdict(statuses):
            return stored
    except (ValueError, KeyError, TypeError, AttributeError):
        pass
    raise KillgateError(f"The results in {name} are damaged. {RUN_AGAIN}")


def was_written_with(results: Document, name: str, content: storage.Parts) -> bool:
    """Whether an output is the one written with these results. 0.1.0 kept no record of that."""
    return "outputs" not in results or results["outputs"].get(name) == storage.digest(content)
