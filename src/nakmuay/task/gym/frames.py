"""The pictures that `render` returns."""

import dataclasses
import warnings
import weakref

import numpy as np
from PIL import Image, ImageOps

from nakmuay.arrays import Floats
from nakmuay.body.skeleton import POSE
from nakmuay.control.controller import Controller
from nakmuay.errors import InputError, require_choice, require_count
from nakmuay.render.chrome import MAX_PIXELS, ChromeRenderer
from nakmuay.render.sketch import VIEWS, pose_strip
from nakmuay.render.staging import Camera, Frame, bag_of

CAMERAS = {
    "corner": Camera(),
    "front": Camera(bearing_deg=0),
    "right": Camera(bearing_deg=-90),
    "left": Camera(bearing_deg=90),
    "back": Camera(bearing_deg=180),
    "above": Camera(bearing_deg=-90, elevation_deg=89),
}

# The camera follows him only beyond this, so that his sway does not shake the picture.
_UNFOLLOWED_M = 0.3


class Frames:
    """Draws the chrome robot or, where there is no graphics library, a sketch of the same size."""

    def __init__(self, width: int, height: int, camera: str | Camera) -> None:
        self._size = (
            require_count("width", width, 16, MAX_PIXELS),
            require_count("height", height, 16, MAX_PIXELS),
        )
        self._camera = (
            camera if isinstance(camera, Camera) else CAMERAS[require_choice("camera", camera, CAMERAS)]
        )
        self._renderer: ChromeRenderer | None = None
        self._sketching = False

    def draw(self, controller: Controller) -> tuple[Floats, ...]:
        """Each world (height, width, 3), with the target of a strike under way."""
        if self._renderer is None and not self._sketching:
            try:
                self._renderer = ChromeRenderer(*self._size)
                # Few scripts call close, and a context that outlives its library prints a traceback.
                self._release = weakref.finalize(self, self._renderer.close)
            except InputError as error:
                self._sketching = True
                warnings.warn(f"The frames are flat sketches. {error}", stacklevel=2)
        return tuple(self._world(controller, world) for world in range(controller.worlds.count))

    def close(self) -> None:
        if self._renderer:
            self._release()
        self._renderer = None

    def _world(self, controller: Controller, world: int) -> Floats:
        worlds, state, camera = controller.worlds, controller.state, self._camera
        qpos = worlds.qpos[world]
        target = state.target[world] if controller.library.strikes[state.clip[world]] else None
        if self._renderer is None:
            view = max(VIEWS, key=lambda name: _towards(*VIEWS[name]) @ camera.axes[2])
            sketch = pose_strip(worlds.model, qpos[None], [""], [view], target)
            paper = tuple(np.asarray(sketch)[1, 1].tolist())
            return np.array(ImageOps.pad(sketch, self._size, Image.Resampling.LANCZOS, paper))
        frame = (
            Frame(qpos, worlds.mocap_pos[world], target=target, bag=bag_of(worlds.model))
            if worlds.model.nmocap
            else Frame(qpos[POSE], target=target)
        )
        (x, y, z), (ahead, left) = camera.look_at, qpos[:2] - np.clip(qpos[:2], -_UNFOLLOWED_M, _UNFOLLOWED_M)
        # A tall picture must still have room for a kick.
        span_m = camera.height_m * max(1, self._size[1] / self._size[0])
        return self._renderer.draw(
            frame, dataclasses.replace(camera, look_at=(x + ahead, y + left, z), height_m=span_m)
        )


def _towards(bearing_deg: float, elevation_deg: float) -> Floats:
    return Camera(bearing_deg=bearing_deg, elevation_deg=elevation_deg).axes[2]
