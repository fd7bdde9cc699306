"""Where a defect lies and how large it is: outlines, scales, globs, and predictions that paint."""

import json

import cv2
import numpy as np
import pytest

from killgate.inputs.boxes import outlines

from ...images import encoded
from .support import box_mistakes, config, counts, drawn, save, shapes

THIN = [[0, 0], [1, 0], [101, 100], [100, 100]]
LABELME = config().replace("mask", "labelme", 1)


def area(*parts):
    (x1, y1, x2, y2), outline = outlines.polygons([np.ravel(part).tolist() for part in parts])
    return outlines.area_share(outline, x2 - x1, y2 - y1) * (x2 - x1) * (y2 - y1)


@pytest.mark.parametrize("seed", range(10))
def test_a_polygon_is_measured_and_filled_as_opencv_says(seed):
    rng = np.random.default_rng(seed)
    angles = (np.arange(9) + rng.random(9)) * 2 * np.pi / 9
    points = np.column_stack([np.cos(angles), np.sin(angles)]) * rng.integers(8, 40, (9, 1))
    points = (points - points.min(axis=0)).round().astype(np.float32)
    assert area(points) == pytest.approx(cv2.contourArea(points))
    width, height = points.max(axis=0).astype(int).tolist()
    cells = outlines.bitmap(outlines.polygons([points.ravel().tolist()]).outline, width, height)
    depths = np.array([
        [cv2.pointPolygonTest(points, (x + 0.5, y + 0.5), True) for x in range(width)]
        for y in range(height)
    ])  # fmt: skip
    assert cells[depths > 0].all()
    assert not cells[depths < -0.5].any()


def test_polygons_that_cross_or_overlap_count_each_place_once():
    assert area([[0, 0], [10, 10], [10, 0], [0, 10]]) == pytest.approx(50)
    square = np.array([[0, 0], [4, 0], [4, 4], [0, 4]])
    assert area(square, square[::-1] + 2) == pytest.approx(28)


def test_a_thin_diagonal_polygon_has_its_own_area(project):
    save(project, found_a=np.zeros((101, 101), np.uint8))
    project.write("truth/a.json", shapes(("scratch", "polygon", THIN), side=101))
    [row] = box_mistakes(project, project.evaluate(LABELME))
    assert float(row["area"]) == 100
    for least, defective in {100: 1, 101: 0}.items():
        text = LABELME.replace("labelme,", f"labelme, min_area: {least}")
        assert project.evaluate(text)["defective"] == defective
    save(project, found_a=np.diag([1] * 100 + [0]).astype(np.uint8))
    assert counts(project.evaluate(LABELME + "coverage: 100%")) == [1, 1, 0]


@pytest.mark.parametrize("points", [[[0, 0], [0.2, 0], [12, 12]], [[0, 0], [6, 6], [12, 12]]])
def test_a_polygon_thinner_than_a_pixel_can_be_found(project, points):
    save(project, found_a=np.eye(12, dtype=np.uint8))
    project.write("truth/a.json", shapes(("scratch", "polygon", points)))
    assert counts(project.evaluate(LABELME + "coverage: 90%")) == [1, 1, 0]


RING = ("ring", "rectangle", [[1, 1], [11, 11]])
HOLE = ("OK", "polygon", [[3, 3], [9, 3], [9, 9], [3, 9]])


@pytest.mark.parametrize(
    ("marks", "expected", "missed_area"),
    [
        ([RING, HOLE], [1, 0, 1], 64),
        ([HOLE, RING], [1, 1, 0], None),
        ([RING, ("OK", "rectangle", [[0, 0], [12, 9]])], [1, 0, 1], 20),
        ([("pit", "point", [[5, 5]]), ("pit", "circle", [[6, 6], [6, 8]]), HOLE], [0, 0, 1], None),
        ([RING, HOLE, ("pit", "rectangle", [[4, 4], [8, 8]])], [2, 1, 0], 64),
    ],
)
def test_a_good_shape_erases_the_earlier_shapes(project, marks, expected, missed_area):
    save(project, found_a=np.pad(np.ones((4, 4), np.uint8), 4))
    project.write("truth/a.json", shapes(*marks))
    results = project.evaluate(LABELME)
    assert counts(results) == expected
    missed = [float(r["area"]) for r in box_mistakes(project, results) if r["kind"] == "missed"]
    assert missed == ([missed_area] if missed_area else [])


def test_a_partly_erased_line_gets_no_area_to_excuse_it(project):
    save(project, found_a=".").write(
        "truth/a.json", shapes(("pit", "line", [[0, 0], [12, 12]]), HOLE)
    )
    assert project.evaluate(LABELME.replace("labelme,", "labelme, min_area: 50"))["missed"] == 1


