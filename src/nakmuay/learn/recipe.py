"""A recipe: everything that decides what a training run produces. Reading one does not import JAX."""

import dataclasses
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import tomli_w

from nakmuay import schema
from nakmuay.errors import InputError, require_count
from nakmuay.learn.algorithms.ppo_config import PpoConfig
from nakmuay.learn.drive_config import DriveConfig, TutorConfig
from nakmuay.physics.engines import Engine
from nakmuay.task.config import TaskConfig

FORMAT = 1
SHIPPED = Path(__file__).parent.parent / "assets" / "recipes"
WARP_WORLDS = 1024
"""The fewest that Warp gets, unless asked for fewer: a GPU's step costs much the same until it is full."""


@dataclass(frozen=True)
class Recipe:
    description: str = ""
    body: str = "servo"
    seed: int = 0
    start_from: str | None = None
    """A policy to begin with: a shipped name, a file or a run folder. Without one he starts from nothing."""
    techniques: tuple[str, ...] = ()
    """The buttons: shipped techniques or technique files."""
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
    set_by_flags: tuple[str, ...] = ()
    """Filled in by `train`: the fields that flags changed, which --resume then keeps."""
    format: int = FORMAT
    physics: Engine = "cpu"
    """MuJoCo on the CPU, or MuJoCo Warp, which gets 1,024 worlds or more unless ppo.worlds is set too."""

    def __post_init__(self) -> None:
        schema.check_format("recipe", self.format, FORMAT)
        self.task.scene(self.body, self.drive.strengths)
        self.drive.settings().check_fits(self.body)
        if self.tutor.policy and self.drive.kind != "direct":
            raise InputError('A tutor shows which muscles to use, so he needs drive.kind = "direct".')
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

    def flat(self) -> dict[str, Any]:
        """Every value, by its dotted name."""
        return schema.flatten(dataclasses.asdict(self))

    def to_toml(self) -> str:
        return tomli_w.dumps(schema.plain(self))


def shipped_names() -> list[str]:
    return sorted(path.stem for path in SHIPPED.glob("*.toml"))


def as_begun(recipe: Recipe, begun: Recipe) -> Recipe:
    """`recipe`, with the batches of a run that was `begun` from `stance` when that had the default ones."""
    stance, usual = load_recipe("stance"), PpoConfig()
    if recipe.description != stance.description:
        return recipe
    kept = {
        name: getattr(usual, name)
        for name in ("worlds", "horizon", "epochs", "minibatches")
        if getattr(begun.ppo, name) == getattr(usual, name)
        and getattr(recipe.ppo, name) == getattr(stance.ppo, name)
    }
    return dataclasses.replace(recipe, ppo=dataclasses.replace(recipe.ppo, **kept))


def load_recipe(name_or_path: str | Path) -> Recipe:
    """Read a shipped recipe by name, or any recipe file. Paths inside a file are relative to the file."""
    recipe, path = schema.load(Recipe, "recipe", name_or_path, SHIPPED, FORMAT)
    if recipe.physics == "warp" and "worlds" not in schema.read_toml(path).get("ppo", {}):
        recipe = recipe.on("warp")

    def beside_file(name: str, *inside: str) -> str:
        neighbour = path.parent / name
        found = neighbour.is_file() or any((neighbour / file).is_file() for file in inside)
        return str(neighbour.resolve()) if found and path.parent != SHIPPED else name

    return dataclasses.replace(
        recipe,
        start_from=recipe.start_from and beside_file(recipe.start_from, "policy.safetensors"),
        tutor=dataclasses.replace(
            recipe.tutor,
            policy=recipe.tutor.policy and beside_file(recipe.tutor.policy, "policy.safetensors"),
        ),
        techniques=tuple(beside_file(name) for name in recipe.techniques),
    )
