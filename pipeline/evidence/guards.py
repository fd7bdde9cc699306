"""A key that lets samples escape judgement needs a gate that caps them."""

from collections.abc import Iterator

from ..common.errors import KillgateError
from ..config import Config


def check_guards(config: Config) -> None:
    capped = {rule.path for rule in config.gates if rule.side == "max" and rule.blocking}
    if config.study and ("study", "appraisers", "*", "review_rate") in capped:
        capped.add(("review_rate",))
    problems = [
        config.document.problem(("gates",), f"{danger}. Add a blocking gate such as {example}.")
        for path, danger, example in _needed(config)
        if path not in capped
    ]
    if problems:
        raise KillgateError(*problems)


def _needed(config: Config) -> Iterator[tuple[tuple[str, ...], str, str]]:
    """The figure to cap, what could happen without, and a gate to paste."""
    if config.gates and config.has_review(config.predictions):
        gate = "review_rate: {max: 10%}"
        example = f'study: {{appraisers: {{"*": {{{gate}}}}}}}' if config.study else gate
        yield ("review_rate",), "a model could pass by sending everything to review", example
    dangers = {}
    if config.gates and config.predictions.missing == "reject":
        dangers["predictions"] = "with missing: reject, a model could pass by not answering"
    if config.is_gated and config.labels.missing == "ignore":
        dangers["labels"] = "with missing: ignore, a file of labels that is cut short could pass"
    if config.is_gated and config.baseline and config.baseline.missing == "reject":
        dangers["baseline"] = (
            "with missing: reject, a baseline that is cut short hides new overkills"
        )
    for role, danger in dangers.items():
        yield ("audit", f"missing_{role}"), danger, f"audit: {{missing_{role}: {{max: 0}}}}"
