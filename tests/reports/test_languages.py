"""The catalogues, and the reports in each language."""

import re
from string import Formatter

import pytest

from killgate.common.language import LANGUAGES
from killgate.wording.words import sentences

from .conftest import visible
from .runs import UNITS, example, random_run


@pytest.mark.parametrize("language", LANGUAGES)
def test_no_translation_is_missing(language):
    def fields(texts):
        return {key: {f[1] for f in Formatter().parse(text) if f[1]} for key, text in texts.items()}

    assert fields(sentences(language)) == fields(sentences("en"))
    if language != "en":
        same = {text for key, text in sentences(language).items() if text == sentences("en")[key]}
        assert same <= {"—", "AUROC", "F1", "TP", "FN", "FP", "TN", "NPV", "FDR"}


def test_every_figure_has_a_name():
    no_figures = {"intervals", "fingerprint", "matched_by", "sizes", "kappa", "grid"}
    no_figures |= {"class_kappa", "verdicts", "disputed", "curve"}

    def keys(node):
        for key, child in node.items():
            if isinstance(child, dict) and key not in no_figures:
                yield from keys(child)
            elif isinstance(child, int | float) and key not in {"format_version", "threshold"}:
                yield key

    runs = [example("report"), example("masks"), example("aiag"), random_run(UNITS)]
    found = {f"metric.{key}" for results in runs for key in keys(results.document)}
    assert found - set(sentences("en")) == set()


@pytest.mark.parametrize("language", ["zh-TW", "zh-CN"])
def test_a_chinese_report_has_none_of_our_english_words(project, language):
    project.write("labels.csv", "id,label,批\n1,良,甲\n2,裂,\n3,坑,乙\n4,良,\n5,良,丙\n")
    project.write("scores.csv", "id,score\n1,0.9\n2,0.1\n3,0.5\n4,0.1\n")
    banded = project.evaluate(
        f"language: {language}\nclasses: {{good: 良}}\nslices: [批]\n"
        "labels: {path: labels.csv, where: {id: [1, 2, 3, 4]}}\n"
        "predictions: {path: scores.csv, score: score, threshold: 0.8, review_threshold: 0.4}"
    )
    for results in (banded, example("boxes", f"language={language}")):
        text = re.sub(r"\w+[._]\w+", "", visible(results))
        assert re.findall(r"\b(?:reject|review|background|blank|class|n/a|where)\b", text) == []


@pytest.mark.parametrize(
    ("language", "ambiguous"), [("zh-TW", "誤判|以單位"), ("zh-CN", "误判|按单位")]
)
def test_no_chinese_term_means_two_things(language, ambiguous):
    assert [text for text in sentences(language).values() if re.search(ambiguous, text)] == []


@pytest.mark.parametrize(
    ("language", "expected", "absent"),
    [
        ("zh-TW", ["過殺率", "漏殺率"], ["Overkill rate", "过杀率"]),
        ("zh-CN", ["过杀率", "漏杀率"], ["Overkill rate", "過殺率"]),
        ("[zh-TW, en]", ["過殺率", "Overkill rate", "合格", "PASS"], ["过杀率"]),
    ],
)
def test_languages(text_of, language, expected, absent):
    text = text_of(example("report", f"language={language}"))
    assert [word for word in expected + absent if word in text] == expected


def test_the_terminal_gives_the_verdict_in_chinese(project):
    project.write("model.onnx", "weights")
    gates = "gates: {missed: {max: 1}, overkilled: {max: 1}}"
    project.files().config(f"language: zh-CN\nartifacts: [model.onnx]\n{gates}")
    verify = ("verify", "reports/approved.json", "model.onnx", "--language", "zh-CN")
    for command in (("run", "config.yaml"), ("gate", "config.yaml"), verify):
        done = project.cli(*command)
        assert (done.exit_code, "合格" in done.stdout, "PASS" in done.stdout) == (0, True, False)


def test_the_plants_own_words_for_good_give_no_empty_rows(project):
    samples = (("OK,通过", 20), ("误报,NG", 3), ("短路,NG", 5))
    classes = "classes: {good: [OK, 误报, 通过], defects: [短路, 开路], reject: NG}"
    project.samples("label,prediction", *samples).config(classes)
    for text in (project.cli("run", "config.yaml").stdout, project.output("report.md")):
        assert "(0/0)" not in text
        assert "no sample of these defects: 开路." in text
        assert "rejected every sample of these good classes: 误报." in text
