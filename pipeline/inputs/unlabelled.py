"""What a run does with the samples that have no label. In an estimate they stay in the run."""

from ..common import limits
from ..common.errors import KillgateError, counted, fault
from ..common.language import tr
from ..common.names import fold
from ..common.verdict_words import is_unknown_word
from ..config import Config
from ..engine import Relation, sql
from .cleaning import is_blank
from .loaded import Loaded
from .where import matches_all, matches_in


class Unlabelled:
    """The usual case: a sample with no label is an error, is good, or is left out of the run."""

    def __init__(self, config: Config) -> None:
        self.keys = config.labels
        # In one table, a column such as `source` may tell the labels' rows from the model's.
        self._places_of_the_source = config.labels.places_that_differ_from(config.predictions)

    def left_out_ids(self, labels: Loaded) -> Relation | None:
        """The ids that the labels' `where` leaves out.

        The other inputs lose these ids too, except those for which the column `unlabelled` is true.
        """
        if not labels.survey.left_out or self.keys.missing == "good":
            return None
        rows = labels.canonical.answers(labels.table)
        # A part that has only a model's row lacks a label. It must not vanish from the run.
        is_a_label = matches_in(self._places_of_the_source)
        return labels.engine.keep(f"""
            SELECT id, bool_and({self._is_unlabelled(labels, rows)}) AS unlabelled FROM {rows} AS a
            WHERE id IS NOT NULL AND {is_a_label} GROUP BY id HAVING NOT bool_or(kept)""")

    def _is_unlabelled(self, labels: Loaded, rows: Relation) -> str:
        """SQL for a label that is blank, or is a word like "pending" that only left-out rows have."""
        left_out = f"SELECT DISTINCT class FROM {rows} AS a WHERE NOT kept AND class <> ''"
        known = {*map(fold, labels.survey.classes), *labels.renaming.names}
        words = [
            word
            for (word,) in labels.engine.rows(f"{left_out} LIMIT {100 * limits.CLASSES}")
            if is_unknown_word(word) and fold(word) not in known
        ]
        return sql.any_of([is_blank("class"), f"class IN ({sql.texts(['', *words])})"])

    def check_filter(self, labels: Loaded, other: Loaded) -> None:
        """Checks another input, once the labels' `where` has left out some of its ids."""

    def rows_in_the_run(self, joined: Relation, judged: Relation) -> Relation:
        """The joined rows that bear on the results, and so must be complete."""
        return judged

    def lacks_slice_value(self, is_blank_value: str) -> str:
        """SQL for a joined row in which a blank value of a slice is a fault."""
        return "FALSE"

    def explain_missing_value(self, key: str, count: int) -> str | None:
        """The message for samples that lack a slice's value, if the usual message won't do."""
        return None


class UnlabelledStay(Unlabelled):
    """In an estimate, the audited samples stand for the unlabelled ones.

    So both must be chosen by the same filter, and both must have a value in each slice.
    """

    def _is_unlabelled(self, labels: Loaded, rows: Relation) -> str:
        has_no_label = super()._is_unlabelled(labels, rows)
        columns = self._columns_that_choose(labels, rows, has_no_label)
        return f"{has_no_label} AND {matches_in(columns)}"

    def _columns_that_choose(self, labels: Loaded, rows: Relation, has_no_label: str) -> list[int]:
        """The columns of `where` that leave out labelled rows, and so choose a part of the line.

        They must leave out unlabelled rows too, or the audit would stand for other parts.
        """
        engine, places = labels.engine, range(len(self.keys.where))
        counts = [f"count_if(NOT {matches_in([n])} AND NOT {has_no_label})" for n in places]
        [labelled_left_out] = engine.rows(f"SELECT {', '.join(counts)} FROM {rows} AS a")
        if not (columns := [place for place in places if labelled_left_out[place]]):
            return []
        is_kept = matches_in(columns)
        [(total, kept, unlabelled, unlabelled_kept)] = engine.rows(f"""
            SELECT count(*), count_if({is_kept}), count_if({has_no_label}),
                count_if({is_kept} AND {has_no_label}) FROM {rows} AS a""")
        # A flag for "was audited" with one stray label must not pass for a choice of line or day.
        unlabelled_left_out = unlabelled - unlabelled_kept
        if unlabelled_kept / kept < unlabelled_left_out / (total - kept) / 10:
            summary = tr(
                "labels.where leaves out {left_out:,} unlabelled rows, and keeps only {kept:,} "
                "unlabelled rows. It seems to keep only the audited parts, but an estimate needs "
                "the unlabelled rows too.",
                left_out=unlabelled_left_out,
                kept=unlabelled_kept,
            )
            fix = tr(
                "If a column in labels.where marks which parts were audited, remove that column from "
                "labels.where."
            )
            raise KillgateError(fault(summary, [], fix))
        return columns

    def check_filter(self, labels: Loaded, other: Loaded) -> None:
        """The labels' `where` can't choose among the samples that the labels have no row for."""
        is_left_out_by_labels = f"{matches_all(other.needs.source)} AND NOT kept"
        is_not_in_labels = (
            f"kept AND NOT EXISTS (SELECT 1 FROM {labels.table} AS b WHERE b.id = a.id)"
        )
        if all(
            other.engine.has_rows(f"SELECT 1 FROM {other.table} AS a WHERE {condition}")
            for condition in (is_left_out_by_labels, is_not_in_labels)
        ):
            summary = tr(
                "labels.where filters the labelled samples, but not the unlabelled ones. For "
                "example, the audit of one product would be used to estimate the misses of all "
                "products."
            )
            fix = tr("Copy the conditions of labels.where to {role}.where.", role=other.role)
            if other.role == "inspected":
                fix = tr(
                    "In the file that the key inspected names, list only the parts that match labels.where."
                )
            raise KillgateError(fault(summary, [], fix))

    def rows_in_the_run(self, joined: Relation, judged: Relation) -> Relation:
        return joined

    def lacks_slice_value(self, is_blank_value: str) -> str:
        return f"({is_blank_value} AND label IS NULL)"

    def explain_missing_value(self, key: str, count: int) -> str:
        summary = tr(
            "{key}: This column is blank for {samples}. With labels.missing: estimate, the "
            "unlabelled samples need this column too. killgate estimates their results from the "
            "audited samples of the same group, such as the same lot.",
            key=key,
            samples=counted(count, "sample"),
        )
        fixes = [
            tr(
                "If the value is known for every sample, fill in this column in the "
                "predictions or in attributes."
            ),
            tr(
                "If it is known only for the audited parts, as a defect's size is, remove the "
                "slice."
            ),
        ]
        return fault(summary, [], fixes)


def unlabelled_of(config: Config) -> Unlabelled:
    return UnlabelledStay(config) if config.labels.missing == "estimate" else Unlabelled(config)
