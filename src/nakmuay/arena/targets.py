"""Points to aim at, drawn at random, for training and for measuring."""

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.control.controller import Controller
from nakmuay.control.flow import reach
from nakmuay.geometry import yawed


def within_reach(controller: Controller, ids: Ints, clip: Ints, random: np.random.Generator) -> Floats:
    """Points in the world (n, 3), with distance, bearing and height each drawn evenly over the reach."""
    spans = np.array([list(vars(reach(controller.library, controller.settings, c)).values()) for c in clip])
    distance, bearing, height = random.uniform(*spans.reshape(-1, 3, 2).T)
    ahead = yawed(np.outer(distance, [1, 0]), controller.state.heading[ids] + np.radians(bearing))
    return np.column_stack([controller.standing_place(ids) + ahead, height])


def within_leeway(controller: Controller, ids: Ints, clip: Ints, random: np.random.Generator) -> Floats:
    """Places on the floor (n, 2) that need no step. The edges are the hardest, and come up more often."""
    library = controller.library
    least, most = library.leeway[clip, :, 0], library.leeway[clip, :, 1]
    aside = least + (most - least) * np.clip(random.uniform(-0.1, 1.1, (len(ids), 2)), 0, 1)
    return controller.standing_place(ids) + yawed(library.target[clip] + aside, controller.state.heading[ids])
