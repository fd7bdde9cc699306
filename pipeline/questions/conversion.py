"""Some tables have a layout that no config can read. The page converts them."""

from dataclasses import dataclass

from ..common.errors import KillgateError
from ..common.language import tr

GOOD, DEFECTIVE = "OK", "NG"


@dataclass(frozen=True)
class Conversion:
    """A table that a run can read.

    `rows` start with the header. `keys` are the config keys that say what the new columns hold.
    """

    rows: list[list[str]]
    keys: dict[str, str]


class MustBeConverted(KillgateError):
    """In a pipeline, a converted copy would go stale without notice. So only the page makes one."""

    def __init__(self, conversion: Conversion) -> None:
        super().__init__(
            tr(
                "A config can't read this table. It needs one row for each part, with a column of "
                "true results. Open the file in killgate ui, which converts the table."
            )
        )
        self.conversion = conversion
