"""`init` on tables in the layouts that people write: it is right, or it asks."""

import json

import pytest

from ...workbooks import saved, workbook
from .support import RIGHT, check, counts, init, open_keys, table, written

THRESHOLD = {"predictions.threshold": 0.5}
LABELS = table("id,label", "s{n},{truth}")
KINDS = table("id,label", "s{n},{kind}")
FOLDERS = dict.fromkeys(table("", "test/{kind}/{n}.png").split(), "")


def one(header, line, good="OK", **answers):
    return {"run.csv": table(header, line)}, f"run.csv run.csv --good {good}", answers


def two(labels, header, line, good="OK", **answers):
    return {"l.csv": labels, "p.csv": table(header, line)}, f"l.csv p.csv --good {good}", answers


def asking(case, answers):
    return *case[:2], answers


def records(line):
    return json.loads(f"[{','.join(table('', lambda **v: json.dumps(line(**v))).splitlines())}]")


def sheet(rows, title):
    return saved(workbook([*rows[:-1], *(row.split(",") for row in rows[-1].split())], title))


CASES = {
    "plain": two(LABELS, "id,prediction", "s{n},{answer}", "ok"),
    "the quality office's words": one("Part,Result,Reference", "{n},{answer},{truth}"),
    "the same in Chinese": one("件號,判定,基準", "{n},{answer},{truth}"),
    "a review of the machine": one("序號,機台,AI判定,複判", "{n},{n},{answer},{truth}"),
    "a master, a person and a model": one(
        "sample,Manual,AOI,Master", lambda n, truth, answer, **_: f"{n},OK,{answer},{truth}"
    ),
    "who reviewed, and when": one(
        "条码,AOI结果,人工复判结果,复判人员,复判日期",
        lambda n, truth, answer, **_: f"s{n},{answer},{truth},{'甲乙'[n % 2]},5/{n // 7 + 1}",
    ),
    "labelled": one("Image,Best Tag,Labeled", "{n}.png,{answer},{truth}"),
    "artificial intelligence is no person": one("SN,人工智能判定,判定", "s{n},{answer},{truth}"),
    "a model that reviews a machine": asking(
        one("SN,AOI结果,AI复判结果,人工结果", "s{n},NG,{answer},{truth}"),
        {"predictions.class": "AI复判结果"},
    ),
    **{
        f"a class beside {check}": asking(
            one(f"SN,{name},{check}", "s{n},{answer},{truth}"),
            {"labels.class": check, "predictions.class": name},
        )
        for name, check in [
            ("label", "review_result"),
            ("缺陷类别", "确认结果"),
            ("class", "QCResult"),
        ]
    },
    **{
        f"boards by {header}": one(
            f"{header},AOI,Reference",
            lambda n, truth, answer, **_: f"p{n // 4},{n % 4 + 1},{answer},{truth}",
        )
        for header in ["Panel,Board", "大板条码,子板号"]
    },
    "a submission of classes": two(
        table("id,target", "s{n},{bad}"), "id,target", "s{n},{said}", "0"
    ),
    "a submission of scores": asking(
        two(table("id,target", "s{n}.png,{bad}"), "id,target", "s{n},{score}", "0"), THRESHOLD
    ),
    "the modeller's words": one("y_pred,y_true", "{said},{bad}", "0"),
    "codes beside names": one(
        "path,label,label_name,pred,pred_name", "{n}.png,{bad},{truth},{said},{answer}"
    ),
    "a coded answer, which the coded truth explains": one(
        "image_path,defect_type,label,predicted", "{n}.png,{kind},{bad},{said}", "good"
    ),
    "the coded truth is no answer": asking(
        one("line,label,label_id,net_score", "L1,{truth},{bad},{score}"), THRESHOLD
    ),
    "correct is no class": asking(
        one(
            "label,correct,score",
            lambda bad, said, score, **_: f"{bad},{int(bad == said)},{score}",
            "0",
        ),
        THRESHOLD,
    ),
    "nor is correct by another name": asking(
        one(
            "label,result,score",
            lambda bad, said, truth, score, **_: f"{truth},{['FAIL', 'PASS'][bad == said]},{score}",
        ),
        THRESHOLD,
    ),
    "a count of defects beside the verdict": asking(
        two(
            LABELS,
            "id,detected_defects,decision",
            lambda n, said, answer, **_: f"s{n},{said * n},{answer}",
        ),
        {},
    ),
    "classes that count from 1": asking(
        two(
            table("id,label", "{n},{bad}"),
            "image_id,pred",
            lambda n, said, **_: f"{n},{said + 1}",
            "0",
        ),
        {"predictions.names": "{1: 0, 2: 1}"},
    ),
    "blanks for good": asking(
        one("id,defect,prediction", lambda n, bad, answer, **_: f"{n},{'NG' * bad},{answer}"),
        {"labels.missing": "good"},
    ),
    "blanks for a pass": asking(
        one("id,label,prediction", lambda n, truth, said, **_: f"{n},{truth},{'NG' * said}"),
        {"predictions.missing": "pass"},
    ),
    "a row for each image and class, with its pixels": two(
        table(
            "ImageId,ClassId,EncodedPixels",
            lambda n, bad, **_: f"{n}.jpg,1,{'1 3' * bad}\n{n}.jpg,2,",
        ),
        "ImageId,prediction",
        lambda n, said, **_: f"{n}.jpg,{['OK', 1][said]}",
    ),
    "numbered columns, of which 0 is good": one(
        "class_0,class_1,class_2,pred_0,pred_1,pred_2",
        lambda bad, said, **_: f"{1 - bad},{bad},0,{1 - said},0,{said}",
        "0",
    ),
    "a machine's id is no class": asking(
        two(
            table("id,label", "s{n},{bad}"),
            "id,machine,score",
            lambda n, score, **_: f"s{n},{n % 2},{score}",
            "0",
        ),
        THRESHOLD,
    ),
    "the baseline is not the candidate": one(
        "file,true_class,baseline_pred,new_pred", "{n}.png,{truth},OK,{answer}"
    ),
    "the class is in the path": asking(
        one("image_path,anomaly_score", "D:\\test\\{kind}\\{n}.png,{score}", "good"), THRESHOLD
    ),
    "file names that repeat between classes": one(
        "file_name,label,prediction",
        lambda n, truth, answer, **_: f"{n % 7}.png,{truth},{answer}",
    ),
    "file names that repeat between products": one(
        "category,file,label,pred",
        lambda n, truth, answer, **_: f"p{n % 2},{(n - 1) // 2}.png,{truth},{answer}",
    ),
    "features beside the truth": one(
        "night,Machine failure,predicted_failure",
        lambda n, bad, said, **_: f"{n % 2},{bad},{said}",
        "0",
    ),
    "scikit-learn's anomaly score": asking(
        one("status,anomaly_score", lambda truth, score, **_: f"{truth},{0.5 - score}"),
        {"predictions.threshold": 0, "predictions.higher_is": "good"},
    ),
    "a flag whose name tells": one(
        "file,label,above_threshold",
        lambda n, truth, said, **_: f"{n}.png,{truth},{bool(said)}",
    ),
    "a flag against labels in which 1 is good": one(
        "label,is_anomaly", lambda bad, said, **_: f"{1 - bad},{said}", "1"
    ),
    "a flag that an anomaly score explains": one(
        "label,prediction,anomaly_score", "{truth},{said},{score}"
    ),
    "anomalib in one file": one(
        "image_path,gt_label,pred_label,pred_score",
        lambda n, bad, said, score, **_: f"/data/{n}.png,{bad},{bool(said)},{score}",
        "0",
    ),
    "anomalib against folders": (
        FOLDERS
        | {
            "test/readme.txt": "Hello",
            "p.csv": table(
                "image_path,gt_label,pred_label,pred_score",
                "/data/test/{kind}/{n}.png,{bad},{said},{score}",
            ),
        },
        "test p.csv --good good",
        {},
    ),
    "images that the model sorted": (
        FOLDERS | dict.fromkeys(table("", "sorted/{guess}/{n}.png").split(), ""),
        "test sorted --good good",
        {},
    ),
    "timm's labels": two(LABELS, "filename,label,prob", "s{n}.jpg,{answer},{sure}"),
    "timm's indices": asking(
        two(LABELS, "filename,index,prob", "s{n}.jpg,{said},{sure}"),
        {"predictions.names": "[OK, NG]"},
    ),
    "the model's own words": two(
        KINDS, "id,verdict", lambda n, said, **_: f"s{n},{['PASS', 'FAIL'][said]}", "good"
    ),
    "probabilities": two(LABELS, "id,p_OK,p_NG", "s{n},{p_ok},{score}"),
    "one class's name inside another's": two(
        LABELS.replace("NG", "NOK"), "id,p_NOK,p_OK,p_pit", "s{n},0,{p_ok},{score}"
    ),
    "the chance of a good part": asking(two(LABELS, "id,p_ok", "s{n},{p_ok}"), THRESHOLD),
    "a score that runs the other way": asking(
        two(LABELS, "id,score", "s{n},{p_ok}"), THRESHOLD | {"predictions.higher_is": "good"}
    ),
    "two scores": asking(
        two(LABELS, "id,score_a,score_b", "s{n},{sure},{score}"),
        THRESHOLD | {"predictions.score": "score_b"},
    ),
    "the label beside the answer": two(LABELS, "id,label,output", "s{n},{truth},{answer}"),
    "an outdated label beside a score": asking(
        two(
            LABELS,
            "id,label,score",
            lambda n, truth, score, **_: f"s{n},{'NG' if n == 1 else truth},{score}",
        ),
        THRESHOLD,
    ),
    "names that tell nothing": asking(
        one("id,first,second", "{n},{answer},{truth}"),
        {"labels.class": "second", "predictions.class": "first"},
    ),
    "expected and actual": asking(
        one("id,actual,expected", "{n},{answer},{truth}"),
        {"labels.class": "expected", "predictions.class": "actual"},
    ),
    "two models": asking(
        one("label,pred_a,pred_b", "{truth},OK,{answer}"), {"predictions.class": "pred_b"}
    ),
    "two models in rows": (
        {
            "run.csv": table("image,model,label,pred", "{n}.png,a,{truth},{answer}")
            + table("", "{n}.png,b,{truth},OK")
        },
        "run.csv run.csv --good OK --set labels.where.model=a",
        {},
    ),
    "a training split": two(
        table("image,split,label", "{n}.png,test,{truth}") + "x.png,train,OK\n",
        "image,prediction",
        "{n}.png,{answer}",
    ),
    "splits with no test": asking(
        (
            {"run.csv": table("split,label,pred", "val,{truth},{answer}") + "train,NG,NG\n"},
            "run.csv run.csv --good OK",
        ),
        {"labels.where": "{split: val}"},
    ),
    "lists with no header": (
        {"l.txt": table("", "{n}.png {bad}"), "p.csv": table("", "{n}.png,{said}")},
        "l.txt p.csv --good 0",
        {},
    ),
    "a printed DataFrame": (
        {
            "run.txt": "min_area = 3\n\n"
            + table("  file  predictions  truth", "{n}  {n}.png  {said}  {bad}")
        },
        "run.txt run.txt --good 0",
        {},
    ),
    "an index column": two(table(",part,y", "{n},s{n},{truth}"), "", "s{n},{answer}"),
    "a row number beside a barcode": two(
        table("序号,条码,判定", "{n},s{n},{truth}"),
        "序号,条码,判定",
        lambda n, answer, **_: f"{13 - n},s{n},{answer}",
    ),
    "row numbers don't stand in for ids that differ": asking(
        two(
            table("index,serial,label", "{n},A-{n},{truth}"),
            "index,serial,prediction",
            lambda n, answer, **_: f"{13 - n},B-{n},{answer}",
        ),
        dict.fromkeys(["labels.id", "predictions.id"], "{column: serial, pattern: '-(.*)'}"),
    ),
    "a sheet and GBK": (
        {
            "r.xlsx": sheet(
                [["Week 12"], [], table("序號,圖片,複判", "{n},{n}.png,{truth}")], "複判"
            ),
            "p.csv": table("图片;判定", "{n}.png;{answer}").encode("gbk"),
        },
        "r.xlsx p.csv --good OK --encoding gbk",
        {},
    ),
    "names that YAML misreads": (
        {
            "it's.csv": LABELS.replace("OK", "no").replace("NG", "a: #b"),
            "p.csv": table("id,prediction", "s{n},{answer}")
            .replace("OK", "no")
            .replace("NG", "a: #b"),
        },
        '"it\'s.csv" p.csv --good no',
        {},
    ),
    "records under a key": (
        {
            "run.json": json.dumps(
                {
                    "classes": [{"name": "OK"}],
                    "run": {
                        "samples": records(
                            lambda n, truth, answer, **_: {
                                "file": f"{n}.png",
                                "gt": truth,
                                "pred": answer,
                            }
                        )
                    },
                }
            )
        },
        "run.json run.json --good OK",
        {},
    ),
    "the likeliest of a list": (
        {
            "l.txt": table("", "images/{n}.jpg {bad}"),
            "p.json": json.dumps(
                records(
                    lambda n, said, sure, **_: {
                        "class_ids": [said, 1 - said],
                        "scores": [sure, 1 - sure],
                        "file_name": f"./dataset/images/{n}.jpg",
                    }
                )
            ),
        },
        "l.txt p.json --good 0",
        {},
    ),
    "a column for each defect": two(
        table(
            "filename, crack, dent",
            lambda n, kind, **_: f"{n}.jpg, {int(kind == 'crack')}, {int(kind == 'dent')}",
        ),
        "filename,crack,dent",
        "{n}.jpg,{said},0",
    ),
    "the same, with good as a column and scores": asking(
        one(
            "gt_OK,gt_crack,gt_dent,crack_score,dent_score",
            lambda bad, kind, score, **_: (
                f"{1 - bad},{int(kind == 'crack')},{int(kind == 'dent')},{score},0.01"
            ),
        ),
        THRESHOLD,
    ),
    "a column that may be no defect": asking(
        two(
            table("filename,crack,dent,Unlabeled", "{n}.jpg,{bad},0,0"),
            "filename,prediction",
            lambda n, said, **_: f"{n}.jpg,{['OK', 'crack'][said]}",
        ),
        {"labels.defect_columns": "[crack, dent]"},
    ),
    "a verdict beside another flag": two(
        table("id,defective,night", lambda n, bad, **_: f"{n},{bad},{n % 2}"),
        "id,pred",
        "{n},{said}",
        "0",
    ),
    "a log of the rejects": asking(
        (
            {"l.csv": LABELS, "p.csv": table("id,defect", "s{n},NG", lambda bad, said: said)},
            "l.csv p.csv --good OK",
        ),
        {"predictions.missing": "pass"},
    ),
    "a log of the defects": asking(
        two(table("id,defect", "s{n},NG", lambda bad, said: bad), "id,prediction", "s{n},{answer}"),
        {"labels.missing": "good"},
    ),
}


