"""From a recording to the numbers in results.json. See docs/brain.md."""

import dataclasses

import numpy as np

from nakmuay.arrays import Floats
from nakmuay.body.scene import TICK_SECONDS
from nakmuay.brain.analysis import signals
from nakmuay.brain.analysis.signals import Rest, Table, over_takes, rounded
from nakmuay.brain.events import KNOCKDOWN, SHOVE, STANCE, TECHNIQUE
from nakmuay.brain.joints import JOINTS, joint_share, joint_torque_nm
from nakmuay.brain.recording import LEAD_TICKS, STEPS_PER_TICK, Recording, Segment
from nakmuay.control.modes import DOWN_MODE, SURVIVE_MODE
from nakmuay.measure.trial import ticks

FORMAT = 1
GENERATOR = "nakmuay brain"
LIT_ABOVE = 3.0
TOP, CORE_TOP, CORE_SHARE, RANKED = 40, 60, 0.7, 160
EARLY_SECONDS = 0.16
AT_LIMIT = 0.95
ON_FLOOR_M = 0.01

WINDOW = slice(LEAD_TICKS, LEAD_TICKS + ticks(1.0))
"""The second after the event."""
_WINDOW_STEPS = slice(WINDOW.start * STEPS_PER_TICK, WINDOW.stop * STEPS_PER_TICK)


def rest_of(recording: Recording, layer: str) -> Rest:
    return Rest.of(recording.stance.neurons[layer])


def patterns_of(segments: list[Segment], layer: str, rest: Rest) -> Floats:
    """Each neuron's mean response over the second after each event: (segments, takes, width)."""
    return np.array([rest.response(segment.neurons[layer][:, WINDOW]).mean(axis=1) for segment in segments])


def analyse(recording: Recording, layer: str, lit_above: float = LIT_ABOVE) -> Table:
    """Everything is worked out for every layer. `layer` is the one that the report is about."""
    layers = {name: _layer(recording, name, lit_above) for name in recording.widths}
    stance = recording.stance
    return {
        "format": FORMAT,
        "generator": GENERATOR,
        "policy": recording.policy,
        "body": recording.body,
        "seed": recording.seed,
        "takes": len(stance.fell),
        "inputs": stance.inputs.shape[-1],
        "outputs": stance.action.shape[-1],
        "layer": layer,
        "lit_above": lit_above,
        "joints": list(JOINTS),
        "muscles": list(recording.muscles),
        "segments": {
            segment.event.name: _segment(segment, stance) | _muscles(segment, recording.muscles)
            for segment in recording.segments
        },
        "knockdown": _knockdown(recording),
        "similarity": layers[layer]["similarity"],
        "layers": layers,
    }


def _counted_steps(segment: Segment) -> slice:
    return slice(None) if segment.event.kind == STANCE else _WINDOW_STEPS


def _segment(segment: Segment, stance: Segment) -> Table:
    steps = _counted_steps(segment)
    share, torque_nm = joint_share(segment.torque_nm[:, steps]), joint_torque_nm(segment.torque_nm[:, steps])
    means, at_limit = share.mean(axis=1), (share >= AT_LIMIT).any(axis=1)
    surviving = segment.mode[:, LEAD_TICKS:] == SURVIVE_MODE
    # The stance ran from the same starts, so at this row it differs by the event alone.
    changed = segment.inputs[:, LEAD_TICKS] != stance.inputs[:, LEAD_TICKS]
    return dataclasses.asdict(segment.event) | {
        "falls": int(segment.fell.sum()),
        "inputs_changed_at_event": over_takes(changed.sum(axis=1)),
        "survive_takes": int(surviving.any(axis=1).sum()),
        "survive_spans_seconds": [rounded(TICK_SECONDS * np.array(signals.spans(on))) for on in surviving],
        "forecast_before": over_takes(segment.forecast[:, :LEAD_TICKS].mean(axis=1)),
        "forecast_lowest": over_takes(segment.forecast[:, LEAD_TICKS:].min(axis=1)),
        "forecast_halves_seconds": over_takes(
            signals.halving_seconds(forecast, LEAD_TICKS) for forecast in segment.forecast
        ),
        "joint_mean_share": rounded(means.mean(axis=0)),
        "joint_mean_nm": rounded(torque_nm.mean(axis=(0, 1))),
        "joint_peak_nm": rounded(torque_nm.max(axis=(0, 1))),
        "joints_at_limit": over_takes(at_limit.sum(axis=1)),
        "takes_at_limit": {JOINTS[j]: int(n) for j, n in enumerate(at_limit.sum(axis=0)) if n},
        "hardest_joints": [
            {"joint": JOINTS[j], "share": over_takes(means[:, j]), "nm": rounded(torque_nm[..., j].mean())}
            for j in signals.strongest(means.mean(axis=0), 3)
        ],
    }


