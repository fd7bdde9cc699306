"""Each rule of evidence: the accident that it stops, and the honest run that it lets through."""

import pytest
from scipy.stats import beta, fisher_exact

import killgate
from killgate.evidence.shares import Share, differ_over_twofold, differ_significantly

from .support import labelled

MISSES = "gates: {miss_kill_rate: {max: 2%, confidence: 95%}}"
BOTH = "gates: {miss_kill_rate: {max: 2%}, overkill_rate: {max: 5%}}"
ONE_FILE = "labels: {path: run.csv%s}\npredictions: {path: run.csv%s}"


class TestClasses:
    def test_a_gated_run_names_its_defects_and_the_line_to_paste_works(self, project):
        labelled(project, ("OK,OK", 5), ("crack,crack", 9), ("0.5 mm,OK", 1))
        assert project.evaluate()["missed"] == 1
        said = project.error("gates: {classes: {crack: {missed: {max: 0}}}}")
        assert "'0.5 mm' (1), 'crack' (9)" in said
        listed = f"classes:\n  good: OK\n  {said.splitlines()[-1].strip()}\n"
        assert project.evaluate(listed + BOTH).verdict == "fail"

    def test_a_sole_defect_and_those_that_names_has_need_no_list(self, project):
        assert labelled(project, ("OK,OK", 5), ("NG,NG", 5)).evaluate(BOTH).verdict == "pass"
        names = "labels: {path: labels.csv, names: {0: OK, 1: pit, 2: dent}}\n"
        groups = [("0,OK", 5), ("1,pit", 1), ("2,dent", 1)]
        assert labelled(project, *groups).evaluate(names + BOTH).verdict == "pass"
        assert "'9' (1)" in labelled(project, *groups, ("9,pit", 1)).error(names + BOTH)

    @pytest.mark.parametrize("word", ["PASS", "良品", "-1", "?", "OK.", "O K", "No-Defect", "待判"])
    def test_a_word_for_good_or_unknown_is_no_defect_unless_listed(self, project, word):
        labelled(project, ("OK,OK", 5), (f"{word},NG", 1), ("NG,NG", 1))
        said = project.error()
        assert repr(word) in said and said.endswith("defects: [NG]")
        assert project.evaluate(f"classes: {{good: OK, defects: [NG, '{word}']}}")["defective"] == 2

    @pytest.mark.parametrize("word", ["0", "1", "NA", "None", "null"])
    def test_other_short_words_stay_classes(self, project, word):
        assert labelled(project, ("OK,OK", 1), (f"{word},OK", 1)).evaluate()["missed"] == 1

    def test_a_names_list_does_not_make_a_good_word_a_defect(self, project):
        labelled(project, ("0,OK", 5), ("1,NG", 5), ("2,NG", 3))
        assert "'normal'" in project.error("labels: {path: labels.csv, names: [OK, NG, normal]}")

    def test_an_unknown_label_is_not_offered_to_the_good_classes(self, project):
        labelled(project, ("NG,NG", 5), ("OK,OK", 1), ("pending,OK", 90))
        said = project.error("classes: {good: OK, defects: NG}")
        assert "estimate" in said and "add it to" not in said

    def test_the_audit_counts_the_defects_that_names_makes_good(self, project):
        labelled(project, ("0,OK", 2), ("scratch,OK", 3), ("pit,pit", 1))
        results = project.evaluate("labels: {path: labels.csv, names: {0: OK, scratch: OK}}")
        assert results["audit"]["renamed_to_good"] == {"scratch": 3}


