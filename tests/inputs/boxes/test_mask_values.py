"""What a mask's pixel is: the value that its file stores, and the class that `names` gives it."""

import io

import cv2
import numpy as np
import pytest
import tifffile
from PIL import Image, ImageOps

from killgate.inputs.boxes.pixels import read_mask
from killgate.reports.pictures.shrinking import coloured
from killgate.tally.box_model import HeatMap

from ...images import encoded
from .support import config, counts, drawn, save
from .test_masks import SPOT

EXACTLY = "iou: 1"


def tiff(array, **options):
    file = io.BytesIO()
    tifffile.imwrite(file, array, **options)
    return file.getvalue()


def labelled(results):
    return {name: own["labelled"] for name, own in results["boxes"]["classes"].items()}


@pytest.mark.parametrize("compression", [None, "zlib", "lzw", "packbits"])
@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize("kind", ["u1", "i1", "u2", "i2", "u4", "i4", "i8", "f2", "f4", "f8"])
def test_a_tiff_gives_the_numbers_that_it_stores(project, kind, order, compression):
    stored = (np.arange(35).reshape(5, 7) * 3.1 - 40 * (kind[0] != "u")).astype(kind)
    content = tiff(stored, byteorder=order, compression=compression, photometric="miniswhite")
    read = read_mask(project.write("a.tif", content)).array
    assert (read.dtype.name, read.tolist()) == (stored.dtype.name, stored.tolist())


