"""Ties the rows of any input to the run's images, and leaves out the boxes that are too small."""

from ...engine import Relation
from ..loaded import ImageRows
from .detections import Detections
from .minimum_sizes import small_boxes


def image_rows(detections: Detections, role: str, query: str) -> ImageRows:
    """`query` selects the input's clean columns."""
    if role not in detections.rows:
        query = _with_image_ids(detections, role, detections.engine.keep(query))
    source = detections.config.inputs.get(role)
    if not (source and source.minimum_sizes):
        return ImageRows(query)
    rows = detections.engine.keep(query)
    numbers = small_boxes(detections, role, rows)
    is_small = (
        f"rowid IN (SELECT box FROM {detections.engine.stage({'box': 'BIGINT'}, zip(numbers))})"
    )
    left_out_by_reader = detections.rows[role].below_size if role in detections.rows else {}
    return ImageRows(
        query=f"SELECT * FROM {rows} WHERE NOT {is_small}",
        below_size=len(numbers) + sum(left_out_by_reader.values()),
        small=f"(SELECT id FROM {rows} WHERE {is_small})",
    )


def _with_image_ids(detections: Detections, role: str, rows: Relation) -> str:
    """Replaces each id of a table by the image that it fits.

    An id that fits no image stays as it is, so that the audit reports it.
    """
    engine, images, listing = detections.engine, detections.images, detections.listing
    listed = f"SELECT {listing.column('id')} FROM ({listing.sql})"
    others = engine.rows(f"SELECT id FROM {rows} EXCEPT {listed}")
    fits = {name: found for (name,) in others if name and (found := images.fitting(name))}
    if role != "attributes":
        images.refuse_ambiguous(role, fits)
    renamed = engine.stage(
        {"id": "VARCHAR", "image": "VARCHAR"},
        ((name, found[0]) for name, found in fits.items() if len(found) == 1),
    )
    return f"""SELECT a.* REPLACE (coalesce(b.image, a.id) AS id), CAST(NULL AS VARCHAR) AS outline,
        0 AS tie_order FROM {rows} a LEFT JOIN {renamed} b ON a.id = b.id"""
