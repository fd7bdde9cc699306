"""A gated run with retests: no row that is left out may hide an escape."""

import pytest

from ..inputs.test_retests import LABELS, keep, write_two_tests

GATED = "gates: {missed: {max: 9}}\n"
SUSPICION = "assume: {retests_do_not_count: '???'}"
ONE_TABLE = "id,time,label,prediction\nb,1,OK,OK\nc,1,NG,NG\n"


def one_table(project, rows, which):
    project.write("run.csv", ONE_TABLE + rows)
    keys = f"{{path: run.csv, repeated: {{keep: {which}, by: time}}}}"
    return f"labels: {keys}\npredictions: {keys}\n{GATED}"


def test_a_later_accept_of_a_defective_part_is_refused(project):
    said = write_two_tests(project, "1", "2").error(keep("first") + GATED)
    assert (
        "accepted 1 part with a defect" in said
        and "predictions.csv, line 2, column id: 'a'" in said
    )
    assert said.index("keep: last") < said.index(SUSPICION)
    assert project.evaluate(keep("last") + GATED)["missed"] == 1


def test_a_reject_at_the_same_time_does_not_hide_the_later_accept(project):
    project.files(LABELS, "id,time,prediction\na,1,NG\na,2,NG\na,2,OK\nb,1,OK\nc,1,NG\n")
    assert SUSPICION in project.error(keep("first") + GATED)


def test_the_reason_lifts_it_and_is_shown(project):
    reason = "assume: {retests_do_not_count: Each board was repaired first.}"
    write_two_tests(project, "1", "2").config(keep("first") + GATED + reason)
    assert project.cli("run", "config.yaml").exit_code == 0
    report = project.output("report.html")
    assert "hide no missed defect" in report and "Each board was repaired first." in report


@pytest.mark.parametrize(
    "rows",
    [
        "a,1,OK\na,2,OK\nb,1,OK\n",  # It counts as a miss already.
        "a,1,NG\na,2,NG\nb,1,NG\nb,2,OK\n",  # The part that was accepted later is good.
    ],
)
def test_retests_that_hide_nothing_get_through(project, rows):
    project.files(LABELS, f"id,time,prediction\n{rows}c,1,NG\n")
    assert project.evaluate(keep("first") + GATED)["samples"] == 3


@pytest.mark.parametrize(
    "model",
    [
        "score: x, threshold: 0.5",
        "score: x, threshold: {by: product, values: {P: 0.5, Q: 0.1}}",
        "defect_columns: {NG: x, dent: y}, threshold: 0.5",
    ],
)
def test_a_later_score_is_held_to_its_threshold(project, model):
    labels = "id,label,product\na,NG,P\nb,OK,Q\nc,NG,Q\n"
    tests = "id,time,x,y\na,1,0.9,0\na,2,{},0\nb,1,0,0\nc,1,0.9,0\n"
    config = keep("first", more=f", {model}") + GATED + "slices: product"
    assert project.files(labels, tests.format(0.6)).evaluate(config)["missed"] == 0
    assert SUSPICION in project.files(labels, tests.format(0.4)).error(config)


def test_a_later_score_is_held_to_a_tuned_threshold(project):
    labels = "id,label,split\na,NG,test\nb,OK,test\nv,NG,val\nw,OK,val\n"
    tests = "id,time,x\na,1,0.9\na,2,{}\nb,1,0\nv,1,0.5\nv,2,0.8\nw,1,0.1\n"
    config = (
        keep("first", more=", score: x") + "labels: {path: labels.csv, where: {split: test}}\n"
        "tune: {max_miss_kill: 0%, data: {labels: {where: {split: val}}}}\n"
        "gates: {missed: {max: 0}, overkilled: {max: 0}}"
    )
    assert project.files(labels, tests.format(0.6)).evaluate(config)["tuning"]["threshold"] == 0.5
    assert SUSPICION in project.files(labels, tests.format(0.2)).error(config)


def test_a_review_that_a_later_test_accepts_is_refused(project):
    project.files(LABELS, "id,time,prediction\na,1,look\na,2,OK\nb,1,OK\nc,1,NG\n")
    gates = "gates: {review_rate: {max: 50%}}\nclasses: {good: OK, review: look}"
    assert SUSPICION in project.error(keep("first") + gates)


def test_the_baselines_retests_are_not_asked_about(project):
    write_two_tests(project, "1", "2")
    baseline = "baseline: {path: predictions.csv, repeated: {keep: first, by: time}}"
    assert project.evaluate(keep("last") + GATED + baseline)["baseline"]["missed"] == 0


@pytest.mark.parametrize(
    ("rows", "which"),
    [
        ("a,1,NG,OK\na,2,OK,OK\n", "last"),
        ("a,1,OK,OK\na,2,NG,OK\n", "first"),
        ("a,1,dent,OK\na,2,NG,NG\n", "last"),
    ],
)
def test_a_defect_in_a_label_that_is_left_out_is_refused(project, rows, which):
    config = one_table(project, rows, which) + "classes: {good: OK, defects: [NG, dent]}"
    said = project.error(config)
    ignored, other = {"first": ("later", "last"), "last": ("earlier", "first")}[which]
    assert "For 1 part, " in said and f"{ignored} label shows a defect" in said
    assert f"labels.repeated.keep: {which}, killgate uses only the {which} label" in said
    assert f"These rows have the {ignored} labels" in said
    assert f"set labels.repeated.keep to {other}" in said
    assert SUSPICION in said


