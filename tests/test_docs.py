"""The docs' configs, commands and numbers are run as they stand."""

import json
import re
import shlex

import pytest
from scipy.stats import binom

from killgate.config import Config, Labels, Predictions

from .support import ROOT
from .test_boxes import BOX, coco_file
from .test_formats import saved, workbook

PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))]


def page(name):
    return (ROOT / name).read_text("utf-8")


def blocks(text, language):
    return re.findall(rf"```{language}\n(.*?)```", text, re.DOTALL)


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


# Synthetic files in each tool's layout, with one right pass, one overkill, one miss and one catch.
FOUR = [("a", 0, 0), ("b", 0, 1), ("c", 1, 0), ("d", 1, 1)]
YOLO_BOX = "0 .5 .5 .1 .1"
RECIPES = {
    "anomalib": {
        "anomalib.csv": "image_path,gt_label,pred_label,pred_score\n"
        + "".join(f"/data/{n}.png,{bad},{bool(said)},0.{3 + 4 * said}\n" for n, bad, said in FOUR)
    },
    "timm": {f"val/{['OK', 'dent'][bad]}/{n}.jpg": "" for n, bad, _ in FOUR}
    | {
        "classes.txt": "OK\ndent\n",
        "resnet50-224.csv": "filename,index,prob\n"
        + "".join(f"{n}.jpg,{said},0.9\n" for n, _, said in FOUR),
    },
    "PaddleClas": {
        "val_list.txt": "".join(f"images/{n}.jpg {bad}\n" for n, bad, _ in FOUR),
        "infer.json": json.dumps(
            [
                {
                    "class_ids": [said, 1 - said],
                    "scores": [0.9, 0.1],
                    "file_name": f"./dataset/images/{n}.jpg",
                    "label_names": [],
                }
                for n, _, said in FOUR
            ]
        ),
    },
    "MVTec AD folders": {
        f"bottle/test/{['good', 'broken'][bad]}/00{said}.png": "" for _, bad, said in FOUR
    }
    | {
        "scores.csv": "image_path,pred_score\n"
        + "".join(
            f"D:\\bottle\\test\\{['good', 'broken'][bad]}\\00{said}.png,{said}\n"
            for _, bad, said in FOUR
        )
    },
    "VisA's split file": {
        "split_csv/1cls.csv": "object,split,label,image,mask\ncandle,train,normal,x.JPG,\n"
        + "".join(
            f"{['pcb1', 'candle'][said]},test,{['normal', 'anomaly'][bad]},{n}.JPG,\n"
            for n, bad, said in FOUR
        ),
        "scores.csv": "image,score\n" + "".join(f"{n}.JPG,0.5\n" for n, *_ in FOUR),
    },
    "Lookout for Vision manifests": {
        "test.manifest": lines(
            {
                "source-ref": f"s3://b/{n}.png",
                "anomaly-label": 1,
                "anomaly-label-metadata": {"class-name": ["normal", "anomaly"][bad]},
            }
            for n, bad, _ in FOUR
        ),
        "results.jsonl": lines(
            {
                "source-ref": f"s3://b/{n}.png",
                "DetectAnomalyResult": {"IsAnomalous": bool(said), "Confidence": 0.9},
            }
            for n, _, said in FOUR
        ),
    },
    "An Excel review sheet": {
        "複判記錄.xlsx": saved(
            workbook(
                [
                    ["十二月複判記錄"],
                    ["序號", "線別", "AI判定", "人工判定"],
                    *(
                        [ord(n), "A線", ["OK", "NG"][said], ["良品", "刮傷"][bad]]
                        for n, bad, said in FOUR
                    ),
                    [1, "B線", "NG", "限度"],
                ],
                "複判",
            )
        )
    },
    "Defect logs": {
        "repair_log.csv": "serial,defect\nc,连锡\nc,少件\nd,偏移\n".encode("gbk"),
        "aoi/day.csv": "serial,defect\nb,偏移\n",
        "aoi/night.csv": "serial,defect\nd,偏移\nd,偏移\n",
        "serials.txt": "a\nb\nc\nd\n",
    },
    "Ultralytics": {f"dataset/images/val/{n}.jpg": "" for n, *_ in FOUR}
    | {f"dataset/labels/val/{n}.txt": YOLO_BOX for n, bad, _ in FOUR if bad}
    | {f"runs/detect/predict/labels/{n}.txt": f"{YOLO_BOX} .35" for n, _, said in FOUR if said}
    | {"dataset/data.yaml": "path: .\nnames:\n  0: pit\n  1: scratch\n"},
    "COCO": {
        "annotations.json": json.dumps(coco_file([BOX | {"image_id": n} for n in (2, 3)], 4)),
        "detections.json": json.dumps(
            [BOX | {"image_id": n, "score": 0.3 + n % 2} for n in range(4)]
        ),
    },
}
SECTIONS = {
    section.partition("\n")[0]: found[0]
    for section in (page("docs/recipes.md") + page("docs/boxes.md")).split("\n## ")
    if (found := blocks(section, "yaml"))
}


