"""SQL that cleans a cell. Each slow step runs only where a quick test shows that it may be needed."""

from ..engine import sql

_SPACES = sql.text(" \t\r\n\xa0\u3000\ufeff\u200b")
# A pattern for a number like 1,234, whose comma may be a decimal mark or may mark thousands.
THOUSANDS_PATTERN = "^ *-?[1-9][0-9]{0,2},[0-9]{3} *$"
THOUSANDS = sql.text(THOUSANDS_PATTERN)
_ERRORS = "#N/A #REF! #VALUE! #DIV/0! #NAME? #NULL! #NUM! #SPILL! #CALC! #ERROR!"
# Latin letters and Chinese characters are in NFC already, and asking is 4 times quicker than doing.
_MAY_CHANGE = sql.text("[^ -\u02ff\u4e00-\u9fff]")


def is_error(cell: str) -> str:
    """True for a spreadsheet's error, such as #N/A. Saving a sheet as text keeps its errors."""
    return f"(contains({cell}, '#') AND trim({cell}) IN ({sql.texts(_ERRORS.split())}))"


def without_errors(cell: str) -> str:
    """The cell, with a blank in place of a spreadsheet's error."""
    return f"CASE WHEN {is_error(cell)} THEN NULL ELSE {cell} END"


def is_blank(cell: str) -> str:
    """True if the cell is NULL, is empty or has only spaces."""
    only_spaces = f"coalesce(trim({cell}, {_SPACES}), '') = ''"
    return f"(CASE WHEN NOT {_starts_with_a_space(cell)} THEN FALSE ELSE {only_spaces} END)"


def has_line_break(cell: str) -> str:
    """True if the cell still has a line break once it is trimmed."""

    def contains_one(text: str) -> str:
        return f"contains({text}, chr(10)) OR contains({text}, chr(13))"

    inside = contains_one(f"trim({cell}, {_SPACES})")
    return f"(CASE WHEN {contains_one(cell)} THEN {inside} ELSE FALSE END)"


def _starts_with_a_space(cell: str) -> str:
    """Also true of an empty cell. The comparison settles most cells, and is much the quicker test."""
    first_is_a_space = f"contains({_SPACES}, substring({cell}, 1, 1))"
    return f"({cell} NOT BETWEEN '!' AND '~~' AND {first_is_a_space})"


def always_tidy(cell: str) -> str:
    """Like `tidy`, with no quick tests. It is slower to run, but much smaller to plan."""
    return f"nfc_normalize(trim({cell}, {_SPACES}))"


def tidy(cell: str) -> str:
    """The cell with no spaces at its ends, and in Unicode NFC."""
    is_padded = f"{_starts_with_a_space(cell)} OR contains({_SPACES}, substring({cell}, -1))"
    return f"""CASE WHEN {is_padded} THEN {always_tidy(cell)}
        WHEN is_ascii({cell}) THEN {cell}
        WHEN regexp_matches({cell}, {_MAY_CHANGE}) THEN nfc_normalize({cell}) ELSE {cell} END"""


def as_id(cell: str) -> str:
    """The tidy cell, with / for each backslash."""
    value = tidy(cell)
    return (
        f"CASE WHEN contains({cell}, chr(92)) THEN replace({value}, chr(92), '/') ELSE {value} END"
    )


def as_number(cell: str) -> str:
    """The cell as a number, with a decimal point or a decimal comma. Check it with `not_a_number`."""
    return (
        f"coalesce(TRY_CAST({cell} AS DOUBLE), TRY_CAST(replace({cell}, ',', '.') AS DOUBLE)) + 0"
    )


def not_a_number(number: str, cell: str) -> str:
    # The cast takes nan, inf, 1_0 and +-1.
    infinite = f"NOT abs({number}) < {sql.number(float('inf'))}"
    return f"{number} IS NULL OR {infinite} OR contains({cell}, '_') OR starts_with({cell}, '+-')"
