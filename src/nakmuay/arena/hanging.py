"""Hangs the bag or the ball where a strike asks for it."""

import numpy as np

from nakmuay.arrays import Ints
from nakmuay.body import props
from nakmuay.control.controller import Controller
from nakmuay.geometry import yawed


def hang_props(controller: Controller, ids: Ints) -> None:
    """Hang the technique's prop at rest at its target where it asks for one, and put the others away."""
    worlds, state = controller.worlds, controller.state
    if not (worlds.model.nmocap and ids.size):
        return
    for prop in props.HANGING_PROPS:
        position, velocity = worlds.body_state(prop.name)
        mocap = worlds.model.body(f"{prop.name}_rest").mocapid[0]
        worlds.qpos[ids, position], worlds.qvel[ids, velocity] = worlds.model.qpos0[position], 0
        worlds.mocap_pos[ids, mocap] = prop.parked_at
        for world in ids[state.on_prop[ids]]:
            strike = controller.library.infos[state.clip[world]].strike
            if strike and strike.prop == prop.name:
                approach = yawed(np.array(strike.approach), state.heading[world])
                worlds.mocap_pos[world, mocap] = props.hanging_centre(prop, state.target[world], approach)
    worlds.forward(ids)
