"""A folder of boxes that has lost its files."""

import pytest

from .support import BLOCKED, outcome


# With both folders empty, the files are those of a set of good parts that the model passed.
@pytest.mark.parametrize("emptied", ["truth", "found"])
@pytest.mark.parametrize("figure", ["missed", "overkilled", "boxes.missed", "boxes.false_alarms"])
def test_an_emptied_folder_of_boxes_never_makes_a_pass(project, emptied, figure):
    for name in ("truth/caught", "truth/missed", "found/caught", "found/overkilled"):
        project.write(f"{name}.txt", "0 .5 .5 .1 .1" + " .9" * name.startswith("found"))
    project.write("all.txt", "caught.png\nmissed.png\noverkilled.png\npassed.png\n")
    project.config(
        "labels: {path: truth, format: yolo, names: [crack]}\n"
        "predictions: {path: found, format: yolo, names: [crack]}\ninspected: all.txt"
    )
    gate = [f"gates.{figure}.max=0"]
    assert outcome("config.yaml", overrides=gate) == "fail"
    for path in (project.folder / emptied).iterdir():
        path.unlink()
    assert outcome("config.yaml", overrides=gate) in BLOCKED
