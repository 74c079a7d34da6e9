"""Run by Blender: import routine.bvh and routine.glb from a folder, and save what it makes of each frame."""

import runpy
import sys
from pathlib import Path

import bpy
import numpy as np

script, folder = map(Path, sys.argv[-2:])


def sample(frames):
    scene, tracks = bpy.context.scene, {}
    (armature,) = (thing for thing in scene.objects if thing.type == "ARMATURE")
    for thing in scene.objects:
        # Skinning the robot would take most of the time.
        thing.modifiers.clear()
    for frame in frames:
        scene.frame_set(frame)
        row = {bone.name: armature.matrix_world @ bone.head for bone in armature.pose.bones}
        for thing in scene.objects:
            if thing.name.endswith("_glow"):
                row[thing.name] = thing.matrix_world.translation
                row[f"{thing.name}_scale"] = thing.matrix_world.to_scale()
        for name, vector in row.items():
            tracks.setdefault(name, []).append(tuple(vector))
    return tracks


runpy.run_path(str(script))["import_glb"](folder / "routine.glb", 60)
count = bpy.context.scene.frame_end + 1
np.savez(folder / "glb.npz", **sample(range(count)))

bpy.ops.wm.read_factory_settings(use_empty=True)
bpy.ops.import_anim.bvh(filepath=str(folder / "routine.bvh"), global_scale=0.01, update_scene_fps=True)
np.savez(folder / "bvh.npz", **sample(range(1, count + 1)))
