"""The tables of docs/energy.md: `nakmuay evaluate --only energy limits`, with the bodies side by side.

python benchmarks/energy.py [BODY or POLICY...]
"""

import sys
from collections.abc import Iterator

from nakmuay.body.muscles import MUSCLE_BODIES
from nakmuay.learn.run.runtime import limit_threads
from nakmuay.measure.exertion import Energy, Exertion, exertion_trials
from nakmuay.measure.strain import Strain
from nakmuay.measure.text_table import TextTable, spread
from nakmuay.policy.file import load_policy


def cost_cells(energy: Energy) -> dict[str, str]:
    cells = {"stance, W": spread(energy.stance.watts, energy.stance.watts_sd)}
    for name, spent in energy.techniques.items():
        notes = [f"{spent.falls} of {spent.trials} fell"] * (spent.falls > 0)
        # The mean of a lucky one or two does not repeat.
        if spent.falls < spent.trials / 2:
            notes.insert(
                0, f"{spread(spent.gross_j, spent.gross_sd_j)} ({spread(spent.above_stance_j, None)})"
            )
        cells[f"{name}, J"] = "; ".join(notes)
    return cells


def strains(energy: Energy) -> dict[str, Strain]:
    return {"stance": energy.stance.strain} | {name: each.strain for name, each in energy.techniques.items()}


def effort_cells(energy: Energy) -> dict[str, str]:
    return {
        name: f"{each.saturated_muscles:.0f}, {each.co_contraction:.2f}"
        for name, each in strains(energy).items()
    }


def fibre_cells(energy: Energy) -> dict[str, str]:
    ends = {name: (each.shortest_fibre, each.longest_fibre) for name, each in strains(energy).items()}
    return {
        name: f"{short.length:.2f} (`{short.muscle}`) to {long.length:.2f}".replace("-", "−")
        for name, (short, long) in ends.items()
    }


def tables(found: dict[str, Exertion]) -> Iterator[TextTable]:
    energies = {f"`{name}`": each.energy for name, each in found.items() if each.energy}
    for title, cells in (("Cost", cost_cells), ("Effort", effort_cells), ("Fibres", fibre_cells)):
        columns = [cells(energy) for energy in energies.values()]
        labels = dict.fromkeys(label for column in columns for label in column)
        rows = [(label, *(column.get(label, "–") for column in columns)) for label in labels]
        yield TextTable(title, ("", *energies), rows)
    rows = [
        (f"`{name}`", move, f"`{load.hinge}`, {load.peak_nm:.0f} N·m")
        for name, each in found.items()
        for move, loaded in ({"stance": each.limits.stance} | each.limits.techniques).items()
        for load in loaded.loads
        if load.hyperextended
    ]
    yield TextTable("Hyperextension", ("Policy", "Technique", "Limit, and its peak torque"), rows)


if __name__ == "__main__":
    chosen = sys.argv[1:] or MUSCLE_BODIES
    for table in tables(
        {name: exertion_trials(load_policy(name), threads=limit_threads(1)) for name in chosen}
    ):
        print(table.markdown())
