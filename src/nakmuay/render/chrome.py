"""The chrome fighter, drawn off screen.

MuJoCo supplies the context and the multisampled buffer. Its own shading has no reflections, which leaves
chrome looking like grey plastic, so the meshes are drawn here, with OpenGL 1.1's sphere mapping.
"""

import itertools
import math
from collections.abc import Iterable
from typing import Self

import mujoco
import numpy as np
from PIL import ImageColor

from nakmuay.arrays import Floats
from nakmuay.body.look import GLOW_COLOUR, GLOWS, Part
from nakmuay.body.skeleton import HINGE_NAMES, SEGMENTS
from nakmuay.errors import InputError, require_count
from nakmuay.geometry import smoothstep
from nakmuay.render.context import open_context
from nakmuay.render.matcap import matcap
from nakmuay.render.mesh import Mesh, merged_meshes
from nakmuay.render.staging import (
    BACKGROUND,
    BAGS,
    BLUE_MATERIALS,
    FIELD_OF_VIEW_DEG,
    MATERIALS,
    PARTS,
    Camera,
    Frame,
    Stage,
    far_ropes,
    hanging_parts,
)

MAX_PIXELS = 4096

_FLOOR_COLOUR = "#39445c"
_FLOOR_RADIUS_M, _TILES_M, _DUSK_M = 2.4, 2.65, 2.95
"""How far the floor is lit; then the half sides of the tiles, and of the darkness that must cover them."""
_LEVEL = np.eye(3)[:2]
_CORNERS = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]])
_GLOW_HINGES = [[HINGE_NAMES.index(name) for name in glow.hinges] for glow in GLOWS]

_DisplayLists = dict[tuple[str, str], int]
"""By segment and material."""


