import asyncio
import base64
import io
import json
import os
import signal
import subprocess
import tomllib

import jsonschema
import mcp
import pytest
from mcp_types.version import HANDSHAKE_PROTOCOL_VERSIONS, MODERN_PROTOCOL_VERSIONS
from PIL import Image
from rig.clients import LATTICES, cli, mcp_client
from rig.desktop import Rect
from rig.waiting import eventually

pytestmark = pytest.mark.anyio


def piped(*messages, env=None):
    """The replies to messages written to the server all at once."""
    lines = b"".join((each if isinstance(each, bytes) else json.dumps(each).encode()) + b"\n" for each in messages)
    done = subprocess.run([LATTICES, "mcp"], input=lines, env=env, capture_output=True, check=True)
    assert done.stderr == b""
    return [json.loads(line) for line in done.stdout.splitlines()]


def request(number, method, **params):
    return {"jsonrpc": "2.0", "id": number, "method": method, "params": params}


@pytest.mark.parametrize("revision", [*HANDSHAKE_PROTOCOL_VERSIONS, *MODERN_PROTOCOL_VERSIONS, "auto"])
async def test_the_official_client_works_at_every_revision(openbox, lattices, monkeypatch, revision):
    window = openbox.open_window()
    lattices.windows.list()
    old = revision in HANDSHAKE_PROTOCOL_VERSIONS
    if old:
        monkeypatch.setattr("mcp.client.session.LATEST_HANDSHAKE_VERSION", revision)
    async with mcp_client(mode="legacy" if old else revision) as client:
        assert client.protocol_version == (MODERN_PROTOCOL_VERSIONS[-1] if revision == "auto" else revision)
        assert "windows_place" in [each.name for each in (await client.list_tools()).tools]
        result = await client.call_tool("windows_place", {"wid": window.wid, "placement": "left"})
    assert Rect.of(result.structured_content["frame"]) == openbox.frame_of(window) == Rect(0, 0, 960, 1080)
    assert json.loads(result.content[0].text) == result.structured_content


async def test_the_default_list_is_small_annotated_and_needs_no_daemon(home):
    async with mcp_client() as client:
        tools = {each.name: each for each in (await client.list_tools()).tools}
    assert not home.exists()
    assert len(tools) < 100
    assert len(json.dumps(piped(request(1, "tools/list")))) < 48_000
    for tool in tools.values():
        jsonschema.Draft202012Validator.check_schema(tool.input_schema)
    assert tools["windows_list"].annotations.read_only_hint
    assert not tools["windows_place"].annotations.read_only_hint
    assert tools["windows_place"].annotations.destructive_hint is False
    assert tools["sessions_kill"].annotations.destructive_hint
    assert tools.keys().isdisjoint({"daemon_stop", "settings_list", "window_place"})


async def test_rare_verbs_are_reached_through_api_call_or_all_tools(home):
    async with mcp_client() as client:
        (described,) = (await client.call_tool("api_schema", {"method": "settings.get"})).structured_content["methods"]
        assert "name" in described["params"]["properties"]
        found = (await client.call_tool("api_schema", {"find": "bind a key"})).structured_content["methods"]
        assert ("hotkeys.bind" in [each["method"] for each in found], len(found)) == (True, 6)
        got = await client.call_tool("api_call", {"method": "settings.get", "params": {"name": "terminal"}})
        assert got.structured_content["name"] == "terminal"
        for method, code in (("daemon.stop", "person_only"), ("cli.run", "unsupported"), ("nope", "unknown_method")):
            assert (await client.call_tool("api_call", {"method": method})).structured_content["code"] == code
    async with mcp_client("--all-tools") as client:
        assert "settings_list" in [each.name for each in (await client.list_tools()).tools]


async def test_toolsets_narrow_both_the_list_and_the_calls(home):
    async with mcp_client("--toolsets", "tmux,history") as client:
        assert {each.name.partition("_")[0] for each in (await client.list_tools()).tools} == {"tmux", "history"}
        assert not (await client.call_tool("tmux_list")).is_error
        for tool in ("desktop_list", "layer_status", "no_such"):
            with pytest.raises(mcp.MCPError):
                await client.call_tool(tool)
    assert "Did you mean windows?" in cli("mcp", "--toolsets", "window", status=2).stderr
    assert "windows_place" in cli("mcp", "--list").stdout


