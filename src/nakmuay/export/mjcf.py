"""A fighter's scene as one MJCF file, to open in plain MuJoCo."""

from importlib import resources
from xml.etree import ElementTree

from nakmuay.body.anatomy import ANATOMIES
from nakmuay.export.scene_xml import scene_xml
from nakmuay.fighter import Fighter


def anatomy_notice() -> str:
    """The credit that the licence of the leg anatomy asks to travel with it."""
    return (resources.files("nakmuay") / "assets" / "anatomy" / "NOTICE").read_text(encoding="utf-8")


def encode_mjcf(fighter: Fighter) -> bytes:
    """The fighter's present state becomes the keyframe `stance`."""
    root = ElementTree.fromstring(scene_xml(fighter.policy.scene.spec(), fighter.model))
    if fighter.body in ANATOMIES:
        # A comment cannot hold two hyphens in a row.
        root.insert(0, ElementTree.Comment(f"\n{anatomy_notice().replace('--', '==')}"))
    root.insert(0, ElementTree.Comment(" Written by nakmuay export "))
    # Left to itself, a viewer would stand far enough back to see the parked props, 100 m away.
    ElementTree.SubElement(root, "statistic", center="0 0 0.95", extent="2")
    world = root.find("worldbody")
    assert world is not None
    ElementTree.SubElement(world, "light", pos="2 -2 4", dir="-1 1 -2", directional="true")
    state = {name: getattr(fighter.data, name).tolist() for name in ("qpos", "qvel", "act", "ctrl")}
    written = {name: " ".join(map(repr, values)) for name, values in state.items() if values}
    ElementTree.SubElement(ElementTree.SubElement(root, "keyframe"), "key", {"name": "stance"} | written)
    ElementTree.indent(root)
    return ElementTree.tostring(root) + b"\n"
