"""A spreadsheet runs a cell that starts like a formula, but not one behind an apostrophe."""

import re

FORMULA_SIGNS = "=+@-"
# A negative whole number is harmless, and is often a class.
HARMLESS = "^-[0-9]+$"
# Finds the apostrophe that `guarded` has put before a cell.
FORMULA_GUARD = f"^'(?=[{FORMULA_SIGNS}])"


def guarded(cell: str) -> str:
    is_formula = cell.startswith(tuple(FORMULA_SIGNS)) and not re.fullmatch(HARMLESS, cell)
    return f"'{cell}" if is_formula else cell
