"""The key `assume`."""

import pytest

from killgate.config.assumptions import SUSPICIONS
from killgate.wording.words import sentences

from ..support import ONE_TABLE
from .support import NO_MISS

SERIALS = "serial,label,prediction\nS1,NG,NG\nS1,NG,NG\nS2,OK,OK\n"


def test_the_error_ends_with_a_line_that_does_not_work_until_it_has_a_reason(project):
    project.write("run.csv", SERIALS)
    said = project.error(ONE_TABLE + NO_MISS)
    assert said.index("Fix:") < said.index("assume:")
    config = f"{ONE_TABLE}{NO_MISS}\n{said.splitlines()[-1].strip()}"
    assert "has not been chosen yet" in project.error(config)
    assert project.evaluate(config.replace("???", "It is the serial of the tray")).verdict == "pass"


@pytest.mark.parametrize("reason", ["", "' '", "true", "false", "No", "~", "...", "[a]"])
def test_a_reason_is_a_sentence(project, reason):
    assert "needs a reason" in project.files().error(f"assume:\n  model_is_perfect: {reason}")


def test_an_unknown_name_is_refused(project):
    assert "Did you mean 'model_is_perfect'" in project.files().error(
        "assume: {model_perfect: Yes it is}"
    )


def test_whoever_signs_sees_the_whole_reason_as_text(project):
    reason = "The <b>tray</b> has the serial. " + "And so on. " * 30 + "The end."
    project.write("run.csv", SERIALS)
    project.config(f"{ONE_TABLE}{NO_MISS}\nassume: {{columns_are_not_needed: {reason}}}")
    assert "The end." in project.cli("run", "config.yaml").output
    assert project.cli("gate", "config.yaml").exit_code == 0
    assert project.output("approved.json")["assumptions"] == {"columns_are_not_needed": reason}
    shown = reason.replace("<", "&lt;").replace(">", "&gt;")
    assert shown in project.output("report.md")
    assert shown in project.output("report.html").partition('class="signatures"')[0]


def test_each_suspicion_has_its_words():
    assert all(f"assume.{name}" in sentences("en") for name in SUSPICIONS)