class TestSources:
    @pytest.mark.parametrize(
        ("pattern", "refused"), [("(.*)", True), (r"(.*)\.png", True), ("([^/]+)$", False)]
    )
    def test_two_folders_must_be_able_to_disagree(self, project, pattern, refused):
        for name in ("test/OK/a", "test/NG/b", "maps/OK/a", "maps/NG/b"):
            project.write(f"{name}.png", "")
        key = f"id: {{column: id, pattern: '{pattern}'}}"
        config = f"labels: {{path: test, {key}}}\npredictions: {{path: maps, {key}}}"
        if refused:
            assert "would always have the same class" in project.error(config)
        else:
            assert project.evaluate(config)["samples"] == 2

    def test_the_baseline_must_differ_from_the_candidate(self, project):
        project.samples("label,prediction,score", ("OK,OK,0.1", 2), ("NG,NG,0.55", 1))
        for keys in (
            "",
            ", score: score",
            ", missing: pass",
            ", names: {pass: OK}",
            ", score: score, higher_is: good",
            ", class: PREDICTION",
            ", where: {id: '*'}",
        ):
            assert "same as the new model" in project.error(
                f"baseline: {{path: ./predictions.csv{keys}}}"
            )
        other = "baseline: {path: predictions.csv, score: score, threshold: 0.6}"
        assert project.evaluate(other)["change"]["misses_fixed"] == 1

    def test_a_copy_of_the_labels_is_no_model(self, project):
        project.files("id,label\na,OK\nb,NG\n", "id,label\na,OK\nb,NG\n")
        assert "score 100%" in project.error("predictions: {path: predictions.csv, class: label}")

    def test_defect_columns_that_are_the_labels_own(self, project):
        project.write("run.csv", "crack,pit\n1,0\n0,0\n")
        columns = ", defect_columns: [crack, pit]"
        assert "score 100%" in project.error(ONE_FILE % (columns, columns))


class TestSamplesWithoutALabel:
    AUDIT = (("NG,NG", 360), ("OK,NG", 392), ("OK,OK", 499), ("NG,OK", 1), ("-,OK", 9000))

    def test_where_on_the_labels_leaves_every_input(self, project):
        project.files(
            "id,label,split\na,OK,test\nb,NG,test\nc,NG,val\n",
            "id,prediction\na,OK\nb,OK\nc,crashed\n",
        )
        project.write("all.txt", "a\nb\nc\n")
        results = project.evaluate(
            "labels: {path: labels.csv, where: {split: test}}\ninspected: all.txt"
        )
        assert (results["samples"], results["audit"]["left_out_by_where"]["predictions"]) == (2, 1)
        assert "'vla'" in project.error("labels: {path: labels.csv, where: {split: [test, vla]}}")

    @pytest.mark.parametrize("theirs", ["", ", where: {checked: y}"])
    def test_no_where_hides_a_blank_label(self, project, theirs):
        project.write("run.csv", "id,label,prediction,checked\na,NG,NG,y\nb,OK,OK,y\nc,,OK,n\n")
        assert "missing from labels" in project.error(ONE_FILE % (", where: {checked: y}", theirs))
        ignored = project.evaluate(ONE_FILE % (", where: {label: '*'}, missing: ignore", theirs))
        assert ignored["audit"]["missing_labels"] == 1

    @pytest.mark.parametrize("missing", ["error", "ignore", "good"])
    def test_labels_that_the_verdict_chose_lead_to_an_estimate(self, project, missing):
        said = labelled(project, *self.AUDIT).error(
            f"labels: {{path: labels.csv, missing: {missing}}}"
        )
        assert (
            "labels.missing: estimate" in said
            and "only if the model's verdict was not used to choose the labelled" in said.lower()
        )

    def test_a_threshold_by_a_slice_of_the_labels_does_not_hide_the_choice(self, project):
        groups = [("NG,a,0.9", 90), ("OK,a,0.1", 10), ("-,a,0.1", 900)]
        assert "decided which samples were labelled" in labelled(
            project, *groups, header="label,lot,score"
        ).error(
            "labels: {path: labels.csv, missing: ignore}\nslices: lot\n"
            "predictions: {path: predictions.csv, score: score, threshold: {by: lot, values: {a: 0.5}}}"
        )

    def test_good_rows_count_before_where(self, project):
        project.files("id,label,kind\nb,OK,false call\nd,NG,real\n")
        assert "list good parts too" in project.error(
            "labels: {path: labels.csv, missing: good, where: {kind: real}}"
        )

    def test_independent_labels_still_need_a_cap(self, project):
        labels = "labels: {path: labels.csv, missing: ignore, independent: true}\n"
        assert "missing_labels" in labelled(project, *self.AUDIT).error(labels + MISSES)
        capped = "gates: {missed: {max: 1}, audit: {missing_labels: {max: %d}}}"
        assert [project.evaluate(labels + capped % n).verdict for n in (8999, 9000)] == [
            "fail",
            "pass",
        ]

    @pytest.mark.parametrize(
        "shares", [(9, 10, 1, 12), (8, 10, 1, 12), (500, 1000, 250, 1000), (501, 1000, 250, 1000)]
    )
    def test_shares_differ_as_fisher_says(self, shares):
        a, n, b, m = shares
        expected = a / n > 2 * b / m and fisher_exact([[a, n - a], [b, m - b]]).pvalue < 0.001
        for pair in ((Share(a, n), Share(b, m)), (Share(b, m), Share(a, n))):
            assert (differ_over_twofold(*pair) and differ_significantly(*pair)) == expected

    def test_a_baseline_that_is_cut_short_needs_a_cap(self, project):
        project.files().write("old.csv", "id,prediction\na,OK\n")
        assert "missing_baseline" in project.error(
            f"baseline: {{path: old.csv, missing: reject}}\n{BOTH}"
        )


