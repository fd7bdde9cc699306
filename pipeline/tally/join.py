"""Joins the inputs by id into the table `joined`, audits it, and names its usable rows `judged`.

An id with several rows in two inputs gets every pairing of them, which the roll-up undoes.
"""

from collections import Counter

from ..common.errors import KillgateError
from ..config import Config
from ..engine import Engine, sql
from ..inputs.canonical import attributes
from ..inputs.loading import Inputs
from . import matching
from .classes import BORDERLINE, GOOD, REJECT
from .coding import Coding
from .decision import COLUMNS, NO_THRESHOLD, decision, when_missing
from .unsettled import refuse_slices_of_rejects, unsettled_problems

BITS = {"labels": 1, "predictions": 2, "baseline": 4, "inspected": 8}


def join(engine: Engine, config: Config, inputs: Inputs, coding: Coding) -> dict[str, int]:
    """Gives the counts of samples that each role lacks, and of borderline ones."""
    roles = inputs.roles
    problems = [problem for loaded in roles.values() for problem in loaded.row_problems()]
    problems += coding.problems
    # Where all inputs must hold the same ids, the join's size shows any repeat for free.
    strict = not config.has_repeats and all(s.missing == "error" for s in config.inputs.values())
    # Not on Spark, where the LIMIT below would gather all rows in one task.
    strict = strict and config.engine == "duckdb"
    single = [] if strict else matching.single_row_roles(config, inputs)
    if problems or any(matching.has_repeats(engine, role) for role in single):
        raise KillgateError(*problems, *matching.id_problems(engine, config, inputs))

    # The limit keeps one id that is repeated a million times from filling the disk.
    most = f"LIMIT {roles['labels'].survey.rows + 1}" if strict else ""
    engine.table("joined", f"{_joined(config, inputs, coding)} {most}")
    found, borderline, unsettled = _summary(engine, config)
    sizes_differ = strict and any(loaded.survey.rows != found.total() for loaded in roles.values())
    pairs = matching.required_pairs(config, inputs)
    if sizes_differ or any(_count(found, have, lacking=lack) for have, lack in pairs):
        raise KillgateError(*matching.id_problems(engine, config, inputs))
    for role in config.models:
        in_both = _count(found, role) - _count(found, role, lacking="labels")
        if not in_both and "inspected" not in roles:
            raise matching.no_overlap(engine, inputs, role)

    engine.view(
        "judged", f"SELECT * FROM joined WHERE label <> {BORDERLINE} {_not_borderline(config)}"
    )
    if unsettled and (problems := list(unsettled_problems(engine, config, inputs, coding))):
        raise KillgateError(*problems)
    if config.labels.missing == "ignore":
        lacking = {role: _count(found, "labels", lacking=role) for role in config.models}
    else:
        lacking = {role: found.total() - _count(found, role) for role in config.models}
    if lacking["predictions"]:
        refuse_slices_of_rejects(config, inputs)
    return {"labels": found.total() - _count(found, "labels"), **lacking, "borderline": borderline}


def _count(found: Counter[int], role: str, lacking: str = "") -> int:
    return sum(
        n for bits, n in found.items() if bits & BITS[role] and not bits & BITS.get(lacking, 0)
    )


def coded(config: Config, inputs: Inputs, coding: Coding, role: str, extra: str = "") -> str:
    """A role's rows, with `code` for the class and `risk` for the score."""
    shape, source = inputs.roles[role].shape, role
    code = str(REJECT)
    if shape.has("class"):
        pairs = ", ".join(f"({sql.text(value)}, {n})" for value, n in coding.codes[role].items())
        source += (
            f" JOIN (VALUES {pairs or '(chr(0), 0)'}) AS codes (spelling, n) ON class = spelling"
        )
        code = "n"
    risk = f"{config.models[role].sign} * score" if shape.has("score") else "CAST(NULL AS DOUBLE)"
    if role in config.models and config.models[role].has_boxes:
        risk = f"CASE WHEN {code} > {BORDERLINE} THEN {sql.number(float('-inf'))} ELSE {risk} END"
    passed_as = f"{GOOD} - good_index" if shape.has("good_index") else GOOD
    own = "".join(f", {name}" for name in attributes(config) if shape.has(name))
    return f"""SELECT id, CAST({code} AS SMALLINT) AS code, {passed_as} AS passed_as{own}{extra},
        {risk} AS risk FROM {source}"""


