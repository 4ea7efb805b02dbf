from rig.gnome import Gnome

from bench.desktops import sides


def run(bench):
    with sides.beside_x11(bench, Gnome) as compared:
        sides.windows(bench, "GNOME", *compared)
