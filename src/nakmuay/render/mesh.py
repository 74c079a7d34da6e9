"""The lofts of `body.look` as triangles."""

import math
from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.spatial.transform import Rotation

from nakmuay.arrays import Floats, Ints
from nakmuay.body.look import Loft, Part

SIDES = 28
"""Round a full turn. Chrome shows every facet in its reflections, so fewer only suit a small picture."""


@dataclass(frozen=True)
class Mesh:
    vertices: Floats
    normals: Floats
    triangles: Ints
    """(n, 3) indices, anticlockwise from outside."""


def loft_mesh(loft: Loft, sides: int = SIDES) -> Mesh:
    turns = (loft.arc_deg[1] - loft.arc_deg[0]) / 360
    facets = max(2, math.ceil(sides * turns))
    columns = facets if turns >= 1 else facets + 1
    angles = np.radians(np.linspace(*loft.arc_deg, facets + 1))[:columns]
    cos, sin = (np.sign(t) * np.abs(t) ** (2 / loft.squareness) for t in (np.cos(angles), np.sin(angles)))
    z, depth, width, x, y = np.array(loft.rings, float).T[:, :, None]
    vertices = np.stack([x + depth * cos, y + width * sin, z + 0 * cos], axis=-1).reshape(-1, 3)

    ring_starts, facet = columns * np.arange(len(z) - 1)[:, None], np.arange(facets)
    a, b = (ring_starts + facet).ravel(), (ring_starts + (facet + 1) % columns).ravel()
    triangles = np.column_stack([a, b, b + columns, a, b + columns, a + columns]).reshape(-1, 3)
    corners = vertices[triangles]
    areas = np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])
    normals = np.zeros_like(vertices)
    np.add.at(normals, triangles, areas[:, None])
    # A closed end is many vertices in one place. They share a normal, or it would show as a star.
    for ring in np.flatnonzero((depth == 0) & (width == 0)):
        end = slice(ring * columns, (ring + 1) * columns)
        normals[end] = normals[end].sum(axis=0)
    normals /= np.maximum(np.linalg.norm(normals, axis=1, keepdims=True), 1e-20)
    return Mesh(vertices, normals, triangles[np.linalg.norm(areas, axis=1) > 1e-12])


def part_mesh(part: Part) -> Mesh:
    """In the frame of the part's segment."""
    mesh = loft_mesh(part.shape)
    turn = Rotation.from_euler("xyz", part.rotation_deg, degrees=True).as_matrix().T
    return Mesh(mesh.vertices @ turn + part.position, mesh.normals @ turn, mesh.triangles)


def merged_meshes(parts: Iterable[Part]) -> dict[tuple[str, str], Mesh]:
    """One mesh for each (segment, material)."""
    groups: dict[tuple[str, str], list[Mesh]] = {}
    for part in parts:
        groups.setdefault((part.segment, part.material), []).append(part_mesh(part))
    return {key: _merge(meshes) for key, meshes in groups.items()}


def _merge(meshes: list[Mesh]) -> Mesh:
    starts = np.cumsum([0] + [len(mesh.vertices) for mesh in meshes[:-1]])
    return Mesh(
        np.concatenate([mesh.vertices for mesh in meshes]),
        np.concatenate([mesh.normals for mesh in meshes]),
        np.concatenate([mesh.triangles + start for mesh, start in zip(meshes, starts, strict=True)]),
    )
