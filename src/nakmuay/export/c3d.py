"""Markers and ground reactions as C3D, in millimetres and the world's axes. It needs the extra `c3d`.

Each foot has a force plate of its own, which covers the whole floor and feels only that foot.
"""

import tempfile
from pathlib import Path

import ezc3d
import numpy as np

from nakmuay.body.scene import PLAY_HZ
from nakmuay.body.skeleton import SIDES
from nakmuay.errors import InputError
from nakmuay.export.laboratory import MM_PER_M, Measurement
from nakmuay.export.markers import MARKER_NAMES

_FORCES_AND_MOMENTS = 2
"""C3D's type of plate that has these six channels."""
_CHANNEL_UNITS = {"Fx": "N", "Fy": "N", "Fz": "N", "Mx": "Nmm", "My": "Nmm", "Mz": "Nmm"}
# A plate's z points into the floor. Readers work out its axes from the order of its corners.
_TO_PLATE = np.array([1, -1, -1])
_CORNERS = np.array([[1, 1, 0], [-1, 1, 0], [-1, -1, 0], [1, -1, 0]]) * _TO_PLATE
_MARGIN_M = 0.2
_MOST_FRAMES = 0xFFFF
"""C3D counts frames in 16 bits, and a reader drops the rest without a word."""


def encode_c3d(measured: Measurement) -> bytes:
    if len(measured.seconds) > _MOST_FRAMES:
        raise InputError(
            f"A C3D file holds {_MOST_FRAMES // PLAY_HZ} s at {PLAY_HZ} Hz, and these moves take "
            f"{measured.seconds[-1]:.1f} s. Give --do fewer, or export trc and mot."
        )
    file, ground, plates = ezc3d.c3d(), measured.ground, len(SIDES)
    # The plates are centred on the world's origin, so their moments are about it.
    moments_nm = np.cross(ground.centre_m, ground.force_n) + ground.free_moment_nm
    channels = np.concatenate([ground.force_n * _TO_PLATE, MM_PER_M * moments_nm * _TO_PLATE], axis=-1)
    corners_mm = MM_PER_M * (np.abs(ground.centre_m).max() + _MARGIN_M) * _CORNERS
    file["data"]["points"] = MM_PER_M * measured.markers_m.T
    file["data"]["analogs"] = channels.reshape(len(channels), -1).T[None]

    parameters = {
        "POINT": {"RATE": [PLAY_HZ], "UNITS": ["mm"], "LABELS": list(MARKER_NAMES)},
        "ANALOG": {
            "RATE": [PLAY_HZ],
            "UNITS": list(_CHANNEL_UNITS.values()) * plates,
            "LABELS": [f"{channel}{plate + 1}" for plate in range(plates) for channel in _CHANNEL_UNITS],
            "DESCRIPTIONS": [f"{side} foot" for side in SIDES for _ in _CHANNEL_UNITS],
        },
        "FORCE_PLATFORM": {
            "USED": [plates],
            "TYPE": [_FORCES_AND_MOMENTS] * plates,
            "CHANNEL": 1 + np.arange(plates * len(_CHANNEL_UNITS)).reshape(plates, -1).T,
            "CORNERS": np.stack([corners_mm.T] * plates, axis=-1),
            "ORIGIN": np.zeros((3, plates)),
            # Some readers subtract the mean of these frames as a baseline, but he is never off the plates.
            "ZERO": [0, 0],
        },
    }
    for group, values in parameters.items():
        for name, value in values.items():
            file["parameters"][group][name]["value"] = value
    file.add_parameter("POINT", "X_SCREEN", "+X")
    file.add_parameter("POINT", "Y_SCREEN", "+Z")

    # ezc3d writes only to a path.
    with tempfile.TemporaryDirectory() as folder:
        file.write(str(path := Path(folder, "nakmuay.c3d")))
        return path.read_bytes()
