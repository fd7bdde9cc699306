"""Reading a `results.json` back, whichever release of killgate wrote it."""

from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

from pydantic_core import from_json

from ..analyses.registry import stored_design
from ..common.errors import KillgateError, explained_os_errors
from ..common.language import tr, tr_later
from ..common.version import RESULTS_FORMAT
from ..results.document import StoredDocument, from_document
from ..results.run_results import RunResults
from . import storage

RUN_AGAIN = tr_later(
    "To make new results, use `killgate run` with the same config and options as this command."
)
EDITED = tr_later("{path} was edited, or is from another run.")
_REQUIRED = {"title", "metadata", "samples", "intervals", "matrix", "classes", "groups", "audit"}


class Stored(NamedTuple):
    """The results of a `run`, and the `document` that they were read from."""

    run: RunResults
    document: StoredDocument

    @property
    def outputs(self) -> Mapping[str, str]:
        """The SHA-256 of each file that was written with the results. 0.1.0 didn't store these."""
        return dict(self.document.get("outputs", {}))

    def was_written_with(self, name: str, content: storage.FileContent) -> bool:
        """Whether an output is the one that was written with these results."""
        return not self.outputs or self.outputs.get(name) == storage.digest(content)


def read_results(folder: Path) -> Stored:
    path = folder / storage.RESULTS
    if not path.is_file():
        raise KillgateError(
            tr(
                "There are no results at {path}. {run_again}",
                path=path.as_posix(),
                run_again=tr(RUN_AGAIN),
            )
        )
    with explained_os_errors():
        return parse_results(path.read_bytes(), path.as_posix())


def parse_results(content: bytes, name: str) -> Stored:
    try:
        document: StoredDocument = from_json(content)
        if document["format_version"] > RESULTS_FORMAT:
            raise KillgateError(
                tr(
                    "The results in {name} are from a newer killgate. Upgrade killgate to read them.",
                    name=name,
                )
            )
        run = from_document(document, stored_design(document))
        if document.keys() >= _REQUIRED and document["verdict"] == run.verdict:
            return Stored(run, document)
    except (ValueError, LookupError, TypeError, AttributeError):
        pass
    raise KillgateError(
        tr("The results in {name} are damaged. {run_again}", name=name, run_again=tr(RUN_AGAIN))
    )
