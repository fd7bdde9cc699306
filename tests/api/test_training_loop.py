"""What a training loop passes to `evaluate` and `tune`."""

import gc
import tempfile

import numpy as np
import pandas as pd
import pytest

import killgate

LABELS, SCORES = [0, 0, 1, 1], [0.125, 0.75, 0.25, 0.875]
SOFTMAX = [[0.8, 0.1, 0.1], [0.3, 0.6, 0.1], [0.6, 0.3, 0.1], [0.1, 0.2, 0.7]]
CONFIG = {"classes": {"good": 0}, "predictions": {"threshold": 0.5}}


class Tensor:
    """Acts as PyTorch's does. It raises `error` where NumPy can't read it."""

    def __init__(self, values, dtype="float32", error=None):
        self._values = np.array(values, dtype.removeprefix("b").replace("16", "32"))
        self.dtype, self._error = f"torch.{dtype}", error

    def __array__(self, dtype=None, copy=None):
        if self._error:
            raise self._error
        return self._values

    def tolist(self):
        return self._values.tolist()


@pytest.mark.parametrize(
    "scores",
    [
        np.array(SCORES)[:, None],
        [[score] for score in SCORES],
        Tensor(SCORES),
        [Tensor(score) for score in SCORES],
        [Tensor([score]) for score in SCORES],
        pd.Series([Tensor(score) for score in SCORES], dtype=object),
        Tensor(SCORES, "bfloat16", TypeError("Got unsupported ScalarType BFloat16")),
        [Tensor(score, error=RuntimeError("requires grad")) for score in SCORES],
        np.array([[1 - score, score] for score in SCORES]),
    ],
)
def test_every_form_of_scores_gives_the_same_run(scores):
    labels = [Tensor(label, "int64") for label in LABELS]
    results = killgate.evaluate(CONFIG, labels=labels, scores=scores)
    assert list(results.mistakes["score"].sort_index()) == [0.75, 0.25]
    assert killgate.tune(CONFIG, max_miss_kill=0, labels=labels, scores=scores).threshold == 0.25


def test_results_that_are_dropped_leave_no_folder_and_no_warning(tmp_path, monkeypatch, recwarn):
    monkeypatch.setattr(tempfile, "tempdir", str(tmp_path))
    results = killgate.evaluate(CONFIG, labels=LABELS, scores=SCORES)
    assert list(tmp_path.iterdir())
    del results
    gc.collect()
    assert not list(tmp_path.iterdir())
    assert not [warning for warning in recwarn if "killgate-" in str(warning.message)]


def test_a_32_bit_score_on_a_gpu_still_lies_on_its_threshold():
    config = {"classes": {"good": 0}, "predictions": {"threshold": 0.7}}
    scores = Tensor([0.1, 0.7], error=TypeError("can't convert cuda:0 device type tensor"))
    assert killgate.evaluate(config, labels=[0, 1], scores=scores)["missed"] == 0


def test_a_softmax_has_its_classes_in_the_order_of_names():
    config = {"classes": {"good": "OK"}, "predictions": {"names": ["OK", "pit", "dent"]}}
    results = killgate.evaluate(config, labels=["OK", "OK", "pit", "dent"], scores=Tensor(SOFTMAX))
    assert results.matrix.loc[["OK", "pit", "dent"], ["OK", "pit", "dent"]].values.tolist() == [
        [1, 1, 0],
        [1, 0, 0],
        [0, 0, 1],
    ]
    numbered = {"classes": {"good": 0}}
    found = killgate.tune(numbered, max_miss_kill=0, labels=[0, 0, 1, 2], scores=SOFTMAX)
    assert found.threshold == 0.4


@pytest.mark.parametrize(
    ("good", "labels"),
    [
        (0, LABELS),
        (0, np.array(LABELS, np.float32)),
        (0, np.array(LABELS, bool)),
        (False, [False, False, True, True]),
    ],
)
def test_booleans_are_0_and_1(good, labels):
    config = {"classes": {"good": good}}
    results = killgate.evaluate(config, labels=labels, predictions=np.array(SCORES) > 0.5)
    assert results["matrix"]["counts"] == [[1, 1], [1, 1]]


@pytest.mark.parametrize(
    ("given", "keys", "said"),
    [
        ({"scores": np.log(SOFTMAX)}, {}, "not logits"),
        ({"scores": SOFTMAX}, {"names": ["0", "1"]}, "has 3 columns"),
        ({"scores": SOFTMAX}, {"names": ["0", "1", "2", "3"]}, "has 3 columns"),
        ({"scores": SOFTMAX, "predictions": LABELS}, {}, "leave out predictions="),
        ({"predictions": SOFTMAX}, {}, "as scores="),
        ({"predictions": [Tensor(LABELS[:2]), Tensor(LABELS[2:])]}, {}, "batches"),
        ({"scores": [Tensor(SCORES[:3]), Tensor(SCORES[3:])]}, {}, "batches"),
    ],
)
def test_what_cannot_be_read_is_explained(given, keys, said):
    with pytest.raises(killgate.KillgateError, match=said):
        killgate.evaluate({"classes": {"good": 0}, "predictions": keys}, labels=LABELS, **given)
