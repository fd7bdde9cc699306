import contextlib
import io
import json
import random
from collections import Counter

import pytest
from PIL import Image
from pycocotools.coco import COCO
from pycocotools.cocoeval import COCOeval

from ...support import csv_text

NAMES = ["pit", "burr", "void"]
WIDTH, HEIGHT = 64, 32
COCO_BOTH = (
    "labels: {path: labels.json, format: coco}\npredictions: {path: found.json, format: coco, %s}\n"
)


def random_boxes(seed):
    """On a coarse grid with few scores, so that overlaps and scores are often equal."""
    rng = random.Random(seed)

    def box(image):
        bbox = [
            4 * rng.randrange(3),
            4 * rng.randrange(2),
            8 * rng.randint(1, 2),
            8 * rng.randint(1, 2),
        ]
        return {"image_id": image, "category_id": rng.randrange(3), "bbox": bbox}

    truths = [box(image) for image in range(30) for _ in range(rng.choice([0, 1, 2, 5]))]
    found = [
        box(image) | {"score": rng.randint(1, 4) / 4}
        for image in range(30)
        for _ in range(rng.choice([0, 1, 3, 6]))
    ]
    rng.shuffle(truths)
    rng.shuffle(found)
    return truths, found


def coco_file(boxes, images=30):
    return {
        "images": [
            {"id": n, "file_name": f"lot/{n}.v2.jpg", "width": WIDTH, "height": HEIGHT}
            for n in range(images)
        ],
        "categories": [{"id": n, "name": name} for n, name in enumerate(NAMES)],
        "annotations": [box | {"id": n, "iscrowd": 0, "area": 1} for n, box in enumerate(boxes, 1)],
    }


def write_coco(project, truths, found, images=30):
    project.write("labels.json", json.dumps(coco_file(truths, images)))
    project.write("found.json", json.dumps(found))
    return project


def pycocotools_cells(found, iou):
    with contextlib.redirect_stdout(io.StringIO()):
        truth = COCO("labels.json")
        results = truth.loadRes([dict(box) for box in found])
        evaluation = COCOeval(truth, results, "bbox")
        evaluation.params.useCats, evaluation.params.iouThrs = 0, [iou]
        evaluation.params.areaRng, evaluation.params.maxDets = [[0, 1e10]], [1000]
        evaluation.evaluate()
    cells = Counter()
    for image in filter(None, evaluation.evalImgs):
        for box, match in zip(image["dtIds"], image["dtMatches"][0], strict=True):
            label = NAMES[truth.anns[match]["category_id"]] if match else "background"
            cells[label, NAMES[results.anns[box]["category_id"]]] += 1
        for box, match in zip(image["gtIds"], image["gtMatches"][0], strict=True):
            cells[NAMES[truth.anns[box]["category_id"]], "background"] += not match
    return cells


@pytest.mark.parametrize("seed", range(12))
def test_matching_agrees_with_pycocotools(project, seed):
    truths, found = random_boxes(seed)
    iou, threshold = [0.5, 0.25, 0.75][seed % 3], [0, 0.5][seed % 2]
    results = write_coco(project, truths, found).evaluate(
        COCO_BOTH % f"threshold: {threshold}" + f"iou: {iou}"
    )
    kept = [box for box in found if box["score"] >= threshold]
    cells, boxes = pycocotools_cells(kept, iou), results["boxes"]
    matrix = boxes["matrix"]
    assert matrix["counts"] == [[cells[r, c] for c in matrix["columns"]] for r in matrix["rows"]]
    assert (boxes["labelled"], boxes["predicted"]) == (len(truths), len(kept))
    assert boxes["matched"] == len(truths) - boxes["missed"] == len(kept) - boxes["false_alarms"]
    assert boxes["classes"]["pit"]["missed"] == cells["pit", "background"]
    defective, rejected = ({box["image_id"] for box in side} for side in (truths, kept))
    assert (results["missed"], results["overkilled"]) == (
        len(defective - rejected),
        len(rejected - defective),
    )


