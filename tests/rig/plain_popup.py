"""A GTK window whose plain button pops a menu up. The system's Python runs it."""

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, Gtk  # noqa: E402

window, button, menu = Gtk.Window(title="popup"), Gtk.Button(label="More"), Gtk.Menu()
menu.append(Gtk.MenuItem(label="Rename"))
menu.show_all()
menu.attach_to_widget(button)
menu.connect("deactivate", lambda _: window.set_title("popup came and went"))
button.connect("clicked", lambda _: menu.popup_at_widget(button, Gdk.Gravity.SOUTH, Gdk.Gravity.NORTH))
window.add(button)
window.show_all()
Gtk.main()