def _side(config: Config, inputs: Inputs, coding: Coding, role: str) -> str:
    query = coded(config, inputs, coding, role)
    if role not in config.inputs or config.inputs[role].repeated == "error":
        return query
    # Only a class's worst row can decide, so an id with 5,000 boxes joins as a few rows.
    own = "".join(f", {name}" for name in attributes(config) if inputs.roles[role].shape.has(name))
    keys = f"id, code, passed_as{own}"
    return f"SELECT {keys}, max(risk) AS risk FROM ({query}) AS a GROUP BY {keys}"


def _joined(config: Config, inputs: Inputs, coding: Coding) -> str:
    roles = [role for role in BITS if role in inputs.roles]
    source = f"({_side(config, inputs, coding, 'labels')}) AS labels"
    for index, role in enumerate(roles[1:], 1):
        earlier = _first([f"{other}.id" for other in roles[:index]])
        source += (
            f" FULL JOIN ({_side(config, inputs, coding, role)}) AS {role} ON {role}.id = {earlier}"
        )

    columns = {}
    for name in attributes(config):
        values = [f"{role}.{name}" for role in roles if inputs.roles[role].shape.has(name)]
        columns[name] = _first(values if name == "unit" else [*values, "'(blank)'"])
    slices = {name: columns[f"slice_{index}"] for index, name in enumerate(config.slices)}
    columns["label"] = _first(
        ["labels.code", *([str(GOOD)] if config.labels.missing == "good" else [])]
    )
    for role, model in config.models.items():
        code, risk = COLUMNS[role]
        no_code, no_risk = when_missing(model)
        decided = decision(config, coding.classes, role, slices)
        columns[code] = (
            f"CAST(CASE WHEN {role}.code IS NULL THEN {no_code} ELSE {decided} END AS SMALLINT)"
        )
        if inputs.roles[role].shape.has("score"):
            columns[risk] = f"coalesce({role}.risk, {no_risk})"
    bits = " + ".join(
        f"CASE WHEN {role}.code IS NULL THEN 0 ELSE {BITS[role]} END" for role in roles
    )
    columns["found"] = f"CAST({bits} AS TINYINT)"

    # Ids are most of the table's size, and only a mistake's is used again.
    any_id = _first([f"{role}.id" for role in roles])
    kept_id = "any_id" if config.has_repeats else "CASE WHEN label <> prediction THEN any_id END"
    selected = ", ".join(f"{value} AS {name}" for name, value in columns.items())
    return f"""SELECT {kept_id} AS id, {", ".join(columns)}
        FROM (SELECT {any_id} AS any_id, {selected} FROM {source}) AS a"""


def _first(values: list[str]) -> str:
    return f"coalesce({', '.join(values)})" if values[1:] else values[0]


def _summary(engine: Engine, config: Config) -> tuple[Counter[int], int, int]:
    """The samples by the roles that have them; the borderline ones; those left unsettled."""
    doubts = [f"{COLUMNS[role][0]} IN ({NO_THRESHOLD}, {BORDERLINE})" for role in config.models]
    doubt = sql.any_of([*doubts, *(["unit IS NULL"] if config.unit else [])])
    samples = f"SELECT found, label, {doubt} AS doubt FROM joined"
    if config.has_repeats:
        split = " OR min(unit) <> max(unit)" if config.unit else ""
        samples = f"""SELECT max(found) AS found, min(label) AS label, bool_or({doubt}){split} AS doubt
            FROM joined GROUP BY id"""
    groups = engine.rows(f"""SELECT found, count(*), count_if(label = {BORDERLINE}), count_if(doubt)
        FROM ({samples}) AS a GROUP BY found""")
    found = Counter({bits: count for bits, count, *_ in groups})
    return found, sum(group[2] or 0 for group in groups), sum(group[3] or 0 for group in groups)


def _not_borderline(config: Config) -> str:
    if not (config.classes.borderline and config.labels.repeated == "worst"):
        return ""
    return f"AND id IN (SELECT id FROM joined GROUP BY id HAVING min(label) <> {BORDERLINE})"
