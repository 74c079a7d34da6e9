"""A pipeline file: named stages, each a recipe whose inputs may be other stages. Reading one needs no JAX."""

import graphlib
import re
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from nakmuay import schema
from nakmuay.errors import InputError, require_choice
from nakmuay.learn import provenance
from nakmuay.learn.recipe import AnyRecipe, Distillation, Recipe, Sparring, build_recipe, differences, inputs
from nakmuay.motion.technique import load_technique
from nakmuay.policy import file as policy_file
from nakmuay.policy.policy import Policy
from nakmuay.sparring import file as tactics_file
from nakmuay.sparring.tactics import Tactics

FORMAT = 1
SHIPPED = Path(__file__).parent.parent / "assets" / "pipeline.toml"
KINDS: dict[str, type[AnyRecipe]] = {"ppo": Recipe, "distill": Distillation, "sparring": Sparring}


@dataclass(frozen=True)
class Stage:
    recipe: AnyRecipe
    needs: dict[str, str]
    """The inputs that are other stages: their places in the recipe, and their names."""
    ships: str | None
    """The shipped policy that it makes."""


@dataclass(frozen=True)
class _File:
    stages: dict[str, dict[str, Any]]
    format: int = FORMAT


def load_stages(path: Path = SHIPPED, seed: int = 0) -> dict[str, Stage]:
    """Each comes after those that it needs, and otherwise in the file's order. `seed` is added to its own."""
    table, stages, where = schema.read_toml(path), {}, str(path)
    try:
        schema.check_format("pipeline", table.get("format", 1), FORMAT)
        tables = schema.build(_File, table).stages
        if not tables:
            raise InputError("It has no stages.")
        for name in tables:
            where = f"{path}, stage {name}"
            stages[name] = _stage(name, tables, path, seed)
        where = str(path)
        graphlib.TopologicalSorter({name: stage.needs.values() for name, stage in stages.items()}).prepare()
    except graphlib.CycleError as error:
        raise InputError(f"{where}: These stages need each other: {', '.join(error.args[1][1:])}.") from error
    except InputError as error:
        raise InputError(f"{where}: {error}") from error
    return {name: stages[name] for name in with_needs(stages, list(stages))}


def _stage(name: str, tables: dict[str, dict[str, Any]], path: Path, seed: int) -> Stage:
    others, table = tables.keys() - {name}, dict(tables[name])
    if re.search(r'[\x00-\x1f\\/:*?"<>|]|^\.|^$|[. ]$', name) or name.casefold() in map(str.casefold, others):
        raise InputError(
            "A stage's name must be usable as a folder's, and differ from the others by more than case."
        )
    kind = KINDS[require_choice("kind", table.pop("kind", "ppo"), KINDS)]
    ships = schema.convert(str | None, table.pop("ships", None), "ships")
    recipe = build_recipe(kind, table, path, others)
    needs = {
        place: each
        for place, each in inputs(recipe).items()
        if provenance.is_policy(place) and each in others
    }
    _require_runnable(recipe, needs)
    return Stage(replace(recipe, seed=recipe.seed + seed), needs, ships)


def _require_runnable(recipe: AnyRecipe, needs: dict[str, str]) -> None:
    """The run would find these mistakes too, but only when its turn came, perhaps hours later."""
    for place, name in inputs(recipe).items():
        if place not in needs:
            provenance.input_file(place, name)
    if isinstance(recipe, Sparring):
        return
    if isinstance(recipe, Distillation):
        if not recipe.teachers:
            raise InputError("Name at least one teacher.")
        return
    techniques = [load_technique(name) for name in recipe.techniques]
    if techniques and not recipe.task.technique_share:
        raise InputError("It lists techniques, but task.technique_share is 0, so none would be thrown.")


def with_needs(
    stages: dict[str, Stage], names: list[str], supplied: frozenset[str] = frozenset()
) -> list[str]:
    """`names`, each after all that it needs. What only a `supplied` stage needs is left out."""
    ordered = []
    for name in names:
        needed = [] if name in supplied else list(stages[name].needs.values())
        ordered += [*with_needs(stages, needed, supplied), name]
    return list(dict.fromkeys(ordered))


def shipped_mismatch(stages: dict[str, Stage], name: str) -> str | None:
    """None if the stage's shipped policy is what the stage and all before it make. Otherwise, why not."""
    if not (policy := _shipped(stages[name])):
        return f"{name} has no shipped policy"
    return _mismatch(stages, name, provenance.own_record(policy), policy.provenance.get("ancestors", {}))


def may_stand_in(stages: dict[str, Stage], name: str) -> bool:
    """Whether the stage's shipped policy is what it makes, or is too old to say and is taken on trust."""
    return _has_no_record(stages[name]) or not shipped_mismatch(stages, name)


def _has_no_record(stage: Stage) -> bool:
    return bool((policy := _shipped(stage)) and not policy.provenance)


def _shipped(stage: Stage) -> Policy | Tactics | None:
    load = tactics_file.load_tactics if isinstance(stage.recipe, Sparring) else policy_file.load_policy
    return load(shipped_file(stage)) if shipped_file(stage).is_file() else None


def shipped_file(stage: Stage) -> Path:
    folder = tactics_file.SHIPPED if isinstance(stage.recipe, Sparring) else policy_file.SHIPPED
    return folder / f"{stage.ships}.safetensors"


def _mismatch(stages: dict[str, Stage], name: str, record: dict, ancestors: dict[str, dict]) -> str | None:
    stage, read = stages[name], record.get("inputs", {})
    if not record.get("finished"):
        return f"{name} has no record of a finished run"
    try:
        # Values are compared, and not a digest of them, so that a setting added since takes its default.
        changed = differences(schema.build(type(stage.recipe), record["recipe"]), stage.recipe)
    except InputError as error:
        return f"{name} was made by another kind of recipe: {error}"
    sources = provenance.sources(stage.recipe)
    if changed := changed or sorted(sources.keys() ^ read.keys()):
        return f"{name} was made with other values of {', '.join(changed)}"
    for place, source in sources.items():
        earlier = stages[source] if place in stage.needs else None
        checkable = earlier and not _has_no_record(earlier)
        if checkable and (why := _mismatch(stages, source, ancestors.get(read[place], {}), ancestors)):
            return why
        # A stage that is not shipped has left no file to compare with. Its own record stands for it.
        if earlier and not shipped_file(earlier).is_file():
            continue
        if read[place] != provenance.digest(place, str(shipped_file(earlier)) if earlier else source):
            return f"{name} was made from another {source}"
    return None
