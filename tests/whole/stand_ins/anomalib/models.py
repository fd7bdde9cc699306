from pathlib import Path

import numpy as np
from PIL import Image


class Padim:
    """Scores an image by the pixel that differs most from the median of its row."""

    def __init__(self, pre_processor, **options):
        self.size = pre_processor

    @staticmethod
    def configure_pre_processor(image_size):
        return image_size[0]

    @classmethod
    def load_from_checkpoint(cls, path, weights_only):
        return cls(int(Path(path).read_text()))

    def score(self, path):
        pixels = np.asarray(Image.open(path).resize((self.size, self.size)), np.float32)
        differences = abs(pixels - np.median(pixels, axis=1, keepdims=True))
        # The mean sets apart the images whose worst pixels are equal.
        return differences.max() + differences.mean()
