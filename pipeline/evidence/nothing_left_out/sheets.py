"""By default only a workbook's first sheet is read. A bad model could pass on one day of 25."""

from collections import defaultdict
from collections.abc import Iterator

from ...common.errors import fault
from ...common.language import tr, tr_count
from ...common.yaml_text import as_yaml
from ...tally.samples import Samples


def sheets_left_out_by_default(samples: Samples) -> Iterator[str]:
    """Whoever sets `sheet` has chosen. Page one of the report then names the other sheets."""
    config, inputs = samples.join.config, samples.join.inputs
    roles_by_sheets = defaultdict(list)
    # The attributes are not checked: a sample that has no row there is an error anyway.
    for role, source in config.inputs.items():
        unread = inputs.unread_sheets.get(role, [])
        if not source.sheet and (visible := [own.full_name for own in unread if own.is_visible]):
            roles_by_sheets[tuple(visible)].append(role)
    for names, roles in roles_by_sheets.items():
        first = next(sheet for sheet in inputs.roles[roles[0]].cells.sheets if sheet.is_read)
        summary = tr_count(
            "{roles}: Only the first sheet is read, but the same columns are on {count:,} other "
            "sheet. Mistakes there would not be counted.",
            "{roles}: Only the first sheet is read, but the same columns are on {count:,} other "
            "sheets. Mistakes there would not be counted.",
            len(names),
            roles=", ".join(roles),
        )
        keys = ", ".join(f"{role}.sheet" for role in roles)
        fix = [
            tr(
                'To read all visible sheets, set {keys} to "*". To read some of them, give a '
                "list of sheets.",
                keys=keys,
            ),
            tr(
                "Only if the first sheet is the whole test, write sheet: {name}.",
                name=as_yaml(first.name),
            ),
        ]
        yield fault(summary, names, fix)