@pytest.mark.parametrize(
    ("content", "keys"),
    [
        (tiff(SPOT > 0), ""),
        (tiff(SPOT > 0), "names: {1: pit}"),
        (encoded(SPOT > 0, "TIFF"), "names: {1: pit}"),
        (tiff(SPOT.astype("f2") / 10), "threshold: 0.1"),
        (tiff(SPOT.astype("f4") / 4, byteorder=">", compression="zlib"), "threshold: 0.25"),
        (tiff(SPOT.astype("i1") - 1), "threshold: 0"),
        (tiff(SPOT[None], bigtiff=True, tile=(16, 16)), ""),
        (cv2.imencode(".tif", SPOT.astype("f4"))[1].tobytes(), "threshold: 1"),
        (cv2.imencode(".tif", SPOT * np.uint16(300))[1].tobytes(), "names: {300: pit}"),
        (encoded(SPOT, "TIFF", palette=[0, 0, 0, 255, 0, 0]), "names: {'#ff0000': pit}"),
        (encoded(np.dstack([255 * SPOT, 0 * SPOT, 0 * SPOT]), "TIFF"), "names: {'#ff0000': pit}"),
        (encoded(SPOT, palette=[128, 0, 0, 0, 128, 0]), "threshold: 1"),
        (encoded(SPOT * 9, palette=[200, 0, 0] * 9 + [0, 0, 5]), "threshold: 9"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_stored_value_decides_for_labels_and_models_alike(project, content, keys):
    save(project, truth_a=content, found_a=content, plain_a=SPOT)
    for text in (
        config(keys).replace("found", "plain"),
        config("", keys).replace("truth", "plain"),
    ):
        assert counts(project.evaluate(text + EXACTLY)) == [2, 2, 0]


@pytest.mark.parametrize("orientation", range(1, 9))
def test_a_tiff_is_turned_as_its_image_would_be(project, orientation):
    stored = np.arange(6, dtype=np.uint8).reshape(2, 3)
    image = Image.fromarray(stored)
    image.getexif()[274] = orientation
    path = project.write("a.tif", tiff(stored, extratags=[(274, "H", 1, orientation)]))
    assert read_mask(path).array.tolist() == np.asarray(ImageOps.exif_transpose(image)).tolist()


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (tiff(np.stack([SPOT, SPOT])), "several pages"),
        (tiff(SPOT.astype(complex)), "plain number"),
        (tiff(SPOT)[:-5], "can't be read"),
        (tiff(SPOT, compression="zlib")[:-5], "can't be read"),
        (tiff(SPOT)[:8], "can't be read"),
    ],
    ids=["pages", "complex", "cut", "compressed and cut", "header"],
)
def test_a_tiff_that_is_no_mask_is_refused(project, content, said):
    assert said in save(project, found_a=content).error(config())


def test_a_half_float_on_the_threshold_is_drawn_hot(project):
    path = project.write("a.npy", encoded(np.array([[0, 0.1]], "f2"), "npy"))
    picture, peak = coloured(HeatMap(path, 0.1, 1))
    assert (picture.getpixel((1, 0)), peak) == ((255, 235, 110), 0.1)


BLACK_ON_WHITE = {"truth_a": "#..# ####", "truth_b": "#### ####", "truth_c": "#### ###."}
FOUND = {"found_a": ".#.. ....", "found_b": ".... ....", "found_c": ".... ...."}


@pytest.mark.parametrize("keys", ["", "threshold: 128"])
def test_labels_that_are_mostly_defect_need_names(project, keys):
    error = save(project, **BLACK_ON_WHITE, **FOUND).error(config(keys))
    assert "{0: defect, 255: OK}" in error
    results = project.evaluate(config(f"names: {{0: defect, 255: OK}}, {keys}"))
    assert (results["good"], results["missed"], counts(results)) == (1, 1, [2, 1, 0])
    assert "{255: defect}" in error
    assert project.evaluate(config(f"names: {{255: defect}}, {keys}"))["defective"] == 3


def test_large_defects_in_only_half_of_the_masks_need_no_names(project):
    save(project, truth_a="###.", truth_b="##..", found_a="#...", found_b="....")
    assert project.evaluate(config())["defective"] == 2


def test_names_settle_large_defects_whose_class_is_their_folder(project):
    save(project, truth_stain_a="###.", found_stain_a="#...", found_OK_a="....")
    assert "over half" in project.error(config("class: label"))
    results = project.evaluate(config("class: label, names: {255: defect}"))
    assert labelled(results) == {"stain": 1}
    assert "must be a map" in project.error(config("class: label, names: [background, stain]"))


@pytest.mark.parametrize(
    ("content", "names"),
    [
        (encoded(drawn("#.#5")), "{0: dent, 5: pit, 255: OK}"),
        (encoded(drawn("1012")), "[dent, OK, pit]"),
        (
            encoded(drawn("0102"), palette=[255, 255, 255, 0, 0, 0, 255, 0, 0]),
            "{'#000000': dent, '#ff0000': pit, '#ffffff': OK}",
        ),
    ],
    ids=["map", "list", "colours"],
)
def test_zero_may_be_one_of_several_defects(project, content, names):
    save(project, truth_a=content, found_a=content)
    results = project.evaluate(config(f"names: {names}", f"names: {names}", EXACTLY))
    assert (labelled(results), counts(results)) == ({"dent": 1, "pit": 1}, [2, 2, 0])


def test_a_mask_of_zeros_is_not_blank_if_zero_is_a_defect(project):
    save(project, truth_a="..", truth_b="..", found_a="..", found_b="..")
    assert project.evaluate(config("names: {0: dent, 255: OK}"))["missed"] == 2


def test_a_background_beside_a_good_class_stays_the_background(project):
    save(project, truth_a="0120", found_a="..#.")
    assert labelled(project.evaluate(config("names: [background, OK, pit]"))) == {"pit": 1}


def test_transparent_pixels_never_become_a_defect(project):
    save(project, truth_a=np.dstack([drawn("##.")] * 3 + [drawn(".##")]), found_a="...")
    assert "transparent" in project.error(config("names: {0: dent, 255: OK}"))


SQUARE = np.pad(np.full((8, 8), 255, np.uint8), 8)


@pytest.mark.parametrize(
    "content",
    [encoded(SQUARE, "JPEG"), encoded(SQUARE, "WEBP"), tiff(SQUARE, compression="jpeg")],
    ids=["jpeg", "webp", "tiff"],
)
def test_lossy_labels_need_a_threshold_whatever_their_extension(project, content):
    assert "labels.threshold" in save(project, truth_a=content, found_a=SQUARE).error(config())
    assert counts(project.evaluate(config("threshold: 128", more=EXACTLY))) == [1, 1, 0]


COLOURS = "threshold: 128, names: {'#ff0000': pit, '#0000ff': crack, '#00ff00': OK}"


@pytest.mark.parametrize("kind", ["PNG", "JPEG"])
def test_soft_edges_take_the_nearest_colour(project, kind):
    colours = np.zeros((48, 96, 3), np.uint8)
    for channel in range(3):
        colours[16:32, 32 * channel + 8 : 32 * channel + 24, channel] = 255
    soft = encoded(cv2.GaussianBlur(colours, (5, 5), 0), kind)
    save(project, truth_a=soft, found_a=soft, truth_b=soft, found_b=0 * colours)
    results = project.evaluate(config(COLOURS, COLOURS))
    assert results["boxes"]["matrix"]["rows"] == ["crack", "pit", "background"]
    assert results["boxes"]["matrix"]["counts"] == [[1, 0, 1], [0, 1, 1], [0, 0, 0]]


def test_a_models_black_defects_count_under_a_threshold(project):
    save(project, truth_a="#...", found_a="9###", found_b="####")
    results = project.evaluate(config(model="threshold: 128, names: {0: defect, 255: OK}"))
    assert (results["missed"], results["overkilled"], counts(results)) == (0, 0, [1, 1, 0])


@pytest.mark.parametrize(
    ("labels", "model", "said"),
    [
        ("threshold: 1, names: {1: pit}", "", "'1' is not a colour"),
        ("threshold: 128, names: {'#400000': pit}", "", "a number below 64"),
        ("threshold: 128, names: {0: OK}", "", "lists only black"),
        ("", f"{COLOURS}, review_threshold: 9", "only removes blurred edges"),
    ],
)
def test_names_that_cannot_go_with_a_threshold(project, labels, model, said):
    assert said in save(project, truth_a="#.", found_a="#.").error(config(labels, model))


@pytest.mark.parametrize(("extension", "ignored"), [("png", 255), ("npy", -1)])
def test_labelmes_list_starts_at_minus_one(project, extension, ignored):
    project.write("labels.txt", "__ignore__\r\n_background_\r\nscratch\r\npit\r\n")
    mask = np.array([[1, 0, 2, 0, ignored]], "u1" if extension == "png" else "i4")
    content = encoded(mask, "PNG" if extension == "png" else "npy")
    save(project, found_a="1...1").write(f"truth/a.{extension}", content)
    text = config("names: labels.txt", "names: labels.txt")
    results = project.evaluate(text)
    assert (labelled(results), counts(results)) == ({"pit": 1, "scratch": 1}, [2, 1, 1])
    excused = project.evaluate(text + "classes: {good: OK, borderline: __ignore__}")
    assert counts(excused) == [2, 1, 0]


@pytest.mark.parametrize("background", [(0, 0, 0), (0, 128, 0)])
@pytest.mark.parametrize("form", ["colours", "palette", "indexes"])
def test_cvats_label_map_gives_colours_or_line_numbers(project, form, background):
    colours = np.array([background, (250, 50, 83), (77, 77, 77)], np.uint8)
    lines = [
        f"{name}:{','.join(map(str, colour))}::"
        for name, colour in zip(["background", "scratch", "刮傷"], colours, strict=True)
    ]
    project.write("labelmap.txt", "\n".join(["# label:color_rgb:parts:actions", *lines, ""]))
    indexes = drawn("10202")
    content = {
        "colours": encoded(colours[indexes]),
        "palette": encoded(indexes, palette=colours.ravel().tolist()),
        "indexes": encoded(indexes),
    }[form]
    results = save(project, truth_a=content, found_a="#....").evaluate(
        config("names: labelmap.txt")
    )
    assert labelled(results) == {"scratch": 1, "刮傷": 2}


@pytest.mark.parametrize(
    ("colour", "said"), [("0,0,0", "same colour"), ("0,0,256", "over 255"), ("0;0;9", "line 2")]
)
def test_a_label_map_whose_colours_cannot_be_told(project, colour, said):
    project.write("labelmap.txt", f"background:0,0,0::\npit:{colour}::\n")
    assert said in save(project, found_a=".").error(config("names: labelmap.txt"))
