"""A few images with their boxes or masks drawn on them, as a run reads those."""

from dataclasses import dataclass, replace

from ..analyses.registry import design_of
from ..common import steps
from ..common.errors import explained_os_errors
from ..common.language import tr
from ..config import Config
from ..evidence import checks
from ..inputs.backend import find_files, start_engine
from ..inputs.loading import load
from ..reports.pictures.thumbnails import Thumbnail, thumbnails
from ..tally.box_drawing import with_drawings
from ..tally.model import Mistake, MistakeTags
from ..tally.samples import Samples, join_samples
from .setup import Form

_SHOWN = 6
_TRIED_OF_A_ROLE = 20


@dataclass(frozen=True)
class RegionPreview:
    """One image. Each line's style is `labelled`, `predicted` or `under_threshold`."""

    image: str
    picture: Thumbnail


def region_previews(form: Form) -> list[RegionPreview]:
    """Gives none if the check has no boxes or masks, or no images. Bad input raises `KillgateError`."""
    config = form.checked_config()
    if not config.pictures or not any(source.has_boxes for source in config.inputs.values()):
        return []
    with explained_os_errors():
        drawn = _drawn_images(config)
    steps.begin(tr("Drawing a few images"))
    return [
        # The close-ups come first, and a heat map, which has a peak, comes last.
        RegionPreview(each.id, [view for view in views if not view.peak][-1])
        for each, views in zip(drawn, thumbnails(config.pictures, drawn), strict=True)
        if views
    ]


def _drawn_images(config: Config) -> list[Mistake]:
    """The gallery draws mistakes, so each chosen image is given to it as one."""
    design, listings = design_of(config), find_files(config)
    checks.check_config(config, design)
    with start_engine(config, listings, {}) as engine:
        checks.check_sources(config, listings, {})
        inputs = load(engine, config, listings, {})
        checks.check_inputs(design, inputs)
        samples = join_samples(engine, config, inputs)
        tags = MistakeTags((), (), ())
        chosen = [Mistake(name, "", None, tags, None, None, []) for name in _some_images(samples)]
        drawn = with_drawings(samples, None, chosen) if chosen else []
    # An image on which both inputs have something says the most.
    drawn.sort(key=lambda each: -len({box.role for box in each.boxes if box.is_counted}))
    # The picture shows what was read. It doesn't show who is right.
    return [
        replace(each, boxes=[box._replace(is_matched=True) for box in each.boxes])
        for each in drawn[:_SHOWN]
    ]


def _some_images(samples: Samples) -> list[str]:
    """Gives some images for which an input has a row. The hash spreads them over the folders."""
    found: list[str] = []
    for role, source in samples.join.config.inputs.items():
        if source.has_boxes:
            rows = samples.engine.rows(f"""
                SELECT DISTINCT id FROM {samples.join.inputs.roles[role].rows}
                ORDER BY md5(id) LIMIT {_TRIED_OF_A_ROLE}""")
            found += [name for (name,) in rows if name not in found]
    return found
