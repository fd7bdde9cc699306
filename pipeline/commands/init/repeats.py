"""Handles an id with several rows, outside a study. The rows are different samples, or a log of defects."""

from ...config import UNDECIDED
from . import vocabulary as usual
from .draft import ROLES, Draft, one_of
from .samples import id_columns
from .tables import SampledColumn, SampledTable, keys_of


def tell_samples_apart(
    draft: Draft, table: SampledTable, name: SampledColumn, label: SampledColumn
) -> None:
    """Adds columns to an id that repeats, if they make each row a sample of its own.

    For example, every panel has a board 1, so the id needs the panel too. In MVTec AD, every class
    of every product has a 000.png.
    """
    if name.distinct == table.rows:
        return
    good = table.is_one_of(label, draft.names("classes.good"))

    def mixed_values(column: SampledColumn) -> int:
        rest = f"GROUP BY {column.cell} HAVING bool_or({good}) AND bool_or(NOT {good})"
        return len(table.select("1", rest))

    # In a log, an id's rows are all defective, and so are those of a category.
    products = [c for c in table.columns if usual.mentions_product(c.name)]
    products = [column for column in products if mixed_values(column) == column.distinct][:1]
    whole = [c for c in table.columns if c.filled == table.rows and not c.truth_hint]
    panels = [c for c in whole if usual.mentions_panel(c.name)]
    pieces = [
        c for c in whole if usual.mentions_piece(c.name) and c.number_range and not c.has_fractions
    ]
    places = [[panel, piece] for panel in panels for piece in pieces if name in {panel, piece}]
    for columns in (*places, [*products, name], [*products, label, name]):
        if table.group_sizes(*columns) == {1} and (label not in columns or mixed_values(name)):
            for role in ROLES:
                draft.replace(f"{role}.id", [column.key for column in columns])
            return


def ask_repeated(draft: Draft, labels: SampledTable, predictions: SampledTable) -> None:
    """Asks what the rows of a repeated id are, for each input that has one."""
    if draft.has("study") and not draft.has("study.columns"):
        return
    _ask_repeated(draft, "predictions", predictions)
    if labels is not predictions:
        _ask_repeated(draft, "labels", labels)
    elif draft.has("predictions.repeated"):
        same = draft.get("predictions.repeated") or UNDECIDED
        draft.put("labels.repeated", same, "As for the predictions.")


def _ask_repeated(draft: Draft, role: str, table: SampledTable) -> None:
    ids = id_columns(draft, role, table)
    if not ids or (most := max(table.group_sizes(*ids))) == 1:
        return
    varying = [c for c in table.columns if 1 < len(c.counts) <= most]
    varying = [column for column in varying if not table.determines(ids[-1], column)]
    draft.ask(
        f"{role}.repeated",
        f"An id has up to {most:,} rows, which differ in: {keys_of(varying)}. Write worst only if "
        "they are its defects or views. If they are of several models, runs or appraisers, write "
        "error and keep one with where; if they are trials, write error and add study.",
        one_of(["worst", "error"]),
    )