def save(project, role, kind, boxes):
    """Writes boxes in one format, and gives the config's line for them."""
    by_image = {n: [b for b in boxes if b["image_id"] == n] for n in {b["image_id"] for b in boxes}}
    keys = f"path: {role}_{kind}, format: {kind}"
    if kind == "coco":
        project.write(f"{role}_coco", json.dumps(coco_file(boxes)))
    rows = []
    for image, own in by_image.items():
        lines, objects, shapes = [], [], []
        for box in own:
            (x, y, w, h), name, score = box["bbox"], NAMES[box["category_id"]], box.get("score", "")
            shares = [(x + w / 2) / WIDTH, (y + h / 2) / HEIGHT, w / WIDTH, h / HEIGHT]
            if image % 2:
                shares = [
                    x / WIDTH,
                    y / HEIGHT,
                    (x + w) / WIDTH,
                    y / HEIGHT,
                    x / WIDTH,
                    (y + h) / HEIGHT,
                ]
            lines.append(" ".join(map(str, [box["category_id"], *shares, score])))
            edges = f"<xmin>{x}</xmin><ymin>{y}</ymin><xmax>{x + w}</xmax><ymax>{y + h}</ymax>"
            objects.append(
                f"<object><name>{name}</name><difficult>1</difficult><score>{score}</score><bndbox>{edges}</bndbox></object>"
            )
            shapes.append(
                {
                    "label": name,
                    "points": [[x + w, y + h], [x, y]],
                    "shape_type": "rectangle",
                    "score": score or None,
                }
            )
            rows.append([f"lot\\{image}.v2.png", name, x, y, x + w, y + h, score])
        project.write(f"{role}_yolo/lot/{image}.v2.txt", "\r\n".join(lines))
        project.write(
            f"{role}_voc/lot/{image}.v2.xml",
            f"<annotation><filename>x.jpg</filename>{''.join(objects)}</annotation>",
        )
        project.write(
            f"{role}_labelme/lot/{image}.v2.json",
            json.dumps({"shapes": shapes, "imagePath": "x.jpg"}),
        )
    if kind == "csv":
        project.write(f"{role}_csv", csv_text([["id", "name", "l", "t", "r", "b", "conf"], *rows]))
        keys += ", class: name, box: [l, t, r, b]" + ", score: conf" * (role != "labels")
    keys += ", names: [pit, burr, void]" * (kind == "yolo")
    return f"{role}: {{{keys}{', threshold: 0.3' * (role != 'labels')}}}\n"


FORMATS = ["coco", "yolo", "voc", "labelme", "csv"]


@pytest.mark.parametrize("first", FORMATS)
def test_any_mix_of_formats_gives_the_same_figures(project, first):
    rng = random.Random(3)
    truths, found = random_boxes(3)
    # Formats order equal boxes differently, so here none are equal.
    for box in truths + found:
        box["bbox"] = [side + rng.random() for side in box["bbox"]]
    found = [box | {"score": rng.random()} for box in found]
    expected = write_coco(project, truths, found).evaluate(COCO_BOTH % "threshold: 0.3")
    (project.folder / "images/lot").mkdir(parents=True)
    for number in range(30):
        Image.new("L", (WIDTH, HEIGHT)).save(f"images/lot/{number}.v2.jpg")
    for second in FORMATS:
        config = save(project, "labels", first, truths) + save(
            project, "predictions", second, found
        )
        results = project.evaluate(config + "inspected: images")
        for key in ("boxes", "matrix", "classes", "auroc"):
            assert results[key] == expected[key], (second, key)


