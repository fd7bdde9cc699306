"""Nothing leaves the count unnoticed."""

import pytest
from scipy.stats import fisher_exact

from .support import NO_MISS, assuming, without

FEW_OVERKILLS = "gates: {overkill_rate: {max: 5%}}"


def with_cap(said, config, limit):
    """The config with the gate that the error printed, at this limit."""
    gate = said.splitlines()[-1].strip().replace("max: 0", f"max: {limit}")
    return f"{config}\ngates:\n  missed: {{max: 0}}\n  {gate}"


class TestLogOfRejects:
    CUT = (("NG,NG", 5), ("OK,OK", 4), ("OK,-", 36))

    def test_an_accepted_row_suggests_that_the_log_was_cut_short(self, project):
        without(project, "predictions", "label,prediction", *self.CUT)
        config = f"predictions: {{path: predictions.csv, missing: pass}}\n{FEW_OVERKILLS}"
        error = project.error(config)
        assert "(4 rows of a good class)" in error and "it lacks 36 samples" in error
        assert project.evaluate(config + assuming("absent_means_accepted"))["good"] == 40
        assert (
            project.evaluate(config.replace("pass}", "pass, where: {prediction: NG}}"))["good"]
            == 40
        )

    def test_the_baseline_is_asked_too(self, project):
        project.files().write("old.csv", "id,prediction\na,OK\nd,NG\n")
        said = project.error(f"baseline: {{path: old.csv, missing: pass}}\n{NO_MISS}")
        assert "baseline.missing: pass" in said and "ignore" not in said

    def test_low_scores_and_a_whole_file_are_no_sign(self, project):
        without(project, "predictions", "label,score", ("NG,0.9", 5), ("OK,0.4", 4), ("OK,-", 36))
        keys = "predictions: {path: predictions.csv, missing: pass%s}\n"
        assert (
            project.evaluate(keys % ", score: score, threshold: 0.5" + FEW_OVERKILLS).verdict
            == "pass"
        )
        assert project.files().evaluate(keys % "" + NO_MISS).verdict == "fail"


class TestIgnoredPredictions:
    KEYS = "predictions: {path: predictions.csv, missing: ignore}"

    def test_they_leave_every_count_and_need_a_cap(self, project):
        groups = [("NG,a,NG", 3), ("OK,a,OK", 4), ("OK,a,NG", 1), ("OK,b,-", 6), ("NG,a,-", 1)]
        without(project, "predictions", "label,lot,prediction", *groups)
        config = f"{self.KEYS}\nslices: lot"
        said = project.error(f"{config}\n{NO_MISS}")
        assert "audit.missing_predictions" in said
        results = project.evaluate(with_cap(said, config, 7))
        assert (results.verdict, results["samples"], results["overkill_rate"]) == ("pass", 8, 0.2)
        assert list(results["slices"]["lot"]) == ["a"]
        assert project.evaluate(with_cap(said, config, 6)).verdict == "fail"

    @pytest.mark.parametrize(("defective", "good"), [(5, 10), (9, 10), (10, 10), (40, 0), (0, 200)])
    def test_they_may_not_be_the_defects(self, project, defective, good):
        groups = [("NG,NG", 60), ("OK,OK", 400), ("NG,-", defective), ("OK,-", good)]
        without(project, "predictions", "label,prediction", *groups)
        config = f"{self.KEYS}\ngates: {{missed: {{max: 0}}, audit: {{missing_predictions: {{max: 500}}}}}}"
        if (
            defective / 60 > good / 400
            and fisher_exact([[defective, 60], [good, 400]]).pvalue < 0.001
        ):
            assert f"{defective} of {60 + defective} defective" in project.error(config)
        else:
            assert project.evaluate(config).verdict == "pass"

    def test_the_baseline_does_not_take_it(self, project):
        assert "baseline.missing" in project.files().error(
            "baseline: {path: old.csv, missing: ignore}"
        )

    def test_no_prediction_at_all_is_an_error(self, project):
        project.files("id,label\na,OK\n", "id,prediction\nb,OK\n").write("all.txt", "a\nb\n")
        labels = "labels: {path: labels.csv, missing: ignore}\ninspected: all.txt\n"
        assert "No sample is left" in project.error(labels + self.KEYS)


@pytest.mark.parametrize("inspected", ["inspected: all.txt\n", ""])
def test_a_clean_lot_has_an_empty_defect_log(project, inspected):
    project.files("id,label\n").write("all.txt", "a\nb\nc\nd\n")
    config = f"{inspected}labels: {{path: labels.csv, missing: good}}\nclasses: {{good: OK, defects: NG}}\n"
    assert project.evaluate(config + "gates: {overkilled: {max: 2}}").verdict == "pass"
    assert project.evaluate(config + NO_MISS).verdict == "inconclusive"
    assert "no rows" in project.error()


