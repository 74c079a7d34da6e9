"""A Muay Thai fighter that learns in MuJoCo on an ordinary CPU."""

import gymnasium

from nakmuay.bout import Bout
from nakmuay.errors import InputError
from nakmuay.fighter import Fighter

__all__ = ["Bout", "Fighter", "InputError"]

# Entry points are strings, so that the training code is loaded only when an environment is made.
for _name in ("Stance", "Techniques", "GetUp"):
    gymnasium.register(
        f"nakmuay/{_name}-v0",
        entry_point="nakmuay.task.gym.single:FighterEnv",
        vector_entry_point="nakmuay.task.gym.vector:FighterVectorEnv",
        kwargs={"lesson": _name.lower()},
    )
