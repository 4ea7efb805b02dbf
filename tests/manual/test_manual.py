"""The manual is true: its examples run, or at least parse, and its links lead somewhere."""

import itertools
import json
import re
import shutil
import subprocess
import sys

import click
import jsonschema
import pytest
from manual.examples import PAGES, ROOT, examples
from rig.network import Network

from lattices.core.host.configs import strict
from lattices.surfaces import cli
from lattices.surfaces.cli import local, tree

_SCHEMAS = {"panes": "lattices", "presets": "grid", "layers": "workspace", "bindings": "hotkeys", "buttons": "deck"}
#: With nothing on PATH, a shell only says what it would have given `lattices`.
_LISTENING = r"""PATH=; exec 3>&1 >/dev/null 2>&1
lattices() { printf '%s\0' "$where" "$@" $'\1' >&3; echo 1; }
command_not_found_handle() { echo 1; }
"""


@pytest.mark.timeout(600)
def test_the_examples_run():
    """On a machine with no way out, where every port that they name is free."""
    with Network() as network:
        done = network.machine("desk").run(sys.executable, "-m", "manual.world", env={"PYTHONPATH": ROOT / "tests"})
    assert not done.stdout, done.stdout


def test_every_command_parses(home):
    commands = [each for each in examples() if each.language == "sh"]
    script = _LISTENING + "".join(f"where={each}; ( {each.text}\n)\n" for each in commands)
    said = subprocess.run([shutil.which("bash"), "-c", script], cwd=home.parent, input=b"", stdout=subprocess.PIPE)
    calls = [each.split("\0") for each in said.stdout.decode().split("\0\1\0")[:-1]]
    assert {where for where, *_ in calls} >= {str(each) for each in commands if each.text.startswith("lattices")}
    assert [f"{where}: {problem}" for where, *words in calls if (problem := problem_of(words))] == []
    running = sum(each.runs for each in examples())
    print(f"{running} examples run, and {len(list(examples())) - running} are only checked.")


def test_a_verb_that_is_shown_is_declared_so():
    source = "".join(each.read_text() for each in ROOT.glob("src/lattices/core/domains/windows/*.py"))
    shown = [each.text for each in examples() if each.language == "python" and not each.runs]
    assert shown and all(line in source for each in shown for line in each.splitlines()[:2])


def test_commands_in_prose_exist():
    """These leave out arguments, or write NAME for one, so only their verbs and flags can be checked."""
    named = [(page.name, each) for page in PAGES for each in re.findall(r"`lattices ([^`|<]+)`", page.read_text())]
    problems = [(page, text, problem_of(text.split())) for page, text in named if text != "relay"]
    assert len(named) > 100 and [each for each in problems if re.match("No such (command|option)", each[2])] == []


def problem_of(words):
    if "--host" in words:
        words = words[: words.index("--host")] + words[words.index("--host") + 2 :]
    local.whole_tree()
    try:
        if cli.ABOUT_FLAGS.isdisjoint(words) and words[:1] != ["help"] and not local.LAUNCHERS.keys() & words[:1]:
            ctx = tree.parse(words)
            if isinstance(ctx.command, tree.VerbCommand):
                ctx.command.params_of(ctx)
    except click.UsageError as error:
        return error.format_message()
    return ""


def test_config_files_fit_their_schemas_and_have_no_unknown_key():
    def closed(schema):
        return schema | {"additionalProperties": False} if "properties" in schema and "type" in schema else schema

    files = [each.text for each in examples() if each.language == "json" and each.text.startswith("{")]
    assert files
    for file in (json.loads(strict(each)) for each in files):
        name = next(name for key, name in _SCHEMAS.items() if key in file)
        jsonschema.validate(file, json.loads((ROOT / f"schemas/{name}.schema.json").read_text(), object_hook=closed))


def test_links_lead_somewhere_and_the_readme_has_every_page():
    def anchors(page):
        headings = re.findall(r"(?m)^#+ (.*)", page.read_text())
        return {re.sub(r"[^\w -]", "", each).lower().replace(" ", "-") for each in headings}

    known, linked = {page: anchors(page) for page in PAGES}, {page: set() for page in PAGES}
    for page in PAGES:
        for path, anchor in re.findall(r"]\((?!\w+:)([^)#]*)#?([^)]*)\)", re.sub(r"`[^`\n]*`", "", page.read_text())):
            linked[page].add(target := (page.parent / path).resolve() if path else page)
            assert target.exists() and (not anchor or anchor in known[target]), f"{page.name}: {path}#{anchor}"
    assert linked[PAGES[0]] >= set(PAGES[1:])
    assert set(itertools.chain(*linked.values())) >= set(ROOT.glob("docs/images/*"))
