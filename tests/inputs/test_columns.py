"""A column for each defect, columns from a third file, and bins."""

import pytest

from ..support import csv_text

LOGS = """labels: {path: labels.csv, missing: good}
predictions: {path: predictions.csv, missing: pass}
inspected: all.txt
"""
FLAGS = "id, crack, stain\na, 1, 0\nb, 0, TRUE\nc, 1.0, 1\nd, 0, 0\ne, false, 0\n"
LABELS = "labels: {path: labels.csv, defect_columns: [crack, stain]}\n"


def test_defect_columns_read_as_a_defect_log(project):
    project.files(FLAGS, "id,p1,p2\na,0.9,0.1\nb,0.2,0.4\nc,0.1,0.7\nd,0.35,0.1\ne,0.1,0.5\n")
    model = "predictions: {path: predictions.csv, defect_columns: {crack: p1, stain: p2}%s}"
    results = project.evaluate(
        LABELS + model % ", threshold: {by: class, values: {crack: 0.3, stain: 0.6}}"
    )
    assert results["matrix"]["counts"] == [[1, 1, 0], [0, 1, 1], [1, 0, 0]]
    assert (results["classes"]["stain"]["samples"], results["audit"]["labels"]) == (2, 5)
    assert results["auroc"] == pytest.approx(5 / 6)
    assert "predictions.threshold" in project.error(LABELS + model % "")


def test_defect_columns_hold_each_id_once_and_no_blank(project):
    project.files(FLAGS + "a,0,0\nf,,0\n", "id,prediction\na,OK\n")
    said = project.error(LABELS + "predictions: {path: predictions.csv, missing: pass}")
    assert "a repeated id" in said and "line 8, column crack" in said


def test_a_defect_column_with_no_sample_is_unproven(project):
    project.files("id,crack,stain\na,1,0\nb,0,0\n", "id,prediction\na,crack\nb,OK\n")
    assert (
        project.evaluate(LABELS + "gates: {classes: {'*': {missed: {max: 0}}}}").verdict
        == "inconclusive"
    )


def test_probabilities_for_the_most_classes(project):
    names = ["OK", *(f"d{n}" for n in range(999))]
    rows = [
        [n, *(0.9 if other == n else 0.1 / 999 for other in range(1000))]
        for n in range(0, 1000, 50)
    ]
    project.files(
        csv_text([["id", "label"], *([row[0], names[row[0]]] for row in rows)]),
        csv_text([["id", *names], *rows]),
    )
    columns = ", ".join(f"{name}: {name}" for name in names)
    assert (
        project.evaluate(f"predictions: {{path: predictions.csv, probabilities: {{{columns}}}}}")[
            "accuracy"
        ]
        == 1
    )


class TestAttributes:
    def test_a_third_file_reaches_the_samples_that_the_logs_lack(self, project):
        project.files("id,label,line\na,NG,wrong\n", "id,prediction\na,NG\nb,NG\n").write(
            "all.txt", "a\nb\nc\nd\n"
        )
        project.write("mes.csv", "serial,line,board\na,A,1\nb,A,2\nc,A,2\nd,B,3\nz,C,\nz,C,\n")
        results = project.evaluate(
            LOGS + "attributes: {path: mes.csv, id: serial}\nslices: line\nunit: board"
        )
        assert results.slices["line"]["samples"].to_dict() == {"A": 2, "B": 1}
        assert "mes.csv" in results["fingerprint"]["files"]

    @pytest.mark.parametrize(
        ("rows", "said"),
        [
            ("L1,north\nL2,south\n", None),
            ("L1,north\n", "line 3, column lot: 'L2'"),
            ("L1,north\nL2,south\nL2,west\n", "a repeated id"),
        ],
    )
    def test_by_a_column_of_the_samples(self, project, rows, said):
        project.samples("label,lot,score", ("OK,L1,0.4", 1), ("NG,L2,0.4", 2)).write(
            "lots.csv", "lot,supplier\n" + rows
        )
        config = (
            "attributes: {path: lots.csv, id: lot, by: lot}\nslices: supplier\n"
            "predictions: {path: predictions.csv, score: score, "
            "threshold: {by: supplier, values: {north: 0.5, south: 0.3}}}"
        )
        if said:
            assert said in project.error(config)
        else:
            assert project.evaluate(config)["accuracy"] == 1


class TestBins:
    SIZE = "slices: {size: {column: length, bins: [0.2, 0.5, 10]}}\n"

    def test_bins_keep_their_order_and_their_lower_edge(self, project):
        project.samples(
            "label,length,prediction",
            ("OK,,OK", 5),
            ("NG,0.1,OK", 3),
            ("NG,0.2,OK", 1),
            ("NG,1e1,NG", 2),
        )
        results = project.evaluate(
            self.SIZE + "gates: {slices: {size: {0.5-10: {missed: {max: 0}}}}}"
        )
        sizes = results.slices["size"]["samples"]
        assert list(sizes.items()) == [
            ("<0.2", 3),
            ("0.2-0.5", 1),
            ("0.5-10", 0),
            (">=10", 2),
            ("(blank)", 5),
        ]
        assert results.verdict == "inconclusive"

    @pytest.mark.parametrize(
        ("cell", "said"),
        [("", "1 defective sample with a blank"), ("0.3mm", "line 3, column length")],
    )
    def test_a_defect_needs_a_number(self, project, cell, said):
        project.samples("label,length,prediction", ("OK,,OK", 1), (f"NG,{cell},OK", 1))
        assert said in project.error(self.SIZE)

    def test_the_sizes_in_a_log_of_defects(self, project):
        project.files("id,label,length\nc,NG,0.1\nd,NG,0.3\n")
        results = project.evaluate(self.SIZE + "labels: {path: labels.csv, missing: good}")
        assert results.slices["size"]["samples"].tolist() == [1, 1, 0, 0, 2]


def test_the_id_of_the_attributes_is_not_the_samples(project):
    project.files("id,label,lot\na1,NG,L1\nb2,NG,L1\n", "id,prediction\na1,OK\nb2,NG\n")
    project.write("lots.csv", "id,supplier\nL1,north\n")
    config = "attributes: {path: lots.csv, by: lot}\nunit: {column: id, pattern: '([0-9])'}\n"
    config += "classes: {good: OK, defects: NG}\n"
    assert project.evaluate(config)["missed"] == 1
    assert "already count units" in project.error(config + "gates: {units: {missed: {max: 0}}}")
