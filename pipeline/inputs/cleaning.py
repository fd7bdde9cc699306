"""SQL that cleans a cell. A step is left out where the file has no character that needs it."""

from ..common.names import trimmed
from ..engine import sql

# The characters in a file that call for cleaning.
Hazards = frozenset[str]
NOT_ASCII = "not ASCII"
_SEARCHED = ' \t\\"\0#'
ANY_HAZARD: Hazards = frozenset([*_SEARCHED, "\n", NOT_ASCII])
_SPACES = {" ": " ", "\t": "\t", "\n": "\r\n", NOT_ASCII: "\xa0\u3000\ufeff\u200b"}
_ERRORS = "#N/A #REF! #VALUE! #DIV/0! #NAME? #NULL! #NUM! #SPILL! #CALC! #ERROR!"
_NARROW = "".join(map(chr, range(ord("!"), ord("~") + 1)))
_FULL_WIDTH = "".join(chr(ord(letter) + 0xFEE0) for letter in _NARROW)
# Latin letters and Chinese characters are in NFC already, and asking is 4 times quicker than doing.
_MAY_CHANGE = sql.text("[^ -\u02ff\u4e00-\u9fff]")


def without_errors(cell: str, hazards: Hazards) -> str:
    """A spreadsheet's error, such as #N/A, is a blank: saving as text keeps it."""
    if "#" not in hazards:
        return cell
    is_error = f"contains({cell}, '#') AND trim({cell}) IN ({sql.texts(_ERRORS.split())})"
    return f"CASE WHEN {is_error} THEN NULL ELSE {cell} END"


def is_blank(cell: str, hazards: Hazards = ANY_HAZARD) -> str:
    return f"coalesce({_trimmed(cell, hazards)}, '') = ''"


def _trimmed(cell: str, hazards: Hazards) -> str:
    spaces = "".join(spaces for hazard, spaces in _SPACES.items() if hazard in hazards)
    ends = (
        f"{end}_with({cell}, {sql.text(space)})" for space in spaces for end in ("starts", "ends")
    )
    trim = f"CASE WHEN {sql.any_of(ends)} THEN trim({cell}, {sql.text(spaces)}) ELSE {cell} END"
    return trim if spaces else cell


def tidy(cell: str, hazards: Hazards) -> str:
    """Trimmed, and in Unicode NFC."""
    value = _trimmed(cell, hazards)
    if NOT_ASCII not in hazards:
        return value
    plain = f"NOT regexp_matches({cell}, {_MAY_CHANGE})"
    unchanged = f"CASE WHEN is_ascii({cell}) THEN TRUE ELSE {plain} END"
    return f"CASE WHEN {unchanged} THEN {value} ELSE nfc_normalize({value}) END"


def as_id(cell: str, hazards: Hazards) -> str:
    value = tidy(cell, hazards)
    return f"replace({value}, chr(92), '/')" if "\\" in hazards else value


def like_a_name(cell: str, hazards: Hazards) -> str:
    """Trimmed, in lower case, with / for a backslash, and with a Chinese keyboard's ＯＫ as ok."""
    value = as_id(cell, hazards)
    if NOT_ASCII in hazards:
        is_wide = f"regexp_matches({cell}, '[{_FULL_WIDTH[0]}-{_FULL_WIDTH[-1]}]')"
        narrow = f"translate({value}, '{_FULL_WIDTH}', {sql.text(_NARROW)})"
        value = f"CASE WHEN {is_wide} THEN {narrow} ELSE {value} END"
    return f"lower({value})"


def name_literal(value: str) -> str:
    """A value as `like_a_name` would give it. The engine lowers both, so that they agree."""
    narrow = trimmed(value).translate(str.maketrans(_FULL_WIDTH + "\\", _NARROW + "/"))
    return f"lower({sql.text(narrow)})"


def as_number(cell: str) -> str:
    """With a decimal point or a decimal comma. The result needs `not_a_number`."""
    return (
        f"coalesce(TRY_CAST({cell} AS DOUBLE), TRY_CAST(replace({cell}, ',', '.') AS DOUBLE)) + 0"
    )


def not_a_number(number: str, cell: str) -> str:
    # The cast takes nan, inf, 1_0 and +-1.
    infinite = f"NOT abs({number}) < {sql.number(float('inf'))}"
    return f"{number} IS NULL OR {infinite} OR contains({cell}, '_') OR starts_with({cell}, '+-')"
