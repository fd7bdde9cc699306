"""The examples' outputs, byte for byte. After a change that is meant: `make gold`, and read the diff."""

import os
import re
from pathlib import Path

import pytest

GOLD = Path(__file__).with_name("gold")
# JPEG encoders differ, and the style and the script have tests of their own.
VARYING = re.compile(
    r"(?s)(base64,|sha256-)[\w+/=]+|<(style|script)>.*?</\2>|\"report.html\":\"\w+"
)
# These are stated here, so that `make gold` can't change a verdict unnoticed.
VERDICTS = {
    "abc": "ungated",
    "aiag": "fail",
    "boxes": "fail",
    "masks": "fail",
    "report": "pass",
    "trend": "pass",
}


def comparable(path):
    return VARYING.sub("", path.read_text("utf-8"))


@pytest.mark.parametrize("example", VERDICTS)
def test_an_example_gives_its_gold_files(project, example):
    project.copy_examples().cli("run", f"configs/{example}.yaml", "--output", "reports")
    assert project.output("results.json")["verdict"] == VERDICTS[example]
    written = {
        path.relative_to(project.reports).as_posix(): comparable(path)
        for path in project.reports.glob("[!.]*.*")
    }
    folder = GOLD / example
    if os.environ.get("WRITE_GOLD"):
        folder.mkdir(parents=True, exist_ok=True)
        for name, text in written.items():
            (folder / name).write_text(text, "utf-8", newline="\n")
    assert written == {path.name: path.read_text("utf-8") for path in folder.iterdir()}
