"""Records `Fighter` tick by tick, and has the TypeScript port repeat each tick from the same state."""

import dataclasses
import json
import subprocess
from pathlib import Path

import numpy as np

from nakmuay import Fighter
from nakmuay.export.page import data_files

WEB = Path(__file__).parents[2] / "web"
TOLERANCE = 1e-4
_PHYSICS = ("time", "qpos", "qvel", "act", "qacc_warmstart", "ctrl", "mocap_pos")
_STRIKE = ("hit", "miss", "speed", "peak_speed", "impulse")
_NEURONS_COMPARED = 16


class Recording:
    def __init__(self, fighter: Fighter, shared_actions: bool = False) -> None:
        """With `shared_actions`, the port's action is compared with Python's, and then replaced by it."""
        self.fighter, self.shared_actions = fighter, shared_actions
        self.calls, self.before, self.results, self.labels = [], [], [], []
        self.label = ""

    def tick(self, *calls: tuple) -> None:
        """Make some calls, each a method's name and its arguments, and then step once."""
        fighter = self.fighter
        # The port senses afresh from the restored state. A change of clip leaves the senses a moment older.
        fighter.controller.sense()
        self.before.append(self._state())
        for method, *arguments in calls:
            if method == "reset":
                fighter.reset()
                # The port's reset takes the phase, and adds no noise.
                fighter._arena.stand(np.array([0]), [np.array(arguments)])
                fighter._remember_state()
            else:
                getattr(fighter, method)(*arguments)
        results = {
            "before.action": fighter.policy.act(fighter.observation[None], fighter._held),
            "before.observation": fighter.observation,
            "before.forecast": fighter.forecast,
            "before.neurons": [layer[:_NEURONS_COMPARED] for layer in fighter.neurons],
        }
        fighter.step()
        results |= {
            "after.observation": fighter.observation,
            "after.mode": fighter.controller.state.mode,
            "after.effort": list(fighter.effort.values()),
            "after.activations": list(fighter.activations.values()),
        }
        results |= {f"strike.{name}": getattr(fighter.last_strike, name, 0) for name in _STRIKE}
        results |= self._state()
        # Accelerations are only the solver's first guess, and newtons are compared as they are observed.
        del results["data.qacc_warmstart"], results["world.foot_load_n"]
        self.results.append(_flat(results))
        self.calls.append(calls)
        self.labels.append(self.label)

    def run(self, ticks: int, *first_calls: tuple) -> None:
        self.tick(*first_calls)
        for _ in range(ticks - 1):
            self.tick()

    def expected(self) -> dict[str, np.ndarray]:
        """Field -> Python's values, (ticks, size)."""
        return {name: np.array([row[name] for row in self.results]) for name in self.results[0]}

    def replayed(self, folder: Path) -> dict[str, np.ndarray]:
        """The same, from the port."""
        state, results = (
            [(name, len(v)) for name, v in rows[0].items()] for rows in (self.before, self.results)
        )
        for name, content in data_files(self.fighter.policy).items():
            (folder / name).write_bytes(content)
        actions = self.expected()["before.action"].tolist() if self.shared_actions else []
        script = {"state": state, "results": results, "calls": self.calls, "actions": actions}
        (folder / "script.json").write_text(json.dumps(script))
        np.concatenate([values for row in self.before for values in row.values()]).tofile(
            folder / "before.f64"
        )
        subprocess.run(
            ["node", "--import", "tsx", "tools/replay.ts", folder], cwd=WEB, check=True, timeout=600
        )

        table = np.fromfile(folder / "results.f64").reshape(len(self.calls), -1)
        names, sizes = zip(*results, strict=True)
        return dict(zip(names, np.split(table, np.cumsum(sizes)[:-1], axis=1), strict=True))

    def _state(self) -> dict[str, np.ndarray]:
        """Every field of the controller, so that one which the port lacks is an error."""
        controller = self.fighter.controller
        state = {f"data.{name}": getattr(self.fighter.data, name) for name in _PHYSICS}
        state["world.foot_load_n"] = controller.worlds.foot_load_n
        for group, table in (("control", controller.state), ("score", controller.scorer.state)):
            state |= {
                f"{group}.{field.name}": getattr(table, field.name) for field in dataclasses.fields(table)
            }
        return _flat(state)


def assert_agreement(labels: list[str], expected: dict, replayed: dict, prefixes: tuple = ("",)) -> None:
    """Of the fields whose names begin with one of `prefixes`."""
    for name in (name for name in expected if name.startswith(prefixes) and expected[name].size):
        errors = np.abs(expected[name] - replayed[name])
        tick, column = np.unravel_index(errors.argmax(), errors.shape)
        print(f"{name}: at most {errors.max():.1e} apart, in {len(labels)} ticks")
        assert errors.max() <= TOLERANCE, f"{name}[{column}] differs at tick {tick}, in: {labels[tick]}"


def _flat(fields: dict) -> dict[str, np.ndarray]:
    return {name: np.array(value, float).ravel() for name, value in fields.items()}
