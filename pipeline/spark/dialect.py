"""From DuckDB's SQL to Spark's: sqlglot, and the places where the same words mean another thing."""

import re
from functools import cache

import sqlglot
from sqlglot import exp

# Java also reads 1d, 1f and 0x1p3 as numbers, and ignores control characters.
_ONLY_JAVA_READS = r"(?i)x|[0-9.][df]|[\x00-\x08\x0e-\x1f]"
_ADDED = {
    "is_ascii": "octet_length(:x) = length(:x)",
    "checksum": "CAST(conv(substring(md5(:x), 1, 7), 16, 10) AS INT)",
    # Spark has no such function, but ships the ICU library for its collations.
    "nfc_normalize": """CASE WHEN :x IS NOT NULL
        THEN java_method('com.ibm.icu.text.Normalizer', 'compose', :x, FALSE) END""",
}
_JAVA_TIME_CODES = {
    **{"%Y": "yyyy", "%y": "yy", "%m": "M", "%b": "MMM", "%B": "MMMM", "%d": "d"},
    **{"%H": "H", "%I": "h", "%M": "m", "%S": "s", "%f": "SSSSSS", "%p": "a"},
}


def translate(query: str) -> str:
    tree = sqlglot.parse_one(query, read="duckdb")
    # From the leaves up, so that a replacement is built from finished parts.
    for node in reversed(list(tree.walk())):
        if replacement := _replacement(node):
            node.replace(replacement)
    return tree.sql("spark", copy=False, unsupported_level=sqlglot.ErrorLevel.RAISE)


def text(value: str) -> str:
    """A literal for SQL that is written in Spark's own dialect."""
    return exp.Literal.string(value).sql("spark")


def texts(values: list[str]) -> str:
    return ", ".join(map(text, values))


def _replacement(node: exp.Expr) -> exp.Expr | None:
    match node:
        case exp.IsAscii():
            return _filled(_ADDED["is_ascii"], node.this)
        case exp.Anonymous() if node.name.lower() in _ADDED:
            return _filled(_ADDED[node.name.lower()], node.expressions[0])
        case exp.ParseTime():
            return _parsed_time(node.this, node.args["format"].name)
        case exp.TryCast() if node.is_type("double"):
            guard = f"NOT :x RLIKE {text(_ONLY_JAVA_READS)}"
            return _filled(f"CASE WHEN {guard} THEN TRY_CAST(:x AS DOUBLE) END", node.this)
        # Spark rounds a double's decimal digits, and DuckDB its product with a power of ten.
        case exp.Cast() if node.is_type("decimal"):
            digits = node.to.expressions[1].name
            units = f"CAST(round(:x * 1e{digits}) AS BIGINT)"
            unit = f"0.{'1'.zfill(int(digits))}"
            return _filled(f"CAST({units} * {unit} AS {node.to.sql('spark')})", node.this)
        case exp.Literal() if node.arg_key == "expression" and _takes_a_pattern(node.parent):
            return exp.Literal.string(_java_pattern(node.name))
    return None


def _takes_a_pattern(node: exp.Expr | None) -> bool:
    return isinstance(node, exp.RegexpLike | exp.RegexpExtract)


def _java_pattern(pattern: str) -> str:
    """(?d) makes \\n the only line end. Java writes a group's name otherwise, and none is used."""
    return "(?d)" + re.sub(r"(?<!\\)\(\?P<\w+>", "(", pattern)


def _parsed_time(written: exp.Expr, time_format: str) -> exp.Expr:
    """The text is read as UTC, since the session's zone may skip the hour that it shows."""
    pattern = text(f"{_java_time_pattern(time_format)} X")
    # DuckDB takes several spaces for one.
    in_utc = f"try_to_timestamp(regexp_replace(:x, ' +', ' ') || ' Z', {pattern})"
    since_1970 = f"unix_micros({in_utc}) * INTERVAL '0.000001' SECOND"
    return _filled(f"CAST('1970-01-01' AS TIMESTAMP_NTZ) + {since_1970}", written)


def _java_time_pattern(time_format: str) -> str:
    """Gives d'/'M for %d/%m. A number that touches another must have two digits: ddMM for %d%m."""

    def in_java(found: re.Match[str]) -> str:
        if not (code := _JAVA_TIME_CODES.get(found[0])):
            return "'" + re.sub(" +", " ", found[0]).replace("'", "''") + "'"
        before, after = time_format[: found.start()], time_format[found.end() :]
        touches = re.search("%[YymdHIMSf]$", before) or re.match("%[YymdHIMSf]", after)
        return code * 2 if touches and code in set("MdHhms") else code

    return re.sub("%.|[^%]+", in_java, time_format)


def _filled(template: str, argument: exp.Expr) -> exp.Expr:
    return exp.replace_placeholders(_parsed(template), x=exp.paren(argument, copy=False))


@cache
def _parsed(template: str) -> exp.Expr:
    return sqlglot.parse_one(f"({template})", read="spark")
