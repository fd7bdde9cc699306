"""The parts of the audit that say which sheets of the workbooks were read."""

from collections.abc import Iterable
from typing import Any

from .loaded import Loaded
from .loading import Inputs
from .table import SheetOfFile


def sheet_audit(inputs: Inputs) -> dict[str, Any]:
    """A key is left out if no input has anything under it."""
    roles = inputs.roles
    audit = {
        "sheets": {
            role: _names(loaded, (sheet for sheet in loaded.cells.sheets if sheet.is_read))
            for role, loaded in roles.items()
            if _had_a_choice(loaded)
        },
        "unread_sheets": {
            role: _names(roles[role], unread) for role, unread in inputs.unread_sheets.items()
        },
    }
    return {key: by_role for key, by_role in audit.items() if by_role}


def _had_a_choice(loaded: Loaded) -> bool:
    """A workbook's only visible sheet needs no mention."""
    sheets = loaded.cells.sheets
    is_any_left = any(sheet.is_visible and not sheet.is_read for sheet in sheets)
    return bool(sheets) and (is_any_left or bool(loaded.needs.source.sheet))


def _names(loaded: Loaded, sheets: Iterable[SheetOfFile]) -> list[str]:
    has_one_file = len({sheet.file for sheet in loaded.cells.sheets}) == 1
    return [sheet.name if has_one_file else sheet.full_name for sheet in sheets]
