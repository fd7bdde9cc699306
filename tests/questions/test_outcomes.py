"""The page converts a table that only says how each decision turned out."""

from pathlib import Path

from killgate.api.setup import understand

from .support import RIGHT, SAMPLES, counts, open_names, page_form, table
from .test_regions import PHOTO

BY_OUTCOME = {"labels.class": "$outcome", "outcome.column": "outcome"}
FOUR_WORDS = {
    f"outcome.meaning.{word}": meaning
    for word, meaning in {"tn": "OK/OK", "fp": "OK/NG", "fn": "NG/OK", "tp": "NG/NG"}.items()
}


def word(bad, said):
    return [["TN", "FP"], ["FN", "TP"]][bad][said]


def test_one_column_of_outcomes(project):
    sheet = table("sn,outcome", lambda n, bad, said, **_: f"s{n},{word(bad, said)}")
    assert len(open_names(page_form(project, sheet, BY_OUTCOME))) == 2
    results = understand(page_form(project, sheet, BY_OUTCOME | FOUR_WORDS)).results
    assert counts(results) == RIGHT
    assert sorted(results.mistakes["id"]) == ["s7", "s8", "s9"]


def test_a_count_for_each_outcome(project):
    sheet = "outcome,count\nTN,6\nFP,1\nFN,2\nTP,3\n"
    form = page_form(project, sheet, BY_OUTCOME | FOUR_WORDS | {"layout": "counts"})
    assert counts(understand(form).results) == RIGHT


def test_a_decision_and_whether_it_was_right(project):
    sheet = table(
        "sn,label,outcome", lambda n, bad, said, answer, **_: f"s{n},{answer},{'NY'[bad == said]}"
    )
    meanings = {"ok/y": "OK/OK", "ng/n": "OK/NG", "ok/n": "NG/OK", "ng/y": "NG/NG", "ok/": "/OK"}
    answers = BY_OUTCOME | {"outcome.decision": "label"}
    answers |= {f"outcome.meaning.{case}": meaning for case, meaning in meanings.items()}
    assert counts(understand(page_form(project, sheet, answers)).results) == RIGHT
    # A part that nobody checked doesn't become good.
    assert open_names(page_form(project, sheet + "s0,OK,\n", answers)) == ["labels.missing"]


FOLDERS = {
    f"shots/{[['OK', '过杀'], ['漏检', 'NG']][bad][said]}/{n}.png": PHOTO
    for n, (bad, said) in enumerate(SAMPLES)
}


def test_images_that_are_sorted_by_outcome(project):
    for name, content in FOLDERS.items():
        project.write(name, content)
    answers = {
        "labels.format": "folder",
        "outcome.meaning.ok": "OK/OK",
        "outcome.meaning.ng": "NG/NG",
    }
    results = understand(page_form(project, "", answers, "shots")).results
    assert counts(results) == RIGHT
    results.write()
    assert (
        Path(results.config.output, "report.html").read_text("utf-8").count("data:image/jpeg") == 3
    )


def test_one_folder_read_in_two_ways_is_no_perfect_model(project):
    for name, content in FOLDERS.items():
        project.write(name, content)
    error = project.error(
        "labels: {path: shots}\n"
        "predictions: {path: shots, class: {column: id, pattern: '([^/]+)/[^/]+$'}}\n"
        "classes: {good: [OK, 过杀], defects: [NG, 漏检]}\n"
        "gates: {miss_kill_rate: {max: 1%}}"
    )
    assert "model_is_perfect" in error
