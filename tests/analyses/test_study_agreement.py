"""Whether the appraisers agree on the classes, with labels and without."""

import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

import killgate

from ..support import ONE_TABLE
from .support import save

CLASSES = ["OK", "crack", "dent"]
TRIALS = ["first", "second", "again"]
NO_LABELS = """labels: ~
predictions: {path: run.csv, id: part}
classes: {good: OK, defects: [crack, dent]}
study: {appraiser: who, columns: [first, second, again]}
"""
LABELLED = NO_LABELS.replace("~", "{path: run.csv, id: part}")


def sheet(seed=0, slips=0.15):
    """A row for each part and appraiser."""
    rng = np.random.default_rng(seed)
    rows = [
        (f"p{part}", who, label, *np.where(rng.random(3) < slips, rng.choice(CLASSES, 3), label))
        for part, label in enumerate(rng.choice(CLASSES, 25))
        for who in "ABC"
    ]
    return pd.DataFrame(rows, columns=["part", "who", "label", *TRIALS])


def by_part(table):
    """A row for each part, and a column for each trial and appraiser."""
    return table.pivot(index="part", columns="who", values=TRIALS)


def expected_kappa(decisions):
    return pytest.approx(fleiss_kappa(aggregate_raters(decisions.to_numpy(str))[0]))


@pytest.mark.parametrize(("seed", "config"), [(0, NO_LABELS), (1, NO_LABELS), (2, LABELLED)])
def test_the_kappas_are_those_of_statsmodels_and_scikit_learn(project, seed, config):
    table = sheet(seed)
    study = save(project, table.sample(frac=1, random_state=seed)).evaluate(config)["study"]
    wide = by_part(table)
    own = {who: wide.xs(who, axis=1, level="who") for who in "ABC"}
    assert study["fleiss_kappa"] == expected_kappa(wide)
    for who in "ABC":
        assert study["appraisers"][who]["fleiss_kappa"] == expected_kappa(own[who])
    for name in CLASSES:
        given = wide == name
        assert study["classes"][name] == {
            "decisions": given.sum().sum(),
            "parts": given.any(axis=1).sum(),
            "disputed_parts": (given.any(axis=1) & ~given.all(axis=1)).sum(),
            "fleiss_kappa": expected_kappa(given),
        }
    a, c = (own[who].to_numpy(str).ravel() for who in "AC")
    assert study["class_kappa"]["C"]["A"] == pytest.approx(cohen_kappa_score(a, c))
    pair = study["pairs"][1]
    assert (pair["appraisers"], pair["other_class"]) == (["A", "C"], (a != c).sum())
    assert pair["other_verdict"] == ((a == "OK") != (c == "OK")).sum()
    for mix_up in pair["mix_ups"]:
        first, second = mix_up["classes"]
        assert mix_up["count"] == ((a == first) & (c == second)).sum()
    disputed = wide.index[wide.nunique(axis=1) > 1]
    assert {part["id"] for part in study["disputed"]["parts"]} == set(disputed)


