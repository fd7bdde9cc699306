"""The page converts a table that only says how each decision turned out."""

from killgate.api.setup import understand

from .support import RIGHT, counts, open_names, page_form, table

BY_OUTCOME = {"labels.class": "$outcome", "outcome.column": "outcome"}
FOUR_WORDS = {
    f"outcome.meaning.{word}": meaning
    for word, meaning in {"tn": "OK/OK", "fp": "OK/NG", "fn": "NG/OK", "tp": "NG/NG"}.items()
}


def word(bad, said):
    return [["TN", "FP"], ["FN", "TP"]][bad][said]


def test_one_column_of_outcomes(project):
    sheet = table("sn,outcome", lambda n, bad, said, **_: f"s{n},{word(bad, said)}")
    assert len(open_names(page_form(project, sheet, BY_OUTCOME))) == 4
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
