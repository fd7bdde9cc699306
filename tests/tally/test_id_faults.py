"""The advice for ids that are repeated or have no match."""

import pytest

LABELS = "id,label\nB0,NG\nB1,OK\n"


def test_a_repeated_id_may_be_several_images_before_it_is_a_retest(project):
    said = project.files(LABELS, "id,prediction\nB0,NG\nB0,OK\nB1,OK\n").error("")
    assert said.index("several images") < said.index("repeated: worst") < said.index("keep: last")


@pytest.mark.parametrize(
    "config",
    [
        "",
        "labels: {path: labels.csv, missing: ignore}\n"
        "predictions: {path: predictions.csv, missing: pass}",
    ],
)
def test_no_id_in_common_is_said_once_with_an_id_from_each_input(project, config):
    said = project.files(LABELS, "id,prediction\nB0_0.png,NG\nB1_0.png,NG\n").error(config)
    assert said.count("No id is in both inputs") == 1 and "add the missing rows" not in said
    assert "'B0'" in said and "'B0_0.png'" in said
    assert "predictions.id" in said and "predictions.repeated: worst" in said
