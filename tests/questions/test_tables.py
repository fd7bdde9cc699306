"""Every layout of a table can be reached by answering, and the defaults alone are never wrong."""

import json

import pytest

from killgate.api.setup import understand

from ..workbooks import saved, workbook
from .support import RIGHT, answered, counts, form_of, open_names, question, table

OK = {"classes.good": ["OK"]}
THRESHOLD = {"predictions.threshold": "0.5"}
LABELS = table("id,label", "s{n},{truth}")
PLAIN = table("id,label,pred", "s{n},{truth},{answer}")


def one(header, line):
    return {"run.csv": table(header, line)}


def two(header, line, labels=LABELS):
    return {"l.csv": labels, "p.csv": table(header, line)}


def book(**sheets):
    (title, first), *others = (
        (name, [row.split(",") for row in text.split()]) for name, text in sheets.items()
    )
    made = workbook(first, title)
    for name, rows in others:
        sheet = made.create_sheet(name)
        for row in rows:
            sheet.append(row)
    return {"run.xlsx": saved(made)}


def retested(time):
    rows = table("sn,time,label,pred", "s{n}," + time.format(13) + ",{truth},{answer}")
    return {"run.csv": rows + f"s7,{time.format(14)},OK,OK\n"}


def day(keep):
    return table(
        "No,基準,判定",
        lambda n, truth, answer, **_: f"{(n + 1) // 2},{truth},{answer}" if n % 2 == keep else "",
    )


