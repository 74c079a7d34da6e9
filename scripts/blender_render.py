"""Render a `nakmuay export glb` in Blender, with a floor, studio lights and soft glows.

blender --background --python scripts/blender_render.py -- combo.glb --out combo.mp4
"""

import argparse
import importlib
import sys
from pathlib import Path

import bpy
from mathutils import Vector

# Position in metres (he faces -y), side in metres, watts and colour.
LIGHTS = (
    ((-3.0, -3.5, 4.0), 3.0, 450, (1.0, 0.96, 0.9)),
    ((3.5, -2.0, 2.0), 2.5, 160, (0.6, 0.75, 1.0)),
    ((1.0, 4.0, 3.0), 2.0, 350, (0.75, 0.85, 1.0)),
    ((-4.0, 1.5, 1.5), 2.0, 120, (1.0, 1.0, 1.0)),
)
BACKDROP, SKY, FLOOR = (0.004, 0.005, 0.009, 1), (0.3, 0.34, 0.42, 1), (0.014, 0.018, 0.03, 1)
GLOW_COLOUR, GLOW_STRENGTH = (1.0, 0.5, 0.03, 1), 0.45


def import_glb(path: Path, fps: int) -> None:
    """Into an empty scene, whose frame 0 is the animation's start."""
    bpy.ops.wm.read_factory_settings(use_empty=True)
    scene = bpy.context.scene
    scene.render.fps = fps
    bpy.ops.import_scene.gltf(filepath=str(path))
    scene.frame_start, scene.frame_end = 0, round(max(action.frame_range[1] for action in bpy.data.actions))
    scene.camera = next(thing for thing in scene.objects if thing.type == "CAMERA")


def build_studio() -> None:
    scene = bpy.context.scene
    scene.world = bpy.data.worlds.new("studio")
    scene.world.use_nodes = True
    # Chrome needs something bright to reflect, and shows best against the dark.
    nodes, link = scene.world.node_tree.nodes, scene.world.node_tree.links.new
    choice = nodes.new("ShaderNodeMixRGB")
    choice.inputs[1].default_value, choice.inputs[2].default_value = SKY, BACKDROP
    link(nodes.new("ShaderNodeLightPath").outputs["Is Camera Ray"], choice.inputs[0])
    link(choice.outputs[0], nodes["Background"].inputs["Color"])

    bpy.ops.mesh.primitive_plane_add(size=400)
    floor = bpy.data.materials.new("floor")
    floor.use_nodes = True
    matt = floor.node_tree.nodes.new("ShaderNodeBsdfDiffuse")
    matt.inputs["Color"].default_value = FLOOR
    floor.node_tree.links.new(matt.outputs[0], floor.node_tree.nodes["Material Output"].inputs["Surface"])
    bpy.context.object.data.materials.append(floor)

    for position, side_m, watts, colour in LIGHTS:
        aim = (Vector((0, 0, 1)) - Vector(position)).to_track_quat("-Z", "Y").to_euler()
        bpy.ops.object.light_add(type="AREA", location=position, rotation=aim)
        light = bpy.context.object.data
        light.size, light.energy, light.color = side_m, watts, colour


def soften_glows() -> None:
    """glTF can only give each ball a hard edge. Here it adds light, and fades to nothing at its rim."""
    material = bpy.data.materials["glow"]
    nodes, link = material.node_tree.nodes, material.node_tree.links.new
    nodes.clear()
    kinds = ("LayerWeight", "MapRange", "Math", "Emission", "BsdfTransparent", "AddShader", "OutputMaterial")
    angle, fade, power, light, clear, both, output = (nodes.new(f"ShaderNode{kind}") for kind in kinds)
    fade.inputs["To Min"].default_value, fade.inputs["To Max"].default_value = GLOW_STRENGTH ** (1 / 3), 0
    power.operation, power.inputs[1].default_value = "POWER", 3
    light.inputs["Color"].default_value = GLOW_COLOUR
    link(angle.outputs["Facing"], fade.inputs["Value"])
    link(fade.outputs[0], power.inputs[0])
    link(power.outputs[0], light.inputs["Strength"])
    link(light.outputs[0], both.inputs[0])
    link(clear.outputs[0], both.inputs[1])
    link(both.outputs[0], output.inputs["Surface"])
    for thing in bpy.context.scene.objects:
        if thing.active_material == material:
            # Mirrored in the chrome inside it, a glow would turn the whole limb gold.
            thing.visible_glossy = thing.visible_diffuse = thing.visible_shadow = False


def render(options: argparse.Namespace) -> None:
    scene = bpy.context.scene
    # Cycles, unlike Eevee, needs no screen.
    scene.render.engine, scene.cycles.samples = "CYCLES", options.samples
    scene.cycles.use_denoising &= importlib.import_module("_cycles").with_openimagedenoise
    scene.cycles.transparent_max_bounces = 32
    scene.render.resolution_x, scene.render.resolution_y = options.size
    # Blender's own default bleaches the gloves and the glows.
    scene.view_settings.view_transform = "Standard"
    scene.render.filepath = str(options.out.absolute())
    if options.out.suffix == ".blend":
        bpy.ops.wm.save_as_mainfile(filepath=scene.render.filepath)
    elif options.out.suffix == ".png":
        scene.frame_set(round(options.at * options.fps))
        bpy.ops.render.render(write_still=True)
    else:
        if hasattr(scene.render.image_settings, "media_type"):
            scene.render.image_settings.media_type = "VIDEO"
        scene.render.image_settings.file_format = "FFMPEG"
        scene.render.ffmpeg.format, scene.render.ffmpeg.codec = "MPEG4", "H264"
        bpy.ops.render.render(animation=True)


def main() -> None:
    parser = argparse.ArgumentParser("blender --background --python blender_render.py --")
    parser.add_argument("glb", type=Path)
    parser.add_argument("--out", type=Path, required=True, help="a .png, an .mp4, or a .blend to work on")
    parser.add_argument("--at", type=float, default=0.7, help="the moment of a .png, in seconds")
    parser.add_argument("--size", type=int, nargs=2, default=(1280, 720), metavar=("WIDTH", "HEIGHT"))
    parser.add_argument("--samples", type=int, default=64)
    parser.add_argument("--fps", type=int, default=60)
    options = parser.parse_args(sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else [])
    if not options.glb.is_file():
        parser.error(f"there is no file {options.glb}")
    if options.out.suffix not in (".png", ".mp4", ".blend"):
        parser.error("--out must end in .png, .mp4 or .blend")
    if options.out.suffix == ".blend" and options.out.exists():
        parser.error(f"{options.out} exists, and may hold your work. Choose another --out")
    import_glb(options.glb, options.fps)
    build_studio()
    soften_glows()
    render(options)


if __name__ == "__main__":
    main()
