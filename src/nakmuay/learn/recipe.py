"""A recipe: everything that decides what a training run produces. Reading one does not import JAX."""

import dataclasses
import os
from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar, cast

import tomli_w
from tyro.conf import Suppress

from nakmuay import schema
from nakmuay.body.scene import Scene
from nakmuay.errors import InputError, require_count
from nakmuay.learn.algorithms.distill_config import DistillConfig
from nakmuay.learn.algorithms.ppo_config import PpoConfig
from nakmuay.learn.algorithms.tactics_config import TacticsPpoConfig
from nakmuay.learn.drive_config import DriveConfig, TutorConfig
from nakmuay.physics.engines import Engine
from nakmuay.sparring.config import LeagueConfig
from nakmuay.task.config import TaskConfig
from nakmuay.task.user_rewards import split_source

FORMAT = 1
SHIPPED = Path(__file__).parent.parent / "assets" / "recipes"
WARP_WORLDS = 1024
"""The fewest that Warp gets, unless asked for fewer: a GPU's step costs much the same until it is full."""

INPUTS = ("start_from", "tutor.policy", "teachers", "techniques", "fighter", "rivals", "start_tactics")
"""The fields that name other files."""
REWARD_FILES = "task.extra_rewards."
"""So does each field that begins with this, in its part before the colon."""
_REMARKS = ("description", "format", "set_by_flags", "shipped_as")
"""The fields that have no effect on what is learnt."""


@dataclass(frozen=True)
class Recipe:
    description: str = ""
    body: str = "servo"
    seed: int = 0
    start_from: str | None = None
    """A policy to begin with: a shipped name, a file or a run folder. Without one he starts from nothing."""
    techniques: tuple[str, ...] = ()
    """The buttons: shipped techniques or technique files."""
    eased: bool = False
    """On a muscle body, reshape each technique that lifts a leg until his muscles can make it."""
    hidden: tuple[int, int] = (256, 128)
    """Neurons in each hidden layer, when starting from nothing."""
    total_steps: int = 4_000_000
    """Where the run ends at the latest."""
    schedule_steps: int | None = None
    """Where noise and KL reach their last values, if that is sooner."""
    curriculum: bool = False
    """Begin by holding the pose, then add the rhythm, then growing shoves."""
    stop_when_solved: bool = False
    task: TaskConfig = field(default_factory=TaskConfig)
    ppo: PpoConfig = field(default_factory=PpoConfig)
    drive: DriveConfig = field(default_factory=DriveConfig)
    tutor: TutorConfig = field(default_factory=TutorConfig)
    set_by_flags: Annotated[tuple[str, ...], Suppress] = ()
    """Filled in by `train`: the fields that flags changed."""
    shipped_as: Annotated[str | None, Suppress] = None
    """Filled in by `train`: the name of the shipped recipe that the run began with."""
    format: Annotated[int, Suppress] = FORMAT
    physics: Engine = "cpu"
    """MuJoCo on the CPU, or MuJoCo Warp, which gets 1,024 worlds or more unless ppo.worlds is set too."""

    def __post_init__(self) -> None:
        schema.check_format("recipe", self.format, FORMAT)
        self.task.scene(Scene(self.body, strengths=self.drive.strengths))
        self.drive.settings(self.body).check_fits(self.body)
        if self.tutor.policy and self.drive.kind != "direct":
            raise InputError('A tutor shows which muscles to use, so he needs drive.kind = "direct".')
        if self.ppo.hindsight_cost and self.tutor.policy:
            raise InputError("ppo.hindsight_cost and a tutor both say what he should have done. Choose one.")
        require_count("seed", self.seed, 0, 2**32 - 1)
        require_count("total_steps", self.total_steps, 1)
        if self.schedule_steps is not None:
            require_count("schedule_steps", self.schedule_steps, 1)
        for width in self.hidden:
            require_count("hidden", width, 1, 4096)

    def on(self, physics: Engine) -> "Recipe":
        """The same recipe on `physics`, with enough worlds for it."""
        worlds = max(self.ppo.worlds, WARP_WORLDS) if physics == "warp" else self.ppo.worlds
        return dataclasses.replace(self, physics=physics, ppo=dataclasses.replace(self.ppo, worlds=worlds))

    def schedule(self, first_and_last: tuple[float, float], steps: int) -> float:
        first, last = first_and_last
        return first + (last - first) * min(1.0, steps / (self.schedule_steps or self.total_steps))


@dataclass(frozen=True)
class Distillation(DistillConfig):
    """The recipe of a student."""

    teachers: tuple[str, ...] = ()
    description: str = "The student, distilled from his teachers."
    format: int = FORMAT


@dataclass(frozen=True)
class Sparring:
    """The recipe of a tactician."""

    description: str = ""
    seed: int = 0
    fighter: str = "servo"
    """The policy that he commands, which does not learn: a shipped name, a file or a run folder."""
    rivals: tuple[str, ...] = ()
    """Tactics that he meets as often as each script: shipped names, files or run folders."""
    start_tactics: str | None = None
    """Tactics to begin with, named in the same way. Without them he starts from nothing."""
    hidden: tuple[int, int] = (128, 128)
    """Neurons in each hidden layer, when starting from nothing."""
    total_steps: int = 1_000_000
    """Decisions, over all the fighters who learn."""
    league: LeagueConfig = field(default_factory=LeagueConfig)
    ppo: TacticsPpoConfig = field(default_factory=TacticsPpoConfig)
    kind: Annotated[Literal["sparring"], Suppress] = "sparring"
    format: Annotated[int, Suppress] = FORMAT

    def __post_init__(self) -> None:
        schema.check_format("recipe", self.format, FORMAT)
        require_count("seed", self.seed, 0, 2**32 - 1)
        require_count("total_steps", self.total_steps, 1)
        for width in self.hidden:
            require_count("hidden", width, 1, 4096)