@pytest.fixture
def yolo(project):
    files = {
        "all.txt": "u1_a.jpg\nu1_b.jpg\nu2_a.jpg\nu2_b.jpg\nu3_a.jpg\n",
        "truth/classes.txt": "pit\nburr\nlimit\n",
        "truth/u1_a.txt": "0 .2 .2 .1 .1\n",
        "truth/u2_a.txt": "1 .5 .5 .2 .2\n2 .8 .8 .1 .1\n",
        "truth/u2_b.txt": "",
        "found/u1_a.txt": "0 .7 .7 .1 .1 .9\n",
        "found/u2_a.txt": "1 .5 .5 .2 .2 .6\n1 .8 .8 .1 .1 .7\n",
        "found/u3_a.txt": "0 .5 .5 .1 .1 .4\n",
    }
    for name, content in files.items():
        project.write(name, content)
    return project


def yolo_config(keys="", more=""):
    source = "format: yolo, names: truth/classes.txt"
    return (
        f"labels: {{path: truth, {source}}}\npredictions: {{path: found, {source}, {keys}}}\n"
        f"inspected: all.txt\nclasses: {{good: OK, borderline: limit}}\n{more}"
    )


def test_a_box_in_the_wrong_place_is_a_lucky_catch(yolo):
    gates = "gates: {missed: {max: 0}, boxes: {classes: {'*': {missed: {max: 0}}}}}"
    results = yolo.evaluate(
        yolo_config("threshold: {by: class, values: {pit: 0.5, burr: 0.6}}", gates)
    )
    boxes = results["boxes"]
    assert [boxes[key] for key in ("labelled", "matched", "false_alarms", "lucky_catches")] == [
        2,
        1,
        1,
        1,
    ]
    assert list(results.gates["status"]) == ["pass", "pass", "fail"]
    assert (results["audit"]["missing_labels"], results["audit"]["missing_predictions"]) == (2, 2)
    assert [results["classes"][name]["missed"] for name in ("pit", "burr")] == [1, 0]
    results.write()
    assert yolo.output("box_mistakes.csv").splitlines() == [
        "id,kind,class,taken_for,score,touched,unit,x1,y1,x2,y2,length,area",
        "u1_a.jpg,missed,pit,,,no,%,15.00,15.00,25.00,25.00,,",
        "u1_a.jpg,false_alarm,pit,,0.9,,%,65.00,65.00,75.00,75.00,,",
    ]


def test_slices_units_a_baseline_and_tune_work_on_a_detector(yolo):
    more = (
        "unit: {column: id, pattern: '(u.)'}\nslices: {view: {column: id, pattern: '_(.)'}}\n"
        "baseline: {path: found, format: yolo, names: truth/classes.txt, threshold: 0.8}"
    )
    results = yolo.evaluate(yolo_config("threshold: {by: view, values: {a: 0.3, b: 0.9}}", more))
    assert (results["samples"], results["overkilled"], results["change"]["misses_fixed"]) == (
        3,
        1,
        1,
    )
    assert results.slices["view"]["defective"].to_dict() == {"a": 2, "b": 0}
    # No box touches the defect of one unit, so no threshold catches both.
    assert "1 of 2 defective" in yolo.cli("tune", "config.yaml", "--max-miss-kill", "0").stderr
    tuned = json.loads(yolo.cli("tune", "config.yaml", "--max-miss-kill", "50%", "--json").stdout)
    assert (tuned["threshold"], tuned["overkilled"]) == (0.6, 0)


def test_a_detector_that_finds_nothing_misses_everything(yolo):
    for path in (yolo.folder / "found").iterdir():
        path.unlink()
    results = yolo.evaluate(yolo_config("threshold: 0.5"))
    assert (results["missed"], results["boxes"]["missed"]) == (2, 2)
    yolo.write("found/u1_a.jpg", "")
    assert "holds no yolo file" in yolo.error(yolo_config())