@pytest.mark.parametrize(("other", "matched"), [("0.9 0.1 1 0.1 1 0.2", 0), ("0.9 0.1 0.1 0.1", 1)])
def test_two_points_are_a_box_only_among_boxes(project, other, matched):
    save(project, truth_a=np.pad(np.ones((1, 2), np.uint8), ((7, 2), (2, 6))))
    project.write("found/a.txt", f"0 {other} 0.7\n0 0.4 0.6 0.6 0.5 0.8\n")
    text = config().replace("found, format: mask", "found, format: yolo, names: [defect]")
    assert project.evaluate(text)["boxes"]["matched"] == matched


def test_a_larger_prediction_loses_no_pixel_and_is_sized_in_the_labels(project):
    speck = np.zeros((9, 9), np.uint8)
    speck[0, 2] = 1
    save(project, truth_a=".#. ... ...", found_a=speck, truth_b="... ... ...", found_b=speck)
    results = project.evaluate(config())
    assert (results["overkilled"], results["classes"]["defect"]["missed"]) == (1, 1)
    *_, row = box_mistakes(project, results)
    assert [row[key] for key in ("x1", "x2", "area")] == ["0.67", "1.00", "0.11"]
    assert project.evaluate(config(model="min_area: 0.12"))["overkilled"] == 0
    save(project, found_a=np.roll(speck, 1, axis=1), found_b=speck)
    for coverage, matched in {"11%": 1, "12%": 0}.items():
        assert project.evaluate(config(more=f"coverage: {coverage}"))["boxes"]["matched"] == matched


@pytest.fixture
def halved(project):
    """The labels have half of the images' width and height. The good image b has no label."""
    blank = np.zeros((8, 8), np.uint8)
    found = {"found_a": ".", "found_b": "#... .... .... ...."}
    return save(project, images_a=blank, images_b=blank, truth_a="###. ###. ###. ###.", **found)


def scaled(scale, labels="", model=""):
    labels = f"names: {{255: pit}}, {labels}"
    return config(labels, model, f"image_folder: images\nmm_per_pixel: {scale}")


def test_a_plain_scale_is_refused_if_labels_and_images_differ(halved):
    assert "{images: 0.1}" in halved.error(scaled("0.1"))
    halved.write("images/a.png", encoded(np.zeros((4, 4), np.uint8)))
    assert halved.evaluate(scaled("0.1", "min_length: 0.5mm"))["defective"] == 1


@pytest.mark.parametrize("scale", [{"images": 0.1}, {"labels": 0.2}])
def test_either_scale_gives_the_same_millimetres(halved, scale):
    text = json.dumps(scale)
    results = halved.evaluate(scaled(text, "min_length: 1mm", "min_area: 0.04mm2"))
    assert (results["missed"], results["overkilled"]) == (1, 1)
    assert results["sizes"]["mm_per_pixel"] == scale
    missed, alarm = box_mistakes(halved, results)
    assert (float(missed["length_mm"]), float(alarm["area_mm2"])) == (1, 0.04)
    assert f"Scale of the {next(iter(scale))}" in halved.output("report.md")
    results = halved.evaluate(scaled(text, "min_length: 1.01mm", "min_area: 0.041mm2"))
    assert (results["defective"], results["overkilled"]) == (0, 0)


def test_the_images_scale_holds_for_each_axis_of_a_squeezed_label(project):
    save(project, images_a=np.zeros((30, 40), np.uint8), found_a=".")
    project.write("truth/a.json", shapes(("pit", "rectangle", [[2, 2], [3, 3]]), side=10))
    text = LABELME + "image_folder: images\nmm_per_pixel: {images: 0.1}"
    for least, defective in {"0.5mm": 1, "0.51mm": 0}.items():
        sized = text.replace("labelme,", f"labelme, min_length: {least}")
        assert project.evaluate(sized)["defective"] == defective


def test_a_scale_that_cannot_be_known_is_refused(halved):
    assert "image_folder" in halved.error(scaled("{images: 0.1}").replace("image_folder", "title"))
    assert "of the labels, write {labels" in halved.error(scaled("{images: 0.1, labels: 0.2}"))
    halved.write("all.txt", "a.png\nb.png\nc.png\n")
    for folder in ("images", "truth", "found"):
        halved.write(f"{folder}/c.png", encoded(drawn("..")))
    assert "different factors" in halved.error(scaled("{labels: 0.2}"))


