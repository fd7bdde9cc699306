"""The parts of the audit that say which sheets and rows of the files were read."""

from collections.abc import Iterable
from typing import Any

from .loaded import Loaded
from .loading import Inputs
from .table import SheetOfFile


def table_audit(inputs: Inputs) -> dict[str, Any]:
    """A key is left out if no input has anything under it."""
    roles = inputs.roles
    audit = {
        "sheets": {
            role: _names(loaded, (sheet for sheet in loaded.cells.sheets if sheet.is_read))
            for role, loaded in roles.items()
            if loaded.cells.sheets
        },
        "unread_sheets": {
            role: _names(roles[role], unread) for role, unread in inputs.unread_sheets.items()
        },
    }
    return {key: by_role for key, by_role in audit.items() if by_role}


def _names(loaded: Loaded, sheets: Iterable[SheetOfFile]) -> list[str]:
    has_one_file = len({sheet.file for sheet in loaded.cells.sheets}) == 1
    return [sheet.name if has_one_file else sheet.full_name for sheet in sheets]
