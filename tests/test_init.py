"""Two files to a report, in two commands."""

import json

import pytest

from .support import LABELS, PREDICTIONS
from .test_boxes import BOX, coco_file
from .test_formats import saved, workbook

FOLDERS = {f"test/{name}.png": "" for name in ("good/0", "good/1", "cut/0", "cut/1")}
PATHS = [
    "/data/test/good/0.png",
    "/data/test/good/1.png",
    "/data/test/cut/0.png",
    "/data/test/cut/1.png",
]
ANOMALIB = "image_path,gt_label,pred_label,pred_score\n" + "".join(
    f"{path},{n // 2},{bool(n % 2)},0.{3 + 4 * (n % 2)}\n" for n, path in enumerate(PATHS)
)
SHEET = [
    ["Week 12"],
    [],
    ["序號", "圖片", "複判"],
    [1, "a.png", "良品"],
    [2, "b.png", "良品"],
    [3, "c.png", "刮傷"],
    [4, "d.png", "刮傷"],
]
YOLO = {f"set/images/{name}.jpg": "" for name in "abcd"} | {
    "set/data.yaml": "names: [pit]",
    "set/labels/c.txt": "0 .5 .5 .1 .1",
    "set/labels/d.txt": "0 .5 .5 .1 .1",
    "runs/labels/b.txt": "0 .5 .5 .1 .1 .9",
    "runs/labels/d.txt": "0 .5 .5 .1 .1 .9",
}
VOC_BOX = "<object><name>pit</name><bndbox><xmin>0</xmin><ymin>0</ymin><xmax>8</xmax><ymax>8</ymax></bndbox></object>"
TABLE_OF_BOXES = (
    "image,class,xmin,ymin,xmax,ymax,conf\nb.jpg,pit,0,0,8,8,0.9\nd.jpg,pit,0,0,8,8,0.8\n"
)
LABELME = json.dumps({"shapes": [{"label": "pit", "points": [[0, 0], [8, 8]]}]})

# Each holds one right pass, one overkill, one miss and one catch.
CASES = {
    "plain": ({"l.csv": LABELS, "p.csv": PREDICTIONS}, "l.csv p.csv --good ok"),
    "anomalib in one file": ({"run.csv": ANOMALIB}, "run.csv run.csv --good 0"),
    "anomalib against folders": (
        FOLDERS | {"run.csv": ANOMALIB, "test/readme.txt": "Hello"},
        "test run.csv --good good",
    ),
    "timm": (
        {
            "l.csv": LABELS,
            "p.csv": "filename,label,prob\na.jpg,OK,0.9\nb.jpg,NG,0.6\nc.jpg,OK,0.7\nd.jpg,NG,0.99\n",
        },
        "l.csv p.csv --good OK",
    ),
    "scores only": (
        {
            "l.csv": LABELS,
            "p.jsonl": "".join(
                f'{{"file": "{n}", "anomaly_score": {s}}}\n'
                for n, s in zip("abcd", [0.1, 0.9] * 2, strict=True)
            ),
        },
        "l.csv p.jsonl --good OK",
    ),
    "probabilities": (
        {"l.csv": LABELS, "p.csv": "id,p_OK,p_NG\na,.9,.1\nb,.2,.8\nc,.6,.4\nd,0,1\n"},
        "l.csv p.csv --good OK",
    ),
    "lists with no header": (
        {
            "l.txt": "a.png 0\nb.png 0\nc.png 1\nd.png 1\n",
            "p.csv": "a.png,0\nb.png,1\nc.png,0\nd.png,1\n",
        },
        "l.txt p.csv --good 0",
    ),
    "a sheet and GBK": (
        {
            "r.xlsx": saved(workbook(SHEET)),
            "p.csv": "图片;判定\na.png;良品\nb.png;NG\nc.png;良品\nd.png;NG\n".encode("gbk"),
        },
        "r.xlsx p.csv --good 良品 --encoding gbk",
    ),
    "names that YAML misreads": (
        {
            "it's.csv": LABELS.replace("OK", "no").replace("NG", "a: #b"),
            "p.csv": PREDICTIONS.replace("OK", "no").replace("NG", "a: #b"),
        },
        "it's.csv p.csv --good no",
    ),
    "the label beside the answer": (
        {"l.csv": LABELS, "p.csv": "id,label,output\na,OK,OK\nb,OK,NG\nc,NG,OK\nd,NG,NG\n"},
        "l.csv p.csv --good OK",
    ),
    "the label beside a score": (
        {"l.csv": LABELS, "p.csv": "id,label,anomaly_score\na,OK,.1\nb,OK,.9\nc,NG,.2\nd,NG,.8\n"},
        "l.csv p.csv --good OK",
    ),
    "one class's name inside another's": (
        {
            "l.csv": LABELS.replace("NG", "NOK"),
            "p.csv": "id,p_NOK,p_OK,p_pit\na,0,1,0\nb,0,.2,.8\nc,.4,.6,0\nd,1,0,0\n",
        },
        "l.csv p.csv --good OK",
    ),
    "an index column, and no header": (
        {"l.csv": ",part,y\n0,a,OK\n1,b,OK\n2,c,NG\n3,d,NG\n", "p.csv": "a,OK\nb,NG\nc,OK\nd,NG\n"},
        "l.csv p.csv --good OK",
    ),
    "a row number beside a barcode": (
        {
            "l.csv": "序号,条码,判定\n1,a,OK\n2,b,OK\n3,c,NG\n4,d,NG\n",
            "p.csv": "序号,条码,判定\n1,a,OK\n2,c,OK\n3,b,NG\n4,d,NG\n",
        },
        "l.csv p.csv --good OK",
    ),
    "yolo": (YOLO, "set/labels runs/labels --good OK"),
    "coco": (
        {
            "l.json": json.dumps(coco_file([BOX | {"image_id": n} for n in (2, 3)], 4)),
            "p.json": json.dumps([BOX | {"image_id": n, "score": 1} for n in (1, 3)]),
        },
        "l.json p.json --good OK",
    ),
    "voc": (
        {f"JPEGImages/{n}.jpg": "" for n in "abcd"}
        | {f"Annotations/{n}.xml": f"<annotation>{VOC_BOX}</annotation>" for n in "cd"}
        | {"p.csv": TABLE_OF_BOXES},
        "Annotations p.csv --good OK",
    ),
    "labelme": (
        {f"work/{n}.jpg": "" for n in "abcd"}
        | {f"work/{n}.json": LABELME for n in "cd"}
        | {"p.csv": TABLE_OF_BOXES},
        "work p.csv --good OK",
    ),
}


