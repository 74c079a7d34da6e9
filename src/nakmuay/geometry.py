"""Batched rotations. Quaternions are (w, x, y, z); yaw is about +z, in radians.

These run many times a tick on small arrays, so they avoid NumPy's helpers that are written in Python, such as
`stack` and `clip`, which cost several times the arithmetic.
"""

import numpy as np

from nakmuay.arrays import Floats


def wrap(angle: Floats) -> Floats:
    """The same angle, from -pi to pi."""
    return (angle + np.pi) % (2 * np.pi) - np.pi


def yawed(vectors: Floats, yaw: Floats) -> Floats:
    """Vectors (n, ..., 2 or 3) turned by `yaw` (n,). A negative yaw takes world vectors into a frame."""
    cos, sin = np.cos(yaw), np.sin(yaw)
    if spare_axes := vectors.ndim - 1 - cos.ndim:
        shape = cos.shape + (1,) * spare_axes
        cos, sin = cos.reshape(shape), sin.reshape(shape)
    turned = vectors.astype(float)
    x, y = turned[..., 0], turned[..., 1]
    turned[..., 0], turned[..., 1] = cos * x - sin * y, sin * x + cos * y
    return turned


def yawed_quat(quat: Floats, yaw: Floats) -> Floats:
    """Orientations (n, 4) turned about the world's vertical by `yaw` (n,)."""
    cos, sin = np.cos(yaw / 2), np.sin(yaw / 2)
    w, x, y, z = quat.T
    return np.array([cos * w - sin * z, cos * x - sin * y, cos * y + sin * x, cos * z + sin * w]).T


def quat_difference(a: Floats, b: Floats) -> Floats:
    """The world-frame rotation that takes orientations `b` to `a`; both are (n, 4)."""
    aw, ax, ay, az = a.T
    bw, bx, by, bz = b.T
    return np.array(
        [
            aw * bw + ax * bx + ay * by + az * bz,
            ax * bw - aw * bx - ay * bz + az * by,
            ay * bw - aw * by + ax * bz - az * bx,
            az * bw - aw * bz - ax * by + ay * bx,
        ]
    ).T


def quat_yaw(quat: Floats) -> Floats:
    """The twist about the vertical in orientations (n, 4). Unlike Euler yaw, it survives a steep tilt."""
    return wrap(2 * np.arctan2(quat[..., 3], quat[..., 0]))


def up_in_frame(quat: Floats) -> Floats:
    """The world's +z, seen from frames with orientations (n, 4)."""
    w, x, y, z = quat.T
    return np.array([2 * (x * z - w * y), 2 * (y * z + w * x), 1 - 2 * (x * x + y * y)]).T


def clipped(values: Floats, low: Floats | float, high: Floats | float) -> Floats:
    return np.minimum(np.maximum(values, low), high)


def dot(a: Floats, b: Floats) -> Floats:
    """Along the last axis."""
    return np.einsum("...i,...i->...", a, b)


def length(vectors: Floats) -> Floats:
    """Euclidean length along the last axis."""
    return np.sqrt(dot(vectors, vectors))


def nearest_on_segment(point: Floats, start: Floats, end: Floats) -> Floats:
    """The point of each segment that is nearest to `point`; all are (n, d)."""
    along = end - start
    share = dot(point - start, along) / (dot(along, along) + 1e-12)
    return start + along * clipped(share, 0, 1)[..., None]


def smoothstep(x: Floats) -> Floats:
    """Eases from 0 to 1 as `x` does, and is flat outside."""
    x = clipped(x, 0, 1)
    return x * x * (3 - 2 * x)
