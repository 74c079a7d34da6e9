"""The sensors that the controller, the strike scoring and the count of blows read."""

import mujoco

from nakmuay.body.props import HANGING_PROPS
from nakmuay.body.skeleton import SIDES, SITE_NAMES

_SENSOR, _OBJECT, _FIELD = mujoco.mjtSensor, mujoco.mjtObj, mujoco.mjtConDataField
_REDUCE_TO_NET_FORCE = 3
_FORCE = 1 << int(_FIELD.mjCONDATA_FORCE)
_FORCE_AND_PLACE = _FORCE | 1 << int(_FIELD.mjCONDATA_POS)

# The part of the limb whose touch counts as a striker's, by the last word of the site's name.
_STRIKING_SEGMENT = {
    "fist": "hand", "elbow": "upper_arm", "knee": "thigh", "shin": "shin", "instep": "shin", "sole": "foot",
}  # fmt: skip


def add_balance_sensors(spec: mujoco.MjSpec, prefix: str = "") -> None:
    """`com`, `com_velocity`, and the floor's force on each foot."""
    for name, kind in (("com", _SENSOR.mjSENS_SUBTREECOM), ("com_velocity", _SENSOR.mjSENS_SUBTREELINVEL)):
        spec.add_sensor(name=prefix + name, type=kind, objtype=_OBJECT.mjOBJ_BODY, objname=f"{prefix}pelvis")
    for foot in (f"{prefix}{side}_foot" for side in SIDES):
        _add_contact(spec, f"{foot}_force", foot, _OBJECT.mjOBJ_GEOM, "floor", _FORCE)


def add_strike_sensors(spec: mujoco.MjSpec) -> None:
    """For each hanging prop and striking site, `PROP_SITE_touch`: the net force and where it acts."""
    for prop in HANGING_PROPS:
        for site in SITE_NAMES:
            name = f"{prop.name}_{site}_touch"
            _add_contact(spec, name, _limb(site), _OBJECT.mjOBJ_GEOM, prop.name, _FORCE_AND_PLACE)


def add_blow_sensors(spec: mujoco.MjSpec, own: str, other: str) -> None:
    """The same against the whole of the other fighter, as `SITE_blow`. `own` and `other` are prefixes."""
    for site in SITE_NAMES:
        name, limb = f"{own}{site}_blow", own + _limb(site)
        _add_contact(spec, name, limb, _OBJECT.mjOBJ_XBODY, f"{other}pelvis", _FORCE_AND_PLACE)


def _limb(site: str) -> str:
    side, part = site.split("_")
    return f"{side}_{_STRIKING_SEGMENT[part]}"


def _add_contact(
    spec: mujoco.MjSpec, name: str, subtree: str, kind: mujoco.mjtObj, touched: str, fields: int
) -> None:
    spec.add_sensor(
        name=name,
        type=_SENSOR.mjSENS_CONTACT,
        objtype=_OBJECT.mjOBJ_XBODY,
        objname=subtree,
        reftype=kind,
        refname=touched,
        intprm=[fields, _REDUCE_TO_NET_FORCE, 1],
    )
