"""A heat map's threshold may go by a slice. Its reader then needs each image's value of that slice."""

from collections.abc import Mapping

from ...common.names import trimmed
from ...config import Config
from ..column_sources import ColumnSources
from ..loaded import Loaded
from ..needs import slice_column


def slice_values_for_thresholds(
    config: Config, role: str, earlier: Mapping[str, Loaded], column_sources: ColumnSources
) -> dict[str, str]:
    """By image, the value that chooses its threshold. An image with a blank value is left out."""
    model = config.models.get(role)
    if not (model and model.heat_map_slice):
        return {}
    column = slice_column(list(config.slices).index(model.heat_map_slice))
    values = _values_by_image(column, earlier, column_sources)
    return {image: value for image, value in values.items() if trimmed(value)}


def _values_by_image(
    column: str, earlier: Mapping[str, Loaded], column_sources: ColumnSources
) -> dict[str, str]:
    """As in the join, an image takes its value from the first input that has a row for it."""
    found: dict[str, str] = {}
    # An input is absent if it had a problem. The run will stop for that.
    for role in filter(earlier.__contains__, column_sources[column]):
        loaded = earlier[role]
        values = dict(
            loaded.engine.rows(f"""SELECT id, min({column}) FROM {loaded.rows}
                WHERE {column} IS NOT NULL GROUP BY id""")
        )
        if role == "attributes" and "link" in column_sources:
            links = _values_by_image("link", earlier, column_sources)
            values = {image: values[link] for image, link in links.items() if link in values}
        found = values | found
    return found
