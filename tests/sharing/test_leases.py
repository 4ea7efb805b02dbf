import json
import os
import signal

import pytest
from rig.clients import Socket, cli, cli_json, fails_with, mcp_client
from rig.waiting import eventually

import lattices as sdk


def holders(lattices):
    return [each.agent for each in lattices.computer.status().leases]


def keys_down(desktop):
    return any(desktop.x.query_keymap())


def test_a_second_agent_is_told_who_holds_the_desk(openbox, connect):
    first, second = connect("first"), connect("second")
    first.computer.lease("Ada", "Filing receipts")
    for wait in (0, False, 0.05):
        with fails_with("lease_held", "Ada holds this desktop's lease, for: Filing receipts"):
            second.computer.lease("Bo", "Other work", wait=wait)
    first.computer.release()
    assert second.computer.lease("Bo", "Other work", wait=0).lease


def test_waiters_get_their_turns_in_order(openbox, lattices, connect, meanwhile):
    agents = [connect(name) for name in "abcd"]
    agents[0].computer.lease("a", "task")
    turns = []
    for name, agent in zip("bcd", agents[1:], strict=True):
        turns.append(meanwhile(agent.computer.lease, name, "task"))
        eventually(lambda: len(lattices.computer.status().waiting) == len(turns))
    for name, agent, turn in zip("bcd", agents, turns, strict=False):
        agent.computer.release()
        turn.result()
        assert holders(lattices) == [name]


def test_a_lease_and_a_place_in_line_end_with_their_connections(openbox, lattices, connect, meanwhile):
    lattices.daemon.status()
    holder, quitter = Socket(), Socket()
    holder.call("computer.lease", agent="holder", task="task")
    quitter.send({"id": 1, "method": "computer.lease", "params": {"agent": "quitter", "task": "task"}})
    eventually(lambda: lattices.computer.status().waiting)
    turn = meanwhile(connect("next").computer.lease, "next", "task")
    quitter.close()
    eventually(lambda: [each.agent for each in lattices.computer.status().waiting] == ["next"])
    holder.close()
    turn.result()
    assert holders(lattices) == ["next"]


def test_a_lease_asked_for_by_a_client_that_has_already_gone_is_not_kept(openbox, lattices, agent):
    agent.computer.lease("holder", "task")
    hasty = Socket()
    hasty.send({"method": "computer.lease", "params": {"agent": "hasty", "task": "task"}})
    hasty.close()
    eventually(lambda: lattices.computer.status().waiting)
    agent.computer.release()
    eventually(lambda: not holders(lattices))


def test_each_desktop_has_its_own_lease_which_closes_with_it(openbox, lattices, connect):
    lattices.desktop.open("other")
    connect("a").computer.lease("a", "task")
    connect("b").computer.lease("b", "task", desktop="other", wait=0)
    assert sorted(holders(lattices)) == ["a", "b"]
    lattices.desktop.close("other")
    assert holders(lattices) == ["a"]


def test_a_lease_from_the_command_line_is_used_by_its_token(openbox, lattices):
    leased = cli_json("computer", "lease", "script", "task")
    assert leased["expiresIn"] == 300
    assert leased["lease"] not in cli("computer", "status", "--json").stdout
    assert cli_json("computer", "lease", "other", "task", "--wait", "0", status=1)["code"] == "lease_held"
    cli("computer", "caption", "x" * 500, "--lease", leased["lease"])
    assert lattices.computer.status().leases[0].caption == "x" * 119 + "…"
    cli("computer", "release", leased["lease"])
    assert holders(lattices) == []
    assert cli_json("computer", "caption", "late", "--lease", leased["lease"], status=1)["code"] == "lease_ended"


def test_an_unused_lease_from_the_command_line_expires(openbox, agent):
    cli("computer", "lease", "script", "task", "--ttl", "0.2")
    assert agent.computer.lease("next", "task", wait=20).lease


