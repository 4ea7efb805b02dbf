"""A GTK app that opens windows on request and tells what happened in them. The system's Python runs it.

A request is a JSON line on standard input, `[action, title, ...]`, and gets one line in answer.
"""

import json
import sys
import time

import gi

gi.require_version("Gtk", "3.0")
gi.require_version("Gdk", "3.0")
from gi.repository import Gdk, GLib, Gtk  # noqa: E402

windows = {}


class Probe(Gtk.Window):
    def __init__(self, title, colour, own_frame):
        super().__init__(title=title, default_width=400, default_height=300)
        if own_frame:
            self.set_titlebar(Gtk.HeaderBar(title=title, show_close_button=True))
        self.presses, self.clicks, self.keys, self.scrolls = 0, [], [], []
        self.slow_keys = 0
        self.entry, button, self.canvas = Gtk.Entry(), Gtk.Button(label="Press me"), Gtk.EventBox()
        self.entry.get_accessible().set_name("Text")
        self.canvas.get_accessible().set_name("Canvas")
        self.canvas.add_events(Gdk.EventMask.SCROLL_MASK | Gdk.EventMask.SMOOTH_SCROLL_MASK)
        self.style = Gtk.CssProvider()
        self.canvas.get_style_context().add_provider(self.style, Gtk.STYLE_PROVIDER_PRIORITY_USER)
        self.paint(colour)
        button.connect("clicked", self.note_press)
        self.canvas.connect("button-press-event", self.note_button)
        self.canvas.connect("button-release-event", self.note_button)
        self.canvas.connect("scroll-event", self.note_scroll)
        self.connect("key-press-event", self.note_key)
        self.count, row = Gtk.Label(label="0", width_chars=4), Gtk.Box()
        row.pack_start(button, True, True, 0)
        row.pack_start(self.count, False, False, 0)
        column = Gtk.Box(orientation=Gtk.Orientation.VERTICAL)
        for widget in (self.entry, row, self.canvas):
            column.pack_start(widget, widget is self.canvas, True, 0)
        self.add(column)
        self.show_all()

    def note_press(self, _):
        self.presses += 1
        self.count.set_text(str(self.presses))

    def note_button(self, _, event):
        self.clicks.append([event.type.value_nick, event.button, round(event.x), round(event.y)])
        return True

    def note_scroll(self, _, event):
        if event.direction != Gdk.ScrollDirection.SMOOTH:
            self.scrolls.append(event.direction.value_nick)
        elif event.delta_y:
            self.scrolls.append("down" if event.delta_y > 0 else "up")
        elif event.delta_x:
            self.scrolls.append("right" if event.delta_x > 0 else "left")

    def note_key(self, _, event):
        self.keys.append(Gtk.accelerator_name(event.keyval, event.state & Gtk.accelerator_get_default_mod_mask()))
        if self.slow_keys:
            self.slow_keys -= 1
            time.sleep(0.025)

    def dawdle(self, keys):
        """Take so many keys as slowly as on a busy machine. GTK draws nothing while more are waiting."""
        self.slow_keys = keys

    def set_text(self, text):
        self.entry.set_text(text)

    def add_buttons(self, count):
        grid = Gtk.Grid()
        for number in range(count):
            grid.attach(Gtk.Button(label=f"Item {number}"), number % 10, number // 10, 1, 1)
        self.get_child().pack_start(grid, False, True, 0)
        self.canvas.set_size_request(-1, 100)
        self.show_all()

    def count_input(self):
        """Show each key, turn of the wheel and release of a button, as an app that they do something in."""

        def heard(_, event):
            if event.type in (Gdk.EventType.KEY_PRESS, Gdk.EventType.SCROLL, Gdk.EventType.BUTTON_RELEASE):
                self.count.set_text(f"{event.get_time() % 10_000}")

        self.connect("event", heard)
        self.canvas.connect("event", heard)

    def paint(self, colour):
        self.style.load_from_data(f"* {{ background: #{colour:06x} }}".encode())

    def report(self):
        canvas = self.canvas.get_allocation()
        return {
            "text": self.entry.get_text(),
            "presses": self.presses,
            "clicks": self.clicks,
            "keys": self.keys,
            "scrolls": self.scrolls,
            "canvas": [canvas.width, canvas.height],
            "active": self.is_active(),
        }

    def name_next(self, app):
        """Windows opened from now on are another app's."""
        GLib.set_prgname(app)

    def copy(self, text):
        Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).set_text(text, -1)

    def pasted(self):
        return Gtk.Clipboard.get(Gdk.SELECTION_CLIPBOARD).wait_for_text()


def serve(*_):
    line = sys.stdin.readline()
    if not line:
        return Gtk.main_quit()
    action, title, *arguments = json.loads(line)
    answer = None
    if action == "open":
        windows[title] = Probe(title, *arguments)
    else:
        answer = getattr(windows[title], action)(*arguments)
    Gdk.Display.get_default().sync()
    print(json.dumps(answer), flush=True)
    return True


GLib.set_prgname("probe")
Gdk.set_program_class("Probe")
Gtk.Settings.get_default().props.gtk_cursor_blink = False
Gtk.Settings.get_default().props.gtk_enable_animations = False
GLib.io_add_watch(0, GLib.PRIORITY_DEFAULT_IDLE, GLib.IO_IN | GLib.IO_HUP, serve)
Gtk.main()
