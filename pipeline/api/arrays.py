"""Turns what a training loop has, such as tensors and lists of tensors, into NumPy arrays.

A tensor is known only by its methods, so killgate needs no deep-learning library.
"""

from typing import Any

import numpy as np
import pandas as pd

from ..common.errors import KillgateError, fault
from ..common.language import tr

# A 32-bit float holds every bfloat16 exactly.
_FLOAT_TYPES = {"bfloat16": np.float32, "float16": np.float16, "float32": np.float32}


def as_array(name: str, values: Any) -> Any:
    """Gives a Series or an array with one value for each sample. Only scores may have several columns."""
    if isinstance(values, pd.Series):
        has_tensors = values.dtype == object and _holds_arrays(values)
        if not has_tensors:
            return values
        inner = as_array(name, list(values))
        return pd.Series(inner, values.index) if inner.ndim == 1 else inner
    array = _from_list(name, values) if isinstance(values, list | tuple) else from_tensor(values)
    if array.ndim == 2 and array.shape[1] == 1:
        return array[:, 0]
    if array.ndim == 1 or (array.ndim == 2 and name == "scores"):
        return array
    summary = tr(
        "The argument {name}= has the shape {shape}. It must be a pandas DataFrame, or a list, "
        "array or Series with one value for each sample.",
        name=name,
        shape=array.shape,
    )
    fixes = [
        tr("If these are batches, join them first, for example with torch.cat."),
        tr("If these are probabilities, give them as scores=, with a row for each sample."),
        tr("If this is a file's path, write it in the config."),
    ]
    raise KillgateError(fault(summary, [], fixes))


def _holds_arrays(values: Any) -> bool:
    kinds = set(map(type, values))
    return any(hasattr(kind, "tolist") and not issubclass(kind, np.generic) for kind in kinds)


def _from_list(name: str, values: Any) -> Any:
    if not (_holds_arrays(values) or {list, tuple} & set(map(type, values))):
        # As objects, since NumPy would turn a NaN among names into the name nan.
        return np.asarray(values, dtype=object)
    items = list(map(from_tensor, values))
    if len({item.shape for item in items}) > 1:
        raise KillgateError(
            tr(
                "{name}= is a list whose items differ in shape. It needs one item for each "
                "sample. If these are batches, join them first, for example with torch.cat.",
                name=name,
            )
        )
    return np.stack(items)


def from_tensor(values: Any) -> Any:
    """NumPy can't read a tensor that is on a GPU, has a gradient or is of bfloat16. `tolist` can."""
    type_name = str(getattr(values, "dtype", "")).rpartition(".")[2]
    try:
        array = np.asanyarray(values)
    except (TypeError, RuntimeError):
        return np.array(values.tolist(), _FLOAT_TYPES.get(type_name))
    return array.astype(np.float32) if type_name == "bfloat16" else array
