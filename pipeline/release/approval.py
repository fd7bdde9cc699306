"""`killgate gate`: the stored verdict, if it still describes the config and the files."""

import json
from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import Any

from ..common.errors import KillgateError, explained_os_errors
from ..common.language import tr
from ..config import Config, Threshold
from ..results.run_results import RunResults
from ..results.verdict import UNMET
from . import fingerprint, storage
from .stored import EDITED, RUN_AGAIN, Stored, read_results

APPROVED = ("pass", "waived")


def approve(config: Config, folder: Path) -> RunResults:
    """Gives the stored results, having written `approved.json` if they pass or are waived."""
    with explained_os_errors(), storage.locked(folder) if folder.is_dir() else nullcontext():
        stored = read_results(folder)
        _refuse_stale(config, stored, folder / storage.RESULTS)
        _refuse_mixed(stored, folder)
        if stored.run.verdict == "ungated":
            raise KillgateError(
                tr(
                    "{file} has no blocking gate, so there is nothing to approve. Add a gate, "
                    "such as gates: {{miss_kill_rate: {{max: 1%}}}}.",
                    file=config.document.name,
                )
            )
        if stored.run.verdict in APPROVED:
            text = json.dumps(_approval(stored, config), indent=2, ensure_ascii=False)
            output = storage.Output(storage.APPROVAL_MARK, [text, "\n"])
            storage.store(folder, {storage.APPROVAL: output})
    return stored.run


def _refuse_stale(config: Config, stored: Stored, path: Path) -> None:
    try:
        images = [Path(name) for name in stored.run.fingerprint.images if Path(name).is_file()]
        now = fingerprint.fingerprint(
            config, fingerprint.digests(fingerprint.files_to_read(config, {})), images
        )
        changes = fingerprint.differences(stored.run.fingerprint, now)
    except (KillgateError, FileNotFoundError) as error:
        changes = [str(error).removesuffix(".")]
    if changes:
        listing = "".join(f"\n  {change}" for change in changes[:10])
        raise KillgateError(
            tr(
                "The results in {path} are stale, because these things changed after the "
                "run:{listing}\n{run_again}\nIf `dvc repro` skipped the run, add any file named "
                "above to that stage's deps in dvc.yaml, and use `dvc repro --force` once.",
                path=path.as_posix(),
                listing=listing,
                run_again=tr(RUN_AGAIN),
            )
        )


def _refuse_mixed(stored: Stored, folder: Path) -> None:
    """Refuses an output that is missing, edited or from another run: people sign the report."""
    for name in stored.outputs:
        path = folder / name
        if not path.is_file() or not stored.was_written_with(name, [path]):
            how = (
                tr(EDITED, path=path.as_posix())
                if path.is_file()
                else tr("{path} is missing.", path=path.as_posix())
            )
            raise KillgateError(
                tr(
                    "{found} killgate approves a run only if all its outputs are there, "
                    "unchanged. {run_again} The new run replaces the file. If you wrote notes in "
                    "the file, copy them first.",
                    found=how,
                    run_again=tr(RUN_AGAIN),
                )
            )


def _approval(stored: Stored, config: Config) -> dict[str, Any]:
    run = stored.run
    if run.tuning:
        config = config.with_thresholds(*run.tuning.thresholds)
    return {
        "verdict": run.verdict,
        "fingerprint": run.fingerprint.document(),
        "title": run.title,
        "metadata": run.metadata,
        "thresholds": _thresholds(config),
        **({"tuning": asdict(run.tuning)} if run.tuning else {}),
        "waivers": [gate.document() for gate in run.gates if gate.status == "waived"],
        "assumptions": config.assume,
        "overrides": run.audit.overrides,
        "failed_advisory_gates": [gate.document() for gate in run.gates if gate.status in UNMET],
        "outputs": stored.outputs,
    }


def _thresholds(config: Config) -> dict[str, Any]:
    """How the line must turn the model's output into verdicts, in the config's keys."""
    model = config.predictions
    found: dict[str, Any] = {key: as_written(edge) for key, edge in model.thresholds.items()}
    if found:
        found |= {"higher_is": model.higher_is, "at_threshold": model.at_threshold}
    written = config.document.content["predictions"]
    return found | {key: written[key] for key in ("min_area", "min_length") if written.get(key)}


def as_written(threshold: Threshold | None) -> float | dict[str, Any] | None:
    """A threshold as a config writes it: a number, or a map with `by` and `values`."""
    if threshold is None:
        return None
    return threshold.model_dump() if threshold.by else threshold.at("")
