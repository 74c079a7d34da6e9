"""A policy's clips in one table, and their strikes as arrays indexed by clip."""

from collections.abc import Sequence

import numpy as np

from nakmuay.arrays import Floats, Ints
from nakmuay.body.skeleton import SITE_NAMES
from nakmuay.control.state import FOOTWORK_CLIP, STANCE_CLIP
from nakmuay.motion.clip import COLUMNS, GAITS, ROW_WIDTH, SOLES, Clip
from nakmuay.motion.technique import Strike

_NO_STRIKE = Strike(SITE_NAMES[0], 0.0, (0.0, 0.0), (1.0, 2.0, 3.0))


def points_of(rows: Floats) -> Floats:
    """The key points (..., 8, 3) in clip rows."""
    return rows[..., COLUMNS["points"]].reshape(*rows.shape[:-1], -1, 3)


class Library:
    def __init__(self, clips: Sequence[Clip]) -> None:
        self.infos = [clip.info for clip in clips]
        self._rows = np.concatenate([clip.rows.reshape(-1, ROW_WIDTH) for clip in clips], dtype=float)
        self._to_next_row = np.diff(self._rows, axis=0)
        self._frames = np.array([clip.rows.shape[1] for clip in clips])
        self._first_row = np.cumsum([0] + [clip.rows.shape[0] * clip.rows.shape[1] for clip in clips[:-1]])
        self.seconds = np.array([info.seconds[0] for info in self.infos])
        self.kinds = np.array([info.kind for info in self.infos])

        self.guard = clips[STANCE_CLIP].rows[0, 0].astype(float)
        soles = points_of(self.guard)[SOLES, :2] + self.guard[COLUMNS["com"]][:2]
        self.between_soles, self.spacing = soles.mean(axis=0), soles[0] - soles[1]

        self.gait_seconds = np.array(self.infos[FOOTWORK_CLIP].seconds)
        self.gait_speed = dict(zip(GAITS, self.infos[FOOTWORK_CLIP].speeds, strict=True))

        strikes = [info.strike or _NO_STRIKE for info in self.infos]
        self.strikes = np.array([info.strike is not None for info in self.infos])
        self.striker = np.array([SITE_NAMES.index(strike.striker) for strike in strikes])
        self.strike_time = np.array([strike.time for strike in strikes])
        self.target = np.array([strike.target for strike in strikes])
        self.heights = np.array([strike.heights for strike in strikes])
        self.radius = np.array([strike.radius for strike in strikes])
        self.hit_speed = np.array([strike.speed for strike in strikes])
        self.peak_speed = np.array([strike.peak_speed for strike in strikes])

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
