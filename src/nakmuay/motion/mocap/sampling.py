"""A capture's landmarks at any moment, smoothed alike whatever frame rate the file has."""

import numpy as np
from scipy.interpolate import CubicSpline
from scipy.signal import butter, sosfiltfilt

from nakmuay.arrays import Floats
from nakmuay.errors import InputError
from nakmuay.motion.mocap.capture import Capture
from nakmuay.motion.mocap.placing import Landmarks

RATE_HZ = 200
# Low enough that a file at 24 frames a second holds nearly all that passes.
_CUT_OFF_HZ = 9
_SLOWEST_FPS, SHORTEST_SECONDS = 10, 0.2


class Smoothed:
    def __init__(self, capture: Capture) -> None:
        first, last = capture.times[0], capture.times[-1]
        if capture.fps < _SLOWEST_FPS or last - first < SHORTEST_SECONDS:
            raise InputError(
                f"A strike needs at least {SHORTEST_SECONDS} s at {_SLOWEST_FPS} frames a second; this is "
                f"{last - first:.3g} s at {capture.fps:.3g}. If the file's frame time is wrong, give --fps."
            )
        self.times = np.arange(first, last + 1e-9, 1 / RATE_HZ)
        low_pass = butter(2, _CUT_OFF_HZ, fs=RATE_HZ, output="sos")
        self.landmarks: Landmarks = {
            name: np.asarray(sosfiltfilt(low_pass, CubicSpline(capture.times, path)(self.times), axis=0))
            for name, path in capture.landmarks.items()
        }

    def at(self, times: Floats) -> Landmarks:
        return {name: resampled(path, self.times, times) for name, path in self.landmarks.items()}


def resampled(path: Floats, path_times: Floats, times: Floats) -> Floats:
    """`path` (frames, ...) at other times, held beyond its ends."""
    columns = [np.interp(times, path_times, column) for column in path.reshape(len(path), -1).T]
    return np.stack(columns, axis=-1).reshape(len(times), *path.shape[1:])
