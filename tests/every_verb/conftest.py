import pytest

pytest.register_assert_rewrite("every_verb.cases", "every_verb.surfaces", "every_verb.world")
