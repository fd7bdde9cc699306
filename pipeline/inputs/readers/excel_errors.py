"""The rows of an .xlsx sheet that only look empty: the library gives #REF! as a blank cell."""

import re
import zipfile
from pathlib import Path
from xml.etree import ElementTree

# An error, or a formula that no spreadsheet has calculated yet. One that gives "" has t="str".
_NO_VALUE = re.compile(
    rb'<c r="[A-Z]+(\d+)"(?:[^>]* t="e"|(?![^>]* t="str")[^>/]*><f[^<]*(?:</f>)?(?:<v ?/>|<v></v>|</c>))'
)


def rows_with_errors(path: Path, sheet: str) -> set[int]:
    if not zipfile.is_zipfile(path):
        return set()
    with zipfile.ZipFile(path) as book:
        if "xl/workbook.xml" not in book.namelist():
            return set()
        sheets = ElementTree.fromstring(book.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        attributes = next(entry.attrib for entry in sheets if entry.get("name") == sheet)
        link = next(value for key, value in attributes.items() if key.endswith("}id"))
        links = ElementTree.fromstring(book.read("xl/_rels/workbook.xml.rels"))
        target = next(entry.get("Target", "") for entry in links if entry.get("Id") == link)
        content = book.read(target[1:] if target.startswith("/") else f"xl/{target}")
    return set(map(int, _NO_VALUE.findall(content)))