CASES = {
    "two files": (two("id,prediction", "s{n},{answer}"), OK),
    "the quality office's words": (one("件號,判定,基準", "{n},{answer},{truth}"), OK),
    "codes beside names": (
        one("path,label,label_name,pred,pred_name", "{n}.png,{bad},{truth},{said},{answer}"),
        OK,
    ),
    "names that tell nothing": (
        one("id,first,second", "{n},{answer},{truth}"),
        OK | {"labels.class": "second"},
    ),
    "a class beside a review": (
        one("SN,label,review_result,AOI", "s{n},OK,{truth},{answer}"),
        OK | {"labels.class": "review_result"},
    ),
    "two models": (
        one("label,pred_a,pred_b", "{truth},OK,{answer}"),
        OK | {"predictions.class": "pred_b"},
    ),
    "the model's own codes": (
        two("id,pred", lambda n, said, **_: f"s{n},{1 - said}"),
        OK | {"decision.1": "$accept", "decision.0": "$reject"},
    ),
    "-1 and 1 against 0 and 1": (
        one("label,pred", lambda bad, said, **_: f"{bad},{1 - 2 * said}"),
        {"classes.good": ["0"], "decision.1": "$accept", "decision.-1": "$reject"},
    ),
    "true and false against 0 and 1": (
        one("gt_label,pred_label", lambda bad, said, **_: f"{bad},{bool(said)}"),
        {"classes.good": ["0"]},
    ),
    "a score": (two("id,score", "s{n}.png,{score}"), OK | THRESHOLD),
    "a score that runs the other way": (
        two("id,score", "s{n},{p_ok}"),
        OK | THRESHOLD | {"predictions.higher_is": "good"},
    ),
    "probabilities": (two("id,p_OK,p_NG", "s{n},{p_ok},{score}"), OK),
    "a probability of a class that no part has": (
        two("id,p_NG,p_OK,p_pit", "s{n},0,{p_ok},{score}"),
        OK | {"other_probabilities": ["p_pit"]},
    ),
    "a column for each defect": (
        two("id,crack,dent", "s{n},{score},0.01", table("id,crack,dent", "s{n},{bad},0")),
        THRESHOLD,
    ),
    "the truth in a folder": (
        one("image_path,anomaly_score", "D:\\test\\{kind}\\{n}.png,{score}"),
        THRESHOLD | {"classes.good": ["good"]},
    ),
    "the truth in the file name": (one("file,pred", "cam1_{n}_{truth}.png,{answer}"), OK),
    "a panel and a position": (
        one(
            "Panel,Pos,AOI,Reference",
            lambda n, truth, answer, **_: f"p{n // 4},{n % 4},{answer},{truth}",
        ),
        OK | {"labels.id": ["Panel", "Pos"]},
    ),
    "ids that start again in each split": (
        {"run.csv": table("id,split,label,pred", "{n},test,{truth},{answer}") + "1,train,NG,OK\n"},
        OK,
    ),
    "a log of the defects": (
        two("id,prediction", "s{n},{answer}", table("id,defect", "s{n},NG", lambda bad, said: bad)),
        {"classes.good": ["$unlisted"], "labels.missing": "good"},
    ),
    "a row for each image and class, with its pixels": (
        two(
            "ImageId,prediction",
            "{n}.jpg,{answer}",
            table(
                "ImageId,ClassId,Pixels", lambda n, bad, **_: f"{n}.jpg,1,{'1 3' * bad}\n{n}.jpg,2,"
            ),
        ),
        {
            "labels.where": "Pixels",
            "labels.where.Pixels": ["*"],
            "classes.good": ["$unlisted"],
            "labels.missing": "good",
        },
    ),
    "blanks for accepted parts": (
        one("id,label,prediction", lambda n, truth, said, **_: f"{n},{truth},{'NG' * said}"),
        OK | {"predictions.missing": "pass"},
    ),
    "counts": (
        {"run.csv": "label,prediction,qty\nOK,OK,6\nOK,NG,1\nNG,OK,2\nNG,NG,3\n"},
        OK | {"layout": "counts"},
    ),
    "a matrix": ({"run.csv": ",OK,NG\nOK,6,2\nNG,1,3\n"}, OK | {"labels.rows": "predictions"}),
    "a matrix on one of two sheets": (
        book(notes="Week,12", result="x,OK,NG OK,6,1 NG,2,3"),
        OK | {"labels.format": "matrix", "labels.rows": "labels"},
    ),
    "retests": (retested("2026/11/{} 08:00"), OK | {"labels.repeated": "first"}),
    "retests with the day first": (retested("{}/11/2026 08:00"), OK | {"labels.repeated": "first"}),
    "a sheet for each role": (
        book(notes="Week,12", truth=LABELS, model=table("id,pred", "s{n},{answer}")),
        OK,
    ),
    "a sheet for each day, with numbers that start again": (
        book(Mon=day(0), Tue=day(1)),
        OK | {"labels.sheet": ["*"], "labels.id": ["No"], "labels.repeated": "$different"},
    ),
    "a total and a signature": (
        book(Mon=PLAIN + "合計,12,12\n審核:,,\n陳,,\n"),
        OK,
    ),
    "a footer with too few cells": (
        {"run.csv": PLAIN + "end of file\n"},
        OK | {"labels.skip_last": "1"},
    ),
    "a verdict and a type of defect": (
        one(
            "序號,複判,不良項目,AOI",
            lambda n, truth, kind, answer, **_: (
                f"s{n},{truth},{kind.replace('good', '-')},{answer}"
            ),
        ),
        OK | {"classes.defects": ["crack", "dent"]},
    ),
    "Big5": (
        {"run.csv": table("件號,判定,基準", "{n},{answer},{truth}").encode("cp950")},
        OK | {"labels.encoding": "big5"},
    ),
    "no header": (
        one("", "{n}.png,{answer},{truth}"),
        OK | {"layout": "parts", "labels.class": "3"},
    ),
    "a printed DataFrame": (
        {
            "run.txt": "min_area = 3\n\n"
            + table("  file  pred  truth", "{n}  {n}.png  {answer}  {truth}")
        },
        OK | {"layout": "parts", "labels.class": "4"},
    ),
    "records under a key": (
        {
            "run.json": json.dumps(
                {
                    "classes": [{"name": "OK"}],
                    "samples": [
                        dict(zip(("gt", "pred"), row.split(",")[1:], strict=True))
                        for row in PLAIN.split()[1:]
                    ],
                }
            )
        },
        OK,
    ),
    "a verdict for each camera": (
        one(
            "sn,Top,Side,Audit",
            lambda n, said, truth, **_: (
                f"s{n},{['Pass', 'Fail'][said * (n % 2)]},{['Pass', 'Fail'][said * (1 - n % 2)]},{truth}"
            ),
        ),
        OK
        | {
            "layout": "parts",
            "labels.class": "Audit",
            "predictions.class": "$several",
            "predictions.columns": ["Top", "Side"],
            "decision.Pass": "$accept",
        },
    ),
    "a column for the first and the second defect": (
        one(
            "sn,first,second,pred",
            lambda n, bad, answer, **_: f"s{n},{'dent' * bad},{'pit' * bad * (n % 2)},{answer}",
        ),
        {
            "labels.class": "$several",
            "labels.columns": ["first", "second"],
            "classes.good": ["$unlisted"],
            "labels.missing": "good",
        },
    ),
    "a measurement with its limits in columns": (
        one(
            "sn,label,gap,LSL,USL",
            lambda n, truth, said, **_: f"s{n},{truth},{1 + said * (-1) ** n / 2},0.8,1.2",
        ),
        OK | {"decision": "$measured", "predictions.measurements": ["gap"]},
    ),
    "a true size with a unit and a typed limit": (
        one("sn,burr,pred", "s{n},{bad}.25 mm,{answer}"),
        OK
        | {
            "labels.class": "$measured",
            "labels.min.burr": "$none",
            "labels.max.burr": "$typed",
            "labels.max.burr.number": "0.25",
        },
    ),
    "only the defects are written, on both sides": (
        one("sn,label,pred", lambda n, bad, said, **_: f"s{n},{'dent' * bad},{'dent' * said}"),
        {"classes.good": ["$unlisted"], "labels.missing": "good", "predictions.missing": "pass"},
    ),
    "ticks for each defect": (
        one(
            "sn,dent,pit,pred",
            lambda n, bad, answer, **_: (
                f"s{n},{'V' * bad * (n % 2)},{'✓' * bad * (1 - n % 2)},{answer}"
            ),
        ),
        {"labels.class": "$defect_columns", "labels.blank": "good"},
    ),
    "a score for each defect, against labels that only say NG": (
        one("sn,label,dent,pit", "s{n},{truth},0.1{n},{score}"),
        OK
        | THRESHOLD
        | {"decision": "defect_columns", "predictions.defect_columns": ["dent", "pit"]},
    ),
    "a log of every station": (
        one(
            "工单号,产品条码,工站,过站结果,操作员",
            "W1,G{n},镭雕,OK,L1\nW1,G{n},AOI检测,{answer},AOI-03\nW1,G{n},FQC,{truth},Q1",
        ),
        OK
        | {
            "separate_rows": "工站",
            "separate_rows.labels": "FQC",
            "separate_rows.predictions": "AOI检测",
        },
    ),
    "two models in the model's file": (
        two("id,version,prediction", "s{n},old,OK\ns{n},new,{answer}"),
        OK | {"predictions.where": "version", "predictions.where.version": ["new"]},
    ),
    "an id of two columns, in another order and with zeros": (
        two("x,wafer,prediction", "7,{n:02},{answer}", table("wafer,x,label", "{n},7,{truth}")),
        OK
        | {
            "labels.id": ["wafer", "x"],
            "predictions.id": ["x", "wafer"],
            "id_pattern.wafer": "last",
        },
    ),
    "an id of two columns, against a file's name": (
        two(
            "file,prediction",
            "img/P7_{n}.png,{answer}",
            table("panel,place,label", "P7,{n},{truth}"),
        ),
        OK | {"labels.id": ["panel", "place"], "predictions.id": ["file"]},
    ),
    "several images for each part": (
        two("file,prediction", "s{n}_top.png,OK\ns{n}_side.png,{answer}"),
        OK
        | {
            "labels.id": ["id"],
            "predictions.id": ["file"],
            "id_pattern": "theirs",
            "predictions.repeated": "worst",
        },
    ),
    "a place for each find, and a blank for none": (
        two(
            "id,prediction",
            lambda n, said, **_: "\n".join(f"s{n},{f'{n} {k}' * said}" for k in range(3)),
        ),
        OK
        | {
            "predictions.class": "prediction",
            "predictions.repeated": "worst",
            "all_reject": "yes",
            "predictions.missing": "pass",
        },
    ),
    "a header of two rows": (
        one("Line 3,,,,\nsn,AOI,,Manual,\n,Result,Note,Result,Note", "s{n},{answer},,{truth},"),
        OK | {"labels.class": "Manual.Result"},
    ),
    "a score in percent": (
        one("sn,label,score", "s{n},{truth},{said}{n:02}.5%"),
        OK | {"predictions.threshold": "100"},
    ),
    "a threshold for each product": (
        one(
            "sn,product,label,score",
            lambda n, truth, score, **_: f"s{n},{'ab'[n % 2]},{truth},{score + n % 2}",
        ),
        OK
        | {
            "threshold_by": "product",
            "predictions.threshold.a": "0.5",
            "predictions.threshold.b": "1.5",
        },
    ),
    "the decision in a file's name": (
        one("file,label", "{answer}_{n}.png,{truth}"),
        OK | {"predictions.class": "$before_number:file"},
    ),
    "the truth and the decision on separate rows": (
        one("sn,by,result", "s{n},QC,{truth}\ns{n},AOI,{answer}"),
        OK | {"separate_rows": "by", "separate_rows.labels": "QC"},
    ),
    "names that YAML misreads": (
        {"it's.csv": PLAIN.replace("OK", "no").replace("NG", "a: #b")},
        {"classes.good": ["no"]},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_the_answers_lead_to_the_right_counts(project, case):
    assert counts(answered(project, *CASES[case])) == RIGHT


@pytest.mark.parametrize(
    ("files", "name"),
    [
        (one("label,label_id", "{truth},{bad}"), "predictions.class"),
        (one("Reference,Result", "{truth},{truth}"), "predictions.class"),
        (one("id,actual,expected", "{n},{answer},{truth}"), "labels.class"),
        (CASES["a class beside a review"][0], "labels.class"),
        (CASES["the model's own codes"][0], "decision.0"),
        (CASES["a score that runs the other way"][0], "predictions.higher_is"),
        (CASES["counts"][0], "layout"),
        (one("file,index,prob", "{truth}/{n}.png,{said},{sure}"), "decision"),
        (one("sn,AOI,复判", "s{n},{answer},判定正确"), "outcome.decision"),
        (CASES["a matrix"][0], "labels.rows"),
        (CASES["retests"][0], "labels.repeated"),
        (CASES["Big5"][0], "labels.encoding"),
        (book(Mon=day(0), Tue=day(1)), "labels.sheet"),
        ({"run.csv": PLAIN + "s0,PASS,OK\n"}, "true_class.PASS"),
    ],
)
def test_what_is_not_obvious_has_no_default(project, files, name):
    assert name in open_names(form_of(project, files, OK))


def test_a_line_audit_is_weighted_and_gated_with_confidence(project):
    files = {"run.csv": table("label,prediction", "{truth},{answer}") + ",OK\n" * 24}
    results = answered(project, files, OK | {"labels.missing": "estimate"})
    assert results["miss_kill_rate"] == pytest.approx(8 / 11)
    assert {gate["confidence"] for gate in results["gates"]} == {0.95}


def test_the_order_of_severity_is_asked_and_fits_a_new_defect(project):
    files = one("id,label,pred", "{n},{kind},{guess}")
    answers = {"classes.good": ["good"], "classes.defects": ["crack", "gone"]}
    form = form_of(project, files, answers)
    assert question(form, "classes.defects").importance == "confirm"
    assert form.config["classes"]["defects"] == ["crack", "dent"]


def test_a_split_goes_on_the_labels_only_and_the_other_split_can_tune(project):
    rows = (
        table("id,split,label,score", "{n},test,{truth},{score}") + "a,val,NG,0.6\nb,val,OK,0.05\n"
    )
    form = form_of(project, {"run.csv": rows}, OK | {"tune.data": ["val"]})
    assert (form.config["labels"]["where"], "where" in form.config["predictions"]) == (
        {"split": "test"},
        False,
    )
    results = understand(form).results
    assert (results["tuning"]["threshold"], counts(results)) == (0.6, RIGHT)


def test_absolute_paths_lose_their_common_folder(project):
    files = one("path,label,pred", "/home/ml/set/test/{truth}/{n}.png,{truth},{answer}")
    results = answered(project, files, OK, [str(project.folder / "run.csv")])
    assert sorted(results.mistakes["id"]) == ["NG/8.png", "NG/9.png", "OK/7.png"]
    assert results.config.labels.path == ["run.csv"]


def test_slices_days_and_whole_parts(project):
    def line(n, truth, answer, **_):
        return f"{n},b{(n + 1) // 2},L{n > 6},{(n + 3) // 4:02}/11/2026,{truth},{answer}"

    files = one("id,board,line,time,label,pred", line)
    answers = OK | {"unit": ["board"], "slices": ["line"], "time": "time"}
    assert open_names(form_of(project, files, answers)) == ["time_format.time"]
    results = answered(project, files, answers | {"time_format.time": "%d/%m/%Y"})
    assert list(results["slices"]["day"]) == ["2026-11-01", "2026-11-02", "2026-11-03"]
    assert (results["samples"], len(results["slices"]["line"])) == (6, 2)


def test_a_set_with_no_good_class_is_gated_on_its_accuracy(project):
    files = {"run.csv": "true_label,pred_label\npit,pit\npit,dent\ndent,dent\ndent,dent\n"}
    [gate] = answered(project, files, {"classes.good": ["$none"]})["gates"]
    assert (gate["figure"], gate["value"], gate["status"]) == (["accuracy"], 0.75, "fail")


def test_a_column_of_sizes_gives_detection_by_size(project):
    files = one("label,pred,mm", "{truth},{answer},{n}")
    results = answered(project, files, OK | {"detection.size": "mm"})
    assert results["detection"]["largest_missed"] == 9


def test_an_audit_tells_the_checked_parts_from_the_estimate(project):
    files = {"run.csv": table("label,prediction", "{truth},{answer}") + ",OK\n" * 24}
    form = form_of(project, files, OK | {"labels.missing": "estimate"})
    # Each of the 8 checked accepts stands for 4 parts, so 2 misses stand for 8. 3 were caught.
    assert understand(form).sentences[:2] == [
        "People checked 5 defective and 7 good parts.",
        "From the audit, about 11 defective and 25 good parts were made.",
    ]
    assert not any("left out" in sentence for sentence in understand(form).sentences)


@pytest.mark.parametrize(
    ("ours", "theirs"),
    [
        ("IMG_{n:04}", "D:\\AOI\\2026-11-30\\img_{n:04}.jpg"),
        ("{n}", "SN{n:06}"),
        ("SN{n}", "sn{n}_cam1.png"),
    ],
)
def test_ids_that_share_only_a_number_are_matched_once_the_user_agrees(project, ours, theirs):
    files = {
        "labels.csv": table("id,label", ours + ",{truth}"),
        "model.csv": table("file,prediction", theirs + ",{answer}"),
    }
    answers = OK | {"labels.id": ["id"], "predictions.id": ["file"]}
    form = form_of(project, files, answers)
    assert open_names(form) == ["id_pattern"]
    by_number, *_ = question(form, "id_pattern").choices
    assert counts(answered(project, files, answers | {"id_pattern": by_number.value})) == RIGHT


def test_a_product_number_in_chinese_names_the_part(project):
    form = form_of(project, one("產品編號,label,prediction", "G{n},{truth},{answer}"), OK)
    assert question(form, "labels.id").answer == ["產品編號"]


def test_the_question_about_a_footer_shows_the_last_rows(project):
    form = form_of(project, {"run.csv": PLAIN + "\nTotal,12\nSigned\n"}, OK)
    assert question(form, "labels.skip_last").hint.endswith("[Total,12] [Signed]")


def test_a_second_model_in_the_table_becomes_the_baseline(project):
    files = one(
        "sn,label,pred,old",
        lambda n, truth, answer, **_: f"s{n},{truth},{answer},{['OK', 'NG'][n > 8]}",
    )
    results = answered(project, files, OK | {"labels.class": "label", "baseline.class": "old"})
    assert (counts(results), results["baseline"]["missed"]) == (RIGHT, 1)


REVIEW_LOG = {
    "run.csv": table(
        "label,prediction", lambda truth, said, answer, **_: f"{truth * said},{answer}"
    )
}


def offered(form, name):
    return [choice.value for choice in question(form, name).choices]


def test_a_review_of_the_rejects_is_no_audit_and_never_passes(project):
    assert "estimate" not in offered(form_of(project, REVIEW_LOG, OK), "labels.missing")
    results = answered(project, REVIEW_LOG, OK | {"labels.missing": "$rejects"})
    assert {gate["status"] for gate in results["gates"]} == {"inconclusive"}


def test_a_log_of_escapes_counts_only_if_every_part_was_inspected(project):
    files = one(
        "label,prediction",
        lambda truth, bad, said, answer, **_: f"{truth * (bad or said)},{answer}",
    )
    assert offered(form_of(project, files, OK), "labels.missing") == ["good", "error"]
    answers = OK | {"labels.missing": "good"}
    assert open_names(form_of(project, files, answers)) == ["labels.independent"]
    form = form_of(project, files, answers | {"labels.independent": "no"})
    assert form.question_for(*form.problems).name == "labels.independent"
    assert counts(answered(project, files, answers | {"labels.independent": "yes"})) == RIGHT


def test_rows_of_other_stations_lead_to_the_question_that_parts_them(project):
    files = CASES["a log of every station"][0]
    assert question(form_of(project, files, {}), "separate_rows").importance == "confirm"
    form = form_of(
        project, files, {"layout": "parts", "labels.class": "过站结果", "labels.repeated": "$other"}
    )
    assert form.question_for(*form.problems).name == "separate_rows"


def test_a_monthly_check_can_gate_the_outgoing_defects_and_the_last_day(project):
    rows = table("time,label,prediction", "2026-11-{n:02},{truth},{answer}") + "".join(
        f"2026-11-{n % 9 + 1:02},,OK\n" for n in range(24)
    )
    limits = {
        "gates.estimate.outgoing_ppm.max": "5000",
        "gates.trend.day.reject_rate.latest.max": "0",
    }
    answers = OK | limits | {"labels.missing": "estimate", "time": "time"}
    gates = {
        gate["figure"][-1]: gate for gate in answered(project, {"run.csv": rows}, answers)["gates"]
    }
    assert (gates["outgoing_ppm"]["confidence"], gates["latest"]["blocking"]) == (0.95, True)


def test_a_subtotal_is_not_taken_for_a_defect(project):
    rows = table("lot,no,label,pred", "A,s{n},{truth},{answer}") + "小計,all,5,4\nB,s0,OK,OK\n"
    form = form_of(project, {"run.csv": rows}, OK)
    assert "小計" in question(form, "labels.where").hint
    assert "true_class.5" in open_names(form)


@pytest.mark.parametrize("padding", ["\t", "\u200b", "\u3000"])
def test_an_invisible_mark_after_an_id_raises_no_question(project, padding):
    files = two("id,pred", "s{n}" + padding + ",{answer}")
    form = form_of(project, files, OK)
    assert (open_names(form), form.config["predictions"].get("id", "id")) == ([], "id")
    assert counts(understand(form).results) == RIGHT
