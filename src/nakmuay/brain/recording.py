"""What was recorded, and its .npz file. See docs/brain.md."""

import dataclasses
import io
import json
import zipfile
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from nakmuay import schema
from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.scene import PLAY_HZ, TICK_SECONDS
from nakmuay.body.servo import MAX_TORQUE_NM
from nakmuay.body.skeleton import HINGE_NAMES
from nakmuay.brain.events import Event
from nakmuay.brain.joints import JOINTS, joint_share
from nakmuay.brain.muscles import muscle_names
from nakmuay.control.modes import MODES
from nakmuay.errors import InputError

FORMAT = 1
STEPS_PER_TICK = round(PLAY_HZ * TICK_SECONDS)
LEAD_TICKS = 20
"""Every segment's event comes at this row."""


@dataclass(frozen=True)
class Segment:
    """One event, in every take. Arrays are (takes, ticks, ...) unless they say otherwise.

    Row i is what the network saw and did at i × 20 ms, before the physics steps 10 i to 10 i + 9.
    """

    event: Event
    neurons: dict[str, Floats]
    """actor_1, actor_2, ..., critic_1, ... -> each neuron's output."""
    inputs: Floats
    action: Floats
    forecast: Floats
    mode: Ints
    trunk_height_m: Floats
    """Of the lowest point of his trunk and head."""
    torque_nm: Floats
    """(takes, physics steps, 48). Of the servo, or the net torque of the muscles."""
    fell: Mask
    """(takes,). Watched for 3 s after the event's end, which may be past the last row."""
    pose: Floats
    """(physics steps, 55), of the first take."""
    target: Floats
    """(3,) in the first take, or (0,) if there is none."""
    activation: Floats = field(default_factory=lambda: np.zeros((0, 0, 0)))
    """(takes, physics steps, muscles). The servo body has none."""

    @property
    def seconds(self) -> Floats:
        """Each row's time since the event."""
        return (np.arange(self.forecast.shape[1]) - LEAD_TICKS) * TICK_SECONDS

    @property
    def tick_share(self) -> Floats:
        """Each joint's share in the first take, averaged over each tick: (ticks, joints)."""
        return joint_share(self.torque_nm[0]).reshape(-1, STEPS_PER_TICK, len(JOINTS)).mean(axis=1)

    @property
    def tick_activation(self) -> Floats:
        """Each muscle's activation in the first take, averaged over each tick: (ticks, muscles)."""
        steps = self.activation[0].reshape(len(self.seconds), STEPS_PER_TICK, self.activation.shape[-1])
        return np.clip(steps.mean(axis=1, dtype=np.float32), 0, 1)


@dataclass(frozen=True)
class Recording:
    policy: str
    body: str
    seed: int
    segments: tuple[Segment, ...]
    """The quiet stance comes first."""
    knockdown_tries_n: tuple[float, ...]

    @property
    def stance(self) -> Segment:
        return self.segments[0]

    @property
    def muscles(self) -> tuple[str, ...]:
        return muscle_names(self.body)

    @property
    def widths(self) -> dict[str, int]:
        return {layer: outputs.shape[-1] for layer, outputs in self.stance.neurons.items()}

    def of_kind(self, *kinds: str) -> list[Segment]:
        return [segment for segment in self.segments if segment.event.kind in kinds]


_ARRAYS = [each.name for each in dataclasses.fields(Segment) if each.name not in ("event", "neurons")]


def layer_names(network: str, count: int) -> list[str]:
    return [f"{network}_{number}" for number in range(1, count + 1)]


def encode_recording(recording: Recording) -> bytes:
    about = {
        "format": FORMAT, "policy": recording.policy, "body": recording.body, "seed": recording.seed,
        "tick_seconds": TICK_SECONDS, "physics_hz": PLAY_HZ, "event_tick": LEAD_TICKS,
        "layers": recording.widths, "modes": MODES, "joints": JOINTS, "hinges": HINGE_NAMES,
        "max_torque_nm": MAX_TORQUE_NM.tolist(), "knockdown_tries_n": recording.knockdown_tries_n,
        "muscles": recording.muscles,
        "segments": [dataclasses.asdict(segment.event) for segment in recording.segments],
    }  # fmt: skip
    arrays: dict[str, Floats] = {"about": np.array(json.dumps(about))}
    # Keys are numbers, since a technique's name would become a file's name inside the archive.
    for index, segment in enumerate(recording.segments):
        named = {name: getattr(segment, name) for name in _ARRAYS} | segment.neurons
        named["joint_share"] = joint_share(segment.torque_nm).astype(np.float16)
        arrays |= {f"{index}.{name}": array for name, array in named.items()}
    content = io.BytesIO()
    # Compressing takes seconds, and half-precision noise shrinks by only a tenth.
    np.savez(content, allow_pickle=False, **arrays)
    return content.getvalue()


def load_recording(path: Path) -> Recording:
    try:
        with np.load(path, allow_pickle=False) as file:
            about = json.loads(str(file["about"]))
            schema.check_format("recording", about["format"], FORMAT)
            names = [name for name in _ARRAYS if name != "activation" or about.get("muscles")]
            segments = tuple(
                Segment(
                    Event(**event),
                    {layer: file[f"{index}.{layer}"] for layer in about["layers"]},
                    **{name: file[f"{index}.{name}"] for name in names},
                )
                for index, event in enumerate(about["segments"])
            )
        tries = tuple(about["knockdown_tries_n"])
        return Recording(about["policy"], about["body"], about["seed"], segments, tries)
    except (OSError, EOFError, KeyError, TypeError, ValueError, zipfile.BadZipFile) as error:
        raise InputError(f"{path} is not a usable recording: {str(error).rstrip('.')}.") from error