class TestBlankCellsInWhere:
    GROUPS = (
        ("OK,test,A,OK", 1),
        ("NG,test,A,NG", 1),
        ("NG,,A,OK", 2),
        ("NG,,NULL,OK", 1),
        ("NG,,B,OK", 2),
        ("OK,val,A,OK", 1),
    )

    def config(self, project, where):
        project.samples("label,split,line,prediction", *self.GROUPS)
        return f"labels: {{path: labels.csv, where: {{{where}}}}}"

    def test_they_need_a_cap(self, project):
        config = self.config(project, "split: test, line: A")
        said = project.error(f"{config}\n{NO_MISS}")
        assert "leaves out 3 rows only because a cell is blank" in said
        assert project.evaluate(with_cap(said, config, 6)).verdict == "pass"

    @pytest.mark.parametrize(
        ("where", "verdict"), [("split: '*'", "pass"), ("split: [test, '']", "fail")]
    )
    def test_a_where_that_speaks_of_blanks_needs_none(self, project, where, verdict):
        assert project.evaluate(f"{self.config(project, where)}\n{NO_MISS}").verdict == verdict


@pytest.mark.parametrize("borderline", [2, 3])
def test_more_borderline_than_defective_samples_need_a_cap(project, borderline):
    project.samples("label,prediction", ("OK,OK", 9), ("NG,NG", 2), ("limit,OK", borderline))
    config = "classes: {good: OK, defects: NG, borderline: limit}"
    if borderline > 2:
        config = with_cap(project.error(f"{config}\n{NO_MISS}"), config, 3)
    else:
        config += f"\n{NO_MISS}"
    assert project.evaluate(config).verdict == "pass"


@pytest.mark.parametrize(("small", "needs_a_cap"), [(1, False), (2, True)])
def test_more_defects_under_the_size_than_over_it_need_a_cap(project, small, needs_a_cap):
    boxes = ["a,NG,0,0,50,50", *(f"{image},NG,0,0,2,2" for image in "bc"[:small])]
    project.files("\n".join(["id,label,x1,y1,x2,y2", *boxes]), "id,prediction\na,NG\nb,OK\nc,OK\n")
    project.write("all.txt", "a\nb\nc\n")
    config = "labels: {path: labels.csv, box: [x1, y1, x2, y2], min_length: 9}\ninspected: all.txt"
    if needs_a_cap:
        config = with_cap(project.error(f"{config}\n{NO_MISS}"), config, 2)
    else:
        config += f"\n{NO_MISS}"
    assert project.evaluate(config).verdict == "pass"


class TestSlices:
    BINS = "slices: {size: {column: length, bins: [0.5]}}\ngates: {slices: {size: {'>=0.5': {missed: {max: 0}}}}}"

    @pytest.mark.parametrize("size", ["0", "-1", "0.0"])
    def test_no_size_for_each_miss_looks_like_the_models_size(self, project, size):
        groups = [("OK,,OK", 5), ("NG,0.8,NG", 3), ("NG,0.2,NG", 1), (f"NG,{size},OK", 4)]
        project.samples("label,length,prediction", *groups)
        assert "these sizes seem to come from the model" in project.error(self.BINS)
        assert project.evaluate(self.BINS + assuming("sizes_are_measured")).verdict == "pass"

    @pytest.mark.parametrize("other", ["NG,0.1,OK", "NG,0,NG"])
    def test_one_sample_that_breaks_the_pattern_clears_it(self, project, other):
        groups = [("OK,,OK", 5), ("NG,0.8,NG", 3), ("NG,0,OK", 4), (other, 1)]
        assert (
            project.samples("label,length,prediction", *groups).evaluate(self.BINS).verdict
            == "pass"
        )

    @pytest.mark.parametrize(
        ("value", "is_blank"),
        [("NULL", True), ("n/a", True), ("-", True), ("?", True), ("none", False)],
    )
    def test_a_way_to_write_a_blank_may_hide_a_miss(self, project, value, is_blank):
        project.samples(
            "label,machine,prediction", ("OK,M1,OK", 5), ("NG,M1,NG", 5), (f"NG,{value},OK", 1)
        )
        config = "slices: [machine]\ngates: {slices: {machine: {M1: {missed: {max: 0}}}}}"
        if is_blank:
            assert "may really belong to" in project.error(config)
        else:
            assert project.evaluate(config).verdict == "pass"
