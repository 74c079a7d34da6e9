"""`nakmuay list`: name what ships with the package."""

from dataclasses import dataclass

import tyro
from rich.console import Console
from rich.table import Table

from nakmuay.body.scene import BODIES
from nakmuay.learn import recipe
from nakmuay.motion import technique
from nakmuay.policy import file
from nakmuay.sparring.file import load_tactics
from nakmuay.sparring.file import shipped_names as shipped_tactics
from nakmuay.sparring.scripts import SCRIPTS


@dataclass(frozen=True)
class Listing:
    """Name the shipped techniques, bodies, policies, corners and recipes."""


def _describe_policy(name: str) -> str:
    policy = file.load_policy(name)
    neurons = " × ".join(map(str, policy.actor.hidden_sizes))
    return f"{neurons} neurons, {len(policy.buttons)} buttons. {policy.recipe.get('description', '')}"


def run(arguments: list[str]) -> None:
    tyro.cli(Listing, args=arguments, prog="nakmuay list")
    sections = {
        "Techniques": {
            name: technique.load_technique(name).description for name in technique.shipped_names()
        },
        "Bodies": dict.fromkeys(BODIES, ""),
        "Policies": {name: _describe_policy(name) for name in file.shipped_names()},
        "Corners": {name: load_tactics(name).recipe["description"] for name in shipped_tactics()}
        | {name: script.description for name, script in SCRIPTS.items()},
        "Recipes": {name: recipe.load_any_recipe(name).description for name in recipe.shipped_names()},
    }
    console = Console(markup=False, highlight=False)
    for title, entries in sections.items():
        table = Table.grid(padding=(0, 2))
        table.add_column(style="cyan", no_wrap=True, min_width=18)
        for name, description in entries.items():
            table.add_row(f"  {name}", description)
        console.print(title, style="bold")
        console.print(table)
