"""Inputs given from Python: DataFrames, and lists, arrays or Series that are paired by position."""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
from pandas.api.types import infer_dtype

from ..common.errors import KillgateError, fault, listed
from ..common.language import tr
from ..common.names import fold, frame_name
from ..config import Document, Predictions, validate_section
from ..config.document import leaves
from ..config.inputs import Reading
from ..inputs.renaming import renaming
from .arrays import as_array, from_tensor

# For each argument: its input, and the key that names its column.
_COLUMNS = {
    "labels": ("labels", "class"),
    "predictions": ("predictions", "class"),
    "scores": ("predictions", "score"),
    "baseline": ("baseline", "class"),
}
_ABOUT_A_FILE = {
    *Reading.model_fields,
    "class",
    "defect_type",
    "score",
    "probabilities",
    "defect_columns",
    "box",
}


def as_frames(document: Document, given: Mapping[str, Any]) -> dict[str, pd.DataFrame]:
    """A DataFrame for each input that was given. The config is changed to read them."""
    if isinstance(given.get("scores"), pd.DataFrame):
        summary = tr("scores= takes no DataFrame.")
        fixes = [
            tr("If one of its columns has the scores, give that column."),
            tr("If it has a probability for each class, give its .to_numpy()."),
        ]
        raise KillgateError(fault(summary, [], fixes))
    content = document.content
    frames = {name: value for name, value in given.items() if isinstance(value, pd.DataFrame)}
    arrays = {name: as_array(name, value) for name, value in given.items() if name not in frames}
    for role in (_COLUMNS[name][0] for name in given):
        content[role] = dict(content[role]) if isinstance(content.get(role), dict) else {}
        document.before_frames[role] = dict(content[role])
    for name in arrays.keys() - {"scores"}:
        keys = [content.get("classes"), content[name].get("names")]
        arrays[name] = _booleans_as_the_config_names_them(arrays[name], keys)
    if arrays:
        frames |= _as_one_table(content, frames, arrays, given)
    for role in frames:
        content[role]["path"] = frame_name(role)
    return frames


def _booleans_as_the_config_names_them(values: Any, keys: list[Any]) -> Any:
    """`scores > 0.5` gives True and False, where the classes are usually 1 and 0.

    `keys` are the parts of the config that name classes. If they name true or false, those stay.
    """
    named = {fold(word) for path, value in leaves(keys) for word in (*path, str(value))}
    if named & {"true", "false"} or infer_dtype(values, skipna=False) != "boolean":
        return values
    return values if pd.isna(values).any() else values.astype(np.int8)


def _with_probabilities(table: pd.DataFrame, model: dict[str, Any], scores: Any) -> pd.DataFrame:
    """Each column is the probability of one class. `names` has the classes, in the same order."""
    width = scores.shape[1]
    only_names = {"path": frame_name("predictions"), "names": model.pop("names", None)}
    names = renaming(
        validate_section(Predictions, Document("config"), only_names, ("predictions",))
    )
    classes = [names.apply(str(index)) or "" for index in range(width)]
    is_one_each = len(set(map(fold, classes)) - {""}) == width
    if not is_one_each or (names.closed and len(names.names) != width):
        raise KillgateError(
            tr(
                "scores= has {width:,} columns, so predictions.names must have {width:,} "
                "different names. It has {names}. Give one name for each column, in the order of "
                "the columns.",
                width=width,
                names=listed(names.names.values()),
            )
        )
    model["probabilities"] = {name: f"scores[:, {index}]" for index, name in enumerate(classes)}
    columns = pd.DataFrame(scores, table.index, list(model["probabilities"].values()))
    return pd.concat([table, columns], axis=1)