async def test_a_failure_is_a_tool_error_and_a_picture_is_an_image(openbox, lattices):
    window = openbox.open_window(colour=0x336699)
    lattices.windows.list()
    async with mcp_client() as client:
        failed = await client.call_tool("windows_focus", {"app": "nothing"})
        shot = await client.call_tool("capture_screenshot", {"wid": window.wid})
    assert failed.is_error
    assert json.loads(failed.content[0].text)["code"] == "window_not_found"
    assert failed.structured_content["hint"]
    picture = Image.open(io.BytesIO(base64.b64decode(shot.content[0].data)))
    assert picture.getpixel((100, 100)) == (0x33, 0x66, 0x99)
    assert os.path.exists(shot.structured_content["path"])


async def test_progress_concurrency_and_cancellation(openbox, lattices):
    window = openbox.open_window()
    lattices.windows.list()
    heard = asyncio.Queue()

    async def hear(progress, total, message):
        heard.put_nowait(message)

    async with mcp_client() as client:
        picking = asyncio.create_task(
            client.call_tool("windows_pick", {"prompt": "Which one?"}, progress_callback=hear)
        )
        assert await heard.get() == "Which one?"
        lists = await asyncio.gather(*(client.call_tool("windows_list") for _ in range(20)))
        assert {each.structured_content["windows"][0]["wid"] for each in lists} == {window.wid}
        assert not openbox.pointer_is_free()
        picking.cancel()
        await asyncio.to_thread(eventually, openbox.pointer_is_free)


async def test_the_server_outlives_the_daemon_and_stays_the_same_agent(openbox, lattices):
    window = openbox.open_window()
    before, daemon = openbox.frame_of(window), lattices.daemon.status().pid

    async def crash(progress, total, message):
        os.kill(daemon, signal.SIGKILL)

    async with mcp_client(env={"DISPLAY": openbox.display}) as client:
        await client.call_tool("windows_place", {"placement": "left"})
        lost = await client.call_tool("windows_pick", progress_callback=crash)
        assert lost.structured_content["code"] == "daemon_lost"
        assert not (await client.call_tool("history_undo")).is_error
    assert openbox.frame_of(window) == before


def test_it_works_with_no_environment_but_the_home(home):
    (reply,) = piped(request("a", "tools/call", name="desktop_list"), env={"LATTICES_HOME": str(home)})
    assert (reply["id"], reply["result"]["structuredContent"]) == ("a", {"desktops": []})


def test_bad_messages_get_errors_and_the_server_goes_on(home):
    *refused, batch = piped(
        b"{nope",
        b"\xff",
        b"7",
        b"[" * 100_000,
        b"x" * (9 << 20),
        b'{"id":1,"method":"tools/call","params":{"name":"desktop_list","arguments":{"a":"\\ud800"}}}',
        request(2, "nope"),
        {"jsonrpc": "2.0", "method": "notifications/cancelled", "params": [1]},
        request(None, "ping"),
        request(3, "tools/list", _meta={"io.modelcontextprotocol/protocolVersion": "2099-01-01"}),
        [
            request(4, "ping", _meta={"io.modelcontextprotocol/protocolVersion": "2025-11-25"}),
            request(5, "tools/call", name="desktop_list"),
        ],
    )
    codes = [32700, 32700, 32600, 32700, 32600, 32602, 32601, 32600, 32022]
    assert [-each["error"]["code"] for each in refused] == codes
    assert [each["id"] for each in batch if "result" in each] == [4, 5]


def test_print_config_names_the_command_not_a_path(home):
    wanted = {"command": "lattices", "args": ["mcp"]}
    for harness in ("claude", "kimi"):
        printed = cli("mcp", "--print-config", harness, env={"LATTICES_HOME": ""}).stdout
        assert json.loads(printed) == {"mcpServers": {"lattices": wanted}}
    moved = wanted | {"env": {"LATTICES_HOME": str(home)}}
    assert tomllib.loads(cli("mcp", "--print-config", "codex").stdout) == {"mcp_servers": {"lattices": moved}}
