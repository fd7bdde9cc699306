"""Turns a cell that has a type into text. Workbooks, JSON and DataFrames have such cells."""

# Any error in a sheet, such as #REF!, is read as this text. Later it counts as a blank.
SHEET_ERROR = "#N/A"


def as_text(value: object) -> str:
    """Gives a cell's value as text: 7.0 gives `7`, and True gives `true`."""
    if type(value) is str:
        return value
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).lower() if isinstance(value, bool) else str(value)
