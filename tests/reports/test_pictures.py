"""The gallery's thumbnails."""

import base64
import io
import json
import re

import cv2
import numpy as np
import pytest
from PIL import Image

from killgate.reports.html import render_html
from killgate.reports.pictures import thumbnails

from ..images import encoded
from .runs import cards, from_columns

RAMP = np.tile(np.linspace(0, 1, 64), (32, 1))
GREY = (RAMP * 255).astype(np.uint8)


def missed(*ids):
    columns = {"label": ["OK"] + ["NG"] * len(ids), "prediction": ["OK"] * (len(ids) + 1)}
    return from_columns({"image_folder": "images"}, id=["good", *ids], **columns)


def pixels(view):
    return np.array(Image.open(io.BytesIO(base64.b64decode(view.jpeg))).convert("L"), dtype=int)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("grey.bmp", encoded(GREY, "BMP")),
        ("colour.jpg", encoded(np.dstack([GREY] * 3), "JPEG")),
        ("alpha.png", encoded(np.dstack([GREY] * 3 + [np.full_like(GREY, 255)]))),
        ("sixteen.png", encoded((RAMP * 65535).astype(np.uint16))),
        ("twelve.tif", encoded((RAMP * 4095).astype(np.uint16), "TIFF", compression="tiff_lzw")),
        ("big_endian.tif", encoded((RAMP * 4095).astype(">u2"), "TIFF")),
        ("float.tiff", encoded(RAMP.astype(np.float32), "TIFF")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_ramp_looks_like_a_ramp(project, name, content):
    project.write(f"images/{name}", content)
    [card] = cards(missed(name))
    assert np.abs(pixels(card.views[0]) - GREY).max() <= 4


def test_a_photo_is_turned_as_its_exif_says(project):
    exif = Image.Exif()
    exif[0x0112] = 6
    project.write("images/a.jpg", encoded(GREY, "JPEG", exif=exif))
    assert pixels(cards(missed("a.jpg"))[0].views[0]).shape == (64, 32)


@pytest.mark.parametrize("extension", ["png", "JPEG", "TIF"])
def test_an_id_may_lack_the_extension(project, extension):
    project.write(f"images/0001.{extension}", encoded(GREY))
    assert cards(missed("0001"))[0].views


def test_an_id_may_lack_the_folder_of_its_true_class(project):
    project.write("images/NG/a.png", encoded(GREY))
    project.write("images/OK/b.png", encoded(GREY))
    found = {card.mistake.id: bool(card.views) for card in cards(missed("a.png", "b.png"))}
    assert found == {"a.png": True, "b.png": False}


def test_a_bad_image_is_a_placeholder_and_nothing_is_printed(project, capfd, recwarn, monkeypatch):
    noise = np.random.default_rng(0).integers(0, 255, (64, 64), dtype=np.uint8)
    tiff = encoded(noise, "TIFF", compression="tiff_lzw")
    monkeypatch.setattr(Image, "MAX_IMAGE_PIXELS", 5000)
    bad = {
        "empty.png": b"",
        "text.jpg": b"not an image",
        "cut.png": encoded(noise)[:900],
        "scrambled.tif": tiff[:20] + b"\xff" * 2000 + tiff[2020:],
        "bomb.png": encoded(np.zeros((200, 200), np.uint8)),
    }
    for name, content in (bad | {"large.png": encoded(np.zeros((80, 80), np.uint8))}).items():
        project.write(f"images/{name}", content)
    page = render_html(missed(*bad, "absent.png", "large.png"))
    assert (page.count('class="placeholder"'), page.count("data:image/jpeg")) == (6, 1)
    assert capfd.readouterr() == ("", "")
    assert [each for each in recwarn if "PIL" in each.filename] == []


def test_no_file_outside_the_folder_is_read(project):
    secret = project.write("secret.png", encoded(GREY))
    (project.folder / "images").mkdir()
    found = cards(missed("../secret.png", "..\\secret", str(secret)))
    assert [card.views for card in found] == [[]] * 3
    (project.folder / "images/link.png").symlink_to(secret)
    assert cards(missed("link.png"))[0].views


def test_pictures_are_capped_in_number_and_size_and_the_misses_come_first(project):
    noise = np.random.default_rng(0).integers(0, 255, (400, 400), dtype=np.uint8)
    first = project.write("images/first.bmp", encoded(noise, "BMP"))
    ids = [f"{number}.bmp" for number in range(1000)]
    for name in ids:
        first.with_name(name).hardlink_to(first)
    labels = ["OK", "NG"] * 500
    results = from_columns(
        {"image_folder": "images"}, id=ids, label=labels, prediction=labels[::-1]
    )
    page = render_html(results)
    assert len(page.encode()) < 5_000_000
    assert page.count("data:image/jpeg") == 120
    assert [card.mistake.kind for card in cards(results)].count("missed") == 120


def test_a_ten_pixel_defect_on_a_large_image_can_be_seen(project):
    image = np.full((3000, 4000), 200, np.uint8)
    image[2000:2010, 3985:3995] = image[100:110, 100:110] = 0
    project.write("images/a.png", encoded(image, compress_level=1))
    project.files(
        "id,label,x1,y1,x2,y2\na.png,pit,3985,2000,3995,2010\na.png,pit,100,100,110,110\n",
        "id,prediction,x1,y1,x2,y2\na.png,pit,900,900,950,950\n",
    )
    results = project.evaluate(
        "labels: {path: labels.csv, box: [x1, y1, x2, y2]}\n"
        "predictions: {path: predictions.csv, box: [x1, y1, x2, y2]}\ninspected: images"
    )
    *close_ups, whole = cards(results)[0].views
    assert list(map(styles, close_ups)) == [["missed_box"], ["missed_box"], ["false_alarm"]]
    assert [line.path.count("M") for line in whole.lines] == [1, 2]
    for view in close_ups[:2]:
        x, y, width, height, _ = numbers(view.lines[0])
        rows, columns = dark_points(view).T[::-1]
        assert np.ptp(columns) > view.width / 10
        assert x < columns.min() < columns.max() < x + width
        assert y < rows.min() < rows.max() < y + height


def styles(view):
    return [line.style for line in view.lines]


def numbers(line):
    return list(map(float, re.findall(r"-?[\d.]+", line.path)))


def dark_points(view):
    """As x and y in the frame of the lines."""
    dark = pixels(view) < 100
    return (np.argwhere(dark)[:, ::-1] + 0.5) * view.height / len(dark)


def test_a_long_thin_scratch_has_a_close_up_and_an_outline_that_stands_clear(project):
    mask = np.zeros((1500, 2000), np.uint8)
    cv2.ellipse(mask, (1000, 1400), (900, 1200), 0, 180, 360, 255, 3)
    for name, content in {
        "images": 255 - mask,
        "truth": mask,
        "found": 0 * mask[::8, ::8] + 7,
    }.items():
        project.write(f"{name}/a.png", encoded(content))
    results = project.evaluate(
        "labels: {path: truth, format: mask}\n"
        "predictions: {path: found, format: mask, threshold: 9}\ninspected: images"
    )
    close_up, whole, heat_map = cards(results)[0].views
    outline = np.reshape(numbers(close_up.lines[0]), (-1, 2)).astype(np.float32)
    points = dark_points(close_up)
    assert len(points) > 100
    assert min(cv2.pointPolygonTest(outline, point, True) for point in points.tolist()) > 1
    assert cv2.contourArea(outline) < close_up.width * close_up.height / 5
    assert (heat_map.peak, heat_map.lines) == ("7", whole.lines)


def test_a_heat_map_is_hot_from_the_threshold_on_also_against_a_table(project):
    project.write("images/a.png", encoded(GREY))
    project.write("found/a.tif", encoded(RAMP.astype(np.float32), "TIFF"))
    project.write("labels.csv", "id,label\na.png,OK\n")
    model = "predictions: {path: found, format: mask, threshold: 0.75}"
    *_, whole, heat_map = cards(project.evaluate(f"{model}\ninspected: images"))[0].views
    red, _, blue = np.array(Image.open(io.BytesIO(base64.b64decode(heat_map.jpeg))))[16].T
    assert abs(np.argmax(red > blue) - 48) <= 1
    assert styles(whole) == ["false_alarm"]


def test_the_worst_pixel_of_a_small_heat_map_is_drawn_at_its_place_in_the_image(project):
    levels = np.zeros((4, 8), np.uint8)
    levels[3, 6] = 9
    project.write("images/a.png", encoded(GREY))
    project.write("found/a.png", encoded(levels))
    project.write("labels.csv", "id,label\na.png,pit\n")
    model = "predictions: {path: found, format: mask, threshold: 200, review_threshold: 100}"
    [card] = cards(
        project.evaluate(f"{model}\ninspected: images\nclasses: {{good: OK, defects: pit}}")
    )
    [box] = card.mistake.boxes
    assert (box.is_share, box.corners) == (True, (6 / 8, 3 / 4, 7 / 8, 1))


def test_boxes_fit_a_resized_picture_and_one_under_the_threshold_is_drawn(project):
    box = {"image_id": 1, "category_id": 1, "bbox": [400, 200, 80, 40]}
    content = {
        "images": [{"id": 1, "file_name": "a.png", "width": 640, "height": 320}],
        "categories": [{"id": 1, "name": "<b>pit"}],
        "annotations": [box],
    }
    elsewhere = box | {"bbox": [0, 0, 9, 9], "score": 0.1}
    project.write("labels.json", json.dumps(content))
    project.write("found.json", json.dumps([box | {"score": 0.45}, elsewhere]))
    project.write("images/a.png", encoded(GREY))
    results = project.evaluate(
        "labels: {path: labels.json, format: coco}\n"
        "predictions: {path: found.json, format: coco, threshold: 0.5}\nimage_folder: images"
    )
    [view] = cards(results)[0].views
    assert view.names == [("missed_box", "<b>pit"), ("under_threshold", "<b>pit 0.45")]
    x, y, width, height, _ = numbers(view.lines[-1])
    middle = [(x + width / 2) / view.width, (y + height / 2) / view.height]
    assert middle == pytest.approx([440 / 640, 220 / 320], abs=0.001)
    assert "<b>pit" not in render_html(results)


def test_a_line_scan_has_a_size_and_a_picture(project):
    (project.folder / "images").mkdir()
    Image.new("1", (16_384, 12_000), 1).save("images/a.png", compress_level=1)
    project.write("truth/a.txt", "0 .5 .5 .001 .001")
    project.write("found.csv", "id,prediction,a,b,c,d\n")
    results = project.evaluate(
        "labels: {path: truth, format: yolo, names: [pit], min_length: 20}\n"
        "predictions: {path: found.csv, box: [a, b, c, d]}\ninspected: images"
    )
    assert pixels(cards(results)[0].views[-1]).shape == (352, 480)


def test_only_so_many_huge_images_are_decoded(project, monkeypatch):
    for name, limit in {"_HUGE": 1000, "_LARGEST": 3000, "_ALL_HUGE": 5000}.items():
        monkeypatch.setattr(thumbnails, name, limit)
    images = {"a": np.dstack([GREY] * 3), "b": GREY, "c": GREY, "d": GREY, "e": GREY[:8]}
    for name, image in images.items():
        project.write(f"images/{name}.png", encoded(image))
    shown = {card.mistake.id: bool(card.views) for card in cards(missed(*images))}
    assert [shown["a"], shown["b"] + shown["c"] + shown["d"], shown["e"]] == [False, 2, True]
