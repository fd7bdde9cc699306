"""The rates and confidences that `plan` and `tune` take as options."""

from collections.abc import Callable
from fractions import Fraction

from ..common.errors import KillgateError


def parse_option(option: str, parse: Callable[[str], Fraction], given: str | float) -> Fraction:
    """An option's number, or an error that names the option."""
    try:
        return parse(str(given))
    except ValueError as error:
        raise KillgateError(f"{option}: {error}") from None
