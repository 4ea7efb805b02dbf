"""Every verb of the registry, through the SDK, the CLI, RPC and MCP."""

import collections
import csv
import json
import os
from pathlib import Path

import pytest
from every_verb.world import PUBLIC, areas

from lattices.core.api.aliases import aliases
from lattices.surfaces.cli.tables import Page

SPEC = Path(__file__).parents[3] / "shared/api"
#: They gather other verbs' results, which come back from the wire as plain JSON, and so cannot be worded here.
UNTYPED_PARTS = ("intents.run", "hosts.call")


def rows(name):
    if not (SPEC / name).exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"The spec's table is not at {SPEC / name}")
    return list(csv.DictReader((SPEC / name).read_text().splitlines(), delimiter="\t", quoting=csv.QUOTE_NONE))


def test_each_verb_has_one_case():
    cases = collections.Counter(verb for area in areas().values() for verb in area.cases())
    assert cases == dict.fromkeys(PUBLIC.values(), 1), "Add or remove a method in tests/every_verb/cases"


@pytest.mark.timeout(300)  # a checkout's first run downloads the recogniser
@pytest.mark.parametrize("area", areas())
def test_each_verb_works_through_each_surface(area):
    with areas()[area]() as world:
        for verb in world.cases():
            for surface in world.serving(verb):
                print(verb, "through", surface.name)  # the last line shown is the one that failed
                result = world.run(verb, surface).result
            assert verb in UNTYPED_PARTS or isinstance(Page().render(result), str)


def test_every_verb_of_the_spec_is_served(lattices):
    assert {each["verb"] for each in rows("verbs.tsv")} <= {each.method for each in lattices.api.schema().methods}


def test_every_old_name_of_the_spec_reaches_its_new_verb_with_the_parameters_that_it_implies(lattices):
    kept = [each for each in rows("aliases.tsv") if each["new"] and not each["note"].startswith(("Blink", "not an"))]
    assert len(kept) > 100
    for row in kept:
        alias = aliases()[row["old"]]
        meanings = [alias.resolve(each) for each in ({}, *(case.when for case in alias.cases))]
        implied = json.loads(row["params"] or "{}").items()
        assert any(verb == row["new"] and implied <= params.items() for verb, params in meanings), (row, meanings)
        with pytest.raises(Exception, match=f"{alias.to} has no parameter 'noSuch'"):
            lattices.call(row["old"], {"noSuch": 1})