def _as_one_table(
    content: dict[str, Any],
    frames: dict[str, pd.DataFrame],
    arrays: dict[str, Any],
    given: Mapping[str, Any],
) -> dict[str, pd.DataFrame]:
    """The arrays become columns of the predictions' or the labels' DataFrame, or of a new one."""
    owner = next((role for role in ("predictions", "labels") if role in frames), None)
    roles = {_COLUMNS[name][0] for name in arrays}
    if not owner and not roles >= {"labels", "predictions"}:
        summary = tr(
            "A list, array or Series has no ids, so it can't be matched to the rows of a file."
        )
        fixes = [
            tr("If the labels and the model's answers are in the same order, give both as lists."),
            tr("If their orders may differ, give a DataFrame with an id column."),
        ]
        raise KillgateError(fault(summary, [], fixes))
    index = _shared_index(({owner: frames[owner]} if owner else {}) | arrays)
    if owner:
        table = frames[owner].copy(deep=False)
        reading = {
            key: content[owner][key] for key in content[owner] if key in Reading.model_fields
        }
    else:
        named = index.is_unique and index.nlevels == 1 and not index.hasnans
        table = pd.DataFrame({"id": index if named else range(len(index))}, index)
        table, reading = table.rename_axis([None] * index.nlevels), {}
    for role in roles - {owner}:
        kept = content[role].keys() - (_ABOUT_A_FILE - {"where"})
        content[role] = {key: content[role][key] for key in kept} | reading
    if "scores" in arrays and arrays["scores"].ndim == 2:
        if "predictions" in given:
            summary = tr(
                "scores= has a probability for each class, and those already give the "
                "predicted class."
            )
            fixes = [
                tr("If the highest probability gives the class, leave out predictions=."),
                tr("If another rule gives the class, give one score for each sample in scores=."),
            ]
            raise KillgateError(fault(summary, [], fixes))
        table = _with_probabilities(table, content["predictions"], arrays.pop("scores"))
    for name, array in arrays.items():
        # Named like the argument, so that it takes the place of none of the frame's own.
        (role, key), column = _COLUMNS[name], f"{name}="
        table[column] = _typed(pd.Series(array)).array
        # What is given twice is one column, so that the rules of evidence see it.
        earlier = {f"{other}=": given[other] for other in arrays}
        if owner and isinstance(own := getattr(array, "name", None), str) and own in frames[owner]:
            earlier = {own: frames[owner][own]} | earlier
        content[role][key] = next(c for c in earlier if _is_same(earlier[c], given[name]))
    sharing = [role for role, frame in frames.items() if owner and frame is frames[owner]]
    return dict.fromkeys([*sharing, *roles], table)


def _typed(column: "pd.Series[Any]") -> "pd.Series[Any]":
    """Objects that are all numbers become a column of numbers, unless some are short floats.

    Beside a Python float, pandas would turn a 32-bit 0.7 into 0.699999988.
    """
    if column.dtype == object and {np.float16, np.float32} & set(map(type, column)):
        return column
    return column.infer_objects()


def _is_same(first: Any, second: Any) -> bool:
    """Each `frame.label` is a new Series, over the same memory."""
    if first is second or isinstance(first, list | tuple) or isinstance(second, list | tuple):
        return first is second
    arrays = (getattr(values, "array", values) for values in (first, second))
    one, other = (from_tensor(getattr(array, "codes", array)) for array in arrays)
    return bool(one.__array_interface__ == other.__array_interface__)


def _shared_index(tables: dict[str, Any]) -> "pd.Index[Any]":
    """The inputs' own index, else 0, 1, 2... Refuses lengths or indexes that differ."""
    if len(set(map(len, tables.values()))) > 1:
        lengths = ", ".join(f"{name} {len(table):,}" for name, table in tables.items())
        raise KillgateError(
            tr(
                "These inputs are paired by position, but differ in length: {lengths}. Give each "
                "of them one value for each sample.",
                lengths=lengths,
            )
        )
    indexes = {name: table.index for name, table in tables.items() if hasattr(table, "iloc")}
    numbering = pd.RangeIndex(len(next(iter(tables.values()))))
    shared = next((i for i in indexes.values() if not i.equals(numbering)), numbering)
    # A default index (0, 1, 2...) may go with any other, unless that is the same numbers shuffled:
    # then one of the two was reordered.
    others = [index for index in indexes.values() if not index.equals(shared)]
    if others and (not all(map(numbering.equals, others)) or set(shared) == set(numbering)):
        summary = tr(
            "{first} and {last} have different indexes, so their rows may not be the same samples.",
            first=", ".join(list(indexes)[:-1]),
            last=list(indexes)[-1],
        )
        fixes = [
            tr("If their rows are in different orders, put them in one order with reindex."),
            tr("If they are already in one order, give .to_numpy()."),
        ]
        raise KillgateError(fault(summary, [], fixes))
    return shared
