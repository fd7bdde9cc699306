"""What Spark does with sheets, footers and a classifier's files."""

import pytest

from ..workbooks import book_of
from .support import ON_SPARK, SPARK, same_outputs

pytestmark = ON_SPARK
BOTH = "labels: {path: r.csv%s}\npredictions: {path: r.csv%s}\nclasses: {good: 0}\n"


def test_a_total_does_not_count_and_skip_last_is_refused_by_name(project):
    rows = "day,label,prediction\n" + "".join(f"{n},0,0\n{n},1,0\n" for n in range(2000))
    project.write("r.csv", rows)
    assert same_outputs(project, BOTH % ("", ""))["missed"] == 2000
    project.write("r.csv", f"{rows}合計,1,1\n")
    assert "r.csv, near its end: '合計, 1, 1'" in project.error(SPARK + BOTH % ("", ""))
    skipping = BOTH % (", skip_last: 1", ", skip_last: 1")
    assert "read a file with skip_last" in project.error(SPARK + skipping)


@pytest.mark.parametrize(
    ("keys", "said"),
    [
        ("path: found, format: yolo_cls", "read the format yolo_cls"),
        ("path: found/*.txt", "predictions.format: yolo_cls"),
        ('path: r.xlsx, sheet: "*"', "read the format excel"),
        ("path: r.json", "read the format json"),
    ],
)
def test_the_other_formats_are_refused_by_name(project, keys, said):
    project.files().write("found/a.txt", "0.90 OK\n0.10 NG\n")
    project.write("r.xlsx", book_of("xlsx", {"a": []}))
    project.write("r.json", '{"id": ["a"], "prediction": ["OK"]}')
    assert said in project.error(f"{SPARK}predictions: {{{keys}}}")
