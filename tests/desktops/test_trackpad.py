import pytest
from rig.pictures import canvas_of
from rig.waiting import eventually


@pytest.mark.only_on("openbox", "sway")
def test_a_decks_trackpad_moves_clicks_and_scrolls(desktop, lattices):
    window = desktop.open_window()
    lattices.windows.place(title=window.title, placement="left", display=0)
    canvas, perform = canvas_of(window, lattices), lattices.deck.perform
    perform("trackpad.move", {"dx": -9999, "dy": -9999})
    perform("trackpad.move", {"dx": canvas.x + 50, "dy": canvas.y})
    perform("trackpad.move", {"dx": -20, "dy": 40})
    perform("trackpad.click", {"button": "right"})
    assert eventually(lambda: window.report["clicks"])[0][1:] == [3, 30, 40]
    seen = perform("trackpad.scroll", {"direction": "up", "amount": 1}).runtime_snapshot
    assert eventually(lambda: window.report["scrolls"])[0] == "up"
    assert seen.trackpad.is_available
    assert 0 < seen.telemetry.memory_used_percent < 100
