"""A recorded segment as frames for the renderer, with a steel block to show where a push comes from."""

import dataclasses

import numpy as np

from nakmuay.body.scene import PLAY_HZ, TICK_SECONDS
from nakmuay.brain.joints import hinge_share
from nakmuay.brain.recording import LEAD_TICKS, STEPS_PER_TICK, Segment
from nakmuay.render.staging import BLOCK_LINGERS_SECONDS, Camera, Frame, Stage, pushing_block

_HEADROOM_M = 0.22
"""For the caption above him."""


def segment_frames(segment: Segment, stage: Stage, fps: float) -> list[Frame]:
    """Of the first take. Each frame has the nearest physics step's pose, and the effort until the next."""
    event, stride = segment.event, PLAY_HZ / fps
    starts = np.arange(0, len(segment.pose) - 0.5, stride).round().astype(int)
    pushed = LEAD_TICKS * STEPS_PER_TICK
    frames = []
    for step in starts.tolist():
        seconds = step / PLAY_HZ - LEAD_TICKS * TICK_SECONDS
        effort = hinge_share(segment.torque_nm[0, step : step + round(stride)]).mean(axis=0)
        aimed = segment.target.size and -1e-9 <= seconds <= event.seconds
        frame = Frame(segment.pose[step], effort=effort, target=segment.target if aimed else None)
        if event.newtons and seconds < event.seconds + BLOCK_LINGERS_SECONDS:
            touching = min(max(seconds, 0), event.seconds)
            chest = stage.places(Frame(segment.pose[pushed + round(touching * PLAY_HZ)]))["chest"][:3, 3]
            block = pushing_block(chest, np.radians(event.heading_deg), abs(seconds - touching))
            frame = dataclasses.replace(frame, block=block)
        frames.append(frame)
    return frames


def segment_cameras(frames: list[Frame], stage: Stage, aspect: float, fps: float) -> list[Camera]:
    """A camera that drifts after him. One that stood still would lose a fighter who is sent flying."""
    path = np.array([frame.qpos[:2] for frame in frames], float)
    reach = round(0.35 * fps)
    weights = np.hanning(2 * reach + 3)[1:-1]
    padded = np.pad(path, ((reach, reach), (0, 0)), "edge")
    drift = np.column_stack([np.convolve(axis, weights / weights.sum(), "valid") for axis in padded.T])
    on_the_spot = [
        Frame(np.concatenate([frame.qpos[:2] - shift, frame.qpos[2:]]))
        for frame, shift in zip(frames[::3], drift[::3], strict=True)
    ]
    still = stage.camera_for(on_the_spot, aspect)
    x, y, z = still.look_at
    height_m = still.height_m + _HEADROOM_M
    return [Camera((x + dx, y + dy, z + _HEADROOM_M / 2), height_m) for dx, dy in drift.tolist()]
