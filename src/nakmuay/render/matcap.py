"""Each material as a picture of a lit ball, to be looked up by a surface's normal.

The lighting is thus worked out once, so that mirror-like chrome costs a software rasteriser one texture read.
"""

import numpy as np
from PIL import ImageColor

from nakmuay.arrays import Floats
from nakmuay.body.look import Material
from nakmuay.geometry import smoothstep, wrap

_PIXELS = 256

# The studio turns with the camera. Azimuth 0 is behind the viewer, and positive is to the viewer's right.
# Azimuth, elevation, half width and half height in degrees, then linear colour.
_LAMPS = (
    (0, 80, 180, 14, (1.5, 1.45, 1.4)),
    (-42, 30, 22, 12, (4.2, 4.0, 3.7)),
    (52, 14, 6, 30, (2.2, 2.3, 2.5)),
    (-88, 0, 5, 34, (1.8, 1.8, 1.9)),
    (128, 6, 13, 36, (0.35, 1.1, 3.2)),
    (-135, 4, 11, 32, (2.8, 0.3, 0.25)),
)
# Elevation in degrees -> brightness: a lit floor, a dark horizon, a grey ceiling.
_WALLS = {-90: 0.03, -52: 0.12, -30: 0.42, -16: 0.2, -9: 0.015, 4: 0.02, 20: 0.2, 55: 0.5, 90: 0.6}
_WALL_TINT = np.array([0.85, 0.93, 1.1])


def linear_colour(colour: str) -> Floats:
    return (np.array(ImageColor.getrgb(colour)[:3]) / 255) ** 2.2


def matcap(material: Material) -> Floats:
    """sRGB bytes (256, 256, 3). Columns follow the normal's x (rightwards), and rows its y (upwards)."""
    x, y = np.meshgrid(*[(np.arange(_PIXELS) + 0.5) * 2 / _PIXELS - 1] * 2)
    normal = np.stack([x, y, np.sqrt(np.maximum(1 - x * x - y * y, 0))], axis=-1)
    normal /= np.linalg.norm(normal, axis=-1, keepdims=True)
    towards = normal[..., 2:]
    mirrored = 2 * towards * normal - [0, 0, 1]

    colour, grazing = linear_colour(material.colour), (1 - towards) ** 5
    head_on = 0.04 + material.metalness * (colour - 0.04)
    light = (head_on + (1 - head_on) * grazing / 2) * _studio(mirrored, 2 + 110 * material.roughness**2)
    light += material.clearcoat * (0.04 + grazing / 2) * _studio(mirrored, 4)
    key = np.maximum(normal @ [-0.42, 0.62, 0.66], 0)[..., None]
    light += colour * ((1 - material.metalness) * (0.16 + 1.15 * key) + material.emission)
    return (255 * (1 - np.exp(-1.35 * light)) ** (1 / 2.2)).round().astype(np.uint8)


def _studio(direction: Floats, blur_deg: float) -> Floats:
    azimuth = np.arctan2(direction[..., 0], direction[..., 2])
    elevation = np.degrees(np.arcsin(np.clip(direction[..., 1], -1, 1)))
    blurred = elevation[..., None] + np.linspace(-blur_deg, blur_deg, 7)
    walls = np.interp(blurred, list(_WALLS), list(_WALLS.values())).mean(axis=-1)
    light = walls[..., None] * _WALL_TINT
    for at, up, half_width, half_height, colour in _LAMPS:
        across = np.degrees(np.abs(wrap(azimuth - np.radians(at))))
        shape = _strip(across, half_width, blur_deg) * _strip(np.abs(elevation - up), half_height, blur_deg)
        light += shape[..., None] * colour
    return light


def _strip(away_deg: Floats, half_deg: float, blur_deg: float) -> Floats:
    """A blurred strip keeps its total light, so a narrow one dims as it spreads."""
    near, far = ((edge - away_deg) / (2 * blur_deg) + 0.5 for edge in (half_deg, -half_deg))
    return np.ones_like(away_deg) if half_deg >= 180 else smoothstep(near) - smoothstep(far)
