"""Profiles and manifests, against Pad-Lattice's schemas and its own files."""

import copy
import json
import random
import shutil
from importlib import resources
from pathlib import Path

import jsonschema
import pytest
from rig.clients import cli, cli_json, fails_with

from lattices.core.pad import catalogue, documents, manifests
from lattices.core.pad.manifests import DemoManifest, PerformanceManifest
from lattices.core.pad.profiles import Profile

DATA = Path(resources.files("pad_lattice"))
THEIRS = DATA / "web_dist/play/experiences"
PROFILES = DATA / "device_profiles/novation/launchpad"
OURS = {
    "device-profile": (Profile, catalogue.BUILT_IN / "novation-launchpad-pro-mk1.json"),
    "demo-manifest": (DemoManifest, manifests.BUILT_IN / "demo.json"),
    "performance-manifest": (PerformanceManifest, manifests.BUILT_IN / "show.json"),
}
SCHEMAS = Path(__file__).parents[2] / "schemas"
GONE = object()


def schema(name):
    path = DATA / f"schemas/{name}-v1.json"
    return jsonschema.Draft202012Validator(json.loads(path.read_text()))


def changed(document, field, value):
    document = node = copy.deepcopy(document)
    *steps, last = (int(each) if each.isdigit() else each for each in field.split("."))
    for step in steps:
        node = node[step]
    if value is GONE:
        del node[last]
    else:
        node[last] = value
    return document


def fields(node, above=()):
    for key, each in node.items() if isinstance(node, dict) else enumerate(node) if isinstance(node, list) else ():
        yield ".".join(map(str, (*above, key)))
        yield from fields(each, (*above, key)) if not isinstance(key, int) or key == 0 else ()


def test_our_files_fit_the_schemas_and_pad_lattice_reads_our_profiles():
    from pad_lattice.devices.profiles import load_profile_file

    for name, (_, path) in OURS.items():
        schema(name).validate(json.loads(path.read_text()))
    for path in catalogue.BUILT_IN.iterdir():
        schema("device-profile").validate(json.loads(path.read_text()))
        assert load_profile_file(path).id == documents.read(path, Profile).id


@pytest.mark.parametrize("name", OURS)
def test_our_own_schema_takes_a_file_and_refuses_one_that_lacks_a_field(name):
    rules = jsonschema.Draft202012Validator(json.loads((SCHEMAS / f"{name}.schema.json").read_text()))
    whole = json.loads(OURS[name][1].read_text())
    rules.validate(whole)
    assert not rules.is_valid(changed(whole, "grid.kind" if name == "device-profile" else "kind", GONE))


def test_pad_lattices_files_load_unchanged(lattices):
    profiles = sorted(PROFILES.glob("*.json"))
    assert len(profiles) == 3
    for path in profiles:
        assert cli("pad", "validate", path).stdout == f"novation/launchpad/{path.stem} is a valid profile.\n"
    checked = [lattices.pad.validate(THEIRS / name) for name in ("demo-v1.json", "constellation-v1.json")]
    assert [(each.kind, each.warning) for each in checked] == [("demo", None), ("performance", None)]


@pytest.mark.parametrize("name", OURS)
def test_whatever_the_schema_refuses_is_refused_by_field(name, tmp_path):
    (kind, path), rules, dice = OURS[name], schema(name), random.Random(1)
    whole = json.loads(path.read_text())
    if kind is PerformanceManifest:
        whole |= {"cues": whole["cues"][:1], "palette": whole["palette"][:3], "duration_ms": 125}
        whole["audio"]["duration_ms"] = 125
    (mine := tmp_path / "mine.json").write_text(json.dumps(whole))
    documents.read(mine, kind)
    for field in fields(whole):
        for value in (GONE, *dice.sample([None, True, -1, 5000, 1.5, "", "1", [], {}, {"x": 1}], 2)):
            if not rules.is_valid(broken := changed(whole, field, value)):
                mine.write_text(json.dumps(broken, indent=1))
                with fails_with(kind.code, next(each for each in reversed(field.split(".")) if not each.isdigit())):
                    documents.read(mine, kind)


