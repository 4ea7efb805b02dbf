"""What panels leave of a monitor. EWMH's own work area is one rectangle for all monitors, so struts are read."""

from collections.abc import Iterable, Sequence

from lattices.core.desktop.geometry import Rect


def work_area(monitor: Rect, screen: Rect, struts: Iterable[Sequence[int]]) -> Rect:
    """`struts` are `_NET_WM_STRUT_PARTIAL` values: four depths from the edges of the whole screen, then their spans."""
    left, top, right, bottom = monitor.x, monitor.y, monitor.right, monitor.bottom
    for strut in struts:
        spans = [(strut[at], strut[at + 1] + 1) for at in (4, 6, 8, 10)] if len(strut) >= 12 else [(0, 1 << 16)] * 4
        bands = (
            Rect.between(0, spans[0][0], strut[0], spans[0][1]),
            Rect.between(screen.w - strut[1], spans[1][0], screen.w, spans[1][1]),
            Rect.between(spans[2][0], 0, spans[2][1], strut[2]),
            Rect.between(spans[3][0], screen.h - strut[3], spans[3][1], screen.h),
        )
        # A panel on an inner edge reserves a band right across the monitor next to it, which does not count there.
        at_left, at_right, at_top, at_bottom = (band & monitor for band in bands)
        if at_left.area and at_left.w < monitor.w:
            left = max(left, at_left.right)
        if at_right.area and at_right.w < monitor.w:
            right = min(right, at_right.x)
        if at_top.area and at_top.h < monitor.h:
            top = max(top, at_top.bottom)
        if at_bottom.area and at_bottom.h < monitor.h:
            bottom = min(bottom, at_bottom.y)
    free = Rect.between(left, top, right, bottom)
    return free if free.area else monitor
