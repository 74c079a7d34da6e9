"""A policy's clips in one table, and their strikes as arrays indexed by clip."""

import numpy as np

from nakmuay.arrays import Floats, Ints, Mask
from nakmuay.body.skeleton import SITE_NAMES
from nakmuay.control.state import FOOTWORK_CLIP, STANCE_CLIP
from nakmuay.geometry import clipped
from nakmuay.motion.clip import AIM_LEFT_M, AIMS, COLUMNS, GAITS, POINTS, RISING, ROW_WIDTH, SOLES, Clip
from nakmuay.motion.technique import Strike
from nakmuay.policy.policy import Policy

_NO_STRIKE = Strike(SITE_NAMES[0], 0.0, (0.0, 0.0), (1.0, 2.0, 3.0))
NO_FOOT = -1
_LIFTED_M, _STRETCH_M = 0.15, 0.08


def points_of(rows: Floats) -> Floats:
    """The key points (..., 8, 3) in clip rows."""
    return rows[..., COLUMNS["points"]].reshape(*rows.shape[:-1], len(POINTS), 3)


class Library:
    def __init__(self, policy: Policy) -> None:
        self.infos = [clip.info for clip in policy.clips]
        """Of the stance, the footwork and the buttons. The arrays end with getting up, if he can."""
        clips = [*policy.clips, *([policy.rising] if policy.rising else [])]
        infos = [clip.info for clip in clips]
        self._rows = np.concatenate([clip.rows.reshape(-1, ROW_WIDTH) for clip in clips], dtype=float)
        self._to_next_row = np.diff(self._rows, axis=0)
        self._frames = np.array([clip.rows.shape[1] for clip in clips])
        self._first_row = np.cumsum([0] + [clip.rows.shape[0] * clip.rows.shape[1] for clip in clips[:-1]])
        self.seconds = np.array([info.seconds[0] for info in infos])
        self.kinds = np.array([RISING if clip is policy.rising else clip.info.kind for clip in clips])
        self.ready = np.array([info.ready or np.inf for info in infos])
        self.hold = np.array([info.hold or np.inf for info in infos])
        self.lifted_foot = np.array([_lifted_foot(clip) for clip in clips])
        """0 for the left, 1 for the right, or `NO_FOOT`."""
        flows = policy.settings.flow is not None
        self.spins = np.array([turns_round(clip) and flows for clip in clips]) & (self.kinds == "technique")
        """Techniques that turn right round. A policy that does not flow treats them as any other."""

        self.guard = clips[STANCE_CLIP].rows[0, 0].astype(float)
        soles = points_of(self.guard)[SOLES, :2] + self.guard[COLUMNS["com"]][:2]
        self.between_soles, self.spacing = soles.mean(axis=0), soles[0] - soles[1]

        self.gait_seconds = np.array(self.infos[FOOTWORK_CLIP].seconds)
        self.gait_speed = dict(zip(GAITS, self.infos[FOOTWORK_CLIP].speeds, strict=True))

        strikes = [info.strike or _NO_STRIKE for info in infos]
        self.strikes = np.array([info.strike is not None for info in infos])
        self.striker = np.array([SITE_NAMES.index(strike.striker) for strike in strikes])
        self.limb = np.array([strike.striker.split("_")[1] for strike in strikes])
        """What it lands with: fist, elbow, knee, shin, instep or sole."""
        self.strike_time = np.array([strike.time for strike in strikes])
        self.target = np.array([strike.target for strike in strikes])
        self.heights = np.array([strike.heights for strike in strikes])
        self.radius = np.array([strike.radius for strike in strikes])
        self.hit_speed = np.array([strike.speed for strike in strikes])
        self.peak_speed = np.array([strike.peak_speed for strike in strikes])
        sides = np.array([strike.striker.startswith("right") for strike in strikes])
        self.arm = np.where(self.strikes & (self.lifted_foot == NO_FOOT), 1 + sides, 0)
        """That strikes: 1 for the left, 2 for the right, 0 for neither."""

        # These three are (clips, ahead and left, less and more), measured from the usual target.
        aims = [_aims(clip, policy.settings.widest_aim_m) for clip in clips]
        self.leeway, self.aim_span, self.aim_variant = (
            np.array(column) for column in zip(*aims, strict=True)
        )
        self._stretch = np.outer(self.limb == "fist", [_STRETCH_M * bool(policy.settings.flow), 0])

    def within_stretch(self, aside: Floats, clip: Ints, on_prop: Mask) -> Floats:
        """As much of `aside` (n, 2) as a strike that is under way can be aimed.

        Each blow pushes him back and the bag away, so a punch at it may lean beyond its furthest variant.
        """
        most = self.leeway[clip, :, 1] + self._stretch[clip] * on_prop[:, None]
        return clipped(aside, self.leeway[clip, :, 0], most)

    def sample(self, clip: Ints, progress: Floats, variants: Ints, weights: Floats) -> Floats:
        """Rows (n, ROW_WIDTH) blended over `variants` (n, k) by `weights` (n, k), and between frames."""
        row, later = self._locate(clip, progress)
        index = row[:, None] + variants * self._frames[clip, None]
        shares = np.concatenate([weights * (1 - later), weights * later], axis=1)
        return (shares[:, None] @ self._rows.take(np.concatenate([index, index + 1], axis=1), axis=0))[:, 0]

    def sample_first_variant(self, clip: Ints, progress: Floats) -> Floats:
        """The same where there is nothing to blend, at a fifth of the cost."""
        row, later = self._locate(clip, progress)
        rows = self._to_next_row.take(row, axis=0)
        rows *= later
        rows += self._rows.take(row, axis=0)
        return rows

    def _locate(self, clip: Ints, progress: Floats) -> tuple[Ints, Floats]:
        """The first variant's row (n,) at or before `progress`, and how far (n, 1) it is on to the next."""
        last = self._frames[clip] - 1
        position = np.minimum(progress, 1) * last
        frame = np.minimum(position.astype(int), last - 1)
        return self._first_row[clip] + frame, (position - frame)[:, None]


def turns_round(clip: Clip) -> bool:
    """Whether the pelvis gets more than half a turn from where it began."""
    quats = clip.rows[0, :, COLUMNS["pelvis_quat"]]
    return bool((quats @ quats[0] < 0).any())


def _lifted_foot(clip: Clip) -> int:
    highest = points_of(clip.rows[0])[:, SOLES, 2].max(axis=0)
    return int(highest.argmax()) if highest.max() > _LIFTED_M else NO_FOOT


def _aims(clip: Clip, widest_m: float) -> tuple[list, list, list]:
    """How far a strike can be aimed, where the variants that take it there lie, and which those are."""
    middle, left = AIMS.index("middle"), AIMS.index("left")
    if not clip.info.strike or len(clip.rows) < len(AIMS):
        return [[0, 0], [-widest_m, widest_m]], [[1, 1], [AIM_LEFT_M] * 2], [[middle] * 2, [left] * 2]
    (near, far), sideways = clip.info.strike.depth, clip.info.strike.sideways
    spans = [[-near, far], [-sideways, sideways]]
    return spans, spans, [[AIMS.index("near"), AIMS.index("far")], [AIMS.index("right"), left]]
