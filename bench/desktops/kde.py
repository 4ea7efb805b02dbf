from rig.kde import Kde

from bench.desktops import sides


def run(bench):
    with sides.beside_x11(bench, Kde) as compared:
        sides.windows(bench, "KDE", *compared)
