"""Results that killgate 0.2.0 stored are read back into the same types as a new run's."""

import json
import re
import shutil
from pathlib import Path

import pytest

import killgate
from killgate.results.blocks import KILLS

STORED = Path(__file__).with_name("made_by_0_2_0")


@pytest.fixture(params=sorted(STORED.iterdir()), ids=lambda folder: folder.name)
def both(request, project):
    shutil.copytree(request.param, project.folder, dirs_exist_ok=True)
    return killgate.load(request.param), killgate.evaluate("config.yaml")


def test_stored_results_tell_what_a_new_run_tells(both):
    old, new = (repr(results).partition("Result ")[0] for results in both)
    # 0.2.0 had no detection curve.
    assert old.split() == re.sub("Detection by size.*", "", new).split()
    assert both[0].verdict == both[1].verdict


def test_the_kind_and_the_counts_behind_each_rate_come_back(both):
    old, new = (results.run for results in both)
    assert old.design.analyses == [
        each for each in new.design.analyses if each.switch != "detection"
    ]
    for rate in KILLS:
        before, now = old.whole[rate], new.whole[rate]
        assert (before.k, before.n, before.is_estimate) == (now.k, now.n, now.is_estimate)


def test_each_gate_is_stored_again_as_it_was(both):
    old, _ = both
    assert [gate.document() for gate in old.run.gates] == old["gates"]


def test_compare_opens_them(both, project):
    old, new = both
    new.write("reports")
    printed = project.cli("compare", str(old.folder), "reports", "--json").stdout
    before, now = json.loads(printed)["runs"]
    assert now["same_limits"] is True
    assert before["miss_kill_rate"] == now["miss_kill_rate"] > 0
