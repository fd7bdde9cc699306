"""Annotation formats, read as tables of boxes."""

from .detections import Detections

__all__ = ["Detections"]