class TestWithoutLabels:
    def test_what_needs_a_reference_is_null(self, project):
        table = sheet()
        results = save(project, table).evaluate(NO_LABELS + "slices: [who]")
        study = results["study"]
        for block in (results.document, study["appraisers"]["A"], results["slices"]["who"]["A"]):
            numbers = {key for key, value in block.items() if isinstance(value, int | float)}
            assert numbers <= {
                *("samples", "reviewed", "review_rate", "reject_rate", "format_version"),
                *("parts", "agreement", "fleiss_kappa"),
            }
        assert (study["effectiveness"], study["defective_parts"]) == (None, None)
        assert results["reject_rate"] == pytest.approx((table[TRIALS] != "OK").to_numpy().mean())

    def test_every_decision_on_a_disputed_part_is_listed(self, project):
        table = sheet()
        table["part"] = "=" + table["part"]
        results = save(project, table).evaluate(NO_LABELS)
        listed = killgate.load(results.write()).mistakes
        every = table.melt(["part", "who"], TRIALS)
        disputed = every[every.groupby("part")["value"].transform("nunique") > 1]
        columns = ["id", "appraiser", "trial", "prediction"]
        assert sorted(listed[columns].to_numpy().tolist()) == sorted(disputed.to_numpy().tolist())
        assert "\n'=p" in project.output("mistakes.csv")

    @pytest.mark.parametrize(
        ("always", "verdict"), [(None, "pass"), ("OK", "inconclusive"), ("dent", "inconclusive")]
    )
    def test_one_verdict_for_every_part_shows_nothing(self, project, always, verdict):
        table = sheet(slips=0)
        if always:
            table.loc[table["who"] == "B", TRIALS] = always
        gates = "gates: {study: {appraisers: {'*': {agreement: {min: 90%}}}}}"
        results = save(project, table).evaluate(NO_LABELS + gates)
        assert {gate["status"] for gate in results["gates"]} == {verdict}
        assert killgate.load(results.write()).verdict == verdict
        assert project.cli("gate", "config.yaml").exit_code == (1 if always else 0)

    @pytest.mark.parametrize(
        "gate",
        [
            "{effectiveness: {min: 90%}}",
            "{appraisers: {'*': {missed: {max: 0}}}}",
            "{appraisers: {A: {classes: {'*': {missed: {max: 0}}}}}}",
        ],
    )
    def test_a_gate_that_needs_a_reference_never_passes(self, project, gate):
        results = save(project, sheet(slips=0)).evaluate(NO_LABELS + f"gates: {{study: {gate}}}")
        assert results.verdict == "inconclusive"

    def test_a_listed_part_that_nobody_judged_is_refused(self, project):
        table = sheet()
        save(project, table).write("all.txt", "\n".join([*table["part"].unique(), "hard"]))
        assert "missing from predictions" in project.error(NO_LABELS + "inspected: all.txt")

    def test_another_word_for_good_is_not_taken_for_a_defect(self, project):
        config = NO_LABELS.replace(", defects: [crack, dent]", "")
        said = save(project, sheet().replace("dent", "PASS")).error(config)
        assert "predictions: 'PASS' would count as a defect" in said

    def test_review_and_a_reject_with_no_type_are_classes_of_their_own(self, project):
        table = sheet()
        table.loc[table["who"] == "C", "first"] = table["first"].replace("crack", "NG")
        table.loc[table["who"] == "B", "again"] = table["again"].replace("dent", "unsure")
        config = NO_LABELS.replace("defects: [crack, dent]", "reject: NG, review: unsure")
        study = save(project, table).evaluate(config)["study"]
        assert list(study["classes"]) == [*CLASSES, "NG", "unsure"]
        assert study["fleiss_kappa"] == expected_kappa(by_part(table))

    def test_scores_from_a_data_frame(self, project):
        scores = pd.DataFrame({"id": list("aabbcc"), "score": [0.1, 0.2, 0.9, 0.4, 0.8, 0.9]})
        config = {
            "predictions": {"score": "score", "threshold": 0.5},
            "classes": {"good": "OK"},
            "study": {},
        }
        results = killgate.evaluate(config, predictions=scores)
        assert results["study"]["agreement"] == pytest.approx(2 / 3)
        results.write()
        assert "reject ×1, OK ×1" in project.output("report.md")
        assert list(results.mistakes["id"]) == ["b", "b"]

    def test_a_second_run_replaces_the_empty_plots_of_the_first(self, project):
        save(project, sheet()).evaluate(NO_LABELS).write()
        assert project.output("plots/confusion.json") == []
        project.evaluate(LABELLED).write()
        assert len(project.output("plots/kill_rates.json")) == len(CLASSES)

    def test_only_a_study_can_do_without_labels(self, project):
        assert "labels: This key is required" in project.files().error("labels: ~")