class ChromeRenderer:
    """`with ChromeRenderer(640, 480) as renderer: picture = renderer.draw(Frame(qpos), Camera())`"""

    def __init__(self, width: int, height: int) -> None:
        self.width = require_count("width", width, 16, MAX_PIXELS)
        self.height = require_count("height", height, 16, MAX_PIXELS)
        self.stage = Stage()
        self._context, self._gl = open_context(width, height)
        visual = self.stage.model.vis
        visual.global_.offwidth, visual.global_.offheight = width, height
        visual.quality.offsamples, visual.quality.shadowsize = 4, 0
        try:
            self._buffers = mujoco.MjrContext(self.stage.model, mujoco.mjtFontScale.mjFONTSCALE_50)
        except mujoco.FatalError as error:
            self._context.free()
            raise InputError(f"This machine's OpenGL cannot draw off screen: {error}.") from error
        red, blue = (
            {each.name: self._texture(matcap(each)) for each in own} for own in (MATERIALS, BLUE_MATERIALS)
        )
        self._matcaps = red, red | blue
        x, y = np.meshgrid(*[np.linspace(-1, 1, 512)] * 2)
        radius = np.hypot(x, y)
        self._dot = self._texture(_white(smoothstep(1 - radius) ** 2))
        # Lines every half metre give the eye something to measure his steps against.
        lines = np.minimum(*(np.abs((t * _TILES_M + 0.25) % 0.5 - 0.25) for t in (x, y))) < 0.007
        self._tiles = self._texture(_white(0.72 + 0.28 * lines))
        self._dusk = self._texture(_white(1 - smoothstep(1 - radius * _DUSK_M / _FLOOR_RADIUS_M)))
        shared = self._compile_parts(PARTS)
        self._lists = {bag: shared | self._compile_parts(hanging_parts(bag)) for bag in BAGS}

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._context.make_current()
        self._buffers.free()
        self._context.free()

    def draw(self, frame: Frame, camera: Camera, glow: bool = True) -> Floats:
        """sRGB bytes (height, width, 3)."""
        gl, placed = self._gl, [self.stage.places(each) for each in frame.fighters]
        self._context.make_current()
        mujoco.mjr_setBuffer(mujoco.mjtFramebuffer.mjFB_OFFSCREEN, self._buffers)
        gl.glViewport(0, 0, self.width, self.height)
        gl.glClearColor(*_shares(BACKGROUND), 1)
        gl.glClear(gl.GL_COLOR_BUFFER_BIT | gl.GL_DEPTH_BUFFER_BIT)
        gl.glEnable(gl.GL_TEXTURE_2D)
        self._aim(camera)
        self._draw_floor(placed, camera)
        if frame.blue:
            self._draw_solids(self._lists[frame.bag], far_ropes(camera), self._matcaps[0])
        for places, matcaps in zip(placed, self._matcaps, strict=False):
            self._draw_solids(self._lists[frame.bag], places, matcaps)
        for places, fighter in zip(placed, frame.fighters, strict=True):
            if glow and fighter.effort is not None:
                self._draw_glows(places, fighter.effort, camera)
        picture = np.empty((self.height, self.width, 3), np.uint8)
        mujoco.mjr_readPixels(picture, None, mujoco.MjrRect(0, 0, self.width, self.height), self._buffers)
        return picture[::-1].copy()

    def _aim(self, camera: Camera) -> None:
        gl, near_m = self._gl, 0.5
        top = near_m * math.tan(math.radians(FIELD_OF_VIEW_DEG / 2))
        side = top * self.width / self.height
        gl.glMatrixMode(gl.GL_PROJECTION)
        gl.glLoadIdentity()
        gl.glFrustum(-side, side, -top, top, near_m, camera.distance_m + 20)
        view = np.eye(4)
        view[:3, :3], view[:3, 3] = camera.axes, -camera.axes @ camera.look_at - [0, 0, camera.distance_m]
        gl.glMatrixMode(gl.GL_MODELVIEW)
        gl.glLoadMatrixd(view.T.copy())

    def _draw_floor(self, placed: list[dict[str, Floats]], camera: Camera) -> None:
        gl = self._gl
        gl.glEnable(gl.GL_BLEND)
        gl.glBlendFunc(gl.GL_SRC_ALPHA, gl.GL_ONE_MINUS_SRC_ALPHA)
        middle = np.array([*camera.look_at[:2], 0])
        # The light follows the camera, but the lines stay put, or his feet would seem to slide.
        self._sprite(self._tiles, np.round(2 * middle) / 2, _TILES_M * _LEVEL, (*_shares(_FLOOR_COLOUR), 1))
        self._sprite(self._dusk, middle, _DUSK_M * _LEVEL, (*_shares(BACKGROUND), 1))
        # A soft blot under each segment, tighter and darker the lower it is, stands in for a shadow.
        for places, segment in itertools.product(placed, SEGMENTS):
            x, y, z = places[segment.name][:3, 3]
            darkness = 0.7 / (1 + 9 * max(z, 0))
            self._sprite(self._dot, np.array([x, y, 0]), (0.2 + 0.3 * z) * _LEVEL, (0, 0, 0, darkness))

    def _draw_solids(self, lists: _DisplayLists, places: dict[str, Floats], matcaps: dict[str, int]) -> None:
        gl = self._gl
        switches = (gl.GL_DEPTH_TEST, gl.GL_TEXTURE_GEN_S, gl.GL_TEXTURE_GEN_T)
        gl.glDisable(gl.GL_BLEND)
        gl.glColor4f(1, 1, 1, 1)
        for switch in switches:
            gl.glEnable(switch)
        for coordinate in (gl.GL_S, gl.GL_T):
            gl.glTexGeni(coordinate, gl.GL_TEXTURE_GEN_MODE, gl.GL_SPHERE_MAP)
        for (name, material), display_list in lists.items():
            if name in places:
                gl.glBindTexture(gl.GL_TEXTURE_2D, matcaps[material])
                gl.glPushMatrix()
                gl.glMultMatrixd(places[name].T.copy())
                gl.glCallList(display_list)
                gl.glPopMatrix()
        for switch in switches:
            gl.glDisable(switch)

    def _draw_glows(self, places: dict[str, Floats], effort: Floats, camera: Camera) -> None:
        """Drawn over the body, so that a joint on his far side shows too."""
        gl, facing, colour = self._gl, camera.axes[:2], _shares(GLOW_COLOUR)
        gl.glEnable(gl.GL_BLEND)
        for glow, hinges in zip(GLOWS, _GLOW_HINGES, strict=True):
            centre, share = (places[glow.segment] @ [*glow.position, 1])[:3], min(effort[hinges].max(), 1)
            # Adding light alone would turn bright chrome white, so it is first tinted.
            for kept, strength in ((gl.GL_ONE_MINUS_SRC_ALPHA, 0.75), (gl.GL_ONE, 0.35)):
                gl.glBlendFunc(gl.GL_SRC_ALPHA, kept)
                self._sprite(self._dot, centre, 1.9 * glow.radius * facing, (*colour, strength * share**1.5))

    def _sprite(self, texture: int, centre: Floats, half_sides: Floats, colour: tuple[float, ...]) -> None:
        gl = self._gl
        gl.glBindTexture(gl.GL_TEXTURE_2D, texture)
        gl.glColor4f(*colour)
        gl.glBegin(gl.GL_QUADS)
        for corner, point in zip((_CORNERS + 1) / 2, centre + _CORNERS @ half_sides, strict=True):
            gl.glTexCoord2f(*corner)
            gl.glVertex3f(*point)
        gl.glEnd()

    def _texture(self, pixels: Floats) -> int:
        gl, (height, width, channels) = self._gl, pixels.shape
        texture, layout = int(gl.glGenTextures(1)), gl.GL_RGB if channels == 3 else gl.GL_RGBA
        gl.glBindTexture(gl.GL_TEXTURE_2D, texture)
        for name in (gl.GL_TEXTURE_MIN_FILTER, gl.GL_TEXTURE_MAG_FILTER):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, name, gl.GL_LINEAR)
        for name in (gl.GL_TEXTURE_WRAP_S, gl.GL_TEXTURE_WRAP_T):
            gl.glTexParameteri(gl.GL_TEXTURE_2D, name, gl.GL_CLAMP_TO_EDGE)
        gl.glTexImage2D(gl.GL_TEXTURE_2D, 0, layout, width, height, 0, layout, gl.GL_UNSIGNED_BYTE, pixels)
        return texture

    def _compile_parts(self, parts: Iterable[Part]) -> _DisplayLists:
        return {key: self._compile(mesh) for key, mesh in merged_meshes(parts).items()}

    def _compile(self, mesh: Mesh) -> int:
        gl = self._gl
        display_list = int(gl.glGenLists(1))
        vertices, normals = (np.ascontiguousarray(a, np.float32) for a in (mesh.vertices, mesh.normals))
        indices = np.ascontiguousarray(mesh.triangles.ravel(), np.uint32)
        gl.glEnableClientState(gl.GL_VERTEX_ARRAY)
        gl.glEnableClientState(gl.GL_NORMAL_ARRAY)
        gl.glVertexPointer(3, gl.GL_FLOAT, 0, vertices)
        gl.glNormalPointer(gl.GL_FLOAT, 0, normals)
        gl.glNewList(display_list, gl.GL_COMPILE)
        gl.glDrawElements(gl.GL_TRIANGLES, len(indices), gl.GL_UNSIGNED_INT, indices)
        gl.glEndList()
        gl.glDisableClientState(gl.GL_VERTEX_ARRAY)
        gl.glDisableClientState(gl.GL_NORMAL_ARRAY)
        return display_list


def _shares(colour: str) -> tuple[float, ...]:
    return tuple(channel / 255 for channel in ImageColor.getrgb(colour)[:3])


def _white(opacity: Floats) -> Floats:
    return np.dstack([np.full((*opacity.shape, 3), 255), 255 * opacity]).round().astype(np.uint8)
