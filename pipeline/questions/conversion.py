"""Some tables have no column of true results, so no config can read them. The page converts them."""

from dataclasses import dataclass

from ..common.errors import KillgateError
from ..common.language import tr

GOOD, DEFECTIVE = "OK", "NG"


@dataclass(frozen=True)
class Conversion:
    """A table that a run can read. Its classes are `GOOD` and `DEFECTIVE`.

    `rows` start with the header. `keys` are the config keys that name the new columns.
    """

    rows: list[list[str]]
    keys: dict[str, str]


class MustBeConverted(KillgateError):
    """In a pipeline, a converted copy would go stale without notice. So only the page makes one."""

    def __init__(self, conversion: Conversion) -> None:
        super().__init__(
            tr(
                "A config can't read this table, because it has no column of true results. Open "
                "the file in killgate ui, which converts it to a table that has one."
            )
        )
        self.conversion = conversion
