"""Gives each spelling of a class or a slice's value its code, or says why it can't have one."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from ..common.errors import listed
from ..common.language import tr
from ..common.names import BLANK, fold, trimmed
from ..common.verdict_words import is_unknown_word
from ..config import Config, Predictions, Slice
from ..config.model import ClassLists
from ..engine import sql
from ..inputs.defect_types import UNTYPED
from ..inputs.loaded import Loaded
from ..inputs.loading import Inputs
from ..inputs.selection import STRAY_QUOTE_FIX
from ..inputs.survey import limit_slice
from ..inputs.verdict_column import fix_for_blank_good_parts
from .classes import Classes, commonest, find_classes
from .codes import REJECT, outcome


class SliceValues(NamedTuple):
    """The values of a slice. `codes` gives each spelling's place in `names`."""

    names: list[str]
    codes: dict[str, int]


@dataclass(frozen=True)
class Codebook:
    """`codes` are by role, then by spelling, and `slice_values` by column.

    `labels` counts the labels' rows by name, and `merged` lists each class's other spellings.
    """

    classes: Classes
    codes: dict[str, dict[str, int]]
    slice_values: dict[str, SliceValues]
    labels: Counter[str]
    merged: dict[str, list[str]]
    problems: list[str]


def make_codebook(config: Config, inputs: Inputs) -> Codebook:
    roles = inputs.roles
    names = {role: _names(roles[role]) for role in config.inputs}
    labels: Counter[str] = Counter(dict.fromkeys(config.labels.defect_columns, 0))
    # With no labels, the predictions give the classes. A word for a reject with no type is no class.
    untyped = set() if config.has_labels else set(map(fold, config.classes.reject))
    for value, name in names[config.leading_role].items():
        if fold(name) not in {*untyped, UNTYPED}:
            labels[name] += inputs.leading.survey.classes[value]
    # Under defect_type, the labels' NG is no class. From a model, it is a reject with no type.
    verdicts = {UNTYPED, *map(fold, inputs.leading.canonical.rejecting_verdicts)}
    in_the_config = [
        name
        for role, model in config.models.items()
        for name in _classes_in_the_config(config.classes, model, inputs, role, names[role])
        if fold(name) not in verdicts
    ]
    classes = find_classes(config.classes, labels, in_the_config)

    codes = {}
    problems: list[str] = []
    spellings = defaultdict(set)
    for role, found in names.items():
        known = classes.label_codes if role == "labels" else classes.prediction_codes
        known = dict.fromkeys(verdicts, REJECT) | known
        codes[role] = {value: known[fold(n)] for value, n in found.items() if fold(n) in known}
        problems += _class_problems(inputs, role, classes, found, codes[role])
        for value, code in codes[role].items():
            if code in classes.names and fold(value) == fold(classes.names[code]):
                spellings[code].add(trimmed(value))
    merged = {
        name: others
        for code, name in classes.names.items()
        if (others := sorted(spellings[code] - {name}))
    }
    return Codebook(classes, codes, _slice_values(inputs), labels, merged, problems)


def _slice_values(inputs: Inputs) -> dict[str, SliceValues]:
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for loaded in inputs.roles.values():
        for column, values in loaded.survey.values.items():
            counts[column].update(values)
    extras = {extra.name: extra for extra in inputs.extras}
    found = {}
    for column in counts.keys() - {"class"}:
        named = {value: value if trimmed(value) else BLANK for value in counts[column]}
        shown = commonest({named[value]: count for value, count in counts[column].items()})
        names = sorted(shown.values())
        if extra := extras.get(column):
            limit_slice(extra.key, names)
            if isinstance(extra.column, Slice) and extra.column.bins:
                names = [*extra.column.bin_names, BLANK]
            elif isinstance(extra.column, Slice) and extra.column.every:
                # The blank comes last, so that the lowest place is always the earliest period.
                names.sort(key=lambda name: name == BLANK)
        places = {fold(name): place for place, name in enumerate(names)}
        found[column] = SliceValues(
            names, {value: places[fold(named[value])] for value in sorted(named)}
        )
    return found


def renamed_to_good(labels: Loaded, codes: Mapping[str, int], classes: Classes) -> dict[str, int]:
    """The labels' rows that `names` makes good, by the word that they have. A number is no word."""
    good = classes.lists.folded_good | {"true", "false"}
    return {
        trimmed(value): labels.survey.classes[value]
        for value, code in codes.items()
        if outcome(code) == "passed" and fold(value) not in good and any(map(str.isalpha, value))
    }


def _is_a_name(value: str) -> bool:
    name = trimmed(value)
    return bool(name) and not any(sign in name for sign in "\r\n\0")


def _names(loaded: Loaded) -> dict[str, str]:
    """Each usable spelling, with its name after `names`."""
    spellings = filter(_is_a_name, loaded.survey.classes)
    renamed = {v: v if v == UNTYPED else loaded.renaming.apply(v) for v in spellings}
    return {value: name for value, name in sorted(renamed.items()) if name is not None}


