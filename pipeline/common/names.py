"""How the names of columns, classes and slice values are compared and shown."""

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
    """Removes spaces and invisible marks from both ends, and gives the text in Unicode NFC."""
    return unicodedata.normalize("NFC", text.strip() if text.isascii() else _EDGES.sub("", text))


def spelling(name: str) -> str:
    """Gives a name as it is shown: trimmed, and with a spreadsheet's `1.0` as `1`."""
    name = trimmed(name)
    whole = _WHOLE_FLOAT.fullmatch(name)
    return whole[1] if whole else name


def fold(name: str) -> str:
    """Gives the form in which names are compared. Two names are the same if they fold alike.

    `OK`, ` ok ` and the full-width `ＯＫ` all give `ok`. `1.0` gives `1`, and a backslash gives `/`.
    """
    return spelling(unicodedata.normalize("NFKC", name)).replace("\\", "/").casefold()


def spaced_words(name: str) -> str:
    """Gives the folded words with one space between them: `Total_(pcs)` gives `total pcs`."""
    return " ".join(re.findall(r"[^\W_]+", fold(name)))


def printable(text: str) -> str:
    """Replaces each control character with its escape, such as `\\x1b`.

    Such a character could steer a terminal, and XML can't hold it.
    """
    return _CONTROLS.sub(lambda found: ascii(found[0])[1:-1], text)


def frame_name(role: str) -> str:
    """Gives the name of a DataFrame in messages and in the fingerprint, since it has no path."""
    return f"the {role} DataFrame"
