"""The detection curve on Spark, against DuckDB."""

from ..analyses.support import save
from ..analyses.test_detection import SIZED, defects, table
from .support import ON_SPARK, same_error, same_outputs

pytestmark = ON_SPARK


def test_the_curve_is_the_same(project):
    run = table(*defects())
    save(project, run.assign(board=run["id"] // 3))
    assert same_outputs(project, SIZED + "unit: board")["detection"]["a90_95"] > 1


def test_a_defect_with_no_size_is_refused(project):
    save(project, table([1, "-"], [True, False]))
    assert "is not a number over 0" in same_error(project, SIZED)