@pytest.mark.parametrize("case", CASES)
def test_init_is_right_or_asks(project, case):
    check(project, *CASES[case])


@pytest.mark.parametrize(
    ("column", "cell", "is_a_score"),
    [
        ("prob", "{sure}", False),
        ("score", "{sure}", False),
        ("anomaly_score", "{p_ok}", False),
        ("score", "{score}", True),
    ],
)
def test_a_confidence_in_the_predicted_class_is_no_defect_score(project, column, cell, is_a_score):
    init(project, *two(LABELS, f"id,prediction,{column}", "s{n},{answer}," + cell)[:2])
    assert ("score" in written()["predictions"]) == is_a_score


@pytest.mark.parametrize(
    "case",
    [
        one("label,label_id", "{truth},{bad}"),
        one("Reference,Result", "{truth},{truth}"),
        two(LABELS, "id,label", "s{n},{truth}"),
        one("path,prediction", "{truth}/{n}.png,{truth}"),
        two(table("id,a,b", "{n},{bad},0"), "id,a,b", "{n},{bad},0"),
    ],
)
def test_the_labels_are_never_their_own_answer(project, case):
    assert init(project, *case[:2]).exit_code == 0
    assert open_keys() in (["predictions.class"], ["predictions.defect_columns"])


def test_a_perfect_model_is_taken_by_its_name_with_a_caution(project):
    init(project, *two(LABELS, "id,prediction", "s{n},{truth}")[:2])
    assert "agrees with every label" in (project.folder / "configs/report.yaml").read_text()
    assert counts(project) == RIGHT | {"missed": 0, "overkilled": 0}