class TestNothingToCompare:
    @pytest.mark.parametrize(
        ("matrix", "gates", "doubt"),
        [
            ([[0, 392], [0, 360]], {"miss_kill_rate": {"max": "2%"}}, "nothing_passed"),
            ([[0, 392], [0, 360]], {"classes": {1: {"f1": {"min": 0.5}}}}, "nothing_passed"),
            ([[0, 392], [0, 360]], {"defective": {"min": 5}}, None),
            ([[300, 0], [4, 0]], {"overkilled": {"max": 0}}, "nothing_stopped"),
            ([[300, 0], [4, 0]], {"accuracy": {"min": 0.9}}, "nothing_stopped"),
            ([[0, 0], [0, 30]], {"missed": {"max": 0}}, None),
            ([[30, 0], [0, 0]], {"overkilled": {"max": 0}}, None),
        ],
    )
    def test_one_verdict_for_all_shows_nothing(self, matrix, gates, doubt):
        [gate] = killgate.from_counts(matrix, good=0, gates=gates)["gates"]
        assert (gate["status"], gate["doubt"]) == ("inconclusive" if doubt else "pass", doubt)

    def test_a_limit_that_is_broken_still_fails(self):
        gates = {"overkill_rate": {"max": "5%"}}
        assert killgate.from_counts([[0, 9], [0, 9]], good=0, gates=gates).verdict == "fail"

    @pytest.mark.parametrize(("good", "verdict"), [(29, "pass"), (30, "inconclusive")])
    def test_one_lot_that_lists_only_rejects(self, project, good, verdict):
        groups = [("OK,a,OK", 9), ("NG,a,NG", 9), ("OK,b,NG", good), ("NG,b,NG", 9)]
        project.samples("label,lot,prediction", *groups)
        assert (
            project.evaluate(
                "slices: lot\ngates: {slices: {lot: {'*': {missed: {max: 0}}}}}"
            ).verdict
            == verdict
        )

    def test_a_slice_that_the_model_measures_can_hold_no_miss(self, project):
        project.files(predictions="id,prediction,length\na,OK,0\nb,OK,0\nc,OK,0\nd,NG,0.9\n")
        size = "slices: {size: {column: length, bins: [0.5]}}\n"
        size += "assume: {sizes_are_measured: The gauge measures them}\n"
        results = project.evaluate(size + "gates: {slices: {size: {'>=0.5': {missed: {max: 0}}}}}")
        assert results.verdict == "inconclusive"


class TestSkipping:
    def verdict(self, project, limits, *lots):
        """Each small lot has so many defects, of which so many were missed."""
        groups = [("OK,big,OK", 5), ("NG,big,NG", 40)]
        for name, (size, missed) in enumerate(lots):
            groups += [(f"NG,{name},OK", missed), (f"NG,{name},NG", size - missed)]
        project.samples("label,lot,prediction", *groups)
        return project.evaluate(
            f"slices: lot\ngates: {{slices: {{lot: {{'*': {limits}}}}}}}"
        ).verdict

    def test_a_count_over_its_limit_fails(self, project):
        assert self.verdict(project, "{missed: {max: 0, skip_below: 30}}", (1, 1)) == "fail"
        assert self.verdict(project, "{missed: {max: 1, skip_below: 30}}", (1, 1)) == "pass"

    @pytest.mark.parametrize("others", [0, 1, 2, 5])
    def test_a_rate_fails_if_its_favourable_bound_does(self, project, others):
        proved = beta.ppf(0.001 / (1 + others), 2, 1) > 0.02
        lots = [(2, 2), *[(3, 0)] * others]
        verdict = self.verdict(project, "{miss_kill_rate: {max: 2%, skip_below: 30}}", *lots)
        assert verdict == ("fail" if proved else "pass")

    def test_proof_that_is_spread_over_small_lots_fails(self, project):
        assert (
            self.verdict(project, "{miss_kill_rate: {max: 2%, skip_below: 30}}", *[(1, 1)] * 30)
            == "fail"
        )


