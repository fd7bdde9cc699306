"""Each part counts once."""

import pandas as pd
import pytest

from ..support import ONE_TABLE
from .support import NO_MISS, assuming

SURE = "gates: {miss_kill_rate: {max: 50%, confidence: 95%}}"
NOT_NEEDED = assuming("columns_are_not_needed")


class TestUnusedColumns:
    @pytest.mark.parametrize(
        ("heading", "fix"),
        [
            ("Serial No", "labels.id"),
            ("ＳＮ", "labels.id"),
            ("序號", "labels.id"),
            ("Part", "labels.id"),
            ("QTY", "labels.count"),
            ("Q'ty", "labels.count"),
            ("數量", "labels.count"),
        ],
    )
    def test_an_id_or_a_count_in_a_table_with_no_id(self, project, heading, fix):
        project.write("run.csv", f"{heading},label,prediction\n7,NG,NG\n9,OK,OK\n")
        said = project.error(ONE_TABLE + NO_MISS)
        assert said.count("which is not used") == 1 and fix in said
        assert project.evaluate(ONE_TABLE + NO_MISS + NOT_NEEDED).verdict == "pass"
        assert project.evaluate(ONE_TABLE)["audit"]["unused_columns"]["labels"] == [heading]

    @pytest.mark.parametrize("header", ["id,qty", "serial_port,count_of_pins"])
    def test_an_id_settles_it_and_only_whole_names_count(self, project, header):
        project.write("run.csv", f"{header},label,prediction\n1,1,NG,NG\n2,1,OK,OK\n")
        assert project.evaluate(ONE_TABLE + NO_MISS).verdict == "pass"

    @pytest.mark.parametrize(
        "heading",
        [
            "boards",
            "num_boards",
            "BoardCount",
            "No. of dies",
            "n_ok",
            "lot_qty",
            "板數",
            "检验数量",
        ],
    )
    def test_other_names_of_a_count(self, project, heading):
        project.write("run.csv", f"label,prediction,{heading}\nOK,OK,301\nNG,NG,2\nOK,NG,0\n")
        assert f"labels.count: {heading}" in project.error(ONE_TABLE + NO_MISS)
        assert project.evaluate(ONE_TABLE + NO_MISS + NOT_NEEDED).verdict == "pass"

    @pytest.mark.parametrize(
        ("heading", "cells"),
        [
            ("num_defects", (0, 3, 0)),
            ("box_count", (0, 3, 2)),
            ("缺陷數", ("", 3, "")),
            ("boards", (1, 1, 1)),
            ("units", ("mm", "mm", "um")),
            ("分數", (12, 97, 60)),
            ("discount", (5, 10, 5)),
            ("N°", (7, 8, 12)),
        ],
    )
    def test_a_column_that_describes_one_part_is_no_count(self, project, heading, cells):
        rows = "OK,OK,{}\nNG,NG,{}\nOK,NG,{}\n".format(*cells)
        project.write("run.csv", f"label,prediction,{heading}\n{rows}")
        assert project.evaluate(ONE_TABLE + NO_MISS).verdict == "pass"

    def test_a_dataframe_is_a_table_too(self, project):
        frame = pd.DataFrame({"label": ["NG", "OK"], "prediction": ["NG", "OK"], "count": [5, 9]})
        assert "'count'" in project.error(NO_MISS, labels=frame, predictions=frame)

    def test_a_column_that_any_role_reads_is_used(self, project):
        project.write("run.csv", "id,label,prediction,lot,split,note\na,OK,OK,1,test,\n")
        config = "labels: {path: run.csv, where: {split: test}}\n"
        config += "predictions: {path: run.csv, separator: ','}\nslices: lot"
        assert project.evaluate(config)["audit"]["unused_columns"] == {
            "labels": ["note"],
            "predictions": ["note"],
        }

    def test_views_of_one_part_are_not_parts(self, project):
        views = [(f"NG,S{n},NG", 3) for n in range(3)]
        project.samples("label,board,prediction", ("OK,S9,OK", 1), *views)
        assert "'S0' has 3 samples" in project.error(SURE)
        assert project.evaluate(f"unit: board\n{SURE}").verdict == "inconclusive"
        assert project.evaluate(SURE + NOT_NEEDED).verdict == "pass"
        assert project.evaluate(NO_MISS).verdict == "pass"

    def test_blanks_placeholders_and_rows_that_are_left_out_share_no_part(self, project):
        groups = [
            ("NG,,test,NG", 4),
            ("NG,NOREAD,test,NG", 4),
            ("OK,S1,test,OK", 1),
            ("OK,S1,val,OK", 2),
        ]
        project.samples("label,serial,split,prediction", *groups)
        assert (
            project.evaluate(
                f"labels: {{path: labels.csv, where: {{split: test}}}}\n{SURE}"
            ).verdict
            == "pass"
        )

    def test_a_part_is_found_in_the_attributes(self, project):
        project.files().write("mes.csv", "id,board\na,1\nb,2\nc,3\nd,3\nz,1\n")
        said = project.error(f"attributes: {{path: mes.csv}}\n{SURE}")
        assert "'3' has 2 samples" in said and "'1'" not in said

    @pytest.mark.parametrize(("second", "refused"), [("Lin", True), ("CHEN", False)])
    def test_appraisers_are_not_trials(self, project, second, refused):
        rows = [
            f"{part},{who},{label},{label}"
            for part, label in enumerate(["OK", "NG"])
            for who in ("Chen", second)
        ]
        project.write("run.csv", "\n".join(["id,檢驗員,label,prediction", *rows]))
        config = f"{ONE_TABLE}study: {{}}\n{NO_MISS}"
        if refused:
            assert "study.appraiser: 檢驗員" in project.error(config)
        else:
            assert project.evaluate(config).verdict == "pass"

    def test_a_defect_column_that_is_not_listed(self, project):
        project.files(
            "id,crack,Burr\na,1,0\nb,0,1\nc,0,0\n", "id,prediction\na,crack\nb,OK\nc,OK\n"
        )
        config = "labels: {path: labels.csv, defect_columns: [%s]}\n"
        config += f"classes: {{good: OK, defects: [crack, burr]}}\n{NO_MISS}"
        assert "Add Burr to labels.defect_columns" in project.error(config % "crack")
        assert project.evaluate(config % "crack, burr").verdict == "fail"