@pytest.mark.parametrize("header", ["id,prediction", "id,prediction,anomaly_score"])
def test_codes_are_not_read_in_the_way_that_flatters_the_model(project, header):
    def line(n, said, p_ok, **_):
        return f"s{n},{1 - said}" + f",{p_ok}" * ("score" in header)

    init(project, *two(LABELS, header, line)[:2])
    assert open_keys() == ["predictions.names"]


def test_a_model_that_passes_everything_is_still_found(project):
    init(project, *one("true_idx,true_label,pred_idx,pred_label", "{bad},{truth},0,OK")[:2])
    assert counts(project) == RIGHT | {"missed": 5, "overkilled": 0}


def test_the_top_two_probabilities_are_not_those_of_classes_0_and_1(project):
    init(
        project,
        *one("label,prob_0,prob_1", lambda bad, sure, **_: f"{bad},{sure},{1 - sure}", "0")[:2],
    )
    assert "predictions.score" in open_keys()


def test_swapped_inputs_lead_to_questions(project):
    files = two(LABELS, "id,prediction", "s{n},{answer}")[0]
    init(project, files, "p.csv l.csv --good OK")
    assert "labels.class" in open_keys()


@pytest.mark.parametrize("word", ["PASS", "OK.", "良品", "?", "ok_front", "none", "限度"])
@pytest.mark.parametrize("name", ["l.csv", "p.csv"])
def test_a_word_that_may_be_no_defect_is_asked(project, word, name):
    files, arguments, _ = CASES["plain"]
    files = files | {name: files[name].replace("s1,OK", f"s1,{word}")}
    assert f"{word} (1)" in init(project, files, arguments).stdout
    assert (open_keys(), written()["classes"]["defects"]) == (["classes.defects"], ["NG", "???"])


