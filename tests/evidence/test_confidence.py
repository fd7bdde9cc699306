"""A 95% gate keeps its confidence only on a fair sample."""

import pytest

from .support import assuming, labelled

ESTIMATE = "labels: {path: labels.csv, missing: estimate%s}\ngates: {miss_kill_rate: {max: %s, confidence: 95%%}}"


def test_an_estimate_needs_the_parts_that_were_not_audited(project):
    labelled(project, ("NG,NG", 60), ("OK,NG", 30), ("OK,OK", 99), ("NG,OK", 1))
    assert "not every part that was made" in project.error(ESTIMATE % ("", "10%"))
    assert project.evaluate("labels: {path: labels.csv, missing: estimate}")["missed"] == 1


def test_a_log_of_the_confirmed_rejects_is_no_audit(project):
    groups = [("NG,NG", 200), ("-,NG", 300), ("OK,OK", 499), ("NG,OK", 1), ("-,OK", 500)]
    config = ESTIMATE % ("", "10%")
    assert "no label for 300 rejects" in labelled(project, *groups).error(config)
    assert project.evaluate(config + assuming("rejects_were_sampled")).verdict == "pass"
    assert labelled(project, *groups, ("OK,NG", 1)).evaluate(config).verdict == "pass"


@pytest.mark.parametrize(
    ("found", "verdict"), [(1, "inconclusive"), (2, "inconclusive"), (3, "fail")]
)
def test_an_estimate_fails_only_if_its_other_bound_does(project, found, verdict):
    groups = [
        ("NG,NG", 360),
        ("OK,NG", 392),
        ("OK,OK", 500 - found),
        ("NG,OK", found),
        ("-,OK", 18748),
    ]
    results = labelled(project, *groups).evaluate(ESTIMATE % ("", "5%"))
    assert results["miss_kill_rate"] > 0.05 and results.verdict == verdict
    assert ("too small to be sure" in " ".join(repr(results).split())) == (
        verdict == "inconclusive"
    )


class TestSharesUnderTwofoldApart:
    IGNORE = "labels: {path: labels.csv, missing: ignore%s}\ngates: {%s, audit: {missing_labels: {max: 100}}}"
    # The accepted samples have the weight 200/110, so 4 misses in 96 defects stand for 7.3%.
    GROUPS = (("NG,a,NG", 92), ("OK,a,NG", 8), ("NG,a,OK", 4), ("OK,a,OK", 106), ("-,a,OK", 90))

    @pytest.mark.parametrize("more", ["", "\nunit: id"])
    @pytest.mark.parametrize(
        ("gate", "verdict"),
        [
            ("miss_kill_rate: {max: 7.3%}", "refused"),
            ("miss_kill_rate: {max: 7.4%}", "pass"),
            ("miss_kill_rate: {max: 4%}", "fail"),
            ("miss_kill_rate: {max: 10%, confidence: 95%}", "refused"),
            ("miss_kill_rate: {max: 20%, confidence: 95%}", "pass"),
            ("defect_recall: {min: 95%}", "refused"),
            ("classes: {NG: {miss_kill_rate: {max: 5%}}}", "refused"),
            ("slices: {lot: {'*': {miss_kill_rate: {max: 5%}}}}", "refused"),
            ("production: {outgoing_ppm: {max: 600}}", "refused"),
            ("overkill_rate: {max: 8%}", "pass"),
            ("miss_kill_rate: {max: 5%, blocking: false}", "pass"),
        ],
    )
    def test_between_the_verdicts(self, project, gate, verdict, more):
        labelled(project, *self.GROUPS, header="label,lot,prediction")
        more += "\nslices: lot\nproduction: {defect_rate: 1%}"
        if verdict == "refused":
            assert "labels.missing: estimate" in project.error(self.IGNORE % ("", gate) + more)
            assert (
                project.evaluate(self.IGNORE % (", independent: true", gate) + more).verdict
                == "pass"
            )
        else:
            assert project.evaluate(self.IGNORE % ("", gate) + more).verdict == verdict

    def test_between_the_values_of_a_slice(self, project):
        """Line b has the misses, and the smaller audit."""
        rows = ["id,line,label,prediction"]
        for cells, count in [
            *(("a,NG,NG", 900), ("a,OK,NG", 9), ("a,OK,OK", 1900), ("a,,OK", 100)),
            *(("b,NG,OK", 60), ("b,OK,OK", 940), ("b,,OK", 1000)),
        ]:
            rows += [f"{len(rows) + n},{cells}" for n in range(count)]
        project.write("labels.csv", "\n".join(rows))
        more = "\npredictions: {path: labels.csv}\nslices: line"
        assert "labels.strata: line" in project.error(ESTIMATE % ("", "11%") + more)
        assert project.evaluate(ESTIMATE % (", strata: line", "11%") + more).verdict != "pass"
        assert project.evaluate(ESTIMATE % ("", "20%") + more).verdict == "pass"