@pytest.mark.parametrize(
    ("name", "field", "value", "named"),
    [
        ("device-profile", "ports.input.0", "(", None),
        ("device-profile", "grid.rows.3.2", 81, None),
        ("device-profile", "surface.actions.stop", {"kind": "cc", "number": 91}, None),
        ("device-profile", "surface.actions.approve", {"kind": "note", "number": 11}, None),
        ("device-profile", "surface.actions.retry", GONE, "surface.actions"),
        ("device-profile", "surface.agent_statuses.7", GONE, "surface.agent_statuses"),
        ("device-profile", "accents.0.name", "sky", "accents"),
        ("demo-manifest", "initial_stage", "nowhere", None),
        ("demo-manifest", "stages.0.transitions.0.next_stage", "nowhere", None),
        ("demo-manifest", "stages.0.transitions.0.next_stage", "notice", "stages.1"),
        ("demo-manifest", "stages.0.transitions.0.slot", 6, "stages.0.transitions.0"),
        ("demo-manifest", "stages.1.view.sessions.0.accent", "beige", None),
        ("demo-manifest", "stages.1.enter_audio", "fanfare", None),
        ("performance-manifest", "cues.5.frame.grid.2.2", 4000, "cues.5.frame.grid.2"),
        ("performance-manifest", "cues.5.act", 9, None),
        ("performance-manifest", "cues.5.duration_ms", 9, "duration_ms"),
        ("performance-manifest", "palette.1.fallback", "mauve", None),
        ("performance-manifest", "audio.asset", "../../secret.wav", None),
    ],
)
def test_fields_that_disagree_are_named(name, field, value, named, tmp_path):
    kind, path = OURS[name]
    (mine := tmp_path / "mine.json").write_text(json.dumps(changed(json.loads(path.read_text()), field, value)))
    with fails_with(kind.code, f"at `{named or field}`"):
        documents.read(mine, kind)


def test_validate_names_the_mistake_and_its_line(home, tmp_path):
    mine = tmp_path / "mine.json"
    for name, old, new, said in (
        ("device-profile", '"driver"', '"kind": "pad", "driver"', "unknown field `kind`"),
        ("device-profile", '"overflow": 9', '"overflow": 9, "spill": 1', "unknown field `spill`"),
        ("demo-manifest", '"kind": "demo"', '"sort": "demo"', "unknown field `sort`"),
        ("performance-manifest", '"kind": "performance"', '"kind": "show"', "'show' at `kind`"),
        ("performance-manifest", '"Loom"', r'"\ud83e\uddf5 \\ud83e \uDDF5"', r"\uDDF5 is only half"),
    ):
        text = OURS[name][1].read_text()
        mine.write_text(text.replace(old, new))
        line = text[: text.index(old)].count("\n") + 1
        error = cli_json("pad", "validate", mine, status=1)
        assert f"mine.json:{line}: " in error["message"] and said in error["message"]


def test_a_users_profile_replaces_ours_and_a_broken_one_costs_only_itself(lattices, home):
    ours, theirs = home / "pad-profiles", home.parent / ".config/pad-lattice/profiles/novation"
    shutil.copytree(PROFILES, theirs)
    ours.mkdir(parents=True)
    shutil.copy(theirs / "pro-mk3.json", ours / "again.json")
    (ours / "cut.json").write_text('{"id":')
    (ours / "deep.json").write_text("[" * 100_000)
    text = (theirs / "mini-mk3.json").read_text().replace('"overflow": 9', '"overflow": 900')
    (ours / "wrong.json").write_text(text)

    (ours / "half.json").write_text((theirs / "pro-mk1.json").read_text().replace('"Novation', r'"\ud83d'))

    listed = lattices.pad.profiles()
    assert {each.id.split("/")[2]: each.path for each in listed.profiles} == {
        "mini-mk3": str(theirs / "mini-mk3.json"),
        "pro-mk1": str(theirs / "pro-mk1.json"),
        "x": None,
    }
    assert len(listed.warnings) == 5
    with fails_with("ambiguous_profile", "again.json"):
        lattices.pad.connect("pro-mk3")
    line = text[: text.index("900")].count("\n") + 1
    error = cli_json("pad", "validate", "wrong.json", cwd=ours, status=1)
    assert f"wrong.json:{line}: Expected `int` <= 127 at `palette.system.overflow`" in error["message"]
    assert cli_json("pad", "validate", "absent.json", cwd=ours, status=1)["code"] == "file_not_found"