def test_an_agent_cannot_end_anothers_lease(openbox, lattices, connect):
    leased, other = connect("a").computer.lease("a", "task"), connect("b")
    assert other.computer.release().ended == []
    with fails_with("person_only"):
        other.computer.release(lease_id=leased.lease_id)
    with fails_with("person_only"):
        other.call("computer.revoke", {})
    assert holders(lattices) == ["a"]


def test_an_act_without_a_lease_waits_for_the_holder(openbox, lattices, agent, meanwhile):
    window = openbox.open_window()
    agent.computer.lease("a", "task")
    with sdk.connect() as other:
        press = meanwhile(other.computer.press, "a", wid=window.wid)
        eventually(lambda: [each.task for each in lattices.computer.status().waiting] == ["computer.press"])
        agent.computer.release()
        press.result()
    assert holders(lattices) == []


def test_the_keyboard_needs_the_persons_approval_once(openbox, lattices, agent, meanwhile):
    window = openbox.open_window()
    with fails_with("attention_required"):
        agent.computer.press("a", wid=window.wid)
    with fails_with("attention_required", "lattices agents approve"):
        agent.computer.lease("a", "Drag a slider", mode="attention", wait=0)
    (request,) = lattices.computer.status().requests
    assert "Drag a slider" in request.summary
    with fails_with("person_only"):
        agent.call("agents.approve", {"request": request.id})
    asking = meanwhile(agent.computer.lease, "a", "Drag a slider", mode="attention")
    cli("agents", "approve", request.id)
    assert asking.result().mode == "attention"
    agent.computer.press("a", wid=window.wid)
    agent.computer.release()
    with fails_with("attention_required"):
        agent.computer.lease("a", "Drag a slider", mode="attention", wait=0)


def test_a_rejected_or_abandoned_request_grants_nothing(openbox, lattices, agent, meanwhile):
    asking = meanwhile(agent.computer.lease, "a", "task", mode="attention")
    lattices.agents.reject(eventually(lambda: lattices.computer.status().requests)[0].id)
    with fails_with("attention_rejected"):
        asking.result()
    with sdk.connect(agent="brief") as brief, fails_with("attention_required"):
        brief.computer.lease("brief", "task", mode="attention", wait=0)
    eventually(lambda: not lattices.computer.status().requests)
    assert holders(lattices) == []


def test_the_standing_setting_is_the_persons(openbox, lattices, agent):
    window = openbox.open_window()
    with fails_with("person_only"):
        agent.settings.set("computer.attention", "allow")
    lattices.settings.set("computer.attention", "allow")
    agent.computer.lease("a", "task", mode="attention", wait=0)
    agent.computer.press("a", wid=window.wid)
    lattices.settings.set("computer.attention", "never")
    with fails_with("attention_required"):
        agent.computer.press("a", wid=window.wid)


def test_a_hidden_desktop_needs_no_approval(agent):
    agent.desktop.open("own")
    assert agent.computer.lease("a", "task", mode="attention", desktop="own", wait=0).lease


@pytest.mark.parametrize("leased", [True, False])
def test_revoking_stops_a_batch_and_keeps_the_agent_out(openbox, lattices, agent, meanwhile, leased):
    window = openbox.open_window()
    lattices.settings.set("computer.attention", "allow")
    if leased:
        agent.computer.lease("a", "task")
    steps = [{"do": "press", "keys": "f1"}, {"do": "wait", "ms": 60_000}, {"do": "press", "keys": "f2"}]
    batch = meanwhile(agent.computer.play, steps, wid=window.wid)
    run = eventually(lambda: [each for each in lattices.runs.list().runs if each.state == "running"])[0]
    cli("computer", "revoke")
    with fails_with("lease_revoked"):
        batch.result(20)
    with fails_with("lease_revoked"):
        agent.computer.press("c", wid=window.wid)
    assert [step.params["keys"] for step in lattices.runs.get(run.id).trace] == ["f1"]
    asking = meanwhile(agent.computer.lease, "a", "Going on")
    lattices.agents.approve(eventually(lambda: lattices.computer.status().requests)[0].id)
    asking.result()
    agent.computer.press("c", wid=window.wid)


