"""A run that costs next to nothing. Every test here shares its shapes, so JAX compiles them once."""

import dataclasses
from pathlib import Path

import safetensors.numpy

from nakmuay.learn.recipe import load_recipe

FORMAT_1 = Path(__file__).parent.parent / "data" / "format-1"
"""Two iterations of a run, as release 0.1.0 wrote them: four neurons a layer, and three frames a clip."""
ITERATION = 4 * 8
RECIPE = dataclasses.replace(load_recipe(FORMAT_1 / "recipe.toml"), start_from=str(FORMAT_1))


def write_recipe(folder, recipe=RECIPE):
    path = folder / "tiny.toml"
    path.write_text(recipe.to_toml(), encoding="utf-8")
    return path


def learnt(folder):
    """Both networks and their optimisers, bit for bit."""
    arrays = safetensors.numpy.load_file(folder / "checkpoint.safetensors")
    return {name: array.tobytes() for name, array in arrays.items() if name.startswith("learner.")}
