"""Knows the motion formats that are not BVH, and how to get a BVH from each."""

import codecs
import re

from nakmuay.errors import InputError

_BLENDER = "select the armature, and choose File > Export > Motion Capture (.bvh)."
_MARKERS = (
    "It holds markers, not a skeleton: fit one to them in the software that recorded the take, or in "
    "MotionBuilder, and export that as BVH."
)
# Name -> its suffixes, how it begins, and the way to a BVH.
_FORMATS = {
    "glTF": (
        ".glb .gltf .vrm .vrma",
        rb'glTF|\s*\{\s*"(asset|accessors|animations|extensions(Used|Required)?|nodes|scenes?)"',
        f"Import it into Blender, {_BLENDER}",
    ),
    "FBX": (".fbx", rb"Kaydara FBX|\s*; FBX", f"Import it into Blender, {_BLENDER}"),
    "COLLADA": (".dae", rb"(<\?xml[^>]*>)?\s*<COLLADA", f"Import it into Blender, {_BLENDER}"),
    "a Blender scene": (".blend", rb"BLENDER", f"Open it in Blender, {_BLENDER}"),
    "an archive": (".zip .gz .7z .rar", rb"PK\x03\x04|\x1f\x8b", "Unpack it first."),
    "Acclaim ASF/AMC": (
        ".amc .asf",
        rb"(#[^\n]*\n|\s)*(:(FULLY-SPECIFIED|DEGREES|RADIANS|version)|\d+\s+root\s)",
        "Convert the .asf skeleton and the .amc motion together to BVH with a tool such as amc2bvh. "
        "CMU's takes are also published as BVH.",
    ),
    "C3D": (".c3d", rb"[\x01-\x08]\x50", _MARKERS),
    "TRC": (".trc", rb"PathFileType", _MARKERS),
}


def refuse_other_formats(suffix: str, content: bytes) -> None:
    start = content[:2000].removeprefix(codecs.BOM_UTF8)
    # A converter may have written its BVH under the old name.
    if re.match(rb"\s*HIERARCHY", start, re.IGNORECASE):
        return
    for name, (suffixes, beginning, advice) in _FORMATS.items():
        if suffix.lower() in suffixes.split() or re.match(beginning, start):
            raise InputError(f"this file is {name}, and only BVH can be imported. {advice}")
