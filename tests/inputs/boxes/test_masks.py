"""Masks and heat maps, against OpenCV and pycocotools; and the size specification."""

import base64
import json
from collections import Counter

import cv2
import numpy as np
import pytest
from PIL import Image
from pycocotools import mask as coco_mask

from killgate.inputs.boxes import cutting, outlines
from killgate.inputs.boxes.pixels import read_mask

from ...images import encoded
from .support import box_mistakes, config, counts, drawn, save, shapes
from .test_boxes import BOX, COCO_BOTH, coco_file, write_coco

NAMES = "names: {1: pit, 2: scratch}"


def opencv_regions(mask, least_area=0):
    for value in (1, 2):
        count, numbers = cv2.connectedComponents((mask == value).view(np.uint8), connectivity=8)
        regions = (numbers == number for number in range(1, count))
        yield from ((value, region) for region in regions if region.sum() >= least_area)


@pytest.mark.parametrize("seed", range(8))
def test_regions_and_coverage_agree_with_opencv(project, seed):
    rng = np.random.default_rng(seed)
    coverage, least_area = [0.1, 0.5][seed % 2], [0, 3][seed // 4]

    def blobs(shape):
        mask = np.zeros(shape, np.uint8)
        for _ in range(rng.choice([0, 2, 9])):
            ends = (tuple(rng.integers(0, shape[::-1]).tolist()) for _ in range(2))
            cv2.line(mask, *ends, int(rng.integers(1, 3)), int(rng.integers(1, 3)))
        return mask

    masks, cells, missed_places, predicted = {}, Counter(), [], 0
    for image in range(12):
        truth, found = blobs((27, 45)), blobs([(27, 45), (9, 15), (81, 135)][image % 3])
        masks |= {f"truth_{image}": truth, f"found_{image}": found}
        # The two are compared at the larger size, where `fine` pixels make one of the label's.
        fine = max(1, found.shape[0] // 27)
        truth, found = (
            cv2.resize(mask, (45 * fine, 27 * fine), interpolation=cv2.INTER_NEAREST_EXACT)
            for mask in (truth, found)
        )
        pieces = list(opencv_regions(found, least_area * fine**2))
        predicted += len(pieces)
        cells.update((0, value) for value, piece in pieces if not truth[piece].any())
        for value, region in opencv_regions(truth):
            covered = [sum((p & region).sum() for v, p in pieces if v == of) for of in (1, 2)]
            if sum(covered) / region.sum() >= coverage:
                cells[value, 1 + int(np.argmax(covered))] += 1
            else:
                cells[value, 0] += 1
                x, y, width, height = np.divide(cv2.boundingRect(region.view(np.uint8)), fine)
                area = region.sum() / fine**2
                missed_places.append((f"{image}.png", x, y, x + width, y + height, area))
    keys = f"{NAMES}, min_area: {least_area}"
    results = save(project, **masks).evaluate(config(NAMES, keys, f"coverage: {coverage}"))
    order = (1, 2, 0)
    assert results["boxes"]["matrix"]["counts"] == [[cells[r, c] for c in order] for r in order]
    assert results["boxes"]["predicted"] == predicted
    assert sorted(missed_places) == sorted(
        (row["id"], *(float(row[key]) for key in ("x1", "y1", "x2", "y2", "area")))
        for row in box_mistakes(project, results)
        if row["kind"] == "missed"
    )


@pytest.mark.parametrize("seed", range(4))
def test_boxes_cover_as_much_as_their_pixels(project, seed):
    rng, rows, shares = np.random.default_rng(seed), {"labels": [], "predictions": []}, []
    for image in range(20):
        canvas, boxes = np.zeros((30, 30), np.uint8), np.sort(rng.choice(30, (5, 2, 2)), axis=1)
        boxes[:, 1] += 1
        for index, (start, end) in enumerate(boxes.tolist()):
            corners = ",".join(str(value / 4) for value in (*start, *end))
            rows["predictions" if index else "labels"].append(f"{image},pit,{corners}\n")
            if index:
                cv2.rectangle(canvas, start, np.subtract(end, 1).tolist(), 1, cv2.FILLED)
        (x1, y1), (x2, y2) = boxes[0]
        shares.append(canvas[y1:y2, x1:x2].mean())
    project.files(*(f"id,{role[:-1]},a,b,c,d\n" + "".join(rows[role]) for role in rows))
    project.write("all.txt", "\n".join(map(str, range(20))))
    inputs = "".join(f"{role}: {{path: {role}.csv, box: [a, b, c, d]}}\n" for role in rows)
    results = project.evaluate(f"{inputs}inspected: all.txt\ncoverage: 40%")
    assert results["boxes"]["matched"] == sum(share >= 0.4 for share in shares)
    assert results["classes"]["pit"]["missed"] == shares.count(0)


@pytest.mark.parametrize("seed", range(20))
def test_rle_is_decoded_as_pycocotools_encodes_it(seed):
    rng = np.random.default_rng(seed)
    mask = np.asfortranarray(rng.random((9, 7)) < rng.choice([0.03, 0.5, 0.97])).repeat(11, 0)
    mask[0, 0] |= not mask.any()
    rle = coco_mask.encode(np.asfortranarray(mask, np.uint8))
    (x1, y1, x2, y2), outline = outlines.run_lengths(rle["counts"].decode(), *mask.shape)
    assert [x1, y1, x2 - x1, y2 - y1] == coco_mask.toBbox(rle).tolist()
    assert (mask[y1:y2, x1:x2] == (outlines.bitmap(outline, 0, 0) if outline else True)).all()


SPOT = drawn("....... .11.... .11...1")
RED = np.dstack([255 * SPOT, 0 * SPOT, 0 * SPOT])


@pytest.mark.parametrize(
    ("extension", "content", "keys"),
    [
        ("png", encoded(SPOT > 0), ""),
        ("bmp", encoded(255 * SPOT, "BMP"), ""),
        ("gif", encoded(255 * SPOT, "GIF"), ""),
        ("png", encoded(SPOT * np.uint16(300)), "names: {300: pit}"),
        ("tif", encoded((SPOT * np.uint16(300)).astype(">u2"), "TIFF"), "threshold: 300"),
        ("tif", encoded(SPOT.astype("f4") / 4, "TIFF"), "threshold: 0.25"),
        ("png", encoded(RED), "names: {'#FF0000': pit}"),
        ("png", encoded(RED), ""),
        ("png", encoded(np.dstack([SPOT] * 3)), "names: [background, pit]"),
        ("png", encoded(np.dstack([255 * SPOT] * 3)), "threshold: 128"),
        ("png", encoded(np.dstack([0 * RED, 255 * SPOT])), ""),
        ("png", encoded(np.dstack([0 * RED + 255, 255 * SPOT])), "names: {'#ffffff': pit}"),
        ("png", encoded(SPOT, palette=[128, 0, 0, 0, 128, 0]), ""),
        ("png", encoded(SPOT, palette=[128, 0, 0, 0, 128, 0]), "names: {'#008000': pit}"),
        ("png", encoded(SPOT, palette=[0] * 6), ""),
        ("png", encoded(1 - SPOT, palette=[255, 0, 0, 0, 0, 0]), ""),
        ("png", encoded(2 - SPOT), "names: {1: pit, 2: OK}"),
        ("npy", encoded(SPOT > 0, "npy"), ""),
        ("npy", encoded(SPOT[None, None].astype("f2"), "npy"), "names: {1: pit}"),
        (
            "npy",
            encoded(np.asfortranarray(-SPOT.astype(int)), "npy"),
            "threshold: -1, higher_is: good",
        ),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_every_kind_of_mask_gives_the_same_regions(project, extension, content, keys):
    save(project, truth_a=SPOT).write(f"found/a.{extension}", content)
    results = project.evaluate(config("names: {1: pit}", keys, "iou: 1"))
    assert counts(results, "labelled", "predicted", "matched") == [2, 2, 2]


@pytest.mark.parametrize(
    ("extension", "content", "keys", "said"),
    [
        ("jpg", encoded(255 * SPOT, "JPEG"), "", "predictions.threshold"),
        ("png", encoded(3 * SPOT), "names: {1: pit}", "not in predictions.names: '3'"),
        ("png", encoded(RED), "threshold: 9", "in colour"),
        ("png", cv2.imencode(".png", RED.astype("u2"))[1].tobytes(), "", "16 bits"),
        ("png", encoded(SPOT)[:50], "", "can't be read as a mask"),
        ("png", b"", "", "can't be read as a mask"),
        ("npy", encoded(np.full((2, 2), np.nan), "npy"), "threshold: 0.5", "NaN"),
        ("npy", encoded(np.array([[print]]), "npy"), "", "Python objects"),
        ("npy", encoded(np.zeros((3, 4, 4)), "npy"), "", "(3, 4, 4)"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_mask_that_is_in_doubt_is_refused(project, extension, content, keys, said):
    save(project, truth_a=SPOT).write(f"found/a.{extension}", content)
    error = project.error(config(model=keys))
    assert said in error
    assert f"found/a.{extension}" in error


def test_two_values_in_two_files_need_names(project):
    save(project, truth_a="1.", truth_b="2.", found_a="..", found_b="..")
    assert "truth/b.png has the pixel value 2" in project.error(config())


def test_zero_is_no_defect_unless_another_value_is_good(project):
    save(project, truth_a="1.", found_a="..")
    named = config("names: [pit, scratch]", more="classes: {good: OK, defects: [pit, scratch]}")
    assert "0 is the background" in project.error(named)


def test_a_threshold_cleans_up_labels_saved_as_jpeg(project):
    spot = np.pad(np.full((8, 8), 255, np.uint8), 5)
    save(project, found_a=spot).write("truth/a.jpg", encoded(spot, "JPEG"))
    assert counts(project.evaluate(config("threshold: 128", more="iou: 1"))) == [1, 1, 0]
    assert "highest value, 1," in save(project, truth_b="1.", found_a=spot).error(
        config("threshold: 128")
    )


def test_a_predicted_mask_may_be_absent_only_if_the_config_says_so(project):
    save(project, truth_a="#.", truth_b="#.", found_a="#.", found_c="..")
    assert "b.png" in project.error(config())
    results = project.evaluate(config(model="missing: pass"))
    assert (results["missed"], results["audit"]["missing_predictions"]) == (1, 1)


def test_the_folder_gives_the_class_and_must_agree_with_the_mask(project):
    found = {"found_OK_a": "..", "found_pit_a": "#.", "found_pit_b": ".."}
    by_folder = config("class: label")
    assert "pit/b.png" in save(project, truth_pit_a="#.", **found).error(by_folder)
    results = save(project, truth_pit_b="..", **found).evaluate(by_folder)
    assert (results["good"], results["classes"]["pit"]["missed"]) == (1, 1)
    assert "it is in the folder 'OK'" in save(project, truth_OK_a="#.", **found).error(by_folder)


def test_blank_heat_maps_never_score_well(project):
    save(project, truth_a="#.", found_a="..", found_b="..")
    gates = "gates: {missed: {max: 0}, boxes: {missed: {max: 0}}}"
    for threshold, verdict in {0: "inconclusive", 1: "fail"}.items():
        results = project.evaluate(config(model=f"threshold: {threshold}", more=gates))
        assert (results.verdict, results["auroc"]) == (verdict, 0.5)


@pytest.mark.parametrize(
    ("keys", "expected"),
    [
        ("threshold: 5", [0, 1, 0, 0]),
        ("threshold: 5, at_threshold: pass", [1, 0, 0, 1]),
        ("threshold: 9, review_threshold: 4", [0, 0, 2, 0]),
        ("threshold: {by: lot, values: {x: 6, y: 2}}", [1, 2, 0, 1]),
        ("threshold: {by: lot, values: {x: 4, y: 2}}, min_area: 2", [1, 0, 0, 1]),
    ],
)
def test_a_heat_map_is_cut_at_its_threshold(project, keys, expected):
    save(project, truth_x_a="#..#", found_x_a="5..4", found_y_b="15..", found_y_c="2...")
    results = project.evaluate(
        config(model=keys, more="slices: {lot: {column: id, pattern: '(.)/'}}")
    )
    found = [results[key] for key in ("missed", "overkilled", "reviewed")]
    assert [*found, results["classes"]["defect"]["missed"]] == expected


def test_a_heat_maps_threshold_may_go_by_a_column_of_a_third_file(project):
    save(project, truth_a="...#", found_a="9..4", truth_b="...#", found_b="9..4", found_c="1...")
    project.write("mes.csv", "id,product\na,x\nb,y\nc,y\n")
    keys = "threshold: {by: product, values: {x: 4, y: 5}}"
    more = "attributes: {path: mes.csv}\nslices: [product]"
    results = project.evaluate(config(model=keys, more=more))
    assert counts(results) == [2, 1, 2]
    assert results["slices"]["product"]["y"]["classes"]["defect"]["missed"] == 1
    assert "image's path" in project.error(config(model=f"{keys}, min_area: 2", more=more))


@pytest.mark.parametrize(
    ("more", "table"),
    [
        ("attributes: {path: mes.csv}", "id,product\na, X\nb,y\nc,Y\n"),
        (
            "attributes: {path: mes.csv, by: {column: id, pattern: '(.)'}}",
            "id,product\na,x\nb,y\nc,y\n",
        ),
    ],
)
@pytest.mark.parametrize("role", ["predictions", "baseline"])
def test_a_heat_map_with_a_threshold_by_slice_is_read_once(project, monkeypatch, more, table, role):
    save(project, truth_a="...#", found_a="9..4", truth_b="...#", found_b="9..4", found_c="1...")
    save(project, old_a="9...", old_b="9...", old_c="1...").write("mes.csv", table)
    read = []
    monkeypatch.setattr(cutting, "read_mask", lambda path: read.append(path) or read_mask(path))
    by_slice = "path: found, format: mask, threshold: {by: product, values: {x: 4, y: 5}}"
    models = dict.fromkeys(["predictions", "baseline"], "path: old, format: mask, threshold: 5")
    lines = [f"{name}: {{{keys}}}" for name, keys in (models | {role: by_slice}).items()]
    lines += [
        "labels: {path: truth, format: mask}",
        "inspected: all.txt",
        "slices: [product]",
        more,
    ]
    results = project.evaluate("\n".join(lines))
    own = results["baseline"] if role == "baseline" else results
    assert own["classes"]["defect"]["missed"] == 1
    assert sum(path.parent.name == "found" for path in read) == 3


def test_a_heat_map_is_tuned_by_its_highest_pixel_on_the_defect(project):
    save(project, truth_a="#.", found_a="14", found_b="51", found_c="33").config(
        config(model="threshold: 9")
    )
    tuned = json.loads(project.cli("tune", "config.yaml", "--max-miss-kill", "0", "--json").stdout)
    assert (tuned["threshold"], tuned["overkilled"]) == (1, 2)


def test_boxes_need_neither_pillow_nor_ndimage(project):
    write_coco(project, [BOX], [], 2).config(COCO_BOTH % "")
    imported = project.process("run", "config.yaml", PYTHONPROFILEIMPORTTIME="1").stderr.decode()
    assert "box_matching" in imported
    assert "PIL" not in imported
    assert "ndimage" not in imported


def test_a_peak_in_a_map_that_is_larger_than_the_label_rejects(project):
    save(project, truth_a=".", found_a="9.. ... ...")
    assert project.evaluate(config(model="threshold: 5"))["overkilled"] == 1


def test_a_map_of_a_good_image_is_measured_at_the_images_size(project):
    save(project, found_a="9. ..", images_a=np.zeros((20, 20), np.uint8))
    for least, overkilled in {100: 1, 101: 0}.items():
        keys = f"threshold: 5, min_area: {least}"
        results = project.evaluate(config(model=keys, more="image_folder: images"))
        assert (results["overkilled"], results.document.get("auroc")) == (overkilled, None)
    assert project.cli("tune", "config.yaml", "--max-miss-kill", "0").exit_code == 2


def test_a_map_of_specks_is_refused_unless_a_size_drops_them(project):
    specks = np.tile(drawn("#. .."), (320, 320))
    save(project, found_a=specks)
    assert "10,000 regions" in project.error(config())
    results = project.evaluate(config(model="min_area: 2"))
    assert results["audit"]["below_size"] == {"labels": 0, "predictions": 102_400}


DIAGONAL = [2, 0, 40, 38, 38, 40, 0, 2]
ON, OFF = np.eye(40, dtype=np.uint8), np.pad(np.ones((8, 8), np.uint8), ((0, 32), (32, 0)))


def labelme(**shape):
    return {"truth/a.json": json.dumps({"shapes": [{"label": "pit", **shape}]})}, "format: labelme"


def coco(**shape):
    content = coco_file([{"image_id": 0, "category_id": 0, "bbox": [0, 0, 40, 40], **shape}], 1)
    content["images"] = [{"id": 0, "file_name": "a.png"}]
    return {"truth/a.json": json.dumps(content)}, "format: coco"


@pytest.mark.parametrize(
    ("files", "keys"),
    [
        labelme(points=np.reshape(DIAGONAL, (4, 2)).tolist()),
        labelme(points=[[0, 0], [20, 20], [40, 40]], shape_type="linestrip"),
        labelme(points=[[20.5, 20.5]], shape_type="point"),
        labelme(points=[[0, 0], [39, 39]], shape_type="mask", mask=base64.b64encode(encoded(ON)).decode()),
        coco(segmentation=[DIAGONAL]),
        coco(segmentation={"size": [40, 40], "counts": [0, 1, *[40, 1] * 39]}),
        coco(bbox=[-7, 19, 54, 2], attributes={"rotation": 45}, segmentation=[]),
        ({"truth/a.txt": " ".join(["0", *(str(n / 40) for n in DIAGONAL)])}, "format: yolo"),
    ],
)  # fmt: skip
def test_a_label_keeps_its_outline_against_a_mask(project, files, keys):
    for name, content in files.items():
        project.write(name, content)
    text = config().replace("truth, format: mask", f"truth, {keys}")
    assert counts(save(project, found_a=ON).evaluate(text)) == [1, 1, 0]
    assert counts(save(project, found_a=OFF).evaluate(text)) == [1, 0, 1]


def test_under_iou_regions_are_compared_by_their_pixels(project):
    results = save(project, truth_a=ON, found_a=ON[::-1].copy()).evaluate(config(more="iou: 0.5"))
    assert (counts(results), results["classes"]["defect"]["missed"]) == ([1, 0, 1], 1)


def test_a_baseline_of_masks_gets_no_credit_for_luck(project):
    save(project, truth_a="#...", found_a="#...", old_a="...#", found_b="....", old_b="....")
    results = project.evaluate(config(more="baseline: {path: old, format: mask}"))
    missed = [block["classes"]["defect"]["missed"] for block in (results, results["baseline"])]
    assert missed == [0, 1]


def test_sizes_hold_for_masks_and_boxes_alike(project):
    save(
        project, truth_a="1111. 1111. 1111.", truth_b="1111. 1111. ....2", found_a=".", found_b="."
    )
    project.write(
        "truth.csv", "id,label,a,b,c,d\na,pit,0,0,4,3\nb,pit,0,0,4,2\nb,scratch,4,2,5,3\n"
    )
    sizes = "min_length: {PIT: 0.35mm}"
    as_masks = config(f"{NAMES}, {sizes}", more="mm_per_pixel: 0.07")
    as_boxes = as_masks.replace(f"truth, format: mask, {NAMES}", "truth.csv, box: [a, b, c, d]")
    for text in (as_masks, as_boxes):
        results = project.evaluate(text)
        assert [results["boxes"]["classes"][n]["labelled"] for n in ("pit", "scratch")] == [1, 1]
        assert results["audit"]["below_size"]["labels"] == 1
        assert results["sizes"] == {
            "mm_per_pixel": 0.07,
            "labels": {"min_length": {"PIT": "0.35mm"}},
        }
        assert "Did you mean 'pit'" in project.error(text.replace("PIT", "pitt"))


def test_a_polygons_area_is_its_own_and_a_point_has_none(project):
    polygons = [[[0, 0], [100, 0], [0, 100]], [[0, 0], [100, 0], [100, 100], [0, 100]], [[5, 5]]]
    content = {"shapes": [{"label": "pit", "points": points} for points in polygons]}
    save(project, found_a=".").write("truth/a.json", json.dumps(content))
    text = config().replace("truth, format: mask", "truth, format: labelme, min_area: 6000")
    assert project.evaluate(text)["boxes"]["labelled"] == 2


def test_the_share_found_by_length(project):
    masks = {}
    for number, length in enumerate([1, 1, 3, 3, 3, 30]):
        masks[f"truth_{number}"] = truth = np.pad(np.ones((1, length), np.uint8), 1)
        masks[f"found_{number}"] = truth * (number > 2)
    found = save(project, **masks).evaluate(config(more="mm_per_pixel: 0.1"))["boxes"]["by_length"]
    rows = [(b["from"], b["to"], b["labelled"], b["matched"]) for b in found["bins"]]
    assert (found["unit"], rows) == (
        "mm",
        [(0, 0.5, 5, 2), (0.5, None, 1, 1)],
    )
    assert found["bins"][0]["interval"] == pytest.approx([0.0527, 0.8534], abs=1e-4)


def test_a_changed_mask_makes_the_results_stale(project):
    save(project, truth_a="#.", found_a="#.", found_b="..")
    project.evaluate(config(more="gates: {missed: {max: 0}}")).write()
    assert project.cli("gate", "config.yaml").exit_code == 0
    Image.fromarray(drawn(".#")).save("found/a.png")
    assert project.cli("gate", "config.yaml").exit_code == 2


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
@pytest.mark.parametrize("level", [0.1, 0.3, 0.7])
@pytest.mark.parametrize("higher_is", ["defect", "good"])
@pytest.mark.parametrize(("rule", "missed"), [("reject", 0), ("pass", 1)])
def test_a_peak_on_the_threshold_lies_on_it(project, dtype, level, higher_is, rule, missed):
    (save(project, truth_a="#. ..").folder / "found").mkdir()
    rest = float(higher_is == "good")
    np.save(project.folder / "found/a.npy", np.array([[level, rest], [rest, rest]], dtype))
    keys = f"threshold: {level}, at_threshold: {rule}, higher_is: {higher_is}"
    results = project.evaluate(config(model=keys))
    assert (results["missed"], results["audit"]["at_threshold"]) == (missed, 1)
    assert results["boxes"]["matched"] == 1 - missed


def test_a_baseline_that_finds_nothing_is_named_as_such(project):
    save(project, truth_a="#.", found_a="#.", old_a="..")
    assert "has no box in any image" in project.error(
        config(more="baseline: {path: old, format: mask}")
    )


@pytest.mark.parametrize("far_end", "59")
def test_the_review_band_touches_a_defect_whatever_it_is_joined_to(project, far_end):
    save(project, truth_a="#...", found_a=f"555{far_end}")
    results = project.evaluate(config(model="threshold: 8, review_threshold: 4"))
    assert results["classes"]["defect"]["missed"] == 0


@pytest.mark.parametrize("kind", ["line", "linestrip", "points"])
def test_a_defect_marked_by_a_stroke_has_no_area_to_excuse_it(project, kind):
    save(project, found_a="..").write(
        "truth/a.json", shapes(("pit", kind, [[1, 1], [39, 30]]), side=40)
    )
    results = project.evaluate(config("min_area: 100").replace("mask", "labelme", 1))
    assert results["missed"] == 1


def test_a_prediction_with_no_area_is_under_min_area(project):
    box = {"image_id": 0, "category_id": 0, "bbox": [1, 1, 9, 9], "segmentation": {}}
    write_coco(project, [box], [box | {"bbox": [1, 1, 0, 9]}], images=2)
    assert project.evaluate(COCO_BOTH % "min_area: 5")["missed"] == 1


def test_a_small_mask_of_a_good_image_is_not_sized_in_its_own_pixels(project):
    save(project, truth_a="##.. ##.. .... ....", found_a="#. ..", found_b="#. ..")
    assert "width and height of b.png" in project.error(config(model="min_area: 4"))
    project.write("images/b.png", encoded(np.zeros((4, 4), np.uint8)))
    results = project.evaluate(config(model="min_area: 4", more="image_folder: images"))
    assert results["overkill_rate"] == 1


def test_a_file_may_keep_its_images_extension(project):
    save(project, found_a="#. ..", found_b=".. ..")
    (project.folder / "found/a.png").rename(project.folder / "found/a.png.png")
    project.write("truth/a.png.json", shapes(("pit", "rectangle", [[0, 0], [20, 20]]), side=40))
    assert counts(project.evaluate(config().replace("mask", "labelme", 1))) == [1, 1, 0]


def test_a_background_other_than_zero_must_be_a_good_class(project):
    save(project, truth_a="#.", found_a="#.")
    assert "classes.good" in project.error(config("names: {255: background, 1: pit}"))


def test_a_clear_colour_of_a_palette_is_background(project):
    save(project, truth_a="#...", found_a="#...")
    image = Image.fromarray(drawn("0111"))
    image.putpalette([255, 0, 0, 255, 255, 255])
    image.save(project.folder / "found/a.png", transparency=1)
    assert counts(project.evaluate(config())) == [1, 1, 0]


def test_boxes_that_state_another_size_are_scaled_to_the_labels(project):
    box = {"image_id": 0, "category_id": 0, "bbox": [32, 0, 32, 32]}
    halved = coco_file(
        [
            box | {"bbox": [16, 0, 16, 16]},
            box | {"segmentation": {"size": [1, 2], "counts": [1, 1]}},
        ],
        images=1,
    )
    halved["images"][0] |= {"width": 32, "height": 16}
    write_coco(project, [box], halved, images=2)
    assert counts(project.evaluate(COCO_BOTH % "" + "coverage: 100%")) == [1, 1, 0]
    assert "another size" in project.error(COCO_BOTH % "min_area: 5")
    project.write("found/lot/0.v2.json", shapes(("pit", "rectangle", [[20, 0], [40, 40]]), side=40))
    text = (COCO_BOTH % "").replace("found.json, format: coco", "found, format: labelme")
    assert counts(project.evaluate(text + "iou: 0.99")) == [1, 1, 0]


def test_rle_fills_the_image_that_yolo_labels_are_shares_of(project):
    project.write("all.txt", "a.png\n")
    project.write("truth/a.txt", "0 .75 .5 .5 1")
    rle = {"size": [4, 4], "counts": [8, 8]}
    project.write(
        "found.json", json.dumps([{"image_id": "a", "category_id": 0, "segmentation": rle}])
    )
    text = (
        "labels: {path: truth, format: yolo, names: [pit]}\ninspected: all.txt\n"
        "predictions: {path: found.json, format: coco}\ncoverage: 100%\n"
    )
    assert counts(project.evaluate(text)) == [1, 1, 0]
    project.write("images/a.png", encoded(np.zeros((40, 40), np.uint8)))
    assert counts(project.evaluate(text + "image_folder: images")) == [1, 1, 0]


def test_an_image_that_the_labels_where_leaves_out_needs_no_mask(project):
    save(project, found_a="#.", found_b="..").write("all.txt", "a.png\nb.png\nc.png\n")
    text = config().replace("truth, format: mask,", "labels.csv, where: {split: test}")
    project.write("labels.csv", "id,label,split\na,pit,test\nb,OK,test\nc,OK,train\n")
    results = project.evaluate(text)
    assert (results["samples"], results["audit"]["missing_predictions"]) == (2, 0)
    project.write("labels.csv", "id,label,split\na,pit,test\nb,OK,train\nc,OK,test\n")
    assert "1 image with no mask" in project.error(text)
    project.write("labels.csv", "id,label,split\na,pit,test\nb,OK,test\nc,,\n")
    assert "'c" in project.error(text).split("\n")[1]


def test_a_mask_need_not_cover_what_hangs_over_the_images_edge(project):
    save(project, found_a="##.. ##.. .... ....", found_b=".... .... .... ...#")
    project.write("truth/a.json", shapes(("pit", "circle", [[0, 0], [2, 0]]), side=4))
    project.write("truth/b.json", shapes(("pit", "rectangle", [[2, 3], [9, 9]]), side=4))
    text = config().replace("mask", "labelme", 1)
    assert counts(project.evaluate(text + "coverage: 50%")) == [2, 2, 0]
    assert counts(project.evaluate(text + "coverage: 100%")) == [2, 1, 0]
