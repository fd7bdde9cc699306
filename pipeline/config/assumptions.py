"""The key `assume`: the user's reason why a suspicion doesn't apply to this test."""

from typing import Annotated, Literal, get_args

from pydantic import PlainValidator, WithJsonSchema

from ..common.errors import choices
from ..common.language import tr
from ..common.names import trimmed
from ..common.verdict_words import letters
from .values import BadKey

Suspicion = Literal[
    "model_is_perfect",
    "columns_are_not_needed",
    "units_span_lots",
    "absent_means_accepted",
    "sizes_are_measured",
    "unlabelled_images_are_good",
    "rejects_were_sampled",
    "retests_do_not_count",
]
SUSPICIONS: tuple[Suspicion, ...] = get_args(Suspicion)
# These are no reasons. Whoever writes `model_is_perfect: false` means to keep the check.
_NO_REASONS = {"", "true", "false", "yes", "no", "on", "off", "y", "n", "null", "none", "0", "1"}


def _parse_assumptions(given: object) -> dict[str, str]:
    if not isinstance(given, dict):
        raise ValueError(
            tr("Under this key, write each assumption on its own line, as NAME: REASON.")
        )
    for name, reason in given.items():
        if name not in SUSPICIONS:
            raise BadKey(
                tr("There is no such assumption. {choices}", choices=choices(name, SUSPICIONS)),
                name,
            )
        if not isinstance(reason, str) or letters(reason) in _NO_REASONS:
            raise BadKey(
                tr(
                    "This assumption needs a reason. Write a sentence that says why it is true of "
                    "this test. The person who signs the report will read it."
                ),
                name,
            )
    return {name: trimmed(reason) for name, reason in given.items()}


Assumptions = Annotated[
    dict[Suspicion, str],
    PlainValidator(_parse_assumptions),
    WithJsonSchema(
        {
            "type": "object",
            "properties": {name: {"type": "string"} for name in SUSPICIONS},
            "additionalProperties": False,
        }
    ),
]
