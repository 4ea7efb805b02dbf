"""How hard the computer is working. It is read for a snapshot, and sent nowhere else."""

import os

from lattices.core.api import Model


class DeckTelemetry(Model):
    """`cpuLoadPercent` is the last minute's load for each core. The battery's fields are absent without one."""

    cpu_load_percent: int
    memory_used_percent: int
    battery_percent: int | None = None
    is_charging: bool | None = None


def sample() -> DeckTelemetry:
    import psutil

    load = 100 * os.getloadavg()[0] / (os.cpu_count() or 1)
    now = DeckTelemetry(min(100, round(load)), round(psutil.virtual_memory().percent))
    try:
        battery = psutil.sensors_battery()
    except OSError:  # a container may have no power supplies to list
        return now
    if battery:
        now.battery_percent, now.is_charging = round(battery.percent), battery.power_plugged
    return now
