"""What `killgate plan` says about a limit, in sentences to show beside that limit's question."""

from ..common.errors import KillgateError
from ..common.language import tr
from ..config import values
from ..gates.status import USUAL_CONFIDENCE
from ..wording.numbers import short_percent
from .plan import smallest_test
from .setup import Form, Question

_POWER = 0.9


def sample_size_advice(form: Form, question: Question) -> list[str]:
    """Gives nothing for other questions, or for a line audit, whose parts aren't a plain sample."""
    rate = question.name.removeprefix("gates.").removesuffix(".max")
    is_audit = form.config.get("labels", {}).get("missing") == "estimate"
    if rate not in {"miss_kill_rate", "overkill_rate"} or not question.answer or is_audit:
        return []
    limit = values.rate(str(question.answer))
    level = form.config["gates"][rate].get("confidence", short_percent(USUAL_CONFIDENCE))
    if not 0 < limit < 1:
        return []
    try:
        least, likely = (
            smallest_test(float(limit), float(expected), float(values.confidence(level)), _POWER)
            for expected in (0, limit / 2)
        )
    except KillgateError:
        return []
    fields = {"limit": short_percent(limit), "level": level, "count": f"{least.samples:,}"}
    if rate == "miss_kill_rate":
        first = tr(
            "To show {limit} at {level} confidence, it takes {count} defective parts with no miss.",
            **fields,
        )
    else:
        first = tr(
            "To show {limit} at {level} confidence, it takes {count} good parts with no overkill.",
            **fields,
        )
    second = tr(
        "A real model makes some mistakes, so plan for more. For example, a model whose true rate is "
        "{rate} needs {count} such parts to pass at least 9 times in 10. "
        "In a test of that size, the number of mistakes may be up to {allowed}.",
        rate=short_percent(limit / 2),
        count=f"{likely.samples:,}",
        allowed=f"{likely.allowed:,}",
    )
    return [first, second]
