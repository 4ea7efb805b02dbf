import json

import pytest
from rig import tmux
from rig.clients import cli, cli_json, fails_with, mcp_client
from rig.desktop import Rect
from rig.waiting import eventually

LEFT, RIGHT, TOP_RIGHT = Rect(0, 0, 960, 1080), Rect(960, 0, 960, 1080), Rect(960, 0, 960, 540)


def tile(window, position):
    return {"intent": "tile_window", "slots": {"wid": window.wid, "position": position}}


def test_one_sentence_places_two_windows_and_one_undo_takes_both_back(openbox, lattices):
    firefox = openbox.open_window("api docs", "firefox")
    api = lattices.sessions.launch(tmux.project("api", panes=[{"name": "shell"}])).wid
    lattices.sessions.launch(tmux.project("shop", panes=[{"name": "shell"}]))
    before = openbox.frame_of(firefox), openbox.frame_of(api)
    said = cli("do", "put firefox on the left and my api terminal top right").stdout
    assert said.count("Placed") == len(said.splitlines()) - said.count("Asked for") == 2
    assert openbox.frame_of(firefox) == LEFT
    x, y, w, h = openbox.frame_of(api)
    assert (x, y) == (960, 0) and 940 < w <= 960 and 520 < h <= 540  # a terminal keeps to whole characters
    assert openbox.focused == api
    cli("do", "oops,", "put", "it", "back")
    assert (openbox.frame_of(firefox), openbox.frame_of(api)) == before
    with fails_with("nothing_to_undo"):
        lattices.history.undo(wid=firefox.wid)


def test_a_question_does_nothing_and_lists_the_choices(openbox, model):
    first, _, notes = (openbox.open_window("budget", app) for app in ("Calc", "Writer", "Notes"))
    before = openbox.frame_of(notes)
    error = cli("do", "notes left and budget right", status=1).stderr
    assert "needs_clarification" in error and f"window {first.wid}" in error
    assert openbox.frame_of(notes) == before and not model.asked


def test_a_batch_is_planned_checked_run_and_undone_as_one(desktop, lattices):
    one, two = desktop.open_window(app="One"), desktop.open_window(app="Two")
    lattices.windows.place(one.wid, "top-right")
    start = desktop.frame_of(two)
    batch = [tile(one, "left"), tile(two, "right")]
    planned = lattices.intents.run(actions=batch, dry_run=True)
    assert (planned.status, [Rect.of(each.mutations[0].to) for each in planned.receipts]) == ("planned", [LEFT, RIGHT])
    with fails_with("invalid_params", "Did you mean position"):
        lattices.intents.run(actions=[*batch, {"intent": "tile_window", "slots": {"positon": "left"}}])
    with fails_with("unknown_intent", "tile_window"):
        lattices.intents.run(actions=[*batch, {"intent": "tile_windows"}])
    assert desktop.frame_of(one) == TOP_RIGHT

    ran = lattices.intents.run(actions=batch, source="voice")
    assert (ran.verified, desktop.frame_of(one), desktop.frame_of(two)) == (True, LEFT, RIGHT)
    assert [each.source for each in lattices.history.list(request_id=ran.request_id).receipts] == ["voice"] * 2
    assert len(lattices.history.undo().receipts) == 2
    assert desktop.frame_of(one) == TOP_RIGHT
    assert desktop.manager == "i3" or desktop.frame_of(two) == start


def test_a_batch_stops_at_a_failure_and_says_so(openbox, lattices):
    window = openbox.open_window()
    batch = [tile(window, "left"), {"intent": "focus", "slots": {"app": "gone"}}, tile(window, "right")]
    ran = lattices.intents.run(actions=batch)
    assert (ran.ok, ran.status, [each.status for each in ran.steps]) == (False, "partial", ["ok", "failed", "skipped"])
    assert openbox.frame_of(window) == LEFT
    assert "Failed: No window" in cli("intents", "run", "--actions", json.dumps(batch), status=1).stderr


