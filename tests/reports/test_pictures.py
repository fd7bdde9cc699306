"""The gallery's thumbnails."""

import base64
import io

import numpy as np
import pytest
from PIL import Image

from killgate.reports.content import tell
from killgate.reports.gallery import gallery
from killgate.reports.html import render_html

from .runs import encoded, from_columns

RAMP = np.tile(np.linspace(0, 1, 64), (32, 1))
GREY = (RAMP * 255).astype(np.uint8)


def missed(*ids):
    columns = {"label": ["OK"] + ["NG"] * len(ids), "prediction": ["OK"] * (len(ids) + 1)}
    return from_columns({"image_folder": "images"}, id=["good", *ids], **columns)


def cards(results):
    return gallery(tell(results), results).cards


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


def test_an_id_may_lack_the_extension(project):
    project.write("images/0001.png", encoded(GREY))
    assert cards(missed("0001"))[0].views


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
    (project.folder / "images/link.png").symlink_to(secret)
    found = cards(missed("../secret.png", "..\\secret", str(secret), "link.png", "link"))
    assert [card.views for card in found] == [[]] * 5


def test_pictures_are_capped_in_number_and_size_and_every_kind_has_some(project):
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
    assert page.count('<figure data-kind="overkilled"') == 60
    assert "700 more not shown; mistakes.csv has all." in page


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
    styles = [[outline.style for outline in view.outlines] for view in close_ups]
    assert styles == [["missed_box"], ["missed_box"], ["false_alarm"]]
    assert len(whole.outlines) == 3
    for view in close_ups[:2]:
        [outline], dark = view.outlines, pixels(view) < 100
        rows, columns = (100 * places / len(dark) for places in np.nonzero(dark))
        assert np.ptp(columns) > 10
        assert outline.x < columns.min() < columns.max() < outline.x + outline.width
        assert outline.y < rows.min() < rows.max() < outline.y + outline.height
