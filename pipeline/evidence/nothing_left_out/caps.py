"""Whatever lets samples escape judgement needs a cap: a blocking `max` gate on their number."""

from collections.abc import Iterable, Iterator
from typing import NamedTuple

from ...common.errors import counted
from ...common.language import tr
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
            message = tr(
                "{danger} Add a blocking gate on {metric}. To do that, put the line below under "
                "gates. Replace {example} with the highest value that you allow.",
                danger=danger,
                example=limit,
                metric=".".join(paths[-1]),
            )
            message += f"\n  {gate[1:-1]}"
            yield config.document.problem(("gates",), message)


def _needed_by_keys(config: Config) -> Iterator[_Need]:
    if config.gates and config.has_review(config.predictions):
        yield _Need(
            ("review_rate",),
            tr("A bad model could pass the gates by sending everything to review."),
            "10%",
        )
    missing = config.predictions.missing
    if (config.gates and missing == "reject") or (config.is_gated and missing == "ignore"):
        danger = tr(
            "With missing: {missing}, a bad model could pass the gates by not answering.",
            missing=missing,
        )
        yield _Need(("audit", "missing_predictions"), danger)
    if config.is_gated and config.labels.missing == "ignore":
        danger = tr(
            "With missing: ignore, a sample with no label is left out. If the file of labels were "
            "ever cut short, a bad model could pass the gates."
        )
        yield _Need(("audit", "missing_labels"), danger)
    if config.is_gated and config.baseline and config.baseline.missing == "reject":
        danger = tr(
            "With missing: reject, an incomplete file of the baseline would hide new overkills."
        )
        yield _Need(("audit", "missing_baseline"), danger)


def _needed_by_data(samples: Samples, tally: Tally) -> Iterator[_Need]:
    config, audit, labels = samples.join.config, tally.audit, samples.join.inputs.leading
    if config.labels.missing != "good" and (
        blanks := count_left_out_for_a_blank(labels, config.labels)
    ):
        danger = tr(
            "The filter labels.where leaves out {rows} only because a cell is blank, or has a "
            "word like NULL. Merged cells often cause this, since only their first row has the "
            "value. If these rows belong to the test, fill in those cells. Otherwise, you must "
            "limit how many rows may be left out.",
            rows=counted(blanks, "row"),
        )
        yield _Need(("audit", "left_out_by_where", "labels"), danger)
    defective = samples.census.having(lambda batch: batch.is_defective)
    if audit["borderline"] > defective:
        danger = tr(
            "The test has {borderline:,} borderline samples, but only {defective:,} defective "
            "ones. A borderline sample never counts as a miss, so misses may be hidden. Check "
            "that classes.borderline lists no real defect. If it is right, you must limit how "
            "many samples may be borderline.",
            borderline=audit["borderline"],
            defective=defective,
        )
        yield _Need(("audit", "borderline"), danger)
    codes = samples.join.codebook.codes[labels.role]
    over = sum(n for value, n in labels.survey.classes.items() if codes.get(value, REJECT) < REJECT)
    if (under := audit.get("below_size", {}).get("labels", 0)) > over:
        danger = tr(
            "Most labelled defects are under the minimum size: {under:,} are under it, and "
            "{over:,} are not. A defect under that size never counts as a miss. Check "
            "labels.min_area, labels.min_length and mm_per_pixel. If they are right, you must "
            "limit how many defects may be under that size.",
            under=under,
            over=over,
        )
        yield _Need(("audit", "below_size", "labels"), danger)
    overkilled = samples.census.having(lambda batch: batch.is_good and batch.outcome == "rejected")
    excused = audit.get("on_borderline", 0)
    if excused > overkilled and excused >= _FEWEST_ON_BORDERLINE:
        danger = tr(
            "{excused:,} rejected images don't count as overkill, because their labels have a box "
            "or region of a borderline class. Only {overkilled:,} images count as overkill, so "
            "the overkill rate may be far too low. Check that those boxes or regions are really "
            "borderline. If they are, you must limit the number of such images.",
            excused=excused,
            overkilled=overkilled,
        )
        yield _Need(("audit", "on_borderline"), danger)