@pytest.mark.parametrize(
    ("name", "content", "said"),
    [
        ("found/u9.txt", "", "found/u9.txt"),
        (
            "found/u1_b.txt",
            "0 120 80 30 30 .9",
            "YOLO coordinates must be from 0 to 1",
        ),
        ("found/u1_b.txt", "\n0 .5 .5", "found/u1_b.txt, line 2"),
        ("found/u1_b.txt", "0 .5 .5 .1 .1", "found/u1_b.txt, line 1, column score"),
        ("found/u1_b.txt", "0 .5 .5 .1 nan .9", "finite number"),
        ("found/u1_b.txt", "0 .5 .5 .1 .1 7", "track id"),
        ("found/u1_b.txt", "0 .5 .5 .1 .1 .9 1", "track id"),
        ("found/u1_b.txt", "0.97 cold solder\n0.03 OK", "for a classifier"),
        ("truth/u1_b.txt", "0 .5 .5 .1 .1 .4 .4 2 .6 .6 2", "kpt_shape"),
        ("truth/u1_b.xml", "<annotation/>", "truth/u1_b.xml"),
        ("truth/u1_b.txt.dvc", "outs:", "dvc pull"),
        ("found/u1_b.txt", "7 .5 .5 .1 .1 .9", "names doesn't list"),
        ("truth/u1_b.txt", "0 .5 .5 .1 .1 .9", "Only a prediction ends with a score"),
        ("all.txt", "u1_a.jpg\nu1_a.png\n", "u1_a.jpg and u1_a.png"),
    ],
)
def test_what_cannot_be_matched_for_certain_names_its_file(yolo, name, content, said):
    yolo.write(name, content)
    assert said in yolo.error(yolo_config("threshold: 0.5"))


def test_a_class_without_a_threshold_is_an_error(yolo):
    assert "a value of 'class' that has no threshold" in yolo.error(
        yolo_config("threshold: {by: class, values: {pit: 0.5}}")
    )


def test_yolo_against_pixels_needs_the_size_and_remembers_where_it_came_from(yolo):
    yolo.write("found.csv", "id,prediction,a,b,c,d\nu1_a,pit,30,15,50,25\n")
    config = yolo_config().replace(
        "{path: found, format: yolo, names: truth/classes.txt, }",
        "{path: found.csv, box: [a, b, c, d]}",
    )
    assert "image_folder" in yolo.error(config)
    (yolo.folder / "images").mkdir()
    Image.new("L", (200, 100)).save("images/u1_a.jpg")
    yolo.evaluate(config + "image_folder: images\ngates: {boxes: {matched: {min: 1}}}").write()
    assert yolo.cli("gate", "config.yaml").exit_code == 0
    Image.new("L", (400, 100)).save("images/u1_a.jpg")
    assert yolo.cli("gate", "config.yaml").exit_code == 2


BOX = {"image_id": 0, "category_id": 0, "bbox": [0, 0, 8, 8]}


@pytest.mark.parametrize(
    ("change", "said"),
    [
        ({"image_id": 5}, "unknown image"),
        ({"category_id": 3}, "unknown category"),
        ({"bbox": [0, 0, 8]}, "bbox must be [x, y, width, height]"),
        ({"bbox": [9, 0, -8, 8]}, "negative width or height"),
        ({"score": "high"}, "found.json, box 1, column score"),
    ],
)
def test_a_bad_coco_result_is_refused(project, change, said):
    assert said in write_coco(project, [BOX], [BOX | {"score": 1} | change], 1).error(
        COCO_BOTH % ""
    )


def test_coco_ids_may_be_written_as_floats(project):
    write_coco(project, [BOX], [BOX], 1)
    project.write(
        "labels.json", (project.folder / "labels.json").read_text().replace('id": 0', 'id": 0.0')
    )
    assert project.evaluate(COCO_BOTH % "")["boxes"]["matched"] == 1


def test_a_coco_file_that_was_cut_off_is_refused(project):
    write_coco(project, [BOX], []).write("found.json", f"[{json.dumps(BOX)},")
    assert "not valid JSON" in project.error(COCO_BOTH % "")