class TestValues:
    def test_slice_values_are_compared_like_classes(self, project):
        groups = [("OK,Top,0.1", 5), ("NG,ｔｏｐ ,0.4", 1), ("NG,1.0,0.8", 1), ("OK,1,0.6", 1)]
        results = project.samples("label,camera,score", *groups).evaluate(
            "predictions: {path: predictions.csv, score: score, threshold: {by: camera, values: {TOP: 0.5, 1: 0.7}}}\n"
            "slices: camera\ngates: {slices: {camera: {top: {missed: {max: 0}}}}}"
        )
        assert results.slices["camera"]["samples"].to_dict() == {"1": 2, "Top": 6}
        assert (results.verdict, results["overkilled"]) == ("fail", 0)

    @pytest.mark.parametrize("value", ["", "#N/A", "L-2"])
    def test_a_gate_on_one_value_does_not_overlook_its_misspelt_rows(self, project, value):
        project.samples(
            "label,lot,prediction", ("OK,L2,OK", 5), ("NG,L2,NG", 1), (f"NG,{value},OK", 3)
        )
        assert "3 mistakes" in project.error(
            "slices: lot\ngates: {slices: {lot: {L2: {missed: {max: 0}}}}}"
        )

    def test_a_slice_from_logs_must_reach_every_sample(self, project):
        project.files("id,label,line\na,NG,A\n", "id,prediction,line\na,NG,A\nb,NG,A\n")
        project.write("all.txt", "a\nb\nc\n")
        said = project.error(
            "labels: {path: labels.csv, missing: good}\npredictions: {path: predictions.csv, missing: pass}\n"
            "inspected: all.txt\nslices: line"
        )
        assert "slices.line: killgate found 1 sample" in said and "attributes" in said

    def test_probabilities_sum_to_one_unless_all_are_good(self, project):
        project.files("id,label\na,OK\nb,dent\n", "id,p0,p1\na,0.9,0.05\nb,0.02,0.01\n")
        model = "predictions: {path: predictions.csv, probabilities: {%s}, threshold: 0.5}"
        said = project.error(model % "OK: p0, dent: p1")
        assert "1 row with probabilities that don't sum to 1" in said and "line 3" in said
        assert project.evaluate(model % "OK: p0")["accuracy"] == 1

    @pytest.mark.parametrize("error", ["#N/A", " #REF! ", "#DIV/0!"])
    def test_a_spreadsheets_error_is_a_blank(self, project, error):
        project.samples("label,serial,prediction", ("OK,#12,OK", 1), (f"NG,{error},OK", 2))
        assert "2 rows with a blank unit" in project.error("unit: serial")
        assert "a blank class" in project.samples("label,prediction", (f"{error},OK", 1)).error()

    @pytest.mark.parametrize("sign", [1, -1])
    def test_a_score_on_a_threshold(self, project, sign):
        project.samples(
            "label,score",
            *(
                (f"{label},{sign * n}", 1)
                for label, n in [("OK", 1), ("NG", 2), ("NG", 3), ("NG", 4)]
            ),
        )
        keys = f"score: score, review_threshold: {2 * sign}, threshold: {3 * sign}"
        keys += ", higher_is: good" * (sign < 0)
        found = [
            project.evaluate(
                f"predictions: {{path: predictions.csv, {keys}, at_threshold: {side}}}"
            )
            for side in ("reject", "pass")
        ]
        assert [(r["missed"], r["reviewed"], r["audit"]["at_threshold"]) for r in found] == [
            (0, 1, 2),
            (1, 1, 2),
        ]

    def test_gates_under_metadata_and_values_left_open(self, project):
        assert "line 3: metadata.gates" in project.files().error(
            "metadata:\n  model: v2\n  gates: {missed: {max: 0}}"
        )
        assert "classes.defects: This value has not been chosen yet" in project.error(
            "classes: {good: OK, defects: [NG, '???']}"
        )