GLOBS = """
labels: {path: 'out/*/*_gt.png', format: mask, id: {column: id, pattern: '(.*)_gt'}}
predictions: {path: 'out/**/*_pred.*', format: mask, id: {column: id, pattern: '(.*)_pred'}}
inspected: all.txt
gates: {missed: {max: 2}}
"""


def test_a_glob_chooses_masks_in_a_shared_folder(project):
    project.write("all.txt", "x/a.png\ny/a.png\ny/b.png\n")
    for name, text in {
        "x/a_gt": "#.",
        "x/a_pred": "..",
        "y/a_pred": "#.",
        "y/b_pred": "..",
    }.items():
        project.write(f"out/{name}.png", encoded(drawn(text)))
    project.write("out/x/a_pred.log", "not a mask")
    (project.folder / "out/y/a_gt.png").symlink_to("../x/a_gt.png")
    results = project.evaluate(GLOBS)
    assert (results["defective"], results["missed"], results["overkilled"]) == (2, 1, 0)
    results.write()
    assert project.cli("gate", "config.yaml").exit_code == 0
    project.write("out/y/b_gt.png", encoded(drawn("#.")))
    assert project.cli("gate", "config.yaml").exit_code == 2


def test_a_glob_chooses_box_files_too(project):
    save(project, found_a="#...", found_b="....")
    project.write("a.json", shapes(("pit", "rectangle", [[0, 0], [3, 12]])))
    assert counts(project.evaluate(LABELME.replace("truth", "'?.json'"))) == [1, 1, 0]
    assert "a folder or a glob" in project.error(LABELME.replace("truth", "a.json"))
    assert "none of them is a labelme file" in project.error(LABELME.replace("truth", "'*.txt'"))


def block(width, height):
    return np.pad(np.ones((height, width), np.uint8), ((0, 10 - height), (0, 10 - width)))


@pytest.mark.parametrize("rule", ["coverage: 10%", "iou: 0.01"])
@pytest.mark.parametrize(
    ("truth", "found", "is_found"),
    [
        (block(1, 1), block(10, 10), False),
        (block(1, 1), block(10, 5), True),
        (block(5, 1), block(10, 6), False),
        (block(6, 1), block(10, 6), True),
        (block(1, 9), block(10, 6)[::-1].copy(), False),
        (block(1, 1), np.eye(10, dtype=np.uint8), True),
    ],
    ids=["all", "half", "under a tenth", "a tenth", "mostly outside", "a thin diagonal"],
)
def test_a_region_over_half_of_the_image_finds_only_a_large_defect(
    project, rule, truth, found, is_found
):
    save(project, truth_a=truth, found_a=found, old_a=found)
    results = project.evaluate(config(more=f"{rule}\nbaseline: {{path: old, format: mask}}"))
    assert (results["missed"], results["boxes"]["lucky_catches"]) == (0, not is_found)
    assert counts(results) == [1, is_found, not is_found]
    for model in (results, results["baseline"]):
        assert model["classes"]["defect"]["missed"] == (not is_found)


def test_a_painted_review_band_touches_nothing(project):
    save(project, truth_a=block(1, 1), found_a=5 * block(10, 10))
    results = project.evaluate(config(model="threshold: 8, review_threshold: 4"))
    assert (results["reviewed"], results["classes"]["defect"]["missed"]) == (1, 1)


@pytest.mark.parametrize(
    ("box", "missed"), [(".5 .5 1 1", 1), (".2 .2 .4 .4", 0), (".1 .1 1 1", 0)]
)
def test_a_yolo_box_is_judged_by_its_share_of_the_image(project, box, missed):
    project.write("all.txt", "a.png\n")
    project.write("truth/a.txt", "0 .1 .1 .1 .1")
    project.write("found/a.txt", f"0 {box} .9")
    results = project.evaluate(config().replace("mask", "yolo, names: [pit]"))
    assert (results["missed"], results["classes"]["pit"]["missed"]) == (0, missed)


def test_boxes_in_pixels_paint_only_an_image_of_known_size(project):
    project.files("id,label,a,b,c,d\na,pit,1,1,2,2\n", "id,prediction,a,b,c,d\na,pit,0,0,9,9\n")
    save(project, images_a=block(1, 1))
    text = "".join(
        f"{r}: {{path: {r}.csv, box: [a, b, c, d]}}\n" for r in ("labels", "predictions")
    )
    for inspected, missed in {"all.txt": 0, "images": 1}.items():
        results = project.evaluate(f"{text}inspected: {inspected}")
        assert results["classes"]["pit"]["missed"] == missed
