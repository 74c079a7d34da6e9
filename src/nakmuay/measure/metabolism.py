"""The power that muscles draw, by the model of Bhargava, Pandy and Anderson (2004). See docs/energy.md."""

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.fibres import muscle_mass_kg, own_shares, slow_twitch_shares, source_lengths_m
from nakmuay.body.skeleton import MASS_KG
from nakmuay.control.muscles import Muscles

BASAL_W = 1.2 * MASS_KG
MET_W = 4184 / 3600 * MASS_KG
"""One metabolic equivalent, of 1 kcal a kilogram an hour."""
TERMS = ("activation", "maintenance", "shortening", "work")

# For slow and for fast fibres.
_ACTIVATION_W_KG, _MAINTENANCE_W_KG = (40.0, 133.0), (74.0, 111.0)
# Optimal lengths, and the share of the maintenance heat that a fibre gives at each.
_MAINTENANCE_CURVE = ((0.5, 1.0, 1.5), (0.5, 1.0, 0.0))
_LEAST_HEAT_W_KG = 1.0


def muscle_power_w(
    mass_kg: Floats,
    slow_share: Floats,
    activation: Floats,
    length: Floats,
    speed_m_s: Floats,
    force_n: Floats,
    isometric_force_n: Floats,
) -> Floats:
    """Each of `TERMS`, on a new last axis.

    `length` is in optimal lengths, and `speed_m_s` is negative when shortening. `force_n` is the active
    force, and `isometric_force_n` what it would be at no speed.
    """
    slow_kg = mass_kg * slow_share * np.sin(np.pi / 2 * activation)
    fast_kg = mass_kg * (1 - slow_share) * (1 - np.cos(np.pi / 2 * activation))
    activating = _ACTIVATION_W_KG[0] * slow_kg + _ACTIVATION_W_KG[1] * fast_kg
    maintaining = _MAINTENANCE_W_KG[0] * slow_kg + _MAINTENANCE_W_KG[1] * fast_kg
    maintaining = maintaining * np.interp(length, *_MAINTENANCE_CURVE)
    shortening = -speed_m_s * np.where(
        speed_m_s <= 0, 0.16 * isometric_force_n + 0.18 * force_n, 0.157 * force_n
    )
    work = -force_n * speed_m_s
    # Work done on a muscle ends as heat: stretching it cannot give fuel back.
    least_heat = np.maximum(_LEAST_HEAT_W_KG * mass_kg, -work)
    shortening = np.maximum(shortening, least_heat - activating - maintaining)
    return np.stack([activating, maintaining, shortening, work], axis=-1)


class Calorimeter:
    """Call `read` after every physics step, from the first one after it was made."""

    def __init__(self, muscles: Muscles, body: str) -> None:
        self._muscles, self._slow_share = muscles, slow_twitch_shares(body)
        self.mass_kg = own_shares(body) * muscle_mass_kg(muscles.peak_force_n, source_lengths_m(body))
        self._activation = muscles.activation.copy()

    def read(self) -> Floats:
        """The power (n, muscles, terms) drawn during the step."""
        muscles = self._muscles
        # Lengths and speeds are those that the step began with, so the activation must be too. Recruitment
        # follows it, not the excitation, which allocation can switch between 0 and 1 at every step.
        activation, self._activation = np.clip(self._activation, 0, 1), muscles.activation.copy()
        return muscle_power_w(
            self.mass_kg,
            self._slow_share,
            activation,
            muscles.fibre_lengths(),
            muscles.speed_m_s,
            activation * muscles.pull().active,
            activation * muscles.peak_force_n * muscles.isometric_share(),
        )
