"""Whatever stands beside the truth and the answer, in any order, `init` is right or it asks."""

import random

import pytest

from .support import RIGHT, counts, init, open_keys, table

TRUTHS = ["label", "gt", "y_true", "Reference", "master", "基準", "複判", "actual", "class", "qc"]
ANSWERS = ["pred", "prediction", "y_pred", "Result", "AOI", "判定", "output", "verdict", "resnet"]
WORDS = [
    ("OK", "NG"),
    ("0", "1"),
    ("1", "0"),
    ("good", "dent"),
    ("良品", "刮傷"),
    ("False", "True"),
]
BYSTANDERS = {
    "label_id": "{bad}",
    "true_index": "{bad}",
    "pred_index": "{said}",
    "correct": "{right}",
    "hit": "{right}",
    "machine": "{odd}",
    "line": "L{odd}",
    "confidence": "{sure}",
    "score": "{score}",
    "image": "{n}.png",
    "No": "{n}",
    "fold": "0",
}


@pytest.mark.parametrize("seed", range(30))
def test_a_random_layout(project, seed):
    dice = random.Random(seed)
    words = dice.choice(WORDS)
    cells = dict(dice.sample(sorted(BYSTANDERS.items()), dice.randint(0, 5)))
    cells |= {dice.choice(TRUTHS): "{label}", dice.choice(ANSWERS): "{call}"}
    names = dice.sample(sorted(cells), len(cells))

    def line(**row):
        bad, said = row["bad"], row["said"]
        row |= {"label": words[bad], "call": words[said], "right": int(bad == said)}
        return ",".join(cells[name] for name in names).format(odd=row["n"] % 2, **row)

    done = init(project, {"r.csv": table(",".join(names), line)}, f"r.csv r.csv --good {words[0]}")
    assert done.exit_code == 0, done.stderr
    assert open_keys() or counts(project) == RIGHT, (names, words)
