"""What each release has stored opens whole."""

import asyncio
import contextlib
import json
import re
import sqlite3
from pathlib import Path

import pytest
from rig.clients import cli, cli_json
from rig.installs import ROOT
from stored import dumps

from lattices.core import domains
from lattices.core.domains.crew.posts import Posts
from lattices.core.host.database import Database

RELEASES = [each.parent for each in Path(__file__).parent.glob("*/answers.json")]


@pytest.mark.timeout(120)
@pytest.mark.parametrize("release", RELEASES, ids=lambda each: each.name)
def test_a_home_gives_the_answers_that_it_gave_its_own_release(home, openbox, lattices, agent, release):
    shop = dumps.shop()
    dumps.restore(release / "home", home)
    for method, expected in json.loads(dumps.local((release / "answers.json").read_text())).items():
        answer = cli_json("call", method, json.dumps(dumps.READS[method]))
        assert dumps.holds(answer, expected), f"{method} gave {answer}"

    assert agent.sessions.launch(str(shop), attach=False).session  # it is still trusted
    assert [(each.label, each.about["branch"]) for each in asyncio.run(Posts().all())] == [("cart", "cart")]
    assert lattices.windows.place(openbox.open_window().wid, "reading").frame.w == 1152
    assert [each.name for each in lattices.hosts.list().hosts if each.name != "local"] == ["desk"]
    assert lattices.voice.status().helper.status.preferred_voices == {"system": "de"}
    cli("uninstall", "--dry-run")
    for name, version in databases().items():
        with contextlib.closing(sqlite3.connect(home / name)) as database:
            if (release / f"home/{name}.sql").exists():
                assert database.execute("PRAGMA user_version").fetchone() == (version,), name


def databases():
    domains.load()
    return {each.file: len(each.migrations) for each in Database.__subclasses__()}


def test_the_manual_has_the_version_of_every_database():
    listed = re.findall(r"(?m)^\| `(\w+\.db)` \| (\d+) \|", (ROOT / "docs/upgrading.md").read_text())
    assert {name: int(version) for name, version in listed} == databases()
