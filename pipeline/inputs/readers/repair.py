from .layout import ragged_rows

__all__ = ["ragged_rows"]
