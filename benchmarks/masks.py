"""The suite for masks: speed against OpenCV, and memory against the number of images."""

import random

from .data import cached
from .timing import cli, compare, files, rival

SIDE = 1024


def write_masks(folder, images):
    """30% of the images are defective, and the model is wrong on 3% of all."""
    import cv2
    import numpy as np

    rng = random.Random(0)

    def scratch():
        x, y = rng.randrange(100, SIDE - 100), rng.randrange(100, SIDE - 100)
        return (x, y), (x + rng.randint(-90, 90), y + rng.randint(-90, 90))

    def save(role, name, scratches, width):
        mask = np.zeros((SIDE, SIDE), np.uint8)
        for ends in scratches:
            cv2.line(mask, *ends, 255, width)
        (folder / role).mkdir(exist_ok=True)
        cv2.imwrite(str(folder / role / name), mask)

    names = [f"{number:05}.png" for number in range(images)]
    (folder / "images.txt").write_text("\n".join(names))
    for name in names:
        truth = [scratch() for _ in range(rng.randint(1, 3) if rng.random() < 0.3 else 0)]
        wrong = [] if truth else [scratch()]
        save("labels", name, truth, 5)
        save("predictions", name, wrong if rng.random() < 0.03 else truth, 8)


def masks():
    def run(images):
        folder = cached(f"masks_{images}", lambda folder: write_masks(folder, images))
        return cli(
            f"killgate, {images:,} images",
            folder,
            inspected="images.txt",
            classes={"good": "OK"},
            **files("", format="mask"),
        )

    ours = run(2000)
    compare("2,000 images of a megapixel", [rival("opencv_loop", ours.folder), ours])
    compare("memory against the number of images", [run(500), run(2000)], 1)