def test_a_label_that_is_only_written_again_hides_nothing(project):
    assert project.evaluate(one_table(project, "a,1,NG,NG\na,2,NG,OK\n", "last"))["missed"] == 1
    assert SUSPICION in project.error(one_table(project, "a,1,NG,NG\na,2,NG,OK\n", "first"))


def test_a_part_that_its_own_row_shows_as_repaired_did_not_escape(project):
    results = project.evaluate(one_table(project, "a,1,NG,NG\na,2,OK,OK\n", "first"))
    assert (results["defective"], results["missed"]) == (2, 0)


def test_a_second_label_in_another_file_shows_no_repair(project):
    write_two_tests(project, "1", "2").write("labels.csv", ONE_TABLE + "a,1,NG,\na,2,OK,\n")
    assert SUSPICION in project.error(keep("first") + keep("first", role="labels") + GATED)


def test_the_answer_must_not_choose_the_test(project):
    project.files(LABELS, "id,score\na,0.9\na,0.1\nb,0.1\nc,0.9\n")
    config = keep(by="score", more=", score: score, threshold: 0.5") + GATED
    assert "would be sorted by result and not by time" in project.error(config)


@pytest.mark.parametrize(
    ("name", "said"), [("NOREAD", "only a placeholder"), ("2.02701E+11", "has rounded")]
)
def test_parts_with_no_id_of_their_own_are_no_retests(project, name, said):
    assert said in project.error(one_table(project, f"{name},1,NG,OK\n{name},2,NG,NG\n", "last"))


def test_a_number_that_starts_again_in_each_lot_is_no_retest(project):
    config = one_table(project, "", "last") + "slices: lot"
    rows = "1,A,1,NG,OK\n1,B,2,NG,NG\n2,A,3,OK,OK\n"
    project.write("run.csv", "id,lot,time,label,prediction\n" + rows)
    assert "labels.id: [lot, id]" in project.error(config)


def test_an_audit_of_the_first_rejects_is_no_sample_of_the_last_accepts(project):
    """All 100 first rejects are inspected, and 80 of them pass a retest. 40 of 2,000 others are audited."""
    labels, tests = ["id,label"], ["id,time,prediction"]
    for n in range(2100):
        tests += [f"{n},1,{'NG' if n < 100 else 'OK'}", *[f"{n},2,OK"] * (n < 80)]
        labels += [f"{n},{'NG' if 85 <= n < 102 else 'OK'}"] * (n < 140)
    project.files("\n".join(labels), "\n".join(tests))
    gate = "gates: {miss_kill_rate: {max: 99%, confidence: 95%}}\n"
    estimate = gate + "labels: {path: labels.csv, missing: estimate}\n"
    said = project.error(estimate + keep("last"))
    assert (
        "retested parts, 80 of 80 have a label. Of the parts that were tested once, 40 of 2,000"
        in said
    )
    in_strata = estimate.replace("estimate", "estimate, strata: time") + "slices: time\n"
    for config in (estimate + keep("first"), in_strata + keep("last")):
        # The 2 audited defects stand for 100, and 15 were caught.
        assert project.evaluate(config)["miss_kill_rate"] == pytest.approx(100 / 115)


def boards(project, heading, verdicts):
    """Each board is good, and has a row for each of its verdicts."""
    labels = "".join(f"B{n},OK\n" for n in range(len(verdicts)))
    rows = "".join(
        f"B{n},{time},v{time},{verdict}\n"
        for n, own in enumerate(verdicts)
        for time, verdict in enumerate(own.split())
    )
    header = f"id,time,{heading},prediction\nbad,0,v0,NG\n"
    return project.files(f"id,label\nbad,NG\n{labels}", header + rows)


@pytest.mark.parametrize(
    ("heading", "verdicts", "more"),
    [
        ("image", ["NG OK OK", "OK OK OK"] * 10, ""),
        ("圖片路徑", ["NG OK"] * 30, ""),
        ("CameraID", ["OK OK", "NG OK", "OK"] * 5, ""),
        ("side", ["NG OK", "OK OK"] * 10, "slices: side\n"),
    ],
)
def test_images_of_one_part_are_no_retests(project, heading, verdicts, more):
    config = keep("last") + GATED + more
    said = boards(project, heading, verdicts).error(config)
    assert f"in the column '{heading}'" in said and "predictions.repeated: worst" in said
    reason = "assume: {columns_are_not_needed: Each board was run again.}"
    assert project.evaluate(config + reason)["overkilled"] == 0


@pytest.mark.parametrize(
    ("heading", "verdicts"),
    [
        ("note", ["OK OK", "NG OK"] * 10),
        ("image", ["OK", "OK OK", "NG OK"] * 5),
        ("camera", ["OK"] + ["NG OK"] * 9),
    ],
)
def test_real_retests_are_not_taken_for_images(project, heading, verdicts):
    assert boards(project, heading, verdicts).evaluate(keep("last") + GATED).verdict == "pass"
