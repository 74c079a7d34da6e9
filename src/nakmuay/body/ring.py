"""Two fighters inside the ropes."""

from dataclasses import dataclass

import mujoco

from nakmuay.body import collision, sensors
from nakmuay.body.ropes import add_ropes
from nakmuay.body.scene import Scene

CORNERS = ("red", "blue")
PREFIXES = tuple(f"{corner}/" for corner in CORNERS)
"""Every name of a fighter's begins with one of these."""


@dataclass(frozen=True)
class Ring:
    """Each corner has the body of its own scene. The physics is set up as in red's. There are no props."""

    red: Scene
    blue: Scene

    def spec(self) -> mujoco.MjSpec:
        spec = self.red.empty_spec()
        add_ropes(spec)
        for scene, prefix in zip((self.red, self.blue), PREFIXES, strict=True):
            fighter = mujoco.MjSpec()
            fighter.option = spec.option
            scene.add_fighter(fighter)
            # The geoms that muscles wrap round have no bits, and must stay ghosts.
            for geom in (geom for geom in fighter.geoms if geom.conaffinity):
                if prefix == PREFIXES[0]:
                    geom.contype |= collision.OPPONENT
                else:
                    geom.conaffinity |= collision.OPPONENT
            spec.attach(fighter, prefix=prefix, frame=spec.worldbody.add_frame())
        for own, other in (PREFIXES, PREFIXES[::-1]):
            sensors.add_balance_sensors(spec, own)
            sensors.add_blow_sensors(spec, own, other)
        return spec

    def compile(self) -> mujoco.MjModel:
        return self.spec().compile()