def init(project, files, arguments, **options):
    for name, content in files.items():
        project.write(name, content)
    return project.cli("init", *arguments.split(), **options)


@pytest.mark.parametrize("case", CASES)
def test_init_then_run(project, case):
    done = init(project, *CASES[case])
    assert (done.exit_code, "stages:" in done.stdout) == (0, True), done.stderr
    done = project.cli("run")
    assert done.exit_code == 1, done.stderr
    results = project.output("results.json")
    assert [results[key] for key in ("good", "overkilled", "defective", "missed")] == [2, 1, 2, 1]


@pytest.mark.parametrize(
    ("column", "scores", "is_a_score"),
    [
        ("prob", ".1 .9 .2 .8", False),
        ("score", ".9 .6 .7 .99", False),
        ("score", ".1 .9 .2 .8", True),
    ],
)
def test_a_confidence_in_the_predicted_class_is_not_a_defect_score(
    project, column, scores, is_a_score
):
    rows = zip(PREDICTIONS.split(), [column, *scores.split()], strict=True)
    init(
        project, {"l.csv": LABELS, "p.csv": "\n".join(map(",".join, rows))}, "l.csv p.csv --good OK"
    )
    project.cli("run")
    assert (project.output("results.json")["auroc"] is not None) == is_a_score


def test_the_good_class_is_asked_for_and_never_guessed(project):
    files, config = CASES["plain"][0], project.folder / "configs/report.yaml"
    for arguments in ("l.csv p.csv", "l.csv p.csv --good fine"):
        done = init(project, files, arguments, input="")
        assert (done.exit_code, "--good" in done.stderr, config.exists()) == (2, True, False)
    assert "'NG', 'OK'" in init(project, files, "l.csv p.csv", input="NG\n").stdout
    assert "good: [NG]" in config.read_text()


def test_init_never_overwrites(project):
    config = project.write("configs/report.yaml", "mine")
    assert init(project, *CASES["plain"]).exit_code == 2
    assert config.read_text() == "mine"


def test_init_says_what_is_left_to_settle(project):
    files = {"l.csv": LABELS, "p.csv": PREDICTIONS.replace("OK", "1").replace("NG", "0")}
    assert "To settle: predictions.class" in init(project, files, "l.csv p.csv --good OK").stdout
    assert project.cli("run").exit_code == 2


def test_init_names_its_own_option_for_an_encoding(project):
    files, arguments = CASES["a sheet and GBK"]
    assert "--encoding" in init(project, files, arguments.removesuffix(" --encoding gbk")).stderr
