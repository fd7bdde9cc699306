"""The steps of `killgate init`."""

from collections.abc import Callable
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from pydantic import ValidationError

from ...common.errors import KillgateError
from ...config import read_document, validate
from ...config.values import explain
from ...engine import DuckDB
from ...inputs.loading import load
from .classes import settle_classes
from .draft import Proposal
from .peek import Peek, peek
from .proposal import propose
from .writing import config_text


def write_config(
    target: Path,
    labels: str,
    predictions: str,
    encoding: str | None,
    choose_good: Callable[[list[str]], list[str]],
) -> Proposal:
    """`choose_good` gets the labels' classes. Nothing here guesses which are good."""
    if target.exists():
        raise KillgateError(
            f"{target.as_posix()} exists, and init never overwrites. Move it away first."
        )
    with (
        TemporaryDirectory(prefix="killgate-") as folder,
        closing(DuckDB(Path(folder), None)) as engine,
    ):
        truth = _peek(engine, "labels", labels, encoding)
        answers = _peek(engine, "predictions", predictions, encoding)
        proposal = propose(truth, answers)
        if not truth.columns:
            _look_at_boxes(engine, proposal)
        settle_classes(proposal, answers, choose_good(proposal.seen))
    target.parent.mkdir(parents=True, exist_ok=True)
    with target.open("x", encoding="utf-8", newline="\n") as file:
        file.write(config_text(proposal))
    return proposal


def _peek(engine: DuckDB, role: str, path: str, encoding: str | None) -> Peek:
    try:
        return peek(engine, role, path.replace("\\", "/"), encoding)
    except ValidationError as error:
        raise KillgateError(explain(error.errors()[0])[1]) from None
    except KillgateError as error:
        # There is no config yet in which to set the key.
        raise KillgateError(str(error).replace(f"set {role}.encoding", "set --encoding")) from None


def _look_at_boxes(engine: DuckDB, proposal: Proposal) -> None:
    """Annotations have no columns to look at, so they are read as a run would read them."""
    if proposal.questions:
        return
    try:
        inputs = load(
            engine, validate(read_document(proposal.content | {"classes": {"good": "OK"}})), {}
        )
    except KillgateError as error:
        proposal.questions += error.problems
        return
    loaded = inputs.roles["labels"]
    declared = [*loaded.named, *loaded.renaming.names.values()]
    proposal.seen = sorted(set(declared or loaded.survey.classes))