@pytest.mark.parametrize("name", SECTIONS)
def test_recipe(project, name):
    for path, content in RECIPES[name].items():
        project.write(path, content)
    results = project.evaluate(SECTIONS[name])
    assert [results[key] for key in ("good", "overkilled", "defective", "missed")] == [2, 1, 2, 1]


def test_the_table_of_sample_sizes():
    rows = re.findall(r"^\| ([\d.]+)% \|(.*)\|$", page("docs/release.md"), re.MULTILINE)
    assert len(rows) == 5
    for limit, cells in rows:
        for misses, cell in enumerate(cells.replace(",", "").split("|")):
            enough, too_few = binom.cdf(misses, [int(cell), int(cell) - 1], float(limit) / 100)
            assert enough <= 0.05 < too_few


@pytest.mark.parametrize("name", ["README.md", "docs/release.md"])
def test_the_demo_passes_and_each_set_blocks_it(project, name):
    project.copy_examples()
    commands = re.findall(
        r"^(?:\S*/)?killgate ((?:run|gate|tune).*)", "".join(blocks(page(name), "sh")), re.MULTILINE
    )
    assert any("--set" in command for command in commands)
    for command in commands:
        assert project.cli(*shlex.split(command, comments=True)).exit_code == (
            "--set" in command
        ), command


def test_the_python_example(project, capsys):
    project.copy_examples()
    names = {}
    exec(blocks(page("docs/outputs.md"), "python")[0], names)
    assert capsys.readouterr().out.startswith("pass")
    assert names["results"].verdict == "pass"


def test_the_gates_example_is_valid(project):
    demo = page("configs/report.yaml").partition("\ngates:")[0]
    results = project.copy_examples().evaluate(
        f"{demo}\n{blocks(page('docs/gates.md'), 'yaml')[0]}"
    )
    assert len(results.gates) == 15


def test_every_key_is_documented():
    text = "".join(map(page, ["docs/config.md", "docs/inputs.md", "docs/boxes.md"]))
    for model in (Config, Labels, Predictions):
        for name, field in model.model_fields.items():
            assert f"`{field.alias or name}" in text


@pytest.mark.parametrize("path", PAGES, ids=lambda path: path.name)
def test_links_lead_somewhere(path):
    for target, anchor in re.findall(r"\]\((?!http)([^)#]+)#?([^)]*)\)", path.read_text("utf-8")):
        assert (path.parent / target).exists(), target
        if anchor:
            headings = re.findall(
                r"^#+ (.*)", (path.parent / target).read_text("utf-8"), re.MULTILINE
            )
            assert anchor in [re.sub(r"[^\w -]", "", h).lower().replace(" ", "-") for h in headings]