def test_ultralytics_results_name_images_by_stem_and_count_categories_from_one(project):
    found = [
        BOX | {"image_id": "lot/0.v2", "category_id": 1},
        BOX | {"image_id": 0, "file_name": "lot/1.v2.jpg", "category_id": 2},
    ]
    results = write_coco(project, [BOX], found, 2).evaluate(COCO_BOTH % "names: {1: pit, 2: burr}")
    assert results["matrix"]["counts"] == [[0, 1, 0], [0, 0, 0], [0, 0, 1]]


def test_a_crowd_is_a_defect_like_any_other(project):
    content = coco_file([BOX], 1)
    content["annotations"][0]["iscrowd"] = 1
    write_coco(project, [], []).write("labels.json", json.dumps(content))
    assert project.evaluate(COCO_BOTH % "")["boxes"]["missed"] == 1


def test_a_labelme_circle_is_the_square_around_it(project):
    shape = {"label": "pit", "shape_type": "circle", "points": [[10, 10], [13, 14]]}
    project.write("truth/a.json", json.dumps({"shapes": [shape]}))
    project.write("found.csv", "id,prediction,a,b,c,d\na.png,pit,5,5,15,15\n")
    project.write("all.txt", "a.png")
    config = "labels: {path: truth, format: labelme}\npredictions: {path: found.csv, box: [a, b, c, d]}\n"
    assert project.evaluate(config + "inspected: all.txt\niou: 1")["boxes"]["matched"] == 1


def test_a_detector_against_labels_for_whole_images(yolo):
    yolo.write(
        "labels.csv", "id,label\nu1_a.jpg,pit\nu1_b,OK\nu2_a.png,burr\nu2_b.jpg,OK\nu3_a.jpg,OK\n"
    )
    results = yolo.evaluate(
        "predictions: {path: found, format: yolo, names: truth/classes.txt}\ninspected: all.txt"
    )
    assert (results["overkilled"], results["missed"], "boxes" in results.document) == (1, 0, False)


@pytest.mark.parametrize("threshold", ["0.5", "{by: class, values: {pit: 0.5, burr: 0.2}}"])
def test_a_box_below_the_threshold_brings_no_class(project, threshold):
    found = [BOX | {"score": 0.9}, BOX | {"category_id": 1, "score": 0.1}]
    results = write_coco(project, [BOX], found, 2).evaluate(COCO_BOTH % f"threshold: {threshold}")
    assert results["matrix"]["rows"] == ["OK", "pit"]
    assert results["boxes"]["matrix"]["counts"] == [[1, 0], [0, 0]]


def test_a_table_of_boxes_needs_no_class_under_a_threshold(yolo):
    yolo.write("found.csv", "id,s,a,b,c,d\nu3_a,0.9,1,1,5,5\nu2_b,0.1,1,1,5,5\n")
    config = yolo_config().split("\n")
    config[1] = "predictions: {path: found.csv, box: [a, b, c, d], score: s, threshold: 0.5%s}"
    results = yolo.evaluate("\n".join(config) % "")
    assert (results["overkilled"], results["boxes"]["matrix"]["columns"]) == (
        1,
        ["reject", "background"],
    )
    assert "No row has 'other'" in yolo.error("\n".join(config) % ", where: {id: other}")


def test_one_folder_may_hold_images_labels_and_predictions_and_each_can_go_stale(project):
    box = "<bndbox><xmin>0</xmin><ymin>0</ymin><xmax>5</xmax><ymax>5</ymax></bndbox>"
    size = "<size><width>10</width><height>10</height></size>"
    files = {"a.png": "", "b.png": "", "a.txt": "0 .25 .25 .5 .5"}
    files["a.xml"] = f"<annotation>{size}<object><name>0</name>{box}</object></annotation>"
    config = "labels: {path: d, format: voc}\npredictions: {path: d, format: yolo}\ninspected: d\n"
    for lost in ("b.png", "a.txt", "a.xml"):
        for name, content in files.items():
            project.write(f"d/{name}", content)
        project.evaluate(config + "gates: {boxes: {missed: {max: 0}}}").write()
        assert project.cli("gate", "config.yaml").exit_code == 0
        (project.folder / "d" / lost).unlink()
        assert project.cli("gate", "config.yaml").exit_code == 2


