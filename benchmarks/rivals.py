"""What killgate is timed against. Each runs in the data's folder and prints the counts it found."""

import json
import sys
from pathlib import Path


def merged(**options):
    import pandas as pd

    labels, predictions = (
        pd.read_csv(f"{role}.csv", **options) for role in ("labels", "predictions")
    )
    return labels.merge(predictions, on="id")


def kills(matrix):
    """From a map of label to a map of prediction to count."""
    overkilled = sum(count for name, count in matrix["OK"].items() if name != "OK")
    missed = sum(row["OK"] for name, row in matrix.items() if name != "OK")
    return {"overkilled": int(overkilled), "missed": int(missed)}


def by_name(names, rows):
    return {name: dict(zip(names, row, strict=True)) for name, row in zip(names, rows, strict=True)}


def bare_pandas(**options):
    import pandas as pd

    run = merged(**options)
    return kills(pd.crosstab(run["label"], run["prediction"]).to_dict("index"))


def pandas_with_pyarrow():
    return bare_pandas(engine="pyarrow", dtype_backend="pyarrow")


def of_cells(cells):
    return {
        "overkilled": sum(count for label, said, count in cells if label == "OK" != said),
        "missed": sum(count for label, said, count in cells if label != "OK" == said),
    }


def bare_duckdb():
    import duckdb

    query = """SELECT label, prediction, count(*)
        FROM 'labels.csv' JOIN 'predictions.csv' USING (id) GROUP BY ALL"""
    return of_cells(duckdb.sql(query).fetchall())


def bare_polars():
    import polars as pl

    joined = pl.scan_csv("labels.csv").join(pl.scan_csv("predictions.csv"), on="id")
    return of_cells(joined.group_by("label", "prediction").len().collect().rows())


def opencv_loop():
    import cv2

    def has_regions(role, name):
        mask = cv2.imread(f"{role}/{name}", cv2.IMREAD_GRAYSCALE)
        return cv2.connectedComponentsWithStats(mask, connectivity=8)[0] > 1

    names = Path("images.txt").read_text().split()
    verdicts = [(has_regions("labels", name), has_regions("predictions", name)) for name in names]
    return {"overkilled": verdicts.count((False, True)), "missed": verdicts.count((True, False))}


def scikit_learn():
    from sklearn.metrics import classification_report, confusion_matrix

    run = merged()
    names = sorted(run["label"].unique())
    classification_report(run["label"], run["prediction"])
    return kills(by_name(names, confusion_matrix(run["label"], run["prediction"], labels=names)))


def pycm():
    from pycm import ConfusionMatrix

    run = merged()
    matrix = ConfusionMatrix(run["label"].tolist(), run["prediction"].tolist())
    matrix.save_html("pycm")
    return kills(matrix.table)


def evidently():
    from evidently import DataDefinition, Dataset, MulticlassClassification, Report
    from evidently.presets import ClassificationPreset

    run = merged()[["label", "prediction"]]
    task = MulticlassClassification(target="label", prediction_labels="prediction")
    dataset = Dataset.from_pandas(run, DataDefinition(classification=[task]))
    snapshot = Report([ClassificationPreset()]).run(dataset)
    snapshot.save_html("evidently.html")
    values = {m["metric_name"].partition("(")[0]: m["value"] for m in snapshot.dict()["metrics"]}
    # It gives rates, so the counts are worked back from the good class's recall and precision.
    good = (run["label"] == "OK").sum()
    passed = values["RecallByLabel"]["OK"] * good
    return {
        "overkilled": round(good - passed),
        "missed": round(passed / values["PrecisionByLabel"]["OK"] - passed),
    }


def calamine():
    from python_calamine import CalamineWorkbook

    for role in ("labels", "predictions"):
        CalamineWorkbook.from_path(f"{role}.xlsx").get_sheet_by_index(
            0, load_merged_cells=True
        ).to_python()
    return {}


def _coco_evaluation(coco, evaluation):
    truth = coco("labels.json")
    load = getattr(truth, "load_res", None) or truth.loadRes
    return evaluation(truth, load("predictions.json"), "bbox")


def _one_overlap(evaluation):
    evaluation.params.useCats, evaluation.params.iouThrs = 0, [0.5]
    evaluation.params.areaRng, evaluation.params.areaRngLbl = [[0, 1e10]], ["all"]
    evaluation.params.maxDets = [10_000]
    evaluation.evaluate()
    return evaluation


def pycocotools():
    from pycocotools.coco import COCO
    from pycocotools.cocoeval import COCOeval

    images = _one_overlap(_coco_evaluation(COCO, COCOeval)).evalImgs
    return {"matched": sum(int((image["gtMatches"] > 0).sum()) for image in images if image)}


def faster_coco_eval():
    from faster_coco_eval import COCO, COCOeval_faster

    # It does its matching in accumulate.
    _one_overlap(_coco_evaluation(COCO, COCOeval_faster)).accumulate()
    return {}


def hotcoco():
    from hotcoco import COCO, COCOeval

    _one_overlap(_coco_evaluation(COCO, COCOeval))
    return {}


if __name__ == "__main__":
    print("\n" + json.dumps(globals()[sys.argv[1]]()))