class TestCopiedFiles:
    CONFIG = f"labels: {{path: 'day*.csv'}}\npredictions: {{path: 'day*.csv'}}\n{NO_MISS}"
    DAY = "time,label,prediction\n8:00,OK,OK\n8:01,NG,NG\n"

    @pytest.mark.parametrize("copy", [DAY, "\ufeff" + DAY.replace("\n", "\r\n").replace(",", ";")])
    def test_a_copy_is_found_however_it_was_saved(self, project, copy):
        project.write("day1.csv", self.DAY)
        project.write("day1 - Copy.csv", copy)
        assert "day1 - Copy.csv = day1.csv" in project.error(self.CONFIG)

    @pytest.mark.parametrize(
        "other", [DAY.replace("8:", "9:"), "time,label,prediction\n8:01,NG,NG\n8:00,OK,OK\n"]
    )
    def test_another_day_differs_somewhere(self, project, other):
        project.write("day1.csv", self.DAY)
        project.write("day2.csv", other)
        for idle_day in ("day3.csv", "day4.csv"):
            project.write(idle_day, "time,label,prediction\n")
        assert project.evaluate(self.CONFIG)["samples"] == 4


class TestIdsAndUnits:
    @pytest.mark.parametrize(
        "placeholder", ["NOREAD", "No Read", "n/a", "-", "－", "NULL", "讀碼失敗"]
    )
    def test_a_placeholder_joins_no_samples_into_a_unit(self, project, placeholder):
        groups = [
            ("OK,S0,OK", 1),
            ("NG,S1,NG", 1),
            ("NG,S1,OK", 1),
            (f"NG,{placeholder},NG", 1),
            (f"NG,{placeholder},OK", 2),
        ]
        results = project.samples("label,serial,prediction", *groups).evaluate("unit: serial")
        assert (results["defective"], results["missed"], results["audit"]["without_unit"]) == (
            4,
            2,
            3,
        )

    @pytest.mark.parametrize(
        ("name", "what"), [("NOREAD", "placeholder"), ("2.02701E+11", "rounded")]
    )
    @pytest.mark.parametrize("ids", ["id", "[lot, id]"])
    def test_a_shared_id_must_name_a_part(self, project, name, what, ids):
        keys = f"{{path: run.csv, id: {ids}, repeated: worst}}"
        config = f"labels: {keys}\npredictions: {keys}\n{NO_MISS}"
        rows = f"lot,id,label,prediction\nL1,a,OK,OK\nL1,{name},NG,NG\n"
        project.write("run.csv", rows)
        assert project.evaluate(config).verdict == "pass"
        project.write("run.csv", f"{rows}L1,{name},NG,OK\n")
        said = project.error(config)
        assert what in said and "line 4" in said

    @pytest.mark.parametrize("unit", ["serial", "[lot, serial]"])
    def test_a_rounded_unit_is_refused(self, project, unit):
        groups = [("NG,A,2.02701E+11,NG", 1), ("NG,A,2.02701E+11,OK", 1), ("OK,A,1E+5X,OK", 2)]
        said = project.samples("label,lot,serial,prediction", *groups).error(
            f"unit: {unit}\n{NO_MISS}"
        )
        assert "2.02701E+11" in said and "1E+5X" not in said

    def test_board_numbers_that_start_again_in_each_lot(self, project):
        groups = [("NG,A,1,OK", 2), ("NG,B,1,NG", 2), ("OK,A,2,OK", 2)]
        project.samples("label,批號,board,prediction", *groups)
        config = f"slices: [批號]\n{NO_MISS}\nunit: "
        assert "unit: [批號, board]" in project.error(config + "board")
        assert project.evaluate(config + "board" + assuming("units_span_lots")).verdict == "pass"
        results = project.evaluate(config + "[批號, board]")
        assert (results["samples"], results["missed"]) == (3, 1)
        assert set(results.mistakes["unit"]) == {"A/1"}

    def test_the_parts_of_a_unit_stay_apart_and_may_come_from_two_files(self, project):
        project.files("id,label,lot\na,NG,x/y\nb,NG,x\n", "id,prediction,board\na,NG,z\nb,OK,y/z\n")
        assert (
            project.evaluate("unit: [lot, board]\nclasses: {good: OK, defects: NG}")["missed"] == 1
        )

    def test_a_unit_may_lie_under_two_cameras_or_lack_its_lot_on_one_view(self, project):
        groups = [("NG,top,A,1,OK", 1), ("NG,side,,1,NG", 1), ("OK,top,A,2,OK", 1)]
        project.samples("label,camera,lot,board,prediction", *groups)
        assert project.evaluate(f"unit: board\nslices: [camera, lot]\n{NO_MISS}").verdict == "pass"

    @pytest.mark.parametrize(
        "config",
        [ONE_TABLE + "unit: serial\n", ONE_TABLE.replace("}", ", id: serial, repeated: worst}")],
    )
    def test_a_rounded_number_is_found_after_pandas_has_read_it(self, project, config):
        rows = "id,serial,label,prediction\na,2.02701E+11,NG,NG\nb,2.02701E+11,NG,OK\nc,%s,OK,OK\n"
        run = pd.read_csv(project.write("run.csv", rows % "2.02702E+11"))
        assert "rounded" in project.error(config + NO_MISS, labels=run, predictions=run)
        # The next serial number has its digits, so the zeros are real.
        run = pd.read_csv(project.write("run.csv", rows % "202701000001"))
        assert project.evaluate(config + NO_MISS, labels=run, predictions=run).verdict == "pass"

    @pytest.mark.parametrize(
        "config",
        [ONE_TABLE + "unit: Label\n", ONE_TABLE.replace("}", ", id: label, repeated: worst}")],
    )
    def test_a_class_names_no_part(self, project, config):
        project.write("run.csv", "id,label,prediction\na,NG,NG\nb,NG,OK\nc,OK,OK\n")
        assert "holds a class" in project.error(config + NO_MISS)

    def test_repeated_ids_that_start_again_in_each_lot(self, project):
        rows = "id,lot,label,prediction\n1,A,NG,NG\n1,%s,NG,OK\n2,A,OK,OK\n"
        config = ONE_TABLE.replace("}", ", repeated: worst}") + f"slices: lot\n{NO_MISS}"
        project.write("run.csv", rows % "B")
        assert "labels.id: [lot, id]" in project.error(config)
        assert project.evaluate(config.replace("worst", "worst, id: [lot, id]")).verdict == "fail"
        assert project.evaluate(config + assuming("units_span_lots")).verdict == "pass"
        for same_lot in ("a", "", "N/A"):
            project.write("run.csv", rows % same_lot)
            assert project.evaluate(config).verdict == "pass"