@pytest.mark.parametrize(
    ("found", "missed", "lucky"),
    [
        ("0 .28 .28 .1 .1 .9", 0, 1),
        ("1 .2 .2 .1 .1 .9", 0, 0),
        ("0 .3 .2 .1 .1 .9", 1, 1),
        ("0 .8 .8 .1 .1 .9", 1, 1),
        ("0 .2 .2 .1 .1 .1\n0 .5 .5 .1 .1 .9", 1, 1),
        ("0 .2 .2 .1 .1 .4", 0, 0),
    ],
    ids=["touches", "other class", "abuts", "on a borderline mark", "too low", "review band"],
)
def test_a_defect_is_missed_unless_a_box_touches_it(yolo, found, missed, lucky):
    yolo.write("truth/u1_a.txt", "0 .2 .2 .1 .1\n2 .8 .8 .1 .1\n")
    yolo.write("found/u1_a.txt", found)
    config = yolo_config("threshold: 0.5, review_threshold: 0.3")
    results = yolo.evaluate(config.replace("limit}", "limit, groups: {all: [pit, burr]}}"))
    assert results["missed"] == 0
    assert results["classes"]["pit"]["missed"] == results["groups"]["all"]["missed"] == missed
    assert results["boxes"]["lucky_catches"] == lucky


def test_the_file_of_wrong_boxes_has_their_place_and_size(project):
    truths = [BOX | {"bbox": [0, 0, 3, 4]}, BOX | {"bbox": [20, 0, 8, 8]}]
    found = [BOX | {"bbox": [2, 0, 6, 8], "score": 0.5}, truths[1] | {"category_id": 1, "score": 1}]
    write_coco(project, truths, found, 1).evaluate(COCO_BOTH % "" + "mm_per_pixel: 0.1").write()
    assert project.output("box_mistakes.csv").splitlines()[1:] == [
        "lot/0.v2.jpg,missed,pit,,,yes,px,0.00,0.00,3.00,4.00,5.00,12.00,0.5,0.12",
        "lot/0.v2.jpg,mistyped,pit,burr,,,px,20.00,0.00,28.00,8.00,11.31,64.00,1.131371,0.64",
        "lot/0.v2.jpg,false_alarm,pit,,0.5,,px,2.00,0.00,8.00,8.00,10.00,48.00,1.0,0.48",
    ]


def test_a_pile_of_boxes_is_matched_or_refused(project):
    write_coco(project, [BOX] * 400, [BOX | {"score": 1}] * 500, 1)
    boxes = project.evaluate(COCO_BOTH % "")["boxes"]
    assert (boxes["matched"], boxes["false_alarms"]) == (400, 100)
    assert "100,000 pairs" in project.error(COCO_BOTH % "" + "coverage: 50%")


def test_a_labelme_flag_is_a_label_of_the_whole_image(yolo):
    for name in ("u1_a", "u1_b"):
        flags = {"OK": False, "warped": True}
        yolo.write(f"flags/{name}.json", json.dumps({"shapes": [], "flags": flags}))
    config = yolo_config("threshold: 0.8").partition("\n")[2]
    results = yolo.evaluate(f"labels: {{path: flags, format: labelme, min_area: 9}}\n{config}")
    assert (results["defective"], results["classes"]["warped"]["missed"]) == (2, 1)
    assert [results["boxes"][key] for key in ("matched", "missed", "false_alarms")] == [1, 1, 0]


def numbered_coco(project, found, names=("1.jpg", "2.jpg"), labelled=(0,)):
    content = coco_file([BOX | {"image_id": 1, "category_id": n} for n in labelled])
    content["images"] = [{"id": n, "file_name": name} for n, name in enumerate(names)]
    project.write("labels.json", json.dumps(content))
    project.write("found.json", json.dumps([BOX | box for box in found]))
    return project


