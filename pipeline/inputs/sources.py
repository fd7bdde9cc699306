"""Which roles are read from the same place, and what each reading must find."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Self

from ..common.formats import READING_KEYS
from ..common.names import fold, frame_name, trimmed
from ..config import FILE_COLUMN, Column, Input
from ..config.model import ClassLists
from .backend import Frames, Listing
from .counts import not_one_table
from .needs import Extra, Needs
from .row_kinds import RowJudge
from .table import Cells, Request


@dataclass(frozen=True)
class Source:
    """Roles that share a source share one reading of it. A DataFrame has no `listing`."""

    roles: list[str]
    listing: Listing | None
    request: Request
    ids_optional: bool
    # Equal for two sources that read the same files or the same DataFrame in different ways.
    origin: object

    @property
    def name(self) -> str:
        return ", ".join(self.request.source.path) if self.listing else frame_name(self.roles[0])

    @property
    def is_annotation(self) -> bool:
        """Whether it is in a box or mask format, and so is no table."""
        return bool(self.listing and self.listing.format.is_annotation)

    def with_columns(self, headings: Sequence[str]) -> Self:
        """The same source, read with these columns too."""
        wanted = set(map(fold, self.request.wanted))
        added = [heading for heading in headings if fold(heading) not in wanted]
        needed = self.request.needed | dict.fromkeys(added, f"{self.roles[0]}.path")
        return replace(self, request=replace(self.request, needed=needed))


def find_sources(
    needs: Mapping[str, Needs],
    extras: Sequence[Extra],
    listings: Mapping[str, Listing],
    frames: Frames,
    lists: ClassLists,
) -> list[Source]:
    sharing: dict[tuple[object, object, object], list[str]] = {}
    for role, own in needs.items():
        source, listing = own.source, listings.get(role)
        origin = (listing.format, frozenset(listing.files)) if listing else id(frames[role])
        keys = {key: getattr(source, key) for key in READING_KEYS}
        reading = tuple((keys | {"sheet": frozenset(map(fold, source.sheet))}).values())
        alone = role if not isinstance(source, Input) or source.has_boxes else None
        sharing.setdefault((origin, reading, alone), []).append(role)
    if needs["predictions"].count and len(sharing) > 1:
        raise not_one_table()
    # With every role in one table, a row needs no id, unless the config speaks of one.
    speaks_of_ids = "inspected" in listings or any(
        own.source.id or own.repeats_parts or own.retests for own in needs.values()
    )
    speaks_of_ids |= any(fold(extra.column.column) == "id" for extra in extras)
    ids_optional = len(sharing) == 1 and not speaks_of_ids
    sources = []
    for (place, _, _), roles in sharing.items():
        listing = listings.get(roles[0])
        paths = [Path(file.name) for file in listing.files] if listing else []
        offered = [] if roles == ["baseline"] else extras
        request = _request([needs[role] for role in roles], offered, paths, ids_optional)
        # Only the samples' own rows of the attributes are read, and a missing one is an error.
        if roles != ["attributes"]:
            request = replace(request, judge=RowJudge([needs[role] for role in roles], lists))
        sources.append(Source(roles, listing, request, ids_optional, place))
    return sources


def unused_columns(sources: Sequence[Source], tables: Mapping[str, Cells]) -> dict[str, list[str]]:
    """For each role that is a table, the headings that no role reads from its files."""
    found = {}
    for source in sources:
        if source.listing and source.listing.format.holds != "table":
            continue
        requests = [other.request for other in sources if other.origin == source.origin]
        used = {fold(name) for request in requests for name in request.wanted}
        for role in source.roles:
            headings = filter(None, map(trimmed, tables[role].header))
            found[role] = list(dict.fromkeys(name for name in headings if fold(name) not in used))
    return found


def _request(
    needs: list[Needs], extras: Sequence[Extra], paths: list[Path], ids_optional: bool
) -> Request:
    wanted = [pair for own in needs for pair in own.columns()]
    optional = [(extra.key, extra.column) for extra in extras]
    if ids_optional:
        optional += [pair for pair in wanted if pair[0].endswith(".id")]
        wanted = [pair for pair in wanted if not pair[0].endswith(".id")]
    seen = {FILE_COLUMN}
    needed: dict[str, str] = {}
    further: dict[str, str] = {}
    for into, pairs in ((needed, wanted), (further, optional)):
        for key, column in pairs:
            if fold(column.column) not in seen:
                seen.add(fold(column.column))
                into[column.column] = key
    uses = Counter(fold(column.column) for _, column in [*wanted, *optional])
    as_numbers = Counter(fold(c.column) for own in needs for c in _numbers(own) if not c.pattern)
    numbers = frozenset(name for name, count in as_numbers.items() if count == uses[name])
    return Request(needs[0].role, needs[0].source, paths, needed, further, numbers=numbers)


def _numbers(needs: Needs) -> list[Column]:
    scores = needs.defect_columns.values() if needs.has_threshold else []
    return [*filter(None, [needs.score]), *needs.probabilities.values(), *scores, *needs.box]