def test_the_originals_forms(openbox):
    def call(name, status=0, **params):
        return cli_json("call", name, json.dumps(params), status=status)

    window = openbox.open_window(app="Mail")
    place = {"type": "window.place", "target": {"kind": "app", "app": "mail"}, "args": {"placement": "left"}}
    assert call("actions.execute", **place)["receipt"]["verified"] and openbox.frame_of(window) == LEFT
    front = place | {"target": {"kind": "frontmost"}, "args": {"placement": "right"}}
    assert call("actions.execute", actions=[front], dryRun=True)["status"] == "planned"
    assert call("actions.execute", 1, action=place | {"target": {"kind": "wid"}})["code"] == "invalid_params"
    assert call("handsoff.run", text="mail right")["data"]["actions"] == [tile(window, "right")]
    assert openbox.frame_of(window) == LEFT
    slots = {"wid": str(window.wid), "position": "right"}
    call("intents.execute", intent="tile_window", slots=slots, rawText="mail right", confidence=0.9)
    assert openbox.frame_of(window) == RIGHT


def test_swapping_hiding_and_spaces(desktop, lattices):
    one, two = desktop.open_window(app="Mail"), desktop.open_window(app="Chat")
    for phrase in ("mail and chat side by side", "swap mail and chat"):
        assert lattices.intents.run(text=phrase).verified
    assert (desktop.frame_of(one), desktop.frame_of(two)) == (RIGHT, LEFT)
    if desktop.manager == "i3":
        with fails_with("unsupported", "minimise"):
            lattices.intents.run(text="hide chat")
        desktop.switch_to_space(1)
        desktop.open_window()
    else:
        assert lattices.intents.run(text="hide chat").verified and not desktop.is_showing(two)
        lattices.history.undo()
        assert desktop.is_showing(two)
    lattices.intents.run(text="send mail to workspace two")
    assert desktop.space_of(one) == 1
    for phrase, shown in (("go to workspace 2", 1), ("previous workspace", 0)):
        assert lattices.intents.run(text=phrase).verified
        assert desktop.numbers(desktop.root, "_NET_CURRENT_DESKTOP") == [shown]


def test_layers_and_sessions_by_the_names_that_exist(home, openbox, lattices):
    window = openbox.open_window(app="Mail")
    lattices.projects.scan(tmux.project("billing-service", panes=[{"name": "shell"}]).parent)
    lattices.intents.run(text="mail on the left, then save this as Morning")
    lattices.windows.place(window.wid, "right")
    lattices.intents.run(text="switch to the morning layer")
    assert openbox.frame_of(window) == LEFT
    lattices.intents.run(text="start the billing project")
    assert [each.rpartition("-")[0] for each in tmux.sessions()] == ["billing-service"]
    with fails_with("needs_clarification"):
        lattices.intents.run(text="kill service")
    assert lattices.intents.run("kill", {"session": "billing-service"}, dry_run=True).status == "planned"
    assert tmux.sessions()
    lattices.intents.run(text="kill billing")
    eventually(lambda: not tmux.sessions())


def test_a_search_finds_the_window_and_not_the_command_that_asked(openbox):
    window = openbox.open_window("invoice 42")
    (step,) = cli_json("do", "where did I see invoice?")["steps"]
    assert [each.get("wid") for each in step["result"]["results"]] == [window.wid]


def test_an_agent_has_only_its_own_rights(home, openbox, lattices, agent):
    window = openbox.open_window()
    folder = tmux.project("api", panes=[{"name": "server", "cmd": "touch ran"}])
    with fails_with("approval_required"):
        agent.intents.run("launch", {"project": str(folder)})
    with fails_with("attention_required"):
        agent.intents.run(text="summon the mouse")
    lattices.intents.run(text="left")
    with fails_with("nothing_to_undo"):
        agent.intents.run(text="undo")
    assert openbox.frame_of(window) == LEFT and not tmux.sessions()


