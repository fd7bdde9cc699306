"""How many samples a row stands for. That is one, unless the table is a table of counts."""

from dataclasses import dataclass

# In a table of counts, the column that has each row's count as a number.
WEIGHT = "weight"


@dataclass(frozen=True)
class Weight:
    """SQL that counts samples. A query must pass on the `columns` to the query that counts."""

    columns: tuple[str, ...]
    aggregate: str

    def total(self, condition: str = "") -> str:
        """The number of samples in the rows, or in those rows that meet a condition."""
        only = f" FILTER (WHERE {condition})" if condition else ""
        return f"coalesce({self.aggregate}{only}, 0)"


ONE_EACH = Weight((), "count(*)")
AS_COUNTED = Weight((WEIGHT,), f"sum({WEIGHT})")
