"""Reads a.trc and a.mot with OpenSim, and stores what it found in read.npz.

It has a process of its own, since OpenSim writes a log in the working folder.
"""

import numpy as np
import opensim


def applied(storage, side, seconds):
    """As inverse dynamics would apply them: (times, force or point or torque, 3)."""
    model = opensim.Model()
    names = [f"{side}_ground_{vector}" for vector in ("force_v", "force_p", "torque_")]
    load = opensim.ExternalForce(storage, *names, "ground", "ground", "ground")
    model.addForce(load)
    model.initSystem()
    readers = load.getForceAtTime, load.getPointAtTime, load.getTorqueAtTime
    return [[read(time).to_numpy() for read in readers] for time in seconds]


trc, for_scaling = opensim.TimeSeriesTableVec3("a.trc"), opensim.MarkerData("a.trc")
seconds = opensim.TimeSeriesTable("a.mot").getIndependentColumn()
storage = opensim.Storage("a.mot")
# Its matrix is only a view, so the table must outlive it.
flat = trc.flatten()
np.savez(
    "read.npz",
    names=trc.getColumnLabels(),
    units=trc.getTableMetaDataAsString("Units"),
    marker_seconds=trc.getIndependentColumn(),
    markers=flat.getMatrix().to_numpy().reshape(trc.getNumRows(), -1, 3),
    for_scaling=[for_scaling.getNumFrames(), for_scaling.getDataRate()],
    seconds=seconds,
    loads=[applied(storage, side, seconds) for side in ("left", "right")],
)
