from rig.waiting import eventually


def test_a_window_is_remembered_again_once_it_has_drawn(desktop, lattices):
    window = desktop.open_window()
    lattices.ocr.enable()
    assert eventually(lambda: lattices.ocr.search("press me").results)[0].title == window.title
    lattices.computer.type("marmalade", title=window.title, label="Text")
    eventually(lambda: lattices.ocr.search("marmalade").results, 40)
