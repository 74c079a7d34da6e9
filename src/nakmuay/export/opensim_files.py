"""Markers as TRC and ground reactions as MOT, in OpenSim's axes: x forward, y up and z to his right."""

import io
from collections.abc import Sequence

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import PLAY_HZ
from nakmuay.body.skeleton import SIDES
from nakmuay.export.laboratory import MM_PER_M, Measurement
from nakmuay.export.markers import MARKER_NAMES

_TO_OPENSIM = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])


def encode_trc(measured: Measurement) -> bytes:
    count, markers = len(measured.seconds), len(MARKER_NAMES)
    facts = {
        "DataRate": PLAY_HZ, "CameraRate": PLAY_HZ, "NumFrames": count, "NumMarkers": markers, "Units": "mm",
        "OrigDataRate": PLAY_HZ, "OrigDataStartFrame": 1, "OrigNumFrames": count,
    }  # fmt: skip
    header = [
        "PathFileType\t4\t(X/Y/Z)\tnakmuay.trc",
        "\t".join(facts),
        "\t".join(map(str, facts.values())),
        "Frame#\tTime" + "".join(f"\t{name}\t\t" for name in MARKER_NAMES),
        "\t" + "".join(f"\t{axis}{number + 1}" for number in range(markers) for axis in "XYZ"),
        "",
    ]
    places_mm = (MM_PER_M * measured.markers_m @ _TO_OPENSIM.T).reshape(count, -1)
    rows = np.column_stack([np.arange(count) + 1, measured.seconds, places_mm])
    return _text(header, rows, ["%d"] + ["%.3f"] * (rows.shape[1] - 1))


def encode_mot(measured: Measurement) -> bytes:
    ground = measured.ground
    # OpenSim finds a vector's three columns by the start of their names.
    vectors = {"force_v": ground.force_n, "force_p": ground.centre_m, "torque_": ground.free_moment_nm}
    names = [f"{side}_ground_{vector}{axis}" for side in SIDES for vector in vectors for axis in "xyz"]
    values = np.stack(list(vectors.values()), axis=2) @ _TO_OPENSIM.T
    rows = np.column_stack([measured.seconds, values.reshape(len(values), -1)])
    header = [
        "nakmuay_ground_reactions",
        "version=1",
        f"nRows={len(rows)}",
        f"nColumns={rows.shape[1]}",
        "inDegrees=no",
        "endheader",
        "\t".join(["time", *names]),
    ]
    return _text(header, rows, "%.6f")


def _text(header: Sequence[str], rows: Floats, formats: str | Sequence[str]) -> bytes:
    text = io.BytesIO()
    np.savetxt(text, rows, formats, "\t", header="\n".join(header), comments="")
    return text.getvalue()
