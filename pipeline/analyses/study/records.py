"""The records of a study's metrics."""

from collections.abc import Sequence

from ...metrics.record import ANY_NAME, Harm, Metric, Records, size
from ...metrics.records import BLOCK, KAPPA

# These count parts, so they have intervals. The metrics of a block count decisions.
RATES_BY_PART = {
    "agreement": Metric("rate", "parts", "higher", Harm.ANY),
    "effectiveness": Metric("rate", "parts", "higher", Harm.ANY),
    "ever_missed_rate": Metric("rate", "defective_parts", "lower", Harm.MISS),
}
_FLEISS_KAPPA = Metric("signed", "parts", "higher", Harm.ANY, written_as="coefficient")
_BY_PART = {
    "parts": size("nothing"),
    "defective_parts": size("nothing"),
    **RATES_BY_PART,
    "fleiss_kappa": _FLEISS_KAPPA,
}
_OF_A_CLASS = {
    "decisions": size("nothing"),
    "parts": size("nothing"),
    "disputed_parts": Metric("count", "parts", "lower", Harm.ANY),
    "fleiss_kappa": _FLEISS_KAPPA,
}
# The keys under which each pair of appraisers has Cohen's kappa: by verdict, and by class.
_PAIR_KAPPAS = ("kappa", "class_kappa")
OF_AN_APPRAISER = ("study", "appraisers")
RECORDS: Records = {
    "study": {
        **_BY_PART,
        "appraisers": {ANY_NAME: {**BLOCK, **_BY_PART, "verdict_kappa": KAPPA}},
        **{key: {ANY_NAME: {ANY_NAME: KAPPA}} for key in _PAIR_KAPPAS},
        "classes": {ANY_NAME: _OF_A_CLASS},
    }
}


def is_of_a_pair(path: Sequence[str]) -> bool:
    return path[0] == "study" and path[1] in _PAIR_KAPPAS


def is_of_an_appraiser(path: Sequence[str]) -> bool:
    return tuple(path[:2]) == OF_AN_APPRAISER
