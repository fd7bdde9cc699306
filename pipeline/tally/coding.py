"""From the spellings in each input to class codes, or to the reason that there is none."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import chain

from ..common.errors import fault, listed
from ..common.names import fold, trimmed
from ..config import Config
from ..engine import Engine, sql
from ..inputs.loaded import Loaded
from ..inputs.loading import Inputs
from .classes import BORDERLINE, Classes, find_classes
from .decision import COLUMNS


@dataclass(frozen=True)
class Coding:
    classes: Classes
    codes: dict[str, dict[str, int]]  # by role, then by spelling
    merged: dict[str, list[str]]
    problems: list[str]


def code_classes(config: Config, inputs: Inputs) -> Coding:
    names = {role: _names(inputs.roles[role]) for role in config.inputs}
    labels: Counter[str] = Counter()
    for value, name in names["labels"].items():
        labels[name] += inputs.roles["labels"].survey.classes[value]
    named = [name for role in config.models for name in _named(config, inputs, role, names[role])]
    classes = find_classes(config.classes, labels, named)

    codes = {}
    problems: list[str] = []
    spellings = defaultdict(set)
    for role, found in names.items():
        known = classes.label_codes if role == "labels" else classes.prediction_codes
        codes[role] = {
            value: known[fold(name)] for value, name in found.items() if fold(name) in known
        }
        problems += _class_problems(config, inputs.roles[role], classes, found, codes[role])
        for value, code in codes[role].items():
            if code in classes.names and fold(value) == fold(classes.names[code]):
                spellings[code].add(trimmed(value))
    problems += _no_good_label(config, labels, codes["labels"])
    merged = {
        name: others
        for code, name in classes.names.items()
        if (others := sorted(spellings[code] - {name}))
    }
    return Coding(classes, codes, merged, problems)


def without_unused_defects(engine: Engine, config: Config, coding: Coding) -> Coding:
    """A class that no label has, and that stays below the threshold, is no defect of this run."""
    classes = coding.classes
    needed = {*coding.codes["labels"].values(), *chain(*classes.groups.values())}
    if config.classes.defects is not None or needed >= classes.defects.keys():
        return coding
    for role in config.models:
        needed |= {
            code for (code,) in engine.rows(f"SELECT DISTINCT {COLUMNS[role][0]} FROM joined")
        }
    defects = {code: name for code, name in classes.defects.items() if code in needed}
    return replace(coding, classes=replace(classes, defects=defects))


def _is_a_name(value: str) -> bool:
    name = trimmed(value)
    return bool(name) and not any(sign in name for sign in "\r\n\0")


def _names(loaded: Loaded) -> dict[str, str]:
    """Each usable spelling, with its name after `names`."""
    renamed = {
        value: loaded.renaming.apply(value) for value in loaded.survey.classes if _is_a_name(value)
    }
    return {value: name for value, name in sorted(renamed.items()) if name is not None}


def _named(config: Config, inputs: Inputs, role: str, found: dict[str, str]) -> list[str]:
    """The predicted classes that the config vouches for, though no label may have them."""
    model, loaded = config.models[role], inputs.roles[role]
    own = list(loaded.renaming.names.values())
    # With no good class in sight, the names may hold a misspelt one, which would pass for a defect.
    lists_only_defects = model.missing == "pass" or model.threshold or not config.classes.good
    words = set(map(fold, [*own, *found.values()]))
    if not (lists_only_defects or words & set(map(fold, config.classes.good))):
        own = []
    by_class = model.threshold.values if model.threshold and model.threshold.by == "class" else {}
    grouped = [name for members in config.classes.groups.values() for name in members]
    labels = inputs.roles["labels"].renaming.names.values()
    vouched = {
        fold(n): n
        for n in [*own, *labels, *model.probabilities, *by_class, *grouped, *loaded.named]
    }
    return [vouched[fold(name)] for name in found.values() if fold(name) in vouched]


def _class_problems(
    config: Config, loaded: Loaded, classes: Classes, names: dict[str, str], codes: dict[str, int]
) -> Iterator[str]:
    role, uncoded = loaded.role, sorted(set(loaded.survey.classes) - set(codes))
    blank = [value for value in uncoded if not trimmed(value)]
    broken = [value for value in uncoded if trimmed(value) and not _is_a_name(value)]
    unlisted = [value for value in uncoded if _is_a_name(value) and value not in names]
    unknown = [value for value in uncoded if value in names]
    if role == "labels":
        remedy = "add it to classes.good, classes.defects or classes.borderline"
    else:
        remedy = (
            f"if it is another word for one of them, map it with {role}.names. Otherwise say what "
            "it is, in classes.good, classes.defects, classes.reject or classes.review"
        )
    outside = (
        "outside classes.defects" if config.classes.defects is not None else "that no label has"
    )
    if role == "labels" and config.classes.defects is None:
        outside = "that is in classes.review"
    known = f"the classes are {listed(classes.names.values())};"
    for values, what, fix in (
        (blank, "a blank class", "fill it in, or remove the row."),
        (broken, "a line break or a null byte in the class", "look for a stray quote."),
        (
            unlisted,
            f"a class that {role}.names doesn't list",
            "its classes count from 0; add the rest.",
        ),
        (
            unknown,
            f"a class {outside} ({listed([names[v] for v in unknown], 8)})",
            f"{known} {remedy}.",
        ),
    ):
        if values:
            yield from loaded.cell_problem("class", what, f"class IN ({sql.texts(values)})", fix)


def _no_good_label(config: Config, labels: Counter[str], codes: dict[str, int]) -> Iterator[str]:
    """A misspelt good class would make every part a defect, and every reject a catch."""
    lists = config.classes
    if lists.defects is not None or not lists.good or config.labels.missing == "good":
        return
    if not any(code > BORDERLINE for code in codes.values()):
        yield fault(
            f"No label is in classes.good ({listed(lists.good)}). The labels are: {listed(sorted(labels))}.",
            [],
            "set classes.good to the good ones. If all parts are defective, list classes.defects.",
        )
