"""How toolkits differ in what they say over AT-SPI. Each difference was seen in a real app."""

from typing import NamedTuple


class Toolkit(NamedTuple):
    name: str
    #: Whether what is on the screen has the state SHOWING.
    says_showing: bool = True
    #: Whether Cache.GetItems holds just the elements that were visited, and so is the quickest way to read them again.
    reads_in_bulk: bool = False
    #: Whether names need mending: they come doubled, and an unnamed widget goes by its class.
    garbles_names: bool = False
    #: Seconds for which a button is drawn pressed before its action takes effect. A second press meanwhile is lost.
    press_lag: float = 0
    #: Whether an action runs inside the handler of the connection that asked, so that a modal dialog blocks it.
    blocks_connection: bool = False
    #: Whether offsets and lengths count UTF-16 units. Otherwise offsets count characters, and InsertText bytes.
    counts_utf16: bool = False
    #: Whether a table's headers are new objects whenever they are asked for.
    renews_headers: bool = False
    #: Whether a table's cells are new objects whenever its model stirs.
    renews_cells: bool = False
    #: Whether a menu bar's open menu is its selected one.
    selects_menus: bool = False
    #: Whether a field that is drawn as dots can pass for a plain one, and give its text away.
    tells_passwords: bool = False
    shows_pages: bool = False
    #: Whether it is LibreOffice, which draws its documents and most of its main window itself, inside GTK's widgets.
    office: bool = False
    #: Seconds of silence after which the app counts as settled. A web page gets a frame more.
    quiet: float = 0.002
    #: Seconds that it may stay silent before an act is taken to have changed nothing.
    patience: float = 0.3


def toolkit(name: str, version: str, app: str) -> Toolkit:
    if name.lower() == "gtk" and version.startswith("3.") and app.startswith("soffice"):
        return Toolkit("LibreOffice", blocks_connection=True, selects_menus=True, office=True, quiet=0.03, patience=1)
    if name.lower() == "gtk" and version.startswith(("2.", "3.")):
        return Toolkit("GTK 3", blocks_connection=True, selects_menus=True)
    if name.lower() == "gtk":
        return Toolkit(
            "GTK 4", says_showing=False, reads_in_bulk=True, garbles_names=True, tells_passwords=True, press_lag=0.25
        )
    if name == "Qt":
        return Toolkit(name, press_lag=0.1, counts_utf16=True, renews_headers=True, renews_cells=True, quiet=0.005)
    if name in ("Chromium", "Gecko"):  # Chromium holds back news of a page for up to 350 ms
        return Toolkit(name, shows_pages=True, quiet=0.018, patience=0.5)
    return Toolkit(name, quiet=0.018)
