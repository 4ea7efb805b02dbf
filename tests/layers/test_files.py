import json
from pathlib import Path

import jsonschema
import pytest
from hypothesis import given
from hypothesis import strategies as st
from rig.clients import cli, cli_json, fails_with

from lattices.core.host.configs import strict
from lattices.core.host.edits import END, with_value

SCHEMAS = Path(__file__).parents[2] / "schemas"
PLAIN = '{\n"layers": [\n{"id": "web", "label": "Café", "projects": [{"path": "~/café", "tile": "left"}]}\n]\n}\n'


def listed(lattices):
    return [(each.id, each.label, each.items) for each in lattices.layers.list().layers]


def test_workspace_files_are_read_as_people_save_them(lattices, write):
    for content in (
        PLAIN.encode("utf-8-sig"),
        PLAIN.encode("utf-16"),
        PLAIN.replace("\n", "\r\n"),
        PLAIN.replace("[\n", "[ // one\n/* two */").replace("}\n]", "},\n],"),
        PLAIN.replace('"layers"', '"Layers"').replace('"path"', '"PATH"'),
        PLAIN.replace('"tile"', '"display": "0", "files": null, "tile"'),
        PLAIN.replace("~/café", "~/cafe\u0301/"),
    ):
        write("workspace.json", content)
        assert listed(lattices) == [("web", "Café", ["café"])]
        assert not lattices.layers.list().warnings


def test_a_missing_label_costs_nothing(lattices, write):
    write("workspace.json", {"layers": [{"id": "a"}, {"label": "B"}], "groups": [{"id": "g"}]})
    assert listed(lattices) == [("a", "a", []), ("B", "B", [])]


def test_a_broken_edit_keeps_the_last_good_file_across_restarts(lattices, write):
    write("workspace.json", PLAIN.replace('"left"', "7"))
    with fails_with("invalid_config", "workspace.json:3"):
        lattices.layers.list()
    path = write("workspace.json", PLAIN)
    good = listed(lattices)
    write("workspace.json", "")
    assert listed(lattices) == good
    write("workspace.json", PLAIN.replace("\n]", "\n"))
    assert listed(lattices) == good
    cli("daemon", "stop")
    shown = cli("layers", "list").stdout
    assert "Café" in shown
    assert "workspace.json:5" in shown
    write("workspace.json", PLAIN.replace("web", "new"))
    assert (cli_json("layers")["layers"][0]["id"], cli_json("layers").get("warnings")) == ("new", None)
    path.unlink()
    assert cli_json("layers")["layers"] == []


def test_a_bad_rule_is_named_and_leaves_the_other_layers(lattices, write):
    write("workspace.json", PLAIN)
    write("layers.json", '[{"id": "r", "match": [\n{"titleRegex": "("}]}]')
    assert len(listed(lattices)) == 1
    assert "layers.json:2" in lattices.layers.list().warnings[0]


def test_settings_keep_comments_and_their_last_good_values(lattices, write):
    path = write("settings.json", '{\n  // mine\n  "theme": 1\n}\n')
    lattices.settings.set("terminal", "foot")
    assert path.read_text() == '{\n  // mine\n  "theme": 1,\n  "version": 1,\n  "terminal": "foot"\n}\n'
    lattices.settings.reset("terminal")
    assert path.read_text() == '{\n  // mine\n  "theme": 1,\n  "version": 1\n}\n'
    lattices.settings.set("terminal", "kitty")
    write("settings.json", '{\n"terminal": 5}')
    assert lattices.settings.get("terminal").value == "kitty"
    assert "settings.json:2" in lattices.settings.list().warning


_GAPS = st.sampled_from(["", " ", "\n  ", " // a, b }\n", "/* ,] */", "\r\n"])
_VALUES = st.recursive(st.integers() | st.text('a/,"}é*\\'), lambda inner: st.lists(inner, max_size=2), max_leaves=3)
_KEYS = st.sampled_from("abcd")


@given(st.dictionaries(_KEYS, _VALUES), _KEYS, st.none() | _VALUES, st.booleans(), st.data())
def test_an_edit_changes_one_value_and_keeps_the_rest(members, key, value, trailing, data):
    def gap():
        return data.draw(_GAPS)

    parts = [f'{gap()}"{name}": {json.dumps(each)}{gap()}' for name, each in members.items()]
    text = "{" + ",".join(parts) + "," * (trailing and bool(parts)) + gap() + "}"
    edited = with_value(Path("x.json"), text.encode(), [key], value).decode()
    assert json.loads(strict(edited)) == {
        name: each for name, each in (members | {key: value}).items() if each is not None
    }
    assert [edited.count(each) for each in ("// a, b }", "/* ,] */")] == [
        text.count(each) for each in ("// a, b }", "/* ,] */")
    ]


@pytest.mark.parametrize(
    ("name", "good", "bad"),
    [
        ("workspace", json.loads(PLAIN), {"layers": [{"id": "a", "projects": [{"display": "left"}]}]}),
        ("layers", [{"id": "a", "match": [{"app": "x", "not": [{"spaceId": 1}]}]}], [{"id": "a", "match": {}}]),
        ("grid", {"presets": {"a": {"x": 0, "y": 0, "w": 1, "h": 1}}}, {"layouts": {"a": {"windows": [{}]}}}),
        ("lattices", {"$schema": "x", "panes": [{"cmd": "ls", "size": 60}]}, {"panes": [{"size": 100}]}),
        ("settings", {"projects.roots": ["~/src"]}, {"terminal": 1}),
    ],
)
def test_published_schemas_tell_good_files_from_bad(name, good, bad):
    schema = json.loads((SCHEMAS / f"{name}.schema.json").read_text())
    jsonschema.validate(good, schema)
    with pytest.raises(jsonschema.ValidationError):
        jsonschema.validate(bad, schema)


@pytest.mark.parametrize("before", ["{}", '{"layers": null}', '{"Layers": [ // none yet\n]}'])
def test_the_first_item_of_a_list_is_added_however_the_list_was_left(before):
    edited = with_value(Path("x.json"), before.encode(), ["layers", END], {"id": "a"}).decode()
    assert list(json.loads(strict(edited)).values()) == [[{"id": "a"}]]
    assert ("none yet" in edited) == ("none yet" in before)
