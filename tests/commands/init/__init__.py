import pytest

pytest.register_assert_rewrite("tests.commands.init.support")
