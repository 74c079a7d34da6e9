"""Records a `Fighter` or a `Bout` tick by tick, and has the port repeat each tick from the same state."""

import json
import operator
import subprocess
from pathlib import Path
from unittest import mock

import numpy as np

from nakmuay import Bout, Fighter
from nakmuay.arena.blows import PARTS
from nakmuay.export.page import data_files, ring_xml
from nakmuay.handle import ONLY_WORLD

WEB = Path(__file__).parents[2] / "web"
TOLERANCE = 1e-4
_PHYSICS = ("time", "qpos", "qvel", "act", "qacc_warmstart", "ctrl", "mocap_pos")
_STRIKE = ("hit", "miss", "speed", "peak_speed", "impulse")
_NEURONS_COMPARED = 16


class _Draws(np.random.Generator):
    """Keeps the whole numbers that the scripts draw, so that the port's scripts can be given the same."""

    def __init__(self) -> None:
        super().__init__(np.random.PCG64(0))
        self.kept = []

    def integers(self, *limits: int) -> int:
        self.kept.append([0, *limits, drawn := int(super().integers(*limits))][-3:])
        return drawn


class Recording:
    def __init__(self, subject: Fighter | Bout, shared_actions: bool = False) -> None:
        """With `shared_actions`, the port's action is compared with Python's, and then replaced by it."""
        self.subject, self.shared_actions = subject, shared_actions
        subject._random = self.draws = _Draws()
        fighters = (subject.red, subject.blue) if isinstance(subject, Bout) else (subject,)
        self.fighters = {fighter.controller.view.prefix: fighter for fighter in fighters}
        self.calls, self.before, self.results, self.labels, self.actions = [], [], [], [], []
        self.label = ""

    def tick(self, *calls: tuple) -> None:
        """Make some calls, each a method's name (such as "blue.shove") and its arguments; then step once."""
        # The port senses afresh from the restored state. A change of clip leaves the senses a moment older.
        for fighter in self.fighters.values():
            fighter.controller.sense()
        self.before.append(self._state())
        for method, *arguments in calls:
            (self._reset if method == "reset" else operator.attrgetter(method)(self.subject))(*arguments)
        results = self._of_each(_seen)
        # A script's press can change what he sees, and so his action, between there and the physics.
        with mock.patch.object(self.subject._arena, "step", wraps=self.subject._arena.step) as stepped:
            self.subject.step()
        self.actions.append([action[0].tolist() for action in stepped.call_args.args])
        results |= self._of_each(_made) | self._state()
        # Accelerations are only the solver's first guess, and newtons are compared as they are observed.
        del results["data.qacc_warmstart"], results["world.foot_load_n"]
        self.results.append(results)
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
        for prefix, fighter in self.fighters.items():
            (folder / prefix).mkdir(exist_ok=True)
            for name, content in data_files(fighter.policy).items():
                (folder / prefix / name).write_bytes(content)
        if isinstance(bout := self.subject, Bout):
            (folder / "red/ring.xml").write_bytes(ring_xml(bout.red.policy, bout.blue.policy))
        actions = self.actions if self.shared_actions else []
        script = {"fighters": list(self.fighters), "state": state, "results": results}
        script |= {"calls": self.calls, "actions": actions, "draws": self.draws.kept}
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

    def _reset(self, *phases: float) -> None:
        """The port's reset takes the phases, and adds no noise."""
        self.subject.reset()
        self.subject._arena.stand(ONLY_WORLD, np.array(phases)[:, None])
        for fighter in self.fighters.values():
            fighter.after_reset()

    def _of_each(self, read) -> dict[str, np.ndarray]:
        fighters = self.fighters.items()
        return _flat(
            {prefix + name: value for prefix, each in fighters for name, value in read(each).items()}
        )

    def _state(self) -> dict[str, np.ndarray]:
        """Everything that the arena remembers, so that a field which the port lacks is an error."""
        state = {f"data.{name}": getattr(self.subject.data, name) for name in _PHYSICS}
        state |= self.subject._arena.arrays()
        state["world.foot_load_n"] = state.pop("foot_load_n")
        return _flat(state)


def _seen(fighter) -> dict:
    return {
        "before.action": fighter.next_action(),
        "before.observation": fighter.observation,
        "before.forecast": fighter.forecast,
        "before.neurons": [layer[:_NEURONS_COMPARED] for layer in fighter.neurons],
    }


def _made(fighter) -> dict:
    return {
        "after.observation": fighter.observation,
        "after.mode": fighter.controller.state.mode,
        "after.effort": list(fighter.effort.values()),
        "after.activations": list(fighter.activations.values()),
        "after.falls": fighter.falls,
        "after.waiting": len(fighter.queue),
        "after.blow": _latest_blow(fighter),
    } | {f"result.{name}": getattr(fighter.last_strike, name, 0) for name in _STRIKE}


def _latest_blow(fighter) -> list:
    for blow in reversed(fighter._arena.blows[0]):
        if f"{blow.who}/" == fighter.controller.view.prefix:
            names = fighter.techniques.index(blow.technique), PARTS.index(blow.where)
            return [blow.time, blow.clean, blow.speed, blow.impulse, *blow.position, *names]
    return [0] * 9


def assert_agreement(labels: list[str], expected: dict, replayed: dict, prefixes: tuple = ("",)) -> None:
    """Of the fields whose names begin with one of `prefixes`."""
    for name in (name for name in expected if name.startswith(prefixes) and expected[name].size):
        errors = np.abs(expected[name] - replayed[name])
        tick, column = np.unravel_index(errors.argmax(), errors.shape)
        print(f"{name}: at most {errors.max():.1e} apart, in {len(labels)} ticks")
        assert errors.max() <= TOLERANCE, f"{name}[{column}] differs at tick {tick}, in: {labels[tick]}"


def _flat(fields: dict) -> dict[str, np.ndarray]:
    return {name: np.array(value, float).ravel() for name, value in fields.items()}