def _classes_in_the_config(
    lists: ClassLists, model: Predictions, inputs: Inputs, role: str, found: dict[str, str]
) -> list[str]:
    """The predicted classes that the config names, though no label may have them."""
    loaded, labels = inputs.roles[role], inputs.leading
    own = list(loaded.renaming.names.values())
    # If no name is a good class, one may be a misspelt good class. It must not count as a defect.
    lists_only_defects = model.absent == "pass" or model.threshold or not lists.good
    if not (lists_only_defects or set(map(fold, [*own, *found.values()])) & lists.folded_good):
        own = []
    by_class = model.threshold.values if model.threshold and model.threshold.by == "class" else {}
    grouped = [name for group in lists.groups.values() for name in group]
    named = [*own, *labels.renaming.names.values(), *model.probabilities, *model.defect_columns]
    by_folded_name = {
        fold(name): name for name in [*named, *by_class, *grouped, *inputs.declared_classes]
    }
    return [by_folded_name[fold(name)] for name in found.values() if fold(name) in by_folded_name]


def _class_problems(
    inputs: Inputs,
    role: str,
    classes: Classes,
    names: dict[str, str],
    codes: dict[str, int],
) -> Iterator[str]:
    loaded = inputs.roles[role]
    uncoded = sorted(set(loaded.survey.classes) - set(codes))
    blank = [value for value in uncoded if not trimmed(value) and not loaded.needs.may_be_blank]
    broken = [value for value in uncoded if trimmed(value) and not _is_a_name(value)]
    unlisted = [value for value in uncoded if _is_a_name(value) and value not in names]
    unjudged = [v for v in uncoded if v in names and role == "labels" and is_unknown_word(names[v])]
    unknown = [value for value in uncoded if value in names and value not in unjudged]
    faults: list[tuple[list[str], str, str | list[str]]] = []
    if blank:
        fixes = _fixes_for_a_blank(role)
        if not any(outcome(code) == "passed" for code in codes.values()):
            fixes = fix_for_blank_good_parts(inputs, role, otherwise=fixes)
        faults.append((blank, tr("a blank class"), fixes))
    if unjudged:
        what = tr("a label that seems to mean unknown")
        faults.append((unjudged, what, _fixes_for_an_unknown_label()))
    if broken:
        what = tr("a line break or a null byte in the class")
        faults.append((broken, what, tr(STRAY_QUOTE_FIX)))
    if unlisted:
        what = tr("a class that {role}.names doesn't list", role=role)
        fix = tr(
            "Add the missing classes to {role}.names. Its first class has the number 0.", role=role
        )
        faults.append((unlisted, what, fix))
    if unknown:
        what = _unknown_class(role, classes, listed([names[value] for value in unknown], 8))
        faults.append((unknown, what, _fixes_for_an_unknown_class(role, classes)))
    for values, what, advice in faults:
        yield from loaded.problem("class", what, f"class IN ({sql.texts(values)})", advice)


def _fixes_for_a_blank(role: str) -> list[str]:
    if role != "labels":
        return [
            tr(
                "Write a class in each blank cell. Write a good class if the production line "
                "accepts that part, and a defect or a reject class if it rejects the part."
            )
        ]
    return [
        tr("If these samples were inspected, fill in their labels."),
        tr(
            "If people inspected the model's rejects, but only some of the accepted parts, keep "
            "these rows and set labels.missing: estimate."
        ),
    ]


def _fixes_for_an_unknown_label() -> list[str]:
    return [
        tr("Have these samples inspected. Counting them as good or borderline would hide misses."),
        tr(
            "If people inspected the model's rejects, but only some of the accepted parts, make "
            "these labels blank and set labels.missing: estimate."
        ),
    ]


def _unknown_class(role: str, classes: Classes, names: str) -> str:
    if classes.lists.defects is not None:
        return tr(
            "the class {names}, which is neither in classes.good nor in classes.defects",
            names=names,
        )
    if role == "labels":
        return tr("a class that is in classes.review ({names})", names=names)
    return tr("a class that no label has ({names})", names=names)


def _fixes_for_an_unknown_class(role: str, classes: Classes) -> list[str]:
    rename = tr(
        "If it is another word or spelling for a known class, map it with {role}.names, as in "
        "{{PASS: OK}}. The classes are {names}.",
        role=role,
        names=listed(classes.names.values()),
    )
    if role == "labels":
        return [
            rename,
            tr("If it is a new kind of good part, add it to classes.good."),
            tr("If it is a new defect, add it to classes.defects."),
            tr(
                "Only if the specification allows either verdict for such a part, add it to classes.borderline."
            ),
        ]
    return [
        rename,
        tr("If the production line accepts such a part, add the class to classes.good."),
        tr("If the class names a defect, list it in classes.defects, with all the other defects."),
        tr(
            "If the production line rejects such a part, and the class names no defect, add it to classes.reject."
        ),
        tr(
            "If the production line sends such a part to a person to decide, add the class to classes.review."
        ),
    ]
