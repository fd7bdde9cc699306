"""The catalogues of translations, and how a command chooses its language."""

import io
import re
from string import Formatter

import pytest

from killgate.common.errors import counted
from killgate.common.language import for_the_console, system_language
from tools.translations import LOCALES, ROOT, catalogue_files, messages, translations
from tools.untranslated import untranslated

IN_EACH_LANGUAGE = pytest.mark.parametrize("folder", LOCALES, ids=lambda folder: folder.name)


def last(text):
    """A message with a plural has a form for one and a form for many."""
    return text if isinstance(text, str) else text[-1]


def fields(text):
    return {(name, spec) for _, name, spec, _ in Formatter().parse(last(text)) if name is not None}


@IN_EACH_LANGUAGE
def test_each_message_has_a_translation_with_the_same_fields(folder):
    known, english = translations(folder), {key for keys in messages().values() for key in keys}
    assert english - known.keys() == set()
    assert [key for key in english if fields(key[1]) != fields(known[key])] == []


def test_no_message_runs_several_fixes_together():
    """Each of several fixes is a message of its own, so that `fault` gives it a line."""
    several = re.compile(r"(^|[.?] )If .*\. If |\. Or |Remove one of the two")
    in_errors = (keys for package, keys in messages().items() if package != "words")
    assert [text for keys in in_errors for _, text in keys if several.search(last(text))] == []


@IN_EACH_LANGUAGE
def test_make_translations_has_been_run(folder):
    written = {path.name: path.read_bytes() for path in folder.iterdir()}
    wanted = catalogue_files(folder, translations(folder))
    assert [name for name in written | wanted if written.get(name) != wanted.get(name)] == []


@pytest.mark.parametrize(("folder", "encoding"), [(LOCALES[0], "cp950"), (LOCALES[1], "gb2312")])
def test_each_chinese_keeps_to_its_own_characters(folder, encoding):
    used = set(re.findall("[\u4e00-\u9fff]", "".join(map(last, translations(folder).values()))))
    in_english = set("".join(last(text) for _, text in translations(folder)))
    assert {sign for sign in used - in_english if not sign.encode(encoding, "ignore")} == set()


@pytest.mark.parametrize(
    ("wanted", "encoding", "language"),
    [
        (["zh-TW"], "utf-8", "zh-TW"),
        (["zh-TW"], "cp950", "zh-TW"),
        (["zh-CN"], "cp950", "en"),
        (["zh-CN", "zh-TW"], "gbk", "zh-CN"),
        (["zh-TW"], "cp1252", "en"),
        (["zh-TW", "en"], "utf-8", "en"),
        (["fr"], "utf-8", "en"),
    ],
)
def test_a_console_gets_chinese_only_if_it_can_show_it(wanted, encoding, language):
    assert for_the_console(wanted, io.TextIOWrapper(io.BytesIO(), encoding)) == language


@pytest.mark.parametrize(
    ("name", "language"),
    [("zh_TW.UTF-8", "zh-TW"), ("zh_HK", "zh-TW"), ("zh_CN.GBK", "zh-CN"), ("de_DE:zh_TW", "en")],
)
def test_the_language_of_the_system(monkeypatch, name, language):
    monkeypatch.setenv("LANGUAGE", name)
    assert system_language() == language


@pytest.mark.parametrize(
    "arguments", ["--language zh-TW run --help", "run --help --language=zh-TW"]
)
def test_help_is_translated(project, arguments):
    assert "訊息的語言" in project.cli(*arguments.split()).stdout
    assert "The language of messages" in project.cli("run", "--help").stdout


def test_every_sentence_in_the_source_can_be_translated():
    assert list(untranslated(ROOT / "pipeline")) == []


def test_each_noun_that_is_counted_has_a_plural():
    source = "".join(path.read_text("utf-8") for path in (ROOT / "pipeline").rglob("*.py"))
    nouns = set(re.findall(r'\bcounted\(.+?, "([a-z ]+)"\)', source))
    assert len(nouns) > 10 and all(counted(2, noun).startswith(f"2 {noun}") for noun in nouns)
