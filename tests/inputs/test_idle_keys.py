"""A key that can have no effect is refused."""

import pandas as pd
import pytest

from ..workbooks import saved, workbook


@pytest.mark.parametrize(
    ("config", "key"),
    [
        ("labels: {path: labels.csv, sheet: Results}", "labels.sheet"),
        ("labels: {path: labels.csv, records: items}", "labels.records"),
        ("labels: {path: labels.xlsx, separator: ';'}", "labels.separator"),
        ("labels: {path: labels.xlsx, encoding: big5}", "labels.encoding"),
        ("labels: {path: labels.json, skip: 1}", "labels.skip"),
        ("attributes: {path: labels.json, header: false}", "attributes.header"),
        ("labels: {path: labels.csv, independent: true}", "labels.independent"),
        ("predictions: {path: predictions.csv, at_threshold: pass}", "predictions.at_threshold"),
        (
            "predictions: {path: predictions.csv, score: s, threshold: 1, names: [OK]}",
            "predictions.names",
        ),
        ("iou: 0.3", "iou"),
        ("coverage: 30%", "coverage"),
        ("mm_per_pixel: 0.1", "mm_per_pixel"),
        ("production: {defect_rate: 1%, miss_cost: 9}", "production.miss_cost"),
    ],
)
def test_it_is_refused_by_name_and_line(project, config, key):
    project.files().write("labels.xlsx", saved(workbook([["id", "label"], ["a", "OK"]])))
    project.write("labels.json", '[{"id": "a", "label": "OK"}]')
    said = project.error(config)
    assert f"line 1: {key}: " in said and "no effect" in said


def test_the_encoding_of_a_names_file_has_an_effect(project):
    project.write("labels.xlsx", saved(workbook([["id", "label"], ["a", 0], ["b", 1]])))
    project.write("predictions.csv", "id,prediction\na,OK\nb,OK\n")
    project.write("names.txt", "OK\n刮傷\n", "big5")
    results = project.evaluate("labels: {path: labels.xlsx, names: names.txt, encoding: big5}")
    assert results["classes"]["刮傷"]["missed"] == 1


def test_a_dataframe_may_take_the_place_of_any_file(project):
    frame = pd.read_csv(project.files().folder / "labels.csv")
    assert project.evaluate("labels: {path: a.xlsx, sheet: Results}", labels=frame)["missed"] == 1