class TestLayouts:
    def test_trials_in_columns_are_the_same_as_trials_in_rows(self, project):
        table = sheet()
        wide = save(project, table).evaluate(LABELLED)["study"]
        long = table.melt(["part", "who", "label"], TRIALS, value_name="prediction")
        config = LABELLED.replace(", columns: [first, second, again]", "")
        in_rows = save(project, long).evaluate(config)["study"]
        assert wide["grid"].pop("trials") == TRIALS
        assert in_rows["grid"].pop("trials") == ["1", "2", "3"]
        assert wide == in_rows

    def test_a_golden_sample_sheet_names_the_day(self, project):
        project.write("run.csv", "label,11/9,11/10\nOK,OK,OK\nNG,NG,OK\n")
        results = project.evaluate(
            ONE_TABLE + "study: {columns: [11/9, 11/10]}\ngates: {missed: {max: 0}}"
        )
        assert (results.verdict, list(results.mistakes["trial"])) == ("fail", ["11/10"])
        results.write()
        assert "| ▲ 11/10 |" in project.output("report.md")

    def test_an_unnamed_column_of_appraisers_is_noticed(self, project):
        save(project, sheet().rename(columns={"who": "operator", "part": "piece"}))
        config = "classes: {good: OK, defects: [crack, dent]}\nstudy: {columns: [first, second]}\n"
        said = project.error(ONE_TABLE + config + "gates: {missed: {max: 9}}")
        assert "study.appraiser: operator" in said

    @pytest.mark.parametrize(
        ("damage", "said"),
        [
            (lambda table: table.drop(index=1), "part p0, appraiser B, trial first"),
            (lambda table: pd.concat([table, table[:1]]), "3 decisions given twice"),
            (lambda table: table.assign(again=["", *table["again"][1:]]), "a blank class"),
        ],
    )
    def test_no_decision_is_left_out(self, project, damage, said):
        assert said in save(project, damage(sheet())).error(NO_LABELS)

    @pytest.mark.parametrize(
        ("study", "said"),
        [
            ("{trial: who, columns: [first, second]}", "can't be used together with trial"),
            ("{appraiser: who, columns: {A: [first]}}", "give a plain list"),
            ("{columns: [first, FIRST]}", "This key names the same column twice"),
            ("{columns: {A: [{colum: first}]}}", "study.columns.A.colum: This is an unknown key"),
            ("{columns: []}", "study.columns"),
        ],
    )
    def test_a_wrong_layout_is_named(self, project, study, said):
        assert said in project.error(f"study: {study}")


class TestReports:
    @pytest.fixture
    def mistyping(self, project):
        """C calls every crack a dent, and every dent a crack."""
        table = sheet(slips=0)
        swapped = table[TRIALS].replace({"crack": "dent", "dent": "crack"})
        table.loc[table["who"] == "C", TRIALS] = swapped
        return save(project, table)

    def test_an_inspector_who_mistypes_is_seen_and_marked(self, mistyping):
        gates = "gates: {study: {appraisers: {'*': {kappa: {min: 0.75}}}}}"
        results = mistyping.evaluate(LABELLED + gates)
        assert results["study"]["appraisers"]["C"]["verdict_kappa"] == 1
        assert results["study"]["fleiss_kappa"] < 0.75
        results.write()
        report = mistyping.output("report.md")
        assert "| ❌ C<br>" in report and "❌ A" not in report
        assert "crack (Reference) against dent (C)" in report
        assert "crack (A) against dent (C)" in report
        assert "C (Fail)" in repr(results)

    @pytest.mark.parametrize(
        ("rule", "pairs"), [("'*': {'*'", ["AB", "AC", "BC"]), ("C: {'*'", ["CA", "CB"])]
    )
    def test_each_pair_has_one_gate(self, mistyping, rule, pairs):
        gates = "gates: {study: {class_kappa: {" + rule + ": {min: 0.7}}}}}"
        results = mistyping.evaluate(NO_LABELS + gates)
        assert ["".join(gate["figure"][2:]) for gate in results["gates"]] == pairs
        results.write()
        assert "| ❌ A – C<br>" in mistyping.output("report.md")

    def test_no_output_has_a_pooled_rate_or_speaks_of_a_release(self, project):
        gates = "gates: {study: {appraisers: {'*': {effectiveness: {min: 10%}}}}}"
        save(project, sheet()).config(LABELLED + gates)
        commands = ["run config.yaml", "gate config.yaml", "compare reports reports"]
        printed = [project.cli(*command.split()).stdout for command in commands]
        results = project.output("results.json")
        assert results["verdict"] == "pass"
        pooled = f"{results['overkilled']}/{results['good']}"
        own = "{overkilled}/{good}".format(**results["study"]["appraisers"]["B"])
        pages = map(project.output, ["report.md", "report.html", "compare.html"])
        for text in [printed[0], printed[2], *pages]:
            assert own in text and pooled not in text
            assert "be released" not in text and "release report" not in text
        assert "The study passes" in printed[1]
        assert "Gauge study" in project.output("report.html")
