"""Synthetic files for docs/recipes.md, each with one right pass, overkill, miss and catch."""

import json

from ...workbooks import saved, workbook
from .support import FOUR


def lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def rows(header, line):
    return "".join(f"{row}\n" for row in [header, *(line(*sample) for sample in FOUR)])


FILES = {
    # The score of an accepted image lies on the threshold.
    "anomalib": {
        "anomalib.csv": rows(
            "image_path,gt_label,pred_score",
            lambda n, bad, said: f"test/{n}.png,{[bad, bool(bad)][said]},0.{5 + said}",
        )
    },
    "timm": {f"val/{['OK', 'dent'][bad]}/{n}.jpg": "" for n, bad, _ in FOUR}
    | {
        "resnet50-224.csv": rows(
            "filename,index,prob", lambda n, _, said: f"{n}.jpg,{1 - said},0.9"
        )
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
    # Each tuned threshold is the score of the one tuning defect.
    "MVTec AD folders": {
        "scores.csv": rows(
            "id,label,split,score",
            lambda n, bad, said: f"{n}.png,{['good', 'broken_small'][bad]},test,{10 + 20 * said}",
        )
        + "e.png,good,tuning,5\nf.png,contamination,tuning,20\n"
    },
    "VisA's split file": {
        "splits.csv": rows(
            "object,split,label,image,mask",
            lambda n, bad, said: (
                f"{['pcb1', 'candle'][said]},test,{['normal', 'anomaly'][bad]},{n}.JPG,"
            ),
        )
        + "candle,train,normal,x.JPG,\ncandle,tuning,anomaly,e.JPG,\npcb1,tuning,anomaly,f.JPG,\n"
        + "candle,tuning,normal,g.JPG,\npcb1,tuning,normal,h.JPG,\n",
        "scores.csv": rows("image,score", lambda n, *_: f"{n}.JPG,15")
        + "x.JPG,1\ne.JPG,10\nf.JPG,20\ng.JPG,2\nh.JPG,3\n",
    },
    "An Ultralytics classifier": {
        f"dataset/test/{['OK', 'pit'][bad]}/{n}.jpg": "" for n, bad, _ in FOUR
    }
    | {
        f"runs/classify/test/labels/{n}.txt": ["0.90 OK\n0.10 pit\n", "0.90 pit\n0.10 OK\n"][said]
        for n, _, said in FOUR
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
    "Label Studio": {
        "export.csv": rows(
            '"annotation_id","annotator","choice","created_at","id","image","lead_time"',
            lambda n, bad, _: (
                f'{ord(n)},"1","{["OK", "dent"][bad]}","2025-01-05T02:21:37Z",{ord(n)},'
                f'"/data/upload/1/0f3a59e9-{n}-1.png",4.2'
            ),
        ),
        "predictions.csv": rows(
            "filename,prediction", lambda n, _, said: f"{n}-1.png,{['OK', 'dent'][said]}"
        ),
    },
    "Roboflow's _classes.csv": {
        "test/_classes.csv": rows(
            "filename, crack, stain",
            lambda n, bad, said: f"{n}_jpg.rf.4b29.jpg, {bad}, {bad * said}",
        ),
        "scores.csv": rows(
            "filename,p_crack,p_stain",
            lambda n, _, said: f"{n}_jpg.rf.4b29.jpg,0.{2 + 2 * said},0.5",
        ),
    },
    "Golden samples": {
        "golden.csv": rows("id,label", lambda n, bad, _: f"{n},{['OK', 'dent'][bad]}"),
        "check.csv": rows("id,prediction", lambda n, _, said: f"{n},{['OK', 'dent'][said]}"),
    },
}
