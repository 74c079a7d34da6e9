"""Muscles by the names that people know, such as `right_triceps`. docs/muscles.md lists them."""

import functools
from fnmatch import fnmatchcase

from nakmuay.body.skeleton import SIDES

# Each name, without its side -> the pairs' muscles that do its job, and the real muscles that it covers.
_IN_A_LIMB = {
    "serratus_anterior": "girdle_forward_plus",
    "rhomboids": "girdle_forward_minus",
    "upper_trapezius": "girdle_raise_plus",
    "lower_trapezius": "girdle_raise_minus",
    "deltoid": "shoulder_flex_plus shoulder_abduct_plus",
    "anterior_deltoid": "shoulder_flex_plus",
    "middle_deltoid": "shoulder_abduct_plus",
    "latissimus_dorsi": "shoulder_flex_minus",
    "pectoralis_major": "shoulder_abduct_minus",
    "subscapularis": "shoulder_inward_plus",
    "infraspinatus": "shoulder_inward_minus",
    "biceps": "elbow_plus",
    "triceps": "elbow_minus",
    "pronators": "forearm_pronate_plus",
    "supinator": "forearm_pronate_minus",
    "wrist_flexors": "wrist_flex_plus",
    "wrist_extensors": "wrist_flex_minus",
    "radial_deviators": "wrist_deviate_plus",
    "ulnar_deviators": "wrist_deviate_minus",
    "iliopsoas": "hip_flex_plus iliopsoas iliacus psoas",
    "gluteus_maximus": "hip_flex_minus glutmax glmax?",
    "gluteus_medius": "hip_abduct_plus abd glmed?",
    "gluteus_minimus": "glmin?",
    "adductors": "hip_abduct_minus add*",
    "hip_external_rotators": "hip_outward_plus piri",
    "hip_internal_rotators": "hip_outward_minus",
    "hamstrings": "knee_plus hamstrings bflh bfsh semimem semiten",
    "quadriceps": "knee_minus vas* rectfem recfem",
    "tibialis_anterior": "ankle_flex_plus tibant",
    "calf": "ankle_flex_minus soleus gas*",
    "gastrocnemius": "gas*",
    "peroneals": "ankle_roll_plus perbrev perlong",
    "tibialis_posterior": "ankle_roll_minus tibpost",
    "toe_extensors": "toes_plus edl ehl",
    "toe_flexors": "toes_minus fdl fhl",
}


def _spine(ending: str) -> str:
    return " ".join(f"{level}_{ending}" for level in ("lumbar", "ribs", "chest"))


# An external oblique and a sternocleidomastoid turn him away from their own side.
_IN_THE_TRUNK = {
    "rectus_abdominis": _spine("lean_plus"),
    "erector_spinae": _spine("lean_minus"),
    "left_quadratus_lumborum": _spine("side_minus"),
    "right_quadratus_lumborum": _spine("side_plus"),
    "left_external_oblique": _spine("twist_minus"),
    "right_external_oblique": _spine("twist_plus"),
    "neck_flexors": "neck_lean_plus head_nod_plus",
    "neck_extensors": "neck_lean_minus head_nod_minus",
    "left_scalenes": "neck_side_minus",
    "right_scalenes": "neck_side_plus",
    "left_sternocleidomastoid": "neck_twist_minus head_turn_minus",
    "right_sternocleidomastoid": "neck_twist_plus head_turn_plus",
}


@functools.cache
def common_names(muscles: tuple[str, ...]) -> dict[str, tuple[str, ...]]:
    """Each common name that fits a body with these `muscles` -> those of them that it means."""
    patterns = {name: listed.split() for name, listed in _IN_THE_TRUNK.items()} | {
        f"{side}_{name}": [f"{side}_{pattern}" for pattern in listed.split()]
        for side in SIDES
        for name, listed in _IN_A_LIMB.items()
    }
    meant = {
        name: tuple(muscle for muscle in muscles if any(fnmatchcase(muscle, pattern) for pattern in listed))
        for name, listed in patterns.items()
    }
    return {name: found for name, found in meant.items() if found}
