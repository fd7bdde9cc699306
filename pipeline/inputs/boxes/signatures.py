"""How a file of each annotation format starts."""

import re
from pathlib import Path

from ...common.formats import FORMATS

START_BYTES = 2**20
SIGNATURES = {
    "yolo": re.compile(rb"\A(\xef\xbb\xbf)?\s*\S+([ \t]+[-+.\de]+){4,}[ \t]*(\r|\n|$)"),
    "voc": re.compile(rb"<annotation"),
    "labelme": re.compile(rb'"shapes"'),
}


def start_of(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(START_BYTES)


def is_annotation(path: Path) -> bool:
    return any(
        signature.search(start_of(path))
        for name, signature in SIGNATURES.items()
        if path.suffix.lower() in FORMATS[name].extensions
    )
