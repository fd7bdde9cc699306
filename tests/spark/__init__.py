import pytest

# So that a failure shows where the two engines differ.
pytest.register_assert_rewrite("tests.spark.support")
