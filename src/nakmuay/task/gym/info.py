"""Gymnasium's batched info, in which each `key` has a `_key` that says which worlds it holds for."""

from typing import Any

import numpy as np

from nakmuay.arrays import Mask

Info = dict[str, Any]


def masked(values: Info, present: Mask) -> Info:
    info = {}
    for name, value in values.items():
        if not name.startswith("_"):
            info[name] = masked(value, present) if isinstance(value, dict) else value
            info[f"_{name}"] = present.copy()
    return info


def unbatch(info: Info, count: int) -> list[Info]:
    """One dict a world, of plain numbers. What an ended episode left behind is the caller's to place."""
    names = [name for name in info if not name.startswith(("_", "final_"))]
    columns = [
        unbatch(info[name], count) if isinstance(info[name], dict) else info[name].tolist() for name in names
    ]
    worlds = [dict(zip(names, row, strict=True)) for row in zip(*columns, strict=True)]
    for name in names:
        for world in np.flatnonzero(np.logical_not(info.get(f"_{name}", True))):
            del worlds[world][name]
    return worlds if names else [{} for _ in range(count)]