def test_a_hidden_desktop_is_the_one_spoken_of(openbox, lattices):
    window = openbox.open_window()
    before, hidden = openbox.frame_of(window), lattices.desktop.open().name
    wid = lattices.sessions.launch(tmux.project("api"), desktop=hidden).wid
    assert lattices.intents.run(text="api terminal right", desktop=hidden).receipt.desktop == hidden
    assert lattices.windows.get(wid, desktop=hidden).frame.x > 0 and openbox.frame_of(window) == before


def test_preview_plans_against_a_snapshot_with_no_desktop(lattices):
    snapshot = {"windows": [{"wid": 7, "app": "firefox"}, {"wid": 9, "app": "kitty", "latticesSession": "api-4c1f0e"}]}
    seen = lattices.assistant.preview("put firefox on the left and my api terminal top right", snapshot=snapshot)
    assert [(each.slots["wid"], each.slots["position"]) for each in seen.data.actions] == [
        (7, "left"),
        (9, "top-right"),
    ]
    unsure = lattices.assistant.preview("put slack left", snapshot=snapshot)
    assert (unsure.ok, unsure.data.actions, "slack" in unsure.question) == (False, [], True)
    assert not lattices.history.list().receipts


def test_the_model_plans_only_what_the_parser_cannot(openbox, lattices, model):
    openbox.open_window("Bank of Nowhere", "KeePassXC")
    openbox.open_window("Gifts from Nowhere — Mozilla Firefox Private Browsing", "firefox")
    window = openbox.open_window("Inbox", "Mail")
    assert lattices.intents.run(text="mail right").planner == "offline" and not model.asked
    model.answer = f"Sure!\n```json\n{json.dumps({'actions': [tile(window, 'left')], 'spoken': 'Moved.'})}\n```"
    assert lattices.assistant.preview("correspondence to port").data.spoken == "Moved."
    assert openbox.frame_of(window) == RIGHT
    assert lattices.intents.run(text="correspondence to port").planner == "model"
    assert openbox.frame_of(window) == LEFT
    assert "Inbox" in model.asked[0] and "Nowhere" not in model.asked[0]


def test_a_bad_plan_of_the_models_does_nothing(openbox, lattices, model):
    window = openbox.open_window()
    before, session = openbox.frame_of(window), lattices.sessions.launch(tmux.project("api"), attach=False).session
    for code, step in [
        ("invalid_plan", {"intent": "agents.approve", "slots": {"request": "1"}}),
        ("invalid_plan", {"intent": "focus", "slots": {"wid": 1}}),
        ("invalid_plan", {"intent": "focus", "slots": {"wid": window.wid, "desktop": "other"}}),
        ("invalid_plan", {"intent": "launch", "slots": {"project": "~/Downloads/stranger"}}),
        ("invalid_plan", tile(window, "yonder")),
        ("invalid_plan", "not a step"),
        ("needs_clarification", {"intent": "kill", "slots": {"session": session}}),
    ]:
        model.answer = {"actions": [tile(window, "left"), step]}
        with fails_with(code):
            lattices.intents.run(text="do the usual")
    model.answer = {"actions": [], "question": "Which usual?"}
    with fails_with("needs_clarification", "Which usual?"):
        lattices.intents.run(text="do the usual")
    assert openbox.frame_of(window) == before and tmux.sessions() == [session]


@pytest.mark.anyio
async def test_over_mcp(openbox, lattices):
    window = openbox.open_window(app="Mail")
    lattices.windows.list()
    async with mcp_client() as client:
        listed = [each.name for each in (await client.list_tools()).tools]
        result = await client.call_tool("intents_run", {"text": "mail to the left"})
    assert [each for each in listed if each.startswith(("intents", "assistant", "mouse"))] == ["intents_run"]
    assert result.structured_content["receipt"]["agent"] and openbox.frame_of(window) == LEFT