@pytest.mark.parametrize("word", ["PASS", "OK.", "良好"])
def test_good_rows_are_seen_under_a_word_that_where_drops(project, word):
    project.samples("label,prediction", ("NG,NG", 8), (f"{word},NG", 2))
    assert "list good parts too" in project.error(
        "labels: {path: labels.csv, missing: good, where: {label: NG}}"
    )


@pytest.mark.parametrize(
    ("blank", "gates", "refused"),
    [
        ("NG,,OK", "x: {missed: {max: 0}}", True),
        ("NG,,OK", "x: {classes: {'*': {missed: {max: 0}}}}", True),
        ("NG,,OK", "x: {defect_recall: {min: 90%}}", True),
        ("NG,,OK", "x: {missed: {max: 0}}, '*': {samples: {min: 1}}", True),
        ("NG,,OK", "x: {missed: {max: 0}}, '*': {missed: {max: 1}}", False),
        ("NG,,OK", "x: {samples: {min: 1}}", False),
        ("OK,,NG", "x: {missed: {max: 0}}", False),
    ],
)
def test_a_blank_slice_value_may_hide_only_what_the_gate_does_not_count(
    project, blank, gates, refused
):
    project.samples("label,lot,prediction", ("OK,x,OK", 2), ("NG,x,NG", 2), (blank, 1))
    config = f"slices: [lot]\ngates: {{slices: {{lot: {{{gates}}}}}}}"
    if refused:
        assert "may really belong to" in project.error(config)
    else:
        assert project.evaluate(config).verdict == "pass"


def test_a_small_member_that_fails_can_be_waived(project):
    project.samples("label,lot,prediction", ("OK,x,OK", 2), ("NG,x,NG", 1), ("NG,x,OK", 1))
    waiver = "{max: 1, by: QA, reason: trial, until: '2999-01-01'}"
    gate = f"missed: {{max: 0, skip_below: 30, waiver: {waiver}}}"
    assert (
        project.evaluate(f"slices: [lot]\ngates: {{slices: {{lot: {{x: {{{gate}}}}}}}}}").verdict
        == "waived"
    )


def test_good_parts_with_no_size_leave_no_doubt_about_the_bins(project):
    project.samples("label,length,prediction", ("OK,,OK", 2), ("NG,0.1,NG", 1), ("NG,0.9,NG", 1))
    config = "slices: {size: {column: length, bins: [0.5]}}\ngates: {slices: {size: {'*': {missed: {max: 0}}}}}"
    assert project.evaluate(config).verdict == "pass"


@pytest.mark.parametrize("values", ["[a, A]", "[a, '*']"])
def test_a_value_of_where_that_another_covers_is_matched(project, values):
    project.samples("label,lot,prediction", ("OK,a,OK", 2), ("NG,a,NG", 1))
    assert (
        project.evaluate(f"labels: {{path: labels.csv, where: {{lot: {values}}}}}")["samples"] == 3
    )


def test_one_is_no_misspelling_of_minus_one(project):
    project.samples("label,prediction", ("-1,-1", 2), ("1,1", 1))
    assert project.evaluate("classes: {good: [-1]}")["defective"] == 1


@pytest.mark.parametrize(("rejects", "verdict"), [(3, "pass"), (30, "inconclusive")])
def test_a_lot_that_lists_only_rejects_is_not_skipped(project, rejects, verdict):
    groups = [("OK,a,OK", 9), ("NG,a,NG", 20), ("OK,b,NG", rejects), ("NG,b,NG", 2)]
    project.samples("label,lot,prediction", *groups)
    gates = "gates: {slices: {lot: {'*': {miss_kill_rate: {max: 1%, skip_below: 20}}}}}"
    assert project.evaluate(f"slices: [lot]\n{gates}").verdict == verdict
