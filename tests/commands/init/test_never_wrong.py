"""Whatever stands beside the truth and the answer, in any order, `init` writes the right config.

It may ask only where the file leaves a real doubt, and the answers must then lead to the right config.
"""

import random

import pytest

from .support import CONFIG, RIGHT, counts, init, open_keys, table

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
# These names don't say whether a column holds the truth or the model's answer.
VAGUE_NAMES = {"qc", "resnet"}
# These repeat the truth or the answer, with 1 for a defect.
CODED_COPIES = {"label_id", "true_index", "pred_index"}


class Layout:
    def __init__(self, seed):
        dice = random.Random(seed)
        self.words = dice.choice(WORDS)
        self.cells = dict(dice.sample(sorted(BYSTANDERS.items()), dice.randint(0, 5)))
        self.truth, self.answer = dice.choice(TRUTHS), dice.choice(ANSWERS)
        self.cells |= {self.truth: "{label}", self.answer: "{call}"}
        self.names = dice.sample(sorted(self.cells), len(self.cells))

    @property
    def leaves_doubt(self):
        copy_contradicts = self.words == ("1", "0") and CODED_COPIES & set(self.names)
        return bool(copy_contradicts or VAGUE_NAMES & set(self.names))

    def line(self, **row):
        bad, said = row["bad"], row["said"]
        row |= {"label": self.words[bad], "call": self.words[said], "right": int(bad == said)}
        return ",".join(self.cells[name] for name in self.names).format(odd=row["n"] % 2, **row)

    def init(self, project, options=""):
        files = {"r.csv": table(",".join(self.names), self.line)}
        done = init(project, files, f"r.csv r.csv --good {self.words[0]} {options}")
        assert done.exit_code == 0, done.stderr


LAYOUTS = [Layout(seed) for seed in range(150)]
CLEAR = [layout for layout in LAYOUTS if not layout.leaves_doubt]
DOUBTFUL = [layout for layout in LAYOUTS if layout.leaves_doubt]


def described(layout):
    return f"{','.join(layout.names)} with {layout.words[0]} for good"


@pytest.mark.parametrize("layout", CLEAR[:20], ids=described)
def test_a_clear_layout_is_settled_with_no_question(project, layout):
    layout.init(project)
    assert open_keys() == []
    assert counts(project) == RIGHT


@pytest.mark.parametrize("layout", DOUBTFUL[:15], ids=described)
def test_a_doubtful_layout_is_right_once_its_questions_are_answered(project, layout):
    layout.init(project)
    if open_keys():
        (project.folder / CONFIG).unlink()
        options = f"--set labels.class={layout.truth} --set predictions.class={layout.answer}"
        layout.init(project, options)
    if open_keys() == ["predictions.names"]:
        (project.folder / CONFIG).unlink()
        layout.init(project, f"{options} --set 'predictions.names={{0: 0, 1: 1}}'")
    assert open_keys() == []
    assert counts(project) == RIGHT
