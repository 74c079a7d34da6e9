"""Records a `Fighter` or a `Bout` tick by tick, and has the port repeat each tick from the same state."""

import json
import operator
import subprocess
from pathlib import Path
from unittest import mock

import numpy as np

from nakmuay import Bout, Fighter
from nakmuay.arena.blows import PARTS
from nakmuay.body.ring import CORNERS, PREFIXES
from nakmuay.export.page import data_files, ring_xml
from nakmuay.handle import ONLY_WORLD
from nakmuay.sparring.file import encode_tactics
from nakmuay.sparring.scripts import SCRIPTS
from nakmuay.sparring.tactics import Tactics

WEB = Path(__file__).parents[2] / "web"
TOLERANCE = 1e-4
_PHYSICS = ("time", "qpos", "qvel", "act", "qacc_warmstart", "ctrl", "mocap_pos")
_STRIKE = ("hit", "miss", "speed", "peak_speed", "impulse")
_NEURONS_COMPARED = 16
_SIGHT = (
    "place", "distance", "velocity", "turned", "limbs", "clip", "seconds", "staggering",
    "own_velocity", "own_clip", "own_seconds", "room", "work_rate", "step", "may_step",
)  # fmt: skip
PHASES, ENDINGS = ("fight", "count", "break", "over"), (None, "decision", "count", "stoppage")


class _Draws(np.random.Generator):
    """Keeps what the corners draw, each from 0 up to 1, so that the port can be given the same."""

    def __init__(self) -> None:
        super().__init__(np.random.PCG64(0))
        self.kept = []

    def random(self, size) -> np.ndarray:
        self.kept += (drawn := super().random(size)).ravel().tolist()
        return drawn

    def integers(self, low: int, high: int | None = None, size=None) -> np.ndarray:
        low, high = (0, low) if high is None else (low, high)
        return low + (self.random(size) * (high - low)).astype(int)


class Recording:
    def __init__(self, subject: Fighter | Bout, shared_actions: bool = False) -> None:
        """With `shared_actions`, the port's action is compared with Python's, and then replaced by it."""
        self.subject, self.shared_actions = subject, shared_actions
        subject._random = self._random = _Draws()
        self._bout = subject if isinstance(subject, Bout) else None
        fighters = (subject.red, subject.blue) if self._bout else (subject,)
        self._arena, self.draws = fighters[0]._arena, []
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
        results, self._random.kept = self._of_each(_seen) | (_corners(self._bout) if self._bout else {}), []
        # A script's press can change what he sees, and so his action, between there and the physics.
        with mock.patch.object(self._arena, "step", wraps=self._arena.step) as stepped:
            self.subject.step()
        self.actions.append([action[0].tolist() for action in stepped.call_args.args])
        self.draws.append(list(self._random.kept))
        results |= self._of_each(_made) | self._state() | (_refereeing(self._bout) if self._bout else {})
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
        actions = self.actions if self.shared_actions else []
        script = {"fighters": list(self.fighters), "state": state, "results": results}
        script |= {"calls": self.calls, "actions": actions, "draws": self.draws}
        if self._bout:
            script["bout"] = _write_bout(self._bout, folder / "red")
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
        self._arena.stand(ONLY_WORLD, np.array(phases)[:, None])
        for side in self._bout.contest.pair.sides if self._bout else ():
            side.reset(ONLY_WORLD)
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
        state |= self._arena.arrays()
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


def _corners(bout: Bout) -> dict[str, np.ndarray]:
    """What each corner sees, and what a tactician makes of it."""
    fields = {}
    for prefix, side, decider in zip(PREFIXES, bout.contest.pair.sides, bout.contest._deciders, strict=True):
        sight = side.sight()
        own = {f"sight.{name}": getattr(sight, name) for name in _SIGHT}
        # The port has no column for getting up.
        clips = len(sight.library.infos)
        own |= {"sight.habits": sight.habits[:, :clips], "sight.may_press": sight.may_press[:, :clips]}
        if isinstance(decider, Tactics):
            own |= {
                "tactics.inputs": decider.repertoire.inputs(sight),
                "tactics.allowed": decider.repertoire.allowed(sight),
                "tactics.chances": decider.chances(sight),
                "tactics.forecast": decider.forecast(sight),
            }
        fields |= {prefix + name: value for name, value in own.items()}
    return _flat(fields)


def _refereeing(bout: Bout) -> dict[str, np.ndarray]:
    referee, score = bout.referee, bout.score
    by_corner = vars(score.rounds[-1]) | {"marks": score.marks, "wear": score.wear}
    fields = {name: list(values.values()) for name, values in by_corner.items()} | {
        "phase": PHASES.index(referee.phase),
        "times": [referee.round, referee.clock, referee.count],
        "blows": len(bout.blows),
        "winner": (None, *CORNERS).index(score.winner),
        "ending": ENDINGS.index(score.ending),
    }
    return _flat({f"referee.{name}": value for name, value in fields.items()})


def _write_bout(bout: Bout, folder: Path) -> dict:
    """Write its scene and its tactics, and return its terms for the port."""
    (folder / "ring.xml").write_bytes(ring_xml(bout.red.policy, bout.blue.policy))
    corners = []
    for corner, decider in zip(CORNERS, bout.contest._deciders, strict=True):
        if isinstance(decider, Tactics):
            corners.append(f"{corner}.safetensors")
            (folder / corners[-1]).write_bytes(encode_tactics(decider))
        else:
            corners.append(next((name for name, script in SCRIPTS.items() if script is decider), None))
    return {"corners": corners, "rounds": bout.referee.rounds, "roundSeconds": bout.referee.round_seconds}


def assert_agreement(labels: list[str], expected: dict, replayed: dict, prefixes: tuple = ("",)) -> None:
    """Of the fields whose names begin with one of `prefixes`."""
    for name in (name for name in expected if name.startswith(prefixes) and expected[name].size):
        errors = np.abs(expected[name] - replayed[name])
        tick, column = np.unravel_index(errors.argmax(), errors.shape)
        print(f"{name}: at most {errors.max():.1e} apart, in {len(labels)} ticks")
        assert errors.max() <= TOLERANCE, f"{name}[{column}] differs at tick {tick}, in: {labels[tick]}"


def _flat(fields: dict) -> dict[str, np.ndarray]:
    return {name: np.array(value, float).ravel() for name, value in fields.items()}
