"""Exports the open Blender file as glTF for animbake, with pose markers as events.

    blender --background hero.blend --python-exit-code 1 --python blender_export.py -- art/hero.glb

Run from Blender's Text Editor, it writes a .glb beside the .blend. A marker's name says what it is:

    step               an event
    step:left          an event with a payload
    hit begin, hit end a window from one marker to the other
    sync left          a sync marker

A scene whose rate is not whole is exported at the nearest that is: 29.97 fps as 30.
"""

import json
import sys
from pathlib import Path
from typing import Any

import bpy  # type: ignore[import-not-found]

Mark = dict[str, Any]


def first_frame(action: Any) -> int:
    """The frame that the exporter puts at time 0. Newer ones slide negative frames up to it."""
    slides = "export_negative_frame" in bpy.ops.export_scene.gltf.get_rna_type().properties
    return min(int(action.frame_range[0]), 0) if slides else 0


def marks_of(action: Any, fps: int) -> dict[str, list[Mark]]:
    """The action's pose markers, by the custom property that each belongs in."""
    marks: dict[str, list[Mark]] = {"events": [], "syncMarkers": []}
    open_windows: dict[str, Mark] = {}
    for marker in sorted(action.pose_markers, key=lambda marker: marker.frame):
        label, _, payload = (part.strip() for part in marker.name.partition(":"))
        name, _, last_word = label.rpartition(" ")
        time = (marker.frame - first_frame(action)) / fps
        if label.startswith("sync "):
            marks["syncMarkers"].append({"name": label.removeprefix("sync "), "time": time})
        elif name and last_word == "begin":
            open_windows[name] = {"name": name, "time": time, "payload": payload}
            marks["events"].append(open_windows[name])
        elif last_word == "end" and name in open_windows:
            open_windows.pop(name)["end"] = time
        else:
            marks["events"].append({"name": label, "time": time, "payload": payload})
    for name in open_windows:
        raise ValueError(f'action "{action.name}" has "{name} begin" but no "{name} end"; add one')
    return marks


def as_list(value: Any) -> list[Mark]:
    """A custom property's marks, whether it holds JSON text or a list."""
    if isinstance(value, str):
        return list(json.loads(value or "[]"))
    return [mark.to_dict() for mark in value]


def export(path: Path) -> None:
    """Markers are added, and the rate is made whole, only while the exporter runs."""
    render = bpy.context.scene.render
    originals: list[tuple[Any, str, str | None]] = []
    fps, fps_base = render.fps, render.fps_base
    try:
        # Exporters ignore the base, or multiply by it. With none they agree on a frame's time.
        render.fps, render.fps_base = max(round(fps / fps_base), 1), 1
        for action in bpy.data.actions:
            for key, marks in marks_of(action, render.fps).items():
                if marks:
                    own = as_list(action.get(key, ""))
                    originals.append((action, key, json.dumps(own) if key in action else None))
                    action[key] = json.dumps(own + marks)
        path.parent.mkdir(parents=True, exist_ok=True)
        bpy.ops.export_scene.gltf(
            filepath=str(path),
            export_format="GLTF_SEPARATE" if path.suffix == ".gltf" else "GLB",
            export_yup=True,
            # Without custom properties, events are lost.
            export_extras=True,
            # With only the bones that deform, sockets and the root are lost.
            export_def_bones=False,
            # The scene's playback range would cut every longer action short.
            export_frame_range=False,
            # Sampling bakes constraints and IK into the bones.
            export_force_sampling=True,
            export_frame_step=1,
            export_current_frame=False,
        )
    finally:
        render.fps, render.fps_base = fps, fps_base
        for action, key, original in originals:
            if original is None:
                del action[key]
            else:
                action[key] = original


def output_path() -> Path:
    if "--" in sys.argv[:-1]:
        return Path(sys.argv[-1]).absolute()
    if not bpy.data.filepath:
        raise ValueError("the file has no name yet; save it first, or give a path after `--`")
    return Path(bpy.data.filepath).with_suffix(".glb")


if __name__ == "__main__":
    export(output_path())
