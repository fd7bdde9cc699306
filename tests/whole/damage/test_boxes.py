"""A failing run with boxes or masks never passes with damaged files, or with a slip in its config.

These are left out, since the damaged files are those of an honest test:
- Labels that lose just the files of the misses, where nothing else says that they are defective.
  Those are good images that the model accepted.
- A detector that loses just the files of its overkills. That is a better detector.
"""

import shutil

import numpy as np
import pytest

from ...images import encoded
from .support import BLOCKED, outcome

# By the folder of its class, each image's labelled and predicted place, which is a column.
IMAGES = {
    **{f"OK/accepted{n}": (None, None) for n in range(4)},
    **{f"OK/overkilled{n}": (None, n) for n in range(6)},
    **{f"dent/caught{n}": (n, n) for n in range(4)},
    **{f"dent/missed{n}": (n, None) for n in range(2)},
}
GATES = {
    "misses": "{miss_kill_rate: {max: 20%}}",
    "overkills": "{overkill_rate: {max: 40%}}",
    "missed boxes": "{boxes: {missed: {max: 1}}}",
}
KEYS = {"mask": "format: mask", "yolo": "format: yolo, names: [dent]"}


def mask(column=None, height=2):
    pixels = np.zeros((10, 10), np.uint8)
    if column is not None:
        pixels[:height, column : column + 2] = 255
    return encoded(pixels)


class Run:
    """A synthetic run in which the model misses 2 of 6 defects, and overkills 6 of 10 good parts."""

    def __init__(self, project, kind):
        self.project, self.kind = project, kind
        self.keys = {"labels": "", "predictions": ""}
        for image, (label, prediction) in IMAGES.items():
            project.write(f"images/{image}.png", mask())
            if label is not None:
                self.draw("truth", image, label)
            if prediction is not None or kind == "mask":
                self.draw("found", image, prediction, height=3)

    def draw(self, side, image, column, height=2):
        if self.kind == "mask":
            self.project.write(f"{side}/{image}.png", mask(column, height))
        else:
            line = f"0 {(column + 1) / 10} {height / 20} .2 {height / 10}"
            self.project.write(f"{side}/{image}.txt", line)

    def files(self, pattern):
        found = sorted(self.project.folder.glob(pattern))
        assert found
        return found

    def remove(self, pattern):
        for path in self.files(pattern):
            path.unlink()

    def outcome(self, gate):
        self.project.config(
            f"labels: {{path: truth, {KEYS[self.kind]}, {self.keys['labels']}}}\n"
            f"predictions: {{path: found, {KEYS[self.kind]}, {self.keys['predictions']}}}\n"
            f"inspected: images\ngates: {GATES[gate]}"
        )
        return outcome("config.yaml")


def labels_copied_over_the_predictions(run):
    run.remove("found/*/overkilled*")
    shutil.copytree("truth", "found", dirs_exist_ok=True)
    run.keys["predictions"] = "missing: pass"


def labels_of_the_misses_lost(run):
    run.remove("truth/dent/missed*")


def labels_cut_off_in_the_middle_of_a_file(run):
    for path in run.files("truth/dent/missed*"):
        path.write_bytes(path.read_bytes()[:7])


def labels_of_the_misses_not_pulled(run):
    for path in run.files("truth/dent/missed*"):
        path.rename(f"{path}.dvc")


def training_images_added(run):
    for n in range(20):
        run.project.write(f"images/train/OK/{n}.png", mask())
    run.keys["predictions"] = "missing: pass"


def everything_painted(run):
    for image in IMAGES:
        if run.kind == "mask":
            run.project.write(f"found/{image}.png", encoded(np.full((10, 10), 255, np.uint8)))
        else:
            run.project.write(f"found/{image}.txt", "0 .5 .5 1 1")


def a_size_that_drops_every_label(run):
    run.keys["labels"] = "min_area: 50"


def a_size_that_drops_every_prediction(run):
    run.keys["predictions"] = "min_area: 50"


def masks_of_the_misses_saved_blank(run):
    for path in run.files("truth/dent/missed*"):
        path.write_bytes(mask())


def masks_saved_among_the_images(run):
    shutil.move("found", "images/OK/found")
    (run.project.folder / "found").symlink_to("images/OK/found")
    run.keys["predictions"] = "missing: pass"


def masks_lost(pattern, missing):
    def damage(run):
        run.remove(f"found/*/{pattern}*")
        run.keys["predictions"] = f"missing: {missing}"

    return damage


OF_ANY_KIND = [
    labels_copied_over_the_predictions,
    labels_of_the_misses_lost,
    labels_cut_off_in_the_middle_of_a_file,
    labels_of_the_misses_not_pulled,
    training_images_added,
    everything_painted,
    a_size_that_drops_every_label,
    a_size_that_drops_every_prediction,
]
OF_MASKS = [masks_of_the_misses_saved_blank, masks_saved_among_the_images]
CASES = {f"{kind}: {damage.__name__}": (kind, damage) for kind in KEYS for damage in OF_ANY_KIND}
CASES |= {f"mask: {damage.__name__}": ("mask", damage) for damage in OF_MASKS}
CASES |= {
    f"mask: the {images} images have no mask, under {missing}": (
        "mask",
        masks_lost(images, missing),
    )
    for images in ("missed", "overkilled")
    for missing in ("error", "pass", "ignore")
}


@pytest.mark.parametrize("kind", KEYS)
def test_each_run_fails_before_it_is_damaged(project, kind):
    run = Run(project, kind)
    assert [run.outcome(gate) for gate in GATES] == ["fail"] * 3


@pytest.mark.parametrize("case", CASES)
def test_damage_never_makes_a_pass(project, case):
    kind, damage = CASES[case]
    run = Run(project, kind)
    damage(run)
    assert [gate for gate in GATES if run.outcome(gate) not in BLOCKED] == []
