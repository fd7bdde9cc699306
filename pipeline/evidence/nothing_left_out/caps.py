"""Whatever lets samples escape judgement needs a cap: a blocking `max` gate on their number."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...common.errors import counted
from ...config import Config
from ...inputs.where import count_left_out_for_a_blank
from ...results.analysis import Design
from ...tally.codes import REJECT
from ...tally.model import Tally
from ...tally.samples import Samples

_FEWEST_ON_BORDERLINE = 5


class _Need(NamedTuple):
    """The metric that needs a cap, and what could happen without one."""

    path: tuple[str, ...]
    danger: str
    example_limit: str = "0"


def caps_that_the_keys_need(config: Config, design: Design) -> Iterator[str]:
    return _uncapped(config, design, _needed_by_keys(config))


def caps_that_the_data_needs(design: Design, samples: Samples, tally: Tally) -> Iterator[str]:
    return _uncapped(samples.join.config, design, _needed_by_data(samples, tally))


def _uncapped(config: Config, design: Design, needs: Iterable[_Need]) -> Iterator[str]:
    capped = {rule.path for rule in config.gates if rule.side == "max" and rule.blocking}
    for path, danger, limit in needs:
        paths = design.kind.places_of(path)
        if not capped.intersection(paths):
            gate = f"{{max: {limit}}}"
            for key in reversed(paths[-1]):
                gate = f'{{"*": {gate}}}' if key == "*" else f"{{{key}: {gate}}}"
            message = (
                f"{danger} Add a blocking gate on {'.'.join(paths[-1])}, with the most that you "
                f"accept. For example:\n  {gate[1:-1]}"
            )
            yield config.document.problem(("gates",), message)


def _needed_by_keys(config: Config) -> Iterator[_Need]:
    if config.gates and config.has_review(config.predictions):
        yield _Need(("review_rate",), "a model could pass by sending everything to review.", "10%")
    missing = config.predictions.missing
    if (config.gates and missing == "reject") or (config.is_gated and missing == "ignore"):
        danger = f"with missing: {missing}, a model could pass by not answering."
        yield _Need(("audit", "missing_predictions"), danger)
    if config.is_gated and config.labels.missing == "ignore":
        danger = "with missing: ignore, a file of labels that is cut short could pass."
        yield _Need(("audit", "missing_labels"), danger)
    if config.is_gated and config.baseline and config.baseline.missing == "reject":
        danger = "with missing: reject, a baseline that is cut short hides new overkills."
        yield _Need(("audit", "missing_baseline"), danger)


def _needed_by_data(samples: Samples, tally: Tally) -> Iterator[_Need]:
    config, audit, labels = samples.join.config, tally.audit, samples.join.inputs.leading
    if config.labels.missing != "good" and (
        blanks := count_left_out_for_a_blank(labels, config.labels)
    ):
        danger = (
            f"labels.where leaves out {counted(blanks, 'row')} only because a cell is blank, "
            "or has a word like NULL. They may belong to the test, since a merged cell is saved on "
            "its first row alone. Fill in those cells. If the rows don't belong to the test, they "
            "need a limit."
        )
        yield _Need(("audit", "left_out_by_where", "labels"), danger)
    defective = samples.census.having(lambda batch: batch.is_defective)
    if audit["borderline"] > defective:
        danger = (
            f"more samples are borderline ({audit['borderline']:,}) than defective ({defective:,}), "
            "and a borderline sample is never a miss. Check classes.borderline. If it is right, "
            "these samples need a limit."
        )
        yield _Need(("audit", "borderline"), danger)
    codes = samples.join.codebook.codes[labels.role]
    over = sum(n for value, n in labels.survey.classes.items() if codes.get(value, REJECT) < REJECT)
    if (under := audit.get("below_size", {}).get("labels", 0)) > over:
        danger = (
            f"more labelled defects are under the minimum size ({under:,}) than over it ({over:,}), "
            "and those under it are never missed. Check the size and mm_per_pixel. If they are "
            "right, these defects need a limit."
        )
        yield _Need(("audit", "below_size", "labels"), danger)
    overkilled = samples.census.having(lambda batch: batch.is_good and batch.outcome == "rejected")
    excused = audit.get("on_borderline", 0)
    if excused > overkilled and excused >= _FEWEST_ON_BORDERLINE:
        danger = (
            f"borderline marks excuse more rejected images ({excused:,}) than are overkilled "
            f"({overkilled:,}). Check that those marks are really borderline. If they are, these "
            "images need a limit."
        )
        yield _Need(("audit", "on_borderline"), danger)
