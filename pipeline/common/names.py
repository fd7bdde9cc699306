"""How names are compared and shown."""

import re
import unicodedata

# The value of a slice whose cell is empty.
BLANK = "(blank)"
_WHOLE_FLOAT = re.compile(r"(-?\d+)\.0+")
_EDGES = re.compile(r"^[\s\ufeff\u200b]+|[\s\ufeff\u200b]+$")
_CONTROLS = re.compile(
    "[\x00-\x08\x0b-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]"
)


def trimmed(text: str) -> str:
    """In Unicode NFC, with no spaces or invisible marks at its ends."""
    return unicodedata.normalize("NFC", text.strip() if text.isascii() else _EDGES.sub("", text))


def spelling(name: str) -> str:
    """A name as it is shown. A spreadsheet's 1.0 is 1."""
    name = trimmed(name)
    whole = _WHOLE_FLOAT.fullmatch(name)
    return whole[1] if whole else name


def fold(name: str) -> str:
    """A name as it is compared. NFKC makes the full-width ＯＫ of a Chinese keyboard OK."""
    return spelling(unicodedata.normalize("NFKC", name)).replace("\\", "/").casefold()


def printable(text: str) -> str:
    """With control characters as escapes: they would steer a terminal, and XML can't hold them."""
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def frame_name(role: str) -> str:
    """What messages and the fingerprint call a DataFrame, which has no path."""
    return f"the {role} DataFrame"