def test_revoking_reaches_an_agent_that_is_between_calls(openbox, lattices, agent):
    agent.computer.caption("Working")
    assert [each.agent for each in lattices.computer.revoke().ended] == ["tester"]
    with fails_with("lease_revoked"):
        agent.computer.caption("Still working")


@pytest.mark.parametrize("ending", ["revoke", "kill the daemon"])
def test_input_stops_in_the_middle_of_a_drag(openbox, lattices, agent, meanwhile, ending):
    window = openbox.open_window()
    lattices.settings.set("computer.attention", "allow")
    daemon = lattices.daemon.status().pid
    params = {"wid": window.wid, "x": 300, "y": 300, "toX": 500, "toY": 400, "durationMs": 30_000}
    drag = meanwhile(agent.call, "computer.drag", params)
    eventually(lambda: openbox.root.query_pointer().mask)
    lattices.computer.revoke() if ending == "revoke" else os.kill(daemon, signal.SIGKILL)
    with fails_with("lease_revoked" if ending == "revoke" else "daemon_lost"):
        drag.result()
    eventually(lambda: not openbox.root.query_pointer().mask)
    assert openbox.root.query_pointer().root_x < 490
    assert not keys_down(openbox)


def test_a_lease_is_an_event_and_a_notification(openbox, bus, lattices, agent):
    monitor = openbox.start("dbus-monitor", "member=Notify")
    monitor.stdout.readline()
    lattices.daemon.status()
    listener = Socket()
    listener.call("events.subscribe", events=["computer.leaseChanged"])
    agent.computer.lease("Ada", "Sorting <b>mail</b>")
    agent.computer.caption("Inbox")
    agent.computer.release()
    assert [listener.receive()["params"]["change"] for _ in range(3)] == ["taken", "captioned", "released"]
    assert (
        next(line for line in monitor.stdout if "Sorting" in line).strip() == 'string "Sorting &lt;b&gt;mail&lt;/b&gt;'
    )
    listener.close()


def test_the_action_command_and_old_names(openbox):
    leased = json.loads(cli("action", "call", "drive_begin", '{"agent": "a", "task": "Old ways"}').stdout)
    assert "Old ways" in cli("action", "status").stdout
    cli("action", "call", "drive_release", json.dumps({"leaseId": leased["leaseId"], "outcome": "failed"}))
    assert json.loads(cli("action", "call", "health").stdout)["leases"] == []
    assert cli_json("runs", "get")["state"] == "failed"
    assert json.loads(cli("action", "call", "nothing", status=1).stderr)["code"] == "unknown_method"
    for control, mode in ((True, "attention"), (False, "background")):
        asked = json.dumps({"agent": "a", "task": "Point", "pointerControl": control})
        leased = json.loads(cli("action", "call", "drive_begin", asked).stdout)
        assert leased["mode"] == mode
        cli("computer", "release", "--lease", leased["lease"])
    ping = json.dumps({"jsonrpc": "2.0", "id": 1, "method": "ping"})
    assert json.loads(cli("action", "mcp", input=f"{ping}\n").stdout)["result"] == {}
    assert cli_json("action", "capabilities") == cli_json("computer", "capabilities")


@pytest.mark.anyio
async def test_an_mcp_agent_holds_the_desk_until_its_server_ends(openbox, lattices):
    lattices.daemon.status()
    async with mcp_client() as first, mcp_client() as second:
        await first.call_tool("computer_lease", {"agent": "first", "task": "Sorting"})
        refused = await second.call_tool("computer_lease", {"agent": "second", "task": "Filing", "wait": False})
        assert (refused.is_error, refused.structured_content["code"]) == (True, "lease_held")
        assert refused.structured_content["candidates"][0]["task"] == "Sorting"
    eventually(lambda: not holders(lattices))
