"""All the images of a run with boxes, and how a file or an id finds its image."""

import re
from dataclasses import dataclass, field
from functools import lru_cache
from pathlib import Path

from ...common.errors import KillgateError, counted, fault
from ...common.formats import IMAGE_EXTENSIONS
from ...common.names import trimmed
from ...engine import DuckDB, sql
from ..files import inside
from ..table import Cells
from .annotation import Size

# Only known extensions, so that part.v2 is not taken for part.
_EXTENSION = r"(?i)\.(?:" + "|".join(sorted(e[1:] for e in IMAGE_EXTENSIONS)) + ")$"
_WITHOUT_EXTENSION = re.compile(_EXTENSION).sub
_QUARTER_TURNS = {5, 6, 7, 8}
_ORIENTATION = 0x0112


def as_id(name: str) -> str:
    return trimmed(name).replace("\\", "/")


@lru_cache(2**18)
def stem(name: str) -> str:
    return _WITHOUT_EXTENSION("", as_id(name)).removeprefix("./")


@dataclass
class Images:
    """`by_stem` is false where COCO's ids match everything, so a.jpg and a.png may both be there."""

    engine: DuckDB
    table: Cells
    names: list[str]
    by_stem: bool
    sizes: dict[str, Size] = field(default_factory=dict)
    opened: list[Path] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.ids: dict[str, str] = {}
        clashes = []
        for name in self.names:
            if (key := self.key(name)) in self.ids:
                clashes.append(f"{self.ids[key]} and {name}")
            self.ids[key] = as_id(name)
        if clashes:
            summary = f"{counted(len(clashes), 'image')} can't be told from another by path without the extension."
            raise KillgateError(fault(summary, clashes, "rename or remove one of each pair."))
        self._lookup = self.engine.stage(
            {"image_key": "VARCHAR", "image": "VARCHAR"}, self.ids.items()
        )

    def key(self, name: str) -> str:
        return stem(name) if self.by_stem else as_id(name)

    def with_image(self, query: str) -> str:
        """Adds the column `image` to a query: the image that its `id` stands for, if any."""
        key = f"regexp_replace(regexp_replace(id, {sql.text(_EXTENSION)}, ''), '^\\./', '')"
        # Most ids are their image's own, and skip the regular expressions.
        return f"""SELECT a.*, coalesce(same.image, alike.image) AS image FROM ({query}) a
            LEFT JOIN {self._lookup} same ON same.image = id
            LEFT JOIN {self._lookup} alike
            ON alike.image_key = CASE WHEN same.image IS NULL AND {self.by_stem} THEN {key} END"""

    def refuse_unknown(self, role: str, mentions: dict[str, str]) -> None:
        """`mentions` maps where an image is mentioned to its name."""
        if unknown := [place for place, name in mentions.items() if self.key(name) not in self.ids]:
            raise KillgateError(
                fault(
                    f"{role}: {counted(len(unknown), 'unknown image')}.",
                    unknown,
                    f"an annotation has its image's path, without the extension. The images are "
                    f"{', '.join(self.names[:3])} and so on: list them all in inspected.",
                )
            )

    def size(self, image: str, folder: Path | None) -> Size:
        from PIL import Image

        if self.key(image) in self.sizes:
            return self.sizes[self.key(image)]
        path = inside(folder, image) if folder else None
        try:
            if path is None:
                raise FileNotFoundError
            with Image.open(path) as picture:
                # Detectors see a picture turned as its EXIF says.
                turned = picture.getexif().get(_ORIENTATION) in _QUARTER_TURNS
                self.opened.append(path)
                return picture.size[::-1] if turned else picture.size
        except (OSError, ValueError, Image.DecompressionBombError):
            raise KillgateError(
                f"The size of {image} is needed to compare YOLO's relative boxes with pixels. No "
                "annotation gives it, and the image can't be opened: set image_folder to its folder."
            ) from None
