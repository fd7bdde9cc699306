"""A bad model must be able to fail."""

import pandas as pd
import pytest

import killgate

from .support import NO_MISS, assuming

BAD = (("OK,OK", 20), ("NG,NG", 6), ("NG,OK", 4))
SCORES = "id,score\na,0.1\nb,0.2\nc,0.9\nd,0.3\n"
NO_NEW_MISS = "gates: {change: {newly_missed: {max: 0}}}"


def scored(role, path, threshold):
    return f"{role}: {{path: {path}, score: score, threshold: {threshold}}}\n"


@pytest.mark.parametrize(
    ("gate", "side"),
    [
        ("miss_kill_rate: {min: 2%}", "max"),
        ("missed: {min: 1}", "max"),
        ("accuracy: {max: 98%}", "min"),
        ("classes: {'*': {recall: {max: 98%}}}", "min"),
        ("classes: {NG: {one_vs_rest: {fdr: {min: 1%}}}}", "max"),
        ("audit: {missing_labels: {min: 1}}", "max"),
        ("missed: {max: 9}, kappa: {max: 0.9, blocking: false}", "min"),
    ],
)
def test_a_limit_on_the_wrong_side_is_refused(project, gate, side):
    said = project.samples("label,prediction", *BAD).error(f"gates: {{{gate}}}")
    assert f"Write {side} in place of" in said


@pytest.mark.parametrize(
    ("gate", "verdict"),
    [
        ("miss_kill_rate: {min: 1%, max: 50%}", "pass"),
        ("defective: {max: 20}, good: {min: 20}", "pass"),
        ("miss_kill_rate: {min: 2%, blocking: false}", "ungated"),
    ],
)
def test_a_range_a_size_and_an_ungated_run_take_either_side(project, gate, verdict):
    assert (
        project.samples("label,prediction", *BAD).evaluate(f"gates: {{{gate}}}").verdict == verdict
    )


def test_a_model_that_rejects_nothing_has_not_shown_that_it_types_well():
    gates = {"mistyped": {"max": 0}}
    assert killgate.from_counts([[9, 0], [9, 0]], good=0, gates=gates).verdict == "inconclusive"


class TestBaseline:
    @pytest.fixture(autouse=True)
    def files(self, project):
        project.files(predictions=SCORES).write("old.csv", SCORES)

    def config(self, threshold, gates=NO_NEW_MISS):
        new, old = (
            scored("predictions", "predictions.csv", 0.5),
            scored("baseline", "old.csv", threshold),
        )
        return new + old + gates

    def test_one_that_accepts_everything_is_no_rival(self, project):
        assert "accepts every sample" in project.error(self.config(50))
        assert project.evaluate(self.config(50, "gates: {missed: {max: 1}}")).verdict == "pass"

    def test_one_that_rejects_everything_is_a_rival_for_the_misses_alone(self, project):
        overkills = "gates: {change: {newly_overkilled: {max: 0}}}"
        assert "rejects or reviews every sample" in project.error(self.config(0, overkills))
        assert project.evaluate(self.config(0)).verdict == "fail"

    @pytest.mark.parametrize(("each", "is_refused"), [(20, True), (3, False)])
    def test_one_that_is_clearly_worse_than_guessing_is_no_rival(self, project, each, is_refused):
        groups = [("OK,OK,NG", each), ("NG,NG,OK", each), ("NG,OK,OK", 2)]
        project.samples("label,prediction,baseline", *groups)
        config = f"baseline: {{path: baseline.csv}}\n{NO_NEW_MISS}"
        if is_refused:
            assert "more often than defective" in project.error(config)
        else:
            assert project.evaluate(config).verdict == "pass"

    def test_a_copy_is_refused_unless_its_threshold_differs(self, project):
        assert "old.csv is a copy" in project.error(self.config(0.5))
        assert project.evaluate(self.config(0.6)).verdict == "pass"
        assert project.evaluate(self.config(0.5, "gates: {missed: {max: 1}}")).verdict == "pass"

    def test_a_copy_of_a_dataframe_is_a_copy(self, project):
        frame = pd.read_csv("old.csv")
        assert "is a copy" in project.error(
            self.config(0.5), predictions=frame, baseline=frame.copy()
        )

    @pytest.mark.parametrize(("steps", "is_refused"), [(40, True), (2, False)])
    def test_a_copy_that_was_sorted_is_a_copy_unless_its_scores_are_coarse(
        self, project, steps, is_refused
    ):
        scores = {f"s{n}": n * steps // 40 / (steps - 1) for n in range(40)}
        rows = [f"{name},{score}\n" for name, score in scores.items()]
        labels = "".join(
            f"{name},{'NG' if score > 0.5 else 'OK'}\n" for name, score in scores.items()
        )
        project.files(f"id,label\n{labels}", "".join(["id,score\n", *rows]))
        project.write("old.csv", "".join(["id,score\n", *reversed(rows)]))
        if is_refused:
            assert "the same score and the same verdict" in project.error(self.config(0.5))
            assert project.evaluate(self.config(0.6)).verdict == "pass"
        else:
            assert project.evaluate(self.config(0.5)).verdict == "pass"

    def test_two_models_may_give_the_same_classes(self, project):
        project.files().write("old.csv", (project.folder / "predictions.csv").read_text())
        assert project.evaluate(f"baseline: {{path: old.csv}}\n{NO_NEW_MISS}").verdict == "pass"


class TestPerfectModel:
    def config(self, labels, predictions):
        inputs = {"labels": labels, "predictions": predictions}
        return (
            "".join(f"{role}: {{path: {path}, class: result}}\n" for role, path in inputs.items())
            + NO_MISS
        )

    @pytest.fixture(autouse=True)
    def files(self, project):
        for folder in ("golden", "check"):
            project.write(f"{folder}/1.csv", "id,result\na,OK\n")
            project.write(f"{folder}/2.csv", "id,result\nb,NG\n")

    def test_a_copy_needs_an_assumption(self, project):
        config = self.config("golden/*.csv", "check/*.csv")
        assert "model_is_perfect" in project.error(config)
        assert project.evaluate(config + assuming("model_is_perfect")).verdict == "pass"

    def test_one_column_in_both_roles_is_always_refused(self, project):
        said = project.error(
            self.config("golden/*.csv", "golden/*.csv") + assuming("model_is_perfect")
        )
        assert "both read the column" in said


@pytest.mark.parametrize(
    ("files", "problem"),
    [
        ({"model": ""}, "is empty"),
        ({"model/.gitkeep": ""}, "is empty"),
        ({"model": "version https://git-lfs.github.com/spec/v1\nsize 9\n"}, "git lfs pull"),
        (
            {"model/a.json": "{}", "model/b.bin": "version https://git-lfs.github.com/spec/v1\n"},
            "b.bin",
        ),
        ({"model/a.json": "{}", "model/b.onnx": ""}, "model/b.onnx is empty"),
        ({"model/__init__.py": "", "model/weights.bin": "w"}, None),
    ],
)
def test_an_artifact_must_be_the_model(project, files, problem):
    for name, content in files.items():
        project.files().write(name, content)
    config = "artifacts: [model]\ngates: {missed: {max: 1}}"
    if problem:
        assert problem in project.error(config)
    else:
        assert project.evaluate(config).verdict == "pass"
