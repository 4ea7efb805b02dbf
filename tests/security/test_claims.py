"""docs/security.md claims nothing that no test backs."""

import re
from pathlib import Path

DOCS = Path(__file__).parents[2] / "docs"


def test_each_claim_names_a_test_that_exists():
    rows = [each for each in (DOCS / "security.md").read_text().splitlines() if each.startswith("| ")]
    claims = [each for each in rows if not each.endswith(("| Test |", "| --- |"))]
    assert claims
    for claim in claims:
        named = re.findall(r"\[(\w+)\]\((\.\./tests/[\w/]+\.py)\)", claim)
        assert 0 < len(named) == claim.count("[test_"), claim
        for test, file in named:
            assert re.search(rf"^(async )?def {test}\(", (DOCS / file).read_text(), re.MULTILINE), test
