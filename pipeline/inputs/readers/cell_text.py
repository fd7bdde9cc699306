"""The text of a typed cell, from a workbook, a JSON document or a DataFrame."""

# What stands for any error in a sheet, such as #REF!.
SHEET_ERROR = "#N/A"


def as_text(value: object) -> str:
    """A typed cell's text: 7.0 is 7, and True is true."""
    if type(value) is str:
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).lower() if isinstance(value, bool) else str(value)
