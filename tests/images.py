"""Image files and NumPy files, made from pixels."""

import io

import numpy as np
from PIL import Image


def encoded(pixels, kind="PNG", palette=None, **options):
    file = io.BytesIO()
    if kind == "npy":
        np.save(file, pixels)
    else:
        image = Image.fromarray(pixels)
        if palette:
            image.putpalette(palette)
        image.save(file, kind, **options)
    return file.getvalue()