def test_an_image_id_that_is_another_images_name_needs_match_by(project):
    assert "match_by" in numbered_coco(project, [{"image_id": 1}]).error(COCO_BOTH % "")
    missed = [project.evaluate(COCO_BOTH % f"match_by: {by}")["missed"] for by in ("id", "name")]
    assert missed == [0, 1]


@pytest.mark.parametrize(
    ("found", "names"),
    [
        ({"image_id": 1}, ["0.jpg", "1.jpg"]),
        ({"image_id": 8}, ["a/007.jpg", "a/008.jpg"]),
        ({"image_id": "x", "file_name": "b.jpg"}, ["a/a.jpg", "a/b.jpg"]),
        ({"image_id": 1, "file_name": "a.jpg"}, ["a/a.jpg", "b/a.jpg"]),
        ({"image_id": 1}, ["a.jpg", "a.png"]),
    ],
)
def test_a_result_finds_the_one_image_that_fits(project, found, names):
    assert numbered_coco(project, [found], names).evaluate(COCO_BOTH % "")["boxes"]["matched"] == 1


def test_a_name_that_fits_two_images_is_refused(yolo):
    yolo.write("all.txt", "x/u1_a.jpg\ny/u1_a.jpg\nu2_a.jpg\nu2_b.jpg\nu3_a.jpg")
    assert "truth/u1_a.txt matches x/u1_a.jpg and y/u1_a.jpg" in yolo.error(yolo_config())


def test_categories_that_look_shifted_need_names(project):
    found = [{"image_id": 1, "category_id": n} for n in (0, 1)]
    numbered_coco(project, found, ["a.jpg", "b.jpg"], labelled=(1, 2))
    assert "shifted" in project.error(COCO_BOTH % "")
    assert project.evaluate(COCO_BOTH % "names: {0: burr, 1: void}")["mistyped"] == 0


@pytest.mark.parametrize("keys", ["", "names: [pit, burr, limit]"])
def test_results_count_from_zero_or_one_as_their_ids_show(yolo, keys):
    def config(*categories):
        found = [BOX | {"image_id": "u3_a", "category_id": n} for n in categories]
        yolo.write("found.json", json.dumps(found))
        model = f"predictions: {{path: found.json, format: coco, {keys}}}"
        return f"{yolo_config().splitlines()[0]}\n{model}\ninspected: all.txt"

    for categories, pits in {(0, 0, 1): 2, (1, 3): 1}.items():
        assert yolo.evaluate(config(*categories))["boxes"]["classes"]["pit"]["predicted"] == pits
    assert "If they start at 1: {1: pit, 2: burr, 3: limit}" in yolo.error(config(1, 2))
    assert "unknown category" in yolo.error(config(0, 3))
    assert "write those ids in predictions.names" in yolo.error(config(0, 3))


def test_a_full_coco_file_with_a_category_that_it_does_not_list(project):
    labels = {
        "images": [{"id": 0, "file_name": "a.png", "width": 9, "height": 9}],
        "categories": [{"id": 1, "name": "pit"}],
        "annotations": [BOX | {"category_id": 2}],
    }
    project.write("labels.json", json.dumps(labels))
    project.write("found.json", "[]")
    said = project.error(
        "labels: {path: labels.json, format: coco}\npredictions: {path: found.json, format: coco}"
    )
    assert "add that category to the file" in said and "'1: pit'" in said


@pytest.mark.parametrize(
    "shape",
    [
        {"poly": [2, 0, 4, 0, 4, 8, 2, 8]},
        {"segmentation": [[2, 0, 4, 0, 4, 8]], "bbox": []},
        {"segmentation": {"size": [16, 32], "counts": [16, 4, 492]}},
        {"bbox": [-1, 3, 8, 2], "attributes": {"rotation": 90.0}},
    ],
)
def test_a_result_may_be_rotated_or_have_no_bbox(project, shape):
    found = {"image_id": 0, "category_id": 0} | shape
    write_coco(project, [BOX | {"bbox": [2, 0, 2, 8]}], [found], 1)
    assert project.evaluate(COCO_BOTH % "" + "iou: 1")["boxes"]["matched"] == 1