AnyRecipe = Recipe | Distillation | Sparring
R = TypeVar("R", bound=AnyRecipe)


def flat(recipe: AnyRecipe) -> dict[str, Any]:
    """Every value, by its dotted name."""
    return schema.flatten(dataclasses.asdict(recipe))


def to_toml(recipe: AnyRecipe) -> str:
    return tomli_w.dumps(schema.plain(recipe))


def recorded(recipe: AnyRecipe) -> dict[str, Any]:
    """As a policy keeps it. A policy gets shared, so this does not give away the inputs' folders."""
    return schema.plain(renamed(recipe, lambda _, name: Path(name).name))


def kind_of(table: dict[str, Any]) -> type[AnyRecipe]:
    """Of a recipe that is written out in full."""
    return Sparring if table.get("kind") == "sparring" else Distillation if "teachers" in table else Recipe


def inputs(recipe: AnyRecipe) -> dict[str, str]:
    """The files that it names, by their places in it: `start_from`, `teachers.0`, ..."""
    named: dict[str, str] = {}
    _renamed(dataclasses.asdict(recipe), named.setdefault)
    return named


def renamed(recipe: R, rename: Callable[[str, str], str]) -> R:
    """The same recipe, with `rename(place, name)` in place of the name of each input."""
    return schema.build(type(recipe), _renamed(dataclasses.asdict(recipe), rename))


def _renamed(table: dict[str, Any], rename: Callable[[str, str], str], prefix: str = "") -> dict[str, Any]:
    def change(place: str, value: Any) -> Any:
        if isinstance(value, dict):
            return _renamed(value, rename, f"{place}.")
        if place in INPUTS and isinstance(value, list | tuple):
            return [rename(f"{place}.{n}", v) if isinstance(v, str) else v for n, v in enumerate(value)]
        if not (value and isinstance(value, str)):
            return value
        if place.startswith(REWARD_FILES):
            file, function = split_source(value)
            return f"{rename(place, file)}:{function}"
        return rename(place, value) if place in INPUTS else value

    return {key: change(prefix + key, value) for key, value in table.items()}


def differences(before: AnyRecipe, now: AnyRecipe) -> list[str]:
    """The settings that differ. Inputs are left out, since what they hold matters and not their names."""
    old, new = (flat(renamed(recipe, lambda *_: "FILE")) for recipe in (before, now))
    return [name for name in old | new if old.get(name) != new.get(name) and name not in INPUTS + _REMARKS]


def whole_path(name: str, folder: Path = Path()) -> str:
    """The absolute path of the file or run that `name` means in `folder`. A shipped name stays as it is."""
    path = folder / name
    found = os.path.isfile(path) or os.path.isfile(path / "policy.safetensors")
    return str(path.resolve()) if found else name


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def recipe_path(name_or_path: str | Path) -> Path:
    return schema.find("recipe", name_or_path, SHIPPED)


def load_recipe(name_or_path: str | Path) -> Recipe:
    """The same as `load_any_recipe`, where a tactician's will not do."""
    if isinstance(recipe := load_any_recipe(name_or_path), Sparring):
        raise InputError(f"{name_or_path} is the recipe of a tactician, and not of a fighter.")
    return recipe


def load_any_recipe(name_or_path: str | Path) -> Recipe | Sparring:
    """Read a shipped recipe by name, or any recipe file. Paths inside a file are relative to the file."""
    path = recipe_path(name_or_path)
    table = schema.read_toml(path)
    try:
        if not table:
            raise InputError("The file is empty.")
        sparring = any(kind_of(layer) is Sparring for layer in layers(table, path).values())
        return build_recipe(Sparring if sparring else Recipe, table, path)
    except InputError as error:
        raise InputError(f"{path}: {error}") from error


def build_recipe(kind: type[R], table: dict[str, Any], file: Path, kept: Collection[str] = ()) -> R:
    """The recipe that a `table` in `file` describes. Inputs with names in `kept` are not taken for paths."""
    # A student's task has defaults of its own, which a table changes one by one.
    whole = {"task": schema.plain(Distillation().task)} if kind is Distillation else {}
    for path, layer in reversed(layers(table, file).items()):
        schema.check_format("recipe", layer.get("format", 1), FORMAT)
        inherited = {key: value for key, value in whole.items() if key not in _REMARKS}
        whole = _merged(inherited, _beside(path, layer, kept))
    whole.pop("extends", None)
    recipe = schema.build(kind, whole)
    if isinstance(recipe, Recipe) and recipe.physics == "warp":
        chosen = "worlds" in (table if "physics" in table else whole).get("ppo", {})
        return recipe if chosen else cast(R, recipe.on("warp"))
    return recipe


def layers(table: dict[str, Any], file: Path) -> dict[Path, dict[str, Any]]:
    """A `table` in `file`, then the recipe that it extends, and so on, each by its file."""
    found = {file: table}
    while "extends" in table:
        name = schema.convert(str, table["extends"], "extends")
        file = recipe_path(name if name in shipped_names() else whole_path(name, file.parent))
        if file.resolve() in map(Path.resolve, found):
            raise InputError(f"{name} extends itself.")
        table = found[file] = schema.read_toml(file)
    return found


def _beside(file: Path, table: dict[str, Any], kept: Collection[str]) -> dict[str, Any]:
    return _renamed(table, lambda _, name: name if name in kept else whole_path(name, file.parent))


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    tables = [key for key in changes if isinstance(base.get(key), dict) and isinstance(changes[key], dict)]
    return base | changes | {key: _merged(base[key], changes[key]) for key in tables}