def test_an_estimate_is_offered_a_fix_that_it_takes(project):
    boards = ["NG,NG"] * 9 + ["OK,NG"] + ["OK,OK"] * 30 + [",OK"] * 3
    rows = [f"{n}{side},{n},{cells}" for n, cells in enumerate(boards) for side in "ab"]
    project.write("run.csv", "\n".join(["id,board,label,prediction", *rows]))
    config = ONE_TABLE.replace("}", ", missing: estimate}", 1)
    assert "Set id: board and repeated: worst" in project.error(config + SURE)
    results = project.evaluate(config.replace("}", ", id: board, repeated: worst}") + SURE)
    assert (results.verdict, results["defective"]) == ("pass", 9)


def test_a_file_for_each_part_has_a_way_through(project):
    for name, cells in (("a", "OK,OK"), ("b", "OK,OK"), ("c", "NG,NG")):
        project.write(f"{name}.csv", f"label,prediction\n{cells}\n")
    config = ONE_TABLE.replace("run.csv", "'*.csv'")
    assert "id: $file" in project.error(config + NO_MISS)
    assert project.evaluate(config.replace("}", ", id: $file}") + NO_MISS)["samples"] == 3


@pytest.mark.parametrize("suffix", ["csv", "jsonl", "xlsx"])
def test_a_count_that_only_a_later_file_has(project, suffix):
    first = pd.DataFrame({"label": ["OK", "NG"], "prediction": ["OK", "NG"]})
    for name, frame in {"a": first, "b": first.assign(qty=[900, 40])[::-1]}.items():
        if suffix == "jsonl":
            frame.to_json(f"{name}.jsonl", orient="records", lines=True)
        else:
            (frame.to_csv if suffix == "csv" else frame.to_excel)(f"{name}.{suffix}", index=False)
    config = ONE_TABLE.replace("run.csv", f"'*.{suffix}'")
    assert "labels.count: qty" in project.error(config + NO_MISS)


def test_a_shared_placeholder_with_a_slash_is_found_in_ids_that_are_paths(project):
    keys = "{path: run.csv, id: [lot, id], repeated: worst}"
    project.write("run.csv", "lot,id,label,prediction\nL1,a,OK,OK\nL1,N/A,NG,NG\nL1,N/A,NG,OK\n")
    project.write("all.txt", "L1/a\nL1/N/A\n")
    config = f"labels: {keys}\npredictions: {keys}\ninspected: all.txt\n{NO_MISS}"
    assert "placeholder" in project.error(config)
