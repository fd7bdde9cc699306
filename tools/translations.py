"""Brings the gettext catalogues up to date with the source. `make translations` runs this.

Each package of the source has a `.po` file for each language, and the `.mo` file that is compiled
from it. The reports' sentences have one more, `words.po`.
A new message gets an empty translation, which you then fill in.
"""

import ast
import io
import json
from collections import defaultdict
from datetime import UTC, datetime
from pathlib import Path

from babel.messages.catalog import Catalog
from babel.messages.mofile import write_mo
from babel.messages.pofile import read_po, write_po
from jinja2 import Environment
from jinja2.ext import extract_from_ast

ROOT = Path(__file__).parent.parent
LOCALES = [ROOT / "templates/locale" / name for name in ("zh_TW", "zh_CN")]
# The functions that mark a message, with the number of English forms that each takes.
MARKERS = {"tr": 1, "tr_later": 1, "tr_count": 2}
_NO_DATE = datetime(2000, 1, 1, tzinfo=UTC)
_HEADER = "# A language model wrote these translations.\n"


def _marked_texts(path):
    """Babel's own extractor can't read a call that has an f-string among its values."""
    calls = (node for node in ast.walk(ast.parse(path.read_bytes())) if isinstance(node, ast.Call))
    for call in sorted(calls, key=lambda call: (call.lineno, call.col_offset)):
        count = MARKERS.get(getattr(call.func, "id", None), 0)
        texts = tuple(arg.value for arg in call.args[:count] if isinstance(arg, ast.Constant))
        if texts:
            yield texts if count > 1 else texts[0]


def messages():
    """For each package, its English messages. Each is a context, which may be None, and a text."""
    found = defaultdict(dict)
    for path in sorted((ROOT / "pipeline").rglob("*.py")):
        package = ".".join(path.relative_to(ROOT / "pipeline").parts[:-1][:2]) or "common"
        for text in _marked_texts(path):
            found[package][None, text] = None
    for path in sorted((ROOT / "templates/words").glob("*.json")):
        found["words"] |= dict.fromkeys(json.loads(path.read_bytes()).items())
    for path in sorted((ROOT / "templates/ui").glob("*.html")):
        page = Environment().parse(path.read_text("utf-8"))
        for _, _, texts in extract_from_ast(page, ["tr"], babel_style=False):
            found["ui"][None, texts[0]] = None
    return {package: list(texts) for package, texts in found.items()}


def translations(folder):
    """All the translations into one language, by context and English text."""
    found = {}
    for path in sorted(folder.glob("*.po")):
        with path.open("rb") as file:
            for entry in read_po(file):
                if entry.id and any(entry.string):
                    found[entry.context, entry.id] = entry.string
    return found


def catalogue_files(folder, known):
    """The content that each file in a language's folder should have, with the `known` translations."""
    files = {}
    for package, texts in messages().items():
        catalog = Catalog(folder.name, header_comment=_HEADER, fuzzy=False)
        for context, text in texts:
            blank = "" if isinstance(text, str) else ("",)
            catalog.add(text, known.get((context, text), blank), context=context).flags.clear()
        source, compiled = io.BytesIO(), io.BytesIO()
        write_po(source, catalog, width=0, omit_header=True)
        header = (
            f'{_HEADER}msgid ""\nmsgstr ""\n"Language: {folder.name}\\n"\n'
            '"Content-Type: text/plain; charset=utf-8\\n"\n"Plural-Forms: nplurals=1; plural=0;\\n"\n\n'
        )
        files[f"{package}.po"] = header.encode() + source.getvalue().rstrip() + b"\n"
        # Without a fixed date, the same translations would compile to other bytes each time.
        catalog.creation_date = catalog.revision_date = _NO_DATE
        write_mo(compiled, catalog)
        files[f"{package}.mo"] = compiled.getvalue()
    return files


def update(folder, known):
    files = catalogue_files(folder, known)
    folder.mkdir(parents=True, exist_ok=True)
    for path in folder.iterdir():
        path.unlink()
    for name, content in files.items():
        (folder / name).write_bytes(content)


if __name__ == "__main__":
    for locale in LOCALES:
        update(locale, translations(locale))