def test_a_rotated_box_in_voc(yolo):
    edges = "<xmin>0</xmin><ymin>4</ymin><xmax>10</xmax><ymax>6</ymax>"
    turn = "<attributes><attribute><name>rotation</name><value>90</value></attribute></attributes>"
    box = f"<object><name>pit</name><bndbox>{edges}</bndbox>{turn}</object>"
    yolo.write("voc/u1_a.xml", f"<annotation>{box}</annotation>")
    yolo.write("found.csv", "id,prediction,a,b,c,d\nu1_a,pit,4,0,6,10\n")
    inputs = "labels: {path: voc, format: voc}\npredictions: {path: found.csv, box: [a, b, c, d]}"
    assert yolo.evaluate(f"{inputs}\ninspected: all.txt\niou: 1")["boxes"]["matched"] == 1


@pytest.mark.parametrize(("shape", "keypoints"), [("[1, 2]", ".9 .9"), ("[1, 3]", ".9 .9 2")])
def test_of_a_pose_only_the_box_is_read(project, shape, keypoints):
    project.write("data.yaml", f"kpt_shape: {shape}\nnames: [pit]")
    project.write("all.txt", "a.png")
    project.write("labels/a.txt", f"0 .2 .2 .1 .1 {keypoints}")
    project.write("predictions/a.txt", f"0\t.2 .2  .1 .1 {keypoints.replace('.9', '.1')} .8 \r\n")
    inputs = (
        f"{r}: {{path: {r}, format: yolo, names: data.yaml}}" for r in ("labels", "predictions")
    )
    assert (
        project.evaluate("\n".join([*inputs, "inspected: all.txt", "iou: 1"]))["boxes"]["matched"]
        == 1
    )


@pytest.mark.parametrize("kind", ["jpg", "png", "tif"])
def test_an_images_size_is_turned_as_its_exif_says_also_behind_a_link(yolo, kind):
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.new("L", (200, 100)).save(f"cached.{kind}", exif=exif)
    link = yolo.folder / f"images/u1_a.{kind.upper()}"
    link.parent.mkdir()
    link.symlink_to(yolo.folder / f"cached.{kind}")
    yolo.write("all.txt", "u1_a\nu2_a\nu2_b")
    yolo.write("found.csv", "id,prediction,a,b,c,d\nu1_a,pit,15,30,25,50\n")
    model = "predictions: {path: found.csv, box: [a, b, c, d]}\ninspected: all.txt"
    config = f"{yolo_config().splitlines()[0]}\n{model}\nimage_folder: images"
    assert yolo.evaluate(config)["boxes"]["matched"] == 1


BOX_LABELS = "labels: {path: labels.csv, box: [a, b, c, d]%s}\ninspected: all.txt"


def box_labels(project, rows):
    project.write("all.txt", "p\nq\n")
    return project.files(f"id,label,a,b,c,d\n{rows}", "id,prediction\np,OK\nq,NG\n")


def test_only_a_good_row_may_leave_its_box_blank(project):
    results = box_labels(project, "p,ok,,,,\nq,NG,1,1,9,9\n").evaluate(BOX_LABELS % "")
    assert (results["good"], results["defective"]) == (1, 1)
    for cells in (",,,", "0,0,#N/A,9"):
        assert "coordinate" in box_labels(project, f"q,NG,{cells}\n").error(BOX_LABELS % "")


def test_a_size_does_not_excuse_boxes_that_are_shares_of_the_image(project):
    said = box_labels(project, "p,NG,0.1,0.1,0.9,0.9\n").error(BOX_LABELS % ", min_area: 4")
    assert "every coordinate is between 0 and 1" in said
