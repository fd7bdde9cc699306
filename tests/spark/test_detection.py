"""The detection curve on Spark, against DuckDB."""

import pytest

from ..analyses.test_detection import ONE_TABLE, defects, save, table
from .test_spark import same_error, same_outputs, spark  # noqa: F401

pytestmark = [pytest.mark.needs("java"), pytest.mark.usefixtures("spark")]


def test_the_curve_is_the_same(project):
    run = table(*defects())
    save(project, run.assign(board=run["id"] // 3))
    assert same_outputs(project, ONE_TABLE + "unit: board")["detection"]["a90_95"] > 1


def test_a_defect_with_no_size_is_refused(project):
    save(project, table([1, "-"], [True, False]))
    assert "no size over 0" in same_error(project, ONE_TABLE)
