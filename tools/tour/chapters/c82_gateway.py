"""The gateway, with this machine as its own client on loopback, and the deck's actions."""

import lattices


async def run(tour):
    sdk = tour.quietly
    if not sdk.windows.list().windows:
        sdk.apps.open("mousepad")

    tour.heading("The gateway: pair once, and then only what was granted")
    tour.cli("gateway", "start", "--address", "127.0.0.1", "--port", 0, show=False)
    try:
        tour.cli("hosts", "pair", "desk", sdk.gateway.invite(approve=True).link, "--known-as", "laptop")
        with lattices.connect(host="desk") as there:
            tour.expect(there.windows.list().windows, "the default grant reads the windows")
            tour.expect(_refusal(tour, there.capture.screenshot) == "not_granted", "the default grant has no pixels")
            tour.cli("gateway", "grant", "laptop", "--add", "arrange")

            tour.heading("The deck's actions, as a tablet sends them (`lattices deck pair --lan`)")
            before = sdk.windows.get().frame
            tour.cli("--host", "desk", "deck", "perform", "layout.placeFrontmost", '{"placement": "center-third"}')
            tour.expect(sdk.windows.get().frame != before, "the front window moved")
            tour.cli("--host", "desk", "deck", "perform", "history.undoLast")
            tour.cli("gateway", "revoke", "laptop")
            tour.expect(_refusal(tour, there.windows.list), "revoking cut the connection")
        tour.cli("gateway", "audit", "laptop", "--limit", 4)
        sdk.hosts.remove("desk")
    finally:
        sdk.gateway.stop()


def _refusal(tour, call):
    try:
        call()
    except lattices.LatticesError as error:
        tour.say(f"{error.code}: {error}")
        return error.code
    return None