def _muscles(segment: Segment, names: tuple[str, ...]) -> Table:
    if not names:
        return {}
    activation = np.clip(segment.activation[:, _counted_steps(segment)].astype(np.float32), 0, 1)
    means = activation.mean(axis=1)
    return {
        "muscle_mean_activation": rounded(means.mean(axis=0)),
        "muscle_peak_activation": rounded(activation.max(axis=(0, 1))),
        "muscles_at_limit": over_takes((activation >= AT_LIMIT).any(axis=1).sum(axis=1)),
        "hardest_muscles": [
            {"muscle": names[index], "activation": over_takes(means[:, index])}
            for index in signals.strongest(means.mean(axis=0), 3)
        ],
    }


def _knockdown(recording: Recording) -> Table:
    (segment,) = recording.of_kind(KNOCKDOWN)
    after = slice(LEAD_TICKS, None)
    return {
        "name": segment.event.name,
        "newtons": segment.event.newtons,
        "tries_n": list(recording.knockdown_tries_n),
        "falls": int(segment.fell.sum()),
        "forecast_halves_seconds": over_takes(
            signals.halving_seconds(forecast, LEAD_TICKS) for forecast in segment.forecast
        ),
        "down_seconds": over_takes(map(signals.first_seconds, segment.mode[:, after] == DOWN_MODE)),
        "floor_seconds": over_takes(
            map(signals.first_seconds, segment.trunk_height_m[:, after] < ON_FLOOR_M)
        ),
    }


def _layer(recording: Recording, layer: str, lit_above: float) -> Table:
    rest, moves = rest_of(recording, layer), recording.of_kind(SHOVE, TECHNIQUE)
    names, kinds = [move.event.name for move in moves], np.array([move.event.kind for move in moves])
    by_take = patterns_of(moves, layer, rest)
    patterns, width = by_take.mean(axis=1), len(rest.mean)
    cosines = np.array([signals.similarity(take) for take in by_take.swapaxes(0, 1)])
    shared = np.array([signals.shared_counts(take, TOP) for take in by_take.swapaxes(0, 1)])
    thrown, shoved = kinds == TECHNIQUE, kinds == SHOVE
    groups = signals.preference_groups(patterns[shoved])
    return {
        "width": width,
        "rest_mean": rounded(rest.mean),
        "rest_sd": rounded(rest.spread),
        "lit": {segment.event.name: _lit(segment, layer, rest, lit_above) for segment in recording.segments},
        "top_neurons": dict(zip(names, signals.strongest(patterns, RANKED).tolist(), strict=True)),
        "similarity": {
            "names": names,
            "matrix": rounded(signals.similarity(patterns)),
            "min": rounded(cosines.min(axis=0)),
            "max": rounded(cosines.max(axis=0)),
        },
        "shared": {
            "top": min(TOP, width),
            "by_chance": rounded(min(TOP, width) ** 2 / width),
            "names": names,
            "matrix": rounded(shared.mean(axis=0)),
            "min": rounded(shared.min(axis=0)),
            "max": rounded(shared.max(axis=0)),
        },
        "shove_groups": {
            names[index]: group.tolist() for index, group in zip(np.flatnonzero(shoved), groups, strict=True)
        },
        "core": {
            "top": min(CORE_TOP, width),
            "share": CORE_SHARE,
            "neurons": signals.core(patterns[thrown], CORE_TOP, CORE_SHARE).tolist(),
            "count": over_takes(
                len(signals.core(take, CORE_TOP, CORE_SHARE)) for take in by_take[thrown].swapaxes(0, 1)
            ),
        },
    }


def _lit(segment: Segment, layer: str, rest: Rest, lit_above: float) -> Table:
    lit = (rest.response(segment.neurons[layer]) > lit_above).sum(axis=2)
    after = lit[:, LEAD_TICKS:]
    # A press changes the inputs at once. A push has to move the body before the network can feel it.
    first = 1 if segment.event.newtons else 0
    return {
        "before": over_takes(lit[:, LEAD_TICKS - 1]),
        "first_tick": over_takes(after[:, first]),
        "early": over_takes(after[:, ticks(EARLY_SECONDS)]),
        "peak": over_takes((lit if segment.event.kind == STANCE else after).max(axis=1)),
        "peak_seconds": over_takes(after.argmax(axis=1) * TICK_SECONDS),
    }
