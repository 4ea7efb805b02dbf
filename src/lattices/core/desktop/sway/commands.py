"""The commands that give windows their poses."""

import re
from collections.abc import Iterable

from lattices.core.desktop import i3
from lattices.core.desktop.scene import Pose, Scene, Space, Window, display_of


def to_pose(scene: Scene, moves: Iterable[tuple[Window, Pose]]) -> list[str]:
    return [f"[con_id={each.wid}] {step}" for each, pose in moves for step in _steps(scene, each, pose)]


def to_show(space: Space) -> str:
    return f"workspace --no-auto-back-and-forth {_quoted(space.name)}"


def _steps(scene: Scene, window: Window, pose: Pose) -> list[str]:
    steps = ["scratchpad show"] if window.state == "minimized" and pose.state != "minimized" else []
    steps += i3.steps_to_free(window, pose, _quoted)
    if pose.state == "minimized":
        framing = [i3.step_to_frame(pose.frame)] if pose.frame and window.state == "normal" else []
        return [*steps, *framing, "move scratchpad"]
    if pose.frame and pose.state == "normal":
        steps.append(i3.step_to_frame(pose.frame))
        # Moving a window brings it to the workspace that its output shows.
        stays = display_of(pose.frame, scene.displays) == window.display
        space = pose.space or (stays and scene.pose(window).space)
        if space and not (window.is_on_screen and (space.id,) == window.space_ids):
            steps.append(i3.step_to_space(_quoted(space.name)))
    return steps


def _quoted(name: str) -> str:
    """Unlike i3, sway keeps a backslash, and puts variables in."""
    runs = re.findall(r'"|(?:\\.|[^"\\])+', name.replace("$", "$$"))
    return "".join("'\"'" if run == '"' else f'"{run}"' for run in runs)