def test_the_defects_are_listed_with_their_counts(project):
    init(project, *two(KINDS, "id,prediction", "s{n},{guess}", "good")[:2])
    assert written()["classes"] == {"good": ["good"], "defects": ["dent", "crack"]}
    assert "dent (3), crack (2)" in (project.folder / "configs/report.yaml").read_text()


def test_anomalib_gets_its_strict_comparison(project):
    files, arguments, _ = one("gt_label,pred_score", "{bad},{score}", "0")
    init(project, files, f"{arguments} --set predictions.threshold=0.18")
    assert counts(project) == RIGHT


def test_a_set_with_no_good_class_is_gated_on_its_accuracy(project):
    files = {"run.csv": "true_label,pred_label\npit,pit\npit,dent\ndent,dent\ndent,dent\n"}
    init(project, files, "run.csv run.csv --set classes.good=[]")
    assert project.cli("run").exit_code == 1
    assert [(g["value"], g["status"]) for g in project.output("results.json")["gates"]] == [
        (0.75, "fail")
    ]


def test_labels_that_are_blank_for_most_passed_parts_lead_to_a_question(project):
    rows = table("label,prediction", "{truth},{answer}") + ",OK\n" * 24
    said = init(project, {"run.csv": rows}, "run.csv run.csv --good OK").stdout
    assert open_keys() == ["labels.missing"]
    config = project.folder / "configs/report.yaml"
    config.write_text(config.read_text().replace("???", "estimate"))
    assert counts(project) == RIGHT
    assert project.output("results.json")["miss_kill_rate"] == pytest.approx(8 / 11)
    assert ("24 of the 32 passed" in said, "estimate" in said, "good, if" in said) == (
        True,
        True,
        False,
    )
